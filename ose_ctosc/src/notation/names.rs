//! The grammar of names, `concat` and `len`, which only case files have.

use proc_macro2::Delimiter;

use super::{Cursor, Outside, Parsed, Parser, SyntaxError};
use crate::names::{Kind, Scalar};
use crate::tree::{Arg, Body, Bytes, Expression, Irregular, Item, Packet, SizeWord, Text, Value};

/// The notation's words that take no parentheses, or that follow a value.
const KEYWORDS: [&str; 10] =
    ["bundle", "sized", "pad", "tags", "none", "immediate", "true", "false", "nil", "impulse"];

/// The notation's other words. A name may be one of them, except before a parenthesis.
const FUNCTIONS: [&str; 15] = [
    "size",
    "raw",
    "string",
    "symbol",
    "blob",
    "hex",
    "zeros",
    "concat",
    "len",
    "time",
    "rgba",
    "midi",
    "f32_bits",
    "f64_bits",
    "char_bits",
];

/// Whether the notation has a meaning of its own for `word`, so that it cannot be a name.
pub fn is_reserved(word: &str) -> bool {
    KEYWORDS.contains(&word)
}

impl Parser<'_> {
    pub(super) fn has_names(&self) -> bool {
        matches!(self.outside, Outside::Names(_))
    }

    /// The kind of the next token, if it is a name.
    pub fn peek_name(&self, tokens: &Cursor) -> Option<Kind> {
        self.name_at(tokens, 0)
    }

    fn name_at(&self, tokens: &Cursor, index: usize) -> Option<Kind> {
        let (Outside::Names(kind_of), Some(word)) = (self.outside, tokens.word_at(index)) else {
            return None;
        };
        kind_of(word).filter(|_| !(FUNCTIONS.contains(&word) && tokens.has_operands_at(index + 1)))
    }

    /// A name, `concat(…)` or `len(…)`, if one is next. It is an error unless its kind `fits` the
    /// place, for which `expected` has the words.
    pub(super) fn expression(
        &mut self,
        tokens: &mut Cursor,
        expected: &str,
        fits: impl Fn(Kind) -> bool,
    ) -> Parsed<Option<(Expression, Kind)>> {
        let span = tokens.span();
        let (expression, kind) = match (self.peek_name(tokens), tokens.peek_word()) {
            (Some(kind), _) => (Expression::Name(tokens.word().unwrap_or_default()), kind),
            (None, Some("concat")) if self.has_names() => {
                self.nested(span, |parser| parser.concat(tokens))?
            }
            (None, Some("len")) if self.has_names() => {
                self.nested(span, |parser| parser.len(tokens))?
            }
            _ => return Ok(None),
        };
        if !fits(kind) {
            return Err(SyntaxError::new(span, format!("this is {kind}; expected {expected}")));
        }
        Ok(Some((expression, kind)))
    }

    fn concat(&mut self, tokens: &mut Cursor) -> Parsed<(Expression, Kind)> {
        const USAGE: &str = "expected two or more strings, or blobs, as in `concat(a, \"b\")`";
        let span = tokens.span();
        tokens.word();
        let operands = tokens.enter(Delimiter::Parenthesis).ok_or_else(|| tokens.error(USAGE))?;
        let mut joined = None;
        let parts = operands.list("operands", |tokens| {
            let span = tokens.span();
            let (part, kind) = self.kinded_argument(tokens)?;
            joined = joined.unwrap_or(kind).join(kind);
            match joined {
                Some(kind) if kind.is_text() || kind == Kind::Blob => Ok(part),
                _ => Err(SyntaxError::new(span, format!("this is {kind}; {USAGE}"))),
            }
        })?;
        match joined.filter(|_| parts.len() > 1) {
            Some(kind) => Ok((Expression::Concat(parts), kind)),
            None => Err(SyntaxError::new(span, USAGE)),
        }
    }

    fn len(&mut self, tokens: &mut Cursor) -> Parsed<(Expression, Kind)> {
        tokens.word();
        tokens.operand("len(a)", |tokens| {
            let has_len = |kind: Kind| {
                kind.is_text() || kind.is_packet() || matches!(kind, Kind::Blob | Kind::Elements)
            };
            let item = self.item_of(tokens, "a string, a blob, a packet or elements", has_len)?;
            Ok((Expression::Len(item), Kind::INT))
        })
    }

    /// Any one value: a packet, an argument or a name.
    pub fn item(&mut self, tokens: &mut Cursor) -> Parsed<(Item, Kind)> {
        if self.peek_name(tokens) == Some(Kind::Elements) {
            let elements = named(tokens.word().unwrap_or_default());
            return Ok((Item::Packet(elements), Kind::Elements));
        }
        if !self.at_whole_packet(tokens) {
            return self.kinded_argument(tokens).map(|(arg, kind)| (Item::Argument(arg), kind));
        }
        let of_name = self.peek_name(tokens).filter(|kind| kind.is_packet());
        let packet = self.packet(tokens)?;
        let kind = of_name.unwrap_or(match packet.body {
            Body::Message(_) => Kind::Message,
            Body::Bundle(_) => Kind::Bundle,
            Body::Verbatim(_) | Body::Named(_) => Kind::Element,
        });
        Ok((Item::Packet(packet), kind))
    }

    /// A value whose kind `fits` its place, for which `expected` has the words.
    pub fn item_of(
        &mut self,
        tokens: &mut Cursor,
        expected: &str,
        fits: impl Fn(Kind) -> bool,
    ) -> Parsed<Item> {
        let span = tokens.span();
        match self.item(tokens)? {
            (item, kind) if fits(kind) => Ok(item),
            (_, kind) => {
                Err(SyntaxError::new(span, format!("this is {kind}; expected {expected}")))
            }
        }
    }

    pub(super) fn operand(&mut self, tokens: &mut Cursor) -> Parsed<(Arg, Kind)> {
        let of_name = self.peek_name(tokens);
        let arg = self.modified_value(tokens)?;
        let kind = match (&arg.value, arg.as_irregular()) {
            (Value::Int(_), _) | (_, Some(Irregular::Computed(Expression::Len(_)))) => Kind::INT,
            (Value::Long(_), _) => Kind::Scalar(Scalar::I64),
            (Value::Float(_), _) => Kind::FLOAT,
            (Value::Double(_), _) => Kind::Scalar(Scalar::F64),
            (Value::U8(_), _) => Kind::Scalar(Scalar::U8),
            (Value::U32(_), _) => Kind::Scalar(Scalar::U32),
            (Value::U64(_), _) => Kind::Scalar(Scalar::U64),
            (Value::Char(_), _) => Kind::Scalar(Scalar::Char),
            (Value::Bool(_), _) => Kind::Scalar(Scalar::Bool),
            (Value::String(_), _) => Kind::String,
            (Value::Blob(_), _) => Kind::Blob,
            _ => of_name.unwrap_or(Kind::Argument),
        };
        Ok((arg, kind))
    }

    /// Whether a packet is next, where an argument could be too. `"/a"(1)` is one, and `"/a"` is not.
    fn at_whole_packet(&self, tokens: &Cursor) -> bool {
        let after_call = |index: usize, word| {
            let is_call = tokens.word_at(index) == Some(word) && tokens.has_operands_at(index + 1);
            index + 2 * usize::from(is_call)
        };
        let start = after_call(0, "size");
        let after_address = match (self.name_at(tokens, start), tokens.word_at(start)) {
            (Some(kind), _) if kind.is_packet() => return true,
            (None, Some("bundle" | "sized" | "raw")) => return true,
            (None, Some(word @ ("string" | "concat"))) => after_call(start, word),
            (None, Some(_)) => return false,
            _ => start + 1,
        };
        let end = after_call(after_address, "pad");
        tokens.has_operands_at(end) || tokens.word_at(end) == Some("tags")
    }
}

pub(super) fn named(name: String) -> Packet {
    Packet { size: SizeWord::AsUsual, body: Body::Named(name) }
}

/// A string or a blob keeps its type in the tree, so that a modifier can apply to it.
pub(super) fn computed(expression: Expression, kind: Kind) -> Arg {
    let bytes = |expression| Bytes::Computed(Box::new(expression));
    match kind {
        Kind::String | Kind::Address => Arg::flat(Value::String(Text::new(bytes(expression)))),
        Kind::Blob => Arg::packet(Packet::verbatim(bytes(expression))),
        _ => Arg::irregular(Irregular::Computed(expression)),
    }
}
