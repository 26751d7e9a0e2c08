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
use ose_engine::screening::{CallError, Conduct, Reaction};
use ose_engine::{Ending, Failure, Harm, Site};

use super::harness::Station;
use super::{Answer, Input, Shape, Target, Trial};
use crate::limits::ROWS_A_SERIES;
use crate::observation::Behaviour;

pub(crate) struct CaseTarget<'a> {
    pub runs: Vec<CaseRun<'a>>,
    pub index: usize,
    pub stations: Vec<Station<'a>>,
    /// If it is compared with another build, the addresses of the contexts that are not.
    pub ignored: Option<Vec<String>>,
}

impl<'a> CaseTarget<'a> {
    fn plan(&self) -> &'a Plan<'a> {
        self.runs[0].plan
    }

    /// With the free space of its image. `None` if the values make no row, or none that fits.
    fn row(
        case: &CaseRun<'a>,
        input: &Input,
    ) -> Result<Option<(Row<'a>, Option<usize>)>, CallError> {
        let values: Vec<_> = input.values.iter().map(|value| Item::clone(value)).collect();
        let last =
            if let Some(Item::Argument(last)) = values.last() { Some(last.value()) } else { None };
        let choice =
            if let Some(Value::Int(choice)) = last { choice.unsigned_abs() as usize } else { 0 };
        let mut found = None;
        let mut keep = |row: &Row<'a>| {
            found = Some(row.clone());
            ControlFlow::Break(())
        };
        let _ = case
            .plan
            .for_each_row(&mut Draw::One { values: &values, choice }, &mut keep)
            .map_err(|why| CallError::Input(why.to_string()))?;
        Ok(found
            .map(|row| (case.space(&row, Room::Plenty), row))
            .filter(|(space, row)| case.fits(row, *space))
            .map(|(space, row)| (row, space)))
    }

    /// The error is the case's own, with these values.
    fn job(
        case: &CaseRun<'a>,
        input: &Input,
    ) -> Result<Option<Result<PreparedRow, Failure>>, CallError> {
        Ok(Self::row(case, input)?.map(|(row, space)| {
            let mut job = case.prepare(&row, space)?;
            job.run.settings.timeout = case.plan.timeout.unwrap_or(SLEEP_LIMIT);
            Ok(job)
        }))
    }

    fn trial(&self, case: &CaseRun<'_>, job: &PreparedRow, runs: &[Run]) -> Trial {
        let RowVerdict { result, reached, .. } = case.judge(job, runs);
        let failure = result.err();
        let Some(ignored) = &self.ignored else {
            let harm = failure.as_ref().map(|failure| failure.symptoms().harm);
            let mut trial = Trial { failure, is_refused: false, behaviour: Behaviour::unfit() };
            if harm == Some(Harm::Throws) && runs.iter().all(Run::has_thrown_in_a_call) {
                trial = Trial::of_refusal(runs, trial.behaviour);
            }
            trial
                .failure
                .take_if(|failure| reached == Reached::Call && case.plan.excuses(failure.damage()));
            return trial;
        };
        // In a comparison, the other build is all that is expected.
        let behaviour =
            Behaviour::of(&job.run.subject, runs, failure.as_ref(), ignored, value_in_words);
        Trial {
            failure: failure.filter(|_| behaviour.conduct == Conduct::Harms),
            is_refused: behaviour.conduct.is_refusal(),
            behaviour,
        }
    }

    fn screen_once(
        &self,
        profile: usize,
        inputs: &[&Input],
        settings: SeriesSettings,
    ) -> Result<Vec<Answer>, CallError> {
        let case = &self.runs[profile];
        let jobs = inputs
            .iter()
            .take(ROWS_A_SERIES)
            .map(|input| Self::job(case, input))
            .collect::<Result<Vec<_>, _>>()?;
        let ready = || {
            jobs.iter().zip(inputs).filter_map(|(job, input)| {
                Some((&job.as_ref()?.as_ref().ok()?.run, input.guards_start))
            })
        };
        let series = ready().next().map(|(first, _)| {
            let memories = ready()
                .map(|(job, guards_start)| (job.subject.memory.clone(), guards_start))
                .collect();
            let rows = Rows {
                subject: first.subject.clone(),
                calls: first.settings.calls,
                memories,
                settings,
            };
            RowSeries {
                function: first.function,
                rows,
                scripts: ready().map(|(job, _)| job.script.clone()).collect(),
            }
        });
        let mut entries = series
            .map(|series| self.stations[profile].screening.run_rows(&series))
            .transpose()?
            .into_iter()
            .flatten();
        let answer = |job: &Option<Result<PreparedRow, Failure>>| match job {
            Some(Ok(job)) => Some(Answer::of(entries.next()?, |run| {
                let Trial { failure, is_refused, behaviour } = self.trial(case, job, &[run]);
                let sound = if is_refused {
                    Reaction::Refused
                } else {
                    Reaction::Accepted { has_changed: true, growth: 0 }
                };
                (
                    failure.map_or(sound, |failure| Reaction::Harmed(failure.symptoms())),
                    behaviour.conduct,
                )
            })),
            Some(Err(failure)) if self.ignored.is_none() => {
                Some(Answer { reaction: Reaction::Harmed(failure.symptoms()), ..Answer::unfit() })
            }
            _ => Some(Answer::unfit()),
        };
        Ok(jobs.iter().map_while(answer).collect())
    }

    /// One with these values, that can stand in any file.
    pub fn plain_case(&self, input: &Input, failure: Option<&Failure>) -> Option<Case> {
        let (Plan { file, case: own, timeout, .. }, case) = (self.plan(), &self.runs[0]);
        let (row, space) = Self::row(case, input).ok()??;
        let is_kept = |outer: &&Scoped| {
            outer.clause.topic().is_none_or(|topic| {
                own.clauses.iter().all(|inner| inner.clause.topic().as_ref() != Some(&topic))
            })
        };
        let hangs = timeout.is_none()
            && failure.is_some_and(|failure| failure.symptoms().harm == Harm::Hangs);
        let limit = hangs.then_some(Scoped {
            profile: None,
            call: None,
            clause: Clause::Timeout(SLEEP_LIMIT),
        });
        case.plain_case(
            &row,
            space,
            &Vec::from_iter(file.shared.iter().filter(is_kept).chain(&limit)),
        )
        .ok()
    }
}

