//! A case as it runs in one profile.

use std::collections::HashMap;
use std::time::Duration;

use ose_validate::Rule;

use super::clause::{Clause, Expect, Returns, Start};
use super::{Case, CaseFile, Code, Scoped};

#[derive(Default)]
pub(crate) struct Plan<'a> {
    pub name: &'a str,
    pub set_up: Vec<&'a Code>,
    pub action: Action<'a>,
    /// The case's before the file's.
    pub tear_down: Vec<&'a Code>,
    pub skip: Option<&'a str>,
    pub step_limit: Option<usize>,
    pub(super) start: Option<&'a Start>,
    pub(super) givens: Vec<(&'a str, &'a [u8])>,
    pub(super) space: Option<usize>,
    pub(super) expectations: Vec<&'a Expect>,
    pub(super) allowed: Vec<Rule>,
    pub(super) free: Vec<&'a str>,
    pub(super) timeout: Option<Duration>,
    pub(super) known_failure: Option<&'a str>,
}

#[derive(Clone, Copy, Default)]
pub(crate) enum Action<'a> {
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
    pub fn plan<'a>(&'a self, case: &'a Case, profile: &str) -> Plan<'a> {
        let shared = self.shared.iter().map(|scoped| (Owner::File, scoped));
        let own = case.clauses.iter().map(|scoped| (Owner::Case, scoped));
        let clauses: Vec<_> = shared
            .chain(own)
            .filter(|(_, scoped)| scoped.profile.as_deref().is_none_or(|only| only == profile))
            .collect();
        let any = |wanted: fn(Owner, &Scoped) -> bool| {
            clauses.iter().any(|&(owner, scoped)| wanted(owner, scoped))
        };

        // On one topic a case overrides its file, and a clause for this profile one for all.
        let mut top_ranks = HashMap::new();
        let rank = |owner: Owner, scoped: &Scoped| (owner, scoped.profile.is_some());
        for &(owner, scoped) in &clauses {
            if let Some(topic) = scoped.clause.topic() {
                let top = top_ranks.entry(topic).or_insert(rank(owner, scoped));
                *top = rank(owner, scoped).max(*top);
            }
        }
        let aborts_only_here = any(|_, scoped| {
            scoped.profile.is_some() && matches!(scoped.clause, Clause::Expect(Expect::Abort(_)))
        });
        let has_no_context = any(|owner, scoped| {
            owner == Owner::Case
                && matches!(scoped.clause, Clause::Start(Start::Null | Start::Bare(_)))
        });

        let mut plan = Plan { name: &case.name, ..Plan::default() };
        let mut outer_tear_down = Vec::new();
        for &(owner, scoped) in &clauses {
            match (&scoped.clause, owner) {
                (clause, _)
                    if clause
                        .topic()
                        .is_some_and(|topic| top_ranks[&topic] != rank(owner, scoped)) => {}
                // What the other profiles expect of the call cannot hold.
                (Clause::Expect(_), _) if aborts_only_here && scoped.profile.is_none() => {}
                (Clause::Given { .. }, Owner::File) if has_no_context => {}
                (Clause::TearDown(code), Owner::File) => outer_tear_down.push(code),
                (clause, _) => plan.add(clause),
            }
        }
        plan.tear_down.extend(outer_tear_down);
        plan
    }
}

impl<'a> Plan<'a> {
    /// Just a call, as a captured fixture has it.
    pub fn of_call(name: &'a str, call: &'a Code) -> Self {
        Self { name, action: Action::Call(call), ..Self::default() }
    }

    /// Uses the manifest's C for a `step` that has none.
    pub fn with_default_step(mut self, step: Option<&'a Code>) -> Self {
        if let Action::Step(None) = self.action {
            self.action = Action::Step(step);
        }
        self
    }

    pub fn returns(&self) -> Option<&'a Returns> {
        self.expectations.iter().find_map(|expect| match expect {
            Expect::Returns(returns) => Some(returns),
            _ => None,
        })
    }

    pub fn conditions(&self) -> impl Iterator<Item = &'a Code> {
        self.expectations.iter().filter_map(|expect| match expect {
            Expect::That(condition) => Some(condition),
            _ => None,
        })
    }

    fn add(&mut self, clause: &'a Clause) {
        match clause {
            Clause::Start(start) => self.start = Some(start),
            Clause::Given { name, bundle } => self.givens.push((name, bundle)),
            Clause::Space(space) => self.space = Some(*space),
            Clause::SetUp(code) => self.set_up.push(code),
            Clause::TearDown(code) => self.tear_down.push(code),
            Clause::Call(code) => self.action = Action::Call(code),
            Clause::Step(code) => self.action = Action::Step(code.as_ref()),
            Clause::StepLimit(limit) => self.step_limit = Some(*limit),
            Clause::Expect(expect) => self.expectations.push(expect),
            Clause::Allow(rule) => self.allowed.push(*rule),
            Clause::MayChange(name) => self.free.push(name),
            Clause::Timeout(limit) => self.timeout = Some(*limit),
            Clause::Skip(reason) => self.skip = Some(reason),
            Clause::KnownFailure(reason) => self.known_failure = Some(reason),
        }
    }
}
