use std::fmt::{self, Debug};

use ose_engine::isolation::Run;
use ose_engine::{Expectation, Judge, Place, Problem, Subject};
use serde::de::DeserializeOwned;

use crate::assert::for_panic;
use crate::tally::Tally;
use crate::{Ending, Failure};

/// A call that has been made, and what the test expects of it.
///
/// Chain any number of `expect_…` and end with [`assert`](Self::assert), or use one `assert_…`. All
/// that is wrong is reported together. Whatever the test expects, the call must also
///
/// - return, unless an abort is expected,
/// - leave the whole image valid, and
/// - leave the bundle and the status of every context as they were, except where the test has an
///   expectation of them or says that they [may change](crate::Transform::may_change).
#[must_use = "nothing is checked until `assert` or `verify`"]
pub struct Outcome<T> {
    record: Transformed,
    /// One for each run.
    endings: Vec<Ending<T>>,
    expectations: Expectations,
    tally: Option<Tally>,
}

/// A transform once it has run.
pub(crate) struct Transformed {
    pub subject: Subject,
    pub may_change: Vec<Place>,
    /// The first, and the one against the other guard if that went differently.
    pub runs: Vec<Run>,
    /// Why the call was not made.
    pub mistake: Option<Failure>,
}

/// Those of each run. It panics if dropped unchecked, since that would be a test that cannot fail.
struct Expectations(Vec<Vec<Expectation>>);

impl Drop for Expectations {
    fn drop(&mut self) {
        assert!(
            self.0.iter().all(Vec::is_empty) || std::thread::panicking(),
            "these expectations were never checked: end with `.assert()`"
        );
    }
}

impl<T: DeserializeOwned> Outcome<T> {
    pub(crate) fn new(mut record: Transformed, tally: Option<Tally>) -> Self {
        let ending = |run: &mut Run| {
            let result = run.results.last().map_or(&[][..], |result| result);
            let ending = run.ending.clone().and_then(|()| match postcard::from_bytes(result) {
                Ok(result) => Ending::Returned(result),
                Err(error) => Ending::NotRun(format!("its result is not plain data: {error}")),
            });
            if let Ending::NotRun(reason) = &ending {
                (run.ending, run.calls) = (Ending::NotRun(reason.clone()), Vec::new());
            }
            ending
        };
        let endings: Vec<_> = record.runs.iter_mut().map(ending).collect();
        Self { expectations: Expectations(vec![Vec::new(); endings.len()]), record, endings, tally }
    }
}

impl<T> Outcome<T> {
    /// How the call ended, and its result if it returned.
    pub fn ending(&self) -> &Ending<T> {
        &self.endings[0]
    }

    /// The whole image as the call left it, even if it crashed.
    pub fn image(&self) -> &[u8] {
        let run = &self.record.runs[0];
        run.calls.last().map_or(&run.last, |call| &call.after).image()
    }

    /// What was written to standard output and error: the first and last 8 KiB of the set-up's, and
    /// the same of the rest.
    pub fn output(&self) -> &str {
        &self.record.runs[0].output
    }

    fn expect(self, expectation: Expectation) -> Self {
        self.expect_of_each(|_| expectation.clone())
    }

    fn expect_of_each(mut self, expectation: impl Fn(&Ending<T>) -> Expectation) -> Self {
        for (expectations, ending) in self.expectations.0.iter_mut().zip(&self.endings) {
            expectations.push(expectation(ending));
        }
        self
    }

    /// Expects the working bundle to be exactly `bundle`.
    pub fn expect_bundle(self, bundle: impl AsRef<[u8]>) -> Self {
        self.expect(Expectation::Bundle {
            place: Place::WorkingBundle,
            bundle: bundle.as_ref().into(),
        })
    }

    /// Expects a register, named as in `"stack"` or by its address, to hold exactly `bundle`.
    pub fn expect_register(self, name: &str, bundle: impl AsRef<[u8]>) -> Self {
        self.expect(Expectation::Bundle {
            place: Place::named(name),
            bundle: bundle.as_ref().into(),
        })
    }

