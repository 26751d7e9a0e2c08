//! `--save`: findings are added to a case file. Nothing that a person wrote in it is replaced.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, bail};
use ose_cases::Case;
use ose_explore::{Outdated, Update};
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
// Once a function is mended, saving again with `--known` removes its cases.
";

pub(super) struct CaseFileToExtend<'a> {
    pub path: &'a Path,
    project: &'a Project,
    layout: Option<&'a Layout>,
    /// Those that its new cases need, and that the manifest lacks.
    headers: &'a [String],
}

/// Counts of cases.
#[derive(Default)]
pub(super) struct Saved {
    pub added: usize,
    /// They were outdated, and have been revised or removed.
    pub updated: usize,
}

impl<'a> CaseFileToExtend<'a> {
    /// Reads it now, so that a file that cannot take cases is refused before the time is spent.
    pub fn open(path: &'a Path, project: &'a Project, layout: Option<&'a Layout>) -> Result<Self> {
        let target = Self { path, project, layout, headers: &[] };
        if path.exists() && !paths::is_stream(path) {
            target.cases_in(&files::read_text(path, MAX_NOTATION_LEN)?)?;
        }
        Writer::default().ensure_replaceable(path, Content::Claimed).map(|()| target)
    }

    pub fn including(self, headers: &'a [String]) -> Self {
        Self { headers, ..self }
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

    /// With `outdated` it saves a baseline, and takes from those the cases that it has revised. The
    /// file is read again, since it may have changed meanwhile.
    pub fn save(self, new: &[Case], outdated: Option<&mut Vec<Outdated>>) -> Result<Saved> {
        let mut saved = Saved::default();
        if new.is_empty() && !outdated.iter().flat_map(|all| all.iter()).any(|case| self.has(case))
        {
            return Ok(saved);
        }
        Writer::default().edit(self.path, |old| {
            let heading = if outdated.is_some() { KNOWN_HEADING } else { HEADING };
            let mut text = old.unwrap_or(heading).to_owned();
            if let Some(outdated) = outdated {
                let revised =
                    outdated.extract_if(.., |case| self.has(case) && revise(&mut text, case));
                saved.updated = revised.count();
            }
            saved.added = self.append(&mut text, new)?;
            Ok(text)
        })?;
        Ok(saved)
    }

    fn has(&self, case: &Outdated) -> bool {
        paths::identity(&case.path) == paths::identity(self.path)
    }

    /// Returns how many of `new` the text did not have yet.
    fn append(&self, text: &mut String, new: &[Case]) -> Result<usize> {
        let cases = self.cases_in(text)?;
        // A record of a doubt has nothing but its name to tell it apart.
        let body = |case: &Case| match case.has_call() {
            true => to_store(case, String::new()).to_string(),
            false => case.to_string(),
        };
        let mut bodies: HashSet<_> = cases.iter().map(body).collect();
        let mut names: HashSet<_> = cases.into_iter().map(|case| case.name).collect();
        for header in self.headers {
            let prelude = format!("\nprelude {:?}\n", format!("#include \"{header}\""));
            if !new.is_empty() && !text.contains(&prelude) {
                *text += &prelude;
            }
        }
        let mut added = 0;
        for case in new.iter().filter(|case| bodies.insert(body(case))) {
            let numbered = (2..).map(|number| format!("{} ({number})", case.name));
            let mut candidates = [case.name.clone()].into_iter().chain(numbered);
            let name = candidates.find(|name| names.insert(name.clone())).unwrap_or_default();
            *text += &format!("\n{}", to_store(case, name));
            added += 1;
        }
        Ok(added)
    }
}

/// Once its fault is mended, the call goes on to code that its generated values have never reached.
fn to_store(case: &Case, name: String) -> Case {
    let case = case.renamed(name);
    if case.has_call() && !case.has_any() { case.confined() } else { case }
}

/// Whether it has changed `text`. A case that someone has commented or laid out anew is theirs.
fn revise(text: &mut String, outdated: &Outdated) -> bool {
    let new = match &outdated.update {
        Update::Leave => return false,
        Update::Remove => String::new(),
        Update::Replace(case) => format!("\n{case}"),
    };
    let old = format!("\n\n{}", outdated.case);
    let Some(start) = text.find(&old) else { return false };
    text.replace_range(start + 1..start + old.len(), &new);
    true
}
