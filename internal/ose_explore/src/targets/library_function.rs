//! A library's function on images: calling it, and its inputs as cases.

use std::iter;

use ose_cases::run::seen_by_the_case;
use ose_cases::syntax::{Binder, Clause, Expect, Name};
use ose_cases::worker::{RowRun, Script};
use ose_cases::{Case, Code};
use ose_ctosc::generate::Domain;
use ose_ctosc::names::Kind;
use ose_ctosc::notation::text::parse_text;
use ose_ctosc::notation::{Cursor, Parser};
use ose_ctosc::{Arg, Bundle, Packet, Value};
use ose_engine::isolation::{Run, Settings};
use ose_engine::limits::SLEEP_LIMIT;
use ose_engine::screening::{Batch, CallError, Placement, ResultPart, Screening};
use ose_engine::{Failure, Harm, Site, Subject, Tolerance, Watchpoint};
use ose_layout::Layout;

use super::CONTRACT;
use super::function::{Caller, FunctionTarget};
use super::harness::Workers;
use super::library_target::{LibraryTarget, Takes};
use crate::inputs::Input;

pub(crate) fn call_of(function: &str) -> Clause {
    Clause::Call(Code::ours(format!("{function}(bundle)")))
}

/// One function, in the workers of each profile that defines it.
#[derive(Clone)]
pub(crate) struct LibraryFunction<'a> {
    /// That of the case which calls it.
    index: usize,
    /// These three have an entry for each profile that defines it.
    profiles: Vec<usize>,
    workers: Vec<Workers<'a>>,
    layouts: Vec<Layout>,
}

impl<'a> LibraryFunction<'a> {
    pub fn new(index: usize, profiles: &[usize], workers: Vec<Workers<'a>>) -> Self {
        let layouts = workers.iter().filter_map(|it| it.cases.context.layout.cloned()).collect();
        Self { index, profiles: profiles.into(), workers, layouts }
    }

    fn name(&self) -> &str {
        &self.workers[CONTRACT].cases.plans[self.index].case.name
    }

    fn row(&self, subject: &Subject) -> RowRun {
        RowRun {
            function: self.index,
            subject: subject.clone(),
            settings: Settings { timeout: SLEEP_LIMIT, ..Settings::default() },
            script: Script::of_one_call(self.name()),
            is_confined: true,
        }
    }
}

impl Caller for LibraryFunction<'_> {
    fn layouts(&self) -> &[Layout] {
        &self.layouts
    }

    fn tolerance(&self) -> &Tolerance {
        &self.workers[CONTRACT].cases.context.settings.tolerance
    }

    fn screen(&self, profile: usize, batch: &Batch) -> Result<Screening, CallError> {
        self.workers[profile].screening.screen(self.index, batch)
    }

    fn run_alone(&self, profile: usize, subject: &Subject) -> Vec<Run> {
        self.workers[profile].judging.run(&self.row(subject))
    }

    fn values_of(&self, run: &Run) -> Vec<ResultPart> {
        seen_by_the_case(run, 0)
    }

    fn locate(&self, profile: usize, subject: &Subject, watchpoint: Watchpoint) -> Option<Site> {
        self.workers[profile].traced.locate(&self.row(subject), watchpoint)
    }
}

impl LibraryTarget for FunctionTarget<LibraryFunction<'_>> {
    fn name(&self) -> &str {
        self.caller.name()
    }

    fn takes(&self) -> Takes {
        if self.placement == Placement::Context { Takes::Context } else { Takes::Vm }
    }

    fn profiles(&self) -> &[usize] {
        &self.caller.profiles
    }

    /// It asks only what every call owes.
    fn plain_case(&self, input: &Input, failure: Option<&Failure>) -> Case {
        let mut clauses = Vec::new();
        if failure.map(Failure::harm) == Some(Harm::Hangs) {
            clauses.push(Clause::Timeout(SLEEP_LIMIT));
        }
        clauses.extend(self.space(input).map(|space| Clause::Space(Arg::from(space as i32))));
        let givens = self.givens(input);
        clauses.extend(
            givens.map(|(at, bundle)| Clause::Given(self.places[at].clone(), bundle.clone())),
        );
        clauses.extend(self.call_and_what_it_owes());
        Case::of(self.name().into(), Vec::new(), clauses)
    }

    /// It has the top of a stack that was accepted, or a guess.
    fn steering_case(&self, example: Option<&Input>) -> Option<Case> {
        let stack = example.and_then(|input| self.givens(input).next()?.1.as_bundle());
        let names = names_for(stack.map_or(&[], |bundle| bundle.contents()));
        let given = Clause::Given(self.places[0].clone(), stack_of(&names));
        let domains = names.iter().map(|name| Domain::Of(name.kind)).collect();
        Some(Case::of(
            format!("{} on the stacks that it takes", self.name()),
            vec![Binder::Any(names, domains)],
            iter::once(given).chain(self.call_and_what_it_owes()),
        ))
    }
}

impl FunctionTarget<LibraryFunction<'_>> {
    fn call_and_what_it_owes(&self) -> impl Iterator<Item = Clause> {
        let own = self.placement.may_change(&self.caller.layouts[CONTRACT]);
        iter::once(call_of(self.name()))
            .chain(own.into_iter().map(Clause::MayChange))
            .chain([Clause::Expect(Expect::Unchanged)])
    }
}

/// One for each of the top three `elements`, and one for all below them.
fn names_for(elements: &[Packet]) -> Vec<Name> {
    let kind_of = |element: &Packet| match element.as_message().map(|message| message.arguments()) {
        None => Kind::Bundle,
        Some([only]) => match only.value() {
            Value::Int(_) => Kind::INT,
            Value::Float(_) => Kind::FLOAT,
            Value::String(_) => Kind::String,
            _ => Kind::Blob,
        },
        Some(_) => Kind::Message,
    };
    let top = elements[elements.len().saturating_sub(3)..].iter().map(kind_of);
    let kinds = if elements.is_empty() { vec![Kind::Element, Kind::INT] } else { top.collect() };
    let named = iter::once(("below", Kind::Elements)).chain(["a", "b", "c"].into_iter().zip(kinds));
    named.map(|(text, kind)| Name { text: text.into(), kind }).collect()
}

/// A bundle with an element for each of `names`.
fn stack_of(names: &[Name]) -> Packet {
    let element = |Name { text, kind }: &Name| {
        if kind.is_argument() { format!("\"\"({text})") } else { text.clone() }
    };
    let notation = format!("bundle {{ {} }}", Vec::from_iter(names.iter().map(element)).join(", "));
    let kind_of = |text: &str| names.iter().find(|name| name.text == text).map(|name| name.kind);
    parse_text(&notation, |mut tokens: Cursor| Parser::with_names(&kind_of).packet(&mut tokens))
        .unwrap_or_else(|_| Bundle::new().into())
}
