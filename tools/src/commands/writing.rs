//! What `emit` and `encode` share: bytes to a file or to standard output, as they are or as an array.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use ose_input::{Form, files};

use crate::literal::{Format, Literal, Name, one_line};
use crate::report::{self, Verdict, hex_view};
use crate::writer::{Content, Writer};

#[derive(clap::Args)]
pub(super) struct Writing {
    /// What to write [default: by the output's extension, or else bin]
    #[arg(long, ignore_case = true)]
    pub format: Option<Output>,
    /// The array's name in C or Rust
    #[arg(long)]
    pub name: Option<Name>,
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Output {
    /// The bytes themselves
    Bin,
    /// A C header
    C,
    /// Rust items
    Rust,
    /// One line of hex, with a space between bytes
    Hex,
    /// One line of text with \xNN escapes
    Escaped,
}

impl Output {
    fn of(path: &Path) -> Option<Self> {
        match Form::firmly_of(path)? {
            Form::Raw => Some(Self::Bin),
            Form::C => Some(Self::C),
            Form::Rust => Some(Self::Rust),
            Form::Hex => Some(Self::Hex),
            Form::Ctosc | Form::Capture => None,
        }
    }

    fn render(self, literal: &Literal<'_>) -> Vec<u8> {
        match self {
            Self::Bin => literal.render(Format::Bin),
            Self::C => literal.render(Format::C),
            Self::Rust => literal.render(Format::Rust),
            Self::Hex => one_line::hex(literal.bytes).into(),
            Self::Escaped => one_line::escaped(literal.bytes).into(),
        }
    }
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
    let format = writing.format.or_else(|| Output::of(path?)).unwrap_or(Output::Bin);
    ensure!(
        format != Output::C || !literal.bytes.is_empty(),
        "there are no bytes, and C has no empty array"
    );
    if let Some(name) =
        writing.name.as_ref().filter(|name| format == Output::C && name.is_standard_in_c())
    {
        bail!("C's own headers define {name}, so it cannot name an array");
    }
    let is_misnamed = |path: &&Path| {
        writing.format.is_none()
            && format == Output::Bin
            && Form::firmly_of(path).is_some_and(|form| form != Form::Raw)
    };
    if let Some(path) = path.filter(is_misnamed) {
        let label = files::label(path);
        bail!(
            "{label} would get raw bytes, which its extension does not say; name it .bin, or add `--format bin`"
        );
    }
    let content = if matches!(format, Output::Hex | Output::Escaped) {
        Content::Line
    } else {
        Content::Bytes
    };
    match path {
        Some(path) => writer.write(path, &format.render(literal), content)?,
        // Raw bytes would be control characters there.
        None if format == Output::Bin && std::io::stdout().is_terminal() => {
            report::data(|out| write!(out, "{}", hex_view(&[], |sink| literal.regions(sink))))?
        }
        None if format == Output::Bin => report::raw(literal.bytes)?,
        None => report::data(|out| out.write_all(&format.render(literal)))?,
    }
    Ok(Verdict::Pass)
}
