//! What a case can say.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use ose_ctosc::names::Resolver;
use ose_ctosc::{Arg, Error, Packet};
use ose_engine::{Expectation, Failure, Harm, Place, Share};
use ose_validate::Rule;

use super::Code;

#[derive(Clone, Debug)]
pub enum Clause {
    Start(Start),
    Given(Place, Packet),
    GivenPacket(Packet),
    /// With its length.
    GivenBuffer(Arg),
    Space(Arg),
    SetUp(Code),
    TearDown(Code),
    Call(Code),
    /// With no C, the manifest's.
    Step(Option<Code>),
    StepLimit(usize),
    Watch(CName),
    Expect(Expect),
    Allow(Rule),
    MayChange(Place),
    Timeout(Duration),
    Confined,
    Skip(String),
    KnownFailure(KnownFailure),
}

#[derive(Clone, Debug, PartialEq)]
pub struct KnownFailure {
    pub reason: String,
    /// With none it is a failed expectation or an invalid image.
    pub kind: Option<Harm>,
    /// The first that its invalid image breaks. With none it is any.
    pub rule: Option<Rule>,
    /// How often the case that it came from gives a wrong result. With none it stands only for its
    /// own values.
    pub share: Option<Share>,
    /// Where it fails so, it may leak too.
    pub also_leaks: bool,
}

/// How the reason starts in a marker that `explore` has written.
const SAVED: &str = "a fault in ";

impl KnownFailure {
    /// The marker that `explore` writes. `culprit` is the function to blame.
    pub fn saved(culprit: &str, failure: &Failure) -> Self {
        Self {
            reason: format!("{SAVED}{culprit}"),
            kind: Some(failure.harm()),
            rule: failure.rule(),
            share: None,
            also_leaks: failure.also_leaks(),
        }
    }

    /// The function to blame, if `explore` has written it.
    pub fn culprit(&self) -> Option<&str> {
        self.reason.strip_prefix(SAVED)
    }
}

/// What a case is given, where that is not a new context or VM.
#[derive(Clone, Debug)]
pub enum Start {
    Fixture(String),
    /// An image, by its path from the case file's folder.
    File(PathBuf),
    /// With its size word.
    Bare(Packet),
    Null,
}

/// The judge's expectation, with trees and names for its values.
pub type Expect = Expectation<Packet, StatusWord, OfResult>;

#[derive(Clone, Debug)]
pub struct StatusWord {
    pub value: Integer,
    pub is_swapped: bool,
}

/// What only the case's C can observe.
#[derive(Clone, Debug)]
pub enum OfResult {
    Returns(Return),
    /// The call's value is this packet's length, and the buffer starts with it.
    Written(Packet),
    /// The call throws an exception whose `what()` has this text.
    Throws(String),
    That(Code),
}

#[derive(Clone, Debug)]
pub enum Return {
    Int(Integer),
    Float(Arg),
    Text(Arg),
    /// `length` is C for how many bytes the pointer has. A case that lacks it opens, and fails.
    Bytes {
        blob: Arg,
        length: Option<Code>,
    },
    Null,
    /// An `ose_bundle` that is null, or lies in a valid image: in the buffer if there is one.
    ValidBundle,
}

#[derive(Clone, Debug)]
pub enum Integer {
    Literal(i128),
    /// An argument of an integer's type, which may be a name.
    Value(Arg),
    Constant(CName),
}

/// A name that only the C compiler can check.
#[derive(Clone, Debug)]
pub struct CName {
    pub text: String,
    /// Its token in the case file.
    pub range: Range<usize>,
}

