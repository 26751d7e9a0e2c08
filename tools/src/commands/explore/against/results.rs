//! What a comparison has shown, for a program and for a person.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use ose_engine::Site;
use ose_explore::{ChangedLine, Comparison, SettledEntry, State};
use ose_validate::Rule;
use serde::{Serialize, Serializer};

use super::acceptance::trailer_for;
use super::difference::DifferenceText;
use super::entries::{EntriesText, table_of_changes};
use super::history::{Base, TRAILER};
use crate::commands::explore::causes::some_of;
use crate::commands::explore::json::FunctionJson;
use crate::commands::explore::results::{check, check_of, failed};
use crate::commands::explore::text::{UNGUIDED, table_of};
use crate::commands::running::refusals_in_words;
use crate::outcome::{Check, CheckResult, RunOutcome, Shortfall};
use crate::report::{CYAN, Count, Findings, Printable, Verdict, YELLOW, last_line};

pub(in crate::commands::explore) struct AgainstResults {
    /// The old revision, as the user has named it.
    pub against: String,
    pub comparison: Comparison,
    pub(super) base: Base,
    /// The patterns of the trailers that match nothing.
    pub idle_trailers: Vec<String>,
    pub has_table: bool,
}

#[derive(Serialize)]
struct AgainstJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    against: &'a str,
    base: &'a str,
    changes: &'a [SettledEntry],
    trailers: Vec<String>,
    interrupted: bool,
    guided: bool,
    differences: Vec<DifferenceText<'a>>,
    unreached: &'a [ChangedLine],
    unstable: usize,
    old_findings: usize,
    added: &'a [String],
    removed: Vec<&'a str>,
    borrowed: &'a [PathBuf],
    functions: Vec<FunctionJson<'a>>,
}

impl Serialize for AgainstResults {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let comparison = &self.comparison;
        let json = AgainstJson {
            error: comparison.conclusion().why_undecided(),
            against: &self.against,
            base: &self.base.commit,
            changes: &comparison.account,
            trailers: self.trailers(),
            interrupted: comparison.is_interrupted,
            guided: comparison.is_guided,
            differences: comparison.differences.iter().map(DifferenceText).collect(),
            unreached: &comparison.unreached,
            unstable: comparison.unsteady,
            old_findings: comparison.both_failed,
            added: &comparison.new_targets,
            removed: comparison
                .account
                .iter()
                .filter(|it| it.is_gone)
                .map(|it| &*it.name)
                .collect(),
            borrowed: &comparison.shared,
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
        for entry in &self.comparison.account {
            checks.extend(check_of_entry(entry));
            if entry.is_gone && entry.state == State::Differs {
                let title = EntriesText(vec![entry]).title();
                findings.add_one(
                    entry.file.as_deref().unwrap_or(manifest),
                    Rule::CaseFailed,
                    |it| it.says(&title).at(None, &entry.name),
                );
            }
        }
        for target in &self.comparison.targets {
            if failing.iter().all(|difference| !difference.targets.contains(&target.name)) {
                let untried = || CheckResult::Skipped("it was given no input".into());
                checks.push(check_of(
                    target,
                    if target.stats.inputs == 0 { untried() } else { CheckResult::Passed },
                ));
            }
        }
        let conclusion = self.comparison.conclusion();
        let verdict = Verdict::from(&conclusion);
        checks.extend(self.comparison.why_cut_short().map(|why| Check::of_the_run("explore", why)));
        RunOutcome { verdict, findings, checks, details: self }
    }

    fn trailers(&self) -> Vec<String> {
        self.comparison.to_accept.iter().map(|name| trailer_for(name)).collect()
    }

