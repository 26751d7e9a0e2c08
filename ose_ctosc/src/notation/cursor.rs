//! A position in a list of tokens.

use std::collections::VecDeque;

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};

use super::literal::Literal;
use super::{Parsed, SyntaxError};

/// More tokens than any rule of the grammar looks at before it takes one.
const LOOKAHEAD: usize = 8;

/// The tokens that are still to be read.
pub struct Cursor {
    tokens: VecDeque<CursorToken>,
    later: Unlexed,
    end: Span,
}

/// Text that is lexed only as it is reached.
pub(super) type Unlexed = Box<dyn Iterator<Item = Lexed>>;

#[cfg_attr(not(feature = "text"), allow(dead_code, reason = "a macro's tokens come whole"))]
pub(super) enum Lexed {
    Tokens(TokenStream),
    Group { delimiter: Delimiter, open: Span, close: Span, inside: Unlexed },
}

/// Words are looked at many times, and in a macro each look at an `Ident` is a call to rustc.
enum CursorToken {
    Word(String, Span),
    /// A group that is too long to be any rule's operands.
    Long {
        delimiter: Delimiter,
        open: Span,
        close: Span,
        inside: Unlexed,
    },
    Other(TokenTree),
}

impl Cursor {
    /// `end` is where an error points once the tokens have run out.
    pub fn new(stream: TokenStream, end: Span) -> Self {
        let mut cursor = Self::lazy(Box::new(std::iter::empty()), end);
        cursor.append(stream);
        cursor
    }

    pub(super) fn lazy(later: Unlexed, end: Span) -> Self {
        let mut cursor = Self { tokens: VecDeque::new(), later, end };
        cursor.look_ahead();
        cursor
    }

    fn look_ahead(&mut self) {
        while self.tokens.len() < LOOKAHEAD {
            match self.later.next() {
                Some(Lexed::Tokens(stream)) => self.append(stream),
                Some(Lexed::Group { delimiter, open, close, inside }) => {
                    self.tokens.push_back(CursorToken::Long { delimiter, open, close, inside })
                }
                None => break,
            }
        }
    }

    fn take(&mut self) -> Option<CursorToken> {
        let token = self.tokens.pop_front();
        self.look_ahead();
        token
    }

