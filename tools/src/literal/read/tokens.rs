//! The tokens that our C and Rust literals are made of, without comments or layout.

use anyhow::{Error, Result, anyhow};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'t> {
    /// A name or a number.
    Word(&'t str),
    /// With its quotes, and a byte string with its `b`.
    Quoted(&'t str),
    Punct(char),
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Tokens<'t> {
    text: &'t str,
    /// It starts with a token.
    rest: &'t str,
}

/// What follows the white space and comments that start `text`.
pub(crate) fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_ascii_start();
        text = match text.as_bytes() {
            // Outside quotes it only ever continues a line.
            [b'\\', ..] => &text[1..],
            [b'/', b'/', ..] => text.split_once('\n').map_or("", |(_, rest)| rest),
            [b'/', b'*', ..] => text[2..].split_once("*/").map_or("", |(_, rest)| rest),
            _ => return text,
        };
    }
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, rest: skip_blanks(text) }
    }

    /// Takes the next token if `convert` has a use for it.
    pub fn take<T>(&mut self, convert: impl FnOnce(Token<'t>) -> Option<T>) -> Result<T> {
        let mut ahead = *self;
        let value = convert(ahead.next()).ok_or_else(|| self.unexpected())?;
        *self = ahead;
        Ok(value)
    }

    pub fn word(&mut self) -> Result<&'t str> {
        self.take(|token| if let Token::Word(word) = token { Some(word) } else { None })
    }

    pub fn quoted(&mut self) -> Result<&'t str> {
        self.take(|token| if let Token::Quoted(text) = token { Some(text) } else { None })
    }

    pub fn int<T: litrs::FromIntegerLiteral>(&mut self) -> Result<T> {
        self.take(Token::int)
    }

    /// Takes the tokens of `code` if all of them are next.
    pub fn eat(&mut self, code: &str) -> bool {
        let mut ahead = *self;
        let is_next = ahead.follow(code);
        if is_next {
            *self = ahead;
        }
        is_next
    }

    pub fn expect(&mut self, code: &str) -> Result<()> {
        if self.follow(code) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub fn end(&mut self) -> Result<()> {
        self.take(|token| (token == Token::End).then_some(()))
    }

    /// Moves on for as long as the tokens are those of `code`, and returns whether all were.
    fn follow(&mut self, code: &str) -> bool {
        // Most files are as we wrote them, and most tokens are no words.
        match self.rest.strip_prefix(code) {
            Some(rest) if code.ends_with(|last: char| last.is_ascii_punctuation()) => {
                self.rest = skip_blanks(rest);
                return true;
            }
            _ if self.rest.bytes().next() != code.bytes().next() => return false,
            _ => {}
        }
        let mut wanted = Tokens::new(code);
        while !wanted.rest.is_empty() {
            let mut ahead = *self;
            if ahead.next() != wanted.next() {
                return false;
            }
            *self = ahead;
        }
        true
    }

    fn unexpected(&self) -> Error {
        if self.rest.is_empty() {
            return anyhow!("it is cut short");
        }
        let line = self.text[..self.text.len() - self.rest.len()].matches('\n').count() + 1;
        anyhow!("line {line} has other code")
    }

    fn next(&mut self) -> Token<'t> {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let (token, len) = match self.rest.as_bytes() {
            [b'b', b'"', ..] => self.quoted_from(1),
            [b'"' | b'\'', ..] => self.quoted_from(0),
            bytes @ [first, ..] if is_word(first) => {
                let len = bytes.iter().take_while(|byte| is_word(byte)).count();
                (Token::Word(&self.rest[..len]), len)
            }
            _ => match self.rest.chars().next() {
                Some(punct) => (Token::Punct(punct), punct.len_utf8()),
                None => (Token::End, 0),
            },
        };
        self.rest = skip_blanks(&self.rest[len..]);
        token
    }

    fn quoted_from(&self, open: usize) -> (Token<'t>, usize) {
        let (bytes, mut end) = (self.rest.as_bytes(), open + 1);
        while let Some(&byte) = bytes.get(end) {
            end += if byte == b'\\' { 2 } else { 1 };
            if byte == bytes[open] {
                return (Token::Quoted(&self.rest[..end]), end);
            }
        }
        (Token::Punct(bytes[open].into()), open + 1)
    }
}

impl Token<'_> {
    pub fn int<T: litrs::FromIntegerLiteral>(self) -> Option<T> {
        match self {
            // C reads a leading zero as octal and Rust does not, and we never write one.
            Self::Word(word) if !matches!(word.as_bytes(), [b'0', b'0'..=b'9', ..]) => {
                litrs::IntegerLit::parse(word).ok()?.value()
            }
            _ => None,
        }
    }
}
