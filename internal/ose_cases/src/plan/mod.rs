//! A case as it runs in one profile.

mod expression;
mod questions;
mod rows;
mod soundness;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::HashMap;
use std::time::Duration;

use ose_ctosc::{Arg, Packet};
use ose_engine::{Harm, HarmDone, Place};
use ose_validate::Rule;

pub(crate) use self::expression::{is_expression, split_declaration, split_value};
pub(crate) use self::questions::{Examination, Expand, Lint, Question};
pub use self::rows::{Draw, Row};
pub(crate) use self::variables::{CType, Variable};
use crate::syntax::{
    CName, Case, CaseFile, Clause, Code, Expect, Integer, KnownFailure, OfResult, Return, Scoped,
    Start, Topic,
};

/// The clauses that count, from a case and from its file.
pub struct Plan<'a> {
    pub file: &'a CaseFile,
    pub case: &'a Case,
    /// All that the fields below were made from.
    clauses: Vec<&'a Scoped>,
    pub start: Option<&'a Start>,
    pub givens: Vec<(&'a Place, &'a Packet)>,
    pub packet: Option<&'a Packet>,
    pub buffer: Option<&'a Arg>,
    pub space: Option<&'a Arg>,
    pub set_up: Vec<&'a Code>,
    /// There is one at least.
    pub calls: Vec<CallPlan<'a>>,
    /// The case's before the file's.
    pub tear_down: Vec<&'a Code>,
    pub watched: Vec<&'a CName>,
    pub allowed: Vec<Rule>,
    pub timeout: Option<Duration>,
    pub is_confined: bool,
    pub skip: Option<&'a str>,
    pub known_failure: Option<&'a KnownFailure>,
}

#[derive(Clone, Default)]
pub struct CallPlan<'a> {
    pub action: Action<'a>,
    pub step_limit: Option<usize>,
    pub expectations: Vec<&'a Expect>,
    pub may_change: Vec<Place>,
}

#[derive(Clone, Copy, Default)]
pub enum Action<'a> {
    #[default]
    Nothing,
    Call(&'a Code),
    /// With no C, neither the case nor the manifest has given any.
    Step(Option<&'a Code>),
}

/// Where a clause stands, in the order of rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    File,
    Case,
}

impl CaseFile {
    /// Whether one of its cases has `known failure` in `profile`.
    pub fn is_known_to_fail(&self, case: &Case, profile: &str) -> bool {
        self.plan(case, profile, None).known_failure.is_some()
    }

    /// Whether one of its cases has `skip` in `profile`.
    pub fn is_skipped(&self, case: &Case, profile: &str) -> bool {
        self.plan(case, profile, None).skip.is_some()
    }

    /// The first clause outside any case that would change what a further case finds.
    pub fn clause_for_every_case(&self) -> Option<String> {
        let is_neutral = |scoped: &&Scoped| {
            use Clause::*;
            matches!(scoped.clause, Timeout(_) | Confined | StepLimit(_) | TearDown(_) | Watch(_))
        };
        self.shared.iter().find(|scoped| !is_neutral(scoped)).map(ToString::to_string)
    }

