//! What a library can answer.

use crate::token::Token;
use crate::{Class, ProtocolError, Request, Task};

/// What became of one request. Each text is the library's own, or says how it ended.
#[derive(Clone, Debug)]
pub enum Answer {
    /// It decoded these values.
    Read(Vec<Token>),
    /// It accepted a malformed packet, and said this of it.
    Accepted(String),
    /// It encoded or framed these bytes.
    Wrote(Vec<u8>),
    /// It said whether the pattern matches.
    Matched(bool),
    /// It took these packets from a stream.
    Delivered(Vec<Vec<u8>>),
    /// It refused the input as wrong.
    Rejected(String),
    /// It has no such feature.
    Unsupported(String),
    /// It panicked, or its process ended.
    Crashed(String),
    /// It gave no answer in time.
    Hung(String),
    /// Its adapter could not read so long a request.
    NotReached,
    /// The run had been given up.
    NotAsked,
}

impl Answer {
    /// Reads the `line` that answers `request`.
    pub fn parse(line: &str, request: &Request) -> Result<Self, ProtocolError> {
        let line = line.trim();
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = rest.trim_start();
        match word {
            // What a library makes of nonsense may well have no tokens.
            "ok" if matches!(request.class, Class::Malformed | Class::Open) => {
                Ok(Self::of_success(rest, &request.task)
                    .unwrap_or_else(|_| Self::Accepted(rest.into())))
            }
            "ok" => Self::of_success(rest, &request.task),
            "reject" => Ok(Self::Rejected(rest.into())),
            "unsupported" => Ok(Self::Unsupported(rest.into())),
            "panic" => Ok(Self::Crashed(format!("it panicked: {rest}"))),
            _ => Err(ProtocolError::Word),
        }
    }

    fn of_success(words: &str, task: &Task) -> Result<Self, ProtocolError> {
        let bytes = |digits| hex::decode(digits).map_err(|_| ProtocolError::Hex);
        let token = |(index, word)| {
            Token::parse(word).map_err(|form| ProtocolError::Token(index + 1, form))
        };
        match task {
            Task::Decode(_) => words
                .split_whitespace()
                .enumerate()
                .map(token)
                .collect::<Result<_, _>>()
                .map(Self::Read),
            Task::Encode(_) | Task::Frame { .. } => bytes(words).map(Self::Wrote),
            Task::Match { .. } if words == "0" || words == "1" => Ok(Self::Matched(words == "1")),
            Task::Match { .. } => Err(ProtocolError::Verdict),
            Task::Unframe { .. } => {
                words.split_whitespace().map(bytes).collect::<Result<_, _>>().map(Self::Delivered)
            }
        }
    }
}
