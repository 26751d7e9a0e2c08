//! What a library is asked.

use std::fmt;
use std::sync::Arc;

use ose_validate::Framing;

use crate::feature::Feature;
use crate::{Class, Vector};

/// What a library does with a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Job {
    /// Bytes to values.
    Decode,
    /// Values to bytes.
    Encode,
    /// Whether a pattern matches an address.
    Match,
    /// Packets into a stream, and out of one.
    Stream,
}

impl Job {
    pub const ALL: [Self; 4] = [Self::Decode, Self::Encode, Self::Match, Self::Stream];
    /// Those that every adapter knows.
    pub const USUAL: [Self; 2] = [Self::Decode, Self::Encode];

    /// Its name, which never changes.
    pub fn id(self) -> &'static str {
        match self {
            Self::Decode => "decode",
            Self::Encode => "encode",
            Self::Match => "match",
            Self::Stream => "stream",
        }
    }

    /// The part of a library that does it.
    pub(crate) fn doer(self) -> &'static str {
        match self {
            Self::Decode => "decoder",
            Self::Encode => "encoder",
            Self::Match => "matcher",
            Self::Stream => "framer",
        }
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

/// What a library is given, and the right answer.
#[derive(Clone, Debug)]
pub enum Task {
    /// Read the vector's bytes.
    Decode(Arc<Vector>),
    Encode(Arc<Vector>),
    /// Say whether `pattern` `matches` `address`.
    Match {
        pattern: String,
        address: String,
        matches: bool,
    },
    /// Write `packet` to a stream.
    Frame {
        framing: Framing,
        packet: Vec<u8>,
    },
    /// Deliver `packets` from a new connection that has had these `reads`.
    Unframe {
        framing: Framing,
        reads: Vec<Vec<u8>>,
        packets: Vec<Vec<u8>>,
    },
}

/// One line to an adapter, or one call of a closure. It prints as that line.
#[derive(Clone, Debug)]
pub struct Request {
    /// That of its vector. It never changes.
    pub name: String,
    /// A sentence on what it tests.
    pub about: String,
    /// How much is owed to it.
    pub class: Class,
    /// The place in the specification that this rests on.
    pub basis: &'static str,
    pub task: Task,
    pub(crate) feature: Feature,
}

impl Request {
    pub(crate) fn new(
        feature: Feature,
        class: Class,
        name: String,
        about: String,
        task: Task,
    ) -> Self {
        Self { name, about, class, basis: feature.basis(), task, feature }
    }

    /// For a decoder, and then for an encoder if one is asked.
    pub(crate) fn all_for(vector: Vector) -> impl Iterator<Item = Self> {
        let vector = Arc::new(vector);
        let encode = vector.is_for_encoders().then(|| Task::Encode(vector.clone()));
        [Task::Decode(vector.clone())].into_iter().chain(encode).map(move |task| Self {
            basis: vector.basis(),
            ..Self::new(
                vector.feature(),
                vector.class(),
                vector.name().into(),
                vector.about().into(),
                task,
            )
        })
    }

    pub fn job(&self) -> Job {
        match self.task {
            Task::Decode(_) => Job::Decode,
            Task::Encode(_) => Job::Encode,
            Task::Match { .. } => Job::Match,
            Task::Frame { .. } | Task::Unframe { .. } => Job::Stream,
        }
    }

    /// Its packet, if it is for a decoder or an encoder.
    pub fn vector(&self) -> Option<&Vector> {
        if let Task::Decode(vector) | Task::Encode(vector) = &self.task {
            Some(vector)
        } else {
            None
        }
    }

    /// The packet, the pattern or the whole stream.
    pub fn bytes(&self) -> Vec<u8> {
        match &self.task {
            Task::Decode(vector) | Task::Encode(vector) => vector.bytes().into(),
            Task::Match { pattern, .. } => pattern.clone().into(),
            Task::Frame { packet, .. } => packet.clone(),
            Task::Unframe { reads, .. } => reads.concat(),
        }
    }

    /// A line that answers it rightly. `None` if any would.
    pub fn right_answer(&self) -> Option<String> {
        let words = match &self.task {
            _ if self.class == Class::Open => return None,
            Task::Decode(vector) => {
                return Some(
                    vector.tokens().map_or("reject".into(), |tokens| format!("ok {tokens}")),
                );
            }
            Task::Encode(vector) => hex::encode(vector.bytes()),
            Task::Match { matches, .. } => u8::from(*matches).to_string(),
            Task::Frame { framing, packet } => hex::encode(framed(*framing, packet)),
            Task::Unframe { packets, .. } => hex_words(packets),
        };
        Some(format!("ok {words}").trim_end().into())
    }
}

/// As the writer frames it.
pub(crate) fn framed(framing: Framing, packet: &[u8]) -> Vec<u8> {
    match framing {
        Framing::Slip => ose_ctosc::slip::slip_frame(packet),
        _ => ose_ctosc::Packet::raw(packet).sized().encode().expect("a vector is small"),
    }
}

pub(crate) fn hex_words(parts: &[Vec<u8>]) -> String {
    Vec::from_iter(parts.iter().map(hex::encode)).join(" ")
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |framing: &Framing| if *framing == Framing::Slip { "slip" } else { "size" };
        match &self.task {
            Task::Decode(vector) => write!(f, "decode {}", hex::encode(vector.bytes())),
            Task::Encode(vector) => write!(f, "encode {}", vector.tokens().unwrap_or_default()),
            Task::Match { pattern, address, .. } => {
                write!(f, "match {} {}", hex::encode(pattern), hex::encode(address))
            }
            Task::Frame { framing, packet } => {
                write!(f, "frame {} {}", word(framing), hex::encode(packet))
            }
            Task::Unframe { framing, reads, .. } => {
                write!(f, "unframe {} {}", word(framing), hex_words(reads))
            }
        }
    }
}
