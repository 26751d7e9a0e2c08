//! The library and the cases' C, built into one shared library for each profile.

mod action;
mod declarations;
mod examine;
mod glue;
mod headers;
mod host;
mod instrumentation;
mod memory_checks;
mod runtime;

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nix::errno::Errno;
use nix::fcntl::{Flock, FlockArg};
use ose_c::build::{
    Dependencies, Files, Objects, Toolchain, Unit, aliases_for_c, sanitizer_runtimes, stem,
};
use ose_c::{Compiler, Compilers, Language, ObjectFile};
use ose_layout::Layout;

pub use self::examine::idle_code;
pub use self::glue::{Glue, TABLE};
pub use self::headers::CaseHeaders;
pub(crate) use self::host::{CValue, Host};
use self::instrumentation::Flags;
pub use self::instrumentation::{Instrumentation, Tracing};
pub use self::runtime::{
    ANCHOR, BLOCK_CALLBACK, CALL, CALL_UNCAUGHT, CATCH_ABORT, SET_HOOK, TRACER_VARIABLE,
};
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

/// A compiler as one build uses it.
struct Tool {
    compiler: Compiler,
    toolchain: Toolchain,
    flags: Flags,
}

/// A library whose cache folder is this process's for as long as this lives.
pub struct Library<'a> {
    pub settings: LibrarySettings,
    /// Is told what is under way.
    pub progress: &'a (dyn Fn(String) + Sync),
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
    /// Where coverage data goes.
    pub folder: PathBuf,
}

impl Built {
    pub fn has_address_sanitizer(&self) -> bool {
        self.file.undefined().is_ok_and(|used| used.contains(&"__asan_init"))
    }

    /// Whether the library allocates memory, with no sanitizer to see a stray access there.
    pub fn has_unguarded_heap(&self) -> bool {
        let objects: Vec<_> = self.objects.iter().flat_map(fs::read).map(ObjectFile::new).collect();
        let used: Vec<_> = objects.iter().flat_map(ObjectFile::undefined).flatten().collect();
        let uses = |names: &[&str]| used.iter().any(|name| names.contains(name));
        uses(&["malloc", "calloc", "realloc", "strdup", "_Znwm", "_Znam"])
            && !self.has_address_sanitizer()
    }
}

