//! Case files as trees: their types, their grammar, and their way back to text.

mod binder;
mod clause;
mod parse;
mod print;
mod row_error;
mod source;
mod sweep;

use std::collections::HashMap;
use std::sync::Arc;

use ose_ctosc::names::Kind;
use ose_ctosc::tree::Item;
use ose_engine::isolation::SideEffects;

pub use self::binder::{Binder, Bounds, Name, Sweep};
pub(crate) use self::clause::resolve_expect;
pub use self::clause::{
    CName, Clause, Expect, Integer, KnownFailure, OfResult, Return, Start, StatusWord, Topic,
};
pub use self::parse::Vocabulary;
pub use self::row_error::RowError;
pub use self::source::{CaseFileError, Code, Source};
pub use self::sweep::Swept;

/// One `.osetest` file.
#[derive(Debug)]
pub struct CaseFile {
    pub source: Arc<Source>,
    pub cases: Vec<Case>,
    /// C at file scope, for every case.
    pub prelude: Vec<Code>,
    /// What each `let` outside any case stands for.
    pub values: HashMap<String, (Item, Kind)>,
    /// The clauses outside any case, which apply to all.
    pub shared: Vec<Scoped>,
    /// All that the project has, whichever of them are run.
    pub profiles: Vec<String>,
}

/// One case. It prints as it could stand in a file.
#[derive(Clone, Debug, Default)]
pub struct Case {
    pub name: String,
    /// Where it starts, from 1.
    pub line: usize,
    pub binders: Vec<Binder>,
    pub clauses: Vec<Scoped>,
    /// Those of its names that no notation uses.
    pub(crate) names_only_for_c: Vec<String>,
}

/// A clause, and what it applies to.
#[derive(Clone, Debug)]
pub struct Scoped {
    /// `None` for every profile.
    pub profile: Option<String>,
    /// The call that it follows or makes, from 0. `None` if it stands before them all.
    pub call: Option<usize>,
    pub clause: Clause,
}

impl CaseFile {
    /// For cases that no user wrote.
    pub fn of(cases: Vec<Case>) -> Self {
        Self {
            source: Arc::default(),
            cases,
            prelude: Vec::new(),
            values: HashMap::new(),
            shared: Vec::new(),
            profiles: Vec::new(),
        }
    }
}

impl Case {
    /// One for every profile, with a single call.
    pub fn of(
        name: String,
        binders: Vec<Binder>,
        clauses: impl IntoIterator<Item = Clause>,
    ) -> Self {
        let scoped = |clause| Scoped { profile: None, call: None, clause };
        Self {
            name,
            binders,
            clauses: clauses.into_iter().map(scoped).collect(),
            ..Self::default()
        }
    }

    /// The same case with `confined`, if the search that has found it had side effects. Its values
    /// are no longer generated, and could do just as much harm.
    pub fn confined_for(self, side_effects: SideEffects) -> Self {
        if side_effects.is_empty() { self } else { self.confined() }
    }

    /// The same case with `confined`.
    #[must_use]
    pub fn confined(mut self) -> Self {
        if !self.clauses.iter().any(|scoped| matches!(scoped.clause, Clause::Confined)) {
            self.clauses.insert(0, Scoped { profile: None, call: None, clause: Clause::Confined });
        }
        self
    }

    pub fn skipped_in<'p>(mut self, profiles: impl Iterator<Item = &'p str>, why: &str) -> Self {
        let skip = |profile: &str| Scoped {
            profile: Some(profile.into()),
            call: None,
            clause: Clause::Skip(why.into()),
        };
        self.clauses.splice(..0, profiles.map(skip));
        self
    }

    /// The same case, with these markers in place of its own. There is an entry for each profile.
    pub fn known_to_fail(mut self, markers: &[(&str, Option<KnownFailure>)]) -> Self {
        let is_for_all = markers.iter().all(|(_, marker)| *marker == markers[0].1);
        let scoped = |(profile, marker): &(&str, Option<KnownFailure>)| {
            let clause = Clause::KnownFailure(marker.clone()?);
            Some(Scoped { profile: (!is_for_all).then(|| (*profile).into()), call: None, clause })
        };
        self.clauses.retain(|scoped| !matches!(scoped.clause, Clause::KnownFailure(_)));
        let markers = markers.iter().take(if is_for_all { 1 } else { markers.len() });
        self.clauses.splice(..0, markers.filter_map(scoped));
        self
    }

    /// The same case skipped for this reason.
    pub fn skipped(mut self, why: &str) -> Self {
        self.clauses
            .insert(0, Scoped { profile: None, call: None, clause: Clause::Skip(why.into()) });
        self
    }

    /// Its values and its C as text, which is the same in a finding and in the case saved of that.
    pub fn essence(&self) -> String {
        let mut case = self.renamed(String::new());
        case.clauses.retain(|scoped| {
            !matches!(
                scoped.clause,
                Clause::KnownFailure(_) | Clause::Confined | Clause::Timeout(_)
            )
        });
        case.to_string()
    }

    /// Whether it has generated values, and so can be explored.
    pub fn has_any(&self) -> bool {
        self.binders.iter().any(|binder| matches!(binder, Binder::Any(..)))
    }

    /// Whether it runs any C of its own.
    pub fn has_call(&self) -> bool {
        self.clauses.iter().any(|scoped| matches!(scoped.clause, Clause::Call(_) | Clause::Step(_)))
    }

    /// The same case under another name.
    #[must_use]
    pub fn renamed(&self, name: String) -> Self {
        Self { name, ..self.clone() }
    }

    /// The same case with what `change` makes of the C of each `setup` and `call`.
    #[must_use]
    pub fn with_code(&self, change: impl Fn(&Code) -> Code) -> Self {
        let mut case = self.clone();
        for scoped in &mut case.clauses {
            if let Clause::SetUp(code) | Clause::Call(code) = &mut scoped.clause {
                *code = change(code);
            }
        }
        case
    }

    /// The indexes of its calls whose C has the identifier `function`.
    pub fn calls_of(&self, function: &str) -> impl Iterator<Item = usize> {
        self.clauses.iter().filter_map(move |scoped| match &scoped.clause {
            Clause::Call(code) if code.names().any(|name| name == function) => scoped.call,
            _ => None,
        })
    }
}