    /// All that limits what the comparison says.
    fn notes(&self) -> Vec<String> {
        let comparison @ Comparison { unsteady, both_failed, new_targets, .. } = &self.comparison;
        let shared =
            Vec::from_iter(comparison.shared.iter().map(|path| path.display().to_string()));
        let mut notes = Vec::new();
        if !new_targets.is_empty() {
            notes.push(format!("new, and so only checked for harm: {}", some_of(new_targets)));
        }
        if *unsteady > 0 {
            let inputs = Count(*unsteady, "input");
            notes.push(format!(
                "on {inputs} a build disagreed with itself, as a stored pointer or a clock makes it; \
                 only the steady parts were compared"
            ));
        }
        if *both_failed > 0 {
            let inputs = Count(*both_failed, "input");
            notes.push(format!("on {inputs} both builds do harm; `explore` alone shows how"));
        }
        if !shared.is_empty() {
            notes.push(format!(
                "git does not track {}, so both builds have today's",
                some_of(&shared)
            ));
        }
        for pattern in &self.idle_trailers {
            notes.push(format!("`{TRAILER}: {}` matches nothing", Printable(pattern)));
        }
        if !comparison.is_guided {
            notes.push(UNGUIDED.into());
        }
        notes.extend(refusals_in_words(
            comparison
                .targets
                .iter()
                .filter(|it| !it.is_drafted)
                .map(|it| it.stats.side_effects.refused),
        ));
        notes.extend(self.comparison.why_cut_short().map(|why| Printable(&why).to_string()));
        notes
    }

    fn summary(&self) -> String {
        let comparison @ Comparison { differences, targets, account, .. } = &self.comparison;
        let base = self.base.name(&self.against);
        let against = Printable(&base);
        let totals = match (targets.len(), account.iter().all(|it| it.state == State::SameCode)) {
            (0, true) => format!("no compiled code has changed since {against}"),
            (0, false) => format!("no input can reach what has changed since {against}"),
            (count, _) => format!(
                "{}, {}, {} from {against}",
                Count(count, "function"),
                Count(targets.iter().map(|target| target.stats.inputs).sum(), "input"),
                Count(differences.len(), "difference"),
            ),
        };
        let is_its_own = |it: &&SettledEntry| !it.is_derived || it.state == State::SameCode;
        let counts = STATES
            .map(|(state, words)| (comparison.entries_in(state).filter(is_its_own).count(), words));
        last_line(Verdict::from(&comparison.conclusion()), totals, &counts)
    }
}

/// As the last line counts the changes in each.
const STATES: [(State, &str); 6] = [
    (State::Differs, "breaking"),
    (State::Unchecked, "unchecked"),
    (State::Accepted, "accepted"),
    (State::New, "new"),
    (State::Compared, "compared"),
    (State::SameCode, "with the same code"),
];

/// `None` if the check of a difference or of another entry says as much.
fn check_of_entry(entry: &SettledEntry) -> Option<Check> {
    let result = match (entry.state, &entry.why) {
        (State::Differs | State::Unchecked, Some(why)) if !entry.is_derived => {
            let text = EntriesText(vec![entry]);
            let place = entry.file.clone().map(|file| (file, entry.line.unwrap_or(1) as usize));
            failed(&text.title(), why.clone(), text, place)
        }
        (State::Differs | State::Unchecked, _) => return None,
        _ => CheckResult::Passed,
    };
    Some(check(format!("the change to {}", entry.name), &entry.name, result))
}

impl Display for AgainstResults {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Comparison { differences, targets, account, .. } = &self.comparison;
        differences.iter().try_for_each(|it| writeln!(f, "{:#}", DifferenceText(it)))?;
        EntriesText::all_of(account).iter().try_for_each(|it| writeln!(f, "{it:#}"))?;
        if self.has_table {
            f.write_str(&table_of(targets.iter()))?;
            f.write_str(&table_of_changes(account))?;
        }
        self.notes().iter().try_for_each(|note| writeln!(f, "{YELLOW}note:{YELLOW:#} {note}\n"))?;
        let trailers = self.trailers();
        if !trailers.is_empty() {
            writeln!(f, "{CYAN}help:{CYAN:#} if that is meant, end a commit's message with:\n")?;
            trailers.iter().try_for_each(|line| writeln!(f, "{}", Printable(line)))?;
            writeln!(f)?;
        }
        writeln!(f, "{}", self.summary())
    }
}
