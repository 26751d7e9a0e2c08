//! A file's new bytes, beside it until they take its place.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile, TempPath};

use crate::paths;

const PREFIX: &str = ".ose-verify-";
const SUFFIX: &str = ".tmp";

pub(super) struct Staged {
    file: Temporary,
    target: PathBuf,
}

enum Temporary {
    /// It vanishes however the process ends.
    #[cfg(target_os = "linux")]
    Unnamed(File),
    Named(TempPath),
}

fn make_beside<T>(
    target: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(paths::folder_of(target), make)
}

impl Staged {
    pub fn new(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let target = paths::resolve(path)?;
        let fill = |mut file: &File| {
            if let Ok(old) = fs::metadata(&target) {
                file.set_permissions(old.permissions())?;
            }
            file.write_all(bytes).and_then(|()| file.sync_all())
        };
        #[cfg(target_os = "linux")]
        if let Some(file) = unnamed::create(paths::folder_of(&target)) {
            return fill(&file).map(|()| Self { file: Temporary::Unnamed(file), target });
        }
        // `File::create_new` gives the mode that any new file gets, where a temporary one has 0600.
        let file = make_beside(&target, |path| File::create_new(path))?;
        fill(file.as_file())
            .map(|()| Self { file: Temporary::Named(file.into_temp_path()), target })
    }

    /// The same, holding no descriptor.
    pub fn closed(self) -> io::Result<Self> {
        Ok(Self { file: Temporary::Named(self.file.named(&self.target)?), target: self.target })
    }

    pub fn commit(self) -> io::Result<()> {
        self.file.named(&self.target)?.persist(&self.target).map_err(|error| error.error)
    }
}

impl Temporary {
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    fn named(self, target: &Path) -> io::Result<TempPath> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Unnamed(file) => {
                Ok(make_beside(target, |path| unnamed::link(&file, path))?.into_temp_path())
            }
            Self::Named(path) => Ok(path),
        }
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::Path;

    use nix::fcntl::{AT_FDCWD, AtFlags};

    const DESCRIPTORS: &str = "/proc/self/fd";

    /// `None` if the file system has no such files, or if one could not be given a name later.
    pub fn create(folder: &Path) -> Option<File> {
        let file = File::options().write(true).custom_flags(nix::libc::O_TMPFILE).open(folder);
        file.ok().filter(|_| Path::new(DESCRIPTORS).exists())
    }

    pub fn link(file: &File, path: &Path) -> std::io::Result<()> {
        let own = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
        Ok(nix::unistd::linkat(AT_FDCWD, own.as_str(), AT_FDCWD, path, AtFlags::AT_SYMLINK_FOLLOW)?)
    }
}

/// Keeps any other ose-verify from writing in a folder, where the file system has locks.
pub(super) struct FolderLock {
    #[cfg(unix)]
    _lock: Option<nix::fcntl::Flock<File>>,
}

impl FolderLock {
    /// Whoever stages a file holds the lock, so any that is there now was left by a killed command.
    #[cfg(unix)]
    pub fn take(folder: &Path) -> Self {
        use nix::fcntl::{Flock, FlockArg};

        let lock = File::open(folder)
            .ok()
            .and_then(|file| Flock::lock(file, FlockArg::LockExclusive).ok());
        for entry in lock.iter().flat_map(|_| fs::read_dir(folder)).flatten().flatten() {
            if entry
                .file_name()
                .to_str()
                .is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX))
            {
                let _ = fs::remove_file(entry.path());
            }
        }
        Self { _lock: lock }
    }

    #[cfg(not(unix))]
    pub fn take(_: &Path) -> Self {
        Self {}
    }
}
