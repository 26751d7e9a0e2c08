//! One row of a case: its run and its verdict.

use std::sync::OnceLock;

use ose_engine::isolation::{Run, Settings, SideEffects};
use ose_engine::{Ending, Expectation, Failure, Harm, Judge, Problem, Subject, Watchpoint};

use super::results::{CallResults, RETURNED_EARLY};
use super::{Backend, Purpose, RunContext};
use crate::limits::DEFAULT_STEP_LIMIT;
use crate::plan::{Action, Plan, Row};
use crate::syntax::{Expect, OfResult, Return, resolve_expect};
use crate::worker::{CallScript, Loaded, Pointee, RowRun, Script, ScriptValue};

/// One case in one profile, ready to run its rows.
pub struct CaseRun<'a> {
    pub(super) context: &'a RunContext<'a>,
    pub plan: &'a Plan<'a>,
    /// Its index, counted through all files.
    function: usize,
    /// A fixture, a file or an image of the usual size, which is the same for every row.
    pub(super) stored: OnceLock<Result<Subject, Failure>>,
}

/// A row that is ready to run.
pub struct PreparedRow {
    pub run: RowRun,
    /// Those of each call, with no names left.
    expectations: Vec<Vec<Expect>>,
}

pub struct RowVerdict {
    pub result: Result<(), Failure>,
    pub warning: Option<String>,
    pub reached: Reached,
    pub has_timed_out: bool,
    pub side_effects: SideEffects,
}

/// How far a row got. Short of the call, the case or its set-up is at fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reached {
    Nothing,
    SetUp,
    Call,
}

impl RowVerdict {
    /// For a row that cannot be run, or judged, as it is written.
    fn of_mistake(failure: Failure) -> Self {
        Self {
            result: Err(failure),
            warning: None,
            reached: Reached::Nothing,
            has_timed_out: false,
            side_effects: SideEffects::default(),
        }
    }
}

pub(super) fn mistake(error: impl ToString) -> Failure {
    Problem::new(error.to_string()).into()
}

impl<'a> CaseRun<'a> {
    pub fn new(context: &'a RunContext<'a>, plan: &'a Plan<'a>, function: usize) -> Self {
        Self { context, plan, function, stored: OnceLock::new() }
    }

    /// `space` is for a new image, unless the case has its own.
    pub(super) fn run(
        &self,
        backend: &dyn Backend,
        row: &Row<'_>,
        space: Option<usize>,
    ) -> RowVerdict {
        let row = match self.prepare(row, space) {
            Ok(row) => row,
            Err(failure) => return RowVerdict::of_mistake(failure),
        };
        if let Some(here) = backend.debugged() {
            self.prepare_debugger(here, &row);
        }
        self.judge(&row, &backend.run(&row.run))
    }

    /// Whether `failure` is the known one. A mistake in the case or its set-up never is.
    pub fn excuses(&self, reached: Reached, failure: &Failure) -> bool {
        reached == Reached::Call && self.plan.excuses(failure.damage(), failure.also_leaks())
    }

    /// `failure`, which the row has come to, with where it went wrong.
    pub(super) fn locate(
        &self,
        backend: &dyn Backend,
        row: &Row<'_>,
        space: Option<usize>,
        failure: Failure,
    ) -> Failure {
        // What the library prints in process is meant to be seen once.
        if self.context.settings.in_process {
            return failure;
        }
        let site = failure
            .watchpoint()
            .and_then(|watchpoint| backend.locate(&self.prepare(row, space).ok()?.run, watchpoint));
        failure.at(site)
    }

    /// A write that does not crash would not stop a debugger, so it is found first, in isolation.
    fn prepare_debugger(&self, here: &Loaded, row: &PreparedRow) {
        let runs = here.run(&row.run.watching(Watchpoint::Ending), None);
        let Err(failure) = self.judge(row, &runs).result else { return };
        let is_silent = !(Harm::Crashes..=Harm::Aborts).contains(&failure.symptoms().harm);
        if is_silent && let Some(watchpoint) = failure.watchpoint() {
            here.stop_debugger_at(&row.run.watching(watchpoint));
        }
    }

