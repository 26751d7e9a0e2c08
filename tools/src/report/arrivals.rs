//! One packet of many, as it comes: in notation, word by word, or as JSON.

use std::io::{self, Write};
use std::net::SocketAddr;

use ose_validate::print::{Date, packet_regions};
use ose_validate::stream::{Arrival, Damage, Origin};
use ose_validate::{Dialect, Finding, Framing, Report, show};
use serde::Serialize;

use super::findings::{FindingJson, finding_json};
use super::json::{HexDigits, Streamed};
use super::{Printable, hex_view};

/// Its findings, with offsets from its own start.
pub(crate) fn findings_on(arrival: &Arrival<'_>, dialect: Dialect) -> Report {
    let (mut report, origin) = (Report::default(), Origin { in_stream: None, ..arrival.origin });
    report.check(&Arrival { bytes: (&*arrival.bytes).into(), origin, ..*arrival }, dialect);
    if origin.is_whole_input && arrival.damage.is_none() {
        report.hint_at_wrapping(&arrival.bytes, dialect);
    }
    report
}

/// The first error, by its cause if that is known.
pub(crate) fn first_fault(report: &Report) -> Option<(&Finding, &str)> {
    let error = report.first_error()?;
    Some((error, report.headline(error)))
}

/// A comment that says where it came from, with no line end.
pub(crate) fn heading(arrival: &Arrival<'_>) -> String {
    let Origin { in_stream, time, source, destination, .. } = arrival.origin;
    let parts = [
        Some(arrival.to_string()).filter(|name| !name.is_empty()),
        in_stream.map(|(_, offset)| format!("at {offset:#x}")),
        time.map(|time| Date::of_unix(time).to_string()),
        source.map(|source| {
            destination
                .map_or(format!("from {source}"), |destination| format!("{source} > {destination}"))
        }),
    ];
    format!("// {}", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

pub(crate) fn write(
    out: &mut dyn Write,
    arrival: &Arrival<'_>,
    report: &Report,
    is_hex: bool,
) -> io::Result<()> {
    let fault = match (arrival.damage, first_fault(report)) {
        (Some(Damage::Broken(_)), _) => ": its framing is broken".into(),
        (Some(_), Some((_, words))) => format!(": {}", Printable(words)),
        (None, Some((_, words))) if !is_hex => format!(", is malformed: {}", Printable(words)),
        _ => String::new(),
    };
    if arrival.damage != Some(Damage::AfterBreak) {
        writeln!(out, "{}{fault}", heading(arrival))?;
    }
    match arrival.origin.in_stream {
        _ if arrival.damage.is_some() && arrival.bytes.is_empty() => Ok(()),
        _ if is_hex => {
            let marked = if arrival.damage.is_some() { &[] } else { report.findings() };
            write!(out, "{}", hex_view(marked, |sink| packet_regions(&arrival.bytes, sink)))
        }
        // A list of sized packets is notation for the stream itself.
        Some((Framing::Size, _)) => writeln!(out, "{},", arrival.as_sized_notation()),
        _ => writeln!(out, "{}", show(&arrival.bytes)),
    }
}

#[derive(Serialize)]
struct PacketJson<'a, Notation> {
    packet: Option<usize>,
    hex: Streamed<HexDigits<'a>>,
    notation: Notation,
    offset: Option<usize>,
    line: Option<usize>,
    frame: Option<u64>,
    time: Option<f64>,
    source: Option<SocketAddr>,
    destination: Option<SocketAddr>,
    findings: Vec<FindingJson<'a>>,
}

pub(crate) fn json<'a>(
    arrival: &'a Arrival<'_>,
    report: &'a Report,
    file: &'a str,
) -> impl Serialize + use<'a> {
    let Origin { in_stream, line, frame, time, source, destination, .. } = arrival.origin;
    let findings =
        report.selection().into_iter().map(|finding| finding_json(file, report, finding, None));
    PacketJson {
        packet: arrival.packet_number(),
        hex: Streamed(HexDigits(&arrival.bytes)),
        notation: Streamed(show(&arrival.bytes)),
        offset: in_stream.map(|(_, offset)| offset),
        line,
        frame,
        time: time.map(|time| time.as_secs_f64()),
        source,
        destination,
        findings: findings.collect(),
    }
}
