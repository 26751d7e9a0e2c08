//! A manifest, and the files that it names.

mod audit;
#[cfg(unix)]
mod constructors;
pub(crate) mod folders;
mod layout_choice;
#[cfg(unix)]
mod library;
pub(crate) mod manifest;
mod mismatch;
mod origin;
mod orphans;
pub(crate) mod pins;
mod relocation;
pub(crate) mod sources;
mod staleness;
#[cfg(unix)]
mod unlisted_headers;

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use ose_cases::Code;
use ose_input::{SourceError, files};
use serde::Deserialize;
use toml::Spanned;

pub(crate) use self::audit::{Audit, Regeneration};
pub(crate) use self::folders::can_be_included;
pub(crate) use self::layout_choice::{LayoutChoice, LayoutOptions};
#[cfg(unix)]
pub(crate) use self::library::{CACHE_FOLDER, WORKER_FLAG};
use self::manifest::{FILE_NAME, FORMAT_VERSION, FixtureEntry, Manifest};
pub(crate) use self::manifest::{FixtureKind, MODEST_SEARCH};
pub(crate) use self::mismatch::mismatch_as_findings;
pub(crate) use self::relocation::Relocation;
use crate::limits::MAX_NOTATION_LEN;
use crate::literal::Format;
use crate::paths;
use crate::paths::identity;

pub(crate) struct Project {
    pub manifest: Manifest,
    path: PathBuf,
    text: String,
    /// Filled when they are first asked for.
    sources: std::sync::OnceLock<sources::Sources>,
    /// `None` unless it is that of an older revision.
    original: Option<Original>,
}

/// A copy's paths count from the manifest in the work tree, so that those which lead out of the
/// repository still arrive.
struct Original {
    folder: PathBuf,
    relocation: Relocation,
}

impl Project {
    /// The manifest that is named, or else the nearest one upwards.
    pub fn open(named: Option<&Path>) -> Result<Self> {
        let path = named.map(Path::to_owned).or_else(nearest).with_context(|| {
            format!(
                "there is no {FILE_NAME} here or in a folder above; run `ose-verify init`, or \
                 name one with `--manifest`"
            )
        })?;
        let text = files::read_text(&path, MAX_NOTATION_LEN)?;
        Self::parse(path, text)
    }

    pub fn parse(path: PathBuf, text: String) -> Result<Self> {
        #[derive(Deserialize)]
        struct VersionOnly {
            version: Spanned<u32>,
        }
        let syntax = |error: toml::de::Error| {
            SourceError::new(&path, &text, error.span().unwrap_or(0..0), error.message())
        };

        // A later format may have keys that this one would reject with a misleading error.
        let VersionOnly { version } = toml::from_str(&text).map_err(syntax)?;
        if *version.get_ref() != FORMAT_VERSION {
            bail!(SourceError::new(
                &path,
                &text,
                version.span(),
                format!("this ose-verify reads manifests of version {FORMAT_VERSION}")
            ));
        }
        let project = Self {
            manifest: toml::from_str(&text).map_err(syntax)?,
            path,
            text,
            sources: Default::default(),
            original: None,
        };
        project.check_fixtures()?;
        Ok(project)
    }

