//! `explore`: calls the library on generated inputs, and reports what breaks or has changed.

mod against;
mod causes;
mod json;
mod results;
mod save;
mod selection;
mod text;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use glob::Pattern;
use ose_engine::isolation::KNOWS_THE_PROCESSOR;
use ose_explore::{Agenda, Budget, Drafter, Revision, Session};
use signal_hook::consts::SIGINT;

use self::results::ExploreResults;
use self::save::{CaseFileToExtend, Saved};
use self::selection::Selection;
use super::options::{Judging, seconds};
use super::running::{OpenProject, warn_if_unconfined};
use crate::outcome::withdraw_report;
use crate::project::{LayoutOptions, default_threads};
use crate::report::{self, Count, GREEN, Printable, Progress, Reporting, Verdict, YELLOW};

const USUAL_CONTRACT: &str = "debug";

const UNKNOWN_PROCESSOR: &str = "a baseline from this system would fail on others, since it tells no \
    stray write from a read; save it on Linux or macOS, on x86-64 or arm64";

#[derive(clap::Args)]
#[command(mut_arg("strict", |arg| arg.help("Fail on warnings in an image too")))]
pub(super) struct Args {
    /// Only the functions and `any` cases whose name matches one of these, where * is any text
    #[arg(value_name = "PATTERN")]
    patterns: Vec<Pattern>,
    /// Report every change of behaviour since this git revision
    #[arg(long, value_name = "REV", conflicts_with = "save")]
    against: Option<String>,

    /// Compare with REV itself, even if HEAD does not descend from it
    #[arg(long, requires = "against")]
    no_merge_base: bool,
    /// Accept the changes that match, as an `Expect-Change:` trailer does
    #[arg(long, value_name = "PATTERN", requires = "against")]
    expect_change: Vec<String>,

    /// Stop after this long; the functions share the time
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// Inputs for each function [default: up to 10000, unless --time or --against is given]
    #[arg(long, value_name = "N")]
    count: Option<NonZeroUsize>,
    /// Other inputs; a seed and a count give the same findings, unless the library reads through an invalid pointer
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The profile in which an abort means that a function does not take the input [default: debug]
    #[arg(long, value_name = "PROFILE")]
    contract: Option<String>,
    /// Add the new findings to this case file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Save them as known failures, so that only later ones fail a run, and remove those that are mended
    #[arg(long, requires = "save")]
    known: bool,

    /// Print the calls that are drafted from signatures, as a case file, and explore nothing
    #[arg(long, conflicts_with_all = ["against", "save", "junit", "json"])]
    drafts: bool,
    /// Print a row for every function, however many there are, and for every change
    #[arg(long)]
    table: bool,

    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// How many functions are explored at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    layout: LayoutOptions,
    #[command(flatten)]
    pub judging: Judging,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    withdraw_report(args.junit.as_deref(), "ose-verify explore")?;
    ensure!(KNOWS_THE_PROCESSOR || !args.known, "{UNKNOWN_PROCESSOR}");
    let open = OpenProject::new(&args.layout, &args.judging)?;
    let OpenProject { project, choice, layout } = &open;
    let threads = args.jobs.map_or_else(default_threads, usize::from);
    let profiles = project.profiles(
        &contract_first(project.profile_names()?, args.contract.as_deref())?,
        choice,
        threads,
    )?;
    let saved = args
        .save
        .as_ref()
        .map(|path| CaseFileToExtend::open(path, project, layout.as_ref()))
        .transpose()?;
    let (findings, settings) = open.check_fixtures(&args.judging)?;
    if !findings.is_ok() {
        return findings.print(&args.judging.reporting);
    }

