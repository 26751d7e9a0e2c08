//! Runs the cases of one profile, on the engine and before the judge that Rust tests use.

mod capture;
mod draws;
mod generated;
mod results;
mod row;
mod table;
mod unreached;
mod verdict;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use ose_engine::{Problem, Tolerance};
use ose_validate::Rule;
use tempfile::NamedTempFile;

pub use self::capture::capture;
use self::row::CaseRun;
pub use self::verdict::{CaseFailure, CaseStatus, CaseVerdict, RowCounts};
use crate::build::{Built, CaseHeaders, Glue, Library, Profile, idle_code};
use crate::plan::Plan;
use crate::syntax::{CName, CaseFile, CaseFileError, Code};
use crate::worker::{Pool, PoolSettings};

/// How cases are run, in every profile.
#[derive(Debug)]
pub struct RunSettings {
    /// The C of a `step` that has none.
    pub step: Option<Code>,
    /// For `given fixture`, by name.
    pub fixtures: BTreeMap<String, FixtureImage>,
    /// For `given file`.
    pub read_image: fn(&Path) -> Result<Vec<u8>>,
    /// Which findings in an image pass.
    pub tolerance: Tolerance,
    /// Calls are made with no fork.
    pub in_process: bool,
    /// Decides the values of `any`.
    pub seed: u64,
    /// How often they are drawn, in place of the usual.
    pub draws: Option<usize>,
    /// The functions that the cases reach are noted.
    pub notes_entries: bool,
}

/// A fixture that has been checked.
#[derive(Debug)]
pub struct FixtureImage {
    /// The image.
    pub bytes: Vec<u8>,
    /// The rules that it may break.
    pub allowed: Vec<Rule>,
}

/// The library, built and loaded in one profile, with the cases.
pub struct Runner<'a> {
    profile: &'a Profile,
    settings: &'a RunSettings,
    /// Of every case of every file, in order.
    plans: Vec<Plan<'a>>,
    /// What is wrong with each case whose C checks nothing, by its index.
    idle_code: HashMap<usize, Problem>,
    constants: HashMap<String, i128>,
    plain: Option<Pool>,
    /// Instrumenting changes the code, so only the cases that need it get this build.
    instrumented: Option<Instrumented>,
}

struct Instrumented {
    pool: Pool,
    built: Built,
    /// The addresses of the functions that have each name.
    addresses: HashMap<String, Vec<u64>>,
    entries_log: Option<NamedTempFile>,
}

impl<'a> Runner<'a> {
    /// `selected` are the indexes of the cases that will be run, in order and counted through all
    /// `files`. Only one profile can have `loads_here`, which lets a debugger follow calls that are
    /// made in process.
    ///
    /// # Errors
    ///
    /// The C does not compile or load, or a case names a constant or a function that C does not have.
    pub fn new(
        library: &Library<'_>,
        profile: &'a Profile,
        files: &'a [CaseFile],
        selected: &[usize],
        settings: &'a RunSettings,
        loads_here: bool,
    ) -> Result<Self> {
        let plan_all = |file: &'a CaseFile| {
            file.cases.iter().map(|case| file.plan(case, &profile.name, settings.step.as_ref()))
        };
        let plans: Vec<_> = files.iter().flat_map(plan_all).collect();
        let prelude: Vec<_> = files.iter().flat_map(|file| &file.prelude).collect();
        let headers =
            CaseHeaders::new(&profile.compiler, Glue::head(&library.settings.headers, &prelude));
        // A case may be skipped because it does not compile.
        let constants = headers.constants(plans.iter().filter(|plan| plan.skip.is_none()))?;

