//! The state that each entry ends in. It is unchecked unless something here clears it.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::account::Age;
use crate::account::acceptance::Account;
use crate::account::entry::{ChangedLine, Claim, Entry, EntryId, EntryKind, Statement};
use crate::account::marks::EVERYWHERE;
use crate::compare::change::{Change, DifferingInput};
use crate::compare::evidence::{AllEvidence, Outcome};

const NOT_COMPILED: &str =
    "nothing that is compiled uses it; write a case with `any` that calls it";
const NO_LINES: &str = "the build has no table of lines, or the compiler cannot instrument it; take out the flags that strip it";
const NOT_RUN: &str = "no input ran it; write a case with `any` that does";
const OLD_NOT_RUN: &str =
    "no input ran what stood here in the old revision; write a case with `any` that does";
const ONE_WAY: &str =
    "its condition has gone only one way; write a case with `any` that makes it go the other";
const ONLY_FOR_CALLERS: &str = "it has returned only to other functions, which may drop its value; write a case with `any` that gets it";
const NOT_SHOWN: &str = "no result differs, and nothing says that an input has used what is new in it; write a case with `any` that shows it";
const ONLY_IN_A_SERIES: &str = "its results differ after other calls in one process, and not alone; write a case with `any` that makes those calls";

/// Why a statement that has run is not cleared, by the first of these that it has had.
const EXCUSES: [(Outcome, &str); 9] = [
    (Outcome::Differs, "it ran only where another change makes a difference"),
    (
        Outcome::HasNoOld,
        "its old form cannot be called, since the case that runs it does not build with the old revision",
    ),
    (
        Outcome::ThrewWithNoOld,
        "it ran only where the call threw, in a case that does not build with the old revision",
    ),
    (
        Outcome::Unread,
        "it ran only where a result could not be read in full; see \"What is compared\" in the manual",
    ),
    (
        Outcome::Unsteady,
        "it ran only where a build disagreed with itself, as a stored pointer or a clock makes it",
    ),
    (
        Outcome::WentOutside,
        "it ran only where the call used a socket, a file or a process, and what it sent there is not compared",
    ),
    (Outcome::BothHarm, "it ran only where both builds do harm; `explore` alone shows how"),
    (Outcome::BothAbort, "it ran only where both builds abort"),
    (
        Outcome::ThrewAlike,
        "no input got past the exception before it; write a case with `any` that does",
    ),
];

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum State {
    Differs,
    Unchecked,
    Accepted,
    New,
    Compared,
    SameCode,
}

/// Its name in JSON and in the manual.
impl From<State> for &str {
    fn from(state: State) -> Self {
        match state {
            State::Differs => "differs",
            State::Unchecked => "unchecked",
            State::Accepted => "accepted",
            State::New => "new",
            State::Compared => "compared",
            State::SameCode => "same-code",
        }
    }
}

/// An entry of the account, once all inputs have been tried.
#[derive(Clone, Debug, Serialize)]
pub struct SettledEntry {
    pub name: String,
    pub kind: EntryKind,
    /// As it is reached from the current folder.
    pub file: Option<String>,
    pub line: Option<u32>,
    pub state: State,
    /// What is lacking or wrong, and what to do.
    pub why: Option<String>,
    /// The lines that `why` is about.
    #[serde(skip)]
    pub lines: Vec<ChangedLine>,
    /// It is a public function that only the old revision has.
    #[serde(skip)]
    pub is_gone: bool,
    /// Its state is only that of other entries.
    #[serde(skip)]
    pub is_derived: bool,
}

/// All that is known once the search has ended.
pub(crate) struct Findings<'a> {
    pub account: &'a Account,
    pub evidence: &'a AllEvidence<'a>,
    /// The lead of each group of differences.
    pub differences: &'a [&'a DifferingInput],
    /// Both builds say which lines they run.
    pub has_lines: bool,
}

/// A state, with what there is to say of it.
struct Ruling {
    state: State,
    why: Option<String>,
    lines: Vec<ChangedLine>,
}

impl From<State> for Ruling {
    fn from(state: State) -> Self {
        Self { state, why: None, lines: Vec::new() }
    }
}

fn because(state: State, why: &str) -> Ruling {
    Ruling { why: Some(why.into()), ..state.into() }
}

