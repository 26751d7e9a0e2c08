//! The grammar of the Rust literal.

use anyhow::{Result, ensure};
use ose_layout::internal::Value;

use super::tokens::{Token, Tokens};
use super::{Held, grow};
use crate::literal::rust::{ASSEMBLY, ROWS};

pub(super) fn read(tokens: &mut Tokens<'_>) -> Result<Held> {
    skip_attributes(tokens)?;
    tokens.expect("pub const")?;
    let name = tokens.word()?;
    let mut held = Held { symbol: Some(name.into()), ..Held::default() };
    tokens.expect(": &[u8] = &{")?;
    tokens.expect(ROWS)?;
    while tokens.eat("(") {
        row(tokens, &mut held.bytes)?;
    }
    tokens.expect("]; let mut bytes = [0u8;")?;
    let len = tokens.int()?;
    ensure!(held.bytes.len() <= len, "a row passes the end of the array");
    grow(&mut held.bytes, len)?;
    tokens.expect("];")?;
    tokens.expect(ASSEMBLY)?;

    skip_attributes(tokens)?;
    if tokens.eat(&format!("pub mod {}_offsets {{", name.to_lowercase())) {
        while tokens.eat("pub const") {
            let name = tokens.word()?;
            tokens.expect(": usize =")?;
            held.constants.insert(name.into(), Value::Int(tokens.int()?));
            tokens.expect(";")?;
        }
        tokens.expect("}")?;
    }
    Ok(held)
}

/// Those that change no code.
fn skip_attributes(tokens: &mut Tokens<'_>) -> Result<()> {
    loop {
        if tokens.eat("#[allow(") {
            while !tokens.eat(")]") {
                tokens.take(|token| (token != Token::End).then_some(()))?;
            }
        } else if !tokens.eat("#[rustfmt::skip]") {
            return Ok(());
        }
    }
}

fn row(tokens: &mut Tokens<'_>, bytes: &mut Vec<u8>) -> Result<()> {
    let offset: usize = tokens.int()?;
    tokens.expect(",")?;
    let row = tokens.take(|token| match token {
        Token::Quoted(row) => litrs::ByteStringLit::parse(row).ok(),
        _ => None,
    })?;
    grow(bytes, offset.saturating_add(row.value().len()))?;
    bytes[offset..][..row.value().len()].copy_from_slice(row.value());
    // rustfmt adds and drops final commas.
    tokens.eat(",");
    tokens.expect(")")?;
    tokens.eat(",");
    Ok(())
}
