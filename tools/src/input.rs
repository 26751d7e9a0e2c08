//! How the command reads an input, where the user has said nothing.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use ose_input::Options;

use crate::literal::{self};
use crate::report::{self, CYAN};

pub(crate) const USUAL: Options<'_> = Options {
    form: None,
    framing: None,
    skip: 0,
    ports: &[],
    c_flags: &[],
    rust_literal: |text| Ok(literal::read::rust::read(text)?.bytes),
    note: |note| report::status(CYAN, "note:", note),
    left_out: None,
};

/// The bytes of a fixture or an image.
pub(crate) fn read(path: &Path, c_flags: &[OsString]) -> Result<Vec<u8>> {
    ose_input::read(path, Options { c_flags, ..USUAL })
}