/// What a clause settles. Of those on one topic, only the highest in rank counts.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Topic {
    Start,
    Given(Place),
    Buffer,
    Space,
    Action,
    StepLimit,
    Watch(String),
    Bundle(Place),
    Status(Place),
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
            Self::Given(place, _) => Topic::Given(place.clone()),
            Self::GivenPacket(_) => Topic::Given(Place::Packet),
            Self::GivenBuffer(_) => Topic::Buffer,
            Self::Space(_) => Topic::Space,
            Self::Call(_) | Self::Step(_) => Topic::Action,
            Self::StepLimit(_) => Topic::StepLimit,
            Self::Watch(function) => Topic::Watch(function.text.clone()),
            Self::Expect(Expect::Bundle { place, .. }) => Topic::Bundle(place.clone()),
            Self::Expect(Expect::Status { place, .. }) => Topic::Status(place.clone()),
            Self::Expect(Expect::Result(
                OfResult::Returns(_) | OfResult::Written(_) | OfResult::Throws(_),
            )) => Topic::Result,
            Self::Expect(Expect::Abort { .. }) => Topic::Abort,
            Self::Timeout(_) => Topic::Timeout,
            Self::Skip(_) => Topic::Skip,
            Self::KnownFailure(_) => Topic::KnownFailure,
            Self::SetUp(_)
            | Self::TearDown(_)
            | Self::Expect(_)
            | Self::Allow(_)
            | Self::Confined
            | Self::MayChange(_) => return None,
        })
    }

    pub fn code(&self) -> Option<&Code> {
        match self {
            Self::SetUp(code)
            | Self::TearDown(code)
            | Self::Call(code)
            | Self::Expect(Expect::Result(OfResult::That(code))) => Some(code),
            Self::Step(code)
            | Self::Expect(Expect::Result(OfResult::Returns(Return::Bytes {
                length: code, ..
            }))) => code.as_ref(),
            _ => None,
        }
    }

    /// Whether it is about one call of a sequence, and not about the whole case.
    pub fn is_of_one_call(&self) -> bool {
        matches!(self, Self::Call(_) | Self::Step(_) | Self::StepLimit(_) | Self::Expect(_))
    }

    /// Whether it shapes what the first call starts from.
    pub fn prepares(&self) -> bool {
        use Clause::*;
        matches!(self, Start(_) | Given(..) | GivenPacket(_) | GivenBuffer(_) | Space(_) | SetUp(_))
    }

    /// The same clause with a value in place of each name of a `let`, `for` or `any`.
    pub fn resolve(&self, resolver: &mut Resolver<'_>) -> Result<Self, Error> {
        Ok(match self {
            Self::Start(Start::Bare(packet)) => Self::Start(Start::Bare(resolver.packet(packet)?)),
            Self::Given(place, packet) => Self::Given(place.clone(), resolver.packet(packet)?),
            Self::GivenPacket(packet) => Self::GivenPacket(resolver.packet(packet)?),
            Self::GivenBuffer(len) => Self::GivenBuffer(resolver.argument(len)?),
            Self::Space(space) => Self::Space(resolver.argument(space)?),
            Self::Expect(expect) => Self::Expect(resolve_expect(expect, resolver)?),
            other => other.clone(),
        })
    }
}

pub(crate) fn resolve_expect(
    expect: &Expect,
    resolver: &mut Resolver<'_>,
) -> Result<Expect, Error> {
    let resolver = std::cell::RefCell::new(resolver);
    let packet = |packet: &Packet| resolver.borrow_mut().packet(packet);
    let argument = |arg: &Arg| resolver.borrow_mut().argument(arg);
    let integer = |integer: &Integer| match integer {
        Integer::Value(arg) => argument(arg).map(Integer::Value),
        other => Ok(other.clone()),
    };
    let status = |status: &StatusWord| Ok(StatusWord { value: integer(&status.value)?, ..*status });
    expect.convert(packet, status, |result| {
        Ok(OfResult::Returns(match result {
            OfResult::Written(written) => return packet(written).map(OfResult::Written),
            OfResult::Returns(Return::Int(int)) => Return::Int(integer(int)?),
            OfResult::Returns(Return::Float(float)) => Return::Float(argument(float)?),
            OfResult::Returns(Return::Text(text)) => Return::Text(argument(text)?),
            OfResult::Returns(Return::Bytes { blob, length }) => {
                Return::Bytes { blob: argument(blob)?, length: length.clone() }
            }
            OfResult::Returns(Return::Null | Return::ValidBundle)
            | OfResult::That(_)
            | OfResult::Throws(_) => {
                return Ok(result.clone());
            }
        }))
    })
}
