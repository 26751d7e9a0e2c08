//! The parsers of untrusted text, for the fuzz targets. Not public API.

use crate::case::{self, Vocabulary};
use crate::library::glue;
use crate::literal::{self, Format, Literal};
use crate::output::SourceError;

const TEXT_FORMATS: [Format; 2] = [Format::C, Format::Rust];

pub fn hex(text: &str) -> Option<Vec<u8>> {
    crate::input::hex::decode(text).ok()
}

pub fn read_literal(text: &str) -> Option<Vec<u8>> {
    TEXT_FORMATS
        .into_iter()
        .find_map(|format| literal::read(text, format).ok())
        .map(|held| held.bytes)
}

pub fn write_literals(bytes: &[u8]) -> [String; 2] {
    let literal =
        Literal { name: &"fuzzed".parse().expect("it is an identifier"), bytes, image: None };
    TEXT_FORMATS.map(|format| String::from_utf8_lossy(&literal.render(format)).into())
}

/// The C for a case file, or its error as the command would print it.
pub fn case_file(text: &str) -> Result<String, String> {
    let names = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
    let vocabulary = Vocabulary {
        profiles: names(&["debug", "release"]),
        registers: names(&["input", "stack", "env"]),
        fixtures: names(&["vm"]),
    };
    let printed = |error: anyhow::Error| {
        error.downcast_ref().map_or_else(|| error.to_string(), SourceError::render)
    };
    let file = case::parse("fuzz.osetest".as_ref(), text, &vocabulary).map_err(printed)?;
    let plans: Vec<_> = file.cases.iter().map(|case| file.plan(case, "debug")).collect();
    Ok(glue::unit(&[], &[&file], &plans))
}
