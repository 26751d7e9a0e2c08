//! The grammar of arguments.

use proc_macro2::{Delimiter, Group, Span};

use super::holes::with_holes;
use super::literal::out_of_range;
use super::names::computed;
use super::strings::{BYTES_WORDS, without_nul};
use super::{Cursor, HoleKind, Literal, Parsed, Parser, SyntaxError};
use crate::names::{Kind, Scalar};
use crate::tree::{Arg, Bytes, HoleSlot, Irregular, Packet, Text, Value};

impl Parser<'_> {
    pub(super) fn argument(&mut self, tokens: &mut Cursor) -> Parsed<Arg> {
        if self.has_names() {
            Ok(self.kinded_argument(tokens)?.0)
        } else {
            self.modified_value(tokens)
        }
    }

    pub(super) fn modified_value(&mut self, tokens: &mut Cursor) -> Parsed<Arg> {
        let size_span = tokens.span();
        let size = self.forced_size(tokens)?;
        let mut arg = self.value(tokens)?;
        if let Some(size) = size {
            arg = used_well(arg.sized_as(size), size_span)?;
        }
        let pad_span = tokens.span();
        match self.pad(tokens)? {
            Some(pad) => used_well(arg.padded_with(pad), pad_span),
            None => Ok(arg),
        }
    }

    fn value(&mut self, tokens: &mut Cursor) -> Parsed<Arg> {
        let span = tokens.span();
        if let Some(literal) = tokens.literal()? {
            if self.is_macro() && "+*/<>|&".chars().any(|operator| tokens.eat(operator)) {
                return Err(SyntaxError::new(
                    span,
                    "a Rust expression needs its type, as in `i32(1 + 2)`",
                ));
            }
            return from_literal(literal, span);
        }
        if let Some(items) = tokens.enter(Delimiter::Bracket) {
            let items =
                self.nested(span, |parser| items.list("items", |tokens| parser.argument(tokens)))?;
            return Ok(Arg::array(items));
        }
        let fits = |kind: Kind| kind.is_argument() || kind == Kind::Arguments;
        if let Some((expression, kind)) =
            self.expression(tokens, "an argument; `blob(…)` holds a packet", fits)?
        {
            return Ok(computed(expression, kind));
        }
        match tokens.peek_word() {
            Some("string" | "str") => Ok(string(self.text(tokens, "a string")?)),
            Some(word) if BYTES_WORDS.contains(&word) => Ok(blob(self.bytes(tokens)?)),
            _ => match tokens.word() {
                Some(word) => self.named_value(tokens, &word, span),
                None => Err(tokens
                    .error("expected an argument, such as `1`, `1.5`, `\"text\"` or `b\"bytes\"`")),
            },
        }
    }

    /// The value that starts with `word`, which has been read.
    fn named_value(&mut self, tokens: &mut Cursor, word: &str, span: Span) -> Parsed<Arg> {
        match word {
            "true" => Ok(true.into()),
            "false" => Ok(false.into()),
            "nil" => Ok(Arg::nil()),
            "impulse" => Ok(Arg::impulse()),
            "f32_bits" => self.unsigned(tokens, "f32_bits(0x7fc00000)", Scalar::U32, |[bits]| {
                Value::Float(f32::from_bits(bits as u32))
            }),
            "f64_bits" => {
                self.unsigned(tokens, "f64_bits(0x7ff8000000000000)", Scalar::U64, |[bits]| {
                    Value::Double(f64::from_bits(bits))
                })
            }
            "char_bits" => self.unsigned(tokens, "char_bits(0x41)", Scalar::U32, |[bits]| {
                Value::Char(bits as u32)
            }),
            "rgba" => self.unsigned(tokens, "rgba(red, green, blue, alpha)", Scalar::U8, |bytes| {
                Value::Rgba(bytes.map(|byte| byte as u8))
            }),
            "midi" => {
                self.unsigned(tokens, "midi(port, status, data1, data2)", Scalar::U8, |bytes| {
                    Value::Midi(bytes.map(|byte| byte as u8))
                })
            }
            "time" => self.time(&tokens.operands("time(seconds, fraction)")?, "time"),
            "symbol" => {
                let text =
                    tokens.operand("symbol(\"x\")", |tokens| self.text(tokens, "a string"))?;
                Ok(Arg::flat(Value::Symbol(Text::new(text))))
            }
            "blob" => tokens
                .operand("blob(bundle { … })", |tokens| self.blob_contents(tokens))
                .map(Arg::packet),
            "raw" => {
                let bytes = tokens.operand("raw(b\"…\")", |tokens| self.bytes(tokens))?;
                Ok(Arg::irregular(Irregular::Raw(bytes)))
            }
            "bool" => {
                let hole = self.hole(tokens, word, span, HoleKind::Scalar(Scalar::Bool))?;
                Ok(Arg::irregular(Irregular::Flag(hole)))
            }
            _ => self.scalar_hole(tokens, word, span),
        }
    }

    fn unsigned<const N: usize>(
        &mut self,
        tokens: &mut Cursor,
        usage: &str,
        scalar: Scalar,
        value: fn([u64; N]) -> Value,
    ) -> Parsed<Arg> {
        self.unsigned_operands(&tokens.operands(usage)?, usage, scalar, value)
    }

    fn scalar_hole(&mut self, tokens: &mut Cursor, word: &str, span: Span) -> Parsed<Arg> {
        let (scalar, value) = match word {
            "i32" => (Scalar::I32, Value::Int(0)),
            "i64" => (Scalar::I64, Value::Long(0)),
            "u8" => (Scalar::U8, Value::U8(0)),
            "u32" => (Scalar::U32, Value::U32(0)),
            "u64" => (Scalar::U64, Value::U64(0)),
            "f32" => (Scalar::F32, Value::Float(0.0)),
            "f64" => (Scalar::F64, Value::Double(0.0)),
            "char" => (Scalar::Char, Value::Char(0)),
            _ => {
                return Err(SyntaxError::new(
                    span,
                    format!("unknown word `{word}`; {}", self.advice_for(word)),
                ));
            }
        };
        if self.is_macro() && tokens.eat(':') {
            return Err(SyntaxError::new(
                span,
                format!("a Rust value needs its type, as in `{word}({word}::MAX)`"),
            ));
        }
        let hole = self.hole(tokens, word, span, HoleKind::Scalar(scalar))?;
        // A `u8` is the last byte of its word.
        let offset = scalar.width().next_multiple_of(4) - scalar.width();
        Ok(with_holes(value, vec![HoleSlot { offset, hole }]))
    }

    fn advice_for(&self, word: &str) -> String {
        let instead = match word.to_ascii_lowercase().as_str() {
            "true" | "t" => "`true`",
            "false" | "f" => "`false`",
            "nil" | "null" | "none" => "`nil`",
            "impulse" | "bang" | "infinitum" => "`impulse`",
            "nan" => "`f32_bits(0x7fc00000)`",
            "inf" | "infinity" => "`f32_bits(0x7f800000)`, or `impulse` for the tag I",
            "immediate" | "timetag" => "`time(immediate)` or `time(seconds, fraction)`",
            "bundle" => "`blob(bundle { … })`",
            "packet" => "`blob(packet(…))`",
            "int" | "float" if self.is_macro() => "`i32(…)` or `f32(…)`",
            "int" | "float" => "the number itself",
            _ if self.is_macro() => {
                return format!(
                    "a Rust value needs its type, as in `i32({word})`, `f32({word})` or, for a constant, `str({word})`"
                );
            }
            _ if self.has_names() => {
                return format!(
                    "give the name with `let`, `for` or `any` first, or write `\"{word}\"` for a string"
                );
            }
            _ => return format!("write `\"{word}\"` for a string"),
        };
        format!("write {instead}")
    }

    /// `(immediate)` or `(seconds, fraction)`, after `word`.
    pub(super) fn time(&mut self, operands: &Group, word: &str) -> Parsed<Arg> {
        let mut tokens = Cursor::new(operands.stream(), operands.span_close());
        if tokens.eat_word("immediate")
            && (tokens.is_empty() || tokens.eat(',') && tokens.is_empty())
        {
            return Ok(Arg::time(0, 1));
        }
        let usage = format!("{word}(immediate)` or `{word}(seconds, fraction)");
        self.unsigned_operands(operands, &usage, Scalar::U32, |[seconds, fraction]| {
            Value::Time(seconds as u32, fraction as u32)
        })
    }

    /// *Bytes* or a packet: what `blob(…)` takes.
    pub fn blob_contents(&mut self, tokens: &mut Cursor) -> Parsed<Packet> {
        let is_bytes = match self.peek_name(tokens) {
            Some(kind) => !kind.is_packet() && !tokens.has_operands_at(1),
            None if tokens.peek_word() == Some("concat") => {
                self.has_names() && !tokens.has_operands_at(2)
            }
            None => tokens.peek_word().is_some_and(|word| BYTES_WORDS.contains(&word)),
        };
        if is_bytes || tokens.at_byte_string() {
            return Ok(Packet::verbatim(self.bytes(tokens)?));
        }
        if tokens.is_one_literal() {
            return Err(
                tokens.error("expected bytes or a packet; write `b\"…\"` for the bytes of a text")
            );
        }
        if !self.at_packet(tokens) {
            let constant = if self.is_macro() { ", `bytes(CONSTANT)`" } else { "" };
            return Err(tokens.error(format!(
                "expected `b\"…\"`, `hex(\"…\")`, `zeros(N)`{constant} or a packet"
            )));
        }
        // A bundle counts its own level.
        match tokens.peek_word() {
            Some("bundle") => self.packet(tokens),
            _ => self.nested(tokens.span(), |parser| parser.packet(tokens)),
        }
    }
}

