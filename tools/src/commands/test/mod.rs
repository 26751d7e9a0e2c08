//! `test`: builds the library for each profile, and runs every case in each.

mod json;
mod junit;
mod text;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use ose_validate::internal::Printable;

use crate::case::{self, Bench, Case, CaseFile, Plan, Ran, Status, Vocabulary};
use crate::cli::Test;
use crate::files;
use crate::library::{self, Build, Library, Unit, parallel};
use crate::limits::MAX_NOTATION_LEN;
use crate::output::{self, Findings, Verdict};
use crate::project::{Audit, Declared, Project};

/// One case in one profile.
#[derive(Clone, Copy)]
struct Run<'a> {
    file: &'a CaseFile,
    case: &'a Case,
    profile: &'a str,
    case_index: usize,
    profile_index: usize,
}

struct Finished<'a> {
    run: Run<'a>,
    ran: Ran,
}

#[derive(Default, serde::Serialize)]
struct Totals {
    cases: usize,
    assertions: usize,
    passed: usize,
    failed: usize,
    skipped: usize,
    known_failures: usize,
    not_run: usize,
}

pub(super) fn run(args: &Test) -> Result<Verdict> {
    let project = Project::open(args.layout.manifest.as_deref())?;
    let declared = Declared::new(&args.layout, Some(&project))?;
    let library = Library::new(&project, &declared)?;
    let layout = library.plain_build().layout(&declared)?;

    let builds = library.builds();
    let vocabulary = Vocabulary {
        profiles: builds.iter().map(|build| build.profile.clone()).collect(),
        registers: layout.registers().map(String::from).collect(),
        fixtures: project
            .manifest
            .fixtures
            .iter()
            .map(|fixture| fixture.name().to_string())
            .collect(),
    };
    if let Some(unknown) = args.profiles.iter().find(|name| !vocabulary.profiles.contains(name)) {
        bail!(
            "there is no profile {unknown:?}; the manifest has {}",
            vocabulary.profiles.join(", ")
        );
    }
    let builds: Vec<_> = builds
        .into_iter()
        .filter(|build| args.profiles.is_empty() || args.profiles.contains(&build.profile))
        .collect();
    let read = |path: &std::path::PathBuf| {
        case::parse(path, &files::read_text(path, MAX_NOTATION_LEN)?, &vocabulary)
    };
    let case_files =
        project.glob(&library.section.cases)?.iter().map(read).collect::<Result<Vec<_>>>()?;
    let runs = select(&case_files, &builds, &args.filters)?;
    if args.list {
        return list(&runs);
    }

    let mut findings = Findings::new(&args.judging, &project.manifest.allow);
    let fixtures =
        Audit { project: &project, declared: &declared, layout: &layout, findings: &mut findings }
            .check()?;
    if !findings.is_ok() {
        return findings.print(&args.judging.reporting);
    }

    let session = Session {
        args,
        project: &project,
        declared: &declared,
        library: &library,
        progress: progress_bar(args),
    };
    let finished = session.run_all(&case_files, &builds, &runs, &fixtures, findings.allowed());
    session.progress.finish_and_clear();
    report(args, &finished?, runs.len(), findings)
}

fn cases(files: &[CaseFile]) -> impl Iterator<Item = (&CaseFile, &Case)> {
    files.iter().flat_map(|file| file.cases.iter().map(move |case| (file, case)))
}

fn select<'a>(
    files: &'a [CaseFile],
    builds: &'a [Build<'_>],
    filters: &[String],
) -> Result<Vec<Run<'a>>> {
    let mut runs = Vec::new();
    for (case_index, (file, case)) in cases(files).enumerate() {
        if filters.is_empty()
            || filters
                .iter()
                .any(|filter| case.name.contains(filter) || file.label.contains(filter))
        {
            let run = |(profile_index, build): (usize, &'a Build<'_>)| Run {
                file,
                case,
                profile: &build.profile,
                case_index,
                profile_index,
            };
            runs.extend(builds.iter().enumerate().map(run));
        }
    }
    ensure!(
        !runs.is_empty() || filters.is_empty(),
        "no case's name or file has any of {filters:?}; `--list` shows them all"
    );
    ensure!(
        !runs.is_empty(),
        "there is no case to run; name case files with `cases` under [library]"
    );
    Ok(runs)
}

fn list(runs: &[Run<'_>]) -> Result<Verdict> {
    let mut once_each = runs.iter().filter(|run| run.profile_index == 0);
    output::data(|out| {
        once_each.try_for_each(|run| writeln!(out, "{}: {}", Printable(&run.place()), run.name()))
    })?;
    Ok(Verdict::Pass)
}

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

struct Session<'a> {
    args: &'a Test,
    project: &'a Project,
    declared: &'a Declared,
    library: &'a Library<'a>,
    progress: ProgressBar,
}

impl Session<'_> {
    fn run_all<'r>(
        &self,
        files: &[CaseFile],
        builds: &[Build<'_>],
        runs: &[Run<'r>],
        fixtures: &BTreeMap<String, Vec<u8>>,
        allowed: &[ose_validate::Rule],
    ) -> Result<Vec<Finished<'r>>> {
        let Test { jobs, in_process, fail_fast, .. } = *self.args;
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
                Bench { library, layout, project: self.project, fixtures, allowed, in_process },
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

fn report(
    args: &Test,
    finished: &[Finished<'_>],
    selected: usize,
    findings: Findings,
) -> Result<Verdict> {
    let mut totals =
        Totals { cases: finished.len(), not_run: selected - finished.len(), ..Totals::default() };
    for Finished { ran, .. } in finished {
        totals.assertions += ran.assertions;
        *match ran.status {
            Status::Passed => &mut totals.passed,
            Status::Failed(_) => &mut totals.failed,
            Status::Skipped(_) => &mut totals.skipped,
            Status::Known(_) => &mut totals.known_failures,
        } += 1;
    }
    if let Some(path) = &args.junit {
        files::write(path, junit::report(finished)?.as_bytes())?;
    }
    let reporting = &args.judging.reporting;
    if reporting.json {
        json::print(finished, &totals, findings)?;
    } else {
        let _ = findings.print(reporting)?;
        text::conclude(finished, &totals, reporting.github)?;
    }
    Ok(Verdict::of(totals.failed == 0))
}

impl Run<'_> {
    fn place(&self) -> String {
        format!("{}:{}", self.file.label, self.case.line)
    }

    /// The case's name on one line.
    fn name(&self) -> String {
        one_line(&self.case.name)
    }
}

fn one_line(text: &str) -> String {
    Printable(text).to_string().replace('\n', "\\n").replace('\t', "\\t")
}
