//! Exploring a C library: its functions, their share of the time, and what they did as cases.

mod report;
mod schedule;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use ose_engine::explore::{Batch, CallError, Screening, Target};
use ose_engine::isolation::{Run, Settings};
use ose_engine::limits::SLEEP_LIMIT;
use ose_engine::{Subject, Tolerance};
use ose_layout::Layout;

pub use self::report::{DiscoveredCase, FunctionReport, Thoroughness};
pub use self::schedule::Budget;
use crate::build::{CaseHeaders, Glue, Library, Profile};
use crate::syntax::{Case, CaseFile, Clause, Code};
use crate::worker::{Pool, PoolSettings, RowRun, Script};

/// The functions that the library defines in any profile, and that its headers declare as
/// `void f(ose_bundle)`.
///
/// # Errors
///
/// The library does not build.
pub fn functions_to_explore(library: &Library<'_>, profiles: &[Profile]) -> Result<Vec<Function>> {
    let (headers, mut all) = (&library.settings.headers, BTreeMap::<String, Vec<usize>>::new());
    for (index, profile) in profiles.iter().enumerate() {
        let built =
            library.build(profile, &Glue::plain("the headers", "functions", headers, &[]))?;
        let declared = CaseHeaders::new(&profile.compiler, Glue::head(headers, &[]));
        let defined: BTreeSet<_> =
            built.file.functions()?.into_iter().map(|(name, _)| name).collect();
        let names = declared.functions();
        let candidates: Vec<_> = defined.into_iter().filter(|name| names.contains(*name)).collect();
        for name in declared.bundle_functions(&candidates)? {
            all.entry(name.into()).or_default().push(index);
        }
    }
    Ok(all
        .into_iter()
        .map(|(name, profiles)| Function { name, takes_a_vm: false, profiles })
        .collect())
}

/// A function to explore.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name in C.
    pub name: String,
    /// It is known to take a VM. If not, its behaviour decides.
    pub takes_a_vm: bool,
    /// The indexes of the profiles that define it. The first is its contract.
    pub profiles: Vec<usize>,
}

/// Explores each of `functions`. The first of `profiles` is the contract.
///
/// # Errors
///
/// The library does not build or load.
pub fn explore<'f>(
    library: &Library<'_>,
    profiles: &[Profile],
    functions: &'f [Function],
    tolerance: &Tolerance,
    budget: &Budget<'_>,
) -> Result<Vec<FunctionReport>> {
    let case =
        |Function { name, .. }: &Function| Case::of(name.clone(), Vec::new(), [call_of(name)]);
    let file = CaseFile::of(functions.iter().map(case).collect());
    let start = |(index, profile): (usize, &Profile)| {
        let plans: Vec<_> =
            file.cases.iter().map(|case| file.plan(case, &profile.name, None)).collect();
        let mut glue =
            Glue::plain("the calls to explore", "explore", &library.settings.headers, &plans);
        for (plan, function) in glue.plans.iter_mut().zip(functions) {
            plan.take_if(|_| !function.profiles.contains(&index));
        }
        let built = library.build(profile, &glue)?;
        Pool::start(&built, PoolSettings::isolated(library, plans.len()))
    };
    let pools = profiles.iter().enumerate().map(start).collect::<Result<Vec<_>>>()?;
    let layouts: Option<Vec<_>> = profiles.iter().map(|profile| profile.layout.clone()).collect();
    let layouts = layouts.context("exploring needs a layout")?;

    let target = |(index, function): (usize, &'f Function)| InWorkers {
        function,
        index,
        pools: function.profiles.iter().map(|&profile| &pools[profile]).collect(),
        layouts: function.profiles.iter().map(|&profile| layouts[profile].clone()).collect(),
        tolerance,
    };
    let targets: Vec<_> = functions.iter().enumerate().map(target).collect();
    let outcomes = schedule::run(&targets, budget, library.settings.threads, library.progress);
    Ok(functions
        .iter()
        .zip(outcomes)
        .map(|(function, outcome)| FunctionReport::new(function, outcome, profiles))
        .collect())
}

fn call_of(function: &str) -> Clause {
    Clause::Call(Code::ours(format!("{function}(bundle)")))
}

/// One function, in the workers of each profile.
struct InWorkers<'a> {
    function: &'a Function,
    index: usize,
    pools: Vec<&'a Pool>,
    layouts: Vec<Layout>,
    tolerance: &'a Tolerance,
}

impl Target for InWorkers<'_> {
    fn layouts(&self) -> &[Layout] {
        &self.layouts
    }

    fn tolerance(&self) -> &Tolerance {
        self.tolerance
    }

    fn screen(&self, profile: usize, batch: &Batch) -> Result<Screening, CallError> {
        self.pools[profile].screen(self.index, batch)
    }

    fn run_alone(&self, profile: usize, subject: &Subject) -> Vec<Run> {
        let (settings, script) = (
            Settings { timeout: SLEEP_LIMIT, ..Settings::default() },
            Script::of_one_call(&self.function.name),
        );
        self.pools[profile].run(&RowRun {
            function: self.index,
            subject: subject.clone(),
            settings,
            script,
        })
    }
}