        library.forget_coverage(profile);
        let glue_for = |is_wanted: &dyn Fn(usize) -> bool, is_instrumented| {
            let wanted = |(index, plan)| {
                Some(plan).filter(|plan: &&Plan<'_>| plan.skip.is_none() && is_wanted(index))
            };
            Glue {
                subject: "the cases",
                file_stem: "cases",
                headers: &library.settings.headers,
                prelude: &prelude,
                plans: plans.iter().enumerate().map(wanted).collect(),
                has_images: profile.layout.is_some(),
                is_instrumented,
            }
        };
        let load = |is_instrumented: bool, entries_log: Option<&Path>| {
            // Every case is compiled, so that another filter needs no new build.
            let is_ours = |index: usize| needs_hooks(&plans[index], settings) == is_instrumented;
            let built = library.build(profile, &glue_for(&is_ours, is_instrumented))?;
            let (in_process, isolated) =
                (settings.in_process, PoolSettings::isolated(library, plans.len()));
            let pool = Pool::start(
                &built,
                PoolSettings {
                    in_process,
                    loads_here: loads_here && in_process,
                    entries_log,
                    ..isolated
                },
            )?;
            anyhow::Ok((built, pool))
        };
        let is_needed = |is_instrumented| {
            selected.iter().any(|&index| needs_hooks(&plans[index], settings) == is_instrumented)
        };
        let plain = is_needed(false).then(|| load(false, None)).transpose()?.map(|(_, pool)| pool);
        let instrumented = is_needed(true).then(|| {
            let entries_log = settings.notes_entries.then(NamedTempFile::new).transpose()?;
            let (built, pool) = load(true, entries_log.as_ref().map(NamedTempFile::path))?;
            let mut addresses = HashMap::<_, Vec<_>>::new();
            built.file.functions()?.into_iter().for_each(|(name, address)| {
                addresses.entry(name.to_owned()).or_default().push(address)
            });
            ensure_watchable(&plans, &addresses)?;
            anyhow::Ok(Instrumented { pool, built, addresses, entries_log })
        });
        let instrumented = instrumented.transpose()?;
        let to_examine = glue_for(&|index| selected.binary_search(&index).is_ok(), false);
        let idle_code = idle_code(&profile.compiler, &to_examine, &|code| headers.expand(code))?;
        Ok(Self { profile, settings, plans, idle_code, constants, plain, instrumented })
    }

    /// Runs case `index`, which was among the selected.
    pub fn run(&self, index: usize) -> CaseVerdict {
        let (started, plan) = (Instant::now(), &self.plans[index]);
        let instrumented = self.instrumented.as_ref().filter(|_| needs_hooks(plan, self.settings));
        let addresses = |name: &&CName| {
            instrumented
                .and_then(|build| build.addresses.get(&name.text).cloned())
                .unwrap_or_default()
        };
        let pool = instrumented.map(|build| &build.pool).or(self.plain.as_ref());

        let verdict = match (plan.skip, pool) {
            (Some(reason), _) => CaseVerdict::of(CaseStatus::Skipped(reason.into())),
            (None, None) => {
                CaseVerdict::of(CaseStatus::Failed(CaseFailure::saying("the case was not built")))
            }
            // A mistake in the case itself is never the failure that it is known for.
            (None, Some(pool)) => {
                match plan.unsoundness().or_else(|| self.idle_code.get(&index).cloned()) {
                    Some(why) => CaseVerdict::of(CaseStatus::Failed(CaseFailure::of(why))),
                    None => CaseRun::new(
                        self,
                        plan,
                        index,
                        pool,
                        plan.watched.iter().map(addresses).collect(),
                    )
                    .all_rows(),
                }
            }
        };
        CaseVerdict { time: started.elapsed(), ..verdict }
    }
}

fn needs_hooks(plan: &Plan<'_>, settings: &RunSettings) -> bool {
    settings.notes_entries || !plan.watched.is_empty()
}

fn ensure_watchable(
    plans: &[Plan<'_>],
    addresses: &HashMap<String, Vec<u64>>,
) -> Result<(), CaseFileError> {
    let mut watched = plans
        .iter()
        .filter(|plan| plan.skip.is_none())
        .flat_map(|plan| plan.watched.iter().map(|name| (plan.file, name)));
    watched.find(|(_, name)| !addresses.contains_key(&name.text)).map_or(Ok(()), |(file, name)| {
        let message = "the library defines no such function; a macro cannot be watched, nor can a \
                       stripped build"
            .into();
        Err(CaseFileError { source: file.source.clone(), range: Some(name.range.clone()), message })
    })
}

impl std::fmt::Debug for Runner<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Runner").field("profile", &self.profile.name).finish_non_exhaustive()
    }
}
