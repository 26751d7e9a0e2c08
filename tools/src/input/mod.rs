//! Bytes, from the forms in which people have them.

mod c_array;
pub(crate) mod hex;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::files;
use crate::limits::{MAX_INPUT_LEN, MAX_NOTATION_LEN};
use crate::literal::{self, Format};
use crate::report::SourceError;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Form {
    /// The bytes themselves
    #[value(alias = "bin")]
    Raw,
    /// Hex text, or a dump from xxd, hexdump -C, tcpdump or Wireshark
    Hex,
    /// A C array of bytes
    C,
    /// A Rust literal that ose-verify wrote
    #[value(alias = "rs")]
    Rust,
    /// Notation
    #[value(alias = "notation")]
    Ctosc,
}

impl Form {
    /// The form that `argument`'s extension names.
    pub fn of(argument: &Path) -> Option<Self> {
        let (path, _) = split_symbol(argument);
        match (Format::of(&path), path.extension()?.to_ascii_lowercase().to_str()?) {
            (Some(Format::Bin), _) => Some(Self::Raw),
            (Some(Format::C), _) => Some(Self::C),
            (Some(Format::Rust), _) => Some(Self::Rust),
            (None, "hex") => Some(Self::Hex),
            (None, "ctosc") => Some(Self::Ctosc),
            (None, _) => None,
        }
    }
}

/// The bytes that `argument` stands for. `c_flags` are for a C array.
pub(crate) fn read(argument: &Path, form: Option<Form>, c_flags: &[OsString]) -> Result<Vec<u8>> {
    let (path, symbol) = split_symbol(argument);
    let form = form.or_else(|| Form::of(argument)).unwrap_or(Form::Raw);
    ensure!(
        symbol.is_none() || form == Form::C,
        "cannot read {}: only a C file has symbols",
        argument.display()
    );
    let in_file = || format!("cannot read {}", files::label(&path));
    match form {
        Form::Raw => files::read(&path, MAX_INPUT_LEN),
        Form::Ctosc => read_notation(&path),
        Form::C => c_array::read(&path, symbol, c_flags).with_context(in_file),
        Form::Rust => files::with_text(&path, MAX_INPUT_LEN, |text| {
            let stored = literal::read(text, Format::Rust)
                .context("it is not a Rust literal that ose-verify wrote");
            Ok(stored.with_context(in_file)?.bytes)
        }),
        Form::Hex => files::with_text(&path, MAX_INPUT_LEN, |text| {
            Ok(hex::decode(text)
                .map_err(|error| SourceError::new(&path, text, error.range, error.message))?)
        }),
    }
}

pub(crate) fn read_notation(path: &Path) -> Result<Vec<u8>> {
    let text = files::read_text(path, MAX_NOTATION_LEN)?;
    ose_ctosc::encode(&text).map_err(|error| SourceError::of_notation(path, &text, &error))
}

/// `FILE:SYMBOL`, unless a file has that whole name.
fn split_symbol(argument: &Path) -> (PathBuf, Option<&str>) {
    let split = argument.to_str().and_then(|argument| argument.rsplit_once(':'));
    match split.filter(|&(file, _)| {
        !argument.exists() && (file == files::STANDARD_STREAM || Path::new(file).exists())
    }) {
        Some((file, symbol)) => (file.into(), Some(symbol)),
        None => (argument.into(), None),
    }
}
