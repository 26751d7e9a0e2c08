//! What the commands say: data to standard output, messages to standard error.

mod findings;
mod github;
mod source_error;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use ose_validate::internal::Printable;
use ose_validate::{Report, Rule};

pub(crate) use self::findings::Findings;
pub(crate) use self::github::Annotation;
pub(crate) use self::source_error::SourceError;
use crate::cli::Reporting;

pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default().bold();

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
    let _ = anstream::stderr().write_all(message.to_string().as_bytes());
}

/// A line such as `wrote fixtures/vm.bin`.
pub(crate) fn status(style: Style, word: &str, rest: impl Display) {
    say(format_args!("{style}{word}{style:#} {}\n", Printable(&rest.to_string())));
}

/// Writes data, which has no colours.
pub(crate) fn data(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write(&mut out)
        .and_then(|()| out.flush())
        .map_err(|error| anyhow::Error::new(error).context("cannot write the output"))
}

/// Writes text to standard output, with its colours only if they are wanted there.
pub(crate) fn coloured(text: impl Display) -> Result<()> {
    let mut out = anstream::stdout();
    let written = out.write_all(text.to_string().as_bytes()).and_then(|()| out.flush());
    written.map_err(|error| anyhow::Error::new(error).context("cannot write the output"))
}

/// Reports why the job could not be done.
pub(crate) fn could_not(error: &anyhow::Error, reporting: &Reporting) {
    match error.downcast_ref::<SourceError>() {
        Some(error) => say(format_args!("{}\n", error.render())),
        None => status(RED, "error:", format_args!("{error:#}")),
    }
    let message = format!("{error:#}");
    // The message is out; if these fail too there is no more to be done.
    if reporting.json {
        let _ = Findings::default().attach("error", message.into()).print_json(false);
    } else if reporting.github {
        let _ = Annotation::error("ose-verify", &message).print();
    }
}

/// Headers that match no layout are a finding, not a failure to do the job.
pub(crate) fn mismatch_as_findings(error: anyhow::Error, reporting: &Reporting) -> Result<Verdict> {
    let Some(mismatch) =
        error.downcast_ref::<ose_layout::Error>().and_then(ose_layout::Error::mismatch)
    else {
        return Err(error);
    };
    let mut report = Report::default();
    for disagreement in &mismatch.disagreements {
        report.add(Rule::HeaderMismatch, |finding| {
            let finding = finding
                .says(disagreement.describe(&mismatch.nearest))
                .at(None, disagreement.name.as_str());
            finding.values(&disagreement.expected, &disagreement.found)
        });
    }
    let name = mismatch.nearest.name();
    let is_builtin = ose_layout::Layout::builtin(name)
        .is_ok_and(|builtin| builtin.source() == mismatch.nearest.source());
    let remedy = if is_builtin {
        format!(
            "describe these headers in a layout file: run `ose-verify layout --layout {name} --source > layout.toml`, \
             edit its fields, and name it with `layout = \"layout.toml\"` under [headers] or with `--layout`"
        )
    } else {
        "edit the layout file until its fields lie where the headers say".into()
    };

    let headers =
        error.downcast_ref::<crate::project::ReadingHeaders>().map(|reading| reading.0.as_str());
    let mut findings = Findings::default();
    findings.add_with_remedy(headers.unwrap_or_default(), report, remedy);
    findings.print(reporting)
}
