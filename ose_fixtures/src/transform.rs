use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use ose_engine::isolation::{Process, Run, Settings, Stage};
use ose_engine::{Place, Problem, Subject, isolation};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::outcome::Transformed;
use crate::tally::Tally;
use crate::{Failure, Fixture, Guards, Outcome, Rule, WorkingBundle};

type Hook<'a> = Rc<dyn Fn(&mut WorkingBundle<'_>) + 'a>;

/// A call that is about to be made: its image, and the terms on which it is judged.
///
/// # In the child
///
/// On Unix the closures run in a forked child, and run twice: once with a guard page flush against
/// each end of the image. So whatever they do to memory is lost, and whatever they do outside it,
/// such as writing a file, happens twice. The child has only the calling thread. It may allocate,
/// but must not wait for a lock or a lazy value that another thread could have held at the fork;
/// if it does, it times out. It may print and panic, and its output is shown only in a failure.
/// A process that it starts is killed when it ends, unless that has left its process group.
#[derive(Clone)]
#[must_use = "nothing runs until `when` or `run`"]
pub struct Transform<'a> {
    subject: Subject,
    settings: Settings,
    may_change: Vec<Place>,
    set_up: Vec<Hook<'a>>,
    tear_down: Vec<Hook<'a>>,
    /// The first mistake in describing the call. It is reported like any other failure.
    mistake: Option<Failure>,
    pub(crate) tally: Option<Tally>,
}

impl<'a> Transform<'a> {
    pub(crate) fn of(subject: Subject) -> Self {
        let (settings, may_change) = (Settings::default(), Vec::new());
        let (set_up, tear_down) = (Vec::new(), Vec::new());
        Self { subject, settings, may_change, set_up, tear_down, mistake: None, tally: None }
    }

    /// A call on a bundle with no context around it: a size word, then the bytes that the pointer
    /// points to, as `osc! { sized bundle { … } }` gives them. They may be malformed.
    pub fn bare(sized_bundle: impl AsRef<[u8]>) -> Self {
        let bytes = sized_bundle.as_ref().to_vec();
        let mistake = (bytes.len() < 4)
            .then(|| Problem::new("a bare bundle starts with its size word").into());
        Self { mistake, ..Self::of(Subject::bare(bytes)) }
    }

    /// A call whose bundle is a null pointer, or that takes none.
    pub fn null() -> Self {
        Self::of(Subject::default())
    }

    /// Puts `bundle` in place of a context's working bundle.
    pub fn given(self, bundle: impl AsRef<[u8]>) -> Self {
        self.give(&Place::WorkingBundle, bundle.as_ref())
    }

    /// Puts `bundle` in a VM's register, named as in `"stack"` or by its address.
    pub fn given_register(self, name: &str, bundle: impl AsRef<[u8]>) -> Self {
        self.give(&Place::named(name), bundle.as_ref())
    }

    fn give(mut self, place: &Place, bundle: &[u8]) -> Self {
        if self.mistake.is_none() {
            self.mistake = self.subject.give(place, bundle).err();
        }
        self
    }

    /// Lets a known fault pass: findings of `rule` do not fail this call.
    pub fn allow(mut self, rule: Rule) -> Self {
        self.subject.tolerance.allowed.push(rule);
        self
    }

    /// Lets the call change something that the test has no expectation of: `"bundle"` or `"status"`
    /// of the working context, or both of a register or of the context at an address.
    pub fn may_change(mut self, name: &str) -> Self {
        self.may_change.push(Place::named(name));
        self
    }

    /// Lets no warning pass in the image, as `--strict` does.
    pub fn strict(mut self) -> Self {
        self.subject.tolerance.is_strict = true;
        self
    }

    /// Kills the call after this long, in place of 10 seconds.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.settings.timeout = limit;
        self
    }

    /// Guards only one end of the image, so that the call runs once.
    pub fn guards(mut self, guards: Guards) -> Self {
        self.settings.guards = guards;
        self
    }

    /// Runs the call once, in this process, where a debugger can follow it. A crash or an abort
    /// then ends the tests, there is no time limit, and only writes are noticed outside the image.
    /// This is the only mode on platforms other than Unix.
    pub fn in_process(mut self) -> Self {
        self.settings.in_process = true;
        self
    }

    /// Runs before the call, in its process, after any earlier set-up. What it leaves is the state
    /// that the call starts from, and must be valid. An abort in it is never the expected one.
    pub fn set_up(mut self, set_up: impl Fn(&mut WorkingBundle<'_>) + 'a) -> Self {
        self.set_up.push(Rc::new(set_up));
        self
    }

    /// Runs after a call that returned, in its process, before any earlier tear-down. The image is
    /// judged as the call left it.
    pub fn tear_down(mut self, tear_down: impl Fn(&mut WorkingBundle<'_>) + 'a) -> Self {
        self.tear_down.push(Rc::new(tear_down));
        self
    }

    /// Makes the call. Its result crosses from the child as plain data: any type that serde can
    /// write and read, such as `()`, a number, a `String` or a tuple of those.
    pub fn when<T: Serialize + DeserializeOwned>(
        self,
        call: impl Fn(&mut WorkingBundle<'_>) -> T,
    ) -> Outcome<T> {
        self.between_hooks(|stage| call(stage.bundle()))
    }

    /// Runs a VM under the invariant that its state is always valid: calls `step` until it returns
    /// `false`, and validates the whole image after each call. The result is the number of steps.
    ///
    /// A VM that wants more than `limit` steps fails, unless the test has
    /// [`expect_unfinished`](Outcome::expect_unfinished).
    pub fn run(
        mut self,
        limit: usize,
        step: impl Fn(&mut WorkingBundle<'_>) -> bool,
    ) -> Outcome<usize> {
        if self.subject.layout().is_none() {
            self.mistake =
                Some(Problem::new("only a fixture can be validated after each step").into());
        }
        self.between_hooks(|stage| {
            let mut has_more = true;
            while stage.next_step(has_more, limit) {
                has_more = step(stage.bundle());
            }
            stage.steps()
        })
    }

    fn between_hooks<T: Serialize + DeserializeOwned>(
        self,
        call: impl Fn(&mut Stage<'_>) -> T,
    ) -> Outcome<T> {
        let Self { subject, settings, may_change, set_up, tear_down, mistake, tally } = self;
        let body = |stage: &mut Stage<'_>| {
            set_up.iter().for_each(|hook| hook(stage.bundle()));
            stage.begin_call();
            let result = call(stage);
            stage.end_call(!tear_down.is_empty());
            tear_down.iter().rev().for_each(|hook| hook(stage.bundle()));
            stage.report(&postcard::to_allocvec(&result).expect("the result is plain data"));
        };
        let mistake = mistake.or_else(|| subject.ensure_valid().err());
        let runs = match mistake {
            Some(_) => vec![Run::not_made("it was given an unusable image")],
            None => isolation::run(
                &subject,
                &settings,
                Process { runs_rust: true, ..Process::default() },
                &body,
            ),
        };
        Outcome::new(Transformed { subject, may_change, runs, mistake }, tally)
    }
}

impl From<&Fixture> for Transform<'_> {
    fn from(fixture: &Fixture) -> Self {
        fixture.transform()
    }
}

impl fmt::Debug for Transform<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transform").field("settings", &self.settings).finish_non_exhaustive()
    }
}
