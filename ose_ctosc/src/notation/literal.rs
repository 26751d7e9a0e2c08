//! Rust's literals, with every range checked.

use std::ops::RangeInclusive;
use std::str::FromStr;

use proc_macro2::Span;
use syn::Lit;

use super::{Parsed, SyntaxError};
use crate::limits::MAX_DIGITS;

/// A literal's value.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "each is named after its Rust type")]
pub enum Literal {
    I32(i32),
    I64(i64),
    U8(u8),
    U32(u32),
    U64(u64),
    /// An integer with no suffix, whose range depends on where it stands.
    Int(i128),
    F32(f32),
    F64(f64),
    Char(char),
    Text(String),
    Bytes(Vec<u8>),
}

impl Literal {
    pub(super) fn parse(token: proc_macro2::Literal, negated: bool) -> Parsed<Self> {
        let span = token.span();
        let refuse = |why: &str| SyntaxError::new(span, why);
        let text = token.to_string();
        // A literal that another macro made can carry its own sign, which `syn` keeps in its digits.
        let unsigned = text.trim_start_matches('-');
        let is_decimal = !matches!(unsigned.as_bytes(), [b'0', b'x' | b'o' | b'b', ..]);
        if has_too_many_digits(unsigned) {
            return Err(refuse(TOO_WIDE));
        }
        match Lit::new(token) {
            Lit::Int(int) if int.suffix().starts_with('f') && is_decimal => {
                float(int.base10_digits(), int.suffix(), negated, span)
            }
            Lit::Int(int) => {
                let value: i128 = int.base10_digits().parse().map_err(|_| refuse(TOO_WIDE))?;
                integer(if negated { value.saturating_neg() } else { value }, int.suffix(), span)
            }
            Lit::Float(number) => float(number.base10_digits(), number.suffix(), negated, span),
            _ if negated => Err(refuse("only a number can follow `-`")),
            literal if !literal.suffix().is_empty() => {
                Err(refuse(&format!("expected `,` before `{}`", literal.suffix())))
            }
            Lit::Str(text) => Ok(Self::Text(text.value())),
            Lit::ByteStr(bytes) => Ok(Self::Bytes(bytes.value())),
            Lit::Char(character) => Ok(Self::Char(character.value())),
            Lit::Byte(_) => Err(refuse("write 'x' for a character, or b\"x\" for a blob")),
            Lit::CStr(_) => {
                Err(refuse("write \"text\" for a string: its terminator is added for you"))
            }
            _ => Err(refuse("this is not a literal; write it as Rust would")),
        }
    }

    /// Its value, if it is an integer of any type.
    pub fn as_int(&self) -> Option<i128> {
        Some(match *self {
            Self::I32(int) => int.into(),
            Self::I64(int) => int.into(),
            Self::U8(int) => int.into(),
            Self::U32(int) => int.into(),
            Self::U64(int) => int.into(),
            Self::Int(int) => int,
            _ => return None,
        })
    }

    /// The value of an integer that must lie in `range`.
    pub fn int_in(literal: Option<Self>, range: RangeInclusive<i128>, span: Span) -> Parsed<i128> {
        let int = literal.as_ref().and_then(Self::as_int).filter(|int| range.contains(int));
        int.ok_or_else(|| {
            SyntaxError::new(
                span,
                format!("expected an integer from {} to {}", range.start(), range.end()),
            )
        })
    }
}

const TOO_WIDE: &str = "this integer does not fit in 64 bits";

fn has_too_many_digits(literal: &str) -> bool {
    let is_number = literal.starts_with(|first: char| first.is_ascii_digit());
    let whole = || literal.split('.').next().unwrap_or_default().trim_start_matches(['0', '_']);
    literal.len() > MAX_DIGITS && is_number && whole().len() > MAX_DIGITS
}

fn integer(int: i128, suffix: &str, span: Span) -> Parsed<Literal> {
    let fitted = match suffix {
        "" => return Ok(Literal::Int(int)),
        "i32" => int.try_into().map(Literal::I32),
        "i64" => int.try_into().map(Literal::I64),
        "u8" => int.try_into().map(Literal::U8),
        "u32" => int.try_into().map(Literal::U32),
        "u64" => int.try_into().map(Literal::U64),
        _ => {
            let suffixes = "an integer's suffix is i32, i64, u8, u32 or u64";
            return Err(SyntaxError::new(
                span,
                format!("`{suffix}` has no type tag here; {suffixes}"),
            ));
        }
    };
    fitted.map_err(|_| SyntaxError::new(span, out_of_range(int, suffix)))
}

pub(super) fn out_of_range(int: i128, type_name: &str) -> String {
    let advice = match (u32::try_from(int), i64::try_from(int), u64::try_from(int)) {
        (Ok(bits), ..) if type_name == "i32" => {
            format!("write {int}i64 for 64 bits, or {} for the same 32 bits", bits.cast_signed())
        }
        _ if i32::try_from(int).is_ok() => format!("write {int} with no suffix"),
        (_, Ok(_), _) => format!("write {int}i64"),
        (.., Ok(_)) => format!("write {int}u64"),
        _ => "no OSC integer has more than 64 bits".into(),
    };
    format!("{int} does not fit in {type_name}; {advice}")
}

fn float(digits: &str, suffix: &str, negated: bool, span: Span) -> Parsed<Literal> {
    let digits = format!("{}{digits}", if negated { "-" } else { "" }).replace("--", "");
    let fitted = match suffix {
        "" | "f32" => finite(&digits).map(Literal::F32).ok_or_else(|| {
            format!(
                "{digits} is out of range for f32; write {digits}f64, or its bits as f32_bits(…)"
            )
        }),
        "f64" => finite(&digits).map(Literal::F64).ok_or_else(|| {
            format!("{digits} is out of range for f64; write its bits as f64_bits(…)")
        }),
        _ => Err(format!("OSC has no `{suffix}`; a float's suffix is f32 or f64")),
    };
    fitted.map_err(|why| SyntaxError::new(span, why))
}

/// `None` if the number would become an infinity or vanish to zero.
fn finite<F: FromStr + Copy + Into<f64>>(digits: &str) -> Option<F> {
    let float: F = digits.parse().ok()?;
    let mantissa = digits.split(['e', 'E']).next()?;
    let vanished = float.into() == 0.0 && mantissa.contains(|digit| matches!(digit, '1'..='9'));
    (float.into().is_finite() && !vanished).then_some(float)
}
