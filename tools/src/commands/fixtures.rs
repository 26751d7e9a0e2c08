//! `check` and `regen`.

use std::panic::resume_unwind;
use std::thread;

use anyhow::{Result, bail};
use ose_validate::internal::Count;

use crate::cli::{Check, Regen, Reporting};
use crate::files::{Batch, label};
use crate::output::{self, Findings, GREEN, Verdict};
use crate::project::{Audit, Declared, Project, Regeneration};

pub(super) fn check(args: &Check) -> Result<Verdict> {
    let project = Project::open(args.layout.manifest.as_deref())?;
    let declared = Declared::new(&args.layout, Some(&project))?.allowing(&args.judging.allow);
    // The outputs are read while the C compiler runs.
    let (outputs, layout) = thread::scope(|scope| {
        let layout = scope.spawn(|| declared.layout());
        (project.read_outputs(), layout.join().unwrap_or_else(|panic| resume_unwind(panic)))
    });
    let layout = layout?;
    let mut findings = Findings::new(&declared.allowed, args.judging.strict);
    Audit { project: &project, declared: &declared, layout: &layout, findings: &mut findings }
        .check(outputs?)?;
    findings.conclude(
        &args.judging.reporting,
        all_match(project.manifest.fixtures.len(), layout.name()),
    )
}

pub(super) fn regen(args: &Regen) -> Result<Verdict> {
    let project = Project::open(args.layout.manifest.as_deref())?;
    let names: Vec<_> =
        project.manifest.fixtures.iter().map(|fixture| fixture.name().as_str()).collect();
    if let Some(unknown) = args.names.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no fixture {unknown:?}; the manifest has {names:?}");
    }
    let declared = Declared::new(&args.layout, Some(&project))?.allowing(&args.judging.allow);
    let layout = declared.layout()?;
    let mut findings = Findings::new(&declared.allowed, args.judging.strict);
    let regeneration =
        Audit { project: &project, declared: &declared, layout: &layout, findings: &mut findings }
            .regenerate(&args.names)?;
    write(&regeneration, &args.judging.reporting, &mut findings)?;
    let count = if args.names.is_empty() { names.len() } else { args.names.len() };
    findings.conclude(&args.judging.reporting, all_match(count, layout.name()))
}

pub(super) fn write(
    regeneration: &Regeneration,
    reporting: &Reporting,
    findings: &mut Findings,
) -> Result<()> {
    let mut batch = Batch::default();
    regeneration.files.iter().try_for_each(|(path, bytes)| batch.add(path, bytes))?;
    batch.commit()?;
    findings.attach("written", regeneration.files.keys().map(|path| label(path)).collect());
    for path in regeneration.files.keys().filter(|_| !reporting.json) {
        output::status(GREEN, "wrote", path.display());
    }
    Ok(())
}

pub(super) fn all_match(count: usize, layout: &str) -> String {
    format!("{} {} {layout}", Count(count, "fixture"), if count == 1 { "matches" } else { "match" })
}
