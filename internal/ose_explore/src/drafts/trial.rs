//! Finds out how a function says that it has succeeded: some return 0 then, and some a length or 1.

use std::collections::HashMap;

use anyhow::Result;
use ose_cases::run::{PlannedCases, Purpose};
use ose_cases::{Case, CaseFile, RunSettings};
use ose_ctosc::generate::Generator;
use ose_engine::Harm;
use ose_engine::screening::{CallError, Mode};

use super::writer::Success;
use crate::inputs::Input;
use crate::run::executor::{Executor, Until};
use crate::targets::case::CaseTarget;
use crate::targets::draft::Draft;
use crate::targets::harness::{Revision, TargetSpec, Workers};
use crate::targets::{CONTRACT, Target};

/// How many inputs a trial draws, and how many of them may end their process.
const DRAWS: usize = 96;
const MOST_DEATHS: usize = 32;

/// A case that passes if a function succeeds in one sense.
pub(super) struct Trial {
    pub success: Success,
    pub draft: Draft,
    pub case: Case,
}

/// On what share of each kind of input a trial has passed.
#[derive(Clone, Copy, Debug, Default)]
struct Shares {
    ordinary: f64,
    others: f64,
}

/// By the names of the functions.
pub(super) fn run(
    revision: &Revision<'_>,
    trials: &[Trial],
    settings: &RunSettings,
    purpose: Purpose,
) -> Result<HashMap<String, Success>> {
    if trials.is_empty() {
        return Ok(HashMap::new());
    }
    let files = [CaseFile::of(trials.iter().map(|it| it.case.clone()).collect())];
    let all = Vec::from_iter(0..trials.len());
    let profile = &revision.profiles[CONTRACT];
    let mut cases = PlannedCases::new(revision.library, profile, &files, &all, settings, purpose)?;
    cases.file_stem = Some("trials");
    let build = cases.build_traced()?;
    let workers =
        Workers { cases: &cases, traced: &build, screening: &build.pool, judging: &build.pool };

    let mut results = HashMap::<_, [Shares; 2]>::new();
    for (index, Trial { success, draft, .. }) in trials.iter().enumerate() {
        let target = CaseTarget::new(
            &TargetSpec::of_a_case(index, vec![CONTRACT], Mode::Judging),
            vec![workers],
        );
        results.entry(draft.function.clone()).or_default()[*success as usize] =
            shares(&target, draft)?;
    }
    let decide = |(name, [zero, positive]): (String, [Shares; 2])| (name, likelier(zero, positive));
    Ok(results.into_iter().map(decide).collect())
}

fn shares(target: &dyn Target, draft: &Draft) -> Result<Shares, CallError> {
    let shape = target.shape();
    let mut generator = Generator::new(0, shape.is_for_libose);
    let drawn = Vec::from_iter((0..DRAWS).map(|_| Input::of(generator.draw(&shape.domains))));
    let ordinary = Vec::from_iter(drawn.iter().flat_map(|input| draft.twins(input).pop()));
    let share = |inputs: Vec<&Input>| {
        let until = Until { deaths: MOST_DEATHS, ..Until::THE_END };
        let seen = Executor::default().screen(target, CONTRACT, &inputs, until)?;
        let passed = seen.iter().filter(|it| it.behaviour.has_returned()).count();
        let wrong = seen.iter().filter(|it| it.behaviour.harm() == Some(Harm::WrongResult)).count();
        Ok::<_, CallError>(passed as f64 / (passed + wrong).max(1) as f64)
    };
    Ok(Shares {
        ordinary: share(ordinary.iter().collect())?,
        others: share(drawn.iter().filter(|input| !draft.family(input).is_ordinary).collect())?,
    })
}

/// Success is what ordinary input brings more often than other input does. If that is too close to
/// tell, it is what ordinary input brings most.
fn likelier(zero: Shares, positive: Shares) -> Success {
    let gain = |it: Shares| it.ordinary - it.others;
    let lead = gain(positive) - gain(zero);
    let has_both = zero.ordinary > 0.0 && positive.ordinary > 0.0;
    let is_positive =
        if has_both && lead.abs() > 0.05 { lead > 0.0 } else { positive.ordinary > zero.ordinary };
    if is_positive { Success::Positive } else { Success::Zero }
}

#[test]
fn success_is_what_well_formed_input_brings() {
    let likelier = |[zero, positive]: [(f64, f64); 2]| {
        let shares = |(ordinary, others)| Shares { ordinary, others };
        likelier(shares(zero), shares(positive))
    };
    let never = (0.0, 0.0);
    assert_eq!(likelier([(1.0, 1.0), never]), Success::Zero);
    assert_eq!(likelier([never, (1.0, 1.0)]), Success::Positive);
    // A parser of bundles fails on most valid packets, which are messages.
    assert_eq!(likelier([(0.8, 0.95), (0.2, 0.05)]), Success::Positive);
    assert_eq!(likelier([(0.2, 0.05), (0.8, 0.95)]), Success::Zero);
}