    fn append(&mut self, stream: TokenStream) {
        for tree in stream {
            match tree {
                // `macro_rules!` wraps what it substitutes in an invisible group.
                TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                    self.append(group.stream())
                }
                TokenTree::Group(group) if self.drop_doc_comment(&group) => {}
                TokenTree::Ident(word) => {
                    self.tokens.push_back(CursorToken::Word(word.to_string(), word.span()))
                }
                other => self.tokens.push_back(CursorToken::Other(other)),
            }
        }
    }

    /// `/// text` and `//! text` reach us as `#[doc = "text"]` and `#![doc = "text"]`.
    fn drop_doc_comment(&mut self, group: &Group) -> bool {
        let mut before = self.tokens.iter().rev().map(CursorToken::punct);
        let marks = match (before.next().flatten(), before.next().flatten()) {
            (Some('#'), _) => 1,
            (Some('!'), Some('#')) => 2,
            _ => return false,
        };
        let is_doc = matches!(group.stream().into_iter().next(), Some(TokenTree::Ident(word)) if word == "doc");
        if is_doc {
            self.tokens.truncate(self.tokens.len() - marks);
        }
        is_doc
    }

    /// Whether all have been read.
    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    /// Where the next token is.
    pub fn span(&self) -> Span {
        match self.tokens.front() {
            Some(CursorToken::Word(_, span) | CursorToken::Long { open: span, .. }) => *span,
            Some(CursorToken::Other(TokenTree::Group(group))) => group.span_open(),
            Some(CursorToken::Other(other)) => other.span(),
            None => self.end,
        }
    }

    /// A mistake at the next token.
    pub fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(self.span(), message)
    }

    /// The next token, if it is a word.
    pub fn peek_word(&self) -> Option<&str> {
        self.word_at(0)
    }

    /// Whether the token `index` places ahead is in parentheses.
    pub fn has_operands_at(&self, index: usize) -> bool {
        self.tokens.get(index).and_then(CursorToken::delimiter) == Some(Delimiter::Parenthesis)
    }

    /// The token `index` places ahead, if it is a word.
    pub fn word_at(&self, index: usize) -> Option<&str> {
        match self.tokens.get(index)? {
            CursorToken::Word(word, _) => Some(word),
            CursorToken::Long { .. } | CursorToken::Other(_) => None,
        }
    }

    /// Takes the next token, if it is a word.
    pub fn word(&mut self) -> Option<String> {
        let word = self.peek_word()?.to_owned();
        self.take();
        Some(word)
    }

    /// Takes the next token, if it is `word`.
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == Some(word) && self.take().is_some()
    }

    /// Whether the token after the next is `punct`.
    pub fn second_is(&self, punct: char) -> bool {
        self.tokens.get(1).and_then(CursorToken::punct) == Some(punct)
    }

    /// Whether the next token is a literal.
    pub fn at_literal(&self) -> bool {
        matches!(self.tokens.front(), Some(CursorToken::Other(TokenTree::Literal(_))))
    }

    /// Takes the next token, if it is `punct`.
    pub fn eat(&mut self, punct: char) -> bool {
        self.tokens.front().and_then(CursorToken::punct) == Some(punct) && self.take().is_some()
    }

    /// The next token if it is a literal, with any minus sign before it.
    pub fn literal(&mut self) -> Parsed<Option<Literal>> {
        let minus = self.span();
        let negated = self.eat('-');
        let Some(CursorToken::Other(TokenTree::Literal(token))) = self.tokens.front() else {
            return if negated {
                Err(SyntaxError::new(minus, "expected a number after `-`"))
            } else {
                Ok(None)
            };
        };
        let literal = Literal::parse(token.clone(), negated);
        self.take();
        literal.map(Some)
    }

    /// Whether the next token is a byte string.
    pub(super) fn at_byte_string(&self) -> bool {
        matches!(self.tokens.front(), Some(CursorToken::Other(TokenTree::Literal(token))) if token.to_string().starts_with('b'))
    }

    pub(super) fn at_number(&self) -> bool {
        matches!(self.tokens.front(), Some(CursorToken::Other(TokenTree::Literal(token))) if token.to_string().starts_with(char::is_numeric))
    }

    /// Whether one literal, with any minus sign, is all that is left.
    pub(super) fn is_one_literal(&self) -> bool {
        let signs = usize::from(self.tokens.front().and_then(CursorToken::punct) == Some('-'));
        self.tokens.len() == signs + 1
            && matches!(self.tokens.back(), Some(CursorToken::Other(TokenTree::Literal(_))))
    }

    pub(super) fn group(&mut self, delimiter: Delimiter) -> Option<Group> {
        let Some(CursorToken::Other(TokenTree::Group(group))) = self.tokens.front() else {
            return None;
        };
        let group = Some(group.clone()).filter(|group| group.delimiter() == delimiter)?;
        self.take();
        Some(group)
    }

    /// The tokens inside the next group, if it has this delimiter.
    pub fn enter(&mut self, delimiter: Delimiter) -> Option<Self> {
        self.tokens.front().filter(|token| token.delimiter() == Some(delimiter))?;
        let group = match self.take()? {
            CursorToken::Long { inside, close, .. } => return Some(Self::lazy(inside, close)),
            CursorToken::Other(TokenTree::Group(group)) => group,
            _ => return None,
        };
        let (stream, end) = (group.stream(), group.span_close());
        // Once the group is gone its tokens are moved, not copied.
        drop(group);
        Some(Self::new(stream, end))
    }

    /// The parenthesised group that `usage`, such as `size(12)`, needs.
    pub(super) fn operands(&mut self, usage: &str) -> Parsed<Group> {
        self.group(Delimiter::Parenthesis)
            .ok_or_else(|| self.error(format!("expected `(`, as in `{usage}`")))
    }

    /// Parses the one operand of `usage`.
    pub fn operand<T>(
        &mut self,
        usage: &str,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let mut inner = self
            .enter(Delimiter::Parenthesis)
            .ok_or_else(|| self.error(format!("expected `(`, as in `{usage}`")))?;
        let parsed = parse(&mut inner)?;
        inner.eat(',');
        if inner.is_empty() {
            Ok(parsed)
        } else {
            Err(inner.error(format!("expected `)`, as in `{usage}`")))
        }
    }

    /// Parses all that is left as `items` separated by commas.
    pub fn list<T>(
        mut self,
        items: &str,
        mut parse: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        // A text may have millions of short lists, so none gets more room than it needs.
        let commas = self.tokens.iter().filter(|token| token.punct() == Some(',')).count();
        let mut list = Vec::with_capacity(commas + usize::from(!self.is_empty()));
        while !self.is_empty() {
            list.push(parse(&mut self)?);
            if !self.is_empty() && !self.eat(',') {
                return Err(self
                    .error(format!("expected `,` before this: {items} are separated by commas")));
            }
        }
        list.shrink_to_fit();
        Ok(list)
    }
}

impl std::fmt::Debug for Cursor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cursor").field("at", &self.span()).finish_non_exhaustive()
    }
}

impl CursorToken {
    fn delimiter(&self) -> Option<Delimiter> {
        match self {
            Self::Long { delimiter, .. } => Some(*delimiter),
            Self::Other(TokenTree::Group(group)) => Some(group.delimiter()),
            _ => None,
        }
    }

    fn punct(&self) -> Option<char> {
        match self {
            Self::Other(TokenTree::Punct(punct)) => Some(punct.as_char()),
            _ => None,
        }
    }
}
