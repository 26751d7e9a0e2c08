//! `grade`: puts the suite to an adapter.

mod examples;
mod results;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use ose_grade::adapter::{Adapter, Farewell};
use ose_grade::{Job, KnownList, Scorecard, Trial, vectors};
use ose_input::files;

use self::examples::Language;
use super::options::seconds;
use super::running::progress_line;
use crate::limits::MAX_NOTATION_LEN;
use crate::outcome::withdraw_report;
use crate::paths;
use crate::report::{self, GREEN, Reporting, Verdict, YELLOW};
use crate::writer::{Content, Writer};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The adapter: it reads a request a line, and writes an answer a line
    #[arg(value_name = "COMMAND", last = true, required_unless_present = "example")]
    pub command: Vec<OsString>,
    /// Print an adapter to start from, and grade nothing
    #[arg(long, value_name = "LANGUAGE", ignore_case = true, exclusive = true)]
    pub example: Option<Language>,
    /// Grade only the decoder, or only the encoder
    #[arg(long, value_name = "JOB", ignore_case = true)]
    pub only: Option<Only>,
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

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Only {
    Decode,
    Encode,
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

    let grade = grade(args)?;
    let grade = if args.strict { grade.strict() } else { grade }.excusing(known);
    if let Some(path) = &args.save {
        Writer::default().edit(path, |old| {
            KnownList::revise(old.unwrap_or_default(), grade.trials())
                .map_err(|error| in_list(path, error))
        })?;
        report::status(GREEN, "wrote", path.display());
    }
    results::outcome(&grade)
        .report(&Reporting { json: args.json, github: false }, args.junit.as_deref())
}

fn read_known(path: &Path) -> Result<KnownList> {
    KnownList::parse(&files::read_text(path, MAX_NOTATION_LEN)?)
        .map_err(|error| in_list(path, error))
}

fn in_list(path: &Path, error: ose_grade::ListError) -> anyhow::Error {
    anyhow!("{}, {error}", files::label(path))
}

fn grade(args: &Args) -> Result<Scorecard> {
    let jobs: &[Job] = match args.only {
        Some(Only::Decode) => &[Job::Decode],
        Some(Only::Encode) => &[Job::Encode],
        None => &Job::ALL,
    };
    let suite: Vec<_> = vectors().collect();
    let mut adapter = Adapter::new(&args.command, (jobs[0], &suite[0]), args.timeout)?;
    let (mut trials, progress) = (Vec::new(), progress_line(true));
    for vector in &suite {
        for &job in jobs.iter().filter(|job| job.takes(vector)) {
            progress.set_message(format!("{job} {}", vector.name()));
            trials.push(Trial::new(job, vector.clone(), adapter.ask(job, vector)?));
        }
    }
    progress.finish_and_clear();
    let Farewell { fault, warning } = adapter.finish()?;
    if let Some(warning) = warning {
        report::status(YELLOW, "warning:", warning);
    }
    Ok(Scorecard::new(trials, fault))
}
