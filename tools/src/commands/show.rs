//! `show`.

use std::fmt;
use std::io::{self, Write};

use anyhow::Result;
use ose_validate::internal::{
    Frame, Frames, Framing, HexView, Image, Printable, Region, packet_regions,
};
use ose_validate::{Dialect, Report, show, validate};

use super::reading::{Reader, Shape, guess};
use crate::cli::Show;
use crate::output::{self, CYAN, Verdict};

pub(super) fn run(args: &Show) -> Result<Verdict> {
    let reader = Reader::new(&args.layout, &[])?;
    let mut bytes = reader.bytes(&args.file, args.packets.from, args.packets.skip)?;
    let dialect = args.packets.dialect.into();
    match reader.shape(&bytes, args.packets.framing) {
        Shape::Packet => packet(&bytes, &validate(&bytes, dialect), args.hex)?,
        Shape::StrangeImage => {
            output::status(
                CYAN,
                "note:",
                "no built-in layout has this image's type tags, so it is shown as a packet",
            );
            packet(&bytes, &Report::default(), args.hex)?;
        }
        Shape::Stream(framing) => output::data(|out| {
            Frames::new(&mut bytes, framing)
                .try_for_each(|each| frame(out, &each, framing, dialect, args.hex))
        })?,
        Shape::Image { layout, is_guessed } => {
            let image = Image::read(&bytes, &layout, None);
            let how =
                if is_guessed { guess(&layout) } else { format!("read as {}", layout.name()) };
            output::data(|out| {
                writeln!(out, "// a {} of {} bytes, {how}", image.kind, bytes.len())?;
                if args.hex {
                    hex_view(out, &image.report, |sink| image.regions(sink))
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
    output::data(|out| {
        if is_hex {
            hex_view(out, report, |sink| packet_regions(bytes, sink))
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
        _ if is_hex => hex_view(out, &report, |sink| packet_regions(bytes, sink)),
        Framing::Slip => writeln!(out, "{}", show(bytes)),
        // A list of sized packets is notation for the stream itself.
        Framing::Size => writeln!(out, "{},", frame.as_sized_notation()),
    }
}

/// Notation shows a fault without saying that it is one, and the hex view has no room for advice.
fn mention_faults(report: &Report, are_marked: bool) {
    let Some(error) = report.first_error() else { return };
    if !are_marked {
        output::status(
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
        output::status(CYAN, "help:", help);
    }
}

pub(super) fn hex_view<'a>(
    out: &mut dyn Write,
    report: &Report,
    regions: impl Fn(&mut dyn FnMut(Region<'a>)),
) -> io::Result<()> {
    struct View<'r, R>(&'r Report, R);
    impl<'a, R: Fn(&mut dyn FnMut(Region<'a>))> fmt::Display for View<'_, R> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            let mut view = HexView::new(f, self.0.findings());
            self.1(&mut |region| view.region(&region));
            view.finish()
        }
    }
    write!(out, "{}", View(report, regions))
}
