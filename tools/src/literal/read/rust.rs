//! The grammar of the Rust literal. `syn` reads it, so its comments end where rustc's do.

use anyhow::{Result, anyhow, ensure};
use ose_c::Value;
use ose_ctosc::notation::check_depth;
use proc_macro2::{Ident, Literal, Spacing, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{LitByteStr, Token, braced, bracketed, parenthesized};

use super::{Contents, other_code};
use crate::limits::MAX_INPUT_LEN;
use crate::literal::rust::{ASSEMBLY, ROWS};

/// What the literal's code spells out.
#[derive(Default)]
struct SpeltOut {
    name: String,
    rows: Vec<(usize, Vec<u8>)>,
    len: usize,
    constants: Vec<(String, i64)>,
}

pub(crate) fn read(text: &str) -> Result<Contents> {
    let stored = contents(text);
    // proc-macro2 keeps a copy of all that it has lexed until it is told that no span is left.
    proc_macro2::extra::invalidate_current_thread_spans();
    stored
}

fn contents(text: &str) -> Result<Contents> {
    // rustc refuses these even in a comment, since they can reorder what a reviewer sees.
    let reorders =
        |character| matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    ensure!(!text.contains(reorders), "it has a character that changes the direction of text");
    let tokens: TokenStream = text
        .replace("\r\n", "\n")
        .parse()
        .map_err(|_| anyhow!("it is cut short, or is not Rust"))?;
    check_depth(&tokens).map_err(|error| other_code(error.span.start().line))?;
    let written =
        file.parse2(tokens).map_err(|error| match error.span().byte_range().is_empty() {
            true => anyhow!("it is cut short"),
            false => other_code(error.span().start().line),
        })?;

    let mut stored = Contents { symbol: Some(written.name), ..Contents::default() };
    ensure!(
        written.len <= MAX_INPUT_LEN,
        "its array passes the limit of {} MiB",
        MAX_INPUT_LEN >> 20
    );
    stored.bytes.resize(written.len, 0);
    for (offset, row) in written.rows {
        let room = stored.bytes.get_mut(offset..).and_then(|rest| rest.get_mut(..row.len()));
        room.ok_or_else(|| anyhow!("a row passes the end of the array"))?.copy_from_slice(&row);
    }
    for (name, value) in written.constants {
        ensure!(
            stored.constants.insert(name.clone(), Value::Int(value)).is_none(),
            "it has {name} twice"
        );
    }
    Ok(stored)
}

fn file(input: ParseStream<'_>) -> syn::Result<SpeltOut> {
    while input.peek(Token![#]) && input.peek2(Token![!]) {
        expect(input, "# !").and_then(|()| harmless_attribute(input))?;
    }
    harmless_attributes(input)?;
    expect(input, "pub const")?;
    let mut written = SpeltOut { name: input.parse::<Ident>()?.to_string(), ..SpeltOut::default() };
    expect(input, ": &[u8] = &")?;
    let block;
    braced!(block in input);
    array(&block, &mut written)?;
    expect(input, ";")?;

    if !input.is_empty() {
        harmless_attributes(input)?;
        expect(input, &format!("pub mod {}_offsets", written.name.to_lowercase()))?;
        let module;
        braced!(module in input);
        while !module.is_empty() {
            harmless_attributes(&module)?;
            expect(&module, "pub const")?;
            let name = module.parse::<Ident>()?.to_string();
            expect(&module, ": usize =")?;
            written.constants.push((name, int(&module)?));
            expect(&module, ";")?;
        }
    }
    Ok(written)
}

fn array(block: ParseStream<'_>, written: &mut SpeltOut) -> syn::Result<()> {
    harmless_attributes(block)?;
    expect(block, ROWS)?;
    let (rows, zeros);
    bracketed!(rows in block);
    written.rows = rows.parse_terminated(row, Token![,])?.into_iter().collect();
    expect(block, "; let mut bytes =")?;
    bracketed!(zeros in block);
    expect(&zeros, "0u8;")?;
    written.len = int(&zeros)?;
    expect(block, ";").and_then(|()| expect(block, ASSEMBLY))
}

fn row(input: ParseStream<'_>) -> syn::Result<(usize, Vec<u8>)> {
    harmless_attributes(input)?;
    let row;
    parenthesized!(row in input);
    let offset = int(&row)?;
    expect(&row, ",")?;
    let bytes: LitByteStr = row.parse()?;
    // rustfmt adds and drops final commas.
    row.parse::<Option<Token![,]>>()?;
    if bytes.suffix().is_empty() {
        Ok((offset, bytes.value()))
    } else {
        Err(syn::Error::new(bytes.span(), ""))
    }
}

/// Each is a `usize`.
fn int<T: std::str::FromStr<Err: std::fmt::Display>>(input: ParseStream<'_>) -> syn::Result<T> {
    let token: Literal = input.parse()?;
    let span = token.span();
    // `syn` takes quadratic time over a long one.
    match (token.to_string().len() < 100).then(|| syn::Lit::new(token)) {
        Some(syn::Lit::Int(int)) if ["", "usize"].contains(&int.suffix()) => int.base10_parse(),
        _ => Err(syn::Error::new(span, "")),
    }
}

fn harmless_attributes(input: ParseStream<'_>) -> syn::Result<()> {
    while input.parse::<Option<Token![#]>>()?.is_some() {
        harmless_attribute(input)?;
    }
    Ok(())
}

/// What follows the `#` of an attribute that changes no code.
fn harmless_attribute(input: ParseStream<'_>) -> syn::Result<()> {
    let attribute;
    bracketed!(attribute in input);
    match attribute.parse::<Ident>()? {
        name if name == "rustfmt" => expect(&attribute, "::skip"),
        name if name == "doc" => {
            expect(&attribute, "=").and_then(|()| attribute.parse::<Literal>()).map(drop)
        }
        name if name == "allow" => attribute.parse::<proc_macro2::Group>().map(drop),
        name => Err(syn::Error::new(name.span(), "")),
    }
}

/// Takes the tokens of `code`.
fn expect(input: ParseStream<'_>, code: &str) -> syn::Result<()> {
    let wanted: TokenStream = code.parse().map_err(|_| input.error(""))?;
    wanted.into_iter().try_for_each(|wanted| same(&wanted, &input.parse()?))
}

fn same(wanted: &TokenTree, found: &TokenTree) -> syn::Result<()> {
    let is_same = match (wanted, found) {
        (TokenTree::Group(wanted), TokenTree::Group(found)) => {
            wanted
                .stream()
                .into_iter()
                .zip(found.stream())
                .try_for_each(|(wanted, found)| same(&wanted, &found))?;
            wanted.delimiter() == found.delimiter()
                && wanted.stream().into_iter().count() == found.stream().into_iter().count()
        }
        (TokenTree::Punct(wanted), TokenTree::Punct(found)) => {
            wanted.as_char() == found.as_char()
                && (wanted.spacing() == Spacing::Alone || found.spacing() == Spacing::Joint)
        }
        (TokenTree::Group(_), _) | (_, TokenTree::Group(_)) => false,
        _ => wanted.to_string() == found.to_string(),
    };
    if is_same { Ok(()) } else { Err(syn::Error::new(found.span(), "")) }
}
