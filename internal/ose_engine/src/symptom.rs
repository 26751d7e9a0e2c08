//! How a failure shows.

use ose_validate::{Report, Rule, Severity};
use serde::{Deserialize, Serialize};

use crate::harm::Harm;

/// A harm, and for an invalid image the rules that it breaks. It is small enough to pass between
/// processes, and is all that is known of a failure before it has been run alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Symptoms {
    pub harm: Harm,
    /// A bit for each of [`Rule::ALL`].
    rules: u64,
}

const _: () = assert!(Rule::ALL.len() <= u64::BITS as usize);

impl From<Harm> for Symptoms {
    fn from(harm: Harm) -> Self {
        Self { harm, rules: 0 }
    }
}

impl Symptoms {
    /// Of an image that `report` fails. Warnings count only where there is no error.
    pub(crate) fn of_image(report: &Report) -> Self {
        let least = if report.is_ok() { Severity::Warning } else { Severity::Error };
        let failing = report.findings().iter().filter(|finding| finding.severity >= least);
        let rules = failing.fold(0, |rules, finding| rules | 1 << finding.rule as u32);
        Self { harm: Harm::InvalidImage, rules }
    }

    fn broken_rules(self) -> impl Iterator<Item = Rule> {
        Rule::ALL.iter().copied().filter(move |&rule| self.rules & 1 << rule as u32 != 0)
    }

    /// The same with one rule at a time. There is one at least.
    pub fn each(self) -> impl Iterator<Item = Self> {
        let with_one_rule = move |rule| Self { rules: 1 << rule as u32, ..self };
        self.broken_rules().map(with_one_rule).chain((self.rules == 0).then_some(self))
    }

    /// The parts of an image that it has damaged: a bit each for a bundle's contents, free space, and
    /// a context's own fields. Within a part, one fault draws others after it.
    pub fn spread(self) -> u8 {
        let part = |rule: Rule| match rule {
            Rule::ContextFreeDirty => 2,
            _ if crate::judge::is_of_a_context(rule) => 4,
            _ => 1,
        };
        self.broken_rules().map(part).fold(0, |all, part| all | part)
    }

    /// Whether [`each`](Self::each) has `symptom`.
    pub fn has(self, symptom: Self) -> bool {
        self.each().any(|each| each == symptom)
    }
}
