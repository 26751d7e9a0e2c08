//! One module a command, each with its own arguments.

#![expect(private_interfaces, reason = "only this module looks inside a command")]

mod check;
mod diff;
mod emit;
mod encode;
mod endpoint;
#[cfg(unix)]
mod explore;
#[cfg(unix)]
mod grade;
mod init;
mod layout;
mod listen;
mod options;
mod reading;
mod regen;
#[cfg(unix)]
mod running;
mod send;
mod show;
#[cfg(unix)]
mod test;
mod validate;
mod vectors;
mod writing;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::report::{self, Reporting, Verdict};

/// Verify OSC bundles byte for byte
#[derive(Parser)]
#[command(
    name = "ose-verify",
    version,
    max_term_width = 100,
    after_help = "\
Exit codes: 0 all is well; 1 findings, differences or failed cases; 2 the job could not be done.
Colour is for terminals only, and NO_COLOR turns it off. `ose-verify help COMMAND` has an example."
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write a manifest, its first fixtures and a first case
    #[command(after_help = "Example:\n  ose-verify init --headers include")]
    Init(init::Args),
    /// Check that the fixtures match the C headers; writes nothing and runs no project code
    #[command(after_help = "Example:\n  ose-verify check")]
    Check(check::Args),
    /// Rewrite the generated fixtures that differ
    #[command(after_help = "Example:\n  ose-verify regen")]
    Regen(regen::Args),
    /// Write one new image
    #[command(after_help = "Example:\n  ose-verify emit vm --layout libose-2022 --register-size \
                            256 -o vm.h")]
    Emit(emit::Args),
    /// Show the layout, field by field, beside the header's macros
    #[command(after_help = "Example:\n  ose-verify layout --headers include")]
    Layout(layout::Args),
    /// Check packets, pastes, captures or images against the rules
    #[command(after_help = "Example:\n  ose-verify validate capture.hex --strict")]
    Validate(validate::Args),
    /// Print bytes as notation, or word by word
    #[command(after_help = "Example:\n  ose-verify show capture.hex --hex")]
    Show(show::Args),
    /// Turn notation into bytes, or into a C or Rust array
    #[command(after_help = "Example:\n  ose-verify encode packet.ctosc --format c --name expected")]
    Encode(encode::Args),
    /// Explain how two packets or images differ
    #[command(after_help = "Example:\n  ose-verify diff packet.ctosc capture.hex")]
    Diff(diff::Args),
    /// Print and check each packet that comes to a port
    #[command(after_help = "Example:\n  ose-verify listen $PORT --count 1")]
    Listen(listen::Args),
    /// Send packets to a port
    #[command(after_help = "Example:\n  ose-verify send packet.ctosc 127.0.0.1:$PORT")]
    Send(send::Args),
    /// Build the C library and run its case files; this runs the project's code
    #[command(after_help = "Example:\n  ose-verify test swap --profile debug")]
    #[cfg(unix)]
    Test(test::Args),
    /// Find faults in the C library with no case written; this runs the project's code
    #[command(after_help = "Example:\n  ose-verify explore 'sample_d*' --count 1000")]
    #[cfg(unix)]
    Explore(explore::Args),
    /// Grade an OSC library in any language, through a small adapter; this runs COMMAND
    #[command(after_help = "Example:\n  ose-verify grade --known adapter.known -- ./adapter")]
    #[cfg(unix)]
    Grade(grade::Args),
    /// List or write the packets that `grade` uses, or every one-fault variant of a packet
    #[command(after_help = "Example:\n  ose-verify vectors packet.ctosc -o variants")]
    Vectors(vectors::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  ose-verify completions bash")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(&self) -> Result<Verdict> {
        match self {
            Self::Init(args) => init::run(args),
            Self::Check(args) => check::run(args),
            Self::Regen(args) => regen::run(args),
            Self::Emit(args) => emit::run(args),
            Self::Layout(args) => layout::run(args),
            Self::Validate(args) => validate::run(args),
            Self::Show(args) => show::run(args),
            Self::Encode(args) => encode::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Listen(args) => listen::run(args),
            Self::Send(args) => send::run(args),
            #[cfg(unix)]
            Self::Test(args) => test::run(args),
            #[cfg(unix)]
            Self::Explore(args) => explore::run(args),
            #[cfg(unix)]
            Self::Grade(args) => grade::run(args),
            Self::Vectors(args) => vectors::run(args),
            Self::Completions { shell } => {
                // `generate` panics if its writer fails, and a vector cannot.
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Cli::command(), "ose-verify", &mut script);
                report::data(|out| out.write_all(&script)).map(|()| Verdict::Pass)
            }
        }
    }

    /// How to say that the job could not be done.
    pub fn reporting(&self) -> Reporting {
        match self {
            Self::Check(check::Args { judging, .. })
            | Self::Regen(regen::Args { judging, .. })
            | Self::Validate(validate::Args { judging, .. }) => judging.reporting,
            #[cfg(unix)]
            Self::Test(test::Args { judging, .. })
            | Self::Explore(explore::Args { judging, .. }) => judging.reporting,
            #[cfg(unix)]
            Self::Grade(grade::Args { json, .. }) => Reporting { json: *json, github: false },
            Self::Init(init::Args { json, .. })
            | Self::Show(show::Args { json, .. })
            | Self::Listen(listen::Args { json, .. })
            | Self::Vectors(vectors::Args { json, .. })
            | Self::Layout(layout::Args { json, .. })
            | Self::Diff(diff::Args { json, .. }) => Reporting { json: *json, github: false },
            Self::Emit(_) | Self::Send(_) | Self::Encode(_) | Self::Completions { .. } => {
                Reporting::default()
            }
        }
    }
}
