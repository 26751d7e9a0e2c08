//! Reading C against the code that is expected.

use std::str::FromStr;

use anyhow::{Error, Result, anyhow};
use ose_c::{Token, Tokens};

pub(super) struct TokenReader<'t> {
    text: &'t str,
    rest: Tokens<'t>,
}

impl<'t> TokenReader<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, rest: Tokens::new(text) }
    }

    /// Takes the next token if `convert` has a use for it.
    pub fn take<T>(&mut self, convert: impl FnOnce(Token<'t>) -> Option<T>) -> Result<T> {
        let mut ahead = self.rest;
        let value = ahead.next().and_then(convert).ok_or_else(|| self.unexpected())?;
        self.rest = ahead;
        Ok(value)
    }

    pub fn word(&mut self) -> Result<&'t str> {
        self.take(|token| if let Token::Word(word) = token { Some(word) } else { None })
    }

    pub fn quoted(&mut self) -> Result<&'t str> {
        self.take(|token| if let Token::Quoted(text) = token { Some(text) } else { None })
    }

    /// A decimal one. C reads a leading zero as octal, and we never write one.
    pub fn int<T: FromStr>(&mut self) -> Result<T> {
        self.take(|token| match token {
            Token::Word(word) if word == "0" || !word.starts_with('0') => word.parse().ok(),
            _ => None,
        })
    }

    /// Takes the tokens of `code` if all of them are next.
    pub fn eat(&mut self, code: &str) -> bool {
        let start = self.rest;
        let is_next = self.follow(code);
        if !is_next {
            self.rest = start;
        }
        is_next
    }

    pub fn expect(&mut self, code: &str) -> Result<()> {
        if self.follow(code) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub fn end(&self) -> Result<()> {
        if self.rest.rest().is_empty() { Ok(()) } else { Err(self.unexpected()) }
    }

    /// Moves on for as long as the tokens are those of `code`, and returns whether all were.
    fn follow(&mut self, code: &str) -> bool {
        Tokens::new(code).all(|wanted| {
            let mut ahead = self.rest;
            let is_next = ahead.next() == Some(wanted);
            if is_next {
                self.rest = ahead;
            }
            is_next
        })
    }

    fn unexpected(&self) -> Error {
        match self.rest.rest().len() {
            0 => anyhow!("it is cut short"),
            left => {
                super::other_code(self.text[..self.text.len() - left].matches('\n').count() + 1)
            }
        }
    }
}
