//! One answer, held against its request.

use std::fmt::{self, Display, Formatter};

use crate::request::framed;
use crate::token::{Match, Token, first_mismatch, tokens};
use crate::weak_spot::Omission;
use crate::{Answer, Class, Request, Task, Vector};

/// A way to fail a vector. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failing {
    Crash,
    Hang,
    WrongValue,
    WrongBytes,
    Refused,
    DropsElement,
    Accepted,
}

impl Failing {
    pub(crate) const ALL: [Self; 7] = [
        Self::Crash,
        Self::Hang,
        Self::WrongValue,
        Self::WrongBytes,
        Self::Refused,
        Self::DropsElement,
        Self::Accepted,
    ];

    /// Its name in JSON and in a list of known failures, which never changes.
    pub fn id(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::WrongValue => "wrong-value",
            Self::WrongBytes => "wrong-bytes",
            Self::Refused => "refused",
            Self::DropsElement => "drops-element",
            Self::Accepted => "accepted",
        }
    }
}

/// What the library does, as the rest of a sentence that goes on with what it was given.
impl Display for Failing {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Crash => "crashes on",
            Self::Hang => "hangs on",
            Self::WrongValue => "misreads",
            Self::WrongBytes => "writes wrong bytes for",
            Self::Refused => "refuses",
            Self::DropsElement => "drops",
            Self::Accepted => "accepts",
        })
    }
}

/// The verdict on one answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrialStatus {
    Passed,
    /// It declined what it may decline.
    Declined,
    Failed(Failing),
    /// It failed so, and that was expected.
    Known(Failing),
    /// The run was given up before it.
    NotRun,
}

impl TrialStatus {
    /// Its name in JSON, which never changes.
    pub fn id(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Declined => "declined",
            Self::Failed(_) => "failed",
            Self::Known(_) => "known-failure",
            Self::NotRun => "not-run",
        }
    }

    /// How it failed, expectedly or not.
    pub fn failing(self) -> Option<Failing> {
        if let Self::Failed(failing) | Self::Known(failing) = self { Some(failing) } else { None }
    }
}

/// One request, put to a library. It prints as what went wrong.
#[derive(Clone, Debug)]
pub struct Trial {
    pub request: Request,
    pub status: TrialStatus,
    /// How many values, or types of numbers, the library could not tell.
    pub unchecked: usize,
    /// How many arguments it gave the right value for.
    pub(crate) confirmed: usize,
    /// It left out just one message, as the specification allows.
    pub(crate) has_discarded: bool,
    pub(crate) answer: Answer,
}

impl Trial {
    pub fn new(request: Request, answer: Answer) -> Self {
        let omission = match (request.vector(), &answer) {
            (Some(vector), Answer::Read(found)) if !is_read_as_meant(vector, found) => {
                vector.weak_spot.as_ref().and_then(|spot| spot.omission_in(found))
            }
            _ => None,
        };
        let status = status(&request, &answer, omission);
        let mut unchecked = 0;
        let mut confirmed = 0;
        if let (Some(vector), Answer::Read(found), TrialStatus::Passed, None) =
            (request.vector(), &answer, status, omission)
        {
            for (expected, found) in expected_tokens(vector).iter().zip(found) {
                let matched = expected.compare(found);
                unchecked += usize::from(matched != Match::Whole);
                confirmed += usize::from(matched != Match::Unknown && expected.is_value());
            }
        }
        Self {
            request,
            status,
            unchecked,
            confirmed,
            has_discarded: omission == Some(Omission::Discarded),
            answer,
        }
    }

    /// Holds a harmless vector to the rule for malformed ones.
    pub(crate) fn be_strict(&mut self) {
        let was_read = self.status == TrialStatus::Passed
            && matches!(self.answer, Answer::Read(_))
            && !self.has_discarded;
        if was_read && self.request.class == Class::Harmless {
            self.status = TrialStatus::Failed(Failing::Accepted);
        }
    }
}

fn status(request: &Request, answer: &Answer, omission: Option<Omission>) -> TrialStatus {
    use TrialStatus::{Declined, Failed, NotRun, Passed};
    let is_refusal = matches!(answer, Answer::Rejected(_)) || omission == Some(Omission::Discarded);
    match (answer, request.class) {
        (Answer::NotAsked, _) => NotRun,
        (Answer::Crashed(_), _) => Failed(Failing::Crash),
        (Answer::Hung(_), _) => Failed(Failing::Hang),
        (_, Class::Open) => Passed,
        (Answer::Rejected(_) | Answer::Unsupported(_), Class::Core) => Failed(Failing::Refused),
        (Answer::Unsupported(_) | Answer::NotReached, _) => Declined,
        (_, class) if is_refusal => {
            if class == Class::Optional {
                Declined
            } else {
                Passed
            }
        }
        _ if omission.is_some() => Failed(Failing::DropsElement),
        (_, Class::Malformed) => Failed(Failing::Accepted),
        _ if is_right(&request.task, answer) => Passed,
        // To a matcher of OSC 1.0, `//` matches nothing.
        (Answer::Matched(false), Class::Optional) => Declined,
        (Answer::Wrote(_), _) => Failed(Failing::WrongBytes),
        _ => Failed(Failing::WrongValue),
    }
}

fn is_right(task: &Task, answer: &Answer) -> bool {
    match (task, answer) {
        (Task::Decode(vector), Answer::Read(found)) => is_read_as_meant(vector, found),
        (Task::Encode(vector), Answer::Wrote(bytes)) => bytes == vector.bytes(),
        (Task::Match { matches, .. }, Answer::Matched(found)) => matches == found,
        (Task::Frame { framing, packet }, Answer::Wrote(bytes)) => {
            *bytes == framed(*framing, packet)
        }
        (Task::Unframe { packets, .. }, Answer::Delivered(found)) => packets == found,
        _ => false,
    }
}

fn is_read_as_meant(vector: &Vector, found: &[Token]) -> bool {
    vector.meaning().is_some() && first_mismatch(&expected_tokens(vector), found).is_none()
}

pub(crate) fn expected_tokens(vector: &Vector) -> Vec<Token> {
    vector.meaning().map(tokens).unwrap_or_default()
}