    /// A path from the manifest, as it is reached from the current folder.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        if let Some(Original { folder, relocation }) = &self.original {
            return relocation.of(&folder.join(path));
        }
        let path = self.path.parent().unwrap_or(Path::new("")).join(path);
        let path: PathBuf =
            path.components().filter(|component| *component != Component::CurDir).collect();
        // An empty path names nothing, and `-` would name standard input.
        if path.as_os_str().is_empty() || path == Path::new(files::STANDARD_STREAM) {
            Path::new(".").join(path)
        } else {
            path
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn label(&self) -> String {
        files::label(&self.path)
    }

    pub fn error_at(&self, span: Range<usize>, message: impl Into<String>) -> anyhow::Error {
        SourceError::new(&self.path, &self.text, span, message).into()
    }

    /// C from the manifest, with the line that it starts on.
    pub fn code(&self, text: &Spanned<String>) -> Code {
        let (before, from) = self.text.split_at(text.span().start);
        // TOML drops a line end that follows the opening quotes.
        let dropped = usize::from(from.starts_with("'''\n") || from.starts_with("\"\"\"\n"));
        Code {
            text: text.get_ref().clone(),
            file: self.label().into(),
            line: before.matches('\n').count() + 1 + dropped,
            column: 0,
        }
    }

    /// The files that `patterns` match, in order. Each pattern must match one at least.
    pub fn glob(&self, patterns: &[Spanned<String>]) -> Result<Vec<PathBuf>> {
        let (mut paths, mut seen) = (Vec::new(), HashSet::new());
        for pattern in patterns {
            let matches = self
                .matches(pattern.get_ref())
                .map_err(|error| self.error_at(pattern.span(), error.msg))?;
            let matches = matches.collect::<Result<Vec<_>, _>>()?;
            if matches.is_empty() {
                return Err(self.error_at(pattern.span(), "no file matches this"));
            }
            paths.extend(matches.into_iter().filter(|path| seen.insert(identity(path))));
        }
        Ok(paths)
    }

    fn matches(&self, pattern: &str) -> Result<glob::Paths, glob::PatternError> {
        let is_plain = |folder: &&Path| !folder.to_string_lossy().contains(['*', '?', '[']);
        // Only a copy needs its start resolved, which may lead out of the copy or into the work tree.
        let start = Path::new(pattern)
            .ancestors()
            .skip(1)
            .find(is_plain)
            .filter(|_| self.original.is_some());
        match start.and_then(|start| Some((start, Path::new(pattern).strip_prefix(start).ok()?))) {
            Some((start, rest)) => paths::glob(&self.resolve(start), &rest.to_string_lossy()),
            None => paths::glob(&self.resolve(""), pattern),
        }
    }

    fn check_fixtures(&self) -> Result<()> {
        let (mut names, mut outputs) = (HashSet::new(), HashSet::new());
        let pinned = self.manifest.fixtures.iter().filter_map(|fixture| fixture.pinned.as_ref());
        let pinned: HashSet<_> =
            pinned.map(|path| pins::file_of(&self.resolve(path.get_ref()))).collect();
        for fixture in &self.manifest.fixtures {
            // Rust has the name in upper case.
            if !names.insert(fixture.name().as_str().to_uppercase()) {
                return Err(self.error_at(fixture.name.span(), "another fixture has this name"));
            }
            if let Some(mistake) = conflict(fixture) {
                return Err(self.error_at(fixture.name.span(), mistake));
            }
            for output in &fixture.outputs {
                let path = identity(&self.resolve(output.get_ref()));
                let mistake = match Format::of(output.get_ref()) {
                    None => "an output's extension gives its format: use .bin, .h, .c or .rs",
                    Some(_) if pinned.contains(&path) => {
                        "this file is pinned, so it cannot be an output"
                    }
                    Some(_) if !outputs.insert(path) => "this file is already an output",
                    Some(_) => continue,
                };
                return Err(self.error_at(output.span(), mistake));
            }
        }
        Ok(())
    }
}

pub(crate) fn default_threads() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn conflict(fixture: &FixtureEntry) -> Option<&'static str> {
    let is_described =
        fixture.size.is_some() || fixture.register_size.is_some() || !fixture.contents.is_empty();
    match (&fixture.pinned, &fixture.capture) {
        (Some(_), Some(_)) => Some("a fixture is pinned or captured, not both"),
        (Some(_), None) if fixture.constructor.is_some() => {
            Some("a pinned fixture has no `constructor`")
        }
        (Some(_), None) if is_described => {
            Some("a pinned fixture is taken as it is: remove its size, register-size and contents")
        }
        (None, Some(_)) if !fixture.contents.is_empty() => {
            Some("a captured fixture holds what its C puts there: remove its contents")
        }
        (None, Some(_)) if fixture.outputs.is_empty() => {
            Some("a captured fixture needs `outputs` to be kept in")
        }
        _ => None,
    }
}

pub(crate) fn nearest() -> Option<PathBuf> {
    let depth = std::env::current_dir()
        .ok()?
        .ancestors()
        .position(|folder| folder.join(FILE_NAME).is_file())?;
    Some(std::iter::repeat_n("..", depth).chain([FILE_NAME]).collect())
}

#[cfg(not(unix))]
impl Project {
    fn capture(&self, _: &LayoutChoice, name: &str, _: Code, _: usize) -> Result<Vec<u8>> {
        bail!("cannot capture {name}: a library can be loaded only on Unix")
    }
}
