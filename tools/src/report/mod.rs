//! What the commands say: data to standard output, messages to standard error.

pub(crate) mod arrivals;
mod disarm;
mod findings;
mod github;
pub(crate) mod json;
pub(crate) mod left_out;
#[cfg(unix)]
mod progress;
pub(crate) mod source_error;
pub(crate) mod watch;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use ose_input::SourceError;
pub(crate) use ose_validate::hex_view;
pub(crate) use ose_validate::words::{Count, Printable};

use serde::Serialize;
use tabwriter::TabWriter;

use self::disarm::{Disarmed, Hashes, disarm};
pub(crate) use self::findings::Findings;
pub(crate) use self::github::Annotation;
#[cfg(unix)]
pub(crate) use self::progress::Progress;

pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default().bold();

#[derive(clap::Args, Clone, Copy, Default)]
pub(crate) struct Reporting {
    /// Print one JSON object to standard output, in place of text
    #[arg(long)]
    pub json: bool,
    /// Also print annotations for GitHub Actions
    #[arg(long, conflicts_with = "json")]
    pub github: bool,
}

/// Each is its exit code.
#[derive(Clone, Copy, PartialEq, Eq)]
#[must_use]
pub(crate) enum Verdict {
    Pass = 0,
    Fail = 1,
    /// The job could not be done.
    Unable = 2,
}

impl Verdict {
    pub fn of(is_ok: bool) -> Self {
        if is_ok { Self::Pass } else { Self::Fail }
    }
}

/// Writes a message. There is nowhere to report that this failed, and it must not change the verdict.
pub(crate) fn say(message: impl Display) {
    let _ = anstream::stderr().write_all(disarm(&message.to_string()).as_bytes());
}

/// A line such as `wrote fixtures/vm.bin`.
pub(crate) fn status(style: Style, word: &str, rest: impl Display) {
    say(format_args!("{style}{word}{style:#} {}\n", Printable(&rest.to_string())));
}

/// Writes text that has no colours.
pub(crate) fn data(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    buffered(Disarmed(io::stdout().lock(), Hashes::default()), write)
}

/// Writes `bytes` just as they are.
pub(crate) fn raw(bytes: &[u8]) -> Result<()> {
    buffered(io::stdout().lock(), |out| out.write_all(bytes))
}

fn buffered(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write(&mut out)
        .and_then(|()| out.flush())
        .map_err(|error| anyhow::Error::new(error).context("cannot write the output"))
}

/// Writes text to standard output, with its colours only if they are wanted there.
pub(crate) fn coloured(text: impl Display) -> Result<()> {
    let mut out = anstream::stdout();
    let written = out.write_all(disarm(&text.to_string()).as_bytes()).and_then(|()| out.flush());
    written.map_err(|error| anyhow::Error::new(error).context("cannot write the output"))
}

/// The last line of a run: `ok: 3 cases; 2 passed, 1 skipped`. It leaves out the counts that are 0.
pub(crate) fn last_line(
    verdict: Verdict,
    totals: impl Display,
    counts: &[(usize, &str)],
) -> String {
    let (style, word) = match verdict {
        Verdict::Pass => (GREEN, "ok:"),
        Verdict::Fail => (RED, "FAILED:"),
        Verdict::Unable => (RED, "UNDECIDED:"),
    };
    let there = counts.iter().filter(|(count, _)| *count > 0);
    let counts = Vec::from_iter(there.map(|(count, what)| format!("{count} {what}"))).join(", ");
    format!("{style}{word}{style:#} {totals}{}{counts}", if counts.is_empty() { "" } else { "; " })
}

/// `rows`, whose cells are parted by tabs, in columns.
pub(crate) fn table(rows: &str) -> String {
    let (mut table, fails) = (TabWriter::new(Vec::new()), "a vector takes any bytes");
    table.write_all(rows.as_bytes()).expect(fails);
    String::from_utf8_lossy(&table.into_inner().expect(fails)).into_owned()
}

/// The member of the JSON that says why the job could not be done.
#[derive(Serialize)]
pub(crate) struct Undone {
    pub error: String,
}

/// Reports why the job could not be done.
pub(crate) fn could_not(error: &anyhow::Error, reporting: &Reporting) {
    let in_case = error.downcast_ref().and_then(source_error::of_case);
    let message = in_case.as_ref().map_or_else(|| format!("{error:#}"), SourceError::to_string);
    match in_case.as_ref().or(error.downcast_ref()) {
        Some(error) => say(format_args!("{}\n", source_error::render(error))),
        None => status(RED, "error:", &message),
    }
    // The message is out; if these fail too there is no more to be done.
    if reporting.json {
        let _ = Findings::default().print_json(false, &Undone { error: message });
    } else if reporting.github {
        let _ = Annotation::print_all(vec![Annotation::error("ose-verify", &message)]);
    }
}
