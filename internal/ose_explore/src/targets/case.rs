//! A case with `any`, as a target. Its rows run many to a process, and are judged as a test's are.

use ose_cases::Case;
use ose_cases::run::{CaseRun, PreparedRow, Room};
use ose_cases::worker::RowSeries;
use ose_engine::isolation::{Rows, SeriesSettings};
use ose_engine::limits::SLEEP_LIMIT;
use ose_engine::screening::{Answer, Behaviour, CallError, Mode};
use ose_engine::{Failure, Harm, Site};

use super::case_rows::{observe, observe_mistake, plain_case_of, row_of, shape_of};
use super::harness::{TargetSpec, Workers};
use super::library_target::{LibraryTarget, Takes};
use super::{CONTRACT, Target, ensure_made};
use crate::inputs::{Input, InputShape};
use crate::limits::ROWS_A_SERIES;
use crate::observation::Observation;

/// A row that is ready to run, or why the case cannot be run with its values.
type Prepared = Result<PreparedRow, Failure>;

pub(crate) struct CaseTarget<'a> {
    /// These three have an entry for each profile that has the case.
    profiles: Vec<usize>,
    runs: Vec<CaseRun<'a>>,
    workers: Vec<Workers<'a>>,
    mode: Mode,
}

impl<'a> CaseTarget<'a> {
    pub fn new(spec: &TargetSpec, workers: Vec<Workers<'a>>) -> Self {
        let runs = workers.iter().map(|workers| workers.cases.case(spec.index)).collect();
        Self { profiles: spec.profiles.clone(), runs, workers, mode: spec.mode.clone() }
    }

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
            Some(series) => self.workers[profile].screening.run_rows(&series)?.into_iter(),
            None => Vec::new().into_iter(),
        };
        let case = &self.runs[profile];
        let observe_row = |row: Option<Prepared>| match row {
            None => Some(Behaviour::Skipped.into()),
            Some(Err(mistake)) => Some(observe_mistake(&self.mode, mistake)),
            Some(Ok(row)) => Some(Observation::screened(executions.next()?, |answer| {
                match (answer, &self.mode) {
                    (Ok(run), _) => {
                        let runs = [run];
                        let verdict = case.judge_briefly(&row, &runs);
                        let Observation { behaviour, result, .. } =
                            observe(case, &self.mode, &row, &runs, verdict);
                        Answer { behaviour, parts: result }
                    }
                    (Err(harm), Mode::Judging) => Behaviour::Failed(harm.into()).into(),
                    (Err(harm), Mode::Comparing { .. }) => Behaviour::of_harm(harm).into(),
                }
            })),
        };
        Ok(rows.into_iter().map_while(observe_row).collect())
    }
}

impl LibraryTarget for CaseTarget<'_> {
    fn name(&self) -> &str {
        &self.runs[CONTRACT].plan.case.name
    }

    fn takes(&self) -> Takes {
        Takes::Values
    }

    fn profiles(&self) -> &[usize] {
        &self.profiles
    }

    fn plain_case(&self, input: &Input, failure: Option<&Failure>) -> Case {
        plain_case_of(&self.runs[CONTRACT], input, failure).unwrap_or_default()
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
        if self.workers[profile].traced.has_address_sanitizer {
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
        let runs = self.workers[profile].judging.run(&row.run);
        ensure_made(&runs[0])?;
        let case = &self.runs[profile];
        let seen = observe(case, &self.mode, &row, &runs, case.judge(&row, &runs));
        // In a comparison, screening has already said so.
        Ok(match self.mode {
            Mode::Judging => Observation { side_effects: runs[0].side_effects, ..seen },
            Mode::Comparing { .. } => seen,
        })
    }

    fn locate(&self, profile: usize, input: &Input, failure: &Failure) -> Option<Site> {
        let case = &self.runs[profile];
        let row = row_of(case, input).ok()??;
        let row = case.prepare(&row, case.space(&row, Room::Plenty)).ok()?;
        self.workers[profile].traced.locate(&row.run, failure.watchpoint()?)
    }
}
