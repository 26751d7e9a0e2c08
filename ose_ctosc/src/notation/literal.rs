//! Rust's literals, with every range checked.

use std::ops::RangeInclusive;
use std::str::FromStr;

use proc_macro2::Span;

use super::{Parsed, SyntaxError};

#[derive(Clone, Debug, PartialEq)]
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
    pub(super) fn parse(token: &proc_macro2::Literal, negated: bool) -> Parsed<Self> {
        let text = token.to_string();
        // A literal that another macro made can carry its own sign.
        let (text, negated) =
            text.strip_prefix('-').map_or((&*text, negated), |rest| (rest, !negated));
        Self::from_text(text, negated).map_err(|message| SyntaxError::new(token.span(), message))
    }

    fn from_text(text: &str, negated: bool) -> Result<Self, String> {
        let literal =
            litrs::Literal::parse(text).map_err(|error| format!("bad literal: {error}"))?;
        match literal {
            litrs::Literal::Integer(int)
                if int.suffix().starts_with('f') && int.base() == litrs::IntegerBase::Decimal =>
            {
                float(int.raw_main_part(), int.suffix(), negated)
            }
            litrs::Literal::Integer(int) => {
                let magnitude =
                    int.value::<i128>().ok_or("this integer does not fit in 64 bits")?;
                integer(if negated { -magnitude } else { magnitude }, int.suffix())
            }
            litrs::Literal::Float(number) => float(number.number_part(), number.suffix(), negated),
            _ if negated => Err("only a number can follow `-`".into()),
            _ if !literal.suffix().is_empty() => {
                Err(format!("expected `,` before `{}`", literal.suffix()))
            }
            litrs::Literal::String(text) => Ok(Self::Text(text.value().into())),
            litrs::Literal::ByteString(bytes) => Ok(Self::Bytes(bytes.value().into())),
            litrs::Literal::Char(character) => Ok(Self::Char(character.value())),
            litrs::Literal::Byte(_) => {
                Err("write 'x' for a character, or b\"x\" for a blob".into())
            }
            _ => Err("write \"text\" for a string: its terminator is added for you".into()),
        }
    }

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

fn integer(int: i128, suffix: &str) -> Result<Literal, String> {
    let fitted = match suffix {
        "" => return Ok(Literal::Int(int)),
        "i32" => int.try_into().map(Literal::I32),
        "i64" => int.try_into().map(Literal::I64),
        "u8" => int.try_into().map(Literal::U8),
        "u32" => int.try_into().map(Literal::U32),
        "u64" => int.try_into().map(Literal::U64),
        _ => {
            return Err(format!(
                "`{suffix}` has no type tag here; an integer's suffix is i32, i64, u8, u32 or u64"
            ));
        }
    };
    fitted.map_err(|_| out_of_range(int, suffix))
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

fn float(digits: &str, suffix: &str, negated: bool) -> Result<Literal, String> {
    let digits = format!("{}{}", if negated { "-" } else { "" }, digits.replace('_', ""));
    match suffix {
        "" | "f32" => finite(&digits).map(Literal::F32).ok_or_else(|| {
            format!(
                "{digits} is out of range for f32; write {digits}f64, or its bits as f32_bits(…)"
            )
        }),
        "f64" => finite(&digits).map(Literal::F64).ok_or_else(|| {
            format!("{digits} is out of range for f64; write its bits as f64_bits(…)")
        }),
        _ => Err(format!("OSC has no `{suffix}`; a float's suffix is f32 or f64")),
    }
}

/// `None` if the number would become an infinity or vanish to zero.
fn finite<F: FromStr + Copy + Into<f64>>(digits: &str) -> Option<F> {
    let float: F = digits.parse().ok()?;
    let mantissa = digits.split(['e', 'E']).next()?;
    let vanished = float.into() == 0.0 && mantissa.contains(|digit| matches!(digit, '1'..='9'));
    (float.into().is_finite() && !vanished).then_some(float)
}
