//! `test`: builds the library for each profile, and runs every case in each.

mod results;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use ose_cases::{Activity, Case, CaseFile, CaseStatus, RunSettings, Runner, parallel};

use self::results::{CaseResult, TestResults, Unreached};
use super::options::Judging;
use super::running::{OpenProject, warn_if_unconfined};
use crate::outcome::withdraw_report;
use crate::project::{LayoutOptions, default_threads};
use crate::report::{self, Printable, Progress, Verdict};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Run only the cases whose name or file has one of these
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// Run only this profile
    #[arg(long = "profile", value_name = "NAME")]
    pub profiles: Vec<String>,
    /// List the cases, and run none
    #[arg(long, conflicts_with_all = ["json", "junit"])]
    pub list: bool,
    /// How many cases or compilers run at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Start no case after one has failed
    #[arg(long)]
    pub fail_fast: bool,
    /// Make the calls one by one with no fork and no memory checks, those of the first profile in this process, for a debugger
    #[arg(long, conflicts_with = "jobs")]
    pub in_process: bool,
    /// Other values for `any`; one seed always gives the same ones
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How often each case draws the values of `any` [default: 200]
    #[arg(long, value_name = "N")]
    pub count: Option<NonZeroUsize>,
    /// Also list the library's functions that no case enters
    #[arg(long, conflicts_with = "list")]
    pub unreached: bool,
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    #[command(flatten)]
    pub layout: LayoutOptions,
    #[command(flatten)]
    pub judging: Judging,
}

/// One case in one profile.
#[derive(Clone, Copy)]
struct CaseInProfile<'a> {
    file: &'a CaseFile,
    case: &'a Case,
    profile: &'a str,
    case_index: usize,
    profile_index: usize,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    withdraw_report(args.junit.as_deref(), "ose-verify test")?;
    let mut open = OpenProject::new(&args.layout, &args.judging)?;
    if let Some(section) = &mut open.project.manifest.library {
        // A sanitizer cannot be loaded into the process that a debugger has started.
        section.check_memory &= !args.in_process;
    }
    let OpenProject { project, choice, layout } = &open;
    let threads = args.jobs.map_or_else(default_threads, usize::from);
    let mut names = project.profile_names()?;
    if !args.profiles.is_empty() {
        names = BTreeSet::from_iter(args.profiles.clone()).into_iter().collect();
    }
    let profiles = project.profiles(&names, choice, threads)?;
    let case_files = project.case_files(layout.as_ref())?;
    let runs = select(&case_files, &names, &args.filters, &project.resolve(""))?;
    if args.list {
        return list(&runs);
    }
    let (mut findings, usual) = open.check_fixtures(&args.judging)?;
    if !findings.is_ok() {
        return findings.print(&args.judging.reporting);
    }

    if runs.iter().any(|run| run.case.has_any()) {
        warn_if_unconfined(project)?;
    }
    let Args { in_process, seed, unreached, .. } = *args;
    let settings = RunSettings {
        in_process,
        seed,
        draws: args.count.map(usize::from),
        notes_entries: unreached,
        ..usual
    };
    let progress = if in_process { Progress::hidden() } else { Progress::start() };
    let show_progress = |activity| progress.show(activity);
    let library = project.open_library(layout.as_ref(), threads, &show_progress)?;
    project.check_constructors(&library, &profiles, threads, &mut findings)?;
    if !findings.is_ok() {
        progress.finish();
        return findings.print(&args.judging.reporting);
    }
    ensure!(
        !runs.iter().all(|run| run.file.is_skipped(run.case, run.profile)),
        "every case is skipped, so nothing would be checked; remove a `skip`, or add a case"
    );
    let selected: Vec<_> =
        runs.iter().filter(|run| run.profile_index == 0).map(|run| run.case_index).collect();
    let start = |&(index, profile): &(usize, _)| {
        Runner::for_tests(&library, profile, &case_files, &selected, &settings, index == 0)
    };
    let threads = if in_process { 1 } else { threads };
    let runners = parallel::map(&Vec::from_iter(profiles.iter().enumerate()), threads, start)
        .into_iter()
        .collect::<Result<Vec<_>>>()?;

    let finished = run_all(args, &runs, &runners, threads, &progress)?;
    progress.finish();
    let sources = || project.sources().map(|sources| sources.files.clone());
    let unreached = unreached.then(|| unreached_functions(sources()?, &runners)).transpose()?;
    let reporting = &args.judging.reporting;
    if !reporting.json {
        // The fixtures may have warnings.
        let _ = findings.print(reporting)?;
    }
    let outcome = TestResults::new(finished, runs.len(), unreached).into_outcome(findings);
    outcome.report(reporting, args.junit.as_deref())
}

