//! Which of the sources in a project's folders make up its library.

use std::path::{Path, PathBuf};

use anyhow::Result;
use ose_c::Compilers;
use ose_cases::parallel;

use super::text::{first_error, left_out};
use crate::paths::folder_of;
use crate::project::default_threads;
use crate::project::folders::relative;

pub(super) const IS_A_PROGRAM: &str = "it has a `main`";

pub(super) struct Sources {
    pub chosen: Vec<PathBuf>,
    /// Each with why.
    pub others: Vec<(PathBuf, String)>,
}

impl Sources {
    /// If none compiles, the fault is more likely in the flags, and all are kept.
    pub fn choose(candidates: &[PathBuf], compilers: &Compilers) -> Self {
        let (programs, parts): (Vec<_>, Vec<_>) =
            candidates.iter().cloned().partition(|path| compilers.is_program(path));
        let mut others =
            Vec::from_iter(programs.into_iter().map(|path| (path, IS_A_PROGRAM.into())));
        let errors = errors_in(&parts, compilers);
        if errors.iter().all(Option::is_some) {
            return Self { chosen: parts, others };
        }
        let mut chosen = Vec::new();
        for (path, error) in parts.into_iter().zip(errors) {
            match error {
                Some(why) => others.push((path, why)),
                None => chosen.push(path),
            }
        }
        Self { chosen, others }
    }

    /// With a wildcard wherever that takes in none of the others, so that a new source is built too.
    pub fn patterns(&self, root: &Path) -> Result<Vec<String>> {
        let escaped = |path: &Path| relative(path, root).map(|path| glob::Pattern::escape(&path));
        let mut patterns = Vec::new();
        for path in &self.chosen {
            let is_alike = |other: &PathBuf| {
                (other.parent(), other.extension()) == (path.parent(), path.extension())
            };
            patterns.push(if self.others.iter().any(|(other, _)| is_alike(other)) {
                escaped(path)?
            } else {
                let extension = path.extension().unwrap_or_default().display();
                format!("{}/*.{extension}", escaped(folder_of(path))?)
                    .trim_start_matches("./")
                    .into()
            });
        }
        patterns.dedup();
        Ok(patterns)
    }

    pub fn notes(&self, root: &Path) -> Result<Vec<String>> {
        self.others.iter().map(|(path, why)| Ok(left_out(&relative(path, root)?, why))).collect()
    }
}

/// For each of `sources`, why it does not compile.
pub(super) fn errors_in(sources: &[PathBuf], compilers: &Compilers) -> Vec<Option<String>> {
    parallel::map(sources, default_threads(), |path| {
        let compiler = compilers.for_source(path).with(["-fsyntax-only", "-w"]);
        // With `./` in front, a file's name cannot be taken for an option.
        let path = if path.starts_with(".") { path.clone() } else { Path::new(".").join(path) };
        compiler.with([path]).run("").err().map(|error| first_error(&error))
    })
}
