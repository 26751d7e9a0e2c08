//! The library, built and loaded in one profile, with the cases.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;
use std::time::Instant;

use anyhow::Result;
use ose_engine::isolation::Run;
use ose_engine::{Failure, Problem, Site, Watchpoint};

use super::{
    Backend, Build, CaseFailure, CaseStatus, CaseVerdict, PlannedCases, Purpose, RunSettings,
};
use crate::build::{Instrumentation, Library, Profile, Tracing};
use crate::syntax::{CaseFile, CaseFileError};
use crate::worker::{LeakSearch, Loaded, PoolSettings, RowRun};

pub struct Runner<'a> {
    pub cases: PlannedCases<'a>,
    /// One for the cases that watch a function and one for the others, as far as there are any.
    builds: Vec<Build>,
    /// It names the line to blame. A test makes it only once a case has failed.
    traced: OnceLock<Option<Build>>,
    /// What is wrong with each case whose C checks nothing.
    idle_code: HashMap<usize, Problem>,
}

impl<'a> Runner<'a> {
    /// `selected` are the indexes of the cases that will be run, in order and counted through all
    /// `files`. Only one profile can have `loads_here`, which lets a debugger follow calls that are
    /// made in process.
    pub fn for_tests(
        library: &'a Library<'a>,
        profile: &'a Profile,
        files: &'a [CaseFile],
        selected: &[usize],
        settings: &'a RunSettings,
        loads_here: bool,
    ) -> Result<Self> {
        library.forget_coverage(profile);
        let cases =
            PlannedCases::new(library, profile, files, selected, settings, Purpose::Testing)?;
        Self::load(cases, loads_here && settings.in_process)
    }

    /// Exploring cannot do without the traced build, so that is made now. A comparison needs no other.
    pub fn for_exploring(cases: PlannedCases<'a>) -> Result<Self> {
        let runner = if cases.context.purpose == Purpose::Comparing {
            Self { cases, builds: Vec::new(), traced: OnceLock::new(), idle_code: HashMap::new() }
        } else {
            Self::load(cases, false)?
        };
        Ok(Self { traced: Some(runner.cases.build_traced()?).into(), ..runner })
    }

    fn load(cases: PlannedCases<'a>, loads_here: bool) -> Result<Self> {
        let &RunSettings { in_process, notes_entries, .. } = cases.context.settings;
        let tracing = if notes_entries {
            Some(Tracing::Entries)
        } else {
            (loads_here && is_debugged()).then_some(Tracing::Search)
        };
        let mut builds = Vec::new();
        for is_watched in [false, true] {
            let pool = PoolSettings { in_process, loads_here, ..cases.pool_settings() };
            builds.extend(cases.build(Instrumentation { is_watched, tracing }, pool)?);
        }
        if let Some(watched) = builds.iter().find(|build| build.built.is_watched) {
            ensure_watchable(&cases, watched)?;
        }
        Ok(Self { idle_code: cases.idle_code()?, cases, builds, traced: OnceLock::new() })
    }

    /// `None` if it does not build, which only costs a test its sites.
    pub fn traced(&self) -> Option<&Build> {
        self.traced.get_or_init(|| self.cases.build_traced().ok()).as_ref()
    }

    /// The build in which case `index` is judged.
    pub fn build_for(&self, index: usize) -> Option<&Build> {
        self.builds.iter().find(|build| build.built.is_watched == self.cases.is_watched(index))
    }

    /// What is wrong with case `index` itself, which is never the failure that it is known for.
    pub fn unsoundness(&self, index: usize) -> Option<Problem> {
        self.cases.plans[index].unsoundness().or_else(|| self.idle_code.get(&index).cloned())
    }

    /// Runs case `index`, which was among the selected.
    pub fn run(&self, index: usize) -> CaseVerdict {
        let started = Instant::now();
        let verdict = if let Some(reason) = self.cases.plans[index].skip {
            CaseVerdict::of(CaseStatus::Skipped(reason.into()))
        } else if let Some(why) = self.unsoundness(index) {
            CaseVerdict::of(CaseStatus::Failed(Failure::from(why).into()))
        } else if let Some(build) = self.build_for(index) {
            self.cases.case(index).all_rows(&InBuild { runner: self, build })
        } else {
            CaseVerdict::of(CaseStatus::Failed(CaseFailure::saying("the case was not built")))
        };
        CaseVerdict { time: started.elapsed(), ..verdict }
    }

    /// For each build and each source, its functions and whether a case has entered each so far.
    pub fn entered_functions(&self) -> Result<Vec<Vec<BTreeMap<String, bool>>>> {
        self.builds.iter().map(Build::entered_functions).collect()
    }
}

struct InBuild<'r> {
    runner: &'r Runner<'r>,
    build: &'r Build,
}

impl Backend for InBuild<'_> {
    fn run(&self, row: &RowRun) -> Vec<Run> {
        self.build.pool.run(row)
    }

    fn locate(&self, row: &RowRun, watchpoint: Watchpoint) -> Option<Site> {
        self.runner.traced()?.locate(row, watchpoint)
    }

    fn finds_leaks(&self) -> bool {
        self.build.has_address_sanitizer && LeakSearch::here() == LeakSearch::On
    }

    fn debugged(&self) -> Option<&Loaded> {
        let here = self.build.pool.here()?;
        (self.build.built.is_guided && is_debugged()).then_some(here)
    }
}

/// Only Linux says.
fn is_debugged() -> bool {
    std::fs::read_to_string("/proc/self/status").is_ok_and(|status| {
        status.lines().any(|line| line.starts_with("TracerPid:") && !line.ends_with("\t0"))
    })
}

fn ensure_watchable(cases: &PlannedCases<'_>, build: &Build) -> Result<(), CaseFileError> {
    for plan in cases.built() {
        if let Some(name) = plan.watched.iter().find(|name| !build.pool.can_watch(&name.text)) {
            let why = "the library defines no such function; a macro cannot be watched, nor can a \
                       stripped build";
            return Err(CaseFileError {
                source: plan.file.source.clone(),
                range: Some(name.range.clone()),
                message: why.into(),
            });
        }
    }
    Ok(())
}
