//! The forms in which people have bytes.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use ose_validate::likeness::starts_like_a_capture;

use crate::files;

/// How an input holds its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Form {
    /// The bytes themselves
    #[value(alias = "bin")]
    Raw,
    /// A paste: a list of numbers, text with escapes, or a dump
    #[value(alias = "paste", alias = "text")]
    Hex,
    /// A C array of bytes
    C,
    /// A Rust literal that ose-verify wrote
    #[value(alias = "rs")]
    Rust,
    /// Notation
    #[value(alias = "notation")]
    Ctosc,
    /// A pcap or pcapng file
    #[value(alias = "pcap", alias = "pcapng")]
    Capture,
}

impl Form {
    /// The form that `argument`'s extension names.
    pub fn of(argument: &Path) -> Option<Self> {
        let (path, _) = split_symbol(argument);
        Some(match path.extension()?.to_ascii_lowercase().to_str()? {
            "bin" => Self::Raw,
            "h" | "c" => Self::C,
            "rs" => Self::Rust,
            "hex" | "txt" | "log" => Self::Hex,
            "ctosc" => Self::Ctosc,
            "pcap" | "pcapng" => Self::Capture,
            _ => return None,
        })
    }

    /// The same, but for the extensions that any text can have.
    pub fn firmly_of(argument: &Path) -> Option<Self> {
        let is_text = argument
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("txt") || end.eq_ignore_ascii_case("log"));
        Self::of(argument).filter(|_| !is_text)
    }

    /// The form of a file that starts with `start`, where the user has named none.
    pub(crate) fn sense(path: &Path, start: &[u8]) -> Self {
        let is_binary = start.contains(&0) && encoding_rs::Encoding::for_bom(start).is_none();
        match Self::of(path) {
            _ if starts_like_a_capture(start) => Self::Capture,
            Some(Self::Hex) if is_binary && Self::firmly_of(path).is_none() => Self::Raw,
            other => other.unwrap_or(Self::Raw),
        }
    }
}

/// `FILE:SYMBOL`, unless a file has that whole name.
pub fn split_symbol(argument: &Path) -> (PathBuf, Option<&str>) {
    let split = argument.to_str().and_then(|argument| argument.rsplit_once(':'));
    match split.filter(|&(file, _)| {
        !argument.exists() && (file == files::STANDARD_STREAM || Path::new(file).exists())
    }) {
        Some((file, symbol)) => (file.into(), Some(symbol)),
        None => (argument.into(), None),
    }
}
