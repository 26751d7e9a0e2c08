//! What a comparison has shown, for a program and for a person.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use ose_engine::Site;
use ose_explore::{ChangedLine, Comparison};
use ose_validate::Rule;
use serde::{Serialize, Serializer};

use super::difference::{DifferenceText, places};
use crate::commands::explore::causes::some_of;
use crate::commands::explore::json::FunctionJson;
use crate::commands::explore::results::{check, check_of, failed};
use crate::commands::explore::text::{UNGUIDED, table_of};
use crate::commands::running::refusals_in_words;
use crate::outcome::{Check, CheckResult, RunOutcome, Shortfall};
use crate::report::{Count, Findings, Printable, Verdict, YELLOW, last_line};

pub(in crate::commands::explore) struct AgainstResults {
    /// The old revision, as the user has named it.
    pub against: String,
    pub comparison: Comparison,
    /// The functions that only the old revision has.
    pub removed: Vec<String>,
    pub has_table: bool,
}

#[derive(Serialize)]
struct AgainstJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    against: &'a str,
    interrupted: bool,
    guided: bool,
    differences: Vec<DifferenceText<'a>>,
    unreached: &'a [ChangedLine],
    unstable: usize,
    old_findings: usize,
    added: &'a [String],
    removed: &'a [String],
    borrowed: &'a [PathBuf],
    functions: Vec<FunctionJson<'a>>,
}

impl Serialize for AgainstResults {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let comparison = &self.comparison;
        let json = AgainstJson {
            error: comparison.conclusion().why_undecided(),
            against: &self.against,
            interrupted: comparison.is_interrupted,
            guided: comparison.is_guided,
            differences: comparison.differences.iter().map(DifferenceText).collect(),
            unreached: &comparison.unreached,
            unstable: comparison.uncompared.flaky,
            old_findings: comparison.uncompared.both_failed,
            added: &comparison.new_targets,
            removed: &self.removed,
            borrowed: &comparison.borrowed,
            functions: comparison.targets.iter().map(FunctionJson::of).collect(),
        };
        json.serialize(serializer)
    }
}

impl AgainstResults {
    /// A finding with no line is about `manifest`.
    pub fn into_outcome(self, manifest: &str) -> RunOutcome<Self> {
        let mut findings = Findings::default();
        let mut checks = Vec::new();
        let failing = Vec::from_iter(self.comparison.differences.iter().filter(|it| it.fails()));
        for difference in &failing {
            let text = DifferenceText(difference);
            let title = text.title();
            let function = &difference.targets[0];
            let changed =
                difference.lines.first().map(|line| (line.file.clone(), line.line as usize));
            let place = changed.or_else(|| Shortfall::place_of(text.site().map(Site::frame)));
            let file = place.as_ref().map_or(manifest, |(file, _)| file);
            findings.add_one(file, Rule::CaseFailed, |finding| {
                finding.says(&title).at(None, function).values(text.was(), text.now())
            });
            checks.push(check(title.clone(), function, failed(&title, title.clone(), text, place)));
        }
        for target in &self.comparison.targets {
            if failing.iter().all(|difference| !difference.targets.contains(&target.name)) {
                checks.push(check_of(target, CheckResult::Passed));
            }
        }
        let conclusion = self.comparison.conclusion();
        let verdict = Verdict::from(&conclusion);
        checks.extend(conclusion.why_undecided().map(|why| Check::of_the_run("explore", why)));
        RunOutcome { verdict, findings, checks, details: self }
    }

    /// All that limits what the comparison says.
    fn notes(&self) -> Vec<String> {
        let comparison @ Comparison { uncompared, new_targets, .. } = &self.comparison;
        let borrowed =
            Vec::from_iter(comparison.borrowed.iter().map(|path| path.display().to_string()));
        let unreached: String =
            places(&comparison.unreached).map(|place| format!("\n  {place}")).collect();
        let mut notes = Vec::new();
        if !unreached.is_empty() {
            notes.push(format!("no input reached these changed lines:{unreached}"));
        }
        if !new_targets.is_empty() {
            notes.push(format!("new, and so only checked for harm: {}", some_of(new_targets)));
        }
        if !self.removed.is_empty() {
            notes.push(format!("removed: {}", some_of(&self.removed)));
        }
        if uncompared.flaky > 0 {
            let inputs = Count(uncompared.flaky, "input");
            notes.push(format!(
                "on {inputs} a build disagreed with itself, as a stored pointer or a clock makes it; \
                 they were left out"
            ));
        }
        if uncompared.both_failed > 0 {
            let inputs = Count(uncompared.both_failed, "input");
            notes.push(format!("on {inputs} both builds do harm; `explore` alone shows how"));
        }
        if !borrowed.is_empty() {
            notes.push(format!(
                "git does not track {}, so both builds have today's",
                some_of(&borrowed)
            ));
        }
        if !comparison.is_guided {
            notes.push(UNGUIDED.into());
        }
        notes.extend(refusals_in_words(
            comparison.targets.iter().map(|it| it.stats.side_effects.refused),
        ));
        notes
            .extend(comparison.conclusion().why_undecided().map(|why| Printable(&why).to_string()));
        notes
    }
}

impl Display for AgainstResults {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Comparison { differences, targets, .. } = &self.comparison;
        differences.iter().try_for_each(|it| writeln!(f, "{:#}", DifferenceText(it)))?;
        if self.has_table {
            f.write_str(&table_of(targets.iter()))?;
        }
        self.notes().iter().try_for_each(|note| writeln!(f, "{YELLOW}note:{YELLOW:#} {note}\n"))?;

        let against = Printable(&self.against);
        let totals = match targets.len() {
            0 => format!("nothing that is explored has changed since {against}"),
            count => format!(
                "{}, {}, {} from {against}",
                Count(count, "function"),
                Count(targets.iter().map(|target| target.stats.inputs).sum(), "input"),
                Count(differences.len(), "difference"),
            ),
        };
        let failing = differences.iter().filter(|difference| difference.fails()).count();
        let counts = [(failing, "breaking"), (differences.len() - failing, "allowed")];
        writeln!(f, "{}", last_line(Verdict::from(&self.comparison.conclusion()), totals, &counts))
    }
}
