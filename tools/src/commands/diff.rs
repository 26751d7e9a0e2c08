//! `diff`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use ose_input::files::{STANDARD_STREAM, label};
use ose_input::{Form, Framing, Input, Options};
use ose_validate::image::Image;
use ose_validate::stream::Arrival;
use ose_validate::{Dialect, Difference, Report, Rule, diff_streams};

use super::options::NAMED_MANIFEST;
use super::reading::{Holding, InputReader, Uses};
use crate::input;
use crate::project::LayoutOptions;
use crate::report::{self, Count, Findings, Reporting, Verdict, arrivals};

#[derive(clap::Args)]
#[command(mut_arg("manifest", |arg| arg.help(NAMED_MANIFEST)))]
pub(super) struct Args {
    /// The right bytes, in any form that `validate` takes
    pub expected: PathBuf,
    /// The bytes under test
    pub actual: PathBuf,
    /// Print one JSON object to standard output, in place of text
    #[arg(long)]
    pub json: bool,
    /// The form of both inputs, or of the one whose extension names none
    #[arg(long, value_name = "FORM", ignore_case = true)]
    pub from: Option<Form>,
    /// How both inputs are cut into packets, or the one that is not notation or a capture
    #[arg(long, ignore_case = true)]
    pub framing: Option<Framing>,
    /// Keep a capture to this port [default: the flows that look like OSC]
    #[arg(long = "port", value_name = "N", value_delimiter = ',')]
    pub ports: Vec<u16>,
    #[command(flatten)]
    pub layout: LayoutOptions,
}

impl Args {
    /// `--from` is not for the only side whose extension names a form.
    fn form_of(&self, path: &Path) -> Option<Form> {
        let is_alone = Form::firmly_of(&self.expected).and(Form::firmly_of(&self.actual)).is_none();
        self.from.map(|from| Form::firmly_of(path).filter(|_| is_alone).unwrap_or(from))
    }

    fn is_notation(&self, path: &Path) -> bool {
        self.form_of(path).or(Form::of(path)) == Some(Form::Ctosc)
    }
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    ensure!(
        [&args.expected, &args.actual].iter().any(|path| path.as_os_str() != STANDARD_STREAM),
        "only one side can be standard input"
    );
    let reader = InputReader::new(&args.layout, &[])?;
    let open = |path: &Path| {
        // Notation for a stream is a list of sized packets, whatever frames the other side.
        let framing =
            args.framing.filter(|&framing| !args.is_notation(path) || framing == Framing::None);
        let options =
            Options { form: args.form_of(path), framing, ports: &args.ports, ..input::USUAL };
        let input = reader.open(path, options)?;
        let uses = Uses::of(&input);
        anyhow::Ok((input, Uses { framing: uses.framing && framing.is_some(), ..uses }))
    };
    let ((expected, of_expected), (actual, of_actual)) =
        (open(&args.expected)?, open(&args.actual)?);
    of_expected.and(of_actual).ensure(&args.ports, args.framing)?;
    let (difference, same) = match (expected, actual) {
        (Input::One(expected), Input::One(actual)) => {
            (of_bytes(&reader, &expected.bytes, &actual.bytes), Count(actual.bytes.len(), "byte"))
        }
        (expected, actual) => {
            let mut count = 0;
            let actual = whole_packets(actual, &args.actual, args).inspect(|_| count += 1);
            (
                diff_streams(Dialect::Osc, whole_packets(expected, &args.expected, args), actual)?,
                Count(count, "packet"),
            )
        }
    };

    let mut report = Report::default();
    match difference {
        Some(difference) if !args.json => {
            return report::coloured(format_args!("{difference:#}")).map(|()| Verdict::Fail);
        }
        Some(difference) => report.add(Rule::BytesDiffer, |finding| {
            finding
                .says(difference.summary())
                .values(difference.expected(), difference.found())
                .at(difference.offset(), difference.path())
        }),
        None => {}
    }
    let mut findings = Findings::default();
    findings.add(label(&args.actual), report);
    findings.conclude(
        &Reporting { json: args.json, github: false },
        format_args!("both have the same {same}"),
    )
}

/// What a capture has lost cannot be compared.
fn whole_packets(
    input: Input,
    path: &Path,
    args: &Args,
) -> impl Iterator<Item = Result<Arrival<'static>>> {
    let input = match args.framing {
        Some(Framing::None) => input,
        _ if args.is_notation(path) => input.cut_if_list(),
        _ if matches!(input, Input::Many(_)) => input,
        _ => {
            let input = input.cut_if_framed();
            // A stray frame looks the same as a stream.
            if let Input::Many(_) = input {
                (input::USUAL.note)(&format!(
                    "{} is read as a stream; `--framing none` reads it as one packet",
                    label(path)
                ));
            }
            input
        }
    };
    input.into_packets().map(move |arrival| {
        let arrival = arrival?;
        let is_lost = arrival.damage.is_some() && arrival.origin.frame.is_some();
        let findings =
            if is_lost { arrivals::findings_on(&arrival, Dialect::Osc) } else { Report::default() };
        match arrivals::first_fault(&findings) {
            Some((_, words)) => bail!("cannot compare {}, at {arrival}: {words}", label(path)),
            None => Ok(arrival),
        }
    })
}

fn of_bytes(reader: &InputReader, expected: &[u8], actual: &[u8]) -> Option<Difference> {
    match (reader.shape(expected, None), reader.shape(actual, None)) {
        (Holding::Image { layout, .. }, Holding::Image { .. } | Holding::StrangeImage) => {
            Image::read(expected, &layout, None).diff(&Image::read(actual, &layout, None))
        }
        _ => ose_validate::diff(expected, actual),
    }
}
