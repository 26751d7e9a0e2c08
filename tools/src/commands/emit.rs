//! `emit`.

use anyhow::Result;
use ose_validate::image::Image;

use super::writing::{Writing, name_or, write};
use crate::literal::Literal;
use crate::project::{FixtureKind, LayoutChoice, LayoutOptions};
use crate::report::{Findings, Reporting, Verdict};
use crate::writer::Writer;

#[derive(clap::Args)]
pub(super) struct Args {
    /// What the image holds
    #[arg(ignore_case = true)]
    pub kind: FixtureKind,
    /// The whole image's length [default: just enough for a VM; 1024 free bytes in a context]
    #[arg(long, value_name = "N")]
    pub size: Option<usize>,
    /// Each register's free space [default: what the headers fix, or else 1024]
    #[arg(long, value_name = "N")]
    pub register_size: Option<usize>,
    #[command(flatten)]
    pub writing: Writing,
    #[command(flatten)]
    pub layout: LayoutOptions,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let layout = LayoutChoice::required(&args.layout)?.layout()?;
    let bytes = args.kind.builder(&layout, args.size, args.register_size).build()?;
    let image = Image::read(&bytes, &layout, Some(args.kind.image_kind()));
    if !image.report.is_ok() {
        let mut findings = Findings::default();
        findings.add("the new image", image.report);
        return findings.print(&Reporting::default());
    }
    let name = name_or(
        &args.writing,
        if args.kind == FixtureKind::Vm { "ose_test_vm" } else { "ose_test_bundle" },
    )?;
    write(
        &Literal::of_image(&name, &image, &layout),
        &args.writing,
        Writer { manifest: args.layout.manifest.as_deref() },
    )
}