    /// Expects the working context's status word, read big-endian. For a library that writes it in
    /// the host's order, expect `status.swap_bytes()`.
    pub fn expect_status(self, status: i32) -> Self {
        self.expect(Expectation::Status { place: Place::WorkingBundle, status })
    }

    /// Expects a register's own status word.
    pub fn expect_register_status(self, name: &str, status: i32) -> Self {
        self.expect(Expectation::Status { place: Place::named(name), status })
    }

    /// Expects the call to return `expected`.
    pub fn expect_result<U: Debug>(self, expected: U) -> Self
    where
        T: PartialEq<U> + Debug,
    {
        self.expect_of_each(|ending| match ending {
            Ending::Returned(result) if *result != expected => Expectation::Result(Some(
                Problem::new(format!("the result is {result:?}; expected {expected:?}")),
            )),
            _ => Expectation::Result(None),
        })
    }

    /// Expects a valid image and no change that the test does not mention. A call that returns owes
    /// that anyway; beside [`expect_abort`](Self::expect_abort) this asks it of one that aborts.
    pub fn expect_unchanged(self) -> Self {
        self.expect(Expectation::Unchanged)
    }

    /// Expects the call to abort, having printed `text` itself. `""` matches any abort but the C library's
    /// on corrupt memory, which needs some of that library's own text.
    pub fn expect_abort(self, text: &str) -> Self {
        self.expect(Expectation::Abort { text: text.into() })
    }

    /// Expects [`run`](crate::Transform::run) to stop at its step limit, with the VM wanting more.
    pub fn expect_unfinished(self) -> Self {
        self.expect(Expectation::Unfinished)
    }

    /// Checks everything.
    ///
    /// # Errors
    ///
    /// Every way in which the call fell short.
    pub fn verify(mut self) -> Result<(), Failure> {
        let expectations = std::mem::take(&mut self.expectations.0);
        if let Some(tally) = &self.tally {
            // With no expectation it still asserts that nothing changed.
            tally.count(expectations[0].len().max(1));
        }
        let Transformed { subject, may_change, runs, mistake } = &self.record;
        mistake.clone().map_or(Ok(()), Err)?;
        let judge = Judge {
            subject,
            may_change: std::slice::from_ref(may_change),
            watched: &[],
            explains: true,
        };
        judge.verdict(runs, |run| vec![expectations[run].clone()])
    }

    /// Checks everything. With no expectation, it asserts that the call changed nothing.
    ///
    /// # Panics
    ///
    /// The call fell short. In a [`Suite`](crate::Suite), the case fails and goes on instead.
    #[track_caller]
    pub fn assert(self) {
        let tally = self.tally.clone();
        match (self.verify(), tally) {
            (Ok(()), _) => {}
            (Err(failure), Some(tally)) => tally.fail(failure),
            (Err(failure), None) => panic!("{}", for_panic(&failure)),
        }
    }

    /// [`expect_bundle`](Self::expect_bundle), then [`assert`](Self::assert).
    #[track_caller]
    pub fn assert_bundle(self, bundle: impl AsRef<[u8]>) {
        self.expect_bundle(bundle).assert();
    }

    /// [`expect_register`](Self::expect_register), then [`assert`](Self::assert).
    #[track_caller]
    pub fn assert_register(self, name: &str, bundle: impl AsRef<[u8]>) {
        self.expect_register(name, bundle).assert();
    }

    /// [`expect_status`](Self::expect_status), then [`assert`](Self::assert).
    #[track_caller]
    pub fn assert_status(self, status: i32) {
        self.expect_status(status).assert();
    }

    /// [`expect_result`](Self::expect_result), then [`assert`](Self::assert).
    #[track_caller]
    pub fn assert_result<U: Debug>(self, expected: U)
    where
        T: PartialEq<U> + Debug,
    {
        self.expect_result(expected).assert();
    }

    /// [`expect_abort`](Self::expect_abort), then [`assert`](Self::assert).
    #[track_caller]
    pub fn assert_abort(self, text: &str) {
        self.expect_abort(text).assert();
    }
}

impl<T: Debug> Debug for Outcome<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome")
            .field("ending", self.ending())
            .field("output", &self.output())
            .finish_non_exhaustive()
    }
}
