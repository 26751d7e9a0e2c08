//! Places in `osc!` that Rust values fill.

use proc_macro2::{Group, Span, TokenStream, TokenTree};

use super::{Cursor, Literal, Outside, Parsed, Parser, SyntaxError};
use crate::names::Scalar;
use crate::tree::{Arg, HoleId, HoleSlot, Irregular, Value};

/// A Rust expression in `osc!`.
#[derive(Debug)]
pub struct Hole {
    /// What it must be.
    pub kind: HoleKind,
    /// As it was written.
    pub expression: TokenStream,
    /// Its first token.
    pub span: Span,
}

/// What a hole takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HoleKind {
    /// Any expression of this type.
    Scalar(Scalar),
    /// A `&str` constant.
    Str,
    /// A constant array or slice of bytes.
    Bytes,
    /// The same, as the text of a string, so with no NUL.
    TextBytes,
}

impl Parser<'_> {
    /// The hole `word(EXPRESSION)`, whose word at `span` has been read.
    pub(super) fn hole(
        &mut self,
        tokens: &mut Cursor,
        word: &str,
        span: Span,
        kind: HoleKind,
    ) -> Parsed<HoleId> {
        if !self.is_macro() {
            let message = format!(
                "`{word}(…)` takes a Rust value, so it works only in `osc!`; write the value itself"
            );
            return Err(SyntaxError::new(span, message));
        }
        let operands = tokens.operands(&format!("{word}(VALUE)"))?;
        match <[_; 1]>::try_from(self.split(&operands)?) {
            Ok([expression]) => Ok(self.add_hole(kind, expression)),
            Err(none) if none.is_empty() => {
                Err(SyntaxError::new(operands.span(), "expected a Rust value"))
            }
            Err(_) => Err(SyntaxError::new(operands.span(), "expected one Rust value")),
        }
    }

    fn add_hole(&mut self, kind: HoleKind, expression: TokenStream) -> HoleId {
        self.holes.push(Hole { kind, span: first_span(&expression), expression });
        HoleId(self.holes.len() - 1)
    }

    pub(super) fn mark_as_text(&mut self, HoleId(index): HoleId) {
        self.holes[index].kind = HoleKind::TextBytes;
    }

    /// The operands between commas. Only in the macro can an operand have a comma of its own.
    fn split(&self, operands: &Group) -> Parsed<Vec<TokenStream>> {
        if let Outside::Rust(split) = self.outside {
            return split(operands.stream());
        }
        let trees: Vec<_> = operands.stream().into_iter().collect();
        let is_comma = |tree: &_| matches!(tree, TokenTree::Punct(punct) if punct.as_char() == ',');
        let mut operands: Vec<TokenStream> =
            trees.split(is_comma).map(|trees| trees.iter().cloned().collect()).collect();
        operands.pop_if(|last| last.is_empty());
        Ok(operands)
    }

    /// The value of `usage`, such as `time(seconds, fraction)`: `N` unsigned integers of one type,
    /// from which `value` makes it. Each is a literal or, in the macro, an expression.
    pub(super) fn unsigned_operands<const N: usize>(
        &mut self,
        operands: &Group,
        usage: &str,
        scalar: Scalar,
        value: fn([u64; N]) -> Value,
    ) -> Parsed<Arg> {
        let expressions = self.split(operands)?;
        if expressions.len() != N || expressions.iter().any(TokenStream::is_empty) {
            return Err(SyntaxError::new(operands.span(), format!("expected `{usage}`")));
        }

        let (mut ints, mut slots) = ([0; N], Vec::new());
        for (index, expression) in expressions.into_iter().enumerate() {
            let mut tokens = Cursor::new(expression.clone(), first_span(&expression));
            if self.is_macro() && !tokens.is_one_literal() {
                let hole = self.add_hole(HoleKind::Scalar(scalar), expression);
                slots.push(HoleSlot { offset: index * scalar.width(), hole });
                continue;
            }
            let (span, literal) = (tokens.span(), tokens.literal()?);
            let range = 0..=(1 << (8 * scalar.width())) - 1;
            ints[index] =
                Literal::int_in(literal.filter(|_| tokens.is_empty()), range, span)? as u64;
        }
        Ok(with_holes(value(ints), slots))
    }
}

/// `value`, with the bytes at `slots` left to Rust.
pub(super) fn with_holes(value: Value, slots: Vec<HoleSlot>) -> Arg {
    if slots.is_empty() {
        Arg::flat(value)
    } else {
        Arg::irregular(Irregular::WithHoles { value, slots })
    }
}

fn first_span(tokens: &TokenStream) -> Span {
    tokens.clone().into_iter().next().map_or_else(Span::call_site, |first| first.span())
}