impl Target for CaseTarget<'_> {
    fn profiles(&self) -> usize {
        self.runs.len()
    }

    /// One more value chooses the row of its sweeps.
    fn shape(&self) -> Shape {
        let (plan, mut domains) = (self.plan(), self.plan().domains());
        domains.extend(
            plan.case
                .binders
                .iter()
                .any(|binder| matches!(binder, Binder::For { .. }))
                .then_some(Domain::Ints(0, i32::MAX)),
        );
        Shape { domains, is_for_libose: plan.has_image(), may_cut_room: false }
    }

    /// With no sanitizer, only a row that is misaligned can end at the guard page. If that row fails
    /// in any other way, it is tried again at the start of its pages.
    fn screen(
        &self,
        profile: usize,
        inputs: &[&Input],
        settings: SeriesSettings,
    ) -> Result<Vec<Answer>, CallError> {
        let case = &self.runs[profile];
        let mut answers = self.screen_once(profile, inputs, settings.clone())?;
        if self.stations[profile].traced.has_address_sanitizer {
            return Ok(answers);
        }
        let mut doubtful = Vec::new();
        for (index, (answer, input)) in answers.iter().zip(inputs).enumerate() {
            if let Reaction::Harmed(symptoms) = answer.reaction
                && symptoms.harm > Harm::ReadsOutside
                && let Some(Ok(job)) = Self::job(case, input)?
                && Rows::is_misaligned(&job.run.subject.memory, input.guards_start)
            {
                doubtful.push((index, Input { guards_start: true, ..Input::clone(input) }));
            }
        }
        let aligned = Vec::from_iter(doubtful.iter().map(|(_, input)| input));
        let mut again = self.screen_once(profile, &aligned, settings)?.into_iter();
        for (index, _) in doubtful {
            match again.next() {
                Some(answer) => answers[index] = answer,
                None => answers.truncate(index),
            }
        }
        Ok(answers)
    }

    fn run_alone(&self, profile: usize, input: &Input) -> Result<Option<Trial>, CallError> {
        let case = &self.runs[profile];
        let run = |job: Result<PreparedRow, Failure>| match job
            .map(|job| (self.stations[profile].judging(self.index).1.run(&job.run), job))
        {
            Ok((runs, job)) => match &runs[0].ending {
                Ending::NotRun(reason) => Err(CallError::Target(reason.clone())),
                _ => Ok(self.trial(case, &job, &runs)),
            },
            Err(failure) => Ok(Trial {
                failure: Some(failure),
                is_refused: false,
                behaviour: Behaviour::unfit(),
            }),
        };
        Self::job(case, input)?.map(run).transpose()
    }

    fn locate(&self, profile: usize, input: &Input, failure: &Failure) -> Option<Site> {
        let case = &self.runs[profile];
        let (row, space) = Self::row(case, input).ok()??;
        self.stations[profile]
            .traced
            .locate(&case.prepare(&row, space).ok()?.run, failure.watchpoint()?)
    }
}
