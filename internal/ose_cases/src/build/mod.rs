//! The library and the cases' C, built into one shared library for each profile.

mod action;
mod compile;
mod copies;
mod declarations;
mod examine;
mod glue;
mod headers;
mod host;
mod instrumentation;
mod lexed;
mod memory_checks;
mod runtime;
mod showing;
mod witness;

use std::ffi::OsString;
use std::fs::{self, File};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::fcntl::{Flock, FlockArg};
use ose_c::build::{Dependencies, Toolchain};
use ose_c::{Compiler, Compilers, ObjectFile};
use ose_layout::Layout;

pub(crate) use self::examine::idle_code;
pub use self::glue::{Glue, IDLE_HANDLER, TABLE};
pub(crate) use self::headers::CaseHeaders;
pub(crate) use self::host::{CValue, Host};
pub use self::instrumentation::{Instrumentation, Tracing};
pub(crate) use self::runtime::{
    ANCHOR, BLOCK_CALLBACK, CALL, CALL_UNCAUGHT, CATCH_ABORT, SET_HOOK, TRACER_VARIABLE,
};
pub(crate) use self::witness::{CALLBACKS, Event};
pub use self::witness::{TYPE_MARKER, Witnessed};

/// Parts of the names of the functions that allocate for their caller.
const ALLOCATORS: &str = "alloc memalign strdup strndup asprintf getline getdelim getaddrinfo \
    getifaddrs memstream fopen fdopen _Znw _Zna";

/// What is built, and where.
#[derive(Debug)]
pub struct LibrarySettings {
    pub sources: Vec<PathBuf>,
    /// What the cases' C includes.
    pub headers: Vec<String>,
    /// Other public headers. Exploring includes those that declare more of its functions.
    pub unlisted_headers: Vec<UnlistedHeader>,
    /// Arguments for the linker.
    pub libs: Vec<OsString>,
    /// The folder for what is built.
    pub cache: PathBuf,
    /// A command, with its arguments, that calls [`serve`](crate::serve).
    pub worker: Vec<OsString>,
    /// How many compilers or cases run at once.
    pub threads: usize,
    /// Code that gets generated input is confined.
    pub confines: bool,
    /// Every build has a sanitizer, and fills what is not initialised.
    pub checks_memory: bool,
}

/// A header that the cases do not name.
#[derive(Debug)]
pub struct UnlistedHeader {
    /// As `#include` has it.
    pub name: String,
    pub path: PathBuf,
}

/// One way to build the library.
#[derive(Debug)]
pub struct Profile {
    pub name: String,
    /// For the cases, with the profile's flags.
    pub compiler: Compiler,
    /// The same for each source.
    pub compilers: Compilers,
    /// As those flags make it. `None` for a library that has no images.
    pub layout: Option<Layout>,
}

/// What is under way, in words.
#[derive(Debug, PartialEq)]
pub enum Activity {
    Building(String),
    Running(String),
}

/// A library whose cache folder is this process's for as long as this lives.
pub struct Library<'a> {
    pub settings: LibrarySettings,
    /// Is told what is under way.
    pub progress: &'a (dyn Fn(Activity) + Sync),
    _lock: Flock<File>,
}

/// A shared library, ready for a worker to load.
pub struct Built {
    pub path: PathBuf,
    pub file: ObjectFile,
    /// The object file of each source, and that of the cases.
    pub objects: Vec<PathBuf>,
    pub glue: PathBuf,
    pub glue_source: PathBuf,
    /// What each of those has read, as far as that is known.
    pub inputs: Vec<Option<Dependencies>>,
    /// Its code calls the tracer.
    pub is_guided: bool,
    /// Its functions call a hook as they return.
    pub is_watched: bool,
    /// The sanitizers' runtimes, which must be loaded before all else.
    pub preload: Vec<PathBuf>,
    /// The addresses of all the variables that outlast a call. `None` if they cannot be listed.
    pub variables: Option<Vec<Range<u64>>>,
    /// Where coverage data goes.
    pub folder: PathBuf,
}

impl Built {
    pub fn has_address_sanitizer(&self) -> bool {
        self.file.undefined().is_ok_and(|used| used.contains(&"__asan_init"))
    }

    /// Whether the library may call for memory that it would have to free. Its inline functions are
    /// compiled with the cases.
    pub fn allocates(&self) -> bool {
        // The sanitizer's frames and an exception's object are freed for it.
        let is_managed = |name: &str| name.starts_with("__asan") || name.starts_with("__cxa");
        let is_an_allocator = |name: &&str| {
            ALLOCATORS.split(' ').any(|part| name.contains(part)) && !is_managed(name)
        };
        let may_call_one = |path: &PathBuf| {
            let object = ObjectFile::read(path).ok()?;
            Some(object.undefined().ok()?.iter().any(is_an_allocator))
        };
        self.objects.iter().chain([&self.glue]).any(|path| may_call_one(path).unwrap_or(true))
    }

    /// Whether it does so with no sanitizer to see a stray access there.
    pub fn has_unguarded_heap(&self) -> bool {
        !self.has_address_sanitizer() && self.allocates()
    }
}

impl<'a> Library<'a> {
    /// Calls `before_waiting` if another process is using the cache, and then waits for it.
    pub fn open(
        settings: LibrarySettings,
        progress: &'a (dyn Fn(Activity) + Sync),
        before_waiting: impl FnOnce(),
    ) -> Result<Self> {
        let lock = || {
            fs::create_dir_all(&settings.cache)?;
            fs::write(
                settings.cache.join(".gitignore"),
                "# ose-verify's build cache. It is safe to delete.\n*\n",
            )?;
            let lock = match Flock::lock(
                File::create(settings.cache.join(".lock"))?,
                FlockArg::LockExclusiveNonblock,
            ) {
                Err((file, Errno::EWOULDBLOCK)) => {
                    before_waiting();
                    Flock::lock(file, FlockArg::LockExclusive)
                }
                other => other,
            };
            anyhow::Ok(lock.map_err(|(_, error)| error)?)
        };
        let _lock = lock().with_context(|| in_cache(&settings.cache))?;
        Ok(Self { settings, progress, _lock })
    }

    /// Removes the counts of an earlier run, which would be added to this one's.
    pub(crate) fn forget_coverage(&self, profile: &Profile) {
        let folder = self.settings.cache.join(&profile.name);
        let files =
            [folder.join("glue"), folder].into_iter().flat_map(fs::read_dir).flatten().flatten();
        for path in files.map(|entry| entry.path()) {
            if path
                .extension()
                .is_some_and(|extension| extension == "gcda" || extension == "profraw")
            {
                // One that stays was not ours to write either.
                let _ = fs::remove_file(path);
            }
        }
    }

    /// Compiles what has changed, and always links.
    pub fn build(&self, profile: &Profile, glue: &Glue<'_>) -> Result<Built> {
        let built = self.compile_and_link(profile, glue);
        if built.is_err() && self.settings.checks_memory {
            let folder = self.settings.cache.join(&profile.name);
            let toolchain = Toolchain::of(&profile.compiler, &folder);
            memory_checks::ensure_supported(
                &profile.compiler,
                &toolchain.link_flags(&[]),
                &folder,
            )?;
        }
        built
    }
}

fn in_cache(folder: &Path) -> String {
    format!("cannot write to the build cache {}", folder.display())
}
