//! Which functions and cases are explored.

use anyhow::{Result, bail, ensure};
use glob::Pattern;
use ose_cases::{CaseFile, Profile};
use ose_explore::{Catalogue, Function};
use toml::Spanned;

use crate::project::Project;

const EXPLORABLE: &str =
    "function that the library defines and its `headers` declare, and no case with `any`";

pub(super) struct Selection<'a> {
    /// Those of the command line.
    patterns: &'a [Pattern],
    /// Those of the manifest.
    excluded: Vec<Pattern>,
    on_vm: Vec<Pattern>,
}

fn matches(patterns: &[Pattern], name: &str) -> bool {
    patterns.iter().any(|pattern| pattern.as_str() == name || pattern.matches(name))
}

impl<'a> Selection<'a> {
    pub fn new(patterns: &'a [Pattern], project: &Project) -> Result<Self> {
        let compile = |texts: &[Spanned<String>]| {
            let pattern = |text: &Spanned<String>| {
                Pattern::new(text.get_ref())
                    .map_err(|error| project.error_at(text.span(), error.msg))
            };
            texts.iter().map(pattern).collect::<Result<Vec<_>>>()
        };
        let section = &project.manifest.explore;
        Ok(Self { patterns, excluded: compile(&section.exclude)?, on_vm: compile(&section.vm)? })
    }

    /// What is named in full is explored even if the manifest leaves it out.
    pub fn is_excluded(&self, name: &str) -> bool {
        matches(&self.excluded, name) && self.patterns.iter().all(|it| it.as_str() != name)
    }

    pub fn is_wanted(&self, name: &str) -> bool {
        (self.patterns.is_empty() || matches(self.patterns, name)) && !self.is_excluded(name)
    }

    pub fn takes_a_vm(&self, name: &str) -> bool {
        matches(&self.on_vm, name)
    }

    /// Those of one bundle.
    pub fn functions(&self, catalogue: &Catalogue) -> Vec<Function> {
        let wanted = catalogue.functions.iter().filter(|it| self.is_wanted(&it.name));
        wanted.map(|it| Function { takes_a_vm: self.takes_a_vm(&it.name), ..it.clone() }).collect()
    }

    /// The indexes of those with `any`. It is an error if something that is asked for is not there.
    pub fn cases(
        &self,
        catalogue: &Catalogue,
        files: &[CaseFile],
        profiles: &[Profile],
    ) -> Result<Vec<usize>> {
        let all = files.iter().flat_map(|file| file.cases.iter().map(move |case| (file, case)));
        let cases = Vec::from_iter(all.enumerate().filter_map(|(index, (file, case))| {
            let is_skipped = profiles.iter().all(|profile| file.is_skipped(case, &profile.name));
            (case.has_any() && !is_skipped).then_some((index, &*case.name))
        }));
        let names =
            Vec::from_iter(catalogue.names().into_iter().chain(cases.iter().map(|it| it.1)));
        ensure!(!names.is_empty(), "there is nothing to explore: no {EXPLORABLE}");
        if let Some((name, header)) = catalogue.out_of_reach.iter().find(|it| self.is_wanted(it.0))
        {
            bail!(
                "{name} cannot be explored: {header} does not compile after the `headers`; add it to them \
                 to see why, or list the function in `exclude` under [explore]"
            );
        }
        self.ensure_matched(&names)?;
        Ok(cases.iter().filter(|(_, name)| self.is_wanted(name)).map(|&(index, _)| index).collect())
    }

    /// Each pattern must leave something of `names` to explore.
    fn ensure_matched(&self, names: &[&str]) -> Result<()> {
        for pattern in self.patterns {
            let mut own =
                names.iter().filter(|name| matches(std::slice::from_ref(pattern), name)).peekable();
            ensure!(own.peek().is_some(), "{:?} matches no {EXPLORABLE}", pattern.as_str());
            if !own.any(|name| self.is_wanted(name)) {
                bail!(
                    "`exclude` under [explore] leaves out all that {:?} matches; name a function in full to explore it",
                    pattern.as_str()
                );
            }
        }
        ensure!(
            names.iter().any(|name| self.is_wanted(name)),
            "`exclude` under [explore] leaves no function to explore"
        );
        Ok(())
    }
}
