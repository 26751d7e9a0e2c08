//! What exploring found, as cases.

use ose_ctosc::names::Kind;
use ose_ctosc::notation::text::parse_text;
use ose_ctosc::notation::{Cursor, Parser};
use ose_ctosc::{Arg, Packet, Value};
use ose_engine::explore::{CallError, Discovery, Placement};
use ose_engine::limits::SLEEP_LIMIT;
use ose_engine::{Failure, Harm, Place, Symptoms};
use ose_layout::Layout;

use super::schedule::Exploration;
use super::{Function, call_of};
use crate::build::Profile;
use crate::syntax::{Binder, Case, Clause, Expect, Name};

/// One function, once it has been explored.
#[derive(Debug)]
pub struct FunctionReport {
    /// Its name in C.
    pub name: String,
    /// Its stacks were put in a VM, and not in a context.
    pub takes_a_vm: bool,
    /// How many it was called on.
    pub inputs: usize,
    /// How many of those returned or did harm.
    pub tested: usize,
    /// How many of those the contract profile took with no abort, status or harm.
    pub accepted: usize,
    /// One for each symptom in each profile, the worst first.
    pub findings: Vec<DiscoveredCase>,
    /// What it means that there are none.
    pub thoroughness: Thoroughness,
}

/// How far a function's lack of findings can be trusted.
#[derive(Debug)]
pub enum Thoroughness {
    /// Enough inputs put it to the test, and it behaved the same alone as among others.
    Explored,
    /// Too few did. This case, once edited, would give it more.
    HardlyExplored(Case),
    /// It failed among other calls in one process, and not alone.
    KeepsState,
    /// It could not be called, for this reason.
    NotCalled(CallError),
}

/// An input within the contract on which a function fails.
#[derive(Debug)]
pub struct DiscoveredCase {
    /// The kind of failure, and the rules that it breaks.
    pub symptoms: Symptoms,
    /// The profile in which it was confirmed.
    pub profile: String,
    /// With plenty of free space it does not fail so.
    pub is_short_of_room: bool,
    /// The smallest case that shows it, named after the function.
    pub case: Case,
    /// Why that case fails.
    pub failure: Failure,
}

impl FunctionReport {
    pub(super) fn new(
        Function { name, profiles: own, .. }: &Function,
        Exploration { progress, placement, error }: Exploration,
        profiles: &[Profile],
    ) -> Self {
        let (placement, layout) =
            (placement.unwrap_or(Placement::Context), profiles[own[0]].layout.as_ref());
        let thoroughness =
            match error {
                Some(why) => Thoroughness::NotCalled(why),
                None if progress.unconfirmed > 0 => Thoroughness::KeepsState,
                None if progress.is_hardly_explored() => Thoroughness::HardlyExplored(
                    steering_case(name, placement, layout, progress.example.as_ref()),
                ),
                None => Thoroughness::Explored,
            };
        let finding = |Discovery {
                           symptoms,
                           profile,
                           placement,
                           stack,
                           space,
                           is_short_of_room,
                           failure,
                       }| {
            let harm = symptoms.harm;
            let space = space.map(|space: usize| Clause::Space(Arg::from(space as i32)));
            let timeout = (harm == Harm::Hangs).then_some(Clause::Timeout(SLEEP_LIMIT));
            let clauses =
                timeout.into_iter().chain(space).chain(owed(name, placement, layout, stack));
            let when = if is_short_of_room { " when short of room" } else { "" };
            let lacking = profiles.iter().enumerate().filter(|(index, _)| !own.contains(index));
            let case = Case::of(format!("{name} {harm}{when}"), Vec::new(), clauses).skipped_in(
                lacking.map(|(_, profile)| &*profile.name),
                "this profile does not define the function",
            );
            DiscoveredCase {
                symptoms,
                profile: profiles[own[profile]].name.clone(),
                is_short_of_room,
                case,
                failure,
            }
        };
        Self {
            name: name.into(),
            takes_a_vm: placement != Placement::Context,
            inputs: progress.inputs,
            tested: progress.tested,
            accepted: progress.accepted,
            findings: progress.discoveries.into_iter().map(finding).collect(),
            thoroughness,
        }
    }
}

/// The clauses that call `function` on `stack`, and ask only what every call owes.
fn owed(
    function: &str,
    placement: Placement,
    layout: Option<&Layout>,
    stack: Packet,
) -> Vec<Clause> {
    let own =
        layout.into_iter().flat_map(|layout| placement.may_change(layout)).map(Clause::MayChange);
    [
        Clause::Given(layout.map_or(Place::WorkingBundle, |layout| placement.stack(layout)), stack),
        call_of(function),
    ]
    .into_iter()
    .chain(own)
    .chain([Clause::Expect(Expect::Unchanged)])
    .collect()
}

/// An `any` case with the top of a stack that `function` accepted, or with a guess.
fn steering_case(
    function: &str,
    placement: Placement,
    layout: Option<&Layout>,
    example: Option<&Packet>,
) -> Case {
    let elements = example.and_then(Packet::as_bundle).map_or(&[][..], |bundle| bundle.contents());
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
    Case::of(
        format!("{function} on the stacks that it takes"),
        vec![Binder::Any(names)],
        owed(function, placement, layout, stack),
    )
}
