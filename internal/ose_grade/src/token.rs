//! A packet's values as the words that an adapter reads and writes.

use std::fmt::{self, Display};

use ose_ctosc::{Arg, Packet, Value};

use crate::TokenForm;

/// An address, a bracket or an argument: `a:2f61`, `}`, `i:1`.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub(crate) tag: char,
    payload: TokenValue,
}

#[derive(Clone, Debug, PartialEq)]
enum TokenValue {
    None,
    /// In lower case.
    Hex(String),
    /// As it was written, since only the expected tag says how to round it.
    Number(String),
    Unknown,
}

/// How much of an expected token an answer confirms.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Match {
    Whole,
    /// The value, and not its type.
    Number,
    Unknown,
    Wrong,
}

/// The words for `packet`, in order.
pub fn tokens(packet: &Packet) -> Vec<Token> {
    if let Some(bundle) = packet.as_bundle() {
        let (seconds, fraction) = bundle.time();
        let inside = bundle.contents().iter().flat_map(tokens);
        [Token::time('{', seconds, fraction)]
            .into_iter()
            .chain(inside)
            .chain([Token::bare('}')])
            .collect()
    } else if let Some(message) = packet.as_message() {
        let arguments = message.arguments().iter().flat_map(of_argument);
        [Token::hex('a', message.address())].into_iter().chain(arguments).collect()
    } else {
        Vec::new()
    }
}

fn of_argument(arg: &Arg) -> Vec<Token> {
    vec![match arg.value() {
        Value::Int(int) => Token::number('i', int),
        Value::Long(int) => Token::number('h', int),
        Value::Char(bits) => Token::number('c', bits),
        // As a double it is exact, so an adapter may read it as either.
        Value::Float(float) => Token::real('f', f64::from(*float)),
        Value::Double(float) => Token::real('d', *float),
        Value::String(text) => Token::hex('s', text.as_bytes()),
        Value::Symbol(text) => Token::hex('S', text.as_bytes()),
        Value::Blob(blob) => Token::hex('b', &blob.to_bytes().unwrap_or_default()),
        Value::Time(seconds, fraction) => Token::time('t', *seconds, *fraction),
        Value::Rgba(bytes) => Token::hex('r', bytes),
        Value::Midi(bytes) => Token::hex('m', bytes),
        Value::Bool(flag) => Token::bare(if *flag { 'T' } else { 'F' }),
        Value::Nil => Token::bare('N'),
        Value::Impulse => Token::bare('I'),
        Value::Array(items) => {
            let inside = items.iter().flat_map(of_argument);
            return [Token::bare('[')]
                .into_iter()
                .chain(inside)
                .chain([Token::bare(']')])
                .collect();
        }
        // No vector has any other, so it must match none.
        _ => Token::number('!', arg),
    }]
}

/// The index of the first token that is wrong, missing or extra.
pub(crate) fn first_mismatch(expected: &[Token], found: &[Token]) -> Option<usize> {
    let mut pairs = expected.iter().zip(found);
    let wrong = pairs.position(|(expected, found)| expected.compare(found) == Match::Wrong);
    wrong.or((expected.len() != found.len()).then_some(expected.len().min(found.len())))
}

pub(crate) fn line(tokens: &[Token]) -> String {
    tokens.iter().map(Token::to_string).collect::<Vec<_>>().join(" ")
}

impl Token {
    fn bare(tag: char) -> Self {
        Self { tag, payload: TokenValue::None }
    }

    fn hex(tag: char, bytes: &[u8]) -> Self {
        Self { tag, payload: TokenValue::Hex(hex::encode(bytes)) }
    }

    fn time(tag: char, seconds: u32, fraction: u32) -> Self {
        Self { tag, payload: TokenValue::Hex(format!("{seconds:08x}{fraction:08x}")) }
    }

    fn number(tag: char, number: impl Display) -> Self {
        Self { tag, payload: TokenValue::Number(number.to_string()) }
    }

    fn real(tag: char, real: f64) -> Self {
        Self::number(tag, format!("{real:?}").to_lowercase())
    }

