//! Runs the cases of one profile, on the engine and before the judge that Rust tests use.

mod build;
mod capture;
mod draws;
mod generated;
mod locate;
mod results;
mod row;
mod table;
mod trial_build;
mod unreached;
mod verdict;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::OnceLock;
use std::time::Instant;

use anyhow::Result;
use ose_engine::{Problem, Tolerance};
use ose_validate::Rule;

pub use self::build::Build;
pub use self::capture::{Capture, Captured, capture};
pub use self::draws::Room;
pub use self::results::value_in_words;
pub use self::row::{CaseRun, PreparedRow, Reached};
pub use self::verdict::{CaseFailure, CaseStatus, CaseVerdict, RowCounts};
use crate::build::{CaseHeaders, Glue, Instrumentation, Library, Profile, Tracing, idle_code};
use crate::plan::Plan;
use crate::syntax::{CaseFile, CaseFileError, Code};
use crate::worker::PoolSettings;

/// How cases are run, in every profile.
#[derive(Debug)]
pub struct RunSettings {
    /// The C of a `step` that has none.
    pub step: Option<Code>,
    /// For `given fixture`, by name.
    pub fixtures: BTreeMap<String, FixtureImage>,
    /// For `given file`.
    pub read_image: fn(&Path) -> Result<Vec<u8>>,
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
    pub bytes: Vec<u8>,
    /// The rules that it may break.
    pub allowed: Vec<Rule>,
}

/// What a runner is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// With whether calls that are made in process are made in this very one.
    Testing { loads_here: bool },
    /// Only the selected cases are built.
    Exploring,
    /// The same for the known failures, each of which is traced to its site.
    Excusing,
    /// As for exploring, with only a traced build.
    Comparing,
}

