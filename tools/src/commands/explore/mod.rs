//! `explore`: calls the library's functions on generated stacks, and reports what breaks as cases.

mod known;
mod results;
mod save;
mod text;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use glob::Pattern;
use ose_cases::{Budget, Function};
use signal_hook::consts::SIGINT;
use toml::Spanned;

use self::known::KnownSymptoms;
use self::results::ExploreResults;
use super::options::{Judging, seconds};
use super::running::{OpenProject, progress_line};
use crate::outcome::withdraw_report;
use crate::project::{LayoutOptions, Project, default_threads};
use crate::report::{self, Count, GREEN, Reporting, Verdict};

/// For each function, when neither a count nor a time is given.
const DEFAULT_INPUTS: usize = 10_000;

const USUAL_CONTRACT: &str = "debug";

#[derive(clap::Args)]
#[command(mut_arg("strict", |arg| arg.help("Fail on warnings in an image too")))]
pub(super) struct Args {
    /// Only the functions whose name matches one of these, where * is any text
    #[arg(value_name = "PATTERN")]
    patterns: Vec<Pattern>,
    /// Stop after this long; the functions share the time
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time: Option<Duration>,
    /// Inputs for each function [default: 10000, unless --time is given]
    #[arg(long, value_name = "N")]
    count: Option<NonZeroUsize>,
    /// Other inputs; a seed and a count give the same findings on any number of cores
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The profile in which an abort means that a function does not take the input [default: debug]
    #[arg(long, value_name = "PROFILE")]
    contract: Option<String>,
    /// Add the new findings to this case file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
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
    let open = OpenProject::new(&args.layout, &args.judging)?;
    open.require_layout("`explore`")?;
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
        .map(|path| save::CaseFileToExtend::open(path, project, layout.as_ref()))
        .transpose()?;
    let (findings, settings) = open.check_fixtures(&args.judging)?;
    if !findings.is_ok() {
        return findings.print(&args.judging.reporting);
    }

    let progress = progress_line(true);
    let show_progress = |message| progress.set_message(message);
    let library = project.open_library(layout.as_ref(), threads, &show_progress)?;
    let functions =
        select(ose_cases::functions_to_explore(&library, &profiles)?, &args.patterns, project)?;
    let known = KnownSymptoms::find(
        &library,
        &profiles,
        &project.case_files_if_any(layout.as_ref())?,
        &functions,
        &settings,
    )?;

    // A second SIGINT does no more than the first, since `timeout` sends two at once.
    let interrupted = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGINT, interrupted.clone())?;
    let is_interrupted = || interrupted.load(Ordering::Relaxed);
    let inputs = args.count.map(usize::from).or(args.time.is_none().then_some(DEFAULT_INPUTS));
    let budget =
        Budget { seed: args.seed, inputs, time: args.time, is_interrupted: &is_interrupted };
    let functions =
        ose_cases::explore(&library, &profiles, &functions, &settings.tolerance, &budget)?;
    progress.finish_and_clear();

    let mut results = ExploreResults::new(functions, &known, is_interrupted());

    // Saved first, so that a closed pipe loses nothing. A full disk must not hide the report either.
    let reporting = &args.judging.reporting;
    match saved.map(|target| (target.path, target.add(&results))) {
        None | Some((_, Ok(0))) => {}
        Some((path, Ok(added))) => {
            results.written.push(path.display().to_string());
            if !reporting.json {
                report::status(
                    GREEN,
                    "wrote",
                    format_args!("{} to {}", Count(added, "case"), path.display()),
                );
            }
        }
        Some((_, Err(error))) => {
            report::could_not(&error, &Reporting { json: false, ..*reporting });
            results.error = Some(format!("{error:#}"));
        }
    }
    results.into_outcome(&project.label()).report(reporting, args.junit.as_deref())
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

fn select(
    defined: Vec<Function>,
    patterns: &[Pattern],
    project: &Project,
) -> Result<Vec<Function>> {
    let names: Vec<_> = defined.iter().map(|function| function.name.as_str()).collect();
    let compile = |texts: &[Spanned<String>]| {
        let pattern = |text: &Spanned<String>| {
            Pattern::new(text.get_ref()).map_err(|error| project.error_at(text.span(), error.msg))
        };
        texts.iter().map(pattern).collect::<Result<Vec<_>>>()
    };
    let (excluded, on_vm) =
        (compile(&project.manifest.explore.exclude)?, compile(&project.manifest.explore.vm)?);
    let matches =
        |patterns: &[Pattern], name: &str| patterns.iter().any(|pattern| pattern.matches(name));
    ensure!(
        !names.is_empty(),
        "the library's `headers` declare no function `void f(ose_bundle)` that it defines"
    );
    if let Some(idle) =
        patterns.iter().find(|pattern| !names.iter().any(|name| pattern.matches(name)))
    {
        bail!(
            "{:?} matches no function `void f(ose_bundle)` that the library defines and its `headers` declare",
            idle.as_str()
        );
    }

    // A function that is named in full is explored even if the manifest leaves it out.
    let is_named = |name: &str| patterns.iter().any(|pattern| pattern.as_str() == name);
    let is_wanted = |name: &str| {
        is_named(name)
            || ((patterns.is_empty() || matches(patterns, name)) && !matches(&excluded, name))
    };
    let has_one =
        |pattern: &&Pattern| names.iter().any(|name| pattern.matches(name) && is_wanted(name));
    if let Some(idle) = patterns.iter().find(|pattern| !has_one(pattern)) {
        bail!(
            "`exclude` under [explore] leaves out all that {:?} matches; name a function in full to explore it",
            idle.as_str()
        );
    }
    let functions: Vec<_> = defined
        .into_iter()
        .filter(|function| is_wanted(&function.name))
        .map(|function| Function { takes_a_vm: matches(&on_vm, &function.name), ..function })
        .collect();
    ensure!(!functions.is_empty(), "`exclude` under [explore] leaves no function to explore");
    Ok(functions)
}
