//! The cases of one profile, planned and ready to be built.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use ose_c::debug::{SourceLine, demangled};
use ose_engine::Problem;

use super::{Build, CaseRun, Purpose, RunContext, RunSettings};
use crate::build::{
    Built, CaseHeaders, Glue, Instrumentation, Library, Profile, TYPE_MARKER, Tracing, Witnessed,
    idle_code,
};
use crate::plan::Plan;
use crate::syntax::{CaseFile, Code};
use crate::worker::{DataMap, PoolSettings};

/// A case is known by its index, counted through all files.
pub struct PlannedCases<'a> {
    pub context: RunContext<'a>,
    pub plans: Vec<Plan<'a>>,
    /// `None` unless their results are to be compared.
    pub witnessed: Option<Witnessed>,
    /// For the files of a build that must not replace the usual one.
    pub file_stem: Option<&'a str>,
    /// The cases that will be run, in order.
    selected: Vec<usize>,
    library: &'a Library<'a>,
    profile: &'a Profile,
    prelude: Vec<&'a Code>,
}

impl<'a> PlannedCases<'a> {
    /// It is an error if a case names a constant that C does not have.
    pub fn new(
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
        let mut cases = Self {
            context: RunContext {
                profile: &profile.name,
                layout: profile.layout.as_ref(),
                settings,
                purpose,
                constants: HashMap::new(),
            },
            plans: files.iter().flat_map(plan_all).collect(),
            witnessed: None,
            file_stem: None,
            selected: selected.into(),
            library,
            profile,
            prelude: Vec::new(),
        };
        // A prelude may be for any case, but not for a function that is called alone.
        if purpose == Purpose::Testing || selected.iter().any(|&index| cases.is_users(index)) {
            cases.prelude = files.iter().flat_map(|file| &file.prelude).collect();
        }
        cases.context.constants = cases.headers().constants(cases.built())?;
        Ok(cases)
    }

    pub fn case(&self, index: usize) -> CaseRun<'_> {
        CaseRun::new(&self.context, &self.plans[index], index)
    }

    /// Whether case `index` is selected, and not skipped in this profile.
    pub fn will_run(&self, index: usize) -> bool {
        self.is_selected(index) && self.plans[index].skip.is_none()
    }

    fn is_selected(&self, index: usize) -> bool {
        self.selected.binary_search(&index).is_ok()
    }

    /// A test compiles every case, so that another filter needs no new build.
    fn is_built(&self, index: usize) -> bool {
        self.context.purpose == Purpose::Testing || self.is_selected(index)
    }

    fn is_users(&self, index: usize) -> bool {
        !self.plans[index].file.source.path.as_os_str().is_empty()
    }

    pub(super) fn is_watched(&self, index: usize) -> bool {
        !self.plans[index].watched.is_empty()
    }

    pub(super) fn built(&self) -> impl Iterator<Item = &Plan<'_>> {
        self.compiled(|index| self.is_built(index)).flatten()
    }

    /// Each plan in its place, if it `is_wanted`. A case may be skipped because it does not compile,
    /// so those are left out too.
    fn compiled(
        &self,
        is_wanted: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = Option<&Plan<'_>>> {
        let plans = self.plans.iter().enumerate();
        plans.map(move |(index, plan)| (plan.skip.is_none() && is_wanted(index)).then_some(plan))
    }

    fn headers(&self) -> CaseHeaders<'_> {
        let head = Glue::head(&self.library.settings.headers, &self.prelude);
        CaseHeaders::new(&self.profile.compiler, head)
    }

    fn glue(
        &self,
        instrumentation: Instrumentation,
        is_wanted: &dyn Fn(usize) -> bool,
    ) -> Glue<'_> {
        let (subject, file_stem) = match self.context.purpose {
            Purpose::Testing => ("the cases", "cases"),
            Purpose::Excusing => ("the known failures", "known"),
            Purpose::Exploring | Purpose::Comparing => ("the calls to explore", "explore"),
        };
        Glue {
            subject,
            file_stem: self.file_stem.unwrap_or(file_stem),
            instrumentation,
            headers: &self.library.settings.headers,
            prelude: &self.prelude,
            plans: self.compiled(is_wanted).collect(),
            has_images: self.profile.layout.is_some(),
            witnessed: self.witnessed.as_ref(),
            describes_headers: false,
        }
    }

    /// What a worker must know of `built` to take down the results of these cases.
    pub fn data_map(&self, built: &Built) -> Result<DataMap> {
        let is_a_global = |name: &str, is_external: bool| {
            self.witnessed.as_ref().is_some_and(|it| {
                it.statics.contains(name) || is_external && it.globals.contains(name)
            })
        };
        let code = self.built().flat_map(Plan::code).chain(self.prelude.iter().copied());
        let files = HashSet::<_>::from_iter(code.map(|code| SourceLine::new(&*code.file, 0).file));
        let lines = built.file.line_table().into_iter();
        let functions = built.file.functions()?.into_iter();
        Ok(DataMap {
            types: built.file.types(TYPE_MARKER, is_a_global),
            functions: functions.map(|(name, address)| (address, demangled(name))).collect(),
            code_of_cases: lines
                .filter(|(_, it)| files.contains(&it.line.file))
                .map(|(code, _)| code)
                .collect(),
        })
    }

    pub fn pool_settings(&self) -> PoolSettings<'a> {
        PoolSettings::isolated(self.library, self.plans.len())
    }

    /// Hooks change the code, so the cases that watch a function have a build of their own, and the
    /// others have one. `None` if no selected case needs this one.
    pub(super) fn build(
        &self,
        instrumentation: Instrumentation,
        pool: PoolSettings<'_>,
    ) -> Result<Option<Build>> {
        let is_ours = |index: usize| self.is_watched(index) == instrumentation.is_watched;
        if !self.selected.iter().any(|&index| is_ours(index)) {
            return Ok(None);
        }
        let glue = self.glue(instrumentation, &|index| is_ours(index) && self.is_built(index));
        Build::new(self.library, self.profile, &glue, pool).map(Some)
    }

    /// One build of all the selected cases, that tells its coverage and can name a line.
    pub fn build_traced(&self) -> Result<Build> {
        let is_watched = self.selected.iter().any(|&index| self.is_watched(index));
        let tracing = match self.context.purpose {
            Purpose::Comparing => Tracing::Comparison,
            Purpose::Testing | Purpose::Exploring | Purpose::Excusing => Tracing::Search,
        };
        let instrumentation = Instrumentation { is_watched, tracing: Some(tracing) };
        let glue = self.glue(instrumentation, &|index| self.is_selected(index));
        Build::new(self.library, self.profile, &glue, self.pool_settings())
    }

    /// What is wrong with each selected case whose C checks nothing.
    pub(super) fn idle_code(&self) -> Result<HashMap<usize, Problem>> {
        let is_wanted = |index| self.is_users(index) && self.is_selected(index);
        let headers = self.headers();
        let glue = self.glue(Instrumentation::default(), &is_wanted);
        idle_code(&self.profile.compiler, &glue, &|code| headers.expand(code))
    }
}
