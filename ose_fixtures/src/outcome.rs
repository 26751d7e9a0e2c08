use std::fmt::{self, Debug};

use crate::assert::for_panic;
use crate::engine::Phase;
use crate::failure::Problem;
use crate::judge::{Expectation, Trial};
use crate::subject::WORKING_BUNDLE;
use crate::suite::Tally;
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
    ending: Ending<T>,
    trial: Trial,
    expectations: Expectations,
    /// The run against the other guard, if it went differently. It must pass too.
    other: Option<Box<Self>>,
    tally: Option<Tally>,
}

/// Panics if dropped unchecked, since that would be a test that cannot fail.
#[derive(Default)]
struct Expectations(Vec<Expectation>);

impl Drop for Expectations {
    fn drop(&mut self) {
        assert!(
            self.0.is_empty() || std::thread::panicking(),
            "these expectations were never checked: end with `.assert()`"
        );
    }
}

impl<T> Outcome<T> {
    pub(crate) fn new(ending: Ending<T>, trial: Trial) -> Self {
        Self { ending, trial, expectations: Expectations::default(), other: None, tally: None }
    }

    pub(crate) fn with(self, other: Option<Self>, tally: Option<Tally>) -> Self {
        Self { other: other.map(Box::new), tally, ..self }
    }

    /// How the call ended, and its result if it returned.
    pub fn ending(&self) -> &Ending<T> {
        &self.ending
    }

    /// The whole image as the call left it, even if it crashed.
    pub fn image(&self) -> &[u8] {
        &self.trial.trace.after
    }

    /// What the call wrote to its standard output and error: the first and last 8 KiB.
    pub fn output(&self) -> &str {
        &self.trial.trace.output
    }

    /// Whether the call was reached, or else the set-up failed or nothing ran.
    #[doc(hidden)]
    pub fn was_called(&self) -> bool {
        self.trial.trace.phase != Phase::SetUp
    }

    fn expect(self, expectation: Expectation) -> Self {
        self.expect_of_each(&|_| expectation.clone())
    }

    fn expect_of_each(mut self, expectation: &dyn Fn(&Ending<T>) -> Expectation) -> Self {
        self.expectations.0.push(expectation(&self.ending));
        self.other = self.other.map(|other| Box::new(other.expect_of_each(expectation)));
        self
    }

    /// Expects the working bundle to be exactly `bundle`.
    pub fn expect_bundle(self, bundle: impl AsRef<[u8]>) -> Self {
        self.expect_register(WORKING_BUNDLE, bundle)
    }

    /// Expects a register, named as in `"stack"` or by its address, to hold exactly `bundle`.
    pub fn expect_register(self, name: &str, bundle: impl AsRef<[u8]>) -> Self {
        self.expect(Expectation::Bundle { name: name.into(), bytes: bundle.as_ref().to_vec() })
    }

    /// Expects the working context's status word, read big-endian. For a library that writes it in
    /// the host's order, expect `status.swap_bytes()`.
    pub fn expect_status(self, status: i32) -> Self {
        self.expect_register_status(WORKING_BUNDLE, status)
    }

    /// Expects a register's own status word.
    pub fn expect_register_status(self, name: &str, status: i32) -> Self {
        self.expect(Expectation::Status { name: name.into(), status })
    }

    /// Expects the call to return `expected`.
    pub fn expect_result<U: Debug>(self, expected: U) -> Self
    where
        T: PartialEq<U> + Debug,
    {
        self.expect_that(|result| {
            (*result != expected).then(|| {
                Failure::saying(format!("the result is {result:?}; expected {expected:?}"))
            })
        })
    }

    /// Expects `judge` to find nothing wrong with the result.
    #[doc(hidden)]
    pub fn expect_that(self, judge: impl Fn(&T) -> Option<Failure>) -> Self {
        self.expect_of_each(&|ending| {
            let failure = if let Ending::Returned(result) = ending { judge(result) } else { None };
            Expectation::OfResult(failure.and_then(|mut failure| failure.problems.pop()))
        })
    }

    /// Expects what every call that returns owes, even if this one is to abort.
    #[doc(hidden)]
    pub fn expect_unchanged(self) -> Self {
        self.expect(Expectation::Unchanged)
    }

    /// Expects the call to abort, with `text` in its output. `""` matches any abort.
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
            tally.count(expectations.len().max(1));
        }
        let problems =
            self.trial.problems(&self.ending.and_then(|_| Ending::Returned(())), &expectations);
        let of_other = self.other.map_or(Ok(()), |other| other.verify());
        if !problems.is_empty() {
            return Err(Failure { problems, output: self.trial.trace.output });
        }
        of_other.map_err(|mut failure| {
            let why =
                "it passed its first run and failed its second, with the image at another address";
            failure.problems.push(Problem::new(why));
            failure
        })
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
            .field("ending", &self.ending)
            .field("output", &self.output())
            .finish_non_exhaustive()
    }
}
