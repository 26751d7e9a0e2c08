//! Builds each profile and runs the selected cases, showing progress.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Finished, Run, cases, text};
use crate::case::{Bench, CaseFile, Plan, Status};
use crate::cli::Test;
use crate::library::{self, Build, Library, Unit, parallel};
use crate::project::{Declared, Project};

/// It draws nothing unless standard error is a terminal.
fn progress_bar(args: &Test) -> ProgressBar {
    let bar = if args.in_process { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
    if !bar.is_hidden() {
        bar.set_style(
            ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}")
                .unwrap_or_else(|_| ProgressStyle::default_spinner()),
        );
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}

pub(super) struct Session<'a> {
    args: &'a Test,
    project: &'a Project,
    declared: &'a Declared,
    library: &'a Library<'a>,
    progress: ProgressBar,
}

impl<'a> Session<'a> {
    pub fn new(
        args: &'a Test,
        project: &'a Project,
        declared: &'a Declared,
        library: &'a Library<'a>,
    ) -> Self {
        Self { args, project, declared, library, progress: progress_bar(args) }
    }

    pub fn run_all<'r>(
        &self,
        files: &[CaseFile],
        builds: &[Build<'_>],
        runs: &[Run<'r>],
        fixtures: &BTreeMap<String, Vec<u8>>,
    ) -> Result<Vec<Finished<'r>>> {
        let Test { jobs, in_process, fail_fast, .. } = *self.args;
        let (allowed, is_strict) = (&self.declared.allowed, self.args.judging.strict);
        let threads = jobs.map_or_else(library::default_threads, usize::from);
        let step = self.library.section.step.as_ref().map(|step| self.project.code(step));
        let mut profiles: Vec<(Bench<'_>, Vec<Plan<'_>>)> = Vec::new();
        for build in builds {
            // Every case is compiled, so that another filter needs no new build.
            let plans: Vec<_> = cases(files)
                .map(|(file, case)| {
                    file.plan(case, &build.profile).with_default_step(step.as_ref())
                })
                .collect();
            let layout = build.layout(self.declared)?;
            let unit = Unit {
                name: "the cases",
                layout: &layout,
                files: &files.iter().collect::<Vec<_>>(),
                plans: &plans,
            };
            let library = self.library.load(build, &unit, threads, &self.progress)?;
            profiles.push((
                Bench {
                    library,
                    layout,
                    project: self.project,
                    fixtures,
                    allowed,
                    is_strict,
                    in_process,
                },
                plans,
            ));
        }

        let lines = text::Lines::new(runs);
        let (mut finished, mut printed) = (Vec::new(), Ok(()));
        let work = |run: &Run<'_>| {
            self.progress.set_message(format!("running {} ({})", run.name(), run.profile));
            let (bench, plans) = &profiles[run.profile_index];
            let ran = bench.run(run.case_index, &plans[run.case_index]);
            if fail_fast && matches!(ran.status, Status::Failed(_)) {
                ControlFlow::Break(ran)
            } else {
                ControlFlow::Continue(ran)
            }
        };
        parallel::for_each(runs, if in_process { 1 } else { threads }, work, |&run, ran| {
            let done = Finished { run, ran };
            if !self.args.judging.reporting.json && printed.is_ok() {
                printed = self.progress.suspend(|| lines.print(&done));
            }
            finished.push(done);
            if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        printed.map(|()| finished)
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.progress.finish_and_clear();
    }
}
