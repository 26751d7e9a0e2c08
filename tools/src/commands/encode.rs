//! `encode`.

use std::path::PathBuf;

use anyhow::Result;

use super::writing::{Writing, name_or, write};
use crate::literal::Literal;
use crate::report::Verdict;
use crate::writer::Writer;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Notation; - is standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub writing: Writing,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let bytes = ose_input::read_notation(&args.file)?;
    let stem =
        args.file.file_stem().unwrap_or_default().to_string_lossy().replace(['-', ' ', '.'], "_");
    let name = name_or(&args.writing, &stem).or_else(|_| name_or(&args.writing, "packet"))?;
    write(&Literal { name: &name, bytes: &bytes, image: None }, &args.writing, Writer::default())
}
