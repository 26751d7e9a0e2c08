//! The project's C library: built, cached and loaded.

mod build;
mod cache;
mod capture;
mod depfile;
mod environment;
pub(crate) mod glue;
mod load;
pub(crate) mod parallel;

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use ose_layout::Layout;
use ose_layout::internal::Compiler;

pub(crate) use self::build::Build;
use self::cache::Cache;
pub(crate) use self::capture::capture;
use self::environment::environment;
pub(crate) use self::load::{Loaded, Observed, Returned, exit};
use crate::case::{CaseFile, Plan};
use crate::files::folder_of;
use crate::project::manifest::{LibrarySection, Profile};
use crate::project::{Declared, Project};

const CACHE_FOLDER: &str = ".ose-verify";
const DEFAULT_PROFILE: &str = "default";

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
        let cflags = section.profiles.values().flat_map(|profile| &profile.cflags);
        let cflags: Vec<_> =
            section.cflags.iter().chain(cflags).map(|flag| resolve_flag(project, flag)).collect();
        let environment = environment(&compiler, &cflags, folders)?;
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
            let compiler = self.compiler.with(defines).with(
                self.section
                    .cflags
                    .iter()
                    .chain(cflags)
                    .map(|flag| resolve_flag(self.project, flag)),
            );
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

    /// A name is for `-l`, and anything with a folder or an extension is a file.
    fn libs(&self) -> Vec<OsString> {
        let argument = |lib: &String| match Path::new(lib) {
            _ if lib.starts_with('-') => resolve_flag(self.project, lib),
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

/// The path in `-IDIR`, `-LDIR` or `@FILE` counts from the manifest, as every other does.
fn resolve_flag(project: &Project, flag: &str) -> OsString {
    let resolved = ["-I", "-L", "@"].into_iter().find_map(|option| {
        let path = flag.strip_prefix(option).filter(|path| !path.is_empty())?;
        Some(OsString::from_iter([option.as_ref(), project.resolve(path).as_os_str()]))
    });
    resolved.unwrap_or_else(|| flag.into())
}

/// The C that goes with the sources.
pub(crate) struct Unit<'a> {
    /// What it is, for messages: `the cases`.
    pub name: &'a str,
    pub layout: &'a Layout,
    pub files: &'a [&'a CaseFile],
    pub plans: &'a [Plan<'a>],
}

pub(crate) fn default_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
