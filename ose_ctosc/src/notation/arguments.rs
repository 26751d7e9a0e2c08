//! The grammar of arguments.

use proc_macro2::{Delimiter, Group, Span};

use super::holes::fill;
use super::literal::out_of_range;
use super::strings::{BYTES_WORDS, without_nul};
use super::{Cursor, HoleKind, Literal, Parsed, Parser, Scalar, SyntaxError};
use crate::argument::{Arg, Fixed, Value};
use crate::packet::{Bytes, Packet};

impl Parser {
    pub(super) fn argument(&mut self, tokens: &mut Cursor) -> Parsed<Arg> {
        let size_span = tokens.span();
        let size = tokens.forced_size()?;
        let mut arg = self.value(tokens)?;
        if let Some(size) = size {
            arg = used_well(arg.size(size), size_span)?;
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
            if self.holes.is_some() && "+*/<>|&".chars().any(|operator| tokens.eat(operator)) {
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
        match tokens.peek_word() {
            Some("string" | "str") => Ok(text(b's', self.text(tokens, "a string")?)),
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
        let mut unsigned = |usage, tag, scalar, count| {
            let fixed =
                self.unsigned_operands(&tokens.operands(usage)?, usage, tag, scalar, count)?;
            Ok(Arg::flat(Value::Fixed(fixed)))
        };
        match word {
            "true" => Ok(true.into()),
            "false" => Ok(false.into()),
            "nil" => Ok(Arg::nil()),
            "impulse" => Ok(Arg::impulse()),
            "f32_bits" => unsigned("f32_bits(0x7fc00000)", b'f', Scalar::U32, 1),
            "f64_bits" => unsigned("f64_bits(0x7ff8000000000000)", b'd', Scalar::U64, 1),
            "char_bits" => unsigned("char_bits(0x41)", b'c', Scalar::U32, 1),
            "rgba" => unsigned("rgba(red, green, blue, alpha)", b'r', Scalar::U8, 4),
            "midi" => unsigned("midi(port, status, data1, data2)", b'm', Scalar::U8, 4),
            "time" => self.time(&tokens.operands("time(seconds, fraction)")?, "time"),
            "symbol" => Ok(text(
                b'S',
                tokens.operand("symbol(\"x\")", |tokens| self.text(tokens, "a string"))?,
            )),
            "blob" => tokens
                .operand("blob(bundle { … })", |tokens| self.blob_contents(tokens))
                .map(Arg::packet),
            "raw" => Ok(Arg::flat(Value::Raw(
                tokens.operand("raw(b\"…\")", |tokens| self.bytes(tokens))?,
            ))),
            "bool" => Ok(Arg::flat(Value::Flag(self.hole(
                tokens,
                word,
                span,
                HoleKind::Scalar(Scalar::Bool),
            )?))),
            _ => self.scalar_hole(tokens, word, span),
        }
    }

    fn scalar_hole(&mut self, tokens: &mut Cursor, word: &str, span: Span) -> Parsed<Arg> {
        let (scalar, mut fixed) = match word {
            "i32" => (Scalar::I32, Fixed::new(b'i', &[])),
            "i64" => (Scalar::I64, Fixed::new(b'h', &[])),
            "u8" => (Scalar::U8, Fixed::new(b'C', &[0; 3])),
            "u32" => (Scalar::U32, Fixed::new(b'k', &[])),
            "u64" => (Scalar::U64, Fixed::new(b'H', &[])),
            "f32" => (Scalar::F32, Fixed::new(b'f', &[])),
            "f64" => (Scalar::F64, Fixed::new(b'd', &[])),
            "char" => (Scalar::Char, Fixed::new(b'c', &[])),
            _ => {
                return Err(SyntaxError::new(
                    span,
                    format!("unknown word `{word}`; {}", self.advice_for(word)),
                ));
            }
        };
        if self.holes.is_some() && tokens.eat(':') {
            return Err(SyntaxError::new(
                span,
                format!("a Rust value needs its type, as in `{word}({word}::MAX)`"),
            ));
        }
        fill(&mut fixed, scalar, self.hole(tokens, word, span, HoleKind::Scalar(scalar))?);
        Ok(Arg::flat(Value::Fixed(fixed)))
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
            "int" | "float" if self.holes.is_some() => "`i32(…)` or `f32(…)`",
            "int" | "float" => "the number itself",
            _ if self.holes.is_some() => {
                return format!(
                    "a Rust value needs its type, as in `i32({word})`, `f32({word})` or, for a constant, `str({word})`"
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
        Ok(Arg::flat(Value::Fixed(self.unsigned_operands(
            operands,
            &usage,
            b't',
            Scalar::U32,
            2,
        )?)))
    }

    pub(super) fn blob_contents(&mut self, tokens: &mut Cursor) -> Parsed<Packet> {
        if tokens.at_byte_string()
            || tokens.peek_word().is_some_and(|word| BYTES_WORDS.contains(&word))
        {
            return Ok(Packet::verbatim(self.bytes(tokens)?));
        }
        if tokens.is_one_literal() {
            return Err(
                tokens.error("expected bytes or a packet; write `b\"…\"` for the bytes of a text")
            );
        }
        if !tokens.at_packet() {
            let constant = if self.holes.is_some() { ", `bytes(CONSTANT)`" } else { "" };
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
            Value::Flag(_) => true,
            Value::Array(items) => items.iter().any(Self::decides_its_tag),
            _ => false,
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
        Literal::Text(string) => {
            text(b's', without_nul(Bytes::Literal(string.into_bytes()), span)?)
        }
        Literal::Bytes(bytes) => blob(Bytes::Literal(bytes)),
    })
}

fn text(tag: u8, bytes: Bytes) -> Arg {
    Arg::flat(Value::Text { tag, text: bytes.into() })
}

fn blob(bytes: Bytes) -> Arg {
    Arg::packet(Packet::verbatim(bytes))
}

fn used_well(arg: Arg, modifier: Span) -> Parsed<Arg> {
    match arg.value {
        Value::Misuse(why) => Err(SyntaxError::new(modifier, why)),
        _ => Ok(arg),
    }
}
