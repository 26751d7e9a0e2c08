//! Grading a Rust library, with no process between.

use std::fmt::{self, Display};

use ose_ctosc::Packet;
use ose_grade::{Answer, Job, KnownList, Scorecard, Trial, Vector, tokens, vectors};

use crate::assert::for_panic;
use crate::panics::catch_panic;

/// How a library did on the suite. It prints as the report of `ose-verify grade`.
#[derive(Debug)]
#[must_use = "call `assert`, or nothing is checked"]
pub struct Grade(Scorecard);

impl Grade {
    /// Also fails a harmless vector that was read as meant.
    pub fn strict(self) -> Self {
        Self(self.0.strict())
    }

    /// Expects the failures in `list`, which is as for `ose-verify grade --known`: a vector's name
    /// a line. One that no longer fails is a failure.
    ///
    /// # Panics
    ///
    /// A line of the list names no vector.
    #[track_caller]
    pub fn known(self, list: &str) -> Self {
        match KnownList::parse(list) {
            Ok(known) => Self(self.0.excusing(known)),
            Err(error) => panic!("in the known failures, {error}"),
        }
    }

    /// Whether the library passes.
    pub fn is_ok(&self) -> bool {
        self.0.is_ok()
    }

    /// Panics with the report unless the library passes.
    #[track_caller]
    pub fn assert(&self) {
        assert!(self.is_ok(), "{}", for_panic(self));
    }
}

/// The alternate form, `{:#}`, has ANSI colours.
impl Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Gives `decode` the bytes of every vector. It returns what the library read, or why it refused.
///
/// A panic fails that vector. The closure runs on this thread, so if it hangs the test does.
///
/// ```should_panic
/// use ose_fixtures::{Packet, grade_decoder};
///
/// grade_decoder(|_bytes| Err::<Packet, _>("this one refuses everything")).assert();
/// ```
pub fn grade_decoder<E: Display>(mut decode: impl FnMut(&[u8]) -> Result<Packet, E>) -> Grade {
    grade(Job::Decode, |vector| decode(vector.bytes()).map(|packet| Answer::Read(tokens(&packet))))
}

/// Gives `encode` every packet that an encoder is asked for. It returns what the library wrote,
/// or why it could not. A panic fails that vector.
pub fn grade_encoder<E: Display>(mut encode: impl FnMut(&Packet) -> Result<Vec<u8>, E>) -> Grade {
    grade(Job::Encode, |vector| encode(vector.packet()).map(Answer::Wrote))
}

fn grade<E: Display>(job: Job, mut ask: impl FnMut(&Vector) -> Result<Answer, E>) -> Grade {
    let trial = |vector| {
        let answer = match catch_panic(|| ask(&vector)) {
            Ok(answer) => answer.unwrap_or_else(|why| Answer::Rejected(why.to_string())),
            Err(panic) => Answer::Crashed(panic.to_string()),
        };
        Trial::new(job, vector, answer)
    };
    Grade(Scorecard::new(vectors().filter(|vector| job.takes(vector)).map(trial).collect(), None))
}