impl Arg {
    pub(super) fn decides_its_tag(&self) -> bool {
        match &self.value {
            Value::Array(items) => items.iter().any(Self::decides_its_tag),
            _ => matches!(self.as_irregular(), Some(Irregular::Flag(_))),
        }
    }
}

fn from_literal(literal: Literal, span: Span) -> Parsed<Arg> {
    Ok(match literal {
        Literal::Int(int) => {
            i32::try_from(int).map_err(|_| SyntaxError::new(span, out_of_range(int, "i32")))?.into()
        }
        Literal::I32(int) => int.into(),
        Literal::I64(int) => int.into(),
        Literal::U8(int) => int.into(),
        Literal::U32(int) => int.into(),
        Literal::U64(int) => int.into(),
        Literal::F32(float) => float.into(),
        Literal::F64(float) => float.into(),
        Literal::Char(character) => character.into(),
        Literal::Text(text) => string(without_nul(Bytes::Literal(text.into_bytes()), span)?),
        Literal::Bytes(bytes) => blob(Bytes::Literal(bytes)),
    })
}

fn string(bytes: Bytes) -> Arg {
    Arg::flat(Value::String(Text::new(bytes)))
}

fn blob(bytes: Bytes) -> Arg {
    Arg::packet(Packet::verbatim(bytes))
}

fn used_well(arg: Arg, modifier: Span) -> Parsed<Arg> {
    match arg.as_irregular() {
        Some(Irregular::Misuse(why)) => Err(SyntaxError::new(modifier, *why)),
        _ => Ok(arg),
    }
}
