//! `diff`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ose_validate::internal::Image;
use ose_validate::{Report, Rule};

use super::options::NAMED_MANIFEST;
use super::reading::{Reader, Shape};
use crate::files::{STANDARD_STREAM, label};
use crate::input::Form;
use crate::project::LayoutOptions;
use crate::report::{self, Count, Findings, Reporting, Verdict};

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
    #[command(flatten)]
    pub layout: LayoutOptions,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    ensure!(
        [&args.expected, &args.actual].iter().any(|path| path.as_os_str() != STANDARD_STREAM),
        "only one side can be standard input"
    );
    let reader = Reader::new(&args.layout, &[])?;
    let read = |path: &Path, other: &Path| {
        let own_form = Form::of(path).filter(|_| Form::of(other).is_none());
        reader.bytes(path, own_form.or(args.from), 0)
    };
    let expected = read(&args.expected, &args.actual)?;
    let actual = read(&args.actual, &args.expected)?;
    let difference = match (reader.shape(&expected, None), reader.shape(&actual, None)) {
        (Shape::Image { layout, .. }, Shape::Image { .. } | Shape::StrangeImage) => {
            Image::read(&expected, &layout, None).diff(&Image::read(&actual, &layout, None))
        }
        _ => ose_validate::diff(&expected, &actual),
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
        format_args!("both have the same {}", Count(actual.len(), "byte")),
    )
}
