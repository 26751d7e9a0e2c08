//! `validate`.

use anyhow::{Result, bail};
use ose_validate::internal::{Count, validate_stream};
use ose_validate::{Report, Rule, validate, validate_image};

use super::reading::{Reader, Shape, guess};
use crate::cli::Validate;
use crate::files::label;
use crate::output::{self, CYAN, Findings, Verdict};

pub(super) fn run(args: &Validate) -> Result<Verdict> {
    let reader = Reader::new(&args.layout, &args.reading)?;
    let mut findings = Findings::new(&args.judging, &[]);
    let mut failures = Vec::new();
    for path in &args.files {
        match report(args, &reader, path) {
            Ok(report) => findings.add(label(path), report),
            Err(error) => failures.push(error),
        }
    }

    // One file that cannot be checked does not hide what is wrong with the others.
    let reporting = &args.judging.reporting;
    if let Some(last) = failures.pop() {
        if !reporting.json {
            let _ = findings.print(reporting)?;
        }
        failures.iter().for_each(|error| output::could_not(error, &Default::default()));
        return Err(last);
    }
    match args.files.as_slice() {
        [only] => findings.conclude(reporting, format_args!("{} is valid", label(only))),
        files => {
            findings.conclude(reporting, format_args!("{} are valid", Count(files.len(), "file")))
        }
    }
}

fn report(args: &Validate, reader: &Reader, path: &std::path::Path) -> Result<Report> {
    let mut bytes = reader.bytes(path)?;
    let dialect = args.packets.dialect.into();
    let report = match reader.shape(&bytes, args.packets.framing) {
        Shape::Packet => validate(&bytes, dialect),
        Shape::Stream(framing) => validate_stream(&mut bytes, framing, dialect),
        Shape::Image { layout, is_guessed } => {
            if is_guessed {
                output::status(
                    CYAN,
                    "note:",
                    format_args!("{} is {}", label(path), guess(&layout)),
                );
            }
            validate_image(&bytes, &layout)
        }
        Shape::StrangeImage => {
            let mut report = Report::default();
            report.add(Rule::ContextTypetags, |finding| {
                let finding = finding
                    .says("this is an image, but no built-in layout has its type tags")
                    .at(None, "context /sx");
                finding.help("name its layout with `--layout` or `--headers`")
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
