//! The C literal. The grammar says that it has no other code, and what it tests. Only the compiler
//! reads its bytes.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, ensure};
use ose_c::{Compiler, StringLiteral, Token, Value};

use super::Contents;
use super::tokens::TokenReader;
use crate::literal::c::{
    ALIGNED, GUARD_END, INCLUDE_GUARD, REQUIRE_INT, REQUIRE_TEXT, REQUIRE_VARIABLE, ZEROS,
    guard_macros, require_undefined, variable_macro,
};

/// `text` is that of `path`, and `flags` find the library's headers.
pub(crate) fn read(path: &Path, text: &str, flags: &[OsString]) -> Result<Contents> {
    let stored = outline(text)?;
    // The literal is for C89 too, where `??/` ends a comment's line as a backslash does.
    let flags = [flags, &["-trigraphs".into()]].concat();
    let bytes = ose_input::c_array::read(path, text, stored.symbol.as_deref(), &flags);
    Ok(Contents { bytes: bytes.map_err(in_short)?, ..stored })
}

/// Its tokens may be ours and it may still not compile with its guard, or lack a constant: a
/// comment can swallow a line, and joined lines undo a directive.
pub(crate) fn ensure_it_compiles(
    path: &Path,
    stored: &Contents,
    compiler: &Compiler,
) -> Result<()> {
    let test = |(index, (name, value))| {
        format!("typedef char ose_verify_test_{index}[{name} == {value} ? 1 : -1];\n")
    };
    let tests: String = stored.constants.iter().enumerate().map(test).collect();
    let compiler = compiler.with(["-trigraphs", "-include"]).with([std::path::absolute(path)?]);
    compiler.compile(&tests, "it").map(drop).map_err(|error| in_short(error.into()))
}

fn in_short(error: anyhow::Error) -> anyhow::Error {
    let Some(ose_c::Error::Refused { diagnostics, .. }) = error.downcast_ref() else {
        return error;
    };
    let first = diagnostics.lines().find_map(|line| Some(line.split_once("error: ")?.1));
    anyhow::anyhow!("it does not compile: {}", first.unwrap_or("see what `cc` says of it"))
}

/// All but the bytes.
pub(crate) fn outline(text: &str) -> Result<Contents> {
    let tokens = &mut TokenReader::new(text);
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
    while tokens.eat("#define") {
        let name = tokens.word()?;
        ensure!(name.starts_with(ZEROS), "it defines {name}");
        elements(tokens);
    }
    tokens.expect(ALIGNED)?;
    tokens.expect("static const char")?;
    stored.symbol = Some(tokens.word()?.into());
    tokens.expect("[")?;
    let _len: usize = tokens.int()?;
    tokens.expect("] = {")?;
    elements(tokens);
    tokens.expect("};")?;
    while tokens.eat("#undef") {
        tokens.word()?;
    }
    tokens.expect("#endif")?;
    tokens.end().map(|()| stored)
}

fn guard(tokens: &mut TokenReader<'_>, name: &str, stored: &mut Contents) -> Result<()> {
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
            stored.guard.insert(undefined.into(), Value::Undefined);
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
        stored.guard.insert(required.into(), value);
        tokens.expect(");")?;
    }
    Ok(())
}

/// Numbers, characters and runs of zeros, with commas between them.
fn elements(tokens: &mut TokenReader<'_>) {
    let is_element = |token: Token<'_>| match token {
        Token::Quoted(text) => text.starts_with('\''),
        Token::Word(word) => word.starts_with(ZEROS) || token.name().is_none(),
        Token::Punct(_) => false,
    };
    while tokens.take(|token| is_element(token).then_some(())).is_ok() && tokens.eat(",") {}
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
