//! `regen`.

use anyhow::{Result, bail};
use ose_input::files::label;

use super::check::all_match;
use super::options::Judging;
use crate::project::{Audit, LayoutChoice, LayoutOptions, Project, Regeneration};
use crate::report::{self, Findings, GREEN, Reporting, Verdict};
use crate::writer::{Content, NewFile, Writer};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Only these fixtures; a captured one that is named is captured again
    #[arg(value_name = "FIXTURE")]
    pub names: Vec<String>,
    #[command(flatten)]
    pub layout: LayoutOptions,
    #[command(flatten)]
    pub judging: Judging,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let project = Project::open(args.layout.manifest.as_deref())?;
    let names: Vec<_> =
        project.manifest.fixtures.iter().map(|fixture| fixture.name().as_str()).collect();
    if let Some(unknown) = args.names.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no fixture {unknown:?}; the manifest has {names:?}");
    }
    let choice = LayoutChoice::new(&args.layout, Some(&project))?.allowing(&args.judging.allow);
    let layout = choice.layout()?;
    let mut findings = Findings::new(&choice.allowed, args.judging.strict);
    let regeneration =
        Audit { project: &project, choice: &choice, layout: &layout, findings: &mut findings }
            .regenerate(&args.names)?;
    let written = write(&project, &regeneration, &args.judging.reporting)?;
    let count = if args.names.is_empty() { names.len() } else { args.names.len() };
    findings.conclude_with(&args.judging.reporting, &written, all_match(count, &layout))
}

#[derive(serde::Serialize)]
pub(super) struct Written {
    written: Vec<String>,
}

pub(super) fn write(
    project: &Project,
    regeneration: &Regeneration,
    reporting: &Reporting,
) -> Result<Written> {
    let files = regeneration.files.iter().map(|(path, bytes)| NewFile {
        path,
        bytes,
        content: Content::Bytes,
    });
    Writer { manifest: Some(project.path()) }.write_all(&files.collect::<Vec<_>>(), &[])?;
    for path in regeneration.files.keys().filter(|_| !reporting.json) {
        report::status(GREEN, "wrote", path.display());
    }
    Ok(Written { written: regeneration.files.keys().map(|path| label(path)).collect() })
}