fn select<'a>(
    files: &'a [CaseFile],
    profiles: &'a [String],
    filters: &[String],
    root: &Path,
) -> Result<Vec<CaseInProfile<'a>>> {
    let mut runs = Vec::new();
    let mut idle = Vec::from_iter(filters);
    let cases = files.iter().flat_map(|file| file.cases.iter().map(move |case| (file, case)));
    for (case_index, (file, case)) in cases.enumerate() {
        let path = &file.source.path;
        let path = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
        let matches = |filter: &String| case.name.contains(filter) || path.contains(filter);
        idle.retain(|filter| !matches(filter));
        if filters.is_empty() || filters.iter().any(matches) {
            let run = |(profile_index, profile): (usize, &'a String)| CaseInProfile {
                file,
                case,
                profile,
                case_index,
                profile_index,
            };
            runs.extend(profiles.iter().enumerate().map(run));
        }
    }
    if let Some(filter) = idle.first() {
        bail!("no case's name or file has {filter:?}; `--list` shows them all");
    }
    ensure!(
        !runs.is_empty(),
        "there is no case to run; name case files with `cases` under [library]"
    );
    Ok(runs)
}

/// Prints a line for each as it ends.
fn run_all<'r>(
    args: &Args,
    runs: &[CaseInProfile<'r>],
    runners: &[Runner<'_>],
    threads: usize,
    progress: &Progress,
) -> Result<Vec<CaseResult<'r>>> {
    let profile_width = runs.iter().map(|run| run.profile.len()).max().unwrap_or(0);
    let mut finished = Vec::new();
    let mut printed = Ok(());
    let work = |run: &CaseInProfile<'_>| {
        progress.show(Activity::Running(format!("running {} ({})", run.name(), run.profile)));
        let verdict = runners[run.profile_index].run(run.case_index);
        if args.fail_fast && matches!(verdict.status, CaseStatus::Failed(_)) {
            ControlFlow::Break(verdict)
        } else {
            ControlFlow::Continue(verdict)
        }
    };
    parallel::for_each(runs, threads, work, |&run, verdict| {
        let done = CaseResult::new(run, verdict);
        if !args.judging.reporting.json && printed.is_ok() {
            printed = progress.suspend(|| report::coloured(text::line(&done, profile_width)));
        }
        finished.push(done);
        if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    printed.map(|()| finished)
}

/// A function counts as reached if a case entered it in any profile.
fn unreached_functions(sources: Vec<PathBuf>, runners: &[Runner<'_>]) -> Result<Vec<Unreached>> {
    let mut of_sources = vec![BTreeMap::<String, bool>::new(); sources.len()];
    for runner in runners {
        for of_build in runner.entered_functions()? {
            for (all, of_source) in of_sources.iter_mut().zip(of_build) {
                for (name, is_entered) in of_source {
                    *all.entry(name).or_default() |= is_entered;
                }
            }
        }
    }
    let unreached = sources.iter().zip(of_sources).flat_map(|(source, all)| {
        let functions = all.into_iter().filter(|(_, is_entered)| !is_entered);
        functions.map(|(function, _)| Unreached { file: source.display().to_string(), function })
    });
    Ok(unreached.collect())
}

fn list(runs: &[CaseInProfile<'_>]) -> Result<Verdict> {
    let once_each = runs.iter().filter(|run| run.profile_index == 0);
    let lines: String =
        once_each.map(|run| format!("{}: {}\n", Printable(&run.place()), run.name())).collect();
    report::coloured(lines).map(|()| Verdict::Pass)
}

impl CaseInProfile<'_> {
    fn place(&self) -> String {
        format!("{}:{}", self.file.source.label(), self.case.line)
    }

    /// The case's name on one line.
    fn name(&self) -> String {
        one_line(&self.case.name)
    }
}

fn one_line(text: &str) -> String {
    Printable(text).to_string().replace('\n', "\\n").replace('\t', "\\t")
}
