//! What a text literal of ours holds, whatever has become of its comments and layout.
//!
//! Any code that the writer would not have put there could change the bytes, so it is refused.

pub(crate) mod c;
pub(crate) mod rust;
mod tokens;

use std::collections::BTreeMap;

use ose_c::Value;

/// What a file of ours has in it.
#[derive(Default)]
pub(crate) struct Contents {
    /// `None` for raw bytes.
    pub symbol: Option<String>,
    pub bytes: Vec<u8>,
    /// Its named sizes and offsets.
    pub constants: BTreeMap<String, Value>,
    /// What it demands of the headers' constants. Undefined demands that there is no such macro.
    pub guard: BTreeMap<String, Value>,
}

fn other_code(line: usize) -> anyhow::Error {
    anyhow::anyhow!("line {line} has other code")
}
