//! The library and the cases' C, built into one shared library for each profile.

mod examine;
mod glue;
mod headers;
mod runtime;
mod variant;

use std::ffi::OsString;
use std::fs::{self, File};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::fcntl::{Flock, FlockArg};
use ose_c::build::{Files, Inputs, Objects, Toolchain, Unit, sanitizer_runtimes, stem};
use ose_c::{Compiler, ObjectFile};
use ose_layout::Layout;

pub(crate) use self::examine::idle_code;
pub(crate) use self::glue::{Glue, TABLE};
pub(crate) use self::headers::CaseHeaders;
pub(crate) use self::runtime::{ANCHOR, BLOCK_CALLBACK, CATCH_ABORT, SET_HOOK, TRACER_VARIABLE};
pub(crate) use self::variant::{Tracing, Variant};
use crate::parallel;

/// Old compilers only warn of these, and each means that a case calls the library wrongly.
const CASE_ERRORS: &[&str] = &[
    "-Werror=implicit-function-declaration",
    "-Werror=int-conversion",
    "-Werror=incompatible-pointer-types",
];

/// The library's calls to its own functions must not be answered by the C library's namesakes.
const BIND_LOCALLY: &[&str] = if cfg!(target_vendor = "apple") { &[] } else { &["-Wl,-Bsymbolic"] };

/// What is built, and where.
#[derive(Debug)]
pub struct LibrarySettings {
    /// The library's source files.
    pub sources: Vec<PathBuf>,
    /// What the cases' C includes.
    pub headers: Vec<String>,
    /// Arguments for the linker.
    pub libs: Vec<OsString>,
    /// The folder for what is built.
    pub cache: PathBuf,
    /// A command, with its arguments, that calls [`serve`](crate::serve).
    pub worker: Vec<OsString>,
    /// How many compilers or cases run at once.
    pub threads: usize,
}

/// One way to build the library.
#[derive(Debug)]
pub struct Profile {
    /// An identifier.
    pub name: String,
    /// With the profile's flags.
    pub compiler: Compiler,
    /// As those flags make it. `None` for a library that has no images.
    pub layout: Option<Layout>,
}

impl Profile {
    /// The compiler with the flags that `source` gets.
    pub(crate) fn compiler_for(&self, _source: Option<&Path>) -> Compiler {
        self.compiler.clone()
    }
}

/// A library whose cache folder is this process's for as long as this lives.
pub struct Library<'a> {
    pub(crate) settings: LibrarySettings,
    /// Is told what is under way.
    pub(crate) progress: &'a (dyn Fn(String) + Sync),
    _lock: Flock<File>,
}

/// A shared library, ready for a worker to load.
pub(crate) struct Built {
    pub path: PathBuf,
    pub file: ObjectFile,
    /// The object file of each source, and that of the cases.
    pub objects: Vec<PathBuf>,
    pub glue: PathBuf,
    pub glue_source: PathBuf,
    /// What each of those has read, as far as that is known.
    pub inputs: Vec<Option<Inputs>>,
    /// Its code calls the tracer.
    pub is_guided: bool,
    /// The sanitizers' runtimes, which must be loaded before all else.
    pub preload: Vec<PathBuf>,
    /// Where coverage data goes.
    pub folder: PathBuf,
}

