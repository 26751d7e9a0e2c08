//! Notation in a string: lexing, and errors by line and column.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::{panic, thread};

use proc_macro2::{Span, TokenStream};

use super::cursor::{Lexed, Unlexed};
use super::parts::{self, Cut, Part};
use super::{Cursor, Parsed};
use crate::error::{Error, Place};
use crate::limits::{MAX_NOTATION_LEN, MAX_PART_TOKENS};

/// Room for the deepest nesting in an unoptimised build.
const STACK_SIZE: usize = 8 << 20;

thread_local! {
    /// A span counts from the start of its part. Like proc-macro2's own record, this is a thread's.
    static LEXED: RefCell<LexedParts> = RefCell::default();
}

#[derive(Default)]
struct LexedParts {
    /// A span in each part that has been lexed, and where that part starts.
    parts: Vec<(Span, Place)>,
    /// Where the first text that is no token lies.
    stopped: Option<usize>,
}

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
        let lexer = thread::Builder::new()
            .stack_size(STACK_SIZE)
            .spawn_scoped(scope, || lex(text.into(), MAX_PART_TOKENS, parse));
        let lexer = lexer.map_err(|error| {
            Error::new(format!("cannot start a thread to read notation: {error}"))
        })?;
        lexer.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// Where the token at `span` lies, in the text that [`parse_text`] is reading.
pub fn place_of(span: Span) -> Place {
    let start = LEXED.with_borrow(|LexedParts { parts, .. }| {
        Some(parts.iter().rfind(|(part, _)| part.join(span).is_some())?.1.clone())
    });
    let (start, within, bytes) = (start.unwrap_or(Place::START), span.start(), span.byte_range());
    Place {
        line: start.line + within.line.saturating_sub(1),
        column: within.column + if within.line == 1 { start.column } else { 1 },
        bytes: start.bytes.start + bytes.start..start.bytes.start + bytes.end,
    }
}

fn lex<T>(
    text: Rc<str>,
    most_tokens: usize,
    parse: impl FnOnce(Cursor) -> Parsed<T>,
) -> Result<T, Error> {
    let at = |start: usize, message: &dyn Fn(&str) -> String| {
        let rest = text.get(start..).unwrap_or_default();
        locate(&text, start..start + rest.chars().next().map_or(0, char::len_utf8), message(rest))
    };
    let Cut { parts, too_deep } =
        parts::cut(&text, most_tokens).map_err(|start| at(start, &lex_error))?;
    let parsed = parse(Cursor::lazy(unlexed(text.clone(), parts, Place::START), Span::call_site()));
    if let Some(start) = LEXED.with_borrow(|record| record.stopped) {
        return Err(at(start, &lex_error));
    }
    let parsed = parsed.map_err(|error| {
        // No token is empty, so an empty span is the end of the text.
        let end = text.trim_end().len();
        let range = Some(place_of(error.span).bytes).filter(|range| !range.is_empty());
        locate(&text, range.unwrap_or(end..end), error.message)
    })?;
    too_deep.map_or(Ok(parsed), |start| Err(at(start, &|_| Error::too_deep().message)))
}

/// `here` is any place that is not after the first part.
fn unlexed(text: Rc<str>, parts: Vec<Part>, mut here: Place) -> Unlexed {
    Box::new(parts.into_iter().map(move |part| {
        let mut go_to = |offset| {
            here = here.advanced(&text, offset);
            here.clone()
        };
        match part {
            Part::Short(range) => Lexed::Tokens(tokens(&text[range.clone()], go_to(range.start))),
            Part::Long { delimiter, open, close, inside } => {
                let (open, close) = (go_to(open), go_to(close));
                let inside = unlexed(text.clone(), inside, open.clone());
                // A bracket alone is no token, so a dot stands for it.
                let span = |place| first_span(&tokens(".", place)).unwrap_or_else(Span::call_site);
                Lexed::Group { delimiter, open: span(open), close: span(close), inside }
            }
        }
    }))
}

