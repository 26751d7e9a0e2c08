//! Puts vectors to an adapter, and starts it again when it dies or hangs.
//!
//! What the library does is an answer. An adapter that is itself broken is an error.

mod error_output;
mod process;

use std::ffi::OsString;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};

use self::process::{AdapterProcess, Reply, ending};
use crate::limits::{
    ANSWER_TIME, END_TIME, MAX_ANSWER_LEN, MAX_TIME_IN_HANGS, SHORT_ANSWER_TIME, START_TIME,
    USUAL_REQUEST_LEN,
};
use crate::{Answer, Request};

/// The most of a line that a message quotes, in characters.
const QUOTED_LEN: usize = 200;

/// A command that reads a request a line, and writes an answer a line.
pub struct Adapter<'a> {
    program: &'a OsString,
    arguments: &'a [OsString],
    /// Asked first after each start, so that starting is not taken for hanging.
    greeting: &'a Request,
    timeout: Option<Duration>,
    process: Option<AdapterProcess>,
    has_started: bool,
    slowest: Duration,
    time_in_hangs: Duration,
    /// The longest line that it is known to read whole, and the shortest that it has cut.
    longest_read: usize,
    shortest_cut: Option<usize>,
    /// What passed in the last request.
    pub last: Exchange,
}

/// All that an adapter said to one request.
#[derive(Clone, Debug, Default)]
pub struct Exchange {
    /// `None` if it gave none.
    pub answer: Option<String>,
    /// To standard error.
    pub printed: String,
}

/// What there is to say of how an adapter ended.
#[derive(Debug, Default)]
pub struct Farewell {
    /// It fails the run.
    pub fault: Option<String>,
    /// They fail nothing.
    pub warnings: Vec<String>,
}

impl<'a> Adapter<'a> {
    /// It starts with the first request. `timeout` is for one answer.
    pub fn new(
        command: &'a [OsString],
        greeting: &'a Request,
        timeout: Option<Duration>,
    ) -> Result<Self> {
        let (program, arguments) = command.split_first().context("name the adapter after `--`")?;
        let [slowest, time_in_hangs] = [Duration::ZERO; 2];
        Ok(Self {
            program,
            arguments,
            greeting,
            timeout,
            process: None,
            has_started: false,
            slowest,
            time_in_hangs,
            longest_read: USUAL_REQUEST_LEN,
            shortest_cut: None,
            last: Exchange::default(),
        })
    }

    /// The library's answer, which may be a crash or a hang.
    pub fn ask(&mut self, request: &Request) -> Result<Answer> {
        if self.time_in_hangs >= MAX_TIME_IN_HANGS.max(self.full_time().saturating_mul(3)) {
            return Ok(Answer::NotAsked);
        }
        let mut process = self.process.take().map_or_else(|| self.start(), Ok)?;
        process.unread().map_or(Ok(()), |heard| Err(unasked(&heard)))?;
        process.errors.forget_last_words();
        if !self.takes_whole(&mut process, &request.to_string()) {
            return Ok(Answer::NotReached);
        }
        let (start, limit) = (Instant::now(), self.time_limit());
        let heard = process.hear(limit);
        let answer = if let Reply::Line(line) = &heard { Some(line.clone()) } else { None };
        self.last = Exchange { answer, printed: process.errors.printed() };
        match heard {
            Reply::Line(line) => {
                self.slowest = self.slowest.max(start.elapsed());
                let answer = parse(&line, request);
                // A second answer to the last request makes a bad answer to this one.
                if answer.is_err()
                    && line.starts_with("ok")
                    && let Reply::Line(_) = process.hear(SHORT_ANSWER_TIME)
                {
                    return Err(unasked(&Reply::Line(line)));
                }
                let report = process.errors.take_report();
                self.process = Some(process);
                answer
                    .map(|answer| report.map_or(answer, |line| Answer::Crashed(drew("it", &line))))
            }
            Reply::Flood => Err(flood()),
            Reply::Ended(status) => {
                Ok(Answer::Crashed(process.errors.after(&format!("it {}", ending(status)))))
            }
            Reply::Nothing => {
                self.time_in_hangs += limit;
                Ok(Answer::Hung(process.errors.after(&format!("it gave no answer in {limit:.2?}"))))
            }
        }
    }