    pub fn prepare(&self, row: &Row<'_>, space: Option<usize>) -> Result<PreparedRow, Failure> {
        let plan = self.plan;
        let resolve = |expect: &&Expect| {
            row.resolve(|resolver| resolve_expect(expect, resolver)).map_err(mistake)
        };
        let of_calls = plan
            .calls
            .iter()
            .map(|call| call.expectations.iter().map(resolve).collect::<Result<Vec<_>, _>>());
        let expectations = of_calls.collect::<Result<Vec<_>, _>>()?;
        let usual = Settings::default();
        let mut subject = self.subject(row, space)?;
        let values = self.values(row, &mut subject).map_err(mistake)?;
        let run = RowRun {
            function: self.function,
            subject,
            settings: Settings {
                timeout: plan.timeout.unwrap_or(usual.timeout),
                in_process: self.context.settings.in_process,
                calls: plan.calls.len(),
                ..usual
            },
            script: self.script(values, &expectations),
            is_confined: plan.is_confined || self.context.purpose != Purpose::Testing,
        };
        Ok(PreparedRow { run, expectations })
    }

    pub fn judge(&self, row: &PreparedRow, runs: &[Run]) -> RowVerdict {
        self.verdict(row, runs, true)
    }

    /// The same verdict, but a failure is good only for its symptoms.
    pub fn judge_briefly(&self, row: &PreparedRow, runs: &[Run]) -> RowVerdict {
        self.verdict(row, runs, false)
    }

    fn verdict(&self, row: &PreparedRow, runs: &[Run], explains: bool) -> RowVerdict {
        let expected = runs.iter().map(|run| self.expectations(row, run));
        let expected = match expected.collect::<anyhow::Result<Vec<_>>>() {
            Ok(expected) => expected,
            Err(error) => return RowVerdict::of_mistake(mistake(error)),
        };
        let may_change = Vec::from_iter(self.plan.calls.iter().map(|call| call.may_change.clone()));
        let judge = Judge {
            subject: &row.run.subject,
            may_change: &may_change,
            watched: &row.run.script.watched,
            explains,
        };
        // Only the user knows whether the name is misspelt, or the call should have made the context.
        let doubt =
            self.plan.known_failure.and_then(|_| judge.missing_context(&runs[0], &expected[0]));
        let is_set_up = judge.set_up_problem(&runs[0], &expected[0]).is_none();
        RowVerdict {
            result: judge.verdict(runs, |run| expected[run].clone()),
            warning: doubt
                .map(|why| format!("the known failure may be a mistake in the case: {why}")),
            reached: if is_set_up { Reached::Call } else { Reached::SetUp },
            has_timed_out: runs.iter().any(|run| matches!(run.ending, Ending::TimedOut(_))),
            side_effects: runs[0].side_effects,
        }
    }

    /// Those of each call, as the judge takes them, now that `run` has given its results.
    fn expectations(&self, row: &PreparedRow, run: &Run) -> anyhow::Result<Vec<Vec<Expectation>>> {
        let mut all = Vec::new();
        for (call, stated) in row.expectations.iter().enumerate() {
            let stray_bundle = |offset| {
                let after = &run.calls.get(call)?.after;
                row.run.subject.stray_bundle(after, self.context.layout?, offset)
            };
            let results = CallResults::of(run, call, &self.context.constants, &stray_bundle);
            let mut own = results.expectations(stated)?;
            if let Some(damage) = row.run.subject.damage_after(run, call) {
                own.push(Expectation::Result(Some(damage)));
            }
            all.push(own);
        }
        // The case's C reports once for each call, and once more at its end.
        if run.ending == Ending::Returned(()) && run.results.len() != all.len() + 1 {
            all[run.calls.len().saturating_sub(1)] =
                vec![Expectation::Result(Some(Problem::new(RETURNED_EARLY)))];
        }
        Ok(all)
    }

    fn script(&self, values: Vec<ScriptValue>, expectations: &[Vec<Expect>]) -> Script {
        let plan = self.plan;
        let mut calls = Vec::new();
        for (index, (call, expectations)) in plan.calls.iter().zip(expectations).enumerate() {
            let mut pointee = Pointee::Nothing;
            for expect in expectations {
                pointee = match expect {
                    Expect::Result(OfResult::Returns(Return::Text(_))) => Pointee::Text,
                    Expect::Result(OfResult::Returns(Return::Bytes { .. })) => Pointee::Stated,
                    _ => continue,
                };
            }
            calls.push(CallScript {
                step_limit: matches!(call.action, Action::Step(_))
                    .then(|| call.step_limit.unwrap_or(DEFAULT_STEP_LIMIT)),
                pointee,
                has_tear_down: call.conditions().next().is_some()
                    || (index + 1 == plan.calls.len() && !plan.tear_down.is_empty()),
            });
        }
        let watched = plan.watched.iter().map(|name| name.text.clone());
        Script { case_name: plan.case.name.clone(), values, calls, watched: watched.collect() }
    }
}
