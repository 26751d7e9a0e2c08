//! The code of the `ose-verify` command. It is a library only so that it can be fuzzed, and has no
//! public API: use `ose_fixtures` from Rust.

mod case;
mod cli;
mod commands;
mod files;
#[doc(hidden)]
pub mod fuzz;
mod input;
mod library;
mod limits;
mod literal;
mod output;
mod project;

use std::io::ErrorKind;

use clap::Parser;

use crate::output::Verdict;

#[doc(hidden)]
pub fn main() -> ! {
    let command = cli::Cli::parse().command;
    let reporting = command.reporting();
    let verdict =
        commands::run(command).or_else(|error| output::mismatch_as_findings(error, &reporting));
    let verdict = verdict.unwrap_or_else(|error| {
        // Whoever closed the pipe has seen enough.
        if error
            .downcast_ref::<std::io::Error>()
            .is_none_or(|error| error.kind() != ErrorKind::BrokenPipe)
        {
            output::could_not(&error, &reporting);
        }
        Verdict::Unable
    });
    library::exit(verdict as i32)
}
