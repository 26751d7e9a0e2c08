//! The project's C library: built, cached and loaded.

mod build;
mod cache;
mod depfile;
pub(crate) mod glue;
mod load;
pub(crate) mod parallel;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use ose_fixtures::{Ending, Transform};
use ose_layout::Layout;
use ose_layout::internal::Compiler;

pub(crate) use self::build::Build;
use self::cache::{Cache, digest, file_digest};
pub(crate) use self::load::{Loaded, Observed, Returned};
use crate::case::{CaseFile, Code, Plan};
use crate::files::folder_of;
use crate::project::manifest::{LibrarySection, Profile};
use crate::project::{Declared, Project};

const CACHE_FOLDER: &str = ".ose-verify";
const DEFAULT_PROFILE: &str = "default";

/// Variables through which the compiler finds other files.
const COMPILER_VARIABLES: [&str; 6] =
    ["CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SDKROOT"];

pub(crate) struct Library<'a> {
    project: &'a Project,
    pub section: &'a LibrarySection,
    sources: Vec<PathBuf>,
    compiler: Compiler,
    cache: Cache,
    environment: String,
}

impl<'a> Library<'a> {
    pub fn new(project: &'a Project, declared: &Declared) -> Result<Self> {
        let section = project.manifest.library.as_ref().with_context(|| {
            format!(
                "{} has no [library]; add one with the library's `sources` and its `cases`",
                project.label()
            )
        })?;
        let sources = project.glob(&section.sources)?;
        let compiler = Compiler::from_env()?;
        let folders = declared
            .search_path
            .iter()
            .map(PathBuf::as_path)
            .chain(sources.iter().map(|source| folder_of(source)));
        let environment = environment(&compiler, folders)?;
        let compiler = compiler.with(&declared.c_flags);
        Ok(Self {
            project,
            section,
            sources,
            compiler,
            cache: Cache::open(project.resolve(CACHE_FOLDER))?,
            environment,
        })
    }

    /// One for each profile, by name.
    pub fn builds(&self) -> Vec<Build<'_>> {
        let build = |name: &str, Profile { defines, cflags }: &Profile| {
            let defines = defines.iter().map(|define| format!("-D{define}"));
            let compiler = self
                .compiler
                .with(defines)
                .with(self.section.cflags.iter().chain(cflags).map(|flag| self.flag(flag)));
            Build { profile: name.into(), compiler, ..self.plain_build() }
        };
        let named: Vec<_> = self
            .section
            .profiles
            .iter()
            .map(|(name, profile)| build(name.as_str(), profile))
            .collect();
        if named.is_empty() { vec![build(DEFAULT_PROFILE, &Profile::default())] } else { named }
    }

    /// With only the flags under `[headers]`, as `check` has them.
    pub fn plain_build(&self) -> Build<'_> {
        Build {
            profile: String::new(),
            compiler: self.compiler.clone(),
            cache: &self.cache,
            environment: &self.environment,
        }
    }

    /// Builds the sources with `unit`, and loads them.
    pub fn load(
        &self,
        build: &Build<'_>,
        unit: &Unit<'_>,
        threads: usize,
        progress: &ProgressBar,
    ) -> Result<Loaded> {
        let text = glue::unit(&self.headers(unit.layout)?, unit.files, unit.plans);
        let parts: Vec<_> = self.sources.iter().map(Some).chain([None]).collect();
        let compile = |source: &Option<&PathBuf>| {
            progress.set_message(format!(
                "building {} ({})",
                source.map_or(unit.name.into(), |path| path.to_string_lossy()).escape_debug(),
                build.profile
            ));
            let object =
                source.map_or_else(|| build.unit(unit.name, &text), |source| build.source(source));
            if object.is_ok() { ControlFlow::Continue(object) } else { ControlFlow::Break(object) }
        };
        let mut objects = Vec::new();
        parallel::for_each(&parts, threads, compile, |_, object| {
            objects.push(object);
            ControlFlow::Continue(())
        });
        let objects = objects.into_iter().collect::<Result<Vec<_>>>()?;
        Loaded::open(&build.link(unit.name, &objects, &self.libs())?, unit.plans.len())
    }

    fn headers(&self, layout: &Layout) -> Result<Vec<String>> {
        let declaration = layout.declaration();
        let Some(headers) = &self.section.headers else {
            return Ok(vec![declaration.context.header.clone(), declaration.vm.header.clone()]);
        };
        match headers.iter().find(|header| {
            header.get_ref().contains(|character: char| character == '"' || character.is_control())
        }) {
            Some(header) => Err(self.project.error_at(
                header.span(),
                "`#include` cannot name a file with a quote or a control character",
            )),
            None => Ok(headers.iter().map(|header| header.get_ref().clone()).collect()),
        }
    }

    /// The folder in `-IDIR` or `-LDIR` counts from the manifest, as every other path does.
    fn flag(&self, flag: &str) -> OsString {
        match flag.split_at_checked(2) {
            Some((option @ ("-I" | "-L"), folder)) if !folder.is_empty() => {
                OsString::from_iter([option.as_ref(), self.project.resolve(folder).as_os_str()])
            }
            _ => flag.into(),
        }
    }

    /// A name is for `-l`, and anything with a folder or an extension is a file.
    fn libs(&self) -> Vec<OsString> {
        let argument = |lib: &String| match Path::new(lib) {
            _ if lib.starts_with('-') => self.flag(lib),
            path if lib.contains('/')
                || path.extension().is_some_and(|extension| {
                    ["a", "o", "so", "dylib"].iter().any(|known| extension == *known)
                }) =>
            {
                Path::new(".").join(self.project.resolve(path)).into()
            }
            _ => format!("-l{lib}").into(),
        };
        self.section.libs.iter().map(argument).collect()
    }
}

