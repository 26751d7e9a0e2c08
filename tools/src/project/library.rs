//! A project's `[library]`, as the plain settings that `ose_cases` takes.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ose_c::{Compilers, Language};
use ose_cases::{
    Activity, Capture, Captured, CaseFile, Library, LibrarySettings, Profile, Source, Vocabulary,
    parallel,
};
use ose_input::files;
use ose_layout::Layout;
use toml::Spanned;

use super::manifest::{self, LibrarySection};
use super::sources::Sources;
use super::{
    LayoutChoice, MODEST_SEARCH, Original, Project, Relocation, can_be_included, default_threads,
};
use crate::limits::MAX_NOTATION_LEN;
use crate::report::{self, CYAN};

/// As the first argument, it makes the command a worker of `ose_cases`.
pub(crate) const WORKER_FLAG: &str = "--internal-worker";

pub(crate) const CACHE_FOLDER: &str = ".ose-verify";
const DEFAULT_PROFILE: &str = "default";

/// The flags of `choice` and then the library's `own`, which may name a folder more modestly.
fn with_own_flags(choice: &LayoutChoice, own: Vec<OsString>) -> Vec<OsString> {
    let is_replaced = |flag: &OsString| {
        let Some(folder) = flag.to_str().and_then(|flag| flag.strip_prefix("-I")) else {
            return false;
        };
        MODEST_SEARCH.iter().any(|option| own.contains(&format!("{option}{folder}").into()))
    };
    let shared = Vec::from_iter(choice.c_flags.iter().filter(|flag| !is_replaced(flag)).cloned());
    [shared, own].concat()
}

impl Project {
    pub fn library_section(&self) -> Result<&LibrarySection> {
        let advice = || {
            format!(
                "{} has no [library]; add one with the library's `sources` and its `cases`",
                self.label()
            )
        };
        self.manifest.library.as_ref().with_context(advice)
    }

    pub fn sources(&self) -> Result<&Sources> {
        if let Some(sources) = self.sources.get() {
            return Ok(sources);
        }
        let section = self.library_section()?;
        let named = self.glob(&section.sources)?;
        let sources = match self.compile_commands() {
            Some(path) => {
                Sources::recorded_in(&path, &self.resolve(""), named, |it| self.relocated(it))?
            }
            None => Sources { files: named, ..Sources::default() },
        };
        Ok(self.sources.get_or_init(|| sources))
    }

    /// Gives this copy of `today` the same safeguards. Unless it has compile commands that are
    /// `its_own`, it gets today's too, and says where those are.
    pub fn follow_build_of(
        &mut self,
        today: &Self,
        is_its_own: impl Fn(&Path) -> bool,
    ) -> Result<Option<PathBuf>> {
        let todays = today.library_section()?;
        if let Some(section) = &mut self.manifest.library {
            section.confine = todays.confine;
            section.check_memory = todays.check_memory;
        }
        let Some(shared) = today.compile_commands() else { return Ok(None) };
        if self.compile_commands().is_some_and(|own| is_its_own(&own)) {
            return Ok(None);
        }
        self.sources = today.sources()?.moved(|path| self.relocated(path))?.into();
        Ok(Some(shared))
    }

    fn compile_commands(&self) -> Option<PathBuf> {
        Some(self.resolve(self.manifest.library.as_ref()?.compile_commands.as_ref()?.get_ref()))
    }

    fn relocated(&self, path: &Path) -> PathBuf {
        self.original.as_ref().map_or_else(|| path.into(), |it| it.relocation.of(path))
    }

    /// The compiler for the cases, and those for the sources.
    fn compilers(
        &self,
        flags: Vec<OsString>,
        profile: &str,
    ) -> Result<(ose_c::Compiler, Compilers)> {
        let (section, Sources { files, commands }) = (self.library_section()?, self.sources()?);
        let mut compilers =
            Compilers::new(commands.clone(), flags, Some(&self.cache().join(profile)))?;
        let headers = section
            .headers
            .iter()
            .flatten()
            .map(|header| Language::of(Path::new(header.get_ref())));
        let mut languages = files
            .iter()
            .map(|file| compilers.for_source(file).language)
            .chain(headers)
            .chain(section.language);
        compilers.has_cpp = languages.any(|language| language == Language::Cpp);
        let usual = if compilers.has_cpp { Language::Cpp } else { Language::C };
        Ok((compilers.for_headers(section.language.unwrap_or(usual)), compilers))
    }

