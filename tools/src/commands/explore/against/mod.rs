//! `explore --against`: the library as git has it at a revision, beside the library as it is.

mod checkout;
mod results;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ose_explore::{Revision, Terms};

use self::checkout::Checkout;
use self::results::AgainstResults;
use super::selection::matches;
use super::{Args, Session};
use crate::project::{LayoutChoice, LayoutOptions, Project};

pub(super) fn compare(
    revision: &str,
    args: &Args,
    session: Session<'_>,
    progress: &(dyn Fn(String) + Sync),
) -> Result<AgainstResults> {
    let Session { open, library, profiles, files, agenda, settings, budget, threads } = session;
    let cases = files.iter().flat_map(|file| &file.cases).map(|case| &case.name);
    let names: Vec<_> =
        agenda.functions.iter().map(|function| &function.name).chain(cases).cloned().collect();
    for pattern in &args.expect_change {
        ensure!(
            names.iter().any(|name| matches(std::slice::from_ref(pattern), name)),
            "`--expect-change {pattern}` matches no function or case that is explored"
        );
    }

    let (root, folder) = (open.project.resolve(""), open.project.cache().join("against"));
    let checkout = Checkout::new(&root, revision, &folder.join("tree"))?;
    let profile_names: Vec<_> = profiles.iter().map(|profile| profile.name.clone()).collect();
    let in_old = || format!("cannot build the library as it was at {revision}");
    let old = old_project(&open.project, &checkout, &profile_names).with_context(in_old)?;
    let build = || {
        let choice = LayoutChoice::new(&moved(&args.layout, &checkout), Some(&old))?
            .allowing(&args.judging.allow);
        let profiles = old.profiles(&profile_names, &choice, threads)?;
        let mut library =
            old.open_library_in(folder.clone(), profiles[0].layout.as_ref(), threads, progress)?;
        anyhow::Ok((
            ose_explore::catalogue(&mut library, &profiles, true)?.functions,
            library,
            profiles,
        ))
    };
    let (old_functions, old_library, old_profiles) = build().with_context(in_old)?;

    let revisions = [
        &Revision { library: &old_library, profiles: &old_profiles, root: old.resolve("") },
        &Revision { library, profiles, root },
    ];
    let terms = Terms {
        old_functions: &old_functions,
        is_expected: &|name| matches(&args.expect_change, name),
        borrowed: &checkout.borrowed,
    };
    let mut comparison =
        ose_explore::compare(revisions, files, &agenda, &terms, &settings, &budget)?;
    comparison.borrowed =
        comparison.borrowed.iter().map(|path| checkout.name_of(path).into()).collect();
    let is_gone = |old: &&ose_explore::Function| {
        args.patterns.is_empty()
            && !names.contains(&old.name)
            && !open.project.manifest.explore.exclude.iter().any(|pattern| {
                glob::Pattern::new(pattern.get_ref())
                    .is_ok_and(|pattern| pattern.matches(&old.name))
            })
    };
    let removed =
        old_functions.iter().filter(is_gone).map(|function| function.name.clone()).collect();
    Ok(AgainstResults::new(revision, comparison, removed, (budget.is_interrupted)(), args.table))
}

/// The revision's own manifest, if it has one with these profiles, and otherwise today's.
fn old_project(project: &Project, checkout: &Checkout, profiles: &[String]) -> Result<Project> {
    let folder = checkout
        .counterpart(&project.resolve(""))
        .context("the manifest lies outside the repository")?;
    let path = folder.join(project.path().file_name().unwrap_or_default());
    let has_profiles = |old: &Project| {
        old.profile_names().is_ok_and(|names| profiles.iter().all(|name| names.contains(name)))
    };
    let own =
        path.is_file().then(|| Project::open(Some(&path)).ok()).flatten().filter(has_profiles);
    std::fs::create_dir_all(&folder)?;
    let mut old = own.map_or_else(|| project.moved_to(path), Ok)?;
    old.follow_build_of(project, |path| checkout.counterpart(path).unwrap_or_else(|| path.into()))?;
    // Otherwise a library would be compared with itself.
    let (sources, has_sources) = (&old.sources()?.files, !project.sources()?.files.is_empty());
    ensure!(
        !has_sources || sources.iter().any(|source| checkout.has(source)),
        "it has none of the `sources`; they must be in the manifest's repository, and be named by relative paths"
    );
    Ok(old)
}

/// The command line's paths, in the copy.
fn moved(options: &LayoutOptions, checkout: &Checkout) -> LayoutOptions {
    let moved = |path: &PathBuf| checkout.counterpart(path).unwrap_or_else(|| path.clone());
    let layout = options.layout.as_ref().map(|name| {
        checkout
            .counterpart(Path::new(name))
            .filter(|file| file.is_file())
            .map_or(name.clone(), |file| file.display().to_string())
    });
    LayoutOptions {
        layout,
        headers: options.headers.as_ref().map(moved),
        includes: options.includes.iter().map(moved).collect(),
        ..options.clone()
    }
}
