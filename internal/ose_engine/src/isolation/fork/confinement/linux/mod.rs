//! Confinement by seccomp and Landlock.

mod filter;
mod shared_files;
mod syscalls;
mod trap;

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::path::PathBuf;
use std::sync::LazyLock;

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, RulesetStatus, path_beneath_rules,
};
use nix::errno::Errno;
use nix::libc;

use self::filter::Filter;
use self::shared_files::SharedFile;
use super::SideEffectCounts;

/// The first that knows of truncation. The filter sees to all that later ones add.
const LANDLOCK: ABI = ABI::V3;

#[derive(Debug)]
pub(super) struct Sandbox {
    /// `None` if the kernel has no seccomp.
    filter: Option<Filter>,
    /// `None` if it has no Landlock. Then the trap refuses changes in the scratch folder too.
    file_rules: Option<RulesetCreated>,
    /// It is open only for reading.
    null: File,
    shared_files: Vec<SharedFile>,
}

impl Sandbox {
    pub fn is_enforced() -> bool {
        static HAS_SECCOMP: LazyLock<bool> = LazyLock::new(Filter::is_supported);
        *HAS_SECCOMP
    }

    pub fn new(writable: &[PathBuf]) -> io::Result<Self> {
        Ok(Self {
            filter: Self::is_enforced().then(Filter::new),
            file_rules: file_rules(writable).map_err(io::Error::other)?,
            null: File::open("/dev/null")?,
            shared_files: SharedFile::all()?,
        })
    }

    /// Of the files that are open, only the `kept` can still be written to.
    pub fn enter(&self, tally: &'static SideEffectCounts, kept: &[RawFd]) -> io::Result<()> {
        if let Some(rules) = &self.file_rules {
            let status = rules.try_clone()?.restrict_self().map_err(io::Error::other)?;
            if status.ruleset == RulesetStatus::NotEnforced {
                return Err(io::Error::other("Landlock is not enforced"));
            }
        }
        self.revoke_descriptors(kept)?;
        self.shared_files.iter().try_for_each(SharedFile::make_private)?;
        if let Some(filter) = &self.filter {
            trap::install(tally, self.file_rules.is_some())?;
            filter.apply()?;
        }
        Ok(())
    }

    /// Neither mechanism stops a write to what was open before. A closed number would be used again.
    fn revoke_descriptors(&self, kept: &[RawFd]) -> io::Result<()> {
        let names = fs::read_dir("/proc/self/fd")?.flatten().map(|entry| entry.file_name());
        let open = Vec::from_iter(names.filter_map(|name| name.to_str()?.parse::<RawFd>().ok()));
        for descriptor in open.into_iter().filter(|descriptor| !kept.contains(descriptor)) {
            // SAFETY: each descriptor stays open, so whoever owns it can still close it.
            unsafe {
                let flags = libc::fcntl(descriptor, libc::F_GETFL);
                if flags >= 0 && flags & libc::O_ACCMODE != libc::O_RDONLY {
                    Errno::result(libc::dup2(self.null.as_raw_fd(), descriptor))?;
                }
            }
        }
        Ok(())
    }
}

fn file_rules(writable: &[PathBuf]) -> Result<Option<RulesetCreated>, RulesetError> {
    // The crate would succeed with no Landlock at all, unless something is required.
    let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let Ok(ruleset) = required.handle_access(AccessFs::from_write(ABI::V1)) else {
        return Ok(None);
    };
    let changes = AccessFs::from_write(LANDLOCK);
    ruleset
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(changes)?
        .create()?
        .add_rules(path_beneath_rules(writable, changes))?
        .add_rules(path_beneath_rules(["/dev/null"], changes))
        .map(Some)
}
