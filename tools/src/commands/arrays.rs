//! `emit` and `encode`: bytes to a file or to standard output, as they are or as an array.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Result, ensure};
use ose_validate::Report;
use ose_validate::internal::Image;

use super::show::hex_view;
use crate::cli::{Emit, Encode, Reporting, Writing};
use crate::literal::{Format, Literal, Name, ensure_replaceable};
use crate::output::{self, Findings, Verdict};
use crate::project::{Declared, FixtureKind};
use crate::{files, input};

pub(super) fn emit(args: &Emit) -> Result<Verdict> {
    let layout = Declared::required(&args.layout)?.layout()?;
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
    write(&Literal::of_image(&name, &image, &layout), &args.writing)
}

pub(super) fn encode(args: &Encode) -> Result<Verdict> {
    let bytes = input::read_notation(&args.file)?;
    let stem =
        args.file.file_stem().unwrap_or_default().to_string_lossy().replace(['-', ' ', '.'], "_");
    let name = name_or(&args.writing, &stem).or_else(|_| name_or(&args.writing, "packet"))?;
    write(&Literal { name: &name, bytes: &bytes, image: None }, &args.writing)
}

fn name_or(writing: &Writing, default: &str) -> Result<Name> {
    writing.name.clone().map_or_else(|| default.parse().map_err(anyhow::Error::msg), Ok)
}

fn write(literal: &Literal<'_>, writing: &Writing) -> Result<Verdict> {
    let path = writing.output.as_deref().filter(|path| *path != Path::new(files::STANDARD_STREAM));
    let format = writing.format.or_else(|| Format::of(path?)).unwrap_or(Format::Bin);
    ensure!(
        format != Format::C || !literal.bytes.is_empty(),
        "there are no bytes, and C has no empty array"
    );
    match path {
        Some(path) => {
            ensure_replaceable(path).and_then(|()| files::write(path, &literal.render(format)))?
        }
        // Raw bytes would be control characters there.
        None if format == Format::Bin && std::io::stdout().is_terminal() => {
            output::data(|out| hex_view(out, &Report::default(), |sink| literal.regions(sink)))?
        }
        None => output::data(|out| out.write_all(&literal.render(format)))?,
    }
    Ok(Verdict::Pass)
}
