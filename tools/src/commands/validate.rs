//! `validate`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use ose_input::Input;
use ose_input::files::label;
use ose_validate::stream::Arrival;
use ose_validate::{Report, Rule, validate_image};

use super::options::{Judging, NAMED_MANIFEST};
use super::reading::{Holding, InputReader, PacketOptions, Uses, guess};
use crate::project::LayoutOptions;
use crate::report::{self, CYAN, Count, Findings, RED, Reporting, Verdict, arrivals};

#[derive(clap::Args)]
#[command(mut_arg("manifest", |arg| arg.help(NAMED_MANIFEST)))]
pub(super) struct Args {
    /// Raw bytes, a paste (.hex, .txt, .log), a capture (.pcap, .pcapng), .h or .c (FILE:SYMBOL if it has several arrays), .rs or .ctosc; - is standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub packets: PacketOptions,
    #[command(flatten)]
    pub layout: LayoutOptions,
    #[command(flatten)]
    pub judging: Judging,
}

const NAME_IT: &str = "name its layout with `--layout` or `--headers`";

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let reader = InputReader::new(&args.layout, &args.judging.allow)?;
    let mut findings = Findings::new(&reader.choice.allowed, args.judging.strict);
    let (mut failures, mut tally) = (Vec::new(), PacketCounts::default());
    let mut uses = Uses::default();
    for path in &args.files {
        let report = reader.open(path, args.packets.options()).and_then(|input| {
            uses = reader.uses(&input, args.packets.source.framing).and(std::mem::take(&mut uses));
            report_on(args, &reader, path, input, &mut tally)
        });
        match report {
            Ok(report) => findings.add(label(path), report),
            Err(error) => failures.push(error),
        }
    }
    if failures.is_empty() {
        failures.extend(args.packets.ensure_used(&uses).err());
    }

    // One file that cannot be checked does not hide what is wrong with the others.
    let reporting = &args.judging.reporting;
    if !failures.is_empty() {
        if reporting.json {
            let errors: Vec<_> = failures.iter().map(|error| format!("{error:#}")).collect();
            findings.print_json(false, &reader.unread(Some(errors.join("\n"))))?;
        } else {
            let _ = findings.print(reporting)?;
        }
        let in_words = Reporting { json: false, ..*reporting };
        failures.iter().for_each(|error| report::could_not(error, &in_words));
        return Ok(Verdict::Unable);
    }
    if tally.packets > 1 && tally.faulty > 0 && !findings.is_ok() && !reporting.json {
        let verdict = findings.print(reporting)?;
        report::status(
            RED,
            "FAILED:",
            format_args!("findings in {} of {}", tally.faulty, Count(tally.packets, "packet")),
        );
        return Ok(verdict);
    }
    let success = match args.files.as_slice() {
        [only] if tally.packets > 1 => {
            format!("{} is valid: {}", label(only), Count(tally.packets, "packet"))
        }
        [only] => format!("{} is valid", label(only)),
        files => format!("{} are valid", Count(files.len(), "file")),
    };
    findings.conclude_with(reporting, &reader.unread(None), success)
}

/// Of the inputs that hold many packets.
#[derive(Default)]
struct PacketCounts {
    packets: usize,
    faulty: usize,
}

fn report_on(
    args: &Args,
    reader: &InputReader,
    path: &Path,
    input: Input,
    tally: &mut PacketCounts,
) -> Result<Report> {
    let report = match input {
        Input::One(only) => report_on_one(args, reader, path, &only)?,
        Input::Many(packets) => report_on_many(args, reader, packets, tally)?,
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

fn report_on_many(
    args: &Args,
    reader: &InputReader,
    packets: ose_input::Packets,
    tally: &mut PacketCounts,
) -> Result<Report> {
    let (mut report, mut is_empty, mut failing) = (Report::default(), true, 0);
    for arrival in packets {
        let arrival = arrival?;
        let earlier = failing;
        if report.check(&arrival, args.packets.dialect()) {
            failing = report.count_failing(&reader.choice.allowed, args.judging.strict);
        }
        if arrival.packet_number().is_some() {
            tally.packets += 1;
            tally.faulty += usize::from(failing > earlier);
        }
        is_empty = false;
    }
    if is_empty {
        report.add_no_packet();
    }
    Ok(report)
}

fn report_on_one(
    args: &Args,
    reader: &InputReader,
    path: &Path,
    only: &Arrival<'_>,
) -> Result<Report> {
    Ok(match reader.shape(&only.bytes, args.packets.source.framing) {
        Holding::Packet => arrivals::findings_on(only, args.packets.dialect()),
        Holding::Image { layout, is_guessed } => {
            if is_guessed {
                report::status(
                    CYAN,
                    "note:",
                    format_args!("{} is {}", label(path), guess(&layout)),
                );
            }
            validate_image(&only.bytes, &layout)
        }
        Holding::StrangeImage if reader.choice.allowed.contains(&Rule::ContextTypetags) => {
            bail!(
                "cannot validate {}: it is an image of no built-in layout; {NAME_IT}",
                label(path)
            )
        }
        Holding::StrangeImage => {
            let mut report = Report::default();
            report.add(Rule::ContextTypetags, |finding| {
                let finding = finding
                    .says("this is an image, but no built-in layout has its type tags")
                    .at(None, "context /sx");
                finding.help(NAME_IT)
            });
            report
        }
    })
}
