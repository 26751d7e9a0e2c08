//! Which functions and cases are explored.

use anyhow::{Result, bail, ensure};
use glob::Pattern;
use ose_cases::{CaseFile, Profile};
use ose_explore::{Agenda, Catalogue, Function};
use toml::Spanned;

use crate::project::Project;

const EXPLORABLE: &str = "function of one `ose_bundle` that the library defines and its `headers` declare, and no case with `any`";

fn matches(patterns: &[Pattern], name: &str) -> bool {
    patterns.iter().any(|pattern| pattern.as_str() == name || pattern.matches(name))
}

pub(super) fn agenda(
    catalogue: &Catalogue,
    files: Vec<CaseFile>,
    profiles: &[Profile],
    patterns: &[Pattern],
    project: &Project,
) -> Result<Agenda> {
    let cases =
        files.iter().flat_map(|file| file.cases.iter().map(move |case| (file, case))).enumerate();
    let cases: Vec<_> = cases
        .filter(|(_, (file, case))| {
            case.has_any() && !profiles.iter().all(|profile| file.is_skipped(case, &profile.name))
        })
        .collect();
    let names: Vec<_> = catalogue
        .functions
        .iter()
        .map(|function| &*function.name)
        .chain(cases.iter().map(|(_, (_, case))| &*case.name))
        .collect();
    ensure!(!names.is_empty(), "there is nothing to explore: no {EXPLORABLE}");

    let compile = |texts: &[Spanned<String>]| {
        let pattern = |text: &Spanned<String>| {
            Pattern::new(text.get_ref()).map_err(|error| project.error_at(text.span(), error.msg))
        };
        texts.iter().map(pattern).collect::<Result<Vec<_>>>()
    };
    let section = &project.manifest.explore;
    let excluded = compile(&section.exclude)?;
    let on_vm = compile(&section.vm)?;
    // What is named in full is explored even if the manifest leaves it out.
    let is_named = |name: &str| patterns.iter().any(|pattern| pattern.as_str() == name);
    let is_wanted = |name: &str| {
        is_named(name)
            || ((patterns.is_empty() || matches(patterns, name)) && !matches(&excluded, name))
    };
    if let Some((name, header)) = catalogue.out_of_reach.iter().find(|(name, _)| is_wanted(name)) {
        bail!(
            "{name} cannot be explored: {header} does not compile after the `headers`; add it to them \
             to see why, or list the function in `exclude` under [explore]"
        );
    }
    ensure_matched(patterns, &names, is_wanted)?;

    let functions =
        catalogue.functions.iter().filter(|function| is_wanted(&function.name)).cloned();
    let functions = functions
        .map(|function| Function { takes_a_vm: matches(&on_vm, &function.name), ..function });
    let cases = cases
        .iter()
        .filter(|(_, (_, case))| is_wanted(&case.name))
        .map(|&(index, _)| index)
        .collect();
    Ok(Agenda::new(files, functions.collect(), cases, section.words.clone()))
}

/// Each of `patterns` must leave something of `names` to explore.
fn ensure_matched(
    patterns: &[Pattern],
    names: &[&str],
    is_wanted: impl Fn(&str) -> bool,
) -> Result<()> {
    for pattern in patterns {
        let mut own =
            names.iter().filter(|name| matches(std::slice::from_ref(pattern), name)).peekable();
        ensure!(own.peek().is_some(), "{:?} matches no {EXPLORABLE}", pattern.as_str());
        if !own.any(|name| is_wanted(name)) {
            bail!(
                "`exclude` under [explore] leaves out all that {:?} matches; name a function in full to explore it",
                pattern.as_str()
            );
        }
    }
    ensure!(
        names.iter().any(|name| is_wanted(name)),
        "`exclude` under [explore] leaves no function to explore"
    );
    Ok(())
}
