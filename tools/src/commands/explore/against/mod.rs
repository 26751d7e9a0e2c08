//! `explore --against`: the library as git has it at a revision, beside the library as it is.

mod checkout;
mod difference;
mod results;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glob::Pattern;
use ose_explore::{OldRevision, Revision, Session};

use self::checkout::Checkout;
use self::results::AgainstResults;
use super::Args;
use super::selection::matches;
use crate::project::{LayoutChoice, LayoutOptions, Project};

pub(super) fn compare(
    revision: &str,
    args: &Args,
    project: &Project,
    session: &Session<'_>,
) -> Result<AgainstResults> {
    let Session { revision: Revision { library, profiles, root }, agenda, .. } = session;
    for pattern in &args.expect_change {
        ensure!(
            agenda.names().any(|name| matches(std::slice::from_ref(pattern), name)),
            "`--expect-change {pattern}` matches no function or case that is explored"
        );
    }

    let folder = project.cache().join("against");
    let checkout = Checkout::new(root, revision, &folder.join("tree"))?;
    let profile_names: Vec<_> = profiles.iter().map(|profile| profile.name.clone()).collect();
    let in_old = || format!("cannot build the library as it was at {revision}");
    let old_project = old_project(project, &checkout, &profile_names).with_context(in_old)?;
    let build = || {
        let threads = library.settings.threads;
        let choice = LayoutChoice::new(&moved(&args.layout, &checkout), Some(&old_project))?
            .allowing(&args.judging.allow);
        let profiles = old_project.profiles(&profile_names, &choice, threads)?;
        let layout = profiles[0].layout.as_ref();
        let mut library =
            old_project.open_library_in(folder.clone(), layout, threads, library.progress)?;
        let functions = ose_explore::catalogue(&mut library, &profiles, true)?.functions;
        anyhow::Ok((library, profiles, functions))
    };
    let (library, profiles, functions) = build().with_context(in_old)?;
    let old = OldRevision {
        revision: Revision {
            library: &library,
            profiles: &profiles,
            root: old_project.resolve(""),
        },
        functions: &functions,
        borrowed: &checkout.borrowed,
    };

    let mut comparison = session.compare(&old, &|name| matches(&args.expect_change, name))?;
    comparison.borrowed =
        comparison.borrowed.iter().map(|path| checkout.name_of(path).into()).collect();
    let excluded =
        project.manifest.explore.exclude.iter().flat_map(|text| Pattern::new(text.get_ref()));
    let excluded = Vec::from_iter(excluded);
    let is_gone = |name: &String| {
        args.patterns.is_empty()
            && agenda.names().all(|new| new != name)
            && !matches(&excluded, name)
    };
    Ok(AgainstResults {
        against: revision.into(),
        comparison,
        removed: functions.into_iter().map(|function| function.name).filter(is_gone).collect(),
        has_table: args.table,
    })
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
    let sources = &old.sources()?.files;
    let has_sources = !project.sources()?.files.is_empty();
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
