//! The code of the `ose-verify` command. It is a library only so that it can be fuzzed, and has no
//! public API: use `ose_fixtures` from Rust.

mod case;
mod cli;
mod commands;
mod files;
mod input;
mod library;
mod limits;
mod literal;
mod output;
mod project;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;

use crate::output::Verdict;

#[doc(hidden)]
pub fn main() -> ExitCode {
    let command = cli::Cli::parse().command;
    let reporting = command.reporting();
    match commands::run(command).or_else(|error| output::mismatch_as_findings(error, &reporting)) {
        Ok(Verdict::Pass) => ExitCode::SUCCESS,
        Ok(Verdict::Fail) => ExitCode::from(1),
        Err(error) => {
            // Whoever closed the pipe has seen enough.
            if error
                .downcast_ref::<std::io::Error>()
                .is_none_or(|error| error.kind() != ErrorKind::BrokenPipe)
            {
                output::could_not(&error, &reporting);
            }
            ExitCode::from(2)
        }
    }
}

/// The parsers of untrusted text, for the fuzz targets. Not public API.
#[doc(hidden)]
pub mod fuzz {
    use crate::literal::Format;

    pub fn hex(text: &str) -> Option<Vec<u8>> {
        crate::input::hex::decode(text).ok()
    }

    pub fn literal(text: &str) -> Option<Vec<u8>> {
        [Format::C, Format::Rust]
            .into_iter()
            .find_map(|format| crate::literal::read(text, format).ok())
            .map(|held| held.bytes)
    }

    /// The C for a case file, or its error as the command would print it.
    pub fn case_file(text: &str) -> Result<String, String> {
        let names = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
        let vocabulary = crate::case::Vocabulary {
            profiles: names(&["debug", "release"]),
            registers: names(&["input", "stack"]),
            fixtures: names(&["vm"]),
        };
        let file =
            crate::case::parse("fuzz.osetest".as_ref(), text, &vocabulary).map_err(|error| {
                error
                    .downcast_ref()
                    .map_or_else(|| error.to_string(), crate::output::SourceError::render)
            })?;
        let plans: Vec<_> = file.cases.iter().map(|case| file.plan(case, "debug")).collect();
        Ok(crate::library::glue::unit(&[], &[&file], &plans))
    }
}