/// The library, built and loaded in one profile, with the cases.
pub struct Runner<'a> {
    pub library: &'a Library<'a>,
    pub profile: &'a Profile,
    pub settings: &'a RunSettings,
    purpose: Purpose,
    prelude: Vec<&'a Code>,
    /// Of every case of every file, in order.
    pub plans: Vec<Plan<'a>>,
    selected: Vec<usize>,
    /// What is wrong with each case whose C checks nothing, by its index.
    idle_code: HashMap<usize, Problem>,
    constants: HashMap<String, i128>,
    plain: Option<Build>,
    /// Hooks change the code, so only the cases that need them get this build.
    watched: Option<Build>,
    /// A test makes it only once a case has failed.
    traced: OnceLock<Option<Build>>,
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
        library: &'a Library<'a>,
        profile: &'a Profile,
        files: &'a [CaseFile],
        selected: &[usize],
        settings: &'a RunSettings,
        loads_here: bool,
    ) -> Result<Self> {
        library.forget_coverage(profile);
        Self::with(library, profile, files, selected, settings, Purpose::Testing { loads_here })
    }

    pub fn with(
        library: &'a Library<'a>,
        profile: &'a Profile,
        files: &'a [CaseFile],
        selected: &[usize],
        settings: &'a RunSettings,
        purpose: Purpose,
    ) -> Result<Self> {
        let plan_all = |file: &'a CaseFile| {
            file.cases.iter().map(|case| file.plan(case, &profile.name, settings.step.as_ref()))
        };
        let is_testing = matches!(purpose, Purpose::Testing { .. });
        // A prelude may be for any case, but not for a function that is called alone.
        let has_a_case = |file: &CaseFile| !file.source.text.is_empty();
        let users_cases =
            files.iter().filter(|file| has_a_case(file)).map(|file| file.cases.len()).sum();
        let needs_prelude =
            is_testing || selected.first().is_some_and(|&first| first < users_cases);
        let mut runner = Self {
            library,
            profile,
            settings,
            purpose,
            prelude: files
                .iter()
                .flat_map(|file| &file.prelude)
                .filter(|_| needs_prelude)
                .collect(),
            plans: files.iter().flat_map(plan_all).collect(),
            selected: selected.into(),
            idle_code: HashMap::new(),
            constants: HashMap::new(),
            plain: None,
            watched: None,
            traced: OnceLock::new(),
        };
        // A test compiles every case, so that another filter needs no new build.
        let is_built = |index: usize| is_testing || selected.binary_search(&index).is_ok();
        let headers = CaseHeaders::new(
            &profile.compiler,
            Glue::head(&library.settings.headers, &runner.prelude),
        );
        let constants = headers.constants(
            runner.glue(&is_built, Instrumentation::default()).plans.into_iter().flatten(),
        )?;

        let load = |is_watched: bool| {
            let is_ours = |index: usize| needs_hooks(&runner.plans[index]) == is_watched;
            let (in_process, loads_here) = (
                settings.in_process,
                purpose == Purpose::Testing { loads_here: true } && settings.in_process,
            );
            let instrumentation = Instrumentation {
                is_watched,
                tracing: (loads_here && is_debugged())
                    .then_some(Tracing::Search)
                    .or(settings.notes_entries.then_some(Tracing::Entries)),
            };
            let pool = PoolSettings {
                in_process,
                loads_here,
                ..PoolSettings::isolated(library, runner.plans.len())
            };
            let is_needed =
                purpose != Purpose::Comparing && selected.iter().any(|&index| is_ours(index));
            is_needed
                .then(|| {
                    Build::new(
                        library,
                        profile,
                        &runner.glue(&|index| is_ours(index) && is_built(index), instrumentation),
                        pool,
                    )
                })
                .transpose()
        };
        (runner.plain, runner.watched, runner.constants) = (load(false)?, load(true)?, constants);
        if let Some(watched) = &runner.watched {
            ensure_watchable(
                runner.glue(&is_built, Instrumentation::default()).plans.into_iter().flatten(),
                &watched.pool,
            )?;
        }
        if !is_testing {
            runner.traced = Some(runner.build_traced()?).into();
        }
        if purpose != Purpose::Comparing {
            let to_examine = runner.glue(
                &|index| index < users_cases && selected.binary_search(&index).is_ok(),
                Instrumentation::default(),
            );
            runner.idle_code =
                idle_code(&profile.compiler, &to_examine, &|code| headers.expand(code))?;
        }
        Ok(runner)
    }

    pub fn entered_functions(&self) -> Result<Vec<Vec<BTreeMap<String, bool>>>> {
        self.plain.iter().chain(&self.watched).map(Build::entered_functions).collect()
    }

    fn is_testing(&self) -> bool {
        matches!(self.purpose, Purpose::Testing { .. })
    }

    /// A case may be skipped because it does not compile.
    fn glue(
        &self,
        is_wanted: &dyn Fn(usize) -> bool,
        instrumentation: Instrumentation,
    ) -> Glue<'_> {
        let wanted = |(index, plan)| {
            Some(plan).filter(|plan: &&Plan<'_>| plan.skip.is_none() && is_wanted(index))
        };
        let (subject, file_stem) = match self.purpose {
            Purpose::Testing { .. } => ("the cases", "cases"),
            Purpose::Excusing => ("the known failures", "known"),
            Purpose::Exploring | Purpose::Comparing => ("the calls to explore", "explore"),
        };
        Glue {
            subject,
            file_stem,
            instrumentation,
            headers: &self.library.settings.headers,
            prelude: &self.prelude,
            plans: self.plans.iter().enumerate().map(wanted).collect(),
            has_images: self.profile.layout.is_some(),
        }
    }

    fn build_traced(&self) -> Result<Build> {
        let is_watched = self.selected.iter().any(|&index| !self.plans[index].watched.is_empty());
        let tracing = Some(if self.purpose == Purpose::Comparing {
            Tracing::Comparison
        } else {
            Tracing::Search
        });
        let glue = self.glue(
            &|index| self.selected.binary_search(&index).is_ok(),
            Instrumentation { is_watched, tracing },
        );
        Build::new(
            self.library,
            self.profile,
            &glue,
            PoolSettings::isolated(self.library, self.plans.len()),
        )
    }

    /// `None` if it does not build, which only costs a test its sites.
    pub fn traced(&self) -> Option<&Build> {
        self.traced.get_or_init(|| self.build_traced().ok()).as_ref()
    }

    /// The build in which case `index` is judged.
    pub fn build_for(&self, index: usize) -> Option<&Build> {
        match self.purpose {
            Purpose::Comparing => self.traced(),
            _ if needs_hooks(&self.plans[index]) => self.watched.as_ref(),
            _ => self.plain.as_ref(),
        }
    }

    /// What is wrong with case `index` itself, which is never the failure that it is known for.
    pub fn unsoundness(&self, index: usize) -> Option<Problem> {
        self.plans[index].unsoundness().or_else(|| self.idle_code.get(&index).cloned())
    }

    /// Runs case `index`, which was among the selected.
    pub fn run(&self, index: usize) -> CaseVerdict {
        let started = Instant::now();
        let verdict = match (self.plans[index].skip, self.build_for(index)) {
            (Some(reason), _) => CaseVerdict::of(CaseStatus::Skipped(reason.into())),
            (None, None) => {
                CaseVerdict::of(CaseStatus::Failed(CaseFailure::saying("the case was not built")))
            }
            (None, Some(build)) => match self.unsoundness(index) {
                Some(why) => CaseVerdict::of(CaseStatus::Failed(CaseFailure::of(why))),
                None => CaseRun::new(self, index, build, &build.pool).all_rows(),
            },
        };
        CaseVerdict { time: started.elapsed(), ..verdict }
    }
}

/// Only Linux says.
fn is_debugged() -> bool {
    std::fs::read_to_string("/proc/self/status").is_ok_and(|status| {
        status.lines().any(|line| line.starts_with("TracerPid:") && !line.ends_with("\t0"))
    })
}

fn needs_hooks(plan: &Plan<'_>) -> bool {
    !plan.watched.is_empty()
}

fn ensure_watchable<'p>(
    plans: impl Iterator<Item = &'p Plan<'p>>,
    pool: &crate::worker::Pool,
) -> Result<(), CaseFileError> {
    let mut watched = plans.flat_map(|plan| plan.watched.iter().map(|name| (plan.file, name)));
    watched.find(|(_, name)| !pool.can_watch(&name.text)).map_or(Ok(()), |(file, name)| {
        let message = "the library defines no such function; a macro cannot be watched, nor can a \
                       stripped build"
            .into();
        Err(CaseFileError { source: file.source.clone(), range: Some(name.range.clone()), message })
    })
}
