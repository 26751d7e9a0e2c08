//! `--save`: findings are added to a case file, and nothing in it is replaced.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail};
use ose_cases::Case;
use ose_input::files;
use ose_layout::Layout;

use crate::limits::MAX_NOTATION_LEN;
use crate::paths;
use crate::project::Project;
use crate::writer::{Content, Writer};

const HEADING: &str =
    "// Found by `ose-verify explore`. Each case fails until its function is mended.
// To keep them for later, save them with `--known`, which marks each as a known failure.
// If the function is right to refuse the input, make it abort, and expect that here.
";

const KNOWN_HEADING: &str =
    "// Known failures, found by `ose-verify explore`. Each excuses its own cause, and no other.
// Once a function is mended, `ose-verify test` says which marker to remove.
";

pub(super) struct CaseFileToExtend<'a> {
    pub path: &'a Path,
    project: &'a Project,
    layout: Option<&'a Layout>,
}

impl<'a> CaseFileToExtend<'a> {
    /// Reads it now, so that a file that cannot take cases is refused before the time is spent.
    pub fn open(path: &'a Path, project: &'a Project, layout: Option<&'a Layout>) -> Result<Self> {
        let target = Self { path, project, layout };
        if path.exists() && !paths::is_stream(path) {
            target.cases_in(&files::read_text(path, MAX_NOTATION_LEN)?)?;
        }
        Writer::default().ensure_replaceable(path, Content::Claimed).map(|()| target)
    }

    fn cases_in(&self, text: &str) -> Result<Vec<Case>> {
        let refusal = format!("cannot add cases to {}", self.path.display());
        let file = self.project.parse_cases(self.path, text.into(), self.layout);
        let file = file.map_err(|error| anyhow::anyhow!("{error:#}")).context(refusal.clone())?;
        if let Some(clause) = file.clause_for_every_case() {
            bail!("{refusal}: its `{clause}` outside any case could hide them; name another file");
        }
        Ok(file.cases)
    }

    /// Returns how many cases it added. The file is read again, since it may have changed meanwhile.
    pub fn add(self, new: &[Case], are_known: bool) -> Result<usize> {
        let mut added = 0;
        if new.is_empty() {
            return Ok(0);
        }
        Writer::default().edit(self.path, |old| {
            let mut text =
                old.unwrap_or(if are_known { KNOWN_HEADING } else { HEADING }).to_owned();
            let cases = self.cases_in(&text)?;
            let unnamed = |case: &Case| case.renamed(String::new()).to_string();
            let mut bodies: HashSet<_> = cases.iter().map(unnamed).collect();
            let mut names: HashSet<_> = cases.into_iter().map(|case| case.name).collect();
            for case in new {
                if bodies.insert(unnamed(case)) {
                    let numbered = (2..).map(|number| format!("{} ({number})", case.name));
                    let mut candidates = [case.name.clone()].into_iter().chain(numbered);
                    let name =
                        candidates.find(|name| names.insert(name.clone())).unwrap_or_default();
                    text += &format!("\n{}", case.renamed(name));
                    added += 1;
                }
            }
            Ok(text)
        })?;
        Ok(added)
    }
}
