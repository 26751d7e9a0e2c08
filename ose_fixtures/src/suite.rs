use std::fmt;

use ose_engine::Problem;
use ose_validate::words::Count;

use crate::assert::for_panic;
use crate::panics::catch_panic;
use crate::tally::{Asserted, Tally};
use crate::{Failure, Transform};

/// A table or sweep of named cases in one `#[test]`. It goes on after a failure, and ends with
/// every failure by name.
///
/// ```
/// use ose_fixtures::{Fixture, Layout, Suite, osc};
///
/// # fn top(bundle: &mut ose_fixtures::WorkingBundle) -> u8 { let at = bundle.offset(); bundle.image()[at + 31] }
/// let context = Fixture::context(&Layout::builtin("libose-2023")?)?;
/// let mut suite = Suite::new(&context);
/// for value in 0..4 {
///     suite.case(format!("reads {value}"), |case| {
///         case.given(osc! { bundle { ""(i32(value.into())) } }).when(top).assert_result(value);
///     });
/// }
/// assert_eq!(suite.finish().cases, 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "add cases, then call `finish`"]
pub struct Suite<'a> {
    start: Transform<'a>,
    summary: Summary,
    failures: Vec<Problem>,
    is_finished: bool,
}

/// The counts of a [`Suite`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// How many cases ran.
    pub cases: usize,
    /// How many expectations they checked.
    pub assertions: usize,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", Count(self.cases, "case"), Count(self.assertions, "assertion"))
    }
}

impl<'a> Suite<'a> {
    /// Every case starts from a fresh copy of `start`: a fixture, or a transform with the set-up,
    /// tear-down and settings that the cases share.
    pub fn new(start: impl Into<Transform<'a>>) -> Self {
        Self {
            start: start.into(),
            summary: Summary::default(),
            failures: Vec::new(),
            is_finished: false,
        }
    }

    /// Runs a case now. It fails if an assertion made through `case` fails, if it panics, or if it
    /// makes no such assertion.
    pub fn case(&mut self, name: impl Into<String>, body: impl FnOnce(&Case<'a>)) -> &mut Self {
        let case = Case { name: name.into(), start: self.start.clone(), tally: Tally::default() };
        let ended = catch_panic(|| body(&case));
        let Asserted { assertions, mut failures } = case.tally.take();
        match ended {
            Err(panic) => failures.push(Problem::new(panic.to_string()).into()),
            Ok(()) if assertions == 0 => failures.push(Problem::new("it asserts nothing").into()),
            Ok(()) => {}
        }

        self.is_finished = false;
        self.summary.cases += 1;
        self.summary.assertions += assertions;
        if !failures.is_empty() {
            let title = format!("case {:?} failed:", case.name);
            self.failures.push(Problem::above(title, failures.into_iter().collect()));
        }
        self
    }

    /// The counts, if every case passed.
    ///
    /// # Errors
    ///
    /// Every failure by name, and then the counts. A suite with no case fails too.
    pub fn verify(&mut self) -> Result<Summary, Failure> {
        self.is_finished = true;
        let mut problems = self.failures.clone();
        let title = match problems.len() {
            0 if self.summary.cases > 0 => return Ok(self.summary),
            0 => "the suite has no case".into(),
            failed => format!("{failed} failed of {}", self.summary),
        };
        problems.push(Problem::new(title));
        Err(problems.into_iter().collect())
    }

    /// Prints the counts and returns them. A suite that is dropped finishes by itself.
    ///
    /// # Panics
    ///
    /// A case failed.
    #[track_caller]
    pub fn finish(&mut self) -> Summary {
        match self.verify() {
            Ok(summary) => println!("{summary}"),
            Err(failure) => panic!("{}", for_panic(&failure)),
        }
        self.summary
    }
}

impl Drop for Suite<'_> {
    fn drop(&mut self) {
        if !self.is_finished && !std::thread::panicking() {
            self.finish();
        }
    }
}

impl fmt::Debug for Suite<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Suite").field("summary", &self.summary).finish_non_exhaustive()
    }
}

/// One case of a [`Suite`]. It counts the assertions that are made through it.
pub struct Case<'a> {
    name: String,
    start: Transform<'a>,
    tally: Tally,
}

impl<'a> Case<'a> {
    /// The case's own name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A fresh copy of the suite's transform.
    pub fn transform(&self) -> Transform<'a> {
        let mut transform = self.start.clone();
        transform.tally = Some(self.tally.clone());
        transform
    }

    /// Short for `transform().given(bundle)`.
    pub fn given(&self, bundle: impl AsRef<[u8]>) -> Transform<'a> {
        self.transform().given(bundle)
    }

    /// Short for `transform().given_register(name, bundle)`.
    pub fn given_register(&self, name: &str, bundle: impl AsRef<[u8]>) -> Transform<'a> {
        self.transform().given_register(name, bundle)
    }

    /// As [`assert_osc_eq!`](crate::assert_osc_eq), for a case that needs no transform.
    pub fn assert_osc_eq(&self, actual: impl AsRef<[u8]>, expected: impl AsRef<[u8]>) {
        self.tally.count(1);
        if let Some(difference) = ose_validate::diff(&expected, &actual) {
            self.tally
                .fail(Problem::differing("the packet is not as expected:", difference).into());
        }
    }
}

impl fmt::Debug for Case<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Case").field("name", &self.name).finish_non_exhaustive()
    }
}
