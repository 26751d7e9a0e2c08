//! The judge is tried on calls that are closures over small images, and run in this process.

mod aborts;
mod checkpoints;
mod conditions;
mod endings;
mod expectations;
mod images;
mod places;
mod sequences;
mod subjects;
mod unchanged;
mod watchpoints;

use ose_validate::Rule;

use self::images::*;
use super::{Expectation, Judge};
use crate::isolation::{self, Process, Run, Settings, Stage};
use crate::{Area, DamagedBytes, Ending, Failure, Harm, Place, Problem, Subject, Watchpoint};

const INVALID: &str = "the call left the image invalid:";

/// What a test says of its calls.
struct Trial {
    subject: Subject,
    expectations: Vec<Vec<Expectation>>,
    may_change: Vec<Vec<Place>>,
    watched: Vec<String>,
}

impl Trial {
    fn of(subject: Subject) -> Self {
        Self { subject, expectations: vec![vec![]], may_change: vec![vec![]], watched: vec![] }
    }

    /// Begins to speak of a further call.
    fn then(mut self) -> Self {
        self.expectations.push(Vec::new());
        self.may_change.push(Vec::new());
        self
    }

    fn expect(mut self, expectation: Expectation) -> Self {
        self.expectations.last_mut().unwrap().push(expectation);
        self
    }

    fn expect_bundle(self, name: &str, bundle: Vec<u8>) -> Self {
        self.expect(Expectation::Bundle { place: Place::named(name), bundle })
    }

    fn expect_status(self, name: &str, status: i32) -> Self {
        self.expect(Expectation::Status { place: Place::named(name), status })
    }

    fn expect_abort(self, text: &str) -> Self {
        self.expect(Expectation::Abort { text: text.into() })
    }

    /// Whoever has looked at the call's value has this to say of it.
    fn wrong_result(self, why: &str) -> Self {
        self.expect(Expectation::Result(Some(Problem::new(why))))
    }

    fn may_change(mut self, place: Place) -> Self {
        self.may_change.last_mut().unwrap().push(place);
        self
    }

    fn watch(mut self, function: &str) -> Self {
        self.watched.push(function.into());
        self
    }

    fn allow(mut self, rule: Rule) -> Self {
        self.subject.tolerance.allowed.push(rule);
        self
    }

    fn with_packet(mut self, packet: Vec<u8>) -> Self {
        self.subject.memory.set(Area::Packet, packet);
        self
    }

    fn judge(&self) -> Judge<'_> {
        Judge {
            subject: &self.subject,
            may_change: &self.may_change,
            watched: &self.watched,
            explains: true,
        }
    }

    /// A run of `body`, which marks its own calls.
    fn staged(&self, body: impl Fn(&mut Stage<'_>)) -> Run {
        let calls = self.expectations.len();
        let settings = Settings { in_process: true, calls, ..Settings::default() };
        isolation::run(&self.subject, &settings, Process::default(), &body).remove(0)
    }

    /// A run of one call, which does `work` and returns.
    fn returning(&self, work: impl Fn(&mut [u8])) -> Run {
        self.staged(|stage| call(stage, &work))
    }

    /// A run of one call, which does `work` and then meets `ending`.
    fn ending(&self, ending: Ending<()>, work: impl Fn(&mut [u8])) -> Run {
        let run = self.staged(|stage| {
            stage.begin_call();
            work(stage.area(Area::Image));
        });
        Run { ending, ..run }
    }

    fn verdict(&self, runs: &[Run]) -> Result<(), Failure> {
        self.judge().verdict(runs, |_| self.expectations.clone())
    }

    #[track_caller]
    fn assert_passes(&self, run: Run) {
        self.verdict(&[run]).unwrap();
    }

    #[track_caller]
    fn failure(&self, run: Run) -> Failure {
        self.verdict(&[run]).expect_err("the run passed")
    }

    #[track_caller]
    fn assert_accepts(&self, work: impl Fn(&mut [u8])) {
        self.assert_passes(self.returning(work));
    }

    #[track_caller]
    fn rejects(&self, work: impl Fn(&mut [u8])) -> Failure {
        self.failure(self.returning(work))
    }
}

fn call(stage: &mut Stage<'_>, work: impl Fn(&mut [u8])) {
    stage.begin_call();
    work(stage.area(Area::Image));
    stage.end_call(false);
}

fn nothing(_: &mut [u8]) {}

/// The first line of each problem.
fn titles(failure: &Failure) -> Vec<String> {
    let title = |problem: &Problem| {
        Failure::from(problem.clone()).to_string().lines().next().unwrap().to_owned()
    };
    failure.problems.iter().map(title).collect()
}

fn harm(failure: &Failure) -> Harm {
    failure.symptoms().harm
}

#[track_caller]
fn assert_says(failure: &Failure, text: &str) {
    assert!(failure.to_string().contains(text), "{text:?} is not in:\n{failure}");
}

/// A write to `len` bytes of the image.
fn write(offset: usize, len: usize) -> Option<Watchpoint> {
    Some(Watchpoint::Write(DamagedBytes::of(Area::Image, offset, len)))
}

/// The same within an element, which can be followed if it has been moved.
fn write_in(element: (usize, usize), offset: usize, len: usize) -> Option<Watchpoint> {
    let bytes = DamagedBytes::of(Area::Image, offset, len);
    Some(Watchpoint::Write(DamagedBytes { element: Some(element), ..bytes }))
}
