//! One row of a case: its memory, its run and its verdict.

use std::path::Path;
use std::sync::OnceLock;

use ose_ctosc::limits::MAX_PACKET_LEN;
use ose_ctosc::tree::Item;
use ose_ctosc::{Arg, Packet};
use ose_engine::isolation::{Run, Settings, SideEffects};
use ose_engine::screening::Placement;
use ose_engine::{
    Area, Ending, Expectation, Failure, Harm, Judge, Place, Problem, Site, Subject, Tolerance,
    Watchpoint,
};
use ose_layout::Layout;

use super::results::{self, CallResults, RETURNED_EARLY};
use super::{Build, Runner};
use crate::limits::DEFAULT_STEP_LIMIT;
use crate::plan::{Action, Plan, Row, Variable};
use crate::syntax::{Expect, OfResult, Return, Start, resolve_expect};
use crate::worker::{CallScript, Pointee, Pool, RowRun, Script, ScriptValue};

/// What a buffer holds before the call. It is not zero, so that padding that is not written shows.
const UNWRITTEN: u8 = 0xa5;

/// One case in one profile, ready to run its rows.
pub struct CaseRun<'a> {
    pub runner: &'a Runner<'a>,
    pub plan: &'a Plan<'a>,
    function: usize,
    pub build: &'a Build,
    pub pool: &'a Pool,
    /// A fixture or a file, which is the same for every row.
    stored: OnceLock<Result<Subject, Failure>>,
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

fn mistake(error: impl ToString) -> Failure {
    Problem::new(error.to_string()).into()
}

impl<'a> CaseRun<'a> {
    /// `pool` holds `build`.
    pub fn new(runner: &'a Runner<'a>, function: usize, build: &'a Build, pool: &'a Pool) -> Self {
        Self {
            runner,
            plan: &runner.plans[function],
            function,
            build,
            pool,
            stored: OnceLock::new(),
        }
    }

