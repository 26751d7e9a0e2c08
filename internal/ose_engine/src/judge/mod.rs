//! Holds a finished run against what the test expects, and against what every call owes.

mod bare;
mod call;
mod conditions;
mod ending;
mod expectation;
mod image;
mod returned_bundle;
#[cfg(test)]
mod tests;
mod unchanged;
mod watchpoints;

use std::cmp::Reverse;

use ose_validate::image::Image;
use ose_validate::{Dialect, Difference, diff_in};

use self::call::CallJudge;
pub use self::expectation::Expectation;
pub use self::watchpoints::is_of_a_context;
use crate::ending::Ending;
use crate::failure::{Failure, Problem, worst};
use crate::harm::Harm;
use crate::isolation::{Leak, Run};
use crate::place::Place;
use crate::subject::Subject;

/// libose's anonymous addresses and its own tags are no faults here.
fn diff(expected: &[u8], actual: &[u8]) -> Option<Difference> {
    diff_in(Dialect::Ose, expected, actual)
}

/// All that holds for every call of a test.
#[derive(Clone, Copy, Debug)]
pub struct Judge<'a> {
    /// What the run started from.
    pub subject: &'a Subject,
    /// For each call, what need not be unchanged.
    pub may_change: &'a [Vec<Place>],
    /// The functions after each return of which the image was validated.
    pub watched: &'a [String],
    /// If not, a failure has its symptoms, and lacks what is slow to work out and only helps to read it.
    pub explains: bool,
}

impl Judge<'_> {
    /// Each of `runs` must pass. `expectations` gives those of each call, for one run.
    ///
    /// # Errors
    ///
    /// All that is wrong with the first call that fell short, and with any later call or run that
    /// did worse: a wrong value must not hide a crash.
    pub fn verdict(
        self,
        runs: &[Run],
        expectations: impl Fn(usize) -> Vec<Vec<Expectation>>,
    ) -> Result<(), Failure> {
        let mut failure = Failure::of(Vec::new());
        for (index, run) in runs.iter().enumerate() {
            let problems = self.problems(run, &expectations(index));
            if !adds_to(&failure.problems, &problems) {
                continue;
            }
            let first = if failure.problems.is_empty() {
                "passed its first run and failed"
            } else {
                "did worse in"
            };
            let why = format!("it {first} its second, with the image at another address");
            failure = Failure { output: run.output.clone(), ..Failure::of(problems) };
            failure.problems.extend((index > 0).then(|| Problem::new(why)));
        }
        if failure.problems.is_empty() {
            return Ok(());
        }
        if failure.harm() != Harm::Leaks {
            failure.leak = runs.iter().find_map(|run| run.leak);
        }
        Err(failure)
    }

    /// What is wrong with the set-up, if it did not get to its end or left the image invalid.
    pub fn set_up_problem(self, run: &Run, expectations: &[Vec<Expectation>]) -> Option<Problem> {
        let Some(first) = run.calls.first() else {
            let who = if let Ending::NotRun(_) = run.ending { "the call" } else { "the set-up" };
            let expects_abort = expectations.last().is_some_and(|last| abort_text(last).is_some());
            return Some(self.bad_ending(run, who, expects_abort));
        };
        let image = first.before.image();
        if image == self.subject.memory.image() {
            return None;
        }
        self.subject.refuse(image, "the set-up left the image invalid:")
    }

    /// Says so if something is expected of a context that a call neither found nor made.
    pub fn missing_context(self, run: &Run, expectations: &[Vec<Expectation>]) -> Option<String> {
        let layout = self.subject.layout()?;
        let lacks = |image, place: &Place| {
            place.find(&Image::read(image, layout, None), layout).err().map(String::from)
        };
        run.calls.iter().zip(expectations).find_map(|(call, own)| {
            own.iter().filter_map(Expectation::place).find_map(|place| {
                lacks(call.before.image(), place).and_then(|_| lacks(call.after.image(), place))
            })
        })
    }

    fn problems(self, run: &Run, expectations: &[Vec<Expectation>]) -> Vec<Problem> {
        if let Some(problem) = self.set_up_problem(run, expectations) {
            return vec![problem];
        }
        let mut all = Vec::new();
        for (index, (call, own)) in run.calls.iter().zip(expectations).enumerate() {
            let is_last_begun = index + 1 == run.calls.len();
            let judge = CallJudge {
                judge: self,
                run,
                call,
                may_change: &self.may_change[index],
                is_last_begun,
            };
            let mut problems = judge.problems(own);
            if adds_to(&all, &problems) {
                let which = format!("call {} of {} fell short:", index + 1, expectations.len());
                problems.splice(..0, (expectations.len() > 1).then(|| Problem::new(which)));
                problems.iter_mut().for_each(|problem| problem.call = index);
                all.extend(problems);
            }
        }
        if !all.is_empty() {
            return all;
        }
        if run.calls.len() < expectations.len() {
            return vec![Problem::new(format!("call {} was never made", run.calls.len() + 1))];
        }
        let idle = self.idle_watches(run);
        // A leak comes last, so that a known one hides nothing else.
        if idle.is_empty() { Vec::from_iter(run.leak.map(Leak::problem)) } else { idle }
    }

    /// A watch that never fired has checked nothing.
    fn idle_watches(self, run: &Run) -> Vec<Problem> {
        let is_idle =
            |&(index, _): &(usize, &String)| run.calls.iter().all(|call| call.returns[index] == 0);
        let idle = self
            .watched
            .iter()
            .enumerate()
            .filter(is_idle)
            .filter(|_| run.ending != Ending::Aborted);
        idle.map(|(_, name)| {
            Problem::new(format!(
                "{name} never returned during the call, so watching it checked nothing"
            ))
        })
        .collect()
    }
}

/// Whether `later` has the first problems, or shows a worse harm than those before it.
fn adds_to(earlier: &[Problem], later: &[Problem]) -> bool {
    let harm = |problems| worst(problems).map(|damage| Reverse(damage.symptoms.harm));
    !later.is_empty() && (earlier.is_empty() || harm(later) > harm(earlier))
}

fn abort_text(expectations: &[Expectation]) -> Option<&str> {
    expectations.iter().find_map(|expectation| match expectation {
        Expectation::Abort { text } => Some(text.as_str()),
        _ => None,
    })
}
