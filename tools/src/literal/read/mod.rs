//! What a text literal of ours holds, whatever has become of its comments and layout.
//!
//! Any code that the writer would not have put there could change the bytes, so it is refused. For C
//! that is not the last word: see `confirm`.

mod c;
mod rust;
mod tokens;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use ose_c::Value;

use super::Format;
use crate::limits::MAX_INPUT_LEN;

/// What a file of ours has in it.
#[derive(Default)]
pub(crate) struct Contents {
    /// `None` for raw bytes.
    pub symbol: Option<String>,
    pub bytes: Vec<u8>,
    pub constants: BTreeMap<String, Value>,
}

pub(crate) fn read(text: &str, format: Format) -> Result<Contents> {
    let stored = if format == Format::C { c::read(text) } else { rust::read(text) };
    // proc-macro2 keeps a copy of all that it has lexed until it is told that no span is left.
    proc_macro2::extra::invalidate_current_thread_spans();
    stored
}

/// The value of an integer literal with one of `suffixes`. `syn` takes quadratic time over a long one.
fn int<T: std::str::FromStr<Err: std::fmt::Display>>(
    token: proc_macro2::Literal,
    suffixes: &[&str],
) -> Option<T> {
    match (token.to_string().len() < 100).then(|| syn::Lit::new(token))? {
        syn::Lit::Int(int) if suffixes.contains(&int.suffix()) => int.base10_parse().ok(),
        _ => None,
    }
}

fn other_code(line: usize) -> anyhow::Error {
    anyhow::anyhow!("line {line} has other code")
}

/// Adds zeros until `bytes` has `len` at least.
fn grow(bytes: &mut Vec<u8>, len: usize) -> Result<()> {
    ensure!(len <= MAX_INPUT_LEN, "its array passes the limit of {} MiB", MAX_INPUT_LEN >> 20);
    bytes.resize(len.max(bytes.len()), 0);
    Ok(())
}