    pub fn layout(&self) -> Result<&'a Layout, Failure> {
        self.runner.profile.layout.as_ref().ok_or_else(|| mistake("the project has no layout"))
    }

    /// Whether a new image for the case is a context or a VM.
    pub fn placement(&self) -> Placement {
        if self.plan.givens.iter().all(|(place, _)| **place == Place::WorkingBundle) {
            Placement::Context
        } else {
            Placement::Vm(0)
        }
    }

    /// `space` is for a new image, unless the case has its own.
    pub fn run(&self, row: &Row<'_>, space: Option<usize>) -> RowVerdict {
        let run = |job: PreparedRow| {
            self.prepare_debugger(&job);
            self.judge(&job, &self.pool.run(&job.run))
        };
        self.prepare(row, space).and_then(run).unwrap_or_else(|failure| RowVerdict {
            result: Err(failure),
            warning: None,
            reached: Reached::Nothing,
            has_timed_out: false,
            side_effects: SideEffects::default(),
        })
    }

    /// Where the row, which has come to `failure`, went wrong.
    pub fn locate(&self, row: &Row<'_>, space: Option<usize>, failure: &Failure) -> Option<Site> {
        // What the library prints in process is meant to be seen once.
        let watchpoint = failure.watchpoint().filter(|_| !self.runner.settings.in_process)?;
        let build = self.runner.traced()?;
        build.locate(
            &Self::new(self.runner, self.function, build, &build.pool)
                .prepare(row, space)
                .ok()?
                .run
                .watching(watchpoint),
        )
    }

    /// A write that does not crash would not stop a debugger, so it is found first, in isolation.
    fn prepare_debugger(&self, job: &PreparedRow) {
        let Some(here) = self.pool.here().filter(|_| self.build.built.is_guided) else { return };
        let isolated = job.run.clone().watching(Watchpoint::Ending);
        let Ok(RowVerdict { result: Err(failure), .. }) =
            self.judge(job, &here.run(&isolated, None))
        else {
            return;
        };
        let is_silent = !(Harm::Crashes..=Harm::Aborts).contains(&failure.symptoms().harm);
        if let Some(watchpoint) = failure.watchpoint().filter(|_| is_silent) {
            here.stop_debugger_at(&isolated.watching(watchpoint));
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
                in_process: self.runner.settings.in_process,
                calls: plan.calls.len(),
                ..usual
            },
            script: self.script(values, &expectations),
            is_confined: plan.is_confined || !self.runner.is_testing(),
        };
        Ok(PreparedRow { run, expectations })
    }

    pub fn judge(
        &self,
        PreparedRow { run: job, expectations }: &PreparedRow,
        runs: &[Run],
    ) -> Result<RowVerdict, Failure> {
        let plan = self.plan;

        let of_run = |run: &Run| {
            let of_call = |(call, own): (usize, &Vec<Expect>)| {
                CallResults::of(run, call, &self.runner.constants).expectations(own)
            };
            let mut all =
                expectations.iter().enumerate().map(of_call).collect::<Result<Vec<_>, _>>()?;
            for (call, own) in all.iter_mut().enumerate() {
                if let Some(damage) = job.subject.damage_after(run, call) {
                    own.push(Expectation::Result(Some(damage)));
                }
            }
            if run.ending == Ending::Returned(()) && run.results.len() != plan.calls.len() + 1 {
                all[run.calls.len().saturating_sub(1)] =
                    vec![Expectation::Result(Some(Problem::new(RETURNED_EARLY)))];
            }
            Ok(all)
        };
        let for_judge =
            runs.iter().map(of_run).collect::<anyhow::Result<Vec<_>>>().map_err(mistake)?;
        let may_change: Vec<_> = plan.calls.iter().map(|call| call.may_change.clone()).collect();
        let watched: Vec<_> = plan.watched.iter().map(|name| name.text.clone()).collect();
        let judge = Judge { subject: &job.subject, may_change: &may_change, watched: &watched };
        // Only the user knows whether the name is misspelt, or the call should have made the context.
        let doubt = || {
            let why =
                plan.known_failure.and_then(|_| judge.missing_context(&runs[0], &for_judge[0]))?;
            Some(format!("the known failure may be a mistake in the case: {why}"))
        };
        let is_set_up = judge.set_up_problem(&runs[0], &for_judge[0]).is_none();
        Ok(RowVerdict {
            result: judge.verdict(runs, |run| for_judge[run].clone()),
            warning: doubt(),
            reached: if is_set_up { Reached::Call } else { Reached::SetUp },
            has_timed_out: runs.iter().any(|run| matches!(run.ending, Ending::TimedOut(_))),
            side_effects: runs[0].side_effects,
        })
    }

    /// The case's own `space`, if it has one.
    pub fn stated_space(&self, row: &Row<'_>) -> Result<Option<usize>, Failure> {
        self.plan.space.map(|space| length(row, space, "space")).transpose()
    }

    /// The image before anything is given.
    pub fn start(&self, row: &Row<'_>, space: Option<usize>) -> Result<Subject, Failure> {
        match self.plan.start {
            Some(Start::Bare(packet)) => Ok(Subject::bare(encode(row, packet)?)),
            Some(start @ (Start::Fixture(_) | Start::File(_))) => {
                self.stored.get_or_init(|| self.load(start)).clone()
            }
            None if !self.plan.givens.is_empty() => {
                self.placement().new_subject(self.layout()?, self.stated_space(row)?.or(space))
            }
            Some(Start::Null) | None => Ok(Subject::default()),
        }
    }

    fn subject(&self, row: &Row<'_>, space: Option<usize>) -> Result<Subject, Failure> {
        let mut subject = self.start(row, space)?;
        subject.tolerance = self.tolerance();
        for (place, packet) in &self.plan.givens {
            subject.give(place, &encode(row, packet)?)?;
        }
        if let Some(packet) = self.plan.packet {
            subject.memory.set(Area::Packet, encode(row, packet)?);
        }
        if let Some(len) = self.plan.buffer {
            subject.memory.set(Area::Buffer, vec![UNWRITTEN; length(row, len, "buffer's length")?]);
        }
        subject.ensure_valid().map(|()| subject)
    }

    fn tolerance(&self) -> Tolerance {
        let mut tolerance = self.runner.settings.tolerance.clone();
        tolerance.allowed.extend(&self.plan.allowed);
        if let Some(Start::Fixture(name)) = self.plan.start {
            tolerance.allowed.extend(
                self.runner.settings.fixtures.get(name).iter().flat_map(|fixture| &fixture.allowed),
            );
        }
        tolerance
    }

    fn load(&self, start: &Start) -> Result<Subject, Failure> {
        let (layout, settings) = (self.layout()?, self.runner.settings);
        let load = |image: &[u8]| Subject::load(image, layout, &self.tolerance().allowed);
        match start {
            Start::File(path) => {
                let folder = self
                    .plan
                    .file
                    .source
                    .path
                    .parent()
                    .filter(|folder| !folder.as_os_str().is_empty());
                let image = (settings.read_image)(&folder.unwrap_or(Path::new(".")).join(path));
                load(&image.map_err(|error| mistake(format!("{error:#}")))?)
            }
            Start::Fixture(name) => {
                let fixture = settings
                    .fixtures
                    .get(name)
                    .ok_or_else(|| mistake(format!("the fixture {name} has no image")))?;
                // The fixtures have been checked, so only the profile can be at odds with them.
                let help = "this profile's flags change the layout; fixtures follow only `defines` under [headers]";
                load(&fixture.bytes).map_err(|failure| failure.with_help(help))
            }
            Start::Bare(_) | Start::Null => Ok(Subject::default()),
        }
    }

    /// The values of the C's variables. It gives `subject` the bytes of those that have any.
    fn values(
        &self,
        row: &Row<'_>,
        subject: &mut Subject,
    ) -> Result<Vec<ScriptValue>, ose_ctosc::Error> {
        let mut guarded = |name: &str, bytes: Vec<u8>, end: &[u8]| {
            let area = Area::Variable(subject.variable_names.len());
            subject.variable_names.push(name.into());
            subject.memory.set(area, [&bytes, end].concat());
            ScriptValue::Bytes { area, len: bytes.len() }
        };
        let value = |Variable { name, .. }| {
            Ok(match row.value_of(name) {
                Some(Item::Packet(packet)) => guarded(name, packet.encode()?, b""),
                Some(Item::Argument(arg)) => match (results::integer(arg), results::real(arg)) {
                    (Some(int), _) => ScriptValue::Integer(int as i64),
                    (_, Some(real)) => ScriptValue::Real(real),
                    _ => guarded(name, results::bytes(arg)?, b"\0"),
                },
                Some(Item::Arguments(_) | Item::Elements(_)) | None => ScriptValue::Integer(0),
            })
        };
        self.plan.variables().into_iter().map(value).collect()
    }

    fn script(&self, values: Vec<ScriptValue>, expectations: &[Vec<Expect>]) -> Script {
        let (plan, mut calls) = (self.plan, Vec::new());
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

pub(super) fn encode(row: &Row<'_>, packet: &Packet) -> Result<Vec<u8>, Failure> {
    row.resolve(|resolver| resolver.packet(packet))
        .and_then(|packet| packet.encode())
        .map_err(mistake)
}

pub(super) fn length(row: &Row<'_>, len: &Arg, what: &str) -> Result<usize, Failure> {
    let len = row.resolve(|resolver| resolver.argument(len)).map_err(mistake)?;
    let bytes = results::integer(&len)
        .and_then(|len| usize::try_from(len).ok())
        .filter(|&len| len <= MAX_PACKET_LEN);
    bytes.ok_or_else(|| {
        mistake(format!("the {what} is {len}; it must lie from 0 to {MAX_PACKET_LEN}"))
    })
}
