//! C's tokens, and any text as one of them.

use std::fmt::{self, Display, Formatter, Write};

/// Any text as a string literal, where it stays text.
#[derive(Debug)]
pub struct StringLiteral<'a>(pub &'a str);

impl Display for StringLiteral<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for byte in self.0.bytes() {
            match byte {
                // `?` could start a trigraph, and octal cannot run on into the next character.
                b'"' | b'\\' | b'?' | ..b' ' | 0x7f.. => write!(f, "\\{byte:03o}")?,
                _ => f.write_char(byte.into())?,
            }
        }
        f.write_char('"')
    }
}

/// A token. An operator of two characters is two of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'t> {
    /// A name or a number.
    Word(&'t str),
    /// A string or a character, with its quotes.
    Quoted(&'t str),
    Punct(char),
}

impl<'t> Token<'t> {
    /// Its text, if it is an identifier or a keyword.
    pub fn name(self) -> Option<&'t str> {
        match self {
            Self::Word(word) if !word.starts_with(|first: char| first.is_ascii_digit()) => {
                Some(word)
            }
            _ => None,
        }
    }
}

impl Display for Token<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Word(text) | Self::Quoted(text) => f.write_str(text),
            Self::Punct(mark) => f.write_char(mark),
        }
    }
}

/// The tokens of some C, without its comments and layout.
#[derive(Clone, Copy, Debug)]
pub struct Tokens<'t>(&'t str);

impl<'t> Tokens<'t> {
    /// From the start of `text`.
    pub fn new(text: &'t str) -> Self {
        Self(skip_blanks(text))
    }

    /// The text from the next token on.
    pub fn rest(self) -> &'t str {
        self.0
    }

    /// Only the identifiers and keywords.
    pub fn names(self) -> impl Iterator<Item = &'t str> {
        self.filter_map(Token::name)
    }

    /// The length of the quoted text that is next, if it is closed on its line.
    fn quoted_len(self) -> Option<usize> {
        let (bytes, mut end) = (self.0.as_bytes(), 1);
        loop {
            let byte = *bytes.get(end).filter(|&&byte| byte != b'\n')?;
            end += if byte == b'\\' { 2 } else { 1 };
            if byte == bytes[0] {
                return Some(end);
            }
        }
    }
}

impl<'t> Iterator for Tokens<'t> {
    type Item = Token<'t>;

    fn next(&mut self) -> Option<Token<'t>> {
        let first = self.0.chars().next()?;
        let word_len =
            self.0.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        let (token, len) = match matches!(first, '"' | '\'').then(|| self.quoted_len()).flatten() {
            Some(len) => (Token::Quoted(&self.0[..len]), len),
            None if word_len > 0 => (Token::Word(&self.0[..word_len]), word_len),
            None => (Token::Punct(first), first.len_utf8()),
        };
        *self = Self::new(&self.0[len..]);
        Some(token)
    }
}

/// What follows the white space and comments that start `text`.
pub fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_ascii_start();
        text = match text.as_bytes() {
            [b'\\', b'\n' | b'\r', ..] => &text[1..],
            // A backslash at the end of a line joins the next line to the comment.
            [b'/', b'/', ..] => {
                let last = text.match_indices('\n').find(|&(end, _)| {
                    !text[..end].trim_end_matches([' ', '\t', '\r']).ends_with('\\')
                });
                last.map_or("", |(end, _)| &text[end..])
            }
            [b'/', b'*', ..] => text[2..].split_once("*/").map_or("", |(_, rest)| rest),
            _ => return text,
        };
    }
}

#[test]
fn comments_and_quotes_hide_what_is_in_them() {
    let names = |text| Vec::from_iter(Tokens::new(text).names());
    assert_eq!(names("a /* b */ \"c \\\" d\" 'e' 1f g // h \\\n i\n j"), ["a", "g", "j"]);
    assert_eq!(StringLiteral("a\"??/\n1").to_string(), r#""a\042\077\077/\0121""#);
}
