//! One revision of a library, built in each profile with all that is to be explored.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use ose_c::ObjectFile;
use ose_c::debug::SourceLine;
use ose_cases::run::{Build, PlannedCases, Purpose};
use ose_cases::syntax::Clause;
use ose_cases::worker::Pool;
use ose_cases::{Case, CaseFile, Library, Profile, RunSettings, Runner, parallel};
use ose_engine::Failure;
use ose_engine::screening::{Mode, Placement};

use super::Target;
use super::case::CaseTarget;
use super::catalogue::Function;
use super::function::FunctionTarget;
use super::library_function::{InWorkers, call_of, plain_case};
use crate::explore::Agenda;
use crate::inputs::Input;
use crate::limits::MAX_WORD_LEN;

/// The project's case files, and one more with a case that calls each function.
pub(crate) struct Roster<'a> {
    pub files: Vec<CaseFile>,
    /// The indexes of the cases with `any` that are explored, counted through all files.
    pub cases: &'a [usize],
    /// The index of the case that calls the first function.
    pub first_function: usize,
    pub functions: &'a [Function],
}

impl<'a> Roster<'a> {
    pub fn new(mut files: Vec<CaseFile>, Agenda { functions, cases, .. }: &'a Agenda) -> Self {
        let first_function = files.iter().map(|file| file.cases.len()).sum();
        let case =
            |Function { name, .. }: &Function| Case::of(name.clone(), Vec::new(), [call_of(name)]);
        files.push(CaseFile::of(functions.iter().map(case).collect()));
        Self { files, cases, first_function, functions }
    }

    /// Every case that a user wrote.
    pub fn users_cases(&self) -> impl Iterator<Item = (&CaseFile, &Case)> {
        self.files
            .iter()
            .flat_map(|file| file.cases.iter().map(move |case| (file, case)))
            .take(self.first_function)
    }

    /// The index of the case behind each target: the functions first.
    pub fn indexes(&self) -> impl Iterator<Item = usize> {
        (self.first_function..).take(self.functions.len()).chain(self.cases.iter().copied())
    }

    pub fn function(&self, index: usize) -> Option<&'a Function> {
        self.functions.get(index.checked_sub(self.first_function)?)
    }
}

pub(crate) struct Bench<'a> {
    pub runners: Vec<Runner<'a>>,
    /// For each profile, the cases that it has, in order.
    built: Vec<Vec<usize>>,
}

/// One profile of a bench.
#[derive(Clone, Copy)]
pub(crate) struct Station<'a> {
    pub runner: &'a Runner<'a>,
    pub traced: &'a Build,
    /// It holds the traced build.
    pub screening: &'a Pool,
    is_compared: bool,
}

impl<'a> Station<'a> {
    /// What has the last word on case `index`. Unless two builds are compared, it is what `test` runs.
    pub fn judging(self, index: usize) -> (&'a Build, &'a Pool) {
        let plain = self.runner.build_for(index).filter(|_| !self.is_compared);
        plain.map_or((self.traced, self.screening), |build| (build, &build.pool))
    }
}

/// A function or a case, ready to be explored.
pub(crate) enum Explored<'a> {
    Function(FunctionTarget<InWorkers<'a>>),
    Case(CaseTarget<'a>),
}

impl<'a> Bench<'a> {
    /// `has` says whether a profile, by its index, is to have a case.
    pub fn new(
        library: &'a Library<'a>,
        profiles: &'a [Profile],
        roster: &'a Roster<'_>,
        settings: &'a RunSettings,
        purpose: Purpose,
        has: impl Fn(usize, usize) -> bool,
    ) -> Result<Self> {
        let all = roster.first_function + roster.functions.len();
        let built: Vec<Vec<_>> = (0..profiles.len())
            .map(|profile| (0..all).filter(|&index| has(profile, index)).collect())
            .collect();
        let runner = |&(profile, selected): &(&'a Profile, &Vec<_>)| {
            Runner::for_exploring(PlannedCases::new(
                library,
                profile,
                &roster.files,
                selected,
                settings,
                purpose,
            )?)
        };
        let runners = parallel::map(
            &Vec::from_iter(profiles.iter().zip(&built)),
            library.settings.threads,
            runner,
        );
        Ok(Self { runners: runners.into_iter().collect::<Result<_>>()?, built })
    }

    pub fn traced(&self) -> impl Iterator<Item = &Build> {
        self.runners.iter().filter_map(Runner::traced)
    }

    /// The indexes of the profiles that have case `index`.
    pub fn profiles_of(&self, index: usize) -> Vec<usize> {
        let has_it = |&profile: &usize| {
            self.built[profile].binary_search(&index).is_ok()
                && self.runners[profile].cases.plans[index].skip.is_none()
        };
        (0..self.runners.len()).filter(has_it).collect()
    }

    /// Those of `profiles`. In a comparison each profile has one of `pools`.
    pub fn stations<'s>(
        &'s self,
        profiles: &[usize],
        pools: Option<&'s [Pool]>,
    ) -> Vec<Station<'s>> {
        let station = |&profile: &usize| {
            let (runner, traced) = (&self.runners[profile], self.runners[profile].traced()?);
            Some(Station {
                runner,
                traced,
                screening: pools.map_or(&traced.pool, |pools| &pools[profile]),
                is_compared: pools.is_some(),
            })
        };
        profiles.iter().filter_map(station).collect()
    }

    /// The strings of the library that could be words. A format or a message is none, and nor are the
    /// names of functions, variables and files, which assertions and the sanitizer keep.
    pub fn words(&self) -> Result<BTreeSet<String>> {
        let mut words = BTreeSet::new();
        for Build { built, .. } in self.traced() {
            let functions = built.file.functions()?.into_iter().map(|(name, _)| name);
            let symbols: HashSet<_> = functions.chain(built.file.data()?.into_keys()).collect();
            let is_word = |text: &&str| {
                (2..=MAX_WORD_LEN).contains(&text.len())
                    && !text.contains([' ', '%', '('])
                    && !text.starts_with("*.L")
                    && ![".c", ".h", ".cc", ".cpp", ".hpp"].iter().any(|end| text.ends_with(end))
                    && !symbols.contains(text)
            };
            for path in &built.objects {
                let object = ObjectFile::new(
                    std::fs::read(path)
                        .with_context(|| format!("cannot read {}", path.display()))?,
                );
                words.extend(object.strings()?.into_iter().filter(is_word).map(String::from));
            }
        }
        Ok(words)
    }
}

