//! Which discoveries are made smaller.

use ose_engine::Harm;

use super::findings::baseline_of;
use crate::causes::baseline::Baseline;
use crate::causes::shrinking::Shrinking;
use crate::fakes::*;
use crate::judge::HarmSearch;
use crate::judge::discoveries::Discovery;
use crate::observation::Observation;
use crate::run::schedule::Job;
use crate::targets::library_target::LibraryTarget;

type Call = fn(FakeCall) -> Observation;

/// What becomes of the int 900, on which each target has failed so.
fn shrunk(targets: &[(&str, Call)], baseline: &Baseline, is_sparing: bool) -> Vec<i32> {
    let mut all = Vec::<Box<dyn LibraryTarget>>::new();
    let mut jobs = Vec::new();
    for (index, &(name, call)) in targets.iter().enumerate() {
        let target = Fake::new(call).named(name);
        let mut job = Job::<HarmSearch>::new(index, name, target.campaign());
        job.search.discoveries.add(Vec::from_iter(Discovery::of(&target, 0, &input(900)).unwrap()));
        jobs.push(job);
        all.push(Box::new(target));
    }
    Shrinking { targets: &all, baseline, threads: 2, is_sparing }.catch_up(&mut jobs, &|| false);
    jobs.iter().map(|job| int_in(&job.search.discoveries.smallest[0].input)).collect()
}

const AT_ONE: Call = |_| fails(Harm::Crashes, 1);
const AT_TWO: Call = |_| fails(Harm::Crashes, 2);

#[test]
fn a_cause_is_shrunk_once_and_in_the_function_to_blame() {
    let targets = [("a", AT_ONE), ("culprit", AT_ONE), ("b", AT_TWO), ("c", AT_TWO)];
    assert_eq!(shrunk(&targets, &Baseline::default(), false), [900, 0, 0, 900]);
    assert_eq!(shrunk(&targets, &Baseline::default(), true), [900, 0, 900, 900]);
}

#[test]
fn a_cause_that_the_baseline_has_is_left_as_it_was_found() {
    let text = r#"case "f crashes" { known failure "" call "f(bundle)" }"#;
    let baseline = baseline_of(text, vec![failure(Harm::Crashes, 1)]);
    assert_eq!(shrunk(&[("a", AT_ONE), ("b", AT_TWO)], &baseline, true), [900, 0]);
}

#[test]
fn each_target_has_its_own_wrong_result() {
    let wrong: Call = |_| fails(Harm::WrongResult, 1);
    assert_eq!(shrunk(&[("a", wrong), ("b", wrong)], &Baseline::default(), false), [0, 0]);
}
