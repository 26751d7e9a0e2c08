//! `show`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use ose_validate::internal::{Image, packet_regions};
use ose_validate::{Dialect, Frame, Frames, Framing, Report, show, validate};

use super::options::NAMED_MANIFEST;
use super::reading::{Packets, Reader, Shape, guess};
use crate::project::LayoutOptions;
use crate::report::{self, CYAN, Printable, Verdict, hex_view};

#[derive(clap::Args)]
#[command(mut_arg("manifest", |arg| arg.help(NAMED_MANIFEST)))]
pub(super) struct Args {
    /// Any form that `validate` takes
    pub file: PathBuf,
    /// Print offset, word and meaning, with the faults marked
    #[arg(long)]
    pub hex: bool,
    #[command(flatten)]
    pub packets: Packets,
    #[command(flatten)]
    pub layout: LayoutOptions,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let reader = Reader::new(&args.layout, &[])?;
    let mut bytes = reader.bytes(&args.file, args.packets.from, args.packets.skip)?;
    let dialect = args.packets.dialect.into();
    match reader.shape(&bytes, args.packets.framing) {
        Shape::Packet => packet(&bytes, &validate(&bytes, dialect), args.hex)?,
        Shape::StrangeImage => {
            report::status(
                CYAN,
                "note:",
                "no built-in layout has this image's type tags, so it is shown as a packet",
            );
            packet(&bytes, &Report::default(), args.hex)?;
        }
        Shape::Stream(framing) => report::data(|out| {
            Frames::new(&mut bytes, framing)
                .try_for_each(|each| frame(out, &each, framing, dialect, args.hex))
        })?,
        Shape::Image { layout, is_guessed } => {
            let image = Image::read(&bytes, &layout, None);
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

fn frame(
    out: &mut dyn Write,
    frame: &Frame<'_>,
    framing: Framing,
    dialect: Dialect,
    is_hex: bool,
) -> io::Result<()> {
    let &Frame { number, offset, bytes, is_broken, .. } = frame;
    let report = validate(bytes, dialect);
    let fault = match report.first_error() {
        _ if is_broken => ": its framing is broken".into(),
        Some(error) if !is_hex => format!(", is malformed: {}", Printable(&error.message)),
        _ => String::new(),
    };
    writeln!(out, "// packet {number}, at {offset:#x}{fault}")?;
    match framing {
        _ if is_hex => {
            write!(out, "{}", hex_view(report.findings(), |sink| packet_regions(bytes, sink)))
        }
        // A list of sized packets is notation for the stream itself.
        Framing::Size => writeln!(out, "{},", frame.as_sized_notation()),
        _ => writeln!(out, "{}", show(bytes)),
    }
}

/// Notation shows a fault without saying that it is one, and the hex view has no room for advice.
fn mention_faults(report: &Report, are_marked: bool) {
    let Some(error) = report.first_error() else { return };
    if !are_marked {
        report::status(
            CYAN,
            "note:",
            format_args!(
                "malformed at {:#x}: {}; `--hex` marks every fault",
                error.offset.unwrap_or(0),
                error.message
            ),
        );
    }
    if let Some(help) = &error.help {
        report::status(CYAN, "help:", help);
    }
}
