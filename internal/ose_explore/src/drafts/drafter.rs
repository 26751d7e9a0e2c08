//! From what a library offers to drafts that each profile can build.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use ose_c::Language;
use ose_c::debug::{FunctionKind, Signature};
use ose_cases::run::Purpose;
use ose_cases::syntax::Clause;
use ose_cases::{Case, CaseFile, Code, RunSettings, Source, Vocabulary, parallel};

use super::callable::Callable;
use super::fitting::misfits;
use super::recipes::Recipes;
use super::trial::{self, Trial};
use super::varieties::Written;
use super::writer::{Conventions, Success, Variety};
use crate::targets::CONTRACT;
use crate::targets::catalogue::Catalogue;
use crate::targets::drafted::{Drafts, Undrafted};
use crate::targets::harness::Revision;

const UNDESCRIBED: &str = "its source has no debug information";

pub struct Drafter<'a> {
    pub revision: &'a Revision<'a>,
    pub catalogue: &'a Catalogue,
    /// The user's.
    pub files: &'a [CaseFile],
    pub settings: &'a RunSettings,
    /// This only says which build is worth making.
    pub is_compared: bool,
    /// These are asked with a function's name.
    pub is_wanted: &'a dyn Fn(&str) -> bool,
    pub is_excluded: &'a dyn Fn(&str) -> bool,
    pub takes_a_vm: &'a dyn Fn(&str) -> bool,
}

