//! A case's expectations, put to the engine.

use ose_fixtures::{Ending, Outcome};

use super::Plan;
use super::clause::{Expect, Returns};
use crate::library::{Observed, Returned};

pub(super) fn expect_all(mut outcome: Outcome<Observed>, plan: &Plan<'_>) -> Outcome<Observed> {
    let observed = match outcome.ending() {
        Ending::Returned(observed) => observed.clone(),
        _ => Observed::default(),
    };
    if matches!(outcome.ending(), Ending::Returned(observed) if !observed.reached_end) {
        return outcome.expect_none(Some("the case's C returned before its end".into()), None);
    }
    let mut conditions = observed.conditions.iter();
    for expect in &plan.expectations {
        outcome = match expect {
            Expect::Bundle { name, bundle } => outcome.expect_register(name, bundle),
            Expect::Status { name, status } => outcome.expect_register_status(name, *status),
            Expect::Abort(text) => outcome.expect_abort(text),
            Expect::Unfinished => outcome.expect_unfinished(),
            // What no clause mentions must be unchanged in any case.
            Expect::Unchanged => outcome,
            Expect::That(code) => {
                let problem = (conditions.next() != Some(&true)).then(|| {
                    format!("`{}` is false ({}:{})", code.text.trim(), code.file, code.line)
                });
                outcome.expect_none(problem, None)
            }
            Expect::Returns(expected) => expect_returned(outcome, expected, &observed.returned),
        };
    }
    outcome
}

fn expect_returned(
    outcome: Outcome<Observed>,
    expected: &Returns,
    found: &Returned,
) -> Outcome<Observed> {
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
            let difference = ose_validate::diff(expected, found);
            return outcome.expect_none(
                difference.is_some().then(|| "the bytes returned are not as expected:".into()),
                difference,
            );
        }
        (Returns::Null, Returned::Null) => None,
        (Returns::Null, _) => Some("the call returned a pointer; expected null".into()),
        (_, _) => Some("the call returned null".into()),
    };
    outcome.expect_none(problem, None)
}

/// As the notation would write it, so that two floats are equal if their texts are.
fn float(float: f64) -> String {
    if f64::from(float as f32) == float {
        format!("{:?}", float as f32)
    } else {
        format!("{float:?}f64")
    }
}
