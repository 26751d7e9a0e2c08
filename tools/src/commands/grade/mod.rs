//! `grade`: puts the suite to an adapter.

mod examples;
mod results;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ose_cases::Activity;
use ose_grade::adapter::{Adapter, Exchange, Farewell};
use ose_grade::{Job, KnownList, Request, Scorecard, Trial, requests};
use ose_input::files;

use self::examples::AdapterLanguage;
use super::options::seconds;
use crate::limits::MAX_NOTATION_LEN;
use crate::outcome::withdraw_report;
use crate::paths;
use crate::report::{self, GREEN, Progress, Reporting, Verdict, YELLOW};
use crate::writer::{Content, Writer};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The adapter: it reads a request a line, and writes an answer a line
    #[arg(value_name = "COMMAND", last = true, required_unless_present = "example")]
    pub command: Vec<OsString>,
    /// Print an adapter to start from, and grade nothing
    #[arg(long, value_name = "LANGUAGE", ignore_case = true, exclusive = true)]
    pub example: Option<AdapterLanguage>,
    /// Grade these jobs, with commas between them [default: decode,encode]
    #[arg(long, value_name = "JOBS", ignore_case = true, value_delimiter = ',', value_parser = job())]
    pub only: Vec<Job>,
    /// Grade all four jobs
    #[arg(long, conflicts_with = "only")]
    pub all: bool,
    /// Ask only this vector, and show the exchange and what the adapter printed
    #[arg(long, value_name = "NAME")]
    pub vector: Option<String>,
    /// A decoder must also refuse what is malformed but harmless
    #[arg(long)]
    pub strict: bool,
    /// Expect the failures in this list; one that now passes fails the run
    #[arg(long, value_name = "FILE")]
    pub known: Option<PathBuf>,
    /// Bring this list for --known up to date with this run's failures
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// How long one answer may take [default: 2, and less after a hang]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Print one JSON object to standard output, in place of text
    #[arg(long)]
    pub json: bool,
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

fn job() -> impl TypedValueParser<Value = Job> {
    let named = |name: String| {
        Job::ALL.into_iter().find(|job| name.eq_ignore_ascii_case(job.id())).ok_or("no such job")
    };
    PossibleValuesParser::new(Job::ALL.map(Job::id)).try_map(named)
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    if let Some(language) = args.example {
        return report::data(|out| out.write_all(language.adapter())).map(|()| Verdict::Pass);
    }
    withdraw_report(args.junit.as_deref(), "ose-verify grade")?;
    let known = args.known.as_deref().map(read_known).transpose()?.unwrap_or_default();
    if let Some(old) = args.save.as_deref().filter(|path| path.exists() && !paths::is_stream(path))
    {
        read_known(old).context("refusing to overwrite what is not a list of known failures")?;
        Writer::default().ensure_replaceable(old, Content::Claimed)?;
    }

    let (grade, exchanges) = grade(args)?;
    let grade = if args.strict { grade.strict() } else { grade }.excusing(known);
    if let Some(path) = &args.save {
        Writer::default().edit(path, |old| {
            KnownList::revise(old.unwrap_or_default(), grade.trials())
                .map_err(|error| in_list(path, error))
        })?;
        report::status(GREEN, "wrote", path.display());
    }
    results::outcome(&grade, &exchanges)
        .report(&Reporting { json: args.json, github: false }, args.junit.as_deref())
}

fn read_known(path: &Path) -> Result<KnownList> {
    KnownList::parse(&files::read_text(path, MAX_NOTATION_LEN)?)
        .map_err(|error| in_list(path, error))
}

fn in_list(path: &Path, error: ose_grade::ListError) -> anyhow::Error {
    anyhow!("{}, {error}", files::label(path))
}

fn chosen_requests(args: &Args) -> Result<Vec<Request>> {
    let jobs: &[Job] = match &args.only[..] {
        [] if args.all || args.vector.is_some() => &Job::ALL,
        [] => &Job::USUAL,
        named => named,
    };
    let Some(name) = &args.vector else { return Ok(requests(jobs).collect()) };
    let mut named: Vec<_> =
        requests(&Job::ALL).filter(|request| request.name.eq_ignore_ascii_case(name)).collect();
    let usual = named
        .first()
        .with_context(|| format!("there is no vector {name:?}; `ose-verify vectors` lists them"))?
        .job();
    named.retain(|request| jobs.contains(&request.job()));
    ensure!(
        !named.is_empty(),
        "the vector {name} is for the job `{usual}`, which `--only` leaves out"
    );
    Ok(named)
}

/// There are exchanges only for `--vector`, one for each trial.
fn grade(args: &Args) -> Result<(Scorecard, Vec<Exchange>)> {
    let chosen = chosen_requests(args)?;
    let greeting = requests(&[chosen[0].job()]).next().context("the job has no requests")?;
    let mut adapter = Adapter::new(&args.command, &greeting, args.timeout)?;
    let left_out = Job::ALL
        .into_iter()
        .filter(|&job| args.vector.is_none() && chosen.iter().all(|request| request.job() != job))
        .collect();
    let (mut trials, mut exchanges, progress) = (Vec::new(), Vec::new(), Progress::start());
    for request in chosen {
        progress.show(Activity::Running(format!("{} {}", request.job(), request.name)));
        let answer = adapter.ask(&request)?;
        exchanges.extend(args.vector.is_some().then(|| std::mem::take(&mut adapter.last)));
        trials.push(Trial::new(request, answer));
    }
    progress.finish();
    let Farewell { fault, warnings } = adapter.finish()?;
    warnings.iter().for_each(|warning| report::status(YELLOW, "warning:", warning));
    let mut scorecard = Scorecard::new(trials, fault);
    scorecard.left_out = left_out;
    Ok((scorecard, exchanges))
}
