//! What a library is asked, and what it can answer: the lines of the adapter's protocol.

use std::fmt;

use super::token::Token;
use super::{Class, ProtocolError, Vector};

/// What a library does with a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Job {
    /// Bytes to values.
    Decode,
    /// Values to bytes.
    Encode,
}

impl Job {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Decode, Self::Encode];

    /// Its word in a request.
    pub fn id(self) -> &'static str {
        match self {
            Self::Decode => "decode",
            Self::Encode => "encode",
        }
    }

    /// Whether `vector` is one of this job's.
    pub fn takes(self, vector: &Vector) -> bool {
        self == Self::Decode || vector.is_for_encoders()
    }

    /// The line that asks for it, with no line end.
    pub fn request(self, vector: &Vector) -> String {
        match self {
            Self::Decode => format!("decode {}", hex::encode(vector.bytes())),
            Self::Encode => format!("encode {}", vector.tokens().unwrap_or_default()),
        }
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

/// What became of one request. Each text is the library's own, or says how it ended.
#[derive(Clone, Debug)]
pub enum Answer {
    /// It decoded these values.
    Read(Vec<Token>),
    /// It accepted a malformed packet, and said this of it.
    Accepted(String),
    /// It encoded these bytes.
    Wrote(Vec<u8>),
    /// It refused the input as wrong.
    Rejected(String),
    /// It has no such feature.
    Unsupported(String),
    /// It panicked, or its process ended.
    Crashed(String),
    /// It gave no answer in time.
    Hung(String),
    /// The run had been given up.
    NotAsked,
}

impl Answer {
    /// Reads the `line` that answers `job` on `vector`.
    pub fn parse(line: &str, job: Job, vector: &Vector) -> Result<Self, ProtocolError> {
        let line = line.trim();
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = rest.trim_start();
        match (word, job) {
            // What a library makes of nonsense may well have no tokens.
            ("ok", Job::Decode) if vector.class() == Class::Malformed => {
                Ok(Self::Accepted(rest.into()))
            }
            ("ok", Job::Decode) => {
                let token = |(index, word)| {
                    Token::parse(word).map_err(|form| ProtocolError::Token(index + 1, form))
                };
                rest.split_whitespace()
                    .enumerate()
                    .map(token)
                    .collect::<Result<_, _>>()
                    .map(Self::Read)
            }
            ("ok", Job::Encode) => {
                hex::decode(rest).map(Self::Wrote).map_err(|_| ProtocolError::Hex)
            }
            ("reject", _) => Ok(Self::Rejected(rest.into())),
            ("unsupported", _) => Ok(Self::Unsupported(rest.into())),
            ("panic", _) => Ok(Self::Crashed(format!("it panicked: {rest}"))),
            _ => Err(ProtocolError::Word),
        }
    }
}