/// What inputs are made of. A word comes more often the more surely it is one.
pub(crate) fn vocabulary(
    of_library: BTreeSet<String>,
    roster: &Roster<'_>,
    profiles: &[Profile],
    named: &[String],
) -> Arc<[String]> {
    // Saving a baseline must not change the inputs of the next run.
    let is_known = |case: &&Case| {
        case.clauses.iter().any(|scoped| matches!(scoped.clause, Clause::KnownFailure(_)))
    };
    let clauses = roster.files.iter().flat_map(|file| {
        file.shared
            .iter()
            .chain(file.cases.iter().filter(|case| !is_known(case)).flat_map(|case| &case.clauses))
    });
    let given = clauses.filter_map(|scoped| {
        if let Clause::Given(_, packet) | Clause::GivenPacket(packet) = &scoped.clause {
            Some(packet)
        } else {
            None
        }
    });
    let mut found: BTreeSet<_> = given
        .flat_map(|packet| packet.words())
        .filter(|word| (1..=MAX_WORD_LEN).contains(&word.len()))
        .collect();
    found.extend(of_library);
    let declared = profiles[0].layout.iter().flat_map(|layout| layout.declaration().registers());
    let registers: Vec<_> = declared.map(|register| register.address.to_string()).collect();
    let found: Vec<_> = found
        .into_iter()
        .flat_map(|word| {
            let repeats = if word.starts_with('/') { 4 } else { 1 };
            std::iter::repeat_n(word, repeats)
        })
        .collect();
    // Each of these lists gets a third as many turns as all that were found.
    let often = [named, &registers]
        .into_iter()
        .flat_map(|words| words.iter().cycle().take(words.len().max(found.len() / 3)));
    often.chain(&found).filter(|word| !word.contains('\0')).cloned().collect()
}

/// For a function that is in these stations.
pub(crate) fn caller<'a>(name: &'a str, index: usize, stations: Vec<Station<'a>>) -> InWorkers<'a> {
    InWorkers {
        name,
        index,
        layouts: stations
            .iter()
            .filter_map(|station| station.runner.cases.context.layout.cloned())
            .collect(),
        stations,
    }
}

impl<'a> Explored<'a> {
    /// Case `index` of the roster. `placement` is for a function.
    pub fn new(
        roster: &Roster<'a>,
        index: usize,
        stations: Vec<Station<'a>>,
        placement: Placement,
        mode: Mode,
    ) -> Self {
        if let Some(function) = roster.function(index) {
            return Self::Function(FunctionTarget {
                mode,
                ..FunctionTarget::new(caller(&function.name, index, stations), placement)
            });
        }
        let runs = stations.iter().map(|station| station.runner.cases.case(index)).collect();
        Self::Case(CaseTarget { runs, index, stations, mode })
    }

    /// The same, with each value going where it does for `other`.
    pub fn given_as(mut self, other: &Self) -> Self {
        if let (Self::Function(own), Self::Function(other)) = (&mut self, other) {
            own.places.clone_from(&other.places);
        }
        self
    }

    pub fn target(&self) -> &dyn Target {
        match self {
            Self::Function(target) => target,
            Self::Case(target) => target,
        }
    }

    pub fn name(&self) -> &'a str {
        match self {
            Self::Function(target) => target.caller.name,
            Self::Case(target) => &target.runs[0].plan.case.name,
        }
    }

    /// The case, under the target's name, that runs `input`.
    pub fn plain_case(&self, input: &Input, failure: Option<&Failure>) -> Case {
        match self {
            Self::Function(target) => plain_case(target, input, failure),
            Self::Case(target) => target.plain_case(input, failure).unwrap_or_default(),
        }
    }
}

/// The share of the lines of `function` that `ran` has. `None` if that is not known.
pub(crate) fn share_of(build: &Build, function: &str, ran: &HashSet<u64>) -> Option<f64> {
    let own = build.blocks.iter().filter(|block| block.function == function);
    let lines = |is_any: bool| {
        HashSet::<&SourceLine>::from_iter(
            own.clone()
                .filter(|block| is_any || ran.contains(&block.address))
                .flat_map(|block| &block.lines),
        )
        .len()
    };
    Some(lines(true)).filter(|&all| all > 0).map(|all| lines(false) as f64 / all as f64)
}
