//! Holds a finished call against what the test expects, and against what every call owes.

mod bare;
mod image;
mod unchanged;

use ose_validate::internal::{Count, diff_in};
use ose_validate::{Dialect, Difference};

use crate::engine::{Phase, Stepping, Trace};
use crate::failure::Problem;
use crate::subject::Subject;
use crate::{Ending, Rule};

/// Addresses below this are taken for an offset from a null pointer, on either side of it.
const NEAR_NULL: usize = 1 << 16;

/// libose's anonymous addresses and its own tags are no faults here.
fn diff(expected: &[u8], actual: &[u8]) -> Option<Difference> {
    diff_in(Dialect::Ose, expected, actual)
}

/// What a test lets pass.
#[derive(Clone, Default)]
pub(crate) struct Terms {
    pub allowed: Vec<Rule>,
    /// Warnings fail too.
    pub is_strict: bool,
    /// The names that may change.
    pub free: Vec<String>,
}

#[derive(Clone)]
pub(crate) enum Expectation {
    Bundle {
        name: String,
        bytes: Vec<u8>,
    },
    Status {
        name: String,
        status: i32,
    },
    /// Already judged, where the result's type was known.
    OfResult(Option<Problem>),
    Abort {
        text: String,
    },
    Unfinished,
    /// What every call that returns owes, here even of one that aborts.
    Unchanged,
}

pub(crate) struct Trial {
    pub subject: Subject,
    pub trace: Trace,
    pub terms: Terms,
    /// Why the call was not made.
    pub mistake: Option<Problem>,
}

impl Trial {
    pub fn problems(&self, ending: &Ending<()>, expectations: &[Expectation]) -> Vec<Problem> {
        if let Some(mistake) = &self.mistake {
            return vec![mistake.clone()];
        }
        let abort_text = expectations.iter().find_map(|expectation| match expectation {
            Expectation::Abort { text } => Some(text),
            _ => None,
        });
        let is_expected_abort =
            *ending == Ending::Aborted && abort_text.is_some() && self.trace.phase == Phase::Call;
        if self.trace.stepping == Stepping::Broken {
            let title = format!("step {} left the image invalid:", self.trace.good_steps + 1);
            return self
                .image_findings(title)
                .into_iter()
                .chain(self.changes_in_last_step())
                .collect();
        }
        if *ending != Ending::Returned(()) && !is_expected_abort {
            return [self.bad_ending(ending, abort_text.is_some())]
                .into_iter()
                .chain(self.changes_in_last_step())
                .collect();
        }

        let mut problems: Vec<_> = expectations
            .iter()
            .filter_map(|expectation| self.unmet(expectation, is_expected_abort))
            .collect();
        if self.trace.stepping == Stepping::AtLimit
            && !expectations.iter().any(|each| matches!(each, Expectation::Unfinished))
        {
            problems.insert(
                0,
                Problem::new(format!(
                    "the VM was still running at the limit of {}",
                    Count(self.trace.good_steps, "step")
                )),
            );
        }
        // An abort may leave the image half done.
        if !is_expected_abort
            || expectations.iter().any(|each| matches!(each, Expectation::Unchanged))
        {
            let findings = self.image_findings("the call left the image invalid:".into());
            let is_invalid = findings.is_some();
            problems.extend(findings);
            problems.extend(match &self.subject.layout {
                Some(layout) => self.unmentioned_changes(layout, expectations),
                None => self.bare_change(expectations).into_iter().collect(),
            });
            // Findings alone say what is broken, and not what the call was doing.
            if is_invalid && problems.len() == 1 {
                problems.extend(self.changes_since(self.before(), "the start"));
            }
        }
        problems
    }

    fn bad_ending(&self, ending: &Ending<()>, expected_abort: bool) -> Problem {
        let who = match (ending, self.trace.phase, self.trace.stepping) {
            (Ending::NotRun(_), ..) => "the call".into(),
            (_, Phase::SetUp, _) => "the set-up".into(),
            (_, Phase::Call, Stepping::Running) => format!("step {}", self.trace.good_steps + 1),
            (_, Phase::Call, _) => "the call".into(),
            (_, Phase::TearDown, _) if self.trace.has_tear_down => "the tear-down".into(),
            // In process, an overrun is noticed only at the very end.
            (_, Phase::TearDown, _) => "the call".into(),
        };
        let place = match self.trace.stray_address {
            Some(address) if address.cast_signed().unsigned_abs() < NEAR_NULL => {
                ", through a null pointer".into()
            }
            Some(address) => format!(", at the address {address:#x}"),
            None => String::new(),
        };
        let missed = match ending {
            Ending::Aborted if expected_abort => {
                ", which does not count as the abort expected of the call"
            }
            _ if expected_abort => "; expected an abort",
            _ => "",
        };
        Problem::new(format!("{who} {ending}{place}{missed}"))
    }

    fn unmet(&self, expectation: &Expectation, aborted: bool) -> Option<Problem> {
        match (expectation, &self.subject.layout) {
            (Expectation::Bundle { name, bytes }, Some(layout)) => {
                self.wrong_bundle(layout, name, bytes)
            }
            (Expectation::Bundle { name, bytes }, None) => self.wrong_bare_bundle(name, bytes),
            (Expectation::Status { name, status }, Some(layout)) => {
                self.wrong_status(layout, name, *status)
            }
            (Expectation::Status { .. }, None) => Some(Problem::new("only a fixture has a status")),
            (Expectation::OfResult(_), _) if aborted => {
                Some(Problem::new("the call aborted, so it has no result"))
            }
            (Expectation::OfResult(problem), _) => problem.clone(),
            (Expectation::Abort { .. }, _) if !aborted => {
                Some(Problem::new("the call returned; expected an abort"))
            }
            (Expectation::Abort { text }, _) => (!self.trace.output.contains(text)).then(|| {
                Problem::new(format!("the call aborted, but its output does not have {text:?}"))
            }),
            (Expectation::Unchanged, _) => None,
            (Expectation::Unfinished, _) => (self.trace.stepping != Stepping::AtLimit).then(|| {
                Problem::new(format!(
                    "the VM finished after {}; expected it to reach the limit",
                    Count(self.trace.good_steps, "step")
                ))
            }),
        }
    }

    /// The image that the call started from.
    fn before(&self) -> &[u8] {
        self.trace.before.as_deref().unwrap_or(&self.subject.bytes)
    }
}
