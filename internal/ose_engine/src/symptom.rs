//! What tells one fault of a function from another.

use ose_validate::{Report, Rule, Severity};
use serde::{Deserialize, Serialize};

use crate::harm::Harm;

/// A harm, and for an invalid image one rule that it breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symptom {
    pub harm: Harm,
    /// `None` unless the image is invalid.
    pub rule: Option<Rule>,
}

/// All the symptoms of one harm, small enough to pass between processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

    /// Each of them. There is one at least.
    pub fn each(self) -> impl Iterator<Item = Symptom> {
        let broken = Rule::ALL.iter().filter(move |&&rule| self.rules & 1 << rule as u32 != 0);
        let rules = broken.copied().map(Some).chain((self.rules == 0).then_some(None));
        rules.map(move |rule| Symptom { harm: self.harm, rule })
    }

    /// The parts of an image that it has damaged: a bit each for a bundle's contents, free space, and
    /// a context's own fields. Within a part, one fault draws others after it.
    pub fn spread(self) -> u8 {
        let part = |rule: Rule| match rule {
            Rule::ContextFreeDirty => 2,
            _ if crate::judge::is_of_a_context(rule) => 4,
            _ => 1,
        };
        self.each().filter_map(|symptom| symptom.rule).map(part).fold(0, |all, part| all | part)
    }

    pub fn has(self, symptom: Symptom) -> bool {
        self.each().any(|each| each == symptom)
    }
}
