//! `validate`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use ose_validate::{Report, Rule, validate, validate_image, validate_stream};

use super::options::{Judging, NAMED_MANIFEST};
use super::reading::{Packets, Reader, Shape, guess};
use crate::files::label;
use crate::project::LayoutOptions;
use crate::report::{self, CYAN, Count, Findings, Reporting, Verdict};

#[derive(clap::Args)]
#[command(mut_arg("manifest", |arg| arg.help(NAMED_MANIFEST)))]
pub(super) struct Args {
    /// Raw bytes, .hex, .h or .c (FILE:SYMBOL if it has several arrays), .rs or .ctosc; - is standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub packets: Packets,
    #[command(flatten)]
    pub layout: LayoutOptions,
    #[command(flatten)]
    pub judging: Judging,
}

const NAME_IT: &str = "name its layout with `--layout` or `--headers`";

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let reader = Reader::new(&args.layout, &args.judging.allow)?;
    let mut findings = Findings::new(&reader.choice.allowed, args.judging.strict);
    let mut failures = Vec::new();
    for path in &args.files {
        match report_on(args, &reader, path) {
            Ok(report) => findings.add(label(path), report),
            Err(error) => failures.push(error),
        }
    }

    // One file that cannot be checked does not hide what is wrong with the others.
    let reporting = &args.judging.reporting;
    if !failures.is_empty() {
        if reporting.json {
            let errors: Vec<_> = failures.iter().map(|error| format!("{error:#}")).collect();
            findings.attach("error", errors.join("\n").into()).print_json(false)?;
        } else {
            let _ = findings.print(reporting)?;
        }
        let in_words = Reporting { json: false, ..*reporting };
        failures.iter().for_each(|error| report::could_not(error, &in_words));
        return Ok(Verdict::Unable);
    }
    match args.files.as_slice() {
        [only] => findings.conclude(reporting, format_args!("{} is valid", label(only))),
        files => {
            findings.conclude(reporting, format_args!("{} are valid", Count(files.len(), "file")))
        }
    }
}

fn report_on(args: &Args, reader: &Reader, path: &Path) -> Result<Report> {
    let mut bytes = reader.bytes(path, args.packets.from, args.packets.skip)?;
    let dialect = args.packets.dialect.into();
    let report = match reader.shape(&bytes, args.packets.framing) {
        Shape::Packet => validate(&bytes, dialect),
        Shape::Stream(framing) => validate_stream(&mut bytes, framing, dialect),
        Shape::Image { layout, is_guessed } => {
            if is_guessed {
                report::status(
                    CYAN,
                    "note:",
                    format_args!("{} is {}", label(path), guess(&layout)),
                );
            }
            validate_image(&bytes, &layout)
        }
        Shape::StrangeImage if reader.choice.allowed.contains(&Rule::ContextTypetags) => {
            bail!(
                "cannot validate {}: it is an image of no built-in layout; {NAME_IT}",
                label(path)
            )
        }
        Shape::StrangeImage => {
            let mut report = Report::default();
            report.add(Rule::ContextTypetags, |finding| {
                let finding = finding
                    .says("this is an image, but no built-in layout has its type tags")
                    .at(None, "context /sx");
                finding.help(NAME_IT)
            });
            report
        }
    };
    if let Some(limit) = report.findings().iter().find(|finding| finding.rule == Rule::Limit) {
        bail!(
            "cannot validate {}: at {:#x}, {}",
            label(path),
            limit.offset.unwrap_or(0),
            limit.message
        );
    }
    Ok(report)
}
