//! The grammar of the C literal.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use ose_c::{StringLiteral, Token, Value};

use super::tokens::{Reader, int};
use super::{Contents, grow};
use crate::literal::c::{
    ALIGNED, GUARD_END, INCLUDE_GUARD, REQUIRE_INT, REQUIRE_TEXT, REQUIRE_VARIABLE, ZEROS,
    guard_macros, require_undefined, variable_macro,
};

/// The length of each macro for a run of zeros.
type Runs<'t> = HashMap<&'t str, usize>;

pub(super) fn read(text: &str) -> Result<Contents> {
    let tokens = &mut Reader::new(text);
    let mut stored = Contents::default();
    tokens.expect("#ifndef")?;
    let name = tokens.take(|token| match token {
        Token::Word(word) => word.strip_prefix(INCLUDE_GUARD),
        _ => None,
    })?;
    tokens.expect(&format!("#define {INCLUDE_GUARD}{name}"))?;
    if tokens.eat("#ifndef OSE_VERIFY_NO_GUARD") {
        guard(tokens, name, &mut stored)?;
    }
    if tokens.eat("enum {") {
        while !tokens.eat("};") {
            let member = tokens.word()?;
            tokens.expect("=")?;
            stored.constants.insert(member.into(), Value::Int(tokens.int()?));
            tokens.eat(",");
        }
    }
    let runs = runs(tokens)?;
    tokens.expect(ALIGNED)?;
    tokens.expect("static const char")?;
    stored.symbol = Some(tokens.word()?.into());
    stored.bytes = array(tokens, &runs)?;
    while tokens.eat("#undef") {
        tokens.word()?;
    }
    tokens.expect("#endif")?;
    tokens.end().map(|()| stored)
}

fn guard(tokens: &mut Reader<'_>, name: &str, stored: &mut Contents) -> Result<()> {
    while tokens.eat("#include") {
        tokens.quoted()?;
    }
    tokens.expect(&guard_macros(name))?;
    let has_variables = tokens.eat(&variable_macro(name));
    let end = if has_variables {
        format!("#undef {REQUIRE_VARIABLE}\n{GUARD_END}")
    } else {
        GUARD_END.into()
    };
    while !tokens.eat(&end) {
        if tokens.eat("#ifdef") {
            let undefined = tokens.word()?;
            tokens.expect(&require_undefined(name, undefined))?;
            stored.constants.insert(undefined.into(), Value::Undefined);
            continue;
        }
        let is_int = tokens.eat(REQUIRE_INT) || tokens.eat(REQUIRE_VARIABLE);
        if !is_int {
            tokens.expect(REQUIRE_TEXT)?;
        }
        tokens.expect("(")?;
        let required = tokens.word()?;
        tokens.expect(",")?;
        let value = match is_int {
            true if tokens.eat("-") => Value::Int(-tokens.int::<i64>()?),
            true => Value::Int(tokens.int()?),
            false => Value::Text(string(tokens.quoted()?)),
        };
        stored.constants.insert(required.into(), value);
        tokens.expect(");")?;
    }
    Ok(())
}

fn runs<'t>(tokens: &mut Reader<'t>) -> Result<Runs<'t>> {
    let mut runs = Runs::new();
    while tokens.eat("#define") {
        let (name, mut len) = (tokens.word()?, 0_usize);
        ensure!(name.starts_with(ZEROS), "it defines {name}");
        loop {
            let part = tokens.word()?;
            let part = if part == "0" { Some(&1) } else { runs.get(part) };
            len =
                len.saturating_add(*part.with_context(|| format!("{name} is not a run of zeros"))?);
            if !tokens.eat(",") {
                break;
            }
        }
        runs.insert(name, len);
    }
    Ok(runs)
}

fn array(tokens: &mut Reader<'_>, runs: &Runs<'_>) -> Result<Vec<u8>> {
    let (mut bytes, mut offset) = (Vec::new(), 0);
    tokens.expect("[")?;
    grow(&mut bytes, tokens.int()?)?;
    tokens.expect("] = {")?;
    while !tokens.eat("}") {
        let (byte, count) = tokens.take(|token| match token {
            Token::Quoted(character) => {
                Some((syn::parse_str::<syn::LitByte>(&format!("b{character}")).ok()?.value(), 1))
            }
            Token::Word(word) if word.starts_with(ZEROS) => Some((0, *runs.get(word)?)),
            _ => Some((int(token)?, 1)),
        })?;
        let len = bytes.len();
        ensure!(count <= len - offset, "it has more than the {len} bytes of its array");
        bytes[offset] = byte;
        offset += count;
        if !tokens.eat(",") {
            tokens.expect("}")?;
            break;
        }
    }
    tokens.expect(";").map(|()| bytes)
}

/// Undoes [`StringLiteral`].
fn string(quoted: &str) -> String {
    ['"', '?', '\\'].into_iter().fold(quoted.trim_matches('"').to_owned(), |text, special| {
        text.replace(
            StringLiteral(&special.to_string()).to_string().trim_matches('"'),
            &special.to_string(),
        )
    })
}