    /// `step` is the manifest's C for a `step` that has none.
    pub fn plan<'a>(&'a self, case: &'a Case, profile: &str, step: Option<&'a Code>) -> Plan<'a> {
        let shared = self.shared.iter().map(|scoped| (Owner::File, scoped));
        let all = shared.chain(case.clauses.iter().map(|scoped| (Owner::Case, scoped)));
        let clauses: Vec<_> = all
            .filter(|(_, scoped)| scoped.profile.as_deref().is_none_or(|only| only == profile))
            .collect();
        let call_of =
            |scoped: &Scoped| scoped.call.filter(|_| scoped.clause.is_of_one_call()).unwrap_or(0);

        // On one topic a case overrides its file, and a clause for this profile one for all.
        let mut top_ranks = HashMap::new();
        let rank = |owner: Owner, scoped: &Scoped| (owner, scoped.profile.is_some());
        for &(owner, scoped) in &clauses {
            if let Some(topic) = scoped.clause.topic() {
                let top = top_ranks.entry((call_of(scoped), topic)).or_insert(rank(owner, scoped));
                *top = rank(owner, scoped).max(*top);
            }
        }
        let aborts_only_here = |call| {
            top_ranks.get(&(call, Topic::Abort)).is_some_and(|&(_, is_for_profile)| is_for_profile)
        };
        let has_no_context = clauses.iter().any(|(owner, scoped)| {
            *owner == Owner::Case
                && matches!(scoped.clause, Clause::Start(Start::Null | Start::Bare(_)))
        });

        let calls = 1 + case.clauses.iter().filter_map(|scoped| scoped.call).max().unwrap_or(0);
        let mut plan = Plan::empty(self, case, calls);
        let mut outer_tear_down = Vec::new();
        for &(owner, scoped) in &clauses {
            let is_overridden = |topic| top_ranks[&(call_of(scoped), topic)] != rank(owner, scoped);
            match (&scoped.clause, owner) {
                (clause, _) if clause.topic().is_some_and(is_overridden) => {}
                // What the other profiles expect of the call cannot hold.
                (Clause::Expect(_), _)
                    if aborts_only_here(call_of(scoped)) && scoped.profile.is_none() => {}
                (Clause::Given(..), Owner::File) if has_no_context => {}
                (Clause::TearDown(code), Owner::File) => outer_tear_down.push(code),
                (Clause::StepLimit(_), Owner::File) => {}
                _ => plan.add(scoped, step),
            }
        }
        plan.tear_down.extend(outer_tear_down);
        // The file's limit is for each call that has none of its own.
        let outer_limits = clauses.iter().filter_map(|&(owner, scoped)| match scoped.clause {
            Clause::StepLimit(limit) if owner == Owner::File => Some((rank(owner, scoped), limit)),
            _ => None,
        });
        let outer_limit = outer_limits.max().map(|(_, limit)| limit);
        plan.calls.iter_mut().for_each(|call| call.step_limit = call.step_limit.or(outer_limit));
        // Nothing runs after an abort.
        plan.calls
            .truncate(plan.calls.iter().position(CallPlan::aborts).map_or(calls, |last| last + 1));
        plan
    }
}

impl<'a> Plan<'a> {
    fn empty(file: &'a CaseFile, case: &'a Case, calls: usize) -> Self {
        Self {
            file,
            case,
            clauses: Vec::new(),
            start: None,
            givens: Vec::new(),
            packet: None,
            buffer: None,
            space: None,
            set_up: Vec::new(),
            calls: vec![CallPlan::default(); calls],
            tear_down: Vec::new(),
            watched: Vec::new(),
            allowed: Vec::new(),
            timeout: None,
            is_confined: case.has_any(),
            skip: None,
            known_failure: None,
        }
    }

    fn add(&mut self, scoped @ Scoped { call, clause, .. }: &'a Scoped, step: Option<&'a Code>) {
        self.clauses.push(scoped);
        let own = &mut self.calls[call.unwrap_or(0)];
        match clause {
            Clause::Start(start) => self.start = Some(start),
            Clause::Given(place, packet) => self.givens.push((place, packet)),
            Clause::GivenPacket(packet) => self.packet = Some(packet),
            Clause::GivenBuffer(len) => self.buffer = Some(len),
            Clause::Space(space) => self.space = Some(space),
            Clause::SetUp(code) => self.set_up.push(code),
            Clause::TearDown(code) => self.tear_down.push(code),
            Clause::Call(code) => own.action = Action::Call(code),
            Clause::Step(code) => own.action = Action::Step(code.as_ref().or(step)),
            Clause::StepLimit(limit) => own.step_limit = Some(*limit),
            Clause::Watch(function) => self.watched.push(function),
            Clause::Expect(expect) => own.expectations.push(expect),
            Clause::Allow(rule) => self.allowed.push(*rule),
            Clause::MayChange(place) if call.is_some() => own.may_change.push(place.clone()),
            Clause::MayChange(place) => {
                self.calls.iter_mut().for_each(|each| each.may_change.push(place.clone()))
            }
            Clause::Timeout(limit) => self.timeout = Some(*limit),
            Clause::Confined => self.is_confined = true,
            Clause::Skip(reason) => self.skip = Some(reason),
            Clause::KnownFailure(known) => {
                self.known_failure = Some(known);
                // An earlier version saved generated values with no `confined`.
                self.is_confined |= known.culprit().is_some();
            }
        }
    }

