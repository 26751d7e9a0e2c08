//! `--save`: findings are added to a case file, and nothing in it is replaced.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail};
use ose_cases::{Case, CaseFile};
use ose_layout::Layout;

use super::Results;
use crate::files;
use crate::limits::MAX_NOTATION_LEN;
use crate::project::Project;

const HEADING: &str = "// Found by `ose-verify explore`. Each case fails until its function is mended.
// To keep one for later, add `known failure \"why\" as KIND` to it, after `in PROFILE` if only that one fails.
// If the function is right to refuse the input, make it abort, and expect that here.
";

pub(super) struct Target<'a> {
    path: &'a Path,
    /// The cases that it has already.
    cases: Vec<Case>,
}

impl<'a> Target<'a> {
    /// Reads it now, so that a file that is no case file is refused before the time is spent.
    pub fn open(path: &'a Path, project: &Project, layout: Option<&Layout>) -> Result<Self> {
        let old = is_file(path).then(|| project.case_file(path, layout)).transpose();
        let old = old
            .map_err(|error| anyhow::anyhow!("{error:#}"))
            .with_context(|| format!("cannot add cases to {}", path.display()))?;
        if let Some(clause) = old.as_ref().and_then(CaseFile::clause_for_every_case) {
            bail!(
                "cannot add cases to {}: its `{clause}` outside any case could hide them; name another file",
                path.display()
            );
        }
        Ok(Self { path, cases: old.map(|file| file.cases).unwrap_or_default() })
    }

    /// Returns how many cases it added.
    pub fn add(self, results: &Results) -> Result<usize> {
        let unnamed = |case: &Case| Case::renamed(case, String::new()).to_string();
        let bodies: HashSet<_> = self.cases.iter().map(unnamed).collect();
        let mut names: HashSet<_> = self.cases.iter().map(|case| case.name.clone()).collect();
        let new = results
            .new_findings()
            .into_iter()
            .map(|(_, finding)| &finding.case)
            .filter(|case| !bodies.contains(&unnamed(case)));
        let mut print = |case: &Case| {
            let mut candidates = [case.name.clone()]
                .into_iter()
                .chain((2..).map(|number| format!("{} ({number})", case.name)));
            let name = candidates.find(|name| names.insert(name.clone())).unwrap_or_default();
            format!("\n{}", case.renamed(name))
        };
        let new: Vec<_> = new.map(&mut print).collect();
        if !new.is_empty() {
            let old = if is_file(self.path) {
                files::read_text(self.path, MAX_NOTATION_LEN)?
            } else {
                HEADING.into()
            };
            files::write(self.path, (old + &new.concat()).as_bytes())?;
        }
        Ok(new.len())
    }
}

fn is_file(path: &Path) -> bool {
    path.exists() && !files::is_stream(path)
}