impl Drafter<'_> {
    /// It builds and runs the library if it must learn how a function says that it has succeeded.
    pub fn draft(&self) -> Result<Drafts> {
        let has_images = self.revision.profiles[CONTRACT].layout.is_some();
        let all = Callable::all_of(&self.catalogue.signatures(), has_images);
        let mut wanted =
            Vec::from_iter(all.iter().filter(|it| (self.is_wanted)(&it.signature.name)));
        let public = Vec::from_iter(wanted.iter().map(|it| it.code()));
        let called = self.names_in_cases();
        wanted.retain(|it| it.is_overloaded || !is_called(&it.signature, &called));

        let usable = Vec::from_iter(all.iter().filter(|it| self.may_call(&it.signature.name)));
        let recipes = Recipes::of(&usable);
        let no_successes = HashMap::new();
        let untried = self.conventions(&usable, &no_successes)?;
        let trials = trials_for(self.write(&wanted, untried, &recipes), untried, &recipes);
        let successes = self.run_trials(trials)?;

        let mut written =
            self.write(&wanted, Conventions { successes: &successes, ..untried }, &recipes);
        let cases = self.fit(&mut written)?;
        let mut drafts = Drafts { public, ..sort_out(written, cases) };
        drafts.undrafted.extend(self.undescribed(&called));
        Ok(drafts)
    }

    /// Those in the C of the cases that are explored.
    fn names_in_cases(&self) -> HashSet<&str> {
        let mut names = HashSet::new();
        for file in self.files {
            let runs = |case: &&Case| {
                case.has_any()
                    && (self.is_wanted)(&case.name)
                    && !self.revision.profiles.iter().all(|it| file.is_skipped(case, &it.name))
            };
            let clauses = file.cases.iter().filter(runs).flat_map(|case| &case.clauses);
            let calls = clauses.filter_map(|scoped| match &scoped.clause {
                Clause::SetUp(code) | Clause::Call(code) | Clause::Step(Some(code)) => Some(code),
                _ => None,
            });
            names.extend(calls.flat_map(Code::names));
        }
        names
    }

    /// Whether a draft may call the function `name` on the way to another, in some profile.
    fn may_call(&self, name: &str) -> bool {
        !(self.is_excluded)(name)
            && self.catalogue.offers.iter().any(|it| it.hindrance(name).is_none())
    }

    fn conventions<'c>(
        &'c self,
        usable: &'c [&'c Callable],
        successes: &'c HashMap<String, Success>,
    ) -> Result<Conventions<'c>> {
        let profile = &self.revision.profiles[CONTRACT];
        let is_cpp = profile.compiler.language == Language::Cpp;
        let asked = "#ifdef __cpp_exceptions\nhas_them\n#endif";
        Ok(Conventions {
            is_cpp,
            has_exceptions: is_cpp && profile.compiler.preprocess(asked, "")?.contains("has_them"),
            layout: profile.layout.as_ref(),
            functions: usable,
            entrance: usable.iter().copied().find(|it| it.enters_a_register()),
            successes,
        })
    }

    fn write<'c>(
        &self,
        functions: &[&'c Callable],
        library: Conventions<'c>,
        recipes: &Recipes<'c>,
    ) -> Vec<Written<'c>> {
        let all_of =
            |it: &&'c Callable| Written::all_of(it, library, recipes, (self.takes_a_vm)(&it.name));
        functions.iter().flat_map(all_of).collect()
    }

    fn run_trials(&self, trials: Vec<(Success, Written<'_>)>) -> Result<HashMap<String, Success>> {
        let (successes, mut written): (Vec<_>, Vec<_>) = trials.into_iter().unzip();
        let cases = self.fit(&mut written)?;
        let each = successes.into_iter().zip(written).zip(cases);
        let trials = each.map(|((success, it), case)| Trial { success, draft: it.draft, case });
        let trials = Vec::from_iter(trials.filter(|it| it.draft.profiles.contains(&CONTRACT)));
        let purpose = if self.is_compared { Purpose::Comparing } else { Purpose::Exploring };
        trial::run(self.revision, &trials, self.settings, purpose)
    }

    /// Gives each draft the profiles that can build it, or else a lack. Returns the case of each.
    fn fit(&self, written: &mut [Written<'_>]) -> Result<Vec<Case>> {
        let cases = self.parse(written)?;
        let Revision { library, profiles, .. } = self.revision;
        let indexes = Vec::from_iter(0..profiles.len());
        let (offers, all) = (&self.catalogue.offers, &*written);
        let lacks = parallel::map(&indexes, library.settings.threads, |&profile| {
            let hindrance =
                |it: &Written<'_>| Some(offers[profile].hindrance_to(&it.draft)?.into());
            let mut lacks =
                Vec::from_iter(all.iter().map(|it| it.lack.clone().or_else(|| hindrance(it))));
            let wanted = (0..all.len()).filter(|&index| lacks[index].is_none()).collect();
            for (index, error) in misfits(library, &profiles[profile], &cases, wanted)? {
                lacks[index] = Some(format!("its draft does not compile: {error}"));
            }
            anyhow::Ok(lacks)
        });
        let lacks = lacks.into_iter().collect::<Result<Vec<_>>>()?;
        for (index, Written { draft, lack, .. }) in written.iter_mut().enumerate() {
            draft.profiles =
                indexes.iter().copied().filter(|&it| lacks[it][index].is_none()).collect();
            *lack = lacks[CONTRACT][index].clone().filter(|_| draft.profiles.is_empty());
        }
        Ok(cases)
    }

    fn undescribed(&self, called: &HashSet<&str>) -> Vec<Undrafted> {
        let names = self.catalogue.offers[CONTRACT].undescribed.iter();
        let undrafted = |name: &String| {
            let call = Clause::Call(Code::ours(format!("{name}(…)")));
            let case = Case::of(name.clone(), Vec::new(), [call]).skipped(UNDESCRIBED);
            Undrafted { function: name.clone(), why: UNDESCRIBED.into(), case }
        };
        names
            .filter(|name| (self.is_wanted)(name) && !called.contains(name.as_str()))
            .map(undrafted)
            .collect()
    }

    /// So a draft is just what its text would be in a user's file.
    fn parse(&self, written: &[Written<'_>]) -> Result<Vec<Case>> {
        let layout = self.revision.profiles[CONTRACT].layout.as_ref();
        let vocabulary = Vocabulary {
            registers: layout.map(|layout| layout.registers().map(String::from).collect()),
            ..Vocabulary::default()
        };
        let source =
            Source { text: written.iter().map(|it| &*it.text).collect(), ..Source::default() };
        let file = CaseFile::parse(source, &vocabulary).context("cannot draft the calls")?;
        let ours = |case: &Case| case.with_code(|code| Code::ours(code.text.clone()));
        Ok(file.cases.iter().map(ours).collect())
    }
}

/// Both trials of each function that returns a number, and that a draft calls on the way to another.
fn trials_for<'c>(
    written: Vec<Written<'c>>,
    library: Conventions<'c>,
    recipes: &Recipes<'c>,
) -> Vec<(Success, Written<'c>)> {
    let with_steps = written.into_iter().filter(|it| it.lack.is_none() && it.calls.len() > 1);
    let mut seen = HashSet::new();
    let steps =
        with_steps.flat_map(|it| it.calls).filter(|it| it.has_a_status() && seen.insert(&it.name));
    let both = |function: &'c Callable| {
        let way = recipes.ways_to_call(function).swap_remove(0);
        [Success::Zero, Success::Positive].map(|success| {
            let variety = Variety { tries: Some(success), ..Variety::default() };
            (
                success,
                Written::new(&format!("{} {success:?}", function.name), library, &way, variety),
            )
        })
    };
    steps.flat_map(both).collect()
}

/// A function is undrafted if none of its drafts can run. Each of `written` has one of `cases`.
fn sort_out(written: Vec<Written<'_>>, cases: Vec<Case>) -> Drafts {
    let mut drafts = Drafts::default();
    let fitting = written.iter().filter(|it| it.lack.is_none());
    let mut settled = HashSet::<_>::from_iter(fitting.map(|it| &it.function.name));
    for (Written { draft, function, lack, .. }, case) in written.into_iter().zip(cases) {
        let Some(why) = lack else {
            drafts.all.push(draft);
            drafts.file.cases.push(case);
            continue;
        };
        if settled.insert(&function.name) {
            let case = case.skipped(&format!("{}: {why}", function.signature));
            drafts.undrafted.push(Undrafted { function: draft.function, why, case });
        }
    }
    drafts
}

/// Only the `names` in the cases are known. So a member counts if its class is named too.
fn is_called(signature: &Signature, names: &HashSet<&str>) -> bool {
    let class = signature.name.rsplit("::").nth(1).filter(|_| signature.kind != FunctionKind::Free);
    names.contains(&*signature.own_name) && class.is_none_or(|class| names.contains(class))
}
