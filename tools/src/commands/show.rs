//! `show`.

use std::path::PathBuf;

use anyhow::Result;
use ose_input::Input;
use ose_input::files::label;
use ose_validate::image::Image;
use ose_validate::print::packet_regions;
use ose_validate::{Report, show, validate_image};

use super::options::NAMED_MANIFEST;
use super::reading::{Holding, InputReader, PacketOptions, guess};
use crate::project::LayoutOptions;
use crate::report::{self, CYAN, Reporting, Verdict, arrivals, hex_view};

#[derive(clap::Args)]
#[command(mut_arg("manifest", |arg| arg.help(NAMED_MANIFEST)))]
pub(super) struct Args {
    /// Any form that `validate` takes
    pub file: PathBuf,
    /// Print offset, word and meaning, with the faults marked
    #[arg(long)]
    pub hex: bool,
    /// Print one JSON object, with each packet as hex and as notation
    #[arg(long, conflicts_with = "hex")]
    pub json: bool,
    #[command(flatten)]
    pub packets: PacketOptions,
    #[command(flatten)]
    pub layout: LayoutOptions,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let reader = InputReader::new(&args.layout, &[])?;
    let verdict = show_input(args, &reader)?;
    if !args.json {
        reader.left_out.print();
    }
    Ok(verdict)
}

fn show_input(args: &Args, reader: &InputReader) -> Result<Verdict> {
    let input = reader.open(&args.file, args.packets.options())?;
    args.packets.ensure_used(&reader.uses(&input, args.packets.source.framing))?;
    let only = match input {
        Input::One(only) => only,
        Input::Many(packets) => return each(packets, args, reader),
    };
    let bytes = &*only.bytes;
    match reader.shape(bytes, args.packets.source.framing) {
        Holding::Image { layout, .. } if args.json => {
            let (findings, file) = (validate_image(bytes, &layout), label(&args.file));
            let json = arrivals::json(&only, &findings, &file);
            let mut list = report::json::StreamedList::new("packets");
            report::data(|out| {
                list.push(out, &json).and_then(|()| list.finish(out, &reader.unread(None)))
            })?
        }
        _ if args.json => return each(Input::One(only).into_packets(), args, reader),
        Holding::Packet => {
            packet(bytes, &arrivals::findings_on(&only, args.packets.dialect()), args.hex)?
        }
        Holding::StrangeImage => {
            report::status(
                CYAN,
                "note:",
                "no built-in layout has this image's type tags, so it is shown as a packet",
            );
            packet(bytes, &Report::default(), args.hex)?;
        }
        Holding::Image { layout, is_guessed } => {
            let image = Image::read(bytes, &layout, None);
            let how =
                if is_guessed { guess(&layout) } else { format!("read as {}", layout.name()) };
            report::data(|out| {
                writeln!(out, "// a {} of {} bytes, {how}", image.kind, bytes.len())?;
                if args.hex {
                    write!(out, "{}", hex_view(image.report.findings(), |sink| image.regions(sink)))
                } else {
                    write!(out, "{image}")
                }
            })?;
            mention_faults(&image.report, args.hex);
        }
    }
    Ok(Verdict::Pass)
}

fn packet(bytes: &[u8], report: &Report, is_hex: bool) -> Result<()> {
    report::data(|out| {
        if is_hex {
            write!(out, "{}", hex_view(report.findings(), |sink| packet_regions(bytes, sink)))
        } else {
            writeln!(out, "{}", show(bytes))
        }
    })?;
    mention_faults(report, is_hex);
    Ok(())
}

/// Prints each packet as it comes.
fn each(mut packets: ose_input::Packets, args: &Args, reader: &InputReader) -> Result<Verdict> {
    let (file, is_live) = (label(&args.file), !args.file.is_file());
    let (mut list, mut read) = (report::json::StreamedList::new("packets"), Ok(()));
    report::data(|out| {
        for arrival in
            std::iter::from_fn(|| packets.next()?.map_err(|error| read = Err(error)).ok())
        {
            let findings = arrivals::findings_on(&arrival, args.packets.dialect());
            match args.json {
                true => list.push(out, &arrivals::json(&arrival, &findings, &file))?,
                false => arrivals::write(out, &arrival, &findings, args.hex)?,
            }
            if is_live {
                out.flush()?;
            }
        }
        let error = read.as_ref().err().map(|error| format!("{error:#}"));
        if args.json { list.finish(out, &reader.unread(error)) } else { Ok(()) }
    })?;
    // The JSON has said so already.
    read.as_ref()
        .inspect_err(|error| report::could_not(error, &Reporting::default()))
        .map_or(Ok(Verdict::Unable), |()| Ok(Verdict::Pass))
}

/// Notation shows a fault without saying that it is one, and the hex view has no room for advice.
fn mention_faults(report: &Report, are_marked: bool) {
    let Some((error, words)) = arrivals::first_fault(report) else { return };
    if are_marked && words != error.message {
        report::status(CYAN, "note:", words);
    } else if !are_marked {
        report::status(
            CYAN,
            "note:",
            format_args!(
                "malformed at {:#x}: {words}; `--hex` marks every fault",
                error.offset.unwrap_or(0)
            ),
        );
    }
    if let Some(help) = &error.help {
        report::status(CYAN, "help:", help);
    }
}
