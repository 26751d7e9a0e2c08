//! A library's function on images: calling it, and its inputs as cases.

use ose_cases::run::value_in_words;
use ose_cases::syntax::{Binder, Clause, Expect, Name};
use ose_cases::worker::{RowRun, Script};
use ose_cases::{Case, Code};
use ose_ctosc::generate::Domain;
use ose_ctosc::names::Kind;
use ose_ctosc::notation::text::parse_text;
use ose_ctosc::notation::{Cursor, Parser};
use ose_ctosc::{Arg, Packet, Value};
use ose_engine::isolation::{Run, Settings};
use ose_engine::limits::SLEEP_LIMIT;
use ose_engine::screening::{Batch, CallError, Screening};
use ose_engine::{Failure, Harm, Place, Site, Subject, Tolerance, Watchpoint};
use ose_layout::Layout;

use super::function::{Caller, FunctionTarget};
use super::harness::Station;
use crate::inputs::Input;

pub(crate) fn call_of(function: &str) -> Clause {
    Clause::Call(Code::ours(format!("{function}(bundle)")))
}

/// One function, in the workers of each profile that defines it.
#[derive(Clone)]
pub(crate) struct InWorkers<'a> {
    pub name: &'a str,
    /// That of the case which calls it.
    pub index: usize,
    pub stations: Vec<Station<'a>>,
    pub layouts: Vec<Layout>,
}

impl InWorkers<'_> {
    fn job(&self, subject: &Subject) -> RowRun {
        let (settings, script) = (
            Settings { timeout: SLEEP_LIMIT, ..Settings::default() },
            Script::of_one_call(self.name),
        );
        RowRun {
            function: self.index,
            subject: subject.clone(),
            settings,
            script,
            is_confined: true,
        }
    }
}

impl Caller for InWorkers<'_> {
    fn layouts(&self) -> &[Layout] {
        &self.layouts
    }

    fn tolerance(&self) -> &Tolerance {
        &self.stations[0].runner.cases.context.settings.tolerance
    }

    fn screen(&self, profile: usize, batch: &Batch) -> Result<Screening, CallError> {
        self.stations[profile].screening.screen(self.index, batch)
    }

    fn run_alone(&self, profile: usize, subject: &Subject) -> Vec<Run> {
        self.stations[profile].judging(self.index).1.run(&self.job(subject))
    }

    fn value_of(&self, run: &Run) -> String {
        value_in_words(run, 0)
    }

    fn locate(&self, profile: usize, subject: &Subject, watchpoint: Watchpoint) -> Option<Site> {
        self.stations[profile].traced.locate(&self.job(subject), watchpoint)
    }
}

/// The case that calls `target` on `input`, and asks only what every call owes.
pub(crate) fn plain_case(
    target: &FunctionTarget<InWorkers<'_>>,
    input: &Input,
    failure: Option<&Failure>,
) -> Case {
    let hangs = failure.is_some_and(|failure| failure.symptoms().harm == Harm::Hangs);
    let space = target.space(input).map(|space| Clause::Space(Arg::from(space as i32)));
    let givens =
        target.givens(input).map(|(place, bundle)| (target.places[place].clone(), bundle.clone()));
    let clauses = hangs
        .then_some(Clause::Timeout(SLEEP_LIMIT))
        .into_iter()
        .chain(space)
        .chain(owed(target, givens));
    Case::of(target.caller.name.into(), Vec::new(), clauses)
}

fn owed(
    target: &FunctionTarget<InWorkers<'_>>,
    givens: impl Iterator<Item = (Place, Packet)>,
) -> Vec<Clause> {
    let own =
        target.placement.may_change(&target.caller.layouts[0]).into_iter().map(Clause::MayChange);
    let givens = givens.map(|(place, bundle)| Clause::Given(place, bundle));
    givens
        .chain([call_of(target.caller.name)])
        .chain(own)
        .chain([Clause::Expect(Expect::Unchanged)])
        .collect()
}

/// An `any` case with the top of a stack that `target` accepted, or with a guess.
pub(crate) fn steering_case(
    target: &FunctionTarget<InWorkers<'_>>,
    example: Option<&Input>,
) -> Case {
    let stack = example.and_then(|input| target.givens(input).next()?.1.as_bundle());
    let elements = stack.map_or(&[][..], |bundle| bundle.contents());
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
    let kinds: Vec<_> =
        if elements.is_empty() { vec![Kind::Element, Kind::INT] } else { top.collect() };
    let mut names = vec![Name { text: "below".into(), kind: Kind::Elements }];
    names.extend(
        ["a", "b", "c"].into_iter().zip(kinds).map(|(text, kind)| Name { text: text.into(), kind }),
    );

    let element = |Name { text, kind }: &Name| {
        if kind.is_argument() { format!("\"\"({text})") } else { text.clone() }
    };
    let notation =
        format!("bundle {{ {} }}", names.iter().map(element).collect::<Vec<_>>().join(", "));
    let parse = |mut tokens: Cursor| {
        let kind_of =
            |text: &str| names.iter().find(|name| name.text == text).map(|name| name.kind);
        Parser::with_names(&kind_of).packet(&mut tokens)
    };
    let stack = parse_text(&notation, parse).unwrap_or_else(|_| ose_ctosc::Bundle::new().into());
    let domains = names.iter().map(|name| Domain::Of(name.kind)).collect();
    let clauses = owed(target, [(target.places[0].clone(), stack)].into_iter());
    Case::of(
        format!("{} on the stacks that it takes", target.caller.name),
        vec![Binder::Any(names, domains)],
        clauses,
    )
}
