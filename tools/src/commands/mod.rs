//! One module a command.

mod arrays;
mod diff;
mod fixtures;
mod init;
mod layout;
mod reading;
mod show;
mod test;
mod validate;

use anyhow::Result;
use clap::CommandFactory;

use crate::cli::{Cli, Command};
use crate::output::{self, Verdict};

pub(crate) fn run(command: Command) -> Result<Verdict> {
    match &command {
        Command::Init(args) => init::run(args),
        Command::Check(args) => fixtures::check(args),
        Command::Regen(args) => fixtures::regen(args),
        Command::Emit(args) => arrays::emit(args),
        Command::Layout(args) => layout::run(args),
        Command::Validate(args) => validate::run(args),
        Command::Show(args) => show::run(args),
        Command::Encode(args) => arrays::encode(args),
        Command::Diff(args) => diff::run(args),
        Command::Test(args) => test::run(args),
        Command::Completions { shell } => {
            // `generate` panics if its writer fails, and a vector cannot.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "ose-verify", &mut script);
            output::data(|out| out.write_all(&script)).map(|()| Verdict::Pass)
        }
    }
}
