//! What `test` and `explore` share: a project whose fixtures are in step.

use std::collections::BTreeMap;

use anyhow::Result;
use ose_cases::{FixtureImage, RunSettings};
use ose_engine::Tolerance;
use ose_engine::isolation::{Confinement, Refusals};
use ose_layout::Layout;

use super::options::Judging;
use crate::input;
use crate::project::{Audit, LayoutChoice, LayoutOptions, Project};
use crate::report::{self, Findings, YELLOW};

pub(super) struct OpenProject {
    pub project: Project,
    pub choice: LayoutChoice,
    /// With only the flags under `[headers]`, as `check` has them.
    pub layout: Option<Layout>,
}

impl OpenProject {
    pub fn new(options: &LayoutOptions, judging: &Judging) -> Result<Self> {
        let project = Project::open(options.manifest.as_deref())?;
        let choice = LayoutChoice::new(options, Some(&project))?.allowing(&judging.allow);
        project.library_section()?;
        let layout = (choice.is_named() || !project.manifest.fixtures.is_empty())
            .then(|| choice.layout())
            .transpose()?;
        Ok(Self { project, choice, layout })
    }

    /// Checks the fixtures, and gives the usual settings for running cases on them.
    pub fn check_fixtures(&self, judging: &Judging) -> Result<(Findings, RunSettings)> {
        let Self { project, choice, layout } = self;
        let mut findings = Findings::new(&choice.allowed, judging.strict);
        let mut images = match layout {
            Some(layout) => Audit { project, choice, layout, findings: &mut findings }.check()?,
            None => BTreeMap::new(),
        };
        let with_image = project.manifest.fixtures.iter().filter_map(|fixture| {
            let (name, bytes) = images.remove_entry(fixture.name().as_str())?;
            Some((name, FixtureImage { bytes, allowed: fixture.allow.clone() }))
        });
        let settings = RunSettings {
            step: project.library_section()?.step.as_ref().map(|step| project.code(step)),
            fixtures: with_image.collect(),
            read_image: |path| input::read(path, &[]),
            tolerance: Tolerance { allowed: choice.allowed.clone(), is_strict: judging.strict },
            in_process: false,
            seed: 0,
            draws: None,
            notes_entries: false,
        };
        Ok((findings, settings))
    }
}

const NOT_ENFORCED: &str = "this system cannot confine the library, so it only runs in an empty scratch folder; generated input can still reach other files, sockets and programs";

/// Says so before code gets generated input, if nothing will keep it from doing harm.
pub(super) fn warn_if_unconfined(project: &Project) -> Result<()> {
    if project.library_section()?.confine && !Confinement::is_enforced() {
        report::status(YELLOW, "warning:", NOT_ENFORCED);
    }
    Ok(())
}

/// `None` if nothing was refused.
pub(super) fn refusals_in_words(refused: impl Iterator<Item = Refusals>) -> Option<String> {
    let mut all = Refusals::default();
    refused.for_each(|more| all += more);
    let remedy = "if the library must make them, put `confine = false` under [library]";
    (all.total() > 0).then(|| format!("{all}; {remedy}"))
}
