//! The tokens that our C and Rust literals are made of, without comments or layout.

use anyhow::{Context, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'t> {
    Word(&'t str),
    Int(usize),
    /// With its quotes, and a byte string with its `b`.
    Quoted(&'t str),
    Punct(char),
}

pub(super) struct Tokens<'t>(pub &'t str);

impl<'t> Iterator for Tokens<'t> {
    type Item = Result<Token<'t>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            // A backslash outside quotes only ever continues a line.
            self.0 = self.0.trim_start_matches(|character: char| {
                character.is_whitespace() || character == '\\'
            });
            let end = match self.0.as_bytes() {
                [] => return None,
                [b'/', b'/', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                _ => return Some(self.token()),
            };
            self.0 = self.0[2..].split_once(end).map_or("", |(_, rest)| rest);
        }
    }
}

impl<'t> Tokens<'t> {
    fn take(&mut self, len: usize) -> &'t str {
        let (taken, rest) = self.0.split_at(len);
        self.0 = rest;
        taken
    }

    fn token(&mut self) -> Result<Token<'t>> {
        let word_len =
            self.0.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        match self.0.as_bytes() {
            [b'b', b'"', ..] => self.quoted(1),
            [b'"' | b'\'', ..] => self.quoted(0),
            [b'0'..=b'9', ..] => {
                let word = self.take(word_len);
                // C reads a leading zero as octal and Rust does not, and we never write one.
                let is_plain = !matches!(word.as_bytes(), [b'0', b'0'..=b'9', ..]);
                let int = litrs::IntegerLit::parse(word)
                    .ok()
                    .and_then(|int| int.value())
                    .filter(|_| is_plain);
                int.map(Token::Int)
                    .with_context(|| format!("{word} is not a number that belongs here"))
            }
            _ if word_len > 0 => Ok(Token::Word(self.take(word_len))),
            _ => {
                let punct = self.0.chars().next().unwrap_or_default();
                self.take(punct.len_utf8());
                Ok(Token::Punct(punct))
            }
        }
    }

    fn quoted(&mut self, open: usize) -> Result<Token<'t>> {
        let (bytes, mut end) = (self.0.as_bytes(), open + 1);
        while *bytes.get(end).context("a quote is never closed")? != bytes[open] {
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        Ok(Token::Quoted(self.take(end + 1)))
    }
}
