//! `explore --against`: the library as git has it at a revision, beside the library as it is.

mod checkout;
mod difference;
mod git;
mod history;
mod old_project;
mod results;
mod untracked;

use anyhow::{Context, Result, ensure};
use glob::Pattern;
use ose_explore::{OldRevision, Revision, Session};

use self::checkout::Checkout;
use self::history::Base;
use self::old_project::{OldProject, moved};
use self::results::AgainstResults;
use super::Args;
use super::selection::matches;
use crate::project::{LayoutChoice, Project};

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
    let base = Base::find(root, revision, !args.no_merge_base)?;
    let checkout = Checkout::new(&base, &folder.join("tree"))?;
    let profile_names: Vec<_> = profiles.iter().map(|profile| profile.name.clone()).collect();
    let in_old = || format!("cannot build the library as it was at {revision}");
    let OldProject { project: old_project, borrowed, .. } =
        OldProject::open(project, &checkout, &profile_names).with_context(in_old)?;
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
    let borrowed = Vec::from_iter(borrowed.iter().map(|it| checkout.relocation.copy.join(it)));
    let old = OldRevision {
        revision: Revision {
            library: &library,
            profiles: &profiles,
            root: old_project.resolve(""),
        },
        functions: &functions,
        borrowed: &borrowed,
    };

    let mut comparison = session.compare(&old, &|name| matches(&args.expect_change, name))?;
    comparison.borrowed = comparison
        .borrowed
        .iter()
        .flat_map(|it| it.strip_prefix(&checkout.relocation.copy))
        .map(Into::into)
        .collect();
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
