//! The code of the `ose-verify` command. It is a library only so that it can be fuzzed, and has no
//! promised API: use `ose_fixtures` from Rust.
//!
//! Each folder uses only those after it: `commands`,  `outcome`, `writer`, `project`, `literal`, `report`.

#![cfg_attr(
    not(unix),
    allow(dead_code, unused_imports, reason = "`test`, `explore` and `grade` need Unix")
)]

mod commands;
mod input;
pub mod invariants;
mod limits;
mod literal;
#[cfg(unix)]
mod outcome;
mod paths;
mod project;
mod report;
mod writer;

use std::io::ErrorKind;

use clap::Parser;

use crate::report::Verdict;

/// Runs the command, and exits.
pub fn main() -> ! {
    #[cfg(unix)]
    if std::env::args_os().nth(1).is_some_and(|first| first == project::WORKER_FLAG) {
        ose_cases::serve();
    }
    // By convention 0 is as if it were not set, but anstream takes any value for yes.
    if std::env::var_os("CLICOLOR_FORCE").is_some_and(|value| value == "0") {
        // SAFETY: there is no other thread yet.
        #[allow(unsafe_code)]
        unsafe {
            std::env::remove_var("CLICOLOR_FORCE")
        };
    }
    let command = commands::Cli::parse().command;
    let reporting = command.reporting();
    let verdict = command.run().or_else(|error| project::mismatch_as_findings(error, &reporting));
    let verdict = verdict.unwrap_or_else(|error| {
        // Whoever closed the pipe has seen enough.
        if error
            .downcast_ref::<std::io::Error>()
            .is_none_or(|error| error.kind() != ErrorKind::BrokenPipe)
        {
            report::could_not(&error, &reporting);
        }
        Verdict::Unable
    });
    // `--in-process` loads a library here, whose destructors must not get to change the exit code.
    #[cfg(unix)]
    ose_cases::exit(verdict as i32);
    #[cfg(not(unix))]
    std::process::exit(verdict as i32)
}