impl<'a> Library<'a> {
    /// Calls `before_waiting` if another process is using the cache, and then waits for it.
    ///
    /// # Errors
    ///
    /// The cache folder cannot be made or locked.
    pub fn open(
        settings: LibrarySettings,
        progress: &'a (dyn Fn(String) + Sync),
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
    pub(crate) fn build(&self, profile: &Profile, glue: &Glue<'_>) -> Result<Built> {
        let (cache, variant) = (&self.settings.cache, glue.variant.suffix());
        let compiler = profile.compiler.with(["-fPIC", "-fno-sanitize-recover=all"]);
        let flags = glue.variant.flags(&compiler);
        let folder = cache.join(&profile.name);
        let write = |name: String, text: String| {
            let path = folder.join("glue").join(name);
            if !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
                fs::create_dir_all(folder.join("glue"))
                    .and_then(|()| fs::write(&path, text))
                    .with_context(|| in_cache(cache))?;
            }
            anyhow::Ok(path)
        };
        let glue_file = write(format!("{}{variant}.c", glue.file_stem), glue.to_string())?;
        let runtime_file = write(
            format!("runtime{variant}.c"),
            runtime::source(glue.variant.is_watched, flags.is_guided),
        )?;

        let toolchain = Toolchain::of(&compiler, &folder, false);
        let of_source = |source: &'_ PathBuf| Unit {
            object: folder.join(format!("{}{variant}.o", stem(source))),
            subject: source.display().to_string(),
            // With `./` in front, a file's name cannot be taken for an option.
            source: Path::new(if source.to_string_lossy().starts_with(['-', '@']) {
                "."
            } else {
                ""
            })
            .join(source),
            flags: flags.code.clone(),
        };
        let of_ours = |source: PathBuf, subject: &str, flags| Unit {
            object: source.with_extension("o"),
            subject: subject.into(),
            source,
            flags,
        };
        let mut units: Vec<_> = self.settings.sources.iter().map(of_source).collect();
        units.push(of_ours(
            glue_file.clone(),
            glue.subject,
            CASE_ERRORS.iter().map(|&flag| flag.into()).chain(flags.code.clone()).collect(),
        ));
        units.push(of_ours(runtime_file, "the runtime", flags.runtime));
        let inputs = self.compile_all(
            &Objects {
                compiler: &compiler,
                toolchain: &toolchain,
                profile: &profile.name,
                files: &Files::default(),
            },
            &units,
        )?;

        let name =
            if glue.file_stem == "cases" { String::new() } else { format!(".{}", glue.file_stem) };
        let path = cache.join(format!("{}{name}{variant}.so", profile.name));
        // A library of an earlier run must not stand in for one that a linker did not write.
        let _ = fs::remove_file(&path);
        let objects: Vec<_> = units.into_iter().map(|unit| unit.object).collect();
        let linker = compiler
            .with(["-shared"])
            .with(BIND_LOCALLY)
            .with(flags.link)
            .with(toolchain.link_flags())
            .with(&objects);
        linker
            .with(&self.settings.libs)
            .with(["-lm", "-o"])
            .with([&path])
            .run(&format!("and link the library for the profile {}", profile.name))?;

        let file = ObjectFile::new(fs::read(&path).context("the linker wrote no library")?);
        let preload = sanitizer_runtimes(&compiler, &file)?;
        let (objects, ours) = objects.split_at(self.settings.sources.len());
        Ok(Built {
            path: std::path::absolute(path)?,
            file,
            objects: objects.into(),
            glue: ours[0].clone(),
            glue_source: glue_file,
            inputs,
            is_guided: flags.is_guided,
            preload,
            folder: std::path::absolute(folder)?,
        })
    }

    fn compile_all(&self, objects: &Objects<'_>, units: &[Unit]) -> Result<Vec<Option<Inputs>>> {
        let compile = |unit: &Unit| {
            (self.progress)(format!(
                "building {} ({})",
                unit.subject.escape_debug(),
                objects.profile
            ));
            let compiled = objects.make(unit);
            if compiled.is_ok() {
                ControlFlow::Continue(compiled)
            } else {
                ControlFlow::Break(compiled)
            }
        };
        let mut results = Vec::new();
        parallel::for_each(units, self.settings.threads, compile, |_, compiled| {
            results.push(compiled);
            ControlFlow::Continue(())
        });
        Ok(results.into_iter().collect::<Result<_, _>>()?)
    }
}

fn in_cache(folder: &Path) -> String {
    format!("cannot write to the build cache {}", folder.display())
}

impl std::fmt::Debug for Library<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Library").field("settings", &self.settings).finish_non_exhaustive()
    }
}