impl Findings<'_> {
    pub fn settle(&self) -> Vec<SettledEntry> {
        let settle = |id: EntryId| {
            let Entry { name, kind, file, line, claim, .. } = &self.account[id];
            let Ruling { state, why, lines } = self.rule_on(id);
            let line = lines
                .first()
                .filter(|it| Some(&it.file) == file.as_ref())
                .map(|it| it.line)
                .or(*line);
            SettledEntry {
                name: name.clone(),
                kind: *kind,
                file: file.clone(),
                line,
                state,
                why,
                lines,
                is_gone: *claim == Claim::Gone,
                is_derived: *claim == Claim::Cause,
            }
        };
        self.account.ids().map(settle).collect()
    }

    fn rule_on(&self, id: EntryId) -> Ruling {
        let entry = &self.account[id];
        let blames_it = |it: &&&DifferingInput| it.fails() && it.signature.reached.contains(&id);
        let mut failing = self.differences.iter().filter(blames_it);
        match &entry.claim {
            Claim::SameCode => State::SameCode.into(),
            Claim::Cause => self.rule_on_cause(id),
            _ if failing.clone().any(|it| it.signature.change == Change::NowFails) => {
                State::Differs.into()
            }
            _ if self.account.is_accepted(id) => State::Accepted.into(),
            Claim::Gone => because(State::Differs, "it was public, and is gone"),
            Claim::Edited if failing.next().is_some() => State::Differs.into(),
            Claim::NoCode => because(State::Unchecked, NOT_COMPILED),
            Claim::Uncheckable(why) => because(State::Unchecked, why),
            _ if self.evidence.of_all.differ_only_in_a_series.contains(&id) => {
                because(State::Unchecked, ONLY_IN_A_SERIES)
            }
            Claim::Edited | Claim::New | Claim::Removed => self.rule_by_evidence(entry),
        }
    }

    fn rule_on_cause(&self, cause: EntryId) -> Ruling {
        let effects = self.account.ids().filter(|&id| self.account[id].causes.contains(&cause));
        match effects.map(|id| (self.rule_on(id).state, id)).min() {
            Some((State::Unchecked, id)) => because(
                State::Unchecked,
                &format!("it changes {}, which is unchecked", self.account[id].name),
            ),
            Some((State::New, _)) => State::Compared.into(),
            Some((state, _)) => state.into(),
            None => State::SameCode.into(),
        }
    }

    fn rule_by_evidence(&self, entry: &Entry) -> Ruling {
        if !entry.can_show() {
            return because(State::Unchecked, NOT_COMPILED);
        }
        let lacking = Vec::from_iter(
            entry.statements.iter().filter(|it| it.is_owed && !self.clears(entry, it)),
        );
        // The lines of an old form that cannot be called have not run either, which says less.
        let has_no_old = |it: &&&Statement| self.has_run_with(it, Outcome::HasNoOld);
        if let Some(first) = lacking.iter().find(has_no_old).or(lacking.first()) {
            let why = self.excuse(first);
            let alike =
                lacking.iter().filter(|it| self.excuse(it) == why).map(|it| it.line.clone());
            let is_all_removed = why == NOT_RUN && lacking.iter().all(|it| it.age == Age::Old);
            let why = if is_all_removed { OLD_NOT_RUN } else { why };
            return Ruling {
                lines: Vec::from_iter(BTreeSet::from_iter(alike)),
                ..because(State::Unchecked, why)
            };
        }
        match entry.claim {
            Claim::New => State::New.into(),
            _ if self.has_had(entry, Outcome::Accepted) => State::Accepted.into(),
            _ if entry.needs_a_difference && !self.has_had(entry, Outcome::Improved) => {
                because(State::Unchecked, NOT_SHOWN)
            }
            _ => State::Compared.into(),
        }
    }

    fn clears(&self, entry: &Entry, statement: &Statement) -> bool {
        if statement.is_a_branch {
            return self.has_run(statement);
        }
        let evidence = self.evidence.that_counts_for(entry, statement);
        statement.blocks.iter().any(|block| {
            let mark = self.account.marks.of_block(statement.age, statement.profile, block.address);
            let has = |outcome| evidence.has(mark, outcome);
            [Outcome::Alike, Outcome::Improved, Outcome::Accepted].into_iter().any(has)
                || has(Outcome::ThrewAlike) && !block.follows_a_call
                || entry.is_behind_another() && has(Outcome::Differs)
                || entry.claim == Claim::New && has(Outcome::HasNoOld)
                || entry.claim == Claim::New
                    && has(Outcome::ThrewWithNoOld)
                    && !block.follows_a_call
                    && self.has_had(entry, Outcome::HasNoOld)
        })
    }

    fn excuse(&self, statement: &Statement) -> &'static str {
        if statement.is_a_branch {
            return ONE_WAY;
        }
        if statement.is_a_return && self.has_run_with(statement, Outcome::Alike) {
            return ONLY_FOR_CALLERS;
        }
        let found = EXCUSES.iter().find(|(outcome, _)| self.has_run_with(statement, *outcome));
        found.map_or(if self.has_lines { NOT_RUN } else { NO_LINES }, |(_, why)| why)
    }

    fn has_run_with(
        &self,
        Statement { age, profile, blocks, .. }: &Statement,
        outcome: Outcome,
    ) -> bool {
        blocks.iter().any(|it| {
            self.evidence
                .of_all
                .has(self.account.marks.of_block(*age, *profile, it.address), outcome)
        })
    }

    fn has_had(&self, entry: &Entry, outcome: Outcome) -> bool {
        entry.is_everywhere && self.evidence.of_all.has(EVERYWHERE, outcome)
            || entry.statements.iter().any(|statement| self.has_run_with(statement, outcome))
    }

    fn has_run(&self, statement: &Statement) -> bool {
        Outcome::ALL.into_iter().any(|outcome| self.has_run_with(statement, outcome))
    }

    /// The changed lines that no input has run in any way.
    pub fn unreached(&self) -> Vec<ChangedLine> {
        let all = self.account.entries.iter().flat_map(|entry| &entry.statements);
        let lines = all
            .filter(|it| it.is_owed && !it.is_a_branch && !self.has_run(it))
            .map(|it| it.line.clone());
        Vec::from_iter(BTreeSet::from_iter(lines))
    }

    /// The changed lines that have run, of the entries that a difference has `reached`.
    pub fn lines_of(&self, reached: &BTreeSet<EntryId>) -> Vec<ChangedLine> {
        let mut lines = Vec::new();
        for entry in reached.iter().map(|&id| &self.account[id]) {
            let at = |line| {
                Some(ChangedLine { file: entry.file.clone()?, line, function: entry.name.clone() })
            };
            if entry.kind == EntryKind::Function && entry.claim == Claim::Edited {
                let mut run = Vec::from_iter(entry.statements.iter().filter(|it| self.has_run(it)));
                if run.iter().any(|it| it.is_edited) {
                    run.retain(|it| it.is_edited);
                }
                lines.extend(BTreeSet::from_iter(run.iter().map(|it| it.line.clone())));
            } else {
                lines.extend(entry.line.and_then(at));
            }
        }
        lines
    }

    /// The names that, if the author gave them, would accept all that can be accepted.
    pub fn names_to_accept(&self, settled: &[SettledEntry]) -> Vec<String> {
        let has_differences = self.differences.iter().any(|it| it.fails() && it.can_be_accepted());
        let needs_it = |&id: &EntryId| {
            let (entry, state) = (&self.account[id], &settled[id.0]);
            let is_in_the_way = has_differences
                && !entry.is_behind_another()
                && self.has_had(entry, Outcome::Differs);
            !self.account.is_accepted(id)
                && !state.is_derived
                && (state.state == State::Unchecked || state.is_gone || is_in_the_way)
        };
        let all = Vec::from_iter(self.account.ids().filter(needs_it));
        let is_widespread =
            all.iter().filter(|&&id| !self.account[id].causes.is_empty()).count() > FEW;
        let mut names = Vec::new();
        for id in all {
            let causes = &self.account[id].causes;
            let named = if is_widespread && !causes.is_empty() { causes } else { &vec![id] };
            names.extend(named.iter().map(|&id| self.account[id].name.clone()));
        }
        names
    }
}

/// If a header or a flag has changed more functions than this, it is named in their place.
const FEW: usize = 3;
