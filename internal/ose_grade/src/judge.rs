//! One answer, held against its vector.

use std::fmt::{self, Display, Formatter};

use ose_validate::words::Printable;

use super::token::{Match, Token, line, tokens};
use super::{Answer, Class, Job, Vector};
use crate::limits::MAX_SHOWN_WORDS_LEN;

/// A way to fail a vector. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "`Display` says it")]
pub enum Failing {
    Crash,
    Hang,
    WrongValue,
    WrongBytes,
    Refused,
    Accepted,
}

impl Failing {
    pub(crate) const ALL: [Self; 6] = [
        Self::Crash,
        Self::Hang,
        Self::WrongValue,
        Self::WrongBytes,
        Self::Refused,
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
            Self::Accepted => "accepts",
        })
    }
}

/// The verdict on one answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrialStatus {
    /// It did what it must.
    Passed,
    /// It declined what it may decline.
    Declined,
    /// It failed so.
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

/// One vector, put to a library. It prints as what went wrong.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Trial {
    pub job: Job,
    pub vector: Vector,
    pub status: TrialStatus,
    /// How many values, or types of numbers, the library could not tell.
    pub unchecked: usize,
    /// How many arguments it gave the right value for.
    pub(crate) confirmed: usize,
    pub(crate) answer: Answer,
}

impl Trial {
    /// Judges `answer`.
    pub fn new(job: Job, vector: Vector, answer: Answer) -> Self {
        let (mut unchecked, mut confirmed) = (0, 0);
        let status = match (&answer, vector.class()) {
            (Answer::NotAsked, _) => TrialStatus::NotRun,
            (Answer::Crashed(_), _) => TrialStatus::Failed(Failing::Crash),
            (Answer::Hung(_), _) => TrialStatus::Failed(Failing::Hang),
            (Answer::Rejected(_) | Answer::Unsupported(_), Class::Core) => {
                TrialStatus::Failed(Failing::Refused)
            }
            (Answer::Rejected(_), Class::Optional) | (Answer::Unsupported(_), _) => {
                TrialStatus::Declined
            }
            (Answer::Rejected(_), _) => TrialStatus::Passed,
            (Answer::Accepted(_), _) | (Answer::Read(_), Class::Malformed) => {
                TrialStatus::Failed(Failing::Accepted)
            }
            (Answer::Wrote(bytes), _) if bytes == vector.bytes() => TrialStatus::Passed,
            (Answer::Wrote(_), _) => TrialStatus::Failed(Failing::WrongBytes),
            (Answer::Read(found), _) => {
                let expected = expected_tokens(&vector);
                if first_mismatch(&expected, found).is_some() {
                    TrialStatus::Failed(Failing::WrongValue)
                } else {
                    for (expected, found) in expected.iter().zip(found) {
                        let matched = expected.compare(found);
                        unchecked += usize::from(matched != Match::Whole);
                        confirmed += usize::from(matched != Match::Unknown && expected.is_value());
                    }
                    TrialStatus::Passed
                }
            }
        };
        Self { job, vector, status, unchecked, confirmed, answer }
    }

    /// Holds a harmless vector to the rule for malformed ones.
    pub(crate) fn be_strict(&mut self) {
        let was_read = self.status == TrialStatus::Passed && matches!(self.answer, Answer::Read(_));
        if was_read && self.vector.class() == Class::Harmless {
            self.status = TrialStatus::Failed(Failing::Accepted);
        }
    }
}

fn expected_tokens(vector: &Vector) -> Vec<Token> {
    vector.meaning().map(tokens).unwrap_or_default()
}

/// The index of the first token that is wrong, missing or extra.
fn first_mismatch(expected: &[Token], found: &[Token]) -> Option<usize> {
    let mut pairs = expected.iter().zip(found);
    let wrong = pairs.position(|(expected, found)| expected.compare(found) == Match::Wrong);
    wrong.or((expected.len() != found.len()).then_some(expected.len().min(found.len())))
}

/// A library's words, cut to a length and made safe to print.
pub(crate) fn shown(text: &str) -> String {
    let start: String = text.trim_end().chars().take(MAX_SHOWN_WORDS_LEN).collect();
    let more = if start.len() < text.trim_end().len() { "..." } else { "" };
    format!("{}{more}", Printable(&start))
}

impl Display for Trial {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut answered =
            |word, rest: &str| writeln!(f, "it answered: {}", shown(&format!("{word} {rest}")));
        match &self.answer {
            Answer::NotAsked => writeln!(f, "it was not asked"),
            Answer::Crashed(how) | Answer::Hung(how) => writeln!(f, "{}", shown(how)),
            Answer::Rejected(why) => answered("reject", why),
            Answer::Unsupported(why) => answered("unsupported", why),
            Answer::Accepted(words) => answered("ok", words),
            Answer::Wrote(bytes) => ose_validate::diff(self.vector.bytes(), bytes)
                .map_or(Ok(()), |difference| difference.fmt(f)),
            Answer::Read(found) if self.status.failing() != Some(Failing::WrongValue) => {
                answered("ok", &line(found))
            }
            Answer::Read(found) => {
                let expected = expected_tokens(&self.vector);
                // Of a long packet, what leads up to the difference is enough.
                let skipped = first_mismatch(&expected, found).unwrap_or(0).saturating_sub(6);
                let dots = if skipped > 0 { "... " } else { "" };
                writeln!(f, "expected  {dots}{}", shown(&line(&expected[skipped..])))?;
                writeln!(f, "found     {dots}{}", shown(&line(&found[skipped..])))
            }
        }
    }
}
