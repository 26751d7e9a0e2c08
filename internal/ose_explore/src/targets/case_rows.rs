//! An input as a row of a case, and what the runs of that row show.

use std::ops::ControlFlow;

use ose_cases::Case;
use ose_cases::plan::{Draw, Plan, Row};
use ose_cases::run::{CaseRun, PreparedRow, Room, RowVerdict, seen_by_the_case};
use ose_cases::syntax::{Binder, Clause, Scoped};
use ose_ctosc::Value;
use ose_ctosc::generate::Domain;
use ose_ctosc::tree::Item;
use ose_engine::isolation::Run;
use ose_engine::limits::SLEEP_LIMIT;
use ose_engine::screening::{Behaviour, CallError, Mode};
use ose_engine::{Failure, Harm};

use crate::inputs::{Input, InputShape};
use crate::observation::Observation;
use crate::observation::result::ResultReader;

/// The values of its `any`, and one more that chooses the row of its sweeps.
pub(crate) fn shape_of(plan: &Plan<'_>) -> InputShape {
    let mut domains = plan.domains();
    if plan.case.binders.iter().any(|binder| matches!(binder, Binder::For { .. })) {
        domains.push(Domain::Ints(0, i32::MAX));
    }
    InputShape { domains, is_for_libose: plan.has_image(), may_cut_room: false }
}

/// `None` if the values make no row, or none that fits.
pub(crate) fn row_of<'a>(case: &CaseRun<'a>, input: &Input) -> Result<Option<Row<'a>>, CallError> {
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
pub(crate) fn observe_mistake(mode: &Mode, mistake: Failure) -> Observation {
    match mode {
        Mode::Judging => Observation::failed(mistake),
        Mode::Comparing { .. } => Behaviour::Skipped.into(),
    }
}

/// What the `runs` of one row show, which have come to this verdict.
pub(crate) fn observe(
    case: &CaseRun<'_>,
    mode: &Mode,
    row: &PreparedRow,
    runs: &[Run],
    RowVerdict { result, reached, .. }: RowVerdict,
) -> Observation {
    if let Mode::Comparing { ignored } = mode {
        let reader = ResultReader {
            subject: &row.run.subject,
            ignored,
            values: &seen_by_the_case,
            knows_what_may_change: false,
        };
        return Observation::compared(&runs[0], result.err(), &reader);
    }
    let Err(failure) = result else { return Behaviour::RETURNED.into() };
    let observation =
        if failure.harm() == Harm::Throws && runs.iter().all(Run::has_thrown_in_a_call) {
            Observation::refused(&runs[0])
        } else {
            Observation::failed(failure)
        };
    if observation.failure.as_ref().is_some_and(|failure| case.excuses(reached, failure)) {
        Behaviour::RETURNED.into()
    } else {
        observation
    }
}

/// The case with these values, and with all that its file says of it.
pub(crate) fn plain_case_of(
    case: &CaseRun<'_>,
    input: &Input,
    failure: Option<&Failure>,
) -> Option<Case> {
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