    pub(crate) fn parse(word: &str) -> Result<Self, TokenForm> {
        let mut characters = word.chars();
        let tag = characters.next().unwrap_or_default();
        let is_hex = |text: &str| hex::decode(text).is_ok();
        let payload = match (tag, characters.as_str().strip_prefix(':')) {
            ('T' | 'F' | 'N' | 'I' | '[' | ']' | '}', _) if word.len() == 1 => TokenValue::None,
            ('?', _) if word.len() == 1 => TokenValue::Unknown,
            ('i' | 'h' | 'c' | 'f' | 'd' | 'n', Some(text)) => match text {
                "?" => TokenValue::Unknown,
                _ if text.parse::<f64>().is_ok() => TokenValue::Number(text.into()),
                _ => return Err(TokenForm::Number),
            },
            ('a' | 's' | 'S' | 'b' | '{' | 't' | 'r' | 'm', Some(text)) => {
                match (tag, text.len()) {
                    _ if text == "?" => TokenValue::Unknown,
                    ('{' | 't', 16) | ('r' | 'm', 8) | ('a' | 's' | 'S' | 'b', _)
                        if is_hex(text) =>
                    {
                        TokenValue::Hex(text.to_ascii_lowercase())
                    }
                    ('{' | 't', _) => return Err(TokenForm::Hex(Some(16))),
                    ('r' | 'm', _) => return Err(TokenForm::Hex(Some(8))),
                    _ => return Err(TokenForm::Hex(None)),
                }
            }
            _ => return Err(TokenForm::Known),
        };
        Ok(Self { tag, payload })
    }

    pub(crate) fn is_core(&self) -> bool {
        "a{}ifsb".contains(self.tag)
    }

    pub(crate) fn is_nan(&self) -> bool {
        matches!(&self.payload, TokenValue::Number(text) if text == "nan")
    }

    /// Whether it is an argument with data.
    pub(crate) fn is_value(&self) -> bool {
        self.payload != TokenValue::None && !"a{".contains(self.tag)
    }

    /// The length of a string, a blob or an address.
    pub(crate) fn len(&self) -> Option<usize> {
        match &self.payload {
            TokenValue::Hex(digits) if "asSb".contains(self.tag) => Some(digits.len() / 2),
            _ => None,
        }
    }

    /// Holds `found` against this token, which is the expected one.
    pub(crate) fn compare(&self, found: &Self) -> Match {
        let fits = match found.tag {
            '?' => !"{}[]".contains(self.tag),
            'n' => "ihcfdtrm".contains(self.tag),
            tag => tag == self.tag,
        };
        match (&self.payload, &found.payload) {
            _ if !fits => Match::Wrong,
            (_, TokenValue::Unknown) => Match::Unknown,
            (TokenValue::Number(expected), TokenValue::Number(text))
                if self.rounds_alike(expected, text) =>
            {
                if found.tag == 'n' {
                    Match::Number
                } else {
                    Match::Whole
                }
            }
            // A colour, for one, is an unsigned int to some libraries.
            (TokenValue::Hex(digits), TokenValue::Number(text))
                if u64::from_str_radix(digits, 16).ok() == text.parse().ok() =>
            {
                Match::Number
            }
            (expected, found) if expected == found => Match::Whole,
            _ => Match::Wrong,
        }
    }

    fn rounds_alike(&self, expected: &str, found: &str) -> bool {
        let real = |text: &str| match self.tag {
            'f' => text.parse::<f32>().map(f64::from).ok(),
            _ => text.parse::<f64>().ok(),
        };
        // Some languages print every number with a point.
        let integer = |text: &str| {
            let whole = || real(text).filter(|real| real.fract() == 0.0).map(|real| real as i128);
            text.parse::<i128>().ok().or_else(whole)
        };
        match self.tag {
            'f' | 'd' => real(expected).zip(real(found)).is_some_and(|(expected, found)| {
                expected.to_bits() == found.to_bits() || (expected.is_nan() && found.is_nan())
            }),
            _ => integer(expected) == integer(found),
        }
    }
}

impl Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.payload {
            TokenValue::Hex(text) | TokenValue::Number(text) => write!(f, "{}:{text}", self.tag),
            TokenValue::Unknown if self.tag != '?' => write!(f, "{}:?", self.tag),
            TokenValue::Unknown | TokenValue::None => write!(f, "{}", self.tag),
        }
    }
}
