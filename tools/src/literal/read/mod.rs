//! What a text literal of ours holds, whatever has become of its comments and layout.
//!
//! No compiler is needed, so `check` stays quick however many literals there are. Any code that the
//! writer would not have put there could change the bytes, so it is refused.

mod c;
mod rust;
mod tokens;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use ose_layout::internal::Value;

use self::tokens::Tokens;
pub(super) use self::tokens::skip_blanks;
use super::Format;
use crate::limits::MAX_INPUT_LEN;

#[derive(Default)]
pub(crate) struct Held {
    /// `None` for raw bytes.
    pub symbol: Option<String>,
    pub bytes: Vec<u8>,
    pub constants: BTreeMap<String, Value>,
}

pub(crate) fn read(text: &str, format: Format) -> Result<Held> {
    let mut tokens = Tokens::new(text);
    let held = if format == Format::C { c::read(&mut tokens) } else { rust::read(&mut tokens) }?;
    tokens.end().map(|()| held)
}

/// Adds zeros until `bytes` has `len` at least.
fn grow(bytes: &mut Vec<u8>, len: usize) -> Result<()> {
    ensure!(len <= MAX_INPUT_LEN, "its array passes the limit of {} MiB", MAX_INPUT_LEN >> 20);
    bytes.resize(len.max(bytes.len()), 0);
    Ok(())
}
