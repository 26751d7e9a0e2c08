//! A case with `any`, as a target. Its rows run many to a process, and are judged as a test's are.

use std::ops::ControlFlow;

use ose_cases::Case;
use ose_cases::plan::{Draw, Plan, Row};
use ose_cases::run::{CaseRun, PreparedRow, Reached, Room, RowVerdict, value_in_words};
use ose_cases::syntax::{Binder, Clause, Scoped};
use ose_cases::worker::RowSeries;
use ose_ctosc::Value;
use ose_ctosc::generate::Domain;
use ose_ctosc::tree::Item;
use ose_engine::isolation::{Rows, Run, SeriesSettings};
use ose_engine::limits::SLEEP_LIMIT;
use ose_engine::screening::{Behaviour, CallError, Mode};
use ose_engine::{Ending, Failure, Harm, Site};

use super::harness::Station;
use super::{CONTRACT, Target};
use crate::inputs::{Input, InputShape};
use crate::limits::ROWS_A_SERIES;
use crate::observation::Observation;
use crate::observation::result::ResultReader;

/// A row that is ready to run, or why the case cannot be run with its values.
type Prepared = Result<PreparedRow, Failure>;

pub(crate) struct CaseTarget<'a> {
    pub runs: Vec<CaseRun<'a>>,
    pub index: usize,
    pub stations: Vec<Station<'a>>,
    pub mode: Mode,
}

impl<'a> CaseTarget<'a> {
    /// `None` if the values make no row, or none that fits. The error is the case's own.
    fn prepare(&self, profile: usize, input: &Input) -> Result<Option<Prepared>, CallError> {
        let case = &self.runs[profile];
        let Some(row) = row_of(case, input)? else { return Ok(None) };
        Ok(Some(case.prepare(&row, case.space(&row, Room::Plenty)).map(|mut prepared| {
            prepared.run.settings.timeout = case.plan.timeout.unwrap_or(SLEEP_LIMIT);
            prepared
        })))
    }

    fn screen_once(
        &self,
        profile: usize,
        inputs: &[&Input],
        settings: SeriesSettings,
    ) -> Result<Vec<Observation>, CallError> {
        let rows = inputs.iter().take(ROWS_A_SERIES).map(|input| self.prepare(profile, input));
        let rows = rows.collect::<Result<Vec<_>, _>>()?;
        let ready = rows.iter().zip(inputs).filter_map(|(row, input)| {
            Some((&row.as_ref()?.as_ref().ok()?.run, input.guards_start))
        });
        let mut executions = match RowSeries::of(&Vec::from_iter(ready), settings) {
            Some(series) => self.stations[profile].screening.run_rows(&series)?.into_iter(),
            None => Vec::new().into_iter(),
        };
        let case = &self.runs[profile];
        let observe_row = |row: Option<Prepared>| match row {
            None => Some(Behaviour::Skipped.into()),
            Some(Err(mistake)) => Some(observe_mistake(&self.mode, mistake)),
            Some(Ok(row)) => Some(Observation::screened(executions.next()?, |answer| {
                match (answer, &self.mode) {
                    (Ok(run), _) => observe(case, &self.mode, &row, &[run]).behaviour,
                    (Err(harm), Mode::Judging) => Behaviour::Failed(harm.into()),
                    (Err(harm), Mode::Comparing { .. }) => Behaviour::of_harm(harm),
                }
            })),
        };
        Ok(rows.into_iter().map_while(observe_row).collect())
    }

    /// One with these values, that can stand in any file.
    pub fn plain_case(&self, input: &Input, failure: Option<&Failure>) -> Option<Case> {
        let case = &self.runs[CONTRACT];
        let Plan { file, case: own, timeout, .. } = case.plan;
        let row = row_of(case, input).ok()??;
        let is_overridden = |outer: &Scoped| {
            let topic = outer.clause.topic();
            topic.is_some() && own.clauses.iter().any(|inner| inner.clause.topic() == topic)
        };
        let mut outer = Vec::from_iter(file.shared.iter().filter(|outer| !is_overridden(outer)));
        let limit = Scoped { profile: None, call: None, clause: Clause::Timeout(SLEEP_LIMIT) };
        if timeout.is_none() && failure.map(Failure::harm) == Some(Harm::Hangs) {
            outer.push(&limit);
        }
        case.plain_case(&row, case.space(&row, Room::Plenty), &outer).ok()
    }
}

