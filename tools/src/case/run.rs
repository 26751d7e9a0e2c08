//! Runs one planned case on the engine that Rust tests use.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use ose_fixtures::internal::WORKING_BUNDLE;
use ose_fixtures::{Failure, Fixture, Transform};
use ose_layout::Layout;
use ose_layout::internal::Identifier;
use ose_validate::Rule;

use super::clause::{Returns, Start};
use super::expect::expect_all;
use super::{Action, Plan};
use crate::input;
use crate::library::Loaded;
use crate::project::{FixtureKind, Project};

/// What the cases of one profile run on.
pub(crate) struct Bench<'a> {
    pub library: Loaded,
    pub layout: Layout,
    pub project: &'a Project,
    pub fixtures: &'a BTreeMap<String, Vec<u8>>,
    pub allowed: &'a [Rule],
    pub is_strict: bool,
    pub in_process: bool,
}

pub(crate) struct Ran {
    pub status: Status,
    pub assertions: usize,
    pub time: Duration,
}

pub(crate) enum Status {
    Passed,
    Failed(Failure),
    Skipped(String),
    /// It failed, as it is known to, for this reason.
    Known(String),
}

impl Bench<'_> {
    /// `index` is the plan's place in the unit that the library was built with.
    pub fn run(&self, index: usize, plan: &Plan<'_>) -> Ran {
        let started = Instant::now();
        let ran = |status, assertions| Ran { status, assertions, time: started.elapsed() };
        if let Some(reason) = plan.skip {
            return ran(Status::Skipped(reason.into()), 0);
        }
        // A mistake in the case itself is never the failure that it is known for.
        let transform = match check(plan).and_then(|()| self.transform(plan)) {
            Ok(transform) => transform,
            Err(failure) => return ran(Status::Failed(failure), 0),
        };
        let outcome = transform.staged(|stage| self.library.call(index, plan, stage));
        let was_called = outcome.was_called();
        let status = match (expect_all(outcome, plan).verify(), plan.known_failure) {
            (Ok(()), None) => Status::Passed,
            (Err(_), Some(reason)) if was_called => Status::Known(reason.into()),
            (Err(failure), _) => Status::Failed(failure),
            (Ok(()), Some(reason)) => Status::Failed(Failure::saying(format!(
                "the case now passes; remove `known failure {reason:?}`"
            ))),
        };
        ran(status, plan.expectations.len() + usize::from(matches!(plan.action, Action::Step(_))))
    }

    fn transform<'t>(&self, plan: &Plan<'_>) -> Result<Transform<'t>, Failure> {
        let mut allowed = [self.allowed, &plan.allowed].concat();
        if let Some(Start::Fixture(name)) = plan.start {
            let entries =
                self.project.manifest.fixtures.iter().filter(|entry| entry.name().as_str() == name);
            allowed.extend(entries.flat_map(|entry| &entry.allow));
        }
        let load = |image: &[u8]| {
            Ok::<_, Failure>(Fixture::load_allowing(image, &self.layout, &allowed)?.transform())
        };
        let mut transform = match plan.start {
            Some(Start::Bare(bytes)) => Transform::bare(bytes),
            Some(Start::File(path)) => load(
                &input::read(path, None, &[])
                    .map_err(|error| Failure::saying(format!("{error:#}")))?,
            )?,
            Some(Start::Fixture(name)) => load(
                self.fixtures
                    .get(name)
                    .ok_or_else(|| Failure::saying(format!("the fixture {name} has no image")))?,
            )
            // The fixtures have been checked, so only the profile can be at odds with them.
            .map_err(|failure| failure.with_help("this profile's flags change the layout; fixtures follow only `defines` under [headers]"))?,
            None if !plan.givens.is_empty() => {
                load(&self.new_image(plan).map_err(|error| Failure::saying(error.to_string()))?)?
            }
            Some(Start::Null) | None => Transform::null(),
        };
        transform = plan
            .givens
            .iter()
            .fold(transform, |transform, (name, bundle)| transform.given_register(name, bundle));
        transform = allowed.iter().copied().fold(transform, Transform::allow);
        transform = plan.free.iter().copied().fold(transform, Transform::may_change);
        transform =
            plan.timeout.into_iter().fold(transform, Transform::timeout).strict(self.is_strict);
        Ok(if self.in_process { transform.in_process() } else { transform })
    }

    fn new_image(&self, plan: &Plan<'_>) -> Result<Vec<u8>, ose_ctosc::Error> {
        if plan.givens.iter().any(|&(name, _)| name != WORKING_BUNDLE) {
            return FixtureKind::Vm.builder(&self.layout, None, plan.space).build();
        }
        let builder = ose_ctosc::ImageBuilder::context(&self.layout);
        plan.space.into_iter().fold(builder, ose_ctosc::ImageBuilder::free_space).build()
    }
}

/// Refuses a case that could not fail, or that lacks what it needs to run.
fn check(plan: &Plan<'_>) -> Result<(), Failure> {
    let only_conditions = plan.conditions().count() == plan.expectations.len();
    let is_vm_given =
        matches!(plan.start, Some(Start::Fixture(_) | Start::File(_))) || !plan.givens.is_empty();
    Err(Failure::saying(match plan.action {
        Action::Step(None) => {
            "`step` has no C: write `step \"…\"`, or give `step` under [library] in the manifest"
        }
        Action::Step(_) if !is_vm_given => "`step` needs a VM: give a register or a fixture",
        Action::Step(_)
            if plan.returns().is_some_and(|returns| !matches!(returns, Returns::Int(_))) =>
        {
            "`step` returns its number of steps"
        }
        Action::Nothing | Action::Call(_) if plan.expectations.is_empty() => {
            "the case asserts nothing in this profile: add an `expect`"
        }
        Action::Call(code)
            if plan.returns().is_none()
                && Identifier::try_from(code.text.trim().to_owned()).is_ok() =>
        {
            "`call` has a name and no call; add the arguments, as in `f(bundle)`"
        }
        Action::Nothing if !only_conditions => {
            "the case has no `call` or `step` to expect anything of"
        }
        _ => return Ok(()),
    }))
}