impl<'a> Library<'a> {
    /// Calls `before_waiting` if another process is using the cache, and then waits for it.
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
    pub fn forget_coverage(&self, profile: &Profile) {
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
            memory_checks::ensure_supported(&profile.compiler, toolchain.link_flags(), &folder)?;
        }
        built
    }

    fn compile_and_link(&self, profile: &Profile, glue: &Glue<'_>) -> Result<Built> {
        let checks_memory = self.settings.checks_memory;
        let (cache, instrumentation) = (&self.settings.cache, glue.instrumentation.suffix());
        let folder = cache.join(&profile.name);
        fs::create_dir_all(folder.join("glue")).with_context(|| in_cache(cache))?;
        // Only C++ can catch an exception, and link a library that has any.
        let runtime_language = if profile.compilers.has_cpp { Language::Cpp } else { Language::C };
        let of_sources =
            self.settings.sources.iter().map(|source| profile.compilers.for_source(source));
        let compilers: Vec<_> = of_sources
            .chain([profile.compiler.clone(), profile.compilers.for_headers(runtime_language)])
            .map(|compiler| match checks_memory {
                true => compiler.with(memory_checks::flags(&compiler)),
                false => compiler,
            })
            .collect();
        let tools = tools(&compilers, glue.instrumentation, &folder);
        let tool_of = |index: usize| &tools[&(compilers[index].language, &*compilers[index].args)];
        let [for_cases, for_runtime] = [2, 1].map(|from_end| tool_of(compilers.len() - from_end));
        let is_guided = tools.values().all(|tool| tool.flags.is_guided);
        let write = |name: String, text: String| {
            let path = folder.join("glue").join(name);
            if !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
                fs::write(&path, text).with_context(|| in_cache(cache))?;
            }
            anyhow::Ok(path)
        };
        let glue_file = write(
            format!(
                "{}{instrumentation}.{}",
                glue.file_stem,
                profile.compiler.language.extension()
            ),
            glue.to_string(),
        )?;
        let has_tracer = tools.values().any(|tool| tool.flags.is_guided);
        let runtime_file = write(
            format!("runtime{instrumentation}.{}", runtime_language.extension()),
            runtime::source(glue.instrumentation.is_watched, has_tracer, checks_memory),
        )?;
        let of_source = |(index, source): (usize, &PathBuf)| {
            let (object, tool) =
                (folder.join(format!("{}{instrumentation}.o", stem(source))), tool_of(index));
            // With `./` in front, a file's name cannot be taken for an option.
            let safe =
                Path::new(if source.to_string_lossy().starts_with(['-', '@']) { "." } else { "" })
                    .join(source);
            Unit {
                object,
                ..tool.unit(safe, &source.display().to_string(), tool.flags.code.clone())
            }
        };
        let case_errors = CASE_ERRORS
            .iter()
            .filter(|_| profile.compiler.language == Language::C)
            .map(|&flag| flag.into());
        let mut units: Vec<_> = self.settings.sources.iter().enumerate().map(of_source).collect();
        units.push(for_cases.unit(
            glue_file.clone(),
            glue.subject,
            case_errors.chain(for_cases.flags.code.clone()).collect(),
        ));
        units.push(for_runtime.unit(
            runtime_file,
            "the runtime",
            for_runtime.flags.runtime.clone(),
        ));
        let inputs = self
            .compile_all(&Objects { profile: &profile.name, files: &Files::default() }, &units)?;

        let name =
            if glue.file_stem == "cases" { String::new() } else { format!(".{}", glue.file_stem) };
        let path = cache.join(format!("{}{name}{instrumentation}.so", profile.name));
        // A library of an earlier run must not stand in for one that a linker did not write.
        let _ = fs::remove_file(&path);
        let objects: Vec<_> = units.into_iter().map(|unit| unit.object).collect();
        let Tool { compiler, toolchain, flags } = for_runtime;
        let linker = compiler
            .with(["-shared"])
            .with(BIND_LOCALLY)
            .with(&flags.link)
            .with(runtime::LINK_FLAGS)
            .with(if checks_memory { memory_checks::LINK_FLAGS } else { &[] })
            .with(toolchain.link_flags())
            .with(&objects);
        let (objects, ours) = objects.split_at(self.settings.sources.len());
        let for_cpp =
            profile.compilers.has_cpp.then(|| cpp_link_flags(&ours[0], objects)).transpose()?;
        linker
            .with(&self.settings.libs)
            .with(for_cpp.unwrap_or_default())
            .with(["-lm", "-o"])
            .with([&path])
            .run(&format!("and link the library for the profile {}", profile.name))?;

        let file = ObjectFile::new(fs::read(&path).context("the linker wrote no library")?);
        let preload = sanitizer_runtimes(compiler, &file)?;
        Ok(Built {
            path: std::path::absolute(path)?,
            file,
            objects: objects.into(),
            glue: ours[0].clone(),
            glue_source: glue_file,
            inputs,
            is_guided,
            is_watched: glue.instrumentation.is_watched,
            preload,
            folder: std::path::absolute(folder)?,
        })
    }

    fn compile_all(
        &self,
        objects: &Objects<'_>,
        units: &[Unit<'_>],
    ) -> Result<Vec<Option<Dependencies>>> {
        let compile = |unit: &Unit<'_>| {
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

impl Tool {
    fn unit(&self, source: PathBuf, subject: &str, flags: Vec<String>) -> Unit<'_> {
        Unit {
            compiler: &self.compiler,
            toolchain: &self.toolchain,
            object: source.with_extension("o"),
            source,
            subject: subject.into(),
            flags,
        }
    }
}

/// One for each language and set of flags that `compilers` have.
fn tools<'c>(
    compilers: &'c [Compiler],
    instrumentation: Instrumentation,
    folder: &Path,
) -> HashMap<(Language, &'c [OsString]), Tool> {
    let (mut tools, mut flags) = (HashMap::new(), HashMap::new());
    for given in compilers {
        tools.entry((given.language, &*given.args)).or_insert_with(|| {
            let compiler = given.with(["-fPIC", "-fno-sanitize-recover=all"]);
            let flags = flags
                .entry(given.language)
                .or_insert_with(|| instrumentation.flags(&compiler))
                .clone();
            Tool { toolchain: Toolchain::of(&compiler, folder), compiler, flags }
        });
    }
    tools
}

/// Clang takes `-lstdc++` for whichever C++ library it uses.
fn cpp_link_flags(cases: &Path, library: &[PathBuf]) -> Result<Vec<String>> {
    let read = |path: &Path| fs::read(path).map(ObjectFile::new);
    let library = library.iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>()?;
    // An object that holds only bitcode has no symbols to go by.
    Ok(aliases_for_c(&read(cases)?, &library)
        .unwrap_or_default()
        .into_iter()
        .chain(["-lstdc++".into()])
        .collect())
}

fn in_cache(folder: &Path) -> String {
    format!("cannot write to the build cache {}", folder.display())
}
