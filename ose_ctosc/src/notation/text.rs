//! Notation in a string: lexing, and errors by line and column.

use std::ops::Range;
use std::{panic, thread};

use proc_macro2::{Span, TokenStream};

use super::{Cursor, Parsed};
use crate::error::{Error, Place};
use crate::limits::MAX_NOTATION_LEN;

/// Room for the deepest nesting in an unoptimised build.
const STACK_SIZE: usize = 8 << 20;

/// Lexes `text` as rustc would a source file, and runs `parse` on its tokens.
pub fn parse_text<T: Send>(
    text: &str,
    parse: impl FnOnce(Cursor) -> Parsed<T> + Send,
) -> Result<T, Error> {
    if text.len() > MAX_NOTATION_LEN {
        return Err(Error::new(format!(
            "the notation passes the limit of {} MiB",
            MAX_NOTATION_LEN >> 20
        )));
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n");
    // It ends no comment, so it could hide all that follows.
    if let Some(start) = text.find('\r') {
        let message = "a carriage return stands alone; save the text with LF or CRLF line ends";
        return Err(locate(&text, start..start + 1, message.into()));
    }
    // proc-macro2 keeps a copy of all that a thread has lexed until the thread ends.
    thread::scope(|scope| {
        let lexer =
            thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, || lex(&text, parse));
        let lexer = lexer.map_err(|error| {
            Error::new(format!("cannot start a thread to read notation: {error}"))
        })?;
        lexer.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

fn lex<T>(text: &str, parse: impl FnOnce(Cursor) -> Parsed<T>) -> Result<T, Error> {
    let tokens = text.parse::<TokenStream>().map_err(|error| {
        let start = error.span().byte_range().start;
        let rest = text.get(start..).unwrap_or_default();
        locate(text, start..start + rest.chars().next().map_or(0, char::len_utf8), lex_error(rest))
    })?;
    parse(Cursor::new(tokens, Span::call_site())).map_err(|error| {
        // No token is empty, so an empty span is the end of the text.
        let end = text.trim_end().len();
        let range = Some(error.span.byte_range()).filter(|range| !range.is_empty());
        locate(text, range.unwrap_or(end..end), error.message)
    })
}

/// The lexer says only where it stopped; `rest` is the text from there.
fn lex_error(rest: &str) -> String {
    match rest.trim_start_matches(['b', 'r']).chars().next() {
        Some(open @ ('(' | '[' | '{')) => format!("this `{open}` is never closed"),
        Some(close @ (')' | ']' | '}')) => {
            format!("this `{close}` does not match the bracket that is open")
        }
        Some('"' | '#') => {
            "this string is not closed, or has a bad escape; `\\x80` and above need \
                            b\"…\", and b\"…\" holds only ASCII"
                .into()
        }
        Some('\'') => "write one character in single quotes, and a string in double quotes".into(),
        Some('/') => "this comment is never closed".into(),
        Some('0'..='9') => "this is not a number; write it as Rust would".into(),
        Some(other) => format!("{other:?} cannot stand outside a string"),
        None => "the text ends too early".into(),
    }
}

fn locate(text: &str, bytes: Range<usize>, message: String) -> Error {
    let before = text.get(..bytes.start).unwrap_or_default();
    let line = before.matches('\n').count() + 1;
    let column = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
    Error { message, place: Some(Place { line, column, bytes }) }
}
