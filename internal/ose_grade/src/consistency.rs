//! What may be declined is a whole type or a whole framing. Only all the answers together show that.

use std::collections::BTreeSet;

use ose_validate::Framing;

use crate::token::tokens;
use crate::{Answer, Failing, Job, Task, Trial, TrialStatus};

/// Something that a library may lack.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extension {
    Tag(char),
    NestedArrays,
}

fn extensions(trial: &Trial) -> BTreeSet<(Job, Extension)> {
    let ordinary = trial.request.vector().filter(|_| trial.request.feature.is_ordinary());
    let mut found = BTreeSet::new();
    let mut depth = 0;
    for token in
        ordinary.iter().flat_map(|vector| tokens(vector.packet())).filter(|token| !token.is_core())
    {
        depth += i32::from(token.tag == '[') - i32::from(token.tag == ']');
        found.insert(if depth > 1 {
            Extension::NestedArrays
        } else {
            Extension::Tag(if token.tag == 'F' { 'T' } else { token.tag })
        });
    }
    found.into_iter().map(|extension| (trial.request.job(), extension)).collect()
}

/// Fails the rejection of a value whose type the library takes elsewhere. `unsupported` is the
/// adapter's word that the library has a limit there.
pub(crate) fn fail_partial_types(trials: &mut [Trial]) {
    let taken: BTreeSet<_> = trials
        .iter()
        .filter(|trial| trial.status == TrialStatus::Passed)
        .flat_map(extensions)
        .collect();
    for trial in trials.iter_mut().filter(|trial| {
        trial.status == TrialStatus::Declined && !matches!(trial.answer, Answer::Unsupported(_))
    }) {
        let needed = extensions(trial);
        if !needed.is_empty() && needed.is_subset(&taken) {
            trial.status = TrialStatus::Failed(Failing::Refused);
        }
    }
}

/// Excuses a framing of which the library writes nothing, or reads nothing.
pub(crate) fn excuse_absent_framings(trials: &mut [Trial]) {
    for (wanted, is_writing) in [Framing::Slip, Framing::Size]
        .into_iter()
        .flat_map(|framing| [(framing, true), (framing, false)])
    {
        let is_meant = |trial: &&mut Trial| match trial.request.task {
            Task::Frame { framing, .. } => is_writing && framing == wanted,
            Task::Unframe { framing, .. } => !is_writing && framing == wanted,
            _ => false,
        };
        let own: Vec<_> = trials.iter_mut().filter(is_meant).collect();
        let is_refusal = |answer: &Answer| {
            matches!(answer, Answer::Unsupported(_))
                || (own.len() > 1 && matches!(answer, Answer::Rejected(_)))
        };
        if own.iter().all(|trial| is_refusal(&trial.answer)) {
            own.into_iter().for_each(|trial| trial.status = TrialStatus::Declined);
        }
    }
}
