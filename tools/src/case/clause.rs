//! What a case can say.

use std::path::PathBuf;
use std::time::Duration;

use ose_validate::Rule;

use super::Code;

pub(super) enum Clause {
    Start(Start),
    Given {
        name: String,
        bundle: Vec<u8>,
    },
    Space(usize),
    SetUp(Code),
    TearDown(Code),
    Call(Code),
    /// With no C, the manifest's.
    Step(Option<Code>),
    StepLimit(usize),
    Expect(Expect),
    Allow(Rule),
    MayChange(String),
    Timeout(Duration),
    Skip(String),
    KnownFailure(String),
}

/// What a case is given, where that is not a new context or VM.
pub(super) enum Start {
    Fixture(String),
    /// An image, by its path from the current folder.
    File(PathBuf),
    /// With its size word.
    Bare(Vec<u8>),
    Null,
}

pub(crate) enum Expect {
    Bundle { name: String, bundle: Vec<u8> },
    Status { name: String, status: i32 },
    Returns(Returns),
    That(Code),
    Abort(String),
    Unchanged,
    Unfinished,
}

pub(crate) enum Returns {
    Int(i128),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
    Null,
}

/// What a clause settles. A later clause on the same topic replaces it.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Topic {
    Start,
    Given(String),
    Space,
    Action,
    StepLimit,
    Bundle(String),
    Status(String),
    Result,
    Abort,
    Timeout,
    Skip,
    KnownFailure,
}

impl Clause {
    /// `None` for a clause that may be repeated.
    pub fn topic(&self) -> Option<Topic> {
        Some(match self {
            Self::Start(_) => Topic::Start,
            Self::Given { name, .. } => Topic::Given(name.clone()),
            Self::Space(_) => Topic::Space,
            Self::Call(_) | Self::Step(_) => Topic::Action,
            Self::StepLimit(_) => Topic::StepLimit,
            Self::Expect(Expect::Bundle { name, .. }) => Topic::Bundle(name.clone()),
            Self::Expect(Expect::Status { name, .. }) => Topic::Status(name.clone()),
            Self::Expect(Expect::Returns(_)) => Topic::Result,
            Self::Expect(Expect::Abort(_)) => Topic::Abort,
            Self::Timeout(_) => Topic::Timeout,
            Self::Skip(_) => Topic::Skip,
            Self::KnownFailure(_) => Topic::KnownFailure,
            Self::SetUp(_)
            | Self::TearDown(_)
            | Self::Expect(_)
            | Self::Allow(_)
            | Self::MayChange(_) => return None,
        })
    }
}
