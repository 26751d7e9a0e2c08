//! Grading a Rust library, with no process between.

use std::fmt::Display;

use ose_ctosc::Packet;

use super::token::tokens;
use super::{Answer, Grade, Job, Trial, Vector, vectors};
use crate::panics::catch_panic;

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
            Err(message) => Answer::Crashed(format!("it panicked: {message}")),
        };
        Trial::new(job, vector, answer)
    };
    Grade::new(vectors().filter(|vector| job.takes(vector)).map(trial).collect(), None)
}
