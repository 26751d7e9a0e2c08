//! `check`.

use anyhow::Result;
use ose_c::Basis;
use ose_layout::Layout;

use super::options::Judging;
use crate::project::{Audit, LayoutChoice, LayoutOptions, Project};
use crate::report::{self, CYAN, Count, Findings, Verdict};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    pub layout: LayoutOptions,
    #[command(flatten)]
    pub judging: Judging,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let project = Project::open(args.layout.manifest.as_deref())?;
    let choice = LayoutChoice::new(&args.layout, Some(&project))?.allowing(&args.judging.allow);
    let layout = choice.layout()?;
    let mut findings = Findings::new(&choice.allowed, args.judging.strict);
    Audit { project: &project, choice: &choice, layout: &layout, findings: &mut findings }
        .check()?;
    findings.conclude(&args.judging.reporting, all_match(project.manifest.fixtures.len(), &layout))
}

/// The sentence for fixtures that are in step. It first says what the headers left open.
pub(super) fn all_match(count: usize, layout: &Layout) -> String {
    let unknown = layout.claims().into_iter().filter(|claim| claim.basis == Basis::Unknown);
    let unknown: Vec<_> = unknown.map(|claim| claim.name.to_string()).collect();
    if !unknown.is_empty() {
        let names = unknown.join(", ");
        report::status(
            CYAN,
            "note:",
            format_args!(
                "the headers give no value for {names}; `ose-verify layout` says what stands in"
            ),
        );
    }
    format!(
        "{} {} {}",
        Count(count, "fixture"),
        if count == 1 { "matches" } else { "match" },
        layout.name()
    )
}
