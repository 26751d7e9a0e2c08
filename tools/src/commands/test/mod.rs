//! `test`: builds the library for each profile, and runs every case in each.

mod json;
mod junit;
mod session;
mod text;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use ose_validate::internal::Printable;

use self::session::Session;
use crate::case::{self, Case, CaseFile, Ran, Status, Vocabulary};
use crate::cli::Test;
use crate::files;
use crate::library::{Build, Library};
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
    if let Some(path) = args.junit.as_ref().filter(|path| path.exists() && !files::is_stream(path))
    {
        junit::withdraw(path)?;
    }
    let project = Project::open(args.layout.manifest.as_deref())?;
    let declared = Declared::new(&args.layout, Some(&project))?.allowing(&args.judging.allow);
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
    let read =
        |path: &PathBuf| case::parse(path, &files::read_text(path, MAX_NOTATION_LEN)?, &vocabulary);
    let case_files =
        project.glob(&library.section.cases)?.iter().map(read).collect::<Result<Vec<_>>>()?;
    let runs = select(&case_files, &builds, &args.filters, &project.resolve(""))?;
    if args.list {
        return list(&runs);
    }

    let mut findings = Findings::new(&declared.allowed, args.judging.strict);
    let fixtures =
        Audit { project: &project, declared: &declared, layout: &layout, findings: &mut findings }
            .check(project.read_outputs()?)?;
    if !findings.is_ok() {
        return findings.print(&args.judging.reporting);
    }

    let finished = Session::new(args, &project, &declared, &library).run_all(
        &case_files,
        &builds,
        &runs,
        &fixtures,
    )?;
    report(args, &finished, runs.len(), findings)
}

fn cases(files: &[CaseFile]) -> impl Iterator<Item = (&CaseFile, &Case)> {
    files.iter().flat_map(|file| file.cases.iter().map(move |case| (file, case)))
}

fn select<'a>(
    files: &'a [CaseFile],
    builds: &'a [Build<'_>],
    filters: &[String],
    root: &Path,
) -> Result<Vec<Run<'a>>> {
    let mut runs = Vec::new();
    for (case_index, (file, case)) in cases(files).enumerate() {
        let path = Path::new(&*file.label);
        let path = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
        if filters.is_empty()
            || filters.iter().any(|filter| case.name.contains(filter) || path.contains(filter))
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
