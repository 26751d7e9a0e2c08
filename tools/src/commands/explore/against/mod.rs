//! `explore --against`: the library as git has it at a revision, beside the library as it is.

mod acceptance;
mod checkout;
mod difference;
mod entries;
mod git;
mod history;
mod old_project;
mod parts;
mod results;
mod untracked;

use anyhow::{Context, Result};
use ose_cases::Activity;
use ose_explore::{OldRevision, Revision, Session};

use self::acceptance::Acceptance;
use self::checkout::Checkout;
use self::history::Base;
use self::old_project::{OldProject, moved};
use self::results::AgainstResults;
use super::Args;
use crate::project::{LayoutChoice, Project};

pub(super) fn compare(
    revision: &str,
    args: &Args,
    project: &Project,
    session: &Session<'_>,
) -> Result<AgainstResults> {
    let Session { revision: Revision { library, profiles, root }, agenda, .. } = session;
    (library.progress)(Activity::Building("checking out and configuring the old revision".into()));
    let base = Base::find(root, revision, !args.no_merge_base)?;
    let acceptance = Acceptance::new(&args.expect_change, base.expected_changes()?);
    let folder = project.cache().join("against");
    let checkout = Checkout::new(&base, &folder.join("tree"))?;
    let profile_names: Vec<_> = profiles.iter().map(|profile| profile.name.clone()).collect();
    let in_old = || format!("cannot build the library as it was at {}", base.name(revision));
    let old = OldProject::open(project, &checkout, &profile_names).with_context(in_old)?;
    let build = || {
        let threads = library.settings.threads;
        let choice = LayoutChoice::new(&moved(&args.layout, &checkout), Some(&old.project))?
            .allowing(&args.judging.allow);
        let profiles = old.project.profiles(&profile_names, &choice, threads)?;
        let layout = profiles[0].layout.as_ref();
        let mut library =
            old.project.open_library_in(folder.clone(), layout, threads, library.progress)?;
        let root = old.project.resolve("");
        let catalogue = ose_explore::catalogue(&mut library, &profiles, &root, true)?;
        anyhow::Ok((library, profiles, catalogue))
    };
    let (library, profiles, catalogue) = build().with_context(in_old)?;
    let old = OldRevision {
        revision: Revision {
            library: &library,
            profiles: &profiles,
            root: old.project.resolve(""),
        },
        catalogue: &catalogue,
        trees: old.into_trees(project, checkout),
    };

    let comparison = session.compare(&old, &|name| acceptance.names(name))?;
    let mut names = agenda.explored_names();
    names.extend(comparison.account.iter().map(|entry| &*entry.name));
    Ok(AgainstResults {
        idle_trailers: acceptance.idle_trailers(&names)?,
        against: revision.into(),
        base,
        comparison,
        has_table: args.table,
    })
}
