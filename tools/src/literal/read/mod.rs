//! What a text literal of ours holds, whatever has become of its comments and layout.
//!
//! No compiler is needed, so `check` stays quick however many literals there are.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use ose_layout::internal::Value;

use super::Format;
use super::c::{REQUIRE_INT, REQUIRE_TEXT};
use super::c_text::StringLiteral;
use super::tokens::Token::{self, Int, Punct, Quoted, Word};
use super::tokens::Tokens;
use crate::limits::MAX_INPUT_LEN;

#[derive(Default)]
pub(crate) struct Held {
    /// `None` for raw bytes.
    pub symbol: Option<String>,
    pub bytes: Vec<u8>,
    pub constants: BTreeMap<String, Value>,
}

pub(crate) fn read(text: &str, format: Format) -> Result<Held> {
    let tokens = Tokens(text).collect::<Result<Vec<_>>>()?;
    let count = |wanted: &[Token<'_>]| tokens.iter().filter(|token| wanted.contains(token)).count();
    let conditions = tokens
        .windows(2)
        .filter(|pair| matches!(pair, [Punct('#'), Word("if" | "ifdef" | "ifndef")]))
        .count();
    ensure!(
        count(&[Punct('{')]) == count(&[Punct('}')]) && conditions == count(&[Word("endif")]),
        "it is cut short"
    );

    let held = if format == Format::C { c(&tokens)? } else { rust(&tokens)? };
    ensure!(held.symbol.is_some(), "it has no array");
    Ok(held)
}

/// Every tail of `tokens`, the longest first.
fn tails<'s, 't>(tokens: &'s [Token<'t>]) -> impl Iterator<Item = &'s [Token<'t>]> {
    (0..tokens.len()).map(|start| &tokens[start..])
}

fn zeros(len: usize) -> Result<Vec<u8>> {
    ensure!(len <= MAX_INPUT_LEN, "its array passes the limit of {} MiB", MAX_INPUT_LEN >> 20);
    Ok(vec![0; len])
}

fn int(magnitude: usize) -> i64 {
    i64::try_from(magnitude).unwrap_or(i64::MAX)
}

fn rust(tokens: &[Token<'_>]) -> Result<Held> {
    let len = tails(tokens).find_map(|tail| match *tail {
        [Word("bytes"), Punct('='), Punct('['), Int(0), Punct(';'), Int(len), Punct(']'), ..] => {
            Some(len)
        }
        _ => None,
    });
    let mut held = Held { bytes: zeros(len.context("it has no array")?)?, ..Held::default() };
    for tail in tails(tokens) {
        match *tail {
            [Word("const"), Word(name), Punct(':'), Punct('&'), ..] => {
                held.symbol = Some(name.into())
            }
            [
                Word("const"),
                Word(name),
                Punct(':'),
                Word("usize"),
                Punct('='),
                Int(value),
                Punct(';'),
                ..,
            ] => {
                held.constants.insert(name.into(), Value::Int(int(value)));
            }
            [Punct('('), Int(offset), Punct(','), Quoted(row), Punct(')' | ','), ..] => {
                let row = litrs::ByteStringLit::parse(row)
                    .with_context(|| format!("the row at {offset} is no byte string"))?;
                let place =
                    held.bytes.get_mut(offset..).and_then(|rest| rest.get_mut(..row.value().len()));
                place
                    .with_context(|| format!("the row at {offset} passes the end of the array"))?
                    .copy_from_slice(row.value());
            }
            [Punct(','), Punct('('), ..]
                if !matches!(tail[2..], [Int(_), Punct(','), Quoted(_), Punct(')' | ','), ..]) =>
            {
                bail!("a row is not an offset and a byte string")
            }
            _ => {}
        }
    }
    Ok(held)
}

fn c(tokens: &[Token<'_>]) -> Result<Held> {
    let mut held = Held::default();
    let mut runs = HashMap::new();
    for tail in tails(tokens) {
        let (name, value) = match *tail {
            [Punct('{' | ','), Word(name), Punct('='), Int(value), Punct(',' | '}'), ..]
            | [Word(REQUIRE_INT), Punct('('), Word(name), Punct(','), Int(value), Punct(')'), ..] => {
                (name, Value::Int(int(value)))
            }
            [
                Word(REQUIRE_INT),
                Punct('('),
                Word(name),
                Punct(','),
                Punct('-'),
                Int(value),
                Punct(')'),
                ..,
            ] => (name, Value::Int(-int(value))),
            [
                Word(REQUIRE_TEXT),
                Punct('('),
                Word(name),
                Punct(','),
                Quoted(text),
                Punct(')'),
                ..,
            ] => (name, Value::Text(c_string(text))),
            [Punct('#'), Word("ifdef"), Word(name), Punct('#'), Word("error"), ..] => {
                (name, Value::Undefined)
            }
            [
                Punct('#'),
                Word("define"),
                Word(name),
                a,
                Punct(','),
                b,
                Punct(','),
                c,
                Punct(','),
                d,
                Punct('#'),
                ..,
            ] => {
                let len_of = |part| match part {
                    Int(0) => Some(1_usize),
                    Word(run) => runs.get(run).copied(),
                    _ => None,
                };
                let len = [a, b, c, d]
                    .into_iter()
                    .try_fold(0, |sum, part| len_of(part)?.checked_add(sum));
                runs.insert(name, len.with_context(|| format!("{name} is not a run of zeros"))?);
                continue;
            }
            [
                Word("char"),
                Word(name),
                Punct('['),
                Int(len),
                Punct(']'),
                Punct('='),
                Punct('{'),
                ref items @ ..,
            ] => {
                ensure!(held.symbol.replace(name.into()).is_none(), "it has more than one array");
                held.bytes = c_array(items, len, &runs)?;
                continue;
            }
            _ => continue,
        };
        held.constants.insert(name.into(), value);
    }
    Ok(held)
}

fn c_array(mut items: &[Token<'_>], len: usize, runs: &HashMap<&str, usize>) -> Result<Vec<u8>> {
    let mut bytes = zeros(len)?;
    let mut offset = 0_usize;
    loop {
        let (item, rest) = match items {
            [Punct('}'), ..] => return Ok(bytes),
            [item, Punct(','), rest @ ..] => (*item, rest),
            [item, Punct('}'), ..] => (*item, &items[1..]),
            _ => bail!("a comma is missing after byte {offset}"),
        };
        let (byte, count) = match item {
            Int(byte) => (u8::try_from(byte).ok(), 1),
            Quoted(character) => {
                (litrs::ByteLit::parse(format!("b{character}")).ok().map(|byte| byte.value()), 1)
            }
            Word(run) => runs.get(run).map_or((None, 1), |&len| (Some(0), len)),
            Punct(_) => (None, 1),
        };
        let byte = byte.with_context(|| format!("byte {offset} is not written as a byte"))?;
        ensure!(count <= len - offset, "it has more than the {len} bytes of its array");
        bytes[offset] = byte;
        (offset, items) = (offset + count, rest);
    }
}

/// Undoes [`StringLiteral`].
fn c_string(quoted: &str) -> String {
    ['"', '?', '\\'].into_iter().fold(quoted.trim_matches('"').to_owned(), |text, special| {
        text.replace(
            StringLiteral(&special.to_string()).to_string().trim_matches('"'),
            &special.to_string(),
        )
    })
}
