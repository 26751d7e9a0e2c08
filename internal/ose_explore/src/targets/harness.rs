//! One revision of a library, built in each profile with all that is to be explored.

use std::path::PathBuf;

use anyhow::Result;
use ose_cases::build::Witnessed;
use ose_cases::run::{Build, PlannedCases, Purpose};
use ose_cases::worker::Pool;
use ose_cases::{Library, Profile, RunSettings, Runner, parallel};
use ose_engine::Place;
use ose_engine::screening::{Mode, Placement};

use super::agenda::Agenda;
use super::case::CaseTarget;
use super::draft_target::DraftTarget;
use super::function::FunctionTarget;
use super::library_function::LibraryFunction;
use super::library_target::LibraryTarget;

/// A library as it is or was.
pub struct Revision<'a> {
    pub library: &'a Library<'a>,
    /// The contract comes first. Two revisions that are compared have the same ones.
    pub profiles: &'a [Profile],
    /// The folder that its manifest is in.
    pub root: PathBuf,
}

pub(crate) struct Harness<'a> {
    pub revision: &'a Revision<'a>,
    pub agenda: &'a Agenda,
    /// One for each profile.
    pub runners: Vec<Runner<'a>>,
}

/// The processes that call one target in one profile.
#[derive(Clone, Copy)]
pub(crate) struct Workers<'a> {
    pub cases: &'a PlannedCases<'a>,
    /// The build that tells its coverage, and names lines.
    pub traced: &'a Build,
    /// They hold the traced build.
    pub screening: &'a Pool,
    /// They have the last word. Unless two builds are compared, they hold what `test` would run.
    pub judging: &'a Pool,
}

/// How a target is called, which is the same in each revision.
pub(crate) struct TargetSpec {
    /// That of its case in the agenda.
    pub index: usize,
    pub profiles: Vec<usize>,
    pub mode: Mode,
    /// For a function: the image that it takes, and where in that each value of an input goes.
    pub placement: Placement,
    pub places: Vec<Place>,
}

impl TargetSpec {
    pub fn of_a_case(index: usize, profiles: Vec<usize>, mode: Mode) -> Self {
        Self { index, profiles, mode, placement: Placement::Context, places: Vec::new() }
    }
}

impl<'a> Harness<'a> {
    /// `has` says whether a profile is to have a case, both by their indexes. A comparison
    /// brings what is `witnessed` in each profile.
    pub fn new(
        revision: &'a Revision<'a>,
        agenda: &'a Agenda,
        settings: &'a RunSettings,
        purpose: Purpose,
        witnessed: &[Witnessed],
        has: impl Fn(usize, usize) -> bool + Sync,
    ) -> Result<Self> {
        let Revision { library, profiles, .. } = revision;
        let build = |&profile: &usize| {
            let selected =
                Vec::from_iter((0..agenda.names().count()).filter(|&index| has(profile, index)));
            let files = &agenda.files;
            let mut cases = PlannedCases::new(
                library,
                &profiles[profile],
                files,
                &selected,
                settings,
                purpose,
            )?;
            cases.witnessed = witnessed.get(profile).cloned();
            Runner::for_exploring(cases)
        };
        let runners =
            parallel::map(&Vec::from_iter(0..profiles.len()), library.settings.threads, build);
        Ok(Self { revision, agenda, runners: runners.into_iter().collect::<Result<_>>()? })
    }

    /// That of each profile.
    pub fn traced(&self) -> Vec<&Build> {
        self.runners.iter().filter_map(Runner::traced).collect()
    }

    /// Whether the compiler could instrument the library.
    pub fn is_guided(&self) -> bool {
        self.traced().iter().all(|build| build.built.is_guided)
    }

    /// The indexes of the profiles that have case `index`.
    pub fn profiles_of(&self, index: usize) -> Vec<usize> {
        (0..self.runners.len())
            .filter(|&profile| self.runners[profile].cases.will_run(index))
            .collect()
    }

    /// Those for case `index` in each of `profiles`. A comparison brings `pools`, one for each profile.
    pub fn workers<'s>(
        &'s self,
        index: usize,
        profiles: &[usize],
        pools: Option<&'s [Pool]>,
    ) -> Vec<Workers<'s>> {
        let traced = self.traced();
        let in_profile = |&profile: &usize| {
            let runner = &self.runners[profile];
            let screening = pools.map_or(&traced[profile].pool, |pools| &pools[profile]);
            let judging = runner.build_for(index).map_or(screening, |build| &build.pool);
            Workers { cases: &runner.cases, traced: traced[profile], screening, judging }
        };
        profiles.iter().map(in_profile).collect()
    }

    pub fn target<'s>(
        &'s self,
        spec: &TargetSpec,
        pools: Option<&'s [Pool]>,
    ) -> Box<dyn LibraryTarget + 's> {
        let workers = self.workers(spec.index, &spec.profiles, pools);
        if let Some(draft) = self.agenda.draft(spec.index) {
            return Box::new(DraftTarget {
                draft,
                case: CaseTarget::new(spec, workers),
                entry: None,
            });
        }
        if self.agenda.function(spec.index).is_none() {
            return Box::new(CaseTarget::new(spec, workers));
        }
        Box::new(FunctionTarget {
            caller: LibraryFunction::new(spec.index, &spec.profiles, workers),
            placement: spec.placement,
            places: spec.places.clone(),
            mode: spec.mode.clone(),
        })
    }
}
