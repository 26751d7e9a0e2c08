//! Exploring a closure, from a Rust test.

use ose_engine::isolation::{CallEnd, Confinement, Process, Run, Settings, Stage, WorkingBundle};
use ose_engine::limits::SLEEP_LIMIT;
use ose_engine::screening::{Batch, CallError, CallReport, Placement, Screening, screen};
use ose_engine::{Failure, Problem, Subject, Tolerance, isolation};
use ose_explore::{Caller, Discovery, FunctionTarget, Stats, search_for_harm};
use ose_layout::Layout;
use ose_validate::Rule;
use ose_validate::words::Count;

use crate::assert::for_panic;

/// Tests a function with no case written: calls it on generated stacks, and asks of each call only
/// that it return, leave a valid image, and touch nothing but its own bundles and the status.
///
/// An abort means that the input is not one that the function takes, and so does no harm. A panic
/// is a crash. It cannot see a wrong result in a valid image.
///
/// ```
/// use ose_fixtures::{Explorer, Layout};
///
/// # unsafe fn ose_nothing(_: *mut u8) {}
/// let layout = Layout::builtin("libose-2023")?;
/// Explorer::context(&layout).inputs(1000).assert(|bundle| unsafe { ose_nothing(bundle.as_mut_ptr()) });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The closure runs in a child, as that of a [`Transform`](crate::Transform) does. That child is
/// confined: it cannot change a file outside a scratch folder, use a socket or start a program.
#[derive(Clone, Debug)]
#[must_use = "nothing runs until `assert` or `verify`"]
pub struct Explorer {
    layout: Layout,
    placement: Placement,
    tolerance: Tolerance,
    seed: u64,
    inputs: usize,
    is_confined: bool,
}

/// The counts of an exploration that found nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explored {
    /// How many inputs the function was called on.
    pub inputs: usize,
    /// How many of them it took with no abort and no status.
    pub accepted: usize,
    /// How many of its system calls confinement refused.
    pub refused: usize,
}

impl Explorer {
    /// For a function that takes a context, whose working bundle is the stack.
    pub fn context(layout: &Layout) -> Self {
        Self {
            layout: layout.clone(),
            placement: Placement::Context,
            tolerance: Tolerance::default(),
            seed: 0,
            inputs: 10_000,
            is_confined: true,
        }
    }

    /// For a function that takes a VM. The stack is in the register `stack`. Any register may be
    /// filled, and may change.
    pub fn vm(layout: &Layout) -> Self {
        Self { placement: Placement::vm(layout), ..Self::context(layout) }
    }

    /// Other inputs. One seed always gives the same ones; without this it is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// This many inputs, in place of 10,000.
    pub fn inputs(self, inputs: usize) -> Self {
        Self { inputs, ..self }
    }

    /// With `false`, the function may change files, use sockets and start programs, whatever its
    /// generated input leads it to.
    pub fn confine(self, is_confined: bool) -> Self {
        Self { is_confined, ..self }
    }

    /// Lets a known fault pass: findings of `rule` do not make an image invalid.
    pub fn allow(mut self, rule: Rule) -> Self {
        self.tolerance.allowed.push(rule);
        self
    }

    /// Explores `call`.
    ///
    /// # Errors
    ///
    /// The smallest input for each kind of failure, the worst first. It is an error too if the
    /// function returned from fewer than 100 inputs, or failed only after other calls in its process.
    pub fn verify(&self, call: impl Fn(&mut WorkingBundle<'_>)) -> Result<Explored, Failure> {
        let confinement = self.is_confined.then(|| Confinement::new(Vec::new()));
        let confinement = confinement
            .transpose()
            .map_err(|error| Problem::new(format!("cannot confine it: {error}")))?;
        let process =
            Process { runs_rust: true, confinement: confinement.as_ref(), ..Process::default() };
        let closure = Closure { explorer: self, call: &call, process };
        let target = FunctionTarget::new(closure, self.placement);
        let (stats, discoveries) = search_for_harm(&target, self.seed, self.inputs)
            .map_err(|error| Problem::new(error.to_string()))?;
        let Stats { inputs, accepted, tested, side_effects, .. } = stats;
        if !discoveries.smallest.is_empty() {
            return Err(discoveries
                .smallest
                .into_iter()
                .map(|found| explain(&target, found))
                .collect());
        }
        if discoveries.may_keep_state() {
            let why =
                "it failed after other calls in its process, and not alone; does it keep state?";
            return Err(Problem::new(why).into());
        }
        if stats.is_hardly_explored() {
            let inputs = Count(inputs, "input");
            let why = format!("it was hardly explored: it returned from {tested} of {inputs}");
            return Err(Problem::new(why).into());
        }
        Ok(Explored { inputs, accepted, refused: side_effects.refused.total() })
    }

    /// The same, for a test.
    ///
    /// # Panics
    ///
    /// [`verify`](Self::verify) would fail.
    #[track_caller]
    pub fn assert(&self, call: impl Fn(&mut WorkingBundle<'_>)) -> Explored {
        match self.verify(call) {
            Ok(explored) => explored,
            Err(failure) => panic!("{}", for_panic(&failure)),
        }
    }
}

fn explain(
    target: &FunctionTarget<Closure<'_>>,
    Discovery { input, failure, .. }: Discovery,
) -> Problem {
    let given = |(place, bundle)| {
        if place == 0 {
            format!("{bundle}")
        } else {
            format!("{} = {bundle}", target.places[place])
        }
    };
    let harm = failure.harm();
    let givens = Vec::from_iter(target.givens(&input).map(given)).join(", ");
    let space = target
        .space(&input)
        .map(|space| format!(", in a context with {space} bytes of space"))
        .unwrap_or_default();
    Problem::above(format!("it {harm}, given {givens}{space}:"), failure)
}

struct Closure<'a> {
    explorer: &'a Explorer,
    call: &'a dyn Fn(&mut WorkingBundle<'_>),
    process: Process<'a>,
}

impl Caller for Closure<'_> {
    fn layouts(&self) -> &[Layout] {
        std::slice::from_ref(&self.explorer.layout)
    }

    fn tolerance(&self) -> &Tolerance {
        &self.explorer.tolerance
    }

    fn screen(&self, _: usize, batch: &Batch) -> Result<Screening, CallError> {
        screen(batch, self.process, &|bundle| {
            (self.call)(bundle);
            CallReport { end: CallEnd::Returned, parts: Vec::new(), leak: None }
        })
    }

    fn run_alone(&self, _: usize, subject: &Subject) -> Vec<Run> {
        isolation::run(
            subject,
            &Settings { timeout: SLEEP_LIMIT, ..Settings::default() },
            self.process,
            &|stage: &mut Stage<'_>| {
                stage.begin_call();
                (self.call)(stage.bundle());
                stage.end_call(false);
            },
        )
    }
}
