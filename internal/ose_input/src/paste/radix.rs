//! The bytes that a token stands for.

use super::dialect::{EscapeStyle, escape};
use super::tokens::tokens;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Radix {
    Hex,
    /// As source code has numbers: decimal, unless they say otherwise. A character is one too.
    Code,
    /// As `%x` prints: no zero in front, and a negative `char` as `ffffffbf`.
    ShortHex,
    /// As `od -x` and `hexdump` print on a little-endian machine.
    HostOrder,
    Binary,
    Octal,
}

impl Radix {
    pub const ALL: [Self; 6] =
        [Self::Hex, Self::Code, Self::ShortHex, Self::HostOrder, Self::Binary, Self::Octal];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hex => "hex",
            Self::Code => "decimal",
            Self::ShortHex => "hex with no leading zeros",
            Self::HostOrder => "hex words in little-endian host order",
            Self::Binary => "binary",
            Self::Octal => "octal",
        }
    }

    /// Appends the bytes of `token`, if it is a number of this kind.
    pub fn append(self, bytes: &mut Vec<u8>, token: &str) -> bool {
        let byte = |digits: &str, radix| u8::from_str_radix(digits, radix).ok();
        let digits = without_0x(token).filter(|digits| digits.len() > 2).unwrap_or(token);
        if let Some(mark) = chain_mark(token).filter(|_| self == Self::Hex) {
            bytes.extend(token.split(mark).filter_map(|pair| byte(pair, 16)));
            return true;
        }
        let one = match (self, digits.len()) {
            (Self::Hex, 2..) | (Self::HostOrder, 4 | 8 | 16) => {
                let start = bytes.len();
                bytes.resize(start + digits.len() / 2, 0);
                let is_hex = hex::decode_to_slice(digits, &mut bytes[start..]).is_ok();
                if self == Self::HostOrder {
                    bytes[start..].reverse();
                }
                bytes.truncate(if is_hex { usize::MAX } else { start });
                return is_hex;
            }
            (Self::Code, _) => of_code(token),
            (Self::ShortHex, 1) => byte(digits, 16),
            (Self::ShortHex, 2) if !digits.starts_with('0') => byte(digits, 16),
            (Self::ShortHex, 8) => sign_extended(digits),
            (Self::Binary, 8) => byte(token, 2),
            (Self::Octal, 3) => byte(token, 8),
            _ => None,
        };
        bytes.extend(one);
        one.is_some()
    }

    pub fn reads(self, token: &str) -> bool {
        self.append(&mut Vec::new(), token)
    }

    /// Appends the bytes of `text` if it is nothing but numbers and separators. The error is the
    /// first piece that is neither.
    pub fn append_all<'t>(self, bytes: &mut Vec<u8>, text: &'t str) -> Result<(), &'t str> {
        let (start, mut end) = (bytes.len(), 0);
        let separator = |gap: &'t str| {
            let is_one = matches!(gap.trim(), "" | "," | ";" | "|" | "-" | ":");
            if is_one { Ok(()) } else { Err(gap.trim()) }
        };
        let read = tokens(text).try_for_each(|token| {
            separator(&text[std::mem::replace(&mut end, token.end)..token.start])?;
            if self.append(bytes, &text[token.clone()]) { Ok(()) } else { Err(&text[token]) }
        });
        read.and_then(|()| separator(&text[end..])).inspect_err(|_| bytes.truncate(start))
    }

    pub fn why_not(self, piece: &str) -> String {
        match self {
            _ if piece.split_whitespace().all(|token| self.reads(token)) => {
                "this could be more bytes, and it is not the text of the bytes before it".into()
            }
            Self::Hex if is_hex(piece) => {
                "this has an odd number of hex digits; write two a byte".into()
            }
            Self::Code => "this is not a byte; write a number from -128 to 255".into(),
            _ => format!("this is not a byte in {}", self.name()),
        }
    }
}

pub(super) fn of_code(token: &str) -> Option<u8> {
    if let Some(character) = token.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        return match character.as_bytes() {
            &[byte] => Some(byte),
            _ => escape(character, EscapeStyle::C)
                .filter(|&(_, len)| len == character.len())
                .map(|(byte, _)| byte),
        };
    }
    let suffixes = ["_u8", "u8", "u", "U"];
    let signed = suffixes.iter().find_map(|suffix| token.strip_suffix(suffix)).unwrap_or(token);
    let (is_negative, number) =
        (signed.starts_with('-'), signed.strip_prefix('-').unwrap_or(signed));
    let byte = match (without_0x(number), number.strip_prefix("0b")) {
        (Some(digits), _) if digits.len() > 2 => sign_extended(digits)?,
        (Some(digits), _) => u8::from_str_radix(digits, 16).ok()?,
        (_, Some(bits)) => u8::from_str_radix(bits, 2).ok()?,
        _ => number.parse().ok().filter(|_| number.len() <= 3)?,
    };
    if is_negative { (byte <= 128).then_some(byte.wrapping_neg()) } else { Some(byte) }
}

fn sign_extended(digits: &str) -> Option<u8> {
    u32::from_str_radix(digits, 16).ok().filter(|&int| int >= 0xffff_ff80).map(|int| int as u8)
}

/// The mark between the pairs of `2f:61:00` or `2F-61`.
pub(super) fn chain_mark(token: &str) -> Option<char> {
    let mark = char::from(*token.as_bytes().get(2).filter(|mark| b":-.".contains(mark))?);
    token.split(mark).all(|pair| pair.len() == 2 && is_hex(pair)).then_some(mark)
}

pub(super) fn without_0x(token: &str) -> Option<&str> {
    token.strip_prefix("0x").or_else(|| token.strip_prefix("0X"))
}

pub(super) fn says_its_radix(token: &str) -> bool {
    without_0x(token).is_some() || token.starts_with('\'')
}

pub(super) fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether `token` is written as people write a count: in decimal, with no zero in front.
pub(super) fn is_count(token: &str) -> bool {
    token.bytes().all(|byte| byte.is_ascii_digit()) && (token.len() == 1 || !token.starts_with('0'))
}