/// The C that goes with the sources.
pub(crate) struct Unit<'a> {
    /// What it is, for messages: `the cases`.
    pub name: &'a str,
    pub layout: &'a Layout,
    pub files: &'a [&'a CaseFile],
    pub plans: &'a [Plan<'a>],
}

/// A digest of what decides a build besides its flags and the files that it reads.
fn environment<'p>(compiler: &Compiler, folders: impl Iterator<Item = &'p Path>) -> Result<String> {
    let mut parts =
        vec![env!("CARGO_PKG_VERSION").into(), compiler.with(["--version"]).run("anything")?];
    // `$CC` may be a script, or a launcher and a compiler.
    let programs = std::iter::once(&compiler.program).chain(&compiler.args).flat_map(which::which);
    parts.extend(programs.flat_map(|program| file_digest(&program)).map(String::into_bytes));
    parts.extend(
        COMPILER_VARIABLES.map(|name| env::var_os(name).unwrap_or_default().into_encoded_bytes()),
    );
    // Relative paths in the flags, and in the lists of headers, start here.
    parts.push(env::current_dir()?.into_os_string().into_encoded_bytes());
    // A new header can hide one that is further along the search path.
    let entries = folders
        .collect::<BTreeSet<_>>()
        .into_iter()
        .flat_map(fs::read_dir)
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let headers: BTreeSet<_> =
        entries.filter(|path| path.extension().is_some_and(|extension| extension == "h")).collect();
    parts.extend(headers.into_iter().map(|path| path.into_os_string().into_encoded_bytes()));
    Ok(digest(parts))
}

/// Has the library, in its first profile, write an image of `len` bytes, in isolation.
pub(crate) fn capture(
    project: &Project,
    declared: &Declared,
    name: &str,
    code: Code,
    len: usize,
) -> Result<Vec<u8>> {
    let library =
        Library::new(project, declared).with_context(|| format!("cannot capture {name}"))?;
    let build = library.builds().swap_remove(0);
    let names = format!(
        "char *const image = bundle_bytes - 4; const int32_t image_size = {len}; (void)image; (void)image_size"
    );
    let names = Code { text: names, ..code.clone() };
    let mut plan = Plan::of_call(name, &code);
    plan.set_up.push(&names);

    let plans = std::slice::from_ref(&plan);
    let unit = Unit {
        name: &format!("the capture of {name}"),
        layout: &build.layout(declared)?,
        files: &[],
        plans,
    };
    let loaded = library.load(&build, &unit, default_threads(), &ProgressBar::hidden())?;
    let outcome = Transform::bare(vec![0; len]).staged(|stage| loaded.call(0, &plan, stage));
    match outcome.ending() {
        Ending::Returned(_) => Ok(outcome.image().to_vec()),
        other => bail!(
            format!("cannot capture {name}: its C {other}\n{}", outcome.output())
                .trim_end()
                .to_owned()
        ),
    }
}

pub(crate) fn default_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
