//! A case's expectations, put to the engine.

use ose_fixtures::{Dialect, Ending, Failure, Outcome};
use ose_validate::internal::diff_in;

use super::clause::{Expect, Returns};
use super::{Code, Plan};
use crate::library::{Observed, Returned};

pub(super) fn expect_all(mut outcome: Outcome<Observed>, plan: &Plan<'_>) -> Outcome<Observed> {
    if matches!(outcome.ending(), Ending::Returned(observed) if !observed.reached_end) {
        return outcome
            .expect_that(|_| Some(Failure::saying("the case's C returned before its end")));
    }
    let mut conditions = 0;
    for expect in &plan.expectations {
        outcome = match expect {
            Expect::Bundle { name, bundle } => outcome.expect_register(name, bundle),
            Expect::Status { name, status } => outcome.expect_register_status(name, *status),
            Expect::Abort(text) => outcome.expect_abort(text),
            Expect::Unfinished => outcome.expect_unfinished(),
            Expect::Unchanged => outcome.expect_unchanged(),
            Expect::That(Code { text, file, line, .. }) => {
                conditions += 1;
                outcome.expect_that(|observed| {
                    (observed.conditions.get(conditions - 1) != Some(&true)).then(|| {
                        Failure::saying(format!("`{}` is false ({file}:{line})", text.trim()))
                    })
                })
            }
            Expect::Returns(expected) => {
                outcome.expect_that(|observed| wrong_return(expected, &observed.returned))
            }
        };
    }
    outcome
}

fn wrong_return(expected: &Returns, found: &Returned) -> Option<Failure> {
    let unlike = |found: String, expected: String| {
        (found != expected).then(|| format!("the call returned {found}; expected {expected}"))
    };
    let quoted = |text: &[u8]| format!("\"{}\"", text.escape_ascii());
    let problem = match (expected, found) {
        // C hands over 64 bits, and does not say whether they are signed.
        (&Returns::Int(expected), &Returned::Int(found)) if expected > i64::MAX.into() => {
            unlike(found.cast_unsigned().to_string(), expected.to_string())
        }
        (Returns::Int(expected), Returned::Int(found)) => {
            unlike(found.to_string(), expected.to_string())
        }
        (&Returns::Float(expected), &Returned::Float(found)) => {
            unlike(float(found), float(expected))
        }
        (Returns::Text(expected), Returned::Bytes(found)) => {
            unlike(quoted(found), quoted(expected.as_bytes()))
        }
        (Returns::Bytes(expected), Returned::Bytes(found)) => {
            let difference = diff_in(Dialect::Ose, expected, found)?;
            return Some(Failure::differing("the bytes returned are not as expected:", difference));
        }
        (Returns::Null, Returned::Null) => None,
        (Returns::Null, _) => Some("the call returned a pointer; expected null".into()),
        (_, _) => Some("the call returned null".into()),
    };
    problem.map(Failure::saying)
}

/// As the notation would write it, so that two floats are equal if their texts are.
fn float(float: f64) -> String {
    if f64::from(float as f32) == float {
        format!("{:?}", float as f32)
    } else {
        format!("{float:?}f64")
    }
}