    warn_if_unconfined(project)?;
    let progress = Progress::start();
    let show_progress = |activity| progress.show(activity);
    let mut library = project.open_library(layout.as_ref(), threads, &show_progress)?;
    let root = project.resolve("");
    let is_compared = args.against.is_some();
    let catalogue = ose_explore::catalogue(&mut library, &profiles, &root, is_compared)?;
    let files = project.case_files_if_any(layout.as_ref())?;
    for header in &catalogue.added_headers {
        let note = format!(
            "`headers` lacks {header}; its functions are explored too, but no case can call them until you add it"
        );
        progress.suspend(|| report::status(YELLOW, "note:", Printable(&note)));
    }
    let selection = Selection::new(&args.patterns, project)?;
    let cases = selection.cases(&catalogue, &files, &profiles)?;
    let revision = Revision { library: &library, profiles: &profiles, root };
    let drafter = Drafter {
        revision: &revision,
        catalogue: &catalogue,
        files: &files,
        settings: &settings,
        is_compared,
        is_wanted: &|name| selection.is_wanted(name),
        is_excluded: &|name| selection.is_excluded(name),
        takes_a_vm: &|name| selection.takes_a_vm(name),
    };
    let drafts = drafter.draft()?;
    if args.drafts {
        progress.finish();
        report::coloured(Printable(&drafts.to_string()))?;
        return Ok(Verdict::Pass);
    }
    let words = project.manifest.explore.words.clone();
    let agenda = Agenda::new(files, selection.functions(&catalogue), cases, drafts, words);
    let is_interrupted = catch_interrupts()?;
    let session = Session { revision, agenda, settings, budget: args.budget(&is_interrupted) };

    let reporting = &args.judging.reporting;
    if let Some(revision) = &args.against {
        let results = against::compare(revision, args, project, &session)?;
        progress.finish();
        return results.into_outcome(&project.label()).report(reporting, args.junit.as_deref());
    }
    let mut results = ExploreResults::new(session.explore(args.known)?, args.table);
    progress.finish();
    // Saved first, so that a closed pipe loses nothing. A full disk must not hide the report either.
    if let Some(file) = saved {
        save(file.including(&catalogue.added_headers), &mut results, args.known, reporting);
    }
    results.into_outcome(&project.label()).report(reporting, args.junit.as_deref())
}

impl Args {
    fn budget<'a>(&self, is_interrupted: &'a (dyn Fn() -> bool + Sync)) -> Budget<'a> {
        Budget {
            seed: self.seed,
            inputs: self.count.map(usize::from),
            time: self.time,
            is_interrupted,
        }
    }
}

/// A second SIGINT does no more than the first, since `timeout` sends two at once.
fn catch_interrupts() -> Result<impl Fn() -> bool + Sync> {
    let interrupted = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGINT, interrupted.clone())?;
    Ok(move || interrupted.load(Ordering::Relaxed))
}

fn save(
    file: CaseFileToExtend<'_>,
    results: &mut ExploreResults,
    as_known: bool,
    reporting: &Reporting,
) {
    let path = file.path.display();
    let new = results.exploration.cases_to_save(as_known);
    match file.save(&new, as_known.then_some(&mut results.exploration.outdated)) {
        Ok(Saved { added, updated }) => {
            if as_known {
                results.exploration.accept_all();
            }
            results.written.extend((added + updated > 0).then(|| path.to_string()));
            if added > 0 && !reporting.json {
                report::status(GREEN, "wrote", format_args!("{} to {path}", Count(added, "case")));
            }
            if updated > 0 && !reporting.json {
                let cases = Count(updated, "outdated case");
                report::status(GREEN, "revised", format_args!("or removed {cases} in {path}"));
            }
        }
        Err(error) => {
            report::could_not(&error, &Reporting { json: false, ..*reporting });
            results.save_error = Some(format!("{error:#}"));
        }
    }
}

/// `names` with the contract profile in front.
fn contract_first(mut names: Vec<String>, named: Option<&str>) -> Result<Vec<String>> {
    let only = (names.len() == 1 && named.is_none()).then_some(0);
    let Some(index) =
        only.or_else(|| names.iter().position(|name| name == named.unwrap_or(USUAL_CONTRACT)))
    else {
        let wanted = named.unwrap_or(USUAL_CONTRACT);
        bail!(
            "there is no profile {wanted:?}; name the one whose assertions are the contract with `--contract`: {}",
            names.join(", ")
        );
    };
    names[..=index].rotate_right(1);
    Ok(names)
}