    /// `layout` names the headers for a manifest that does not.
    pub fn open_library<'p>(
        &self,
        layout: Option<&Layout>,
        threads: usize,
        progress: &'p (dyn Fn(Activity) + Sync),
    ) -> Result<Library<'p>> {
        self.open_library_in(self.cache(), layout, threads, progress)
    }

    /// The same with another folder for what is built.
    pub fn open_library_in<'p>(
        &self,
        cache: PathBuf,
        layout: Option<&Layout>,
        threads: usize,
        progress: &'p (dyn Fn(Activity) + Sync),
    ) -> Result<Library<'p>> {
        let section = self.library_section()?;
        let settings = LibrarySettings {
            sources: self.sources()?.files.clone(),
            headers: self.case_headers(section, layout)?,
            libs: section.libs.iter().map(|lib| self.linker_argument(lib)).collect(),
            unlisted_headers: self.unlisted_headers(layout)?,
            cache,
            worker: vec![std::env::current_exe()?.into(), WORKER_FLAG.into()],
            threads,
            confines: section.confine,
            checks_memory: section.check_memory,
        };
        Library::open(settings, progress, || {
            report::status(
                CYAN,
                "note:",
                "waiting for another ose-verify to finish with this project",
            )
        })
    }

    /// In the order in which they sort.
    pub fn profile_names(&self) -> Result<Vec<String>> {
        let named: Vec<_> =
            self.library_section()?.profiles.keys().map(ToString::to_string).collect();
        Ok(if named.is_empty() { vec![DEFAULT_PROFILE.into()] } else { named })
    }

    /// The profiles of these names, each with the layout that its flags make.
    pub fn profiles(
        &self,
        names: &[String],
        choice: &LayoutChoice,
        threads: usize,
    ) -> Result<Vec<Profile>> {
        let (section, known) = (self.library_section()?, self.profile_names()?);
        if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
            bail!("there is no profile {unknown:?}; the manifest has {}", known.join(", "));
        }
        self.sources()?;
        let profile = |name: &String| {
            let own = section
                .profiles
                .iter()
                .find(|(each, _)| each.as_str() == name)
                .map(|(_, own)| own.clone());
            let manifest::ProfileSection { defines, cflags } = own.unwrap_or_default();
            let defines = defines.iter().map(|define| format!("-D{define}").into());
            let mut flags: Vec<_> = defines
                .chain(section.cflags.iter().chain(&cflags).map(|flag| self.resolve_flag(flag)))
                .collect();
            if let Some(original) = &self.original {
                flags = original.relocation.of_flags(flags);
            }
            let layout = choice.is_named().then(|| choice.layout_with(&flags)).transpose()?;
            let (compiler, compilers) = self.compilers(with_own_flags(choice, flags), name)?;
            anyhow::Ok(Profile { name: name.clone(), compiler, compilers, layout })
        };
        parallel::map(names, threads, profile).into_iter().collect()
    }

    pub fn case_files(&self, layout: Option<&Layout>) -> Result<Vec<CaseFile>> {
        self.glob(&self.library_section()?.cases)?
            .iter()
            .map(|path| self.case_file(path, layout))
            .collect()
    }

    /// The same, where a pattern need not match yet.
    pub fn case_files_if_any(&self, layout: Option<&Layout>) -> Result<Vec<CaseFile>> {
        self.glob(&self.that_match(&self.library_section()?.cases))?
            .iter()
            .map(|path| self.case_file(path, layout))
            .collect()
    }

    fn that_match(&self, patterns: &[Spanned<String>]) -> Vec<Spanned<String>> {
        let has_match = |pattern: &&Spanned<String>| {
            self.matches(pattern.get_ref()).map_or(true, |mut paths| paths.next().is_some())
        };
        patterns.iter().filter(has_match).cloned().collect()
    }

    /// This project, which lies in a copy of the work tree that `today` lies in.
    pub fn into_copy_of(self, today: &Self, relocation: &Relocation) -> Self {
        let folder = today.resolve("");
        let folder = folder.canonicalize().unwrap_or(folder);
        Self { original: Some(Original { folder, relocation: relocation.clone() }), ..self }
    }

    /// This manifest, for a copy of the project at `path` that may lack some of the sources.
    pub fn copied_to(&self, path: PathBuf, relocation: &Relocation) -> Result<Self> {
        let mut copy = Self::parse(path, self.text.clone())?.into_copy_of(self, relocation);
        let sources = copy.that_match(&copy.library_section()?.sources);
        let has = |header: &Spanned<String>| {
            copy.resolve(header.get_ref()).exists() || !self.resolve(header.get_ref()).exists()
        };
        let headers = copy.library_section()?.headers.clone();
        let headers = headers.map(|headers| headers.into_iter().filter(has).collect());
        if let Some(section) = &mut copy.manifest.library {
            (section.sources, section.headers) = (sources, headers);
        }
        Ok(copy)
    }

    /// The folder for what is built.
    pub fn cache(&self) -> PathBuf {
        self.resolve(CACHE_FOLDER)
    }

    fn case_file(&self, path: &Path, layout: Option<&Layout>) -> Result<CaseFile> {
        self.parse_cases(path, files::read_text(path, MAX_NOTATION_LEN)?, layout)
    }

    pub fn parse_cases(
        &self,
        path: &Path,
        text: String,
        layout: Option<&Layout>,
    ) -> Result<CaseFile> {
        let vocabulary = Vocabulary {
            profiles: self.profile_names()?,
            registers: layout.map(|layout| layout.registers().map(String::from).collect()),
            fixtures: self
                .manifest
                .fixtures
                .iter()
                .map(|fixture| fixture.name().to_string())
                .collect(),
        };
        Ok(CaseFile::parse(Source { path: path.into(), text }, &vocabulary)?)
    }

    pub(super) fn case_headers(
        &self,
        section: &LibrarySection,
        layout: Option<&Layout>,
    ) -> Result<Vec<String>> {
        let Some(headers) = &section.headers else {
            let declaration = layout.map(Layout::declaration);
            return Ok(declaration
                .iter()
                .flat_map(|each| [each.context.header.clone(), each.vm.header.clone()])
                .collect());
        };
        match headers.iter().find(|header| !can_be_included(header.get_ref())) {
            Some(header) => Err(self.error_at(
                header.span(),
                "`#include` cannot name a file with a quote or a control character",
            )),
            None => Ok(headers.iter().map(|header| header.get_ref().clone()).collect()),
        }
    }

    /// A name is for `-l`, and anything with a folder or an extension is a file.
    fn linker_argument(&self, lib: &str) -> OsString {
        let is_known = |extension: &std::ffi::OsStr| {
            ["a", "o", "so", "dylib"].iter().any(|known| extension == *known)
        };
        match Path::new(lib) {
            _ if lib.starts_with('-') => self.resolve_flag(lib),
            path if lib.contains('/') || path.extension().is_some_and(is_known) => {
                Path::new(".").join(self.resolve(path)).into()
            }
            _ => format!("-l{lib}").into(),
        }
    }

    /// The path in `-IDIR`, `-LDIR`, `@FILE` and their kin counts from the manifest, as every other does.
    fn resolve_flag(&self, flag: &str) -> OsString {
        let resolved = ["-I", "-L", "@"].into_iter().chain(MODEST_SEARCH).find_map(|option| {
            let path = flag.strip_prefix(option).filter(|path| !path.is_empty())?;
            Some(OsString::from_iter([option.as_ref(), self.resolve(path).as_os_str()]))
        });
        resolved.unwrap_or_else(|| flag.into())
    }

    /// Has the library, in its first profile, write an image of `len` bytes.
    pub(super) fn capture(
        &self,
        choice: &LayoutChoice,
        name: &str,
        code: ose_cases::Code,
        len: usize,
    ) -> Result<Vec<u8>> {
        let names = self.profile_names().with_context(|| format!("cannot capture {name}"))?;
        let profile = self.profiles(&names[..1], choice, 1)?.remove(0);
        let library = self.open_library(profile.layout.as_ref(), default_threads(), &drop)?;
        let (subject, capture) = (format!("the capture of {name}"), Capture { name, code, len });
        match ose_cases::capture(&library, &profile, &subject, &[capture])?.swap_remove(0) {
            Captured { mishap: Some(mishap), .. } => bail!("cannot capture {name}: its C {mishap}"),
            Captured { image, .. } => Ok(image),
        }
    }
}
