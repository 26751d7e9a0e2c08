//! What `emit` and `encode` share: bytes to a file or to standard output, as they are or as an array.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use ose_input::{Form, files};

use crate::literal::{Format, Literal, Name};
use crate::report::{self, Verdict, hex_view};
use crate::writer::{Content, Writer};

#[derive(clap::Args)]
pub(super) struct Writing {
    /// What to write [default: by the output's extension, or else bin]
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
    /// The array's name in C or Rust
    #[arg(long)]
    pub name: Option<Name>,
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

pub(super) fn name_or(writing: &Writing, default: &str) -> Result<Name> {
    writing.name.clone().map_or_else(|| default.parse(), Ok)
}

pub(super) fn write(
    literal: &Literal<'_>,
    writing: &Writing,
    writer: Writer<'_>,
) -> Result<Verdict> {
    let path = writing.output.as_deref().filter(|path| *path != Path::new(files::STANDARD_STREAM));
    let format = writing.format.or_else(|| Format::of(path?)).unwrap_or(Format::Bin);
    ensure!(
        format != Format::C || !literal.bytes.is_empty(),
        "there are no bytes, and C has no empty array"
    );
    let is_misnamed = |path: &&Path| {
        writing.format.is_none()
            && format == Format::Bin
            && Form::firmly_of(path).is_some_and(|form| form != Form::Raw)
    };
    if let Some(path) = path.filter(is_misnamed) {
        let label = files::label(path);
        bail!(
            "{label} would get raw bytes, which its extension does not say; name it .bin, or add `--format bin`"
        );
    }
    match path {
        Some(path) => writer.write(path, &literal.render(format), Content::Bytes)?,
        // Raw bytes would be control characters there.
        None if format == Format::Bin && std::io::stdout().is_terminal() => {
            report::data(|out| write!(out, "{}", hex_view(&[], |sink| literal.regions(sink))))?
        }
        None => report::data(|out| out.write_all(&literal.render(format)))?,
    }
    Ok(Verdict::Pass)
}