impl Target for CaseTarget<'_> {
    fn profile_count(&self) -> usize {
        self.runs.len()
    }

    fn shape(&self) -> InputShape {
        shape_of(self.runs[CONTRACT].plan)
    }

    /// With no sanitizer, only a row that is misaligned can end at the guard page. If that row fails
    /// in any other way, it is tried again at the start of its pages.
    fn screen(
        &self,
        profile: usize,
        inputs: &[&Input],
        settings: SeriesSettings,
    ) -> Result<Vec<Observation>, CallError> {
        let mut observations = self.screen_once(profile, inputs, settings.clone())?;
        if self.stations[profile].traced.has_address_sanitizer {
            return Ok(observations);
        }
        let mut doubtful = Vec::new();
        for (index, (observation, input)) in observations.iter().zip(inputs).enumerate() {
            if observation.behaviour.harm() > Some(Harm::ReadsOutside)
                && let Some(Ok(row)) = self.prepare(profile, input)?
                && Rows::is_misaligned(&row.run.subject.memory, input.guards_start)
            {
                doubtful.push((index, Input { guards_start: true, ..Input::clone(input) }));
            }
        }
        let aligned = Vec::from_iter(doubtful.iter().map(|(_, input)| input));
        let mut again = self.screen_once(profile, &aligned, settings)?.into_iter();
        for (index, _) in doubtful {
            match again.next() {
                Some(observation) => observations[index] = observation,
                None => observations.truncate(index),
            }
        }
        Ok(observations)
    }

    fn run_alone(&self, profile: usize, input: &Input) -> Result<Observation, CallError> {
        let row = match self.prepare(profile, input)? {
            None => return Ok(Behaviour::Skipped.into()),
            Some(Err(mistake)) => return Ok(observe_mistake(&self.mode, mistake)),
            Some(Ok(row)) => row,
        };
        let runs = self.stations[profile].judging(self.index).1.run(&row.run);
        if let Ending::NotRun(reason) = &runs[0].ending {
            return Err(CallError::Target(reason.clone()));
        }
        Ok(observe(&self.runs[profile], &self.mode, &row, &runs))
    }

    fn locate(&self, profile: usize, input: &Input, failure: &Failure) -> Option<Site> {
        let case = &self.runs[profile];
        let row = row_of(case, input).ok()??;
        let row = case.prepare(&row, case.space(&row, Room::Plenty)).ok()?;
        self.stations[profile].traced.locate(&row.run, failure.watchpoint()?)
    }
}

/// The values of its `any`, and one more that chooses the row of its sweeps.
fn shape_of(plan: &Plan<'_>) -> InputShape {
    let mut domains = plan.domains();
    if plan.case.binders.iter().any(|binder| matches!(binder, Binder::For { .. })) {
        domains.push(Domain::Ints(0, i32::MAX));
    }
    InputShape { domains, is_for_libose: plan.has_image(), may_cut_room: false }
}

/// `None` if the values make no row, or none that fits.
fn row_of<'a>(case: &CaseRun<'a>, input: &Input) -> Result<Option<Row<'a>>, CallError> {
    let values = Vec::from_iter(input.values.iter().map(|value| Item::clone(value)));
    let mut choice = 0;
    if let Some(Item::Argument(last)) = values.last()
        && let Value::Int(int) = last.value()
    {
        choice = int.unsigned_abs() as usize;
    }
    let mut found = None;
    let mut keep = |row: &Row<'a>| {
        found = Some(row.clone());
        ControlFlow::Break(())
    };
    let walked = case.plan.for_each_row(&mut Draw::One { values: &values, choice }, &mut keep);
    let _ = walked.map_err(|why| CallError::Input(why.to_string()))?;
    Ok(found.filter(|row| case.fits(row, case.space(row, Room::Plenty))))
}

/// For values that the case cannot be run with. No build has a part in that.
fn observe_mistake(mode: &Mode, mistake: Failure) -> Observation {
    match mode {
        Mode::Judging => Observation::failed(mistake),
        Mode::Comparing { .. } => Behaviour::Skipped.into(),
    }
}

/// What the `runs` of one row show.
fn observe(case: &CaseRun<'_>, mode: &Mode, row: &PreparedRow, runs: &[Run]) -> Observation {
    let RowVerdict { result, reached, .. } = case.judge(row, runs);
    if let Mode::Comparing { ignored } = mode {
        let reader = ResultReader { subject: &row.run.subject, ignored, value: &value_in_words };
        return Observation::compared(runs, result.err(), &reader);
    }
    let Err(failure) = result else { return Behaviour::RETURNED.into() };
    let observation =
        if failure.harm() == Harm::Throws && runs.iter().all(Run::has_thrown_in_a_call) {
            Observation::refused(&runs[0])
        } else {
            Observation::failed(failure)
        };
    let is_known =
        |failure: &Failure| reached == Reached::Call && case.plan.excuses(failure.damage());
    if observation.failure.as_ref().is_some_and(is_known) {
        Behaviour::RETURNED.into()
    } else {
        observation
    }
}
