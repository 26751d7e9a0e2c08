//! The grammar of bytes, strings and their padding.

use super::names::computed;
use super::{Cursor, HoleKind, Literal, Parsed, Parser, SyntaxError};
use crate::limits::MAX_PACKET_LEN;
use crate::names::Kind;
use crate::tree::{Bytes, Expression, Text};

pub(super) const BYTES_WORDS: [&str; 3] = ["hex", "zeros", "bytes"];

impl Parser<'_> {
    /// `b"…"`, `hex("…")`, `zeros(N)` or `bytes(C)`.
    pub(super) fn bytes(&mut self, tokens: &mut Cursor) -> Parsed<Bytes> {
        let span = tokens.span();
        let fits = |kind: Kind| kind.is_text() || kind == Kind::Blob;
        if let Some((expression, _)) = self.expression(tokens, "a blob or a string", fits)? {
            Ok(Bytes::Computed(Box::new(expression)))
        } else if tokens.eat_word("hex") {
            tokens.operand("hex(\"01 02\")", |tokens| {
                let span = tokens.span();
                let digits = tokens.string("hex digits, as in `hex(\"01 02\")`")?;
                hex(&digits, span).map(Bytes::Literal)
            })
        } else if tokens.eat_word("zeros") {
            tokens.operand("zeros(4)", |tokens| {
                Ok(match self.expression(tokens, "an int", |kind| kind == Kind::INT)? {
                    Some((count, kind)) => {
                        Bytes::Computed(Box::new(Expression::Zeros(computed(count, kind))))
                    }
                    None => Bytes::Zeros(tokens.int_in(0..=MAX_PACKET_LEN as i128)? as usize),
                })
            })
        } else if tokens.eat_word("bytes") {
            self.hole(tokens, "bytes", span, HoleKind::Bytes).map(Bytes::Constant)
        } else if let Some(Literal::Bytes(bytes)) = tokens.literal()? {
            Ok(Bytes::Literal(bytes))
        } else {
            Err(SyntaxError::new(span, "expected bytes: `b\"…\"`, `hex(\"…\")` or `zeros(N)`"))
        }
    }

    /// `"…"`, `string(BYTES)` or `str(C)`. `expected` names what belongs here, for the error.
    pub(super) fn text(&mut self, tokens: &mut Cursor, expected: &str) -> Parsed<Bytes> {
        let span = tokens.span();
        let bytes =
            if let Some((expression, _)) = self.expression(tokens, expected, Kind::is_text)? {
                Bytes::Computed(Box::new(expression))
            } else if tokens.eat_word("string") {
                let bytes = tokens.operand("string(b\"\\xff\")", |tokens| self.bytes(tokens))?;
                if let Bytes::Constant(hole) = bytes {
                    self.mark_as_text(hole);
                }
                bytes
            } else if tokens.eat_word("str") {
                Bytes::Constant(self.hole(tokens, "str", span, HoleKind::Str)?)
            } else if let Some(word) = tokens.peek_word().filter(|_| self.has_names()) {
                return Err(tokens.error(format!("there is no name `{word}`; expected {expected}")));
            } else {
                Bytes::Literal(tokens.string(expected)?.into_bytes())
            };
        without_nul(bytes, span)
    }

    pub(super) fn padded_text(&mut self, tokens: &mut Cursor, expected: &str) -> Parsed<Text> {
        Ok(Text { bytes: self.text(tokens, expected)?, pad: self.pad(tokens)?.map(Box::new) })
    }

    /// `pad(BYTES)`, if it is next.
    pub(super) fn pad(&mut self, tokens: &mut Cursor) -> Parsed<Option<Bytes>> {
        tokens
            .eat_word("pad")
            .then(|| tokens.operand("pad(b\"\\0x\")", |tokens| self.bytes(tokens)))
            .transpose()
    }
}

pub(super) fn without_nul(bytes: Bytes, span: proc_macro2::Span) -> Parsed<Bytes> {
    match &bytes {
        Bytes::Literal(text) if !text.contains(&0) => Ok(bytes),
        Bytes::Zeros(0) | Bytes::Constant(_) | Bytes::Computed(_) => Ok(bytes),
        _ => Err(SyntaxError::new(
            span,
            "a NUL would end this string; write a blob, or put what follows the text in `pad(…)`",
        )),
    }
}

impl Cursor {
    /// A string literal. `expected` names what belongs here, for the error.
    pub fn string(&mut self, expected: &str) -> Parsed<String> {
        let span = self.span();
        match self.literal()? {
            Some(Literal::Text(text)) => Ok(text),
            _ => Err(SyntaxError::new(span, format!("expected {expected}"))),
        }
    }

    /// An integer literal in `range`.
    pub fn int_in(&mut self, range: std::ops::RangeInclusive<i128>) -> Parsed<i128> {
        let span = self.span();
        Literal::int_in(self.literal()?, range, span)
    }
}

/// Pairs of hex digits, with white space allowed between pairs.
fn hex(text: &str, span: proc_macro2::Span) -> Parsed<Vec<u8>> {
    let refuse = |why: &str| SyntaxError::new(span, format!("{why}; write pairs, as in \"01 ff\""));
    let mut bytes = Vec::with_capacity(text.len() / 2);
    for run in text.split_whitespace() {
        let mut digits = run.chars().map(|digit| {
            digit.to_digit(16).ok_or_else(|| refuse(&format!("{digit:?} is not a hex digit")))
        });
        while let Some(high) = digits.next().transpose()? {
            let low = digits.next().ok_or_else(|| refuse("a byte has only one hex digit"))??;
            bytes.push((high * 16 + low) as u8);
        }
    }
    Ok(bytes)
}
