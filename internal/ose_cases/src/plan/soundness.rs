//! Refuses a case whose clauses could not fail, or lack what they need to run.

use std::collections::HashSet;
use std::ptr;

use ose_engine::limits::MAX_WATCHED;
use ose_engine::{Place, Problem};

use super::{Action, CallPlan, Plan};
use crate::syntax::{Clause, Expect, OfResult, Return, Scoped, Start};

impl Plan<'_> {
    pub fn unsoundness(&self) -> Option<Problem> {
        let of_calls = || self.calls.iter().find_map(|call| self.of_call(call));
        let of_watches = || {
            (self.watched.len() > MAX_WATCHED).then(|| format!("with those of its file, the case passes the limit of {MAX_WATCHED} watched functions"))
        };
        self.of_case()
            .map(String::from)
            .or_else(of_watches)
            .or_else(|| self.of_variables())
            .map(Problem::new)
            .or_else(of_calls)
            .or_else(|| self.of_names())
            .or_else(|| self.of_all_profiles())
    }

    fn of_names(&self) -> Option<Problem> {
        let name = self
            .case
            .names_only_for_c
            .iter()
            .find(|name| !name.starts_with('_') && !self.has_in_c(name))?;
        let why = format!("nothing uses `{name}`, so its values check nothing");
        Some(Problem::new(why).help(format!("use it, or call it `_{name}`")))
    }

    fn of_all_profiles(&self) -> Option<Problem> {
        let plans =
            self.file.profiles.iter().map(|profile| self.file.plan(self.case, profile, None));
        let mut running = HashSet::new();
        for plan in plans.filter(|plan| plan.skip.is_none()) {
            let is_reached = |scoped: &&Scoped| scoped.call.unwrap_or(0) < plan.calls.len();
            running.extend(plan.clauses.iter().copied().filter(is_reached).map(ptr::from_ref));
        }
        let is_dead = |scoped: &&Scoped| {
            matches!(scoped.clause, Clause::Call(_) | Clause::Step(_) | Clause::Expect(_))
                && !running.contains(&ptr::from_ref(*scoped))
        };
        let dead = self.case.clauses.iter().find(is_dead)?;
        Some(Problem::new(format!("`{dead}` runs in no profile")).help(
"each profile skips the case, aborts before it or has a clause in its place; remove it, \
             or give it a case of its own",
))
    }

    fn of_case(&self) -> Option<&'static str> {
        let has_own_space = self.case.clauses.iter().any(|scoped| {
matches!(&scoped.clause, Clause::Space(own) if self.space.is_some_and(|space| ptr::eq(own, space)))
});
        let is_own = |scoped: &Scoped| matches!(scoped.clause, Clause::MayChange(Place::Packet));
        Some(match () {
            () if self.assertions() == 0 => {
                "the case asserts nothing in this profile: add an `expect`"
            }
            () if !self.watched.is_empty() && !self.has_image() => {
                "`watch` needs an image to validate: give a bundle, a register or a fixture"
            }
            () if self.packet.is_none() && self.case.clauses.iter().any(is_own) => {
                "`may change packet` needs `given packet`"
            }
            () if has_own_space && (self.start.is_some() || self.givens.is_empty()) => {
                "`space` has no effect here: it is only for a new context or VM; remove it"
            }
            () => return None,
        })
    }

    fn of_call(&self, call: &CallPlan<'_>) -> Option<Problem> {
        let only_conditions = call.conditions().count() == call.expectations.len();
        Some(Problem::new(match (call.action, call.value()) {
            (Action::Step(None), _) => {
                "`step` has no C: write `step \"…\"`, or give `step` under [library] in the manifest"
            }
            (Action::Step(_), _) if !self.has_image() => {
                "`step` needs a VM: give a register or a fixture"
            }
            (Action::Step(_), Some(value))
                if !matches!(value, OfResult::Returns(Return::Int(_))) =>
            {
                "`step` returns its number of steps"
            }
            (Action::Call(_), _)
                if call.expectations.iter().any(|expect| matches!(expect, Expect::Unfinished)) =>
            {
                "`expect unfinished` needs a `step`"
            }
            (_, Some(OfResult::Written(_))) if self.buffer.is_none() => {
                "`expect written` needs `given buffer N`"
            }
            (Action::Nothing, _) if !only_conditions || self.calls.len() > 1 => {
                "the case has no `call` or `step` to expect anything of"
            }
            (_, Some(OfResult::Returns(Return::Bytes { length: None, .. }))) => {
                let why = "bytes at a pointer have no end, so whatever follows these would pass";
                let help =
                    "add C for their true length, as in `expect returns b\"ab\" length \"n\"`";
                return Some(Problem::new(why).help(help));
            }
            (Action::Call(code), None) | (Action::Step(Some(code)), _)
                if code.names().next().is_none() && !self.can_fail_when_idle(call) =>
            {
                "the call does nothing, so the case could not fail"
            }
            _ => return None,
        }))
    }

    /// An empty call is fine where there is something to learn without one.
    fn can_fail_when_idle(&self, call: &CallPlan<'_>) -> bool {
        let has_unseen_state = !self.set_up.is_empty()
            || matches!(self.start, Some(Start::Fixture(_) | Start::File(_)));
        let can_fail = |expect: &&Expect| match expect {
            Expect::Bundle { .. } | Expect::Status { .. } => has_unseen_state,
            Expect::Result(_) | Expect::Abort { .. } => true,
            Expect::Unfinished | Expect::Unchanged => false,
        };
        call.expectations.iter().any(can_fail)
    }

    /// C would otherwise take such a name for a global that happens to have it.
    fn of_variables(&self) -> Option<String> {
        let variable = self.variables().into_iter().find(|variable| variable.c_type().is_none())?;
        Some(format!(
            "the C uses `{}`, which is {} and so has no type in C",
            variable.name, variable.kind
        ))
    }
}