fn tokens(part: &str, start: Place) -> TokenStream {
    LEXED.with_borrow_mut(|record| match part.parse() {
        Ok(tokens) => {
            record.parts.extend(first_span(&tokens).map(|span| (span, start)));
            tokens
        }
        Err(error) => {
            let stopped = start.bytes.start + error.span().byte_range().start;
            record.stopped = Some(record.stopped.map_or(stopped, |other| other.min(stopped)));
            TokenStream::new()
        }
    })
}

fn first_span(tokens: &TokenStream) -> Option<Span> {
    tokens.clone().into_iter().next().map(|token| token.span())
}

/// The lexer says only where it stopped; `rest` is the text from there.
fn lex_error(rest: &str) -> String {
    match rest.trim_start_matches(['b', 'r']).chars().next() {
        Some(open @ ('(' | '[' | '{')) => format!("this `{open}` is never closed"),
        Some(close @ (')' | ']' | '}')) => {
            format!("this `{close}` does not match the bracket that is open")
        }
        Some('"' | '#') => "this string is not closed, or has a bad escape; `\\x80` and above \
                            need b\"…\", and b\"…\" holds only ASCII"
            .into(),
        Some('\'') => "write one character in single quotes, and a string in double quotes".into(),
        Some('/') => "this comment is never closed".into(),
        Some('0'..='9') => "this is not a number; write it as Rust would".into(),
        Some(other) => format!("{other:?} cannot stand outside a string"),
        None => "the text ends too early".into(),
    }
}

fn locate(text: &str, bytes: Range<usize>, message: String) -> Error {
    let start = Place::START.advanced(text, bytes.start);
    Error { message, place: Some(Place { bytes, ..start }) }
}

impl Place {
    const START: Self = Self { line: 1, column: 1, bytes: 0..0 };

    /// The place of `offset`, which is not before this one.
    fn advanced(&self, text: &str, offset: usize) -> Self {
        let passed = text.get(self.bytes.start..offset).unwrap_or_default();
        let (column, in_line) =
            passed.rsplit_once('\n').map_or((self.column, passed), |(_, last)| (1, last));
        Self {
            line: self.line + passed.matches('\n').count(),
            column: column + in_line.chars().count(),
            bytes: offset..offset,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::Parser;

    fn encode(text: &str, most_tokens: usize) -> Result<Vec<u8>, Error> {
        let encode = |tokens| Ok(Parser::for_text().stream(tokens)?.bytes);
        thread::scope(|scope| scope.spawn(|| lex(text.into(), most_tokens, encode)).join().unwrap())
    }

    /// Each kind of token, with what would mislead a reader that did not know it.
    const TRICKY: &str = r####"bundle(1, 2) { /* ( /* " */ ] */ "/a(\"" tags(",i") (-1, 1.5e-3, 2E+4f64, 0x1e, 1.,
        // ) "
        /// {
        '"', '(', '\'', '\\', b"]\\", r"\", r##"")"#"##, br#"}"#, "é)", [[1u8, [], size(3) b""], nil],
        blob(bundle { 9(), raw(hex("00 01")) }), rgba(1, 2, 3, 4)), "/é"(true,),
    }"####;

    #[test]
    fn the_size_of_the_parts_changes_neither_bytes_nor_the_place_of_a_mistake() {
        assert!(encode(TRICKY, usize::MAX).is_ok());
        let mut mistakes = 0;
        for (index, _) in TRICKY.match_indices([' ', ',']) {
            for extra in ["", " ? ", " word ", " 1x ", " \\ ", " ) "] {
                let text = format!("{}{extra}{}", &TRICKY[..index], &TRICKY[index..]);
                let whole = encode(&text, usize::MAX);
                mistakes += usize::from(whole.is_err());
                for most_tokens in [10, 11, 13, 17, 29] {
                    assert_eq!(encode(&text, most_tokens), whole, "by {most_tokens}: {text}");
                }
            }
        }
        assert!(mistakes > 200, "{mistakes}");
    }
}