    /// Sends `line`. An adapter whose own buffer is too short for it answers or dies before the line
    /// has ended, and that is not the library's fault.
    fn takes_whole(&mut self, process: &mut AdapterProcess, line: &str) -> bool {
        if line.len() <= self.longest_read {
            process.write(&format!("{line}\n"));
            return true;
        }
        process.write(line);
        if !matches!(process.hear(SHORT_ANSWER_TIME.max(4 * self.slowest)), Reply::Nothing) {
            self.shortest_cut =
                Some(self.shortest_cut.map_or(line.len(), |len| len.min(line.len())));
            return false;
        }
        self.longest_read = line.len();
        process.write("\n");
        true
    }

    /// Closes the adapter's input. A leak or a corrupt heap may show only then.
    pub fn finish(mut self) -> Result<Farewell> {
        let too_short = |len| {
            format!(
                "the adapter cannot read a line of {len} characters, so packets of that size were not graded; give it room for 140,000"
            )
        };
        let mut warnings = Vec::from_iter(self.shortest_cut.map(too_short));
        let Some(mut process) = self.process.take() else {
            return Ok(Farewell { fault: None, warnings });
        };
        process.errors.forget_last_words();
        process.close_input();
        let (status, warning) = match process.hear(START_TIME.max(self.full_time())) {
            heard @ (Reply::Line(_) | Reply::Flood) => return Err(unasked(&heard)),
            Reply::Nothing => {
                (None, Some("the adapter did not end when its input did, and was killed"))
            }
            Reply::Ended(status) => {
                let warning = "the adapter left child processes running, and they were killed";
                (Some(status), process.has_left_any_running().then_some(warning))
            }
        };
        let who = "at the end of its input, the adapter";
        let report = process.errors.take_report().map(|line| drew(who, &line));
        let failure = status.filter(|status| !status.success());
        let failure =
            failure.map(|status| process.errors.after(&format!("{who} {}", ending(status))));
        warnings.extend(warning.map(String::from));
        Ok(Farewell { fault: report.or(failure), warnings })
    }

    fn full_time(&self) -> Duration {
        self.timeout.unwrap_or(ANSWER_TIME)
    }

    /// A library that hangs once hangs often, and by then its usual speed is known.
    fn time_limit(&self) -> Duration {
        match self.timeout {
            None if !self.time_in_hangs.is_zero() => {
                (20 * self.slowest).clamp(SHORT_ANSWER_TIME, ANSWER_TIME)
            }
            _ => self.full_time(),
        }
    }

    fn start(&mut self) -> Result<AdapterProcess> {
        let name = self.program.display();
        let mut process = AdapterProcess::spawn(self.program, self.arguments)
            .with_context(|| format!("cannot start the adapter `{name}`"))?;
        let (request, limit) = (self.greeting, START_TIME.max(self.full_time().saturating_mul(5)));
        process.write(&format!("{request}\n"));
        let cause = match process.hear(limit) {
            Reply::Line(line) => {
                // The greeting is the first request too, and only that may be blamed for its report.
                if std::mem::replace(&mut self.has_started, true) {
                    process.errors.take_report();
                }
                return parse(&line, request).map(|_| process);
            }
            Reply::Flood => return Err(flood()),
            Reply::Ended(status) => {
                format!("{} before it answered its first request, `{request}`", ending(status))
            }
            Reply::Nothing => {
                process.close_input();
                match process.hear(END_TIME) {
                    Reply::Line(_) => "answered only when its input was closed; it must flush its \
                                       output after each line"
                        .into(),
                    _ => format!(
                        "did not answer its first request, `{request}`, in {limit:?}; it must end \
                         each answer with a line end and flush it. If it is slow to start, build \
                         it first or raise `--timeout`"
                    ),
                }
            }
        };
        bail!(process.errors.after(&format!("the adapter `{name}` {cause}")))
    }
}

fn drew(who: &str, report: &str) -> String {
    format!("{who} drew a sanitizer's report\n  | {report}")
}

fn quoted(line: &str) -> String {
    format!("{:?}", line.chars().take(QUOTED_LEN).collect::<String>())
}

fn parse(line: &str, request: &Request) -> Result<Answer> {
    Answer::parse(line, request).map_err(|why| {
        let (request, answer) = (quoted(&request.to_string()), quoted(line));
        anyhow!("the adapter left the protocol: {why}\n  request  {request}\n  answer   {answer}")
    })
}

fn flood() -> anyhow::Error {
    anyhow!(
        "the adapter floods its output: a line passes the limit of {} MiB",
        MAX_ANSWER_LEN >> 20
    )
}

fn unasked(heard: &Reply) -> anyhow::Error {
    let Reply::Line(line) = heard else { return flood() };
    anyhow!(
        "the adapter floods its output: it wrote more lines than it had requests, such as {}; \
         write one line for each, and print all else to standard error",
        quoted(line)
    )
}