    /// Whether a row that fails with `damage`, or with none, is the case's known failure.
    pub fn excuses(&self, damage: Option<HarmDone>, also_leaks: bool) -> bool {
        let Some(known) = self.known_failure else { return false };
        if also_leaks && !known.also_leaks {
            return false;
        }
        let Some(HarmDone { call, symptoms, rule }) = damage else {
            return matches!(known.kind, None | Some(Harm::WrongResult));
        };
        let mut expected = self.calls[call].expectations.iter();
        match (known.kind, symptoms.harm) {
            (Some(kind), harm) => {
                kind == harm && known.rule.is_none_or(|known| Some(known) == rule)
            }
            (None, Harm::TouchesMore) => expected.any(|expect| matches!(expect, Expect::Unchanged)),
            (None, harm) => harm == Harm::InvalidImage,
        }
    }

    /// Its `known failure`, as it stands in the file.
    pub fn marker(&self) -> String {
        self.clauses
            .iter()
            .rfind(|scoped| matches!(scoped.clause, Clause::KnownFailure(_)))
            .map(ToString::to_string)
            .unwrap_or_default()
    }

    pub fn expectations(&self) -> impl Iterator<Item = &'a Expect> {
        self.calls.iter().flat_map(|call| call.expectations.iter().copied())
    }

    /// How many things one row checks.
    pub fn assertions(&self) -> usize {
        let steps = self.calls.iter().filter(|call| matches!(call.action, Action::Step(_))).count();
        self.expectations().count() + steps + self.watched.len()
    }

    /// Whether the call's pointer is to an image with a layout.
    pub fn has_image(&self) -> bool {
        matches!(self.start, Some(Start::Fixture(_) | Start::File(_))) || !self.givens.is_empty()
    }

    /// The C constants that its expectations name.
    pub fn constants(&self) -> impl Iterator<Item = &'a CName> {
        self.expectations()
            .filter_map(|expect| match expect {
                Expect::Status { status, .. } => Some(&status.value),
                Expect::Result(OfResult::Returns(Return::Int(int))) => Some(int),
                _ => None,
            })
            .filter_map(|int| if let Integer::Constant(name) = int { Some(name) } else { None })
    }

    /// All its C.
    pub(crate) fn code(&self) -> impl Iterator<Item = &'a Code> {
        let of_call = |call: &CallPlan<'a>| {
            let action = match call.action {
                Action::Call(code) => Some(code),
                Action::Step(code) => code,
                Action::Nothing => None,
            };
            let length = match call.value() {
                Some(OfResult::Returns(Return::Bytes { length, .. })) => length.as_ref(),
                _ => None,
            };
            action.into_iter().chain(length).chain(call.conditions()).collect::<Vec<_>>()
        };
        self.set_up
            .iter()
            .chain(&self.tear_down)
            .copied()
            .chain(self.calls.iter().flat_map(of_call))
    }
}

impl<'a> CallPlan<'a> {
    fn aborts(&self) -> bool {
        self.expectations.iter().any(|expect| matches!(expect, Expect::Abort { .. }))
    }

    /// What is expected of the call's value.
    pub fn value(&self) -> Option<&'a OfResult> {
        self.expectations.iter().find_map(|expect| match expect {
            Expect::Result(
                result @ (OfResult::Returns(_) | OfResult::Written(_) | OfResult::Throws(_)),
            ) => Some(result),
            _ => None,
        })
    }

    pub fn conditions(&self) -> impl Iterator<Item = &'a Code> {
        self.expectations.iter().filter_map(|expect| match expect {
            Expect::Result(OfResult::That(condition)) => Some(condition),
            _ => None,
        })
    }
}
