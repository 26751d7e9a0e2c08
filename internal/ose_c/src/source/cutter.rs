//! Where the lines of an expanded source are cut into pieces.

use crate::{Token, Tokens};

/// It is given each line in turn, since a condition may span several. With GCC even `NULL` breaks one.
#[derive(Default)]
pub(super) struct Cutter {
    /// For each open parenthesis, whether it holds a condition.
    open: Vec<bool>,
    expects_a_condition: bool,
}

pub(super) struct Cut {
    /// The offset after the piece.
    pub end: usize,
    pub closes_a_condition: bool,
}

impl Cutter {
    /// There is one after each statement and brace, and after each condition that guards one.
    pub fn cuts_in(&mut self, line: &str) -> Vec<Cut> {
        let mut tokens = Tokens::new(line);
        let mut cuts = Vec::new();
        loop {
            let end = line.len() - tokens.rest().len() + 1;
            let Some(token) = tokens.next() else { return cuts };
            match token {
                Token::Word(word) if is_raw_prefix(word) && tokens.rest().starts_with('"') => {
                    let Some(rest) = after_raw_string(tokens.rest()) else { return cuts };
                    tokens = Tokens::new(rest);
                }
                Token::Punct('(') => self.open.push(self.expects_a_condition),
                Token::Punct(')') if self.open.pop() == Some(true) => {
                    cuts.push(Cut { end, closes_a_condition: true });
                }
                Token::Punct(';' | '{' | '}') => cuts.push(Cut { end, closes_a_condition: false }),
                _ => {}
            }
            self.expects_a_condition = matches!(token, Token::Word("if" | "for" | "while"));
        }
    }
}

fn is_raw_prefix(word: &str) -> bool {
    matches!(word, "R" | "LR" | "uR" | "UR" | "u8R")
}

/// What closes the raw string whose quote starts `text`.
fn raw_end(text: &str) -> Option<String> {
    Some(format!("){}\"", text.strip_prefix('"')?.split_once('(')?.0))
}

fn after_raw_string(text: &str) -> Option<&str> {
    Some(text.split_once(&raw_end(text)?)?.1)
}

/// What closes the raw string that `line` leaves open, if it does.
pub(super) fn open_raw_string(line: &str) -> Option<String> {
    let mut tokens = Tokens::new(line.contains("R\"").then_some(line)?);
    loop {
        if tokens.next()?.name().is_some_and(is_raw_prefix) && tokens.rest().starts_with('"') {
            match after_raw_string(tokens.rest()) {
                Some(rest) => tokens = Tokens::new(rest),
                None => return raw_end(tokens.rest()),
            }
        }
    }
}
