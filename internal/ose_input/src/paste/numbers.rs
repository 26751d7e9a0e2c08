//! The words of a line, and the bytes that they stand for.

use std::ops::Range;

pub(super) const LEFT_OUT: &str = "the paste leaves out bytes here; paste them all";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Radix {
    Hex,
    /// As `od -x` and `hexdump` print on a little-endian machine.
    HostOrder,
    /// As `%x` prints: no zero in front, and a negative `char` as `ffffffbf`.
    ShortHex,
    Decimal,
    Binary,
    Octal,
}

impl Radix {
    pub const ALL: [Self; 6] =
        [Self::Hex, Self::HostOrder, Self::ShortHex, Self::Decimal, Self::Binary, Self::Octal];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hex => "hex",
            Self::HostOrder => "hex words in little-endian host order",
            Self::ShortHex => "hex with no leading zeros",
            Self::Decimal => "decimal",
            Self::Binary => "binary",
            Self::Octal => "octal",
        }
    }

    /// Appends the bytes of `word`, if it is a number of this kind.
    pub fn append(self, bytes: &mut Vec<u8>, word: &str) -> bool {
        let prefixed = without_0x(word);
        let digits = prefixed.unwrap_or(word);
        let byte = |digits: &str, radix| u8::from_str_radix(digits, radix).ok();
        let one = match (self, digits.len()) {
            (Self::Hex | Self::HostOrder | Self::ShortHex | Self::Decimal, 1 | 2)
                if prefixed.is_some() =>
            {
                byte(digits, 16)
            }
            (Self::Hex, 2..) | (Self::HostOrder, 2..=16) => {
                let start = bytes.len();
                bytes.resize(start + digits.len() / 2, 0);
                let is_hex = hex::decode_to_slice(digits, &mut bytes[start..]).is_ok();
                if self == Self::HostOrder {
                    bytes[start..].reverse();
                }
                bytes.truncate(if is_hex { usize::MAX } else { start });
                return is_hex;
            }
            (Self::ShortHex, 1 | 2) if digits.len() == 1 || !digits.starts_with('0') => {
                byte(digits, 16)
            }
            (Self::ShortHex, 8) => u32::from_str_radix(digits, 16)
                .ok()
                .filter(|&int| int >= 0xffff_ff80)
                .map(|int| int as u8),
            (Self::Decimal, ..=4) => {
                word.parse::<u8>().ok().or(word.parse().ok().map(i8::cast_unsigned))
            }
            (Self::Binary, _) => match word.strip_prefix("0b") {
                Some(bits) if !bits.is_empty() => byte(bits, 2),
                _ => byte(word, 2).filter(|_| word.len() == 8),
            },
            (Self::Octal, 3) => byte(word, 8),
            _ => None,
        };
        bytes.extend(one);
        one.is_some()
    }

    /// Appends the bytes of `text` if it is nothing but numbers and separators. The error is the
    /// first piece that is neither.
    pub fn append_all<'t>(self, bytes: &mut Vec<u8>, text: &'t str) -> Result<(), &'t str> {
        let (start, mut end) = (bytes.len(), 0);
        let separator = |range: Range<usize>| {
            Some(&text[range])
                .filter(|between| !is_separator(between))
                .map_or(Ok(()), |bad| Err(bad.trim()))
        };
        let read = words(text).try_for_each(|word| {
            separator(std::mem::replace(&mut end, word.end)..word.start)?;
            if self.append(bytes, &text[word.clone()]) { Ok(()) } else { Err(&text[word]) }
        });
        read.and_then(|()| separator(end..text.len())).inspect_err(|_| bytes.truncate(start))
    }

    pub fn why_not(self, piece: &str) -> String {
        let is_hex = piece.bytes().all(|byte| byte.is_ascii_hexdigit());
        match self {
            _ if piece.contains("...") || piece.contains('…') => LEFT_OUT.into(),
            _ if piece.split_whitespace().all(|word| self.append(&mut Vec::new(), word)) => {
                "this could be more bytes, and it is not the text of the bytes before it".into()
            }
            Self::Hex if is_hex => "this has an odd number of hex digits; write two a byte".into(),
            _ => format!("this is not a byte in {}", self.name()),
        }
    }
}

pub(super) fn without_0x(word: &str) -> Option<&str> {
    word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"))
}

fn is_separator(text: &str) -> bool {
    let is_allowed = |character: char| {
        character.is_whitespace() || ",:;|-.+{}[]()<>\"'`$%\\".contains(character)
    };
    text.chars().all(is_allowed) && !text.contains("..") && !text.contains("--")
}

/// Each run of letters and digits, with its minus sign. A time of day is one word, and so
/// is an IPv4 address.
pub(super) fn words(text: &str) -> impl Iterator<Item = Range<usize>> + Clone {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(u8::is_ascii_alphanumeric)?;
        let len = bytes[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let whole = match bytes.get(start + len) {
            Some(b':') => time_len(bytes, start),
            Some(b'.') => host_len(text, start),
            _ => None,
        };
        at = start + whole.unwrap_or(len);
        let is_negative = match bytes[..start] {
            [.., before, b'-'] => !before.is_ascii_alphanumeric() && before != b'-',
            [b'-'] => true,
            _ => false,
        };
        Some(start - usize::from(is_negative)..at)
    })
}

/// The length of `12:34:56` or `12:34:56.789` at `start`, unless it is among bytes with colons.
fn time_len(bytes: &[u8], start: usize) -> Option<usize> {
    let digits =
        |from: usize| bytes.iter().skip(from).take_while(|byte| byte.is_ascii_digit()).count();
    let end = start + Some(digits(start)).filter(|&hours| hours <= 2)? + 6;
    let is_time = matches!(
        bytes.get(end - 6..end)?,
        [b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']
    );
    let follows_byte = matches!(bytes[..start], [.., before, b':'] if before.is_ascii_hexdigit());
    let fraction = match bytes[end..] {
        _ if !is_time || follows_byte => return None,
        [b':', next, ..] | [next, ..] if next.is_ascii_alphanumeric() => return None,
        [b'.' | b',', b'0'..=b'9', ..] => 1 + digits(end + 1),
        _ => 0,
    };
    Some(end + fraction - start)
}

fn host_len(text: &str, start: usize) -> Option<usize> {
    let len = text[start..]
        .bytes()
        .take(17)
        .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'.')
        .count();
    (!text[..start].ends_with('.')
        && text[start..start + len].parse::<std::net::Ipv4Addr>().is_ok())
    .then_some(len)
}

/// Whether `word` could be a number in some radix.
pub(super) fn is_number(word: &str) -> bool {
    without_0x(word)
        .unwrap_or(word)
        .trim_start_matches('-')
        .bytes()
        .all(|byte| byte.is_ascii_hexdigit())
}
