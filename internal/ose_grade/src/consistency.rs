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

/// Excuses a framing of which the library takes nothing. To lack only its writing, or only its
/// reading, needs the adapter's word: a library that has one side and rejects the other is broken.
pub(crate) fn excuse_absent_framings(trials: &mut [Trial]) {
    for wanted in [Framing::Slip, Framing::Size] {
        let (mut writing, mut reading) = (Vec::new(), Vec::new());
        for trial in &mut *trials {
            match trial.request.task {
                Task::Frame { framing, .. } if framing == wanted => writing.push(trial),
                Task::Unframe { framing, .. } if framing == wanted => reading.push(trial),
                _ => {}
            }
        }
        let is_lacking = |trial: &&mut Trial| matches!(trial.answer, Answer::Unsupported(_));
        let mut both = writing.iter().chain(&reading);
        let is_absent = writing.len() + reading.len() > 1
            && both.all(|trial| is_lacking(trial) || matches!(trial.answer, Answer::Rejected(_)));
        for side in [writing, reading] {
            if is_absent || side.iter().all(is_lacking) {
                side.into_iter().for_each(|trial| trial.status = TrialStatus::Declined);
            }
        }
    }
}
