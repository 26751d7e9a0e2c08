//! A target that is a closure of one int, for the tests of every step.

use std::sync::{Arc, Mutex};

use ose_c::debug::{Block, Position, SourceLine};
use ose_c::source::{Origin, Piece};
use ose_cases::syntax::Clause;
use ose_cases::{Case, CaseFile, Code, Source, Vocabulary};
use ose_ctosc::generate::Domain;
use ose_ctosc::tree::Item;
use ose_engine::isolation::{Mark, SeriesSettings};
use ose_engine::screening::{Behaviour, CallError, ResultPart};
use ose_engine::{Cause, Failure, Harm, Problem, Site, StackFrame};
use ose_validate::Rule;

use crate::account::Age;
use crate::account::acceptance::Account;
use crate::account::entry::{ChangedLine, Claim, Entry, EntryKind, Statement, StatementBlock};
use crate::account::marks::EVERYWHERE;
use crate::causes::findings::CaseFinding;
use crate::compare::groups::ComparedTarget;
use crate::compare::{ChangeSearch, Twins};
use crate::inputs::{Input, InputShape};
use crate::observation::Observation;
use crate::run::campaign::{Campaign, Round};
use crate::run::schedule::{Budget, Job};
use crate::targets::Target;
use crate::targets::agenda::Agenda;
use crate::targets::catalogue::Function;
use crate::targets::drafted::Drafts;
use crate::targets::library_target::{LibraryTarget, Takes};

/// One call of a fake.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FakeCall {
    pub profile: usize,
    pub n: i32,
    pub spare: Option<usize>,
    pub is_alone: bool,
    /// The limit on its steps, if it is screened.
    pub steps: u64,
}

pub(crate) struct Fake<'a> {
    pub name: &'a str,
    pub takes: Takes,
    pub profiles: Vec<usize>,
    pub shape: InputShape,
    /// How many inputs it gets to in one slice of time.
    pub slice: usize,
    pub calls: Mutex<Vec<FakeCall>>,
    call: Box<dyn Fn(FakeCall) -> Observation + Sync + 'a>,
}

impl<'a> Fake<'a> {
    /// It is called `f`, has one profile, and takes the ints up to 1000.
    pub fn new(call: impl Fn(FakeCall) -> Observation + Sync + 'a) -> Self {
        Self {
            name: "f",
            takes: Takes::Context,
            profiles: vec![0],
            shape: InputShape {
                domains: vec![Domain::Ints(0, 1000)],
                is_for_libose: true,
                may_cut_room: false,
            },
            slice: usize::MAX,
            calls: Mutex::default(),
            call: Box::new(call),
        }
    }

    pub fn in_profiles(mut self, profiles: &[usize]) -> Self {
        self.profiles = profiles.into();
        self
    }

    pub fn named(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    pub fn campaign(&self) -> Campaign {
        Campaign::new(self.shape(), 0, Arc::default())
    }

    /// The ints that it has been screened on in `profile`.
    pub fn screened_in(&self, profile: usize) -> Vec<i32> {
        let calls = self.calls.lock().unwrap();
        calls
            .iter()
            .filter(|call| call.profile == profile && !call.is_alone)
            .map(|call| call.n)
            .collect()
    }

    fn call(&self, profile: usize, input: &Input, steps: Option<u64>) -> Observation {
        let call = FakeCall {
            profile,
            n: int_in(input),
            spare: input.spare,
            is_alone: steps.is_none(),
            steps: steps.unwrap_or(0),
        };
        self.calls.lock().unwrap().push(call);
        (self.call)(call)
    }
}

impl Target for Fake<'_> {
    fn profile_count(&self) -> usize {
        self.profiles.len()
    }

    fn shape(&self) -> InputShape {
        self.shape.clone()
    }

    fn screen(
        &self,
        profile: usize,
        inputs: &[&Input],
        settings: SeriesSettings,
    ) -> Result<Vec<Observation>, CallError> {
        let mut all = Vec::new();
        for input in inputs.iter().take(self.slice) {
            let observation =
                Observation { failure: None, ..self.call(profile, input, Some(settings.steps)) };
            let is_last =
                observation.has_timed_out() || observation.has_died && settings.most_deaths == 1;
            all.push(observation);
            if is_last {
                break;
            }
        }
        Ok(all)
    }

    fn run_alone(&self, profile: usize, input: &Input) -> Result<Observation, CallError> {
        let Observation { behaviour, failure, result, .. } = self.call(profile, input, None);
        Ok(Observation {
            failure: failure.map(|failure| failure.at(None)),
            result,
            ..behaviour.into()
        })
    }

    fn locate(&self, profile: usize, input: &Input, _: &Failure) -> Option<Site> {
        self.call(profile, input, None).failure?.site().cloned()
    }
}

impl LibraryTarget for Fake<'_> {
    fn name(&self) -> &str {
        self.name
    }

    fn takes(&self) -> Takes {
        self.takes
    }

    fn profiles(&self) -> &[usize] {
        &self.profiles
    }

    fn plain_case(&self, input: &Input, _: Option<&Failure>) -> Case {
        let call = Clause::Call(Code::ours(format!("f({})", int_in(input))));
        Case::of(self.name.into(), Vec::new(), [call])
    }
}

pub(crate) const WHOLE_ROUND: Round<'static> =
    Round { most_inputs: usize::MAX, deadline: None, is_interrupted: &|| false };

pub(crate) fn input(n: i32) -> Input {
    Input::of(vec![Item::Argument(n.into())])
}

pub(crate) fn int_in(input: &Input) -> i32 {
    input.values[0].to_string().parse().unwrap()
}

/// It has used few of its steps.
pub(crate) fn returns(result: i32) -> Observation {
    let mut observation = Observation::from(Behaviour::returning(result as u64, false));
    observation.coverage.steps_left = u64::MAX;
    observation.result = vec![ResultPart::text("value", result)];
    observation
}

pub(crate) fn aborts() -> Observation {
    Observation { behaviour: Behaviour::Aborted, ..returns(0) }
}

/// At `line` of the function `culprit`.
pub(crate) fn fails(harm: Harm, line: u32) -> Observation {
    Observation::failed(failure(harm, line))
}

pub(crate) fn failure(harm: Harm, line: u32) -> Failure {
    let problem =
        Problem::new(format!("it {harm}")).harm((harm != Harm::WrongResult).then_some(harm));
    Failure::from(problem).at((line > 0).then(|| site(line)))
}

/// An invalid image.
pub(crate) fn breaking(rules: &[Rule], line: u32) -> Failure {
    let mut report = ose_validate::Report::default();
    rules.iter().for_each(|&rule| report.add(rule, |finding| finding));
    Failure::from(Problem::finding("it is invalid", report).harm(Harm::InvalidImage))
        .at(Some(site(line)))
}

pub(crate) fn site(line: u32) -> Site {
    let frame = StackFrame { file: None, line: Some(line), column: 0, function: "culprit".into() };
    Site {
        stack: vec![frame],
        helpers: Vec::new(),
        source: None,
        uncertainty: None,
        others: Vec::new(),
    }
}

impl Observation {
    /// The same, having run the statement of each entry of an [`account_of`] that has a bit in `entries`.
    pub(crate) fn reaching(mut self, entries: u64) -> Self {
        self.coverage.reached =
            (0..64).filter(|bit| entries >> bit & 1 != 0).map(mark_of).collect();
        self
    }

    /// The same, having taken this `edge`.
    pub(crate) fn by_edge(mut self, edge: i32) -> Self {
        self.coverage.features.push((edge as u16, 1));
        self
    }

    pub(crate) fn dying(self) -> Self {
        Self { has_died: true, ..self }
    }
}

pub(crate) const PROFILES: [&str; 2] = ["debug", "release"];

pub(crate) fn case_file(text: &str) -> CaseFile {
    let registers = Some(vec!["stack".into()]);
    let vocabulary =
        Vocabulary { profiles: PROFILES.map(String::from).into(), registers, fixtures: Vec::new() };
    CaseFile::parse(Source { path: "a.osetest".into(), text: text.into() }, &vocabulary)
        .unwrap_or_else(|why| panic!("{text}: {why}"))
}

/// The cases of `text`, and the functions `f` and `g`. Only the first profile defines `g`.
pub(crate) fn agenda_of(text: &str) -> Agenda {
    let function = |name: &str, profiles: &[usize]| Function {
        name: name.into(),
        takes_a_vm: false,
        profiles: profiles.into(),
    };
    let file = case_file(text);
    let with_any = (0..file.cases.len()).filter(|&index| file.cases[index].has_any()).collect();
    Agenda::new(
        vec![file],
        vec![function("f", &[0, 1]), function("g", &[0])],
        with_any,
        Drafts::default(),
        Vec::new(),
    )
}

/// A new one in the profile `debug`, whose case calls `target`.
pub(crate) fn finding(target: &str, failure: Failure) -> CaseFinding {
    CaseFinding {
        target: target.into(),
        cause: Cause::of(&failure).or_in(target),
        profile: "debug".into(),
        is_short_of_room: false,
        is_known: false,
        note: None,
        case: Case::of(target.into(), Vec::new(), []),
        failure,
        marked: Vec::new(),
    }
}

pub(crate) fn block(address: u64, function: &str, lines: &[u32]) -> Block {
    Block {
        is_a_landing_pad: false,
        address,
        function: function.into(),
        positions: lines.iter().map(|&it| Position { line: line(it), column: 0 }).collect(),
    }
}

pub(crate) fn line(number: u32) -> SourceLine {
    SourceLine::new("a.c", number)
}

/// A target whose builds each agree with themselves.
pub(crate) fn compared<'a>(
    name: &'a str,
    old: Option<fn(FakeCall) -> Observation>,
    new: fn(FakeCall) -> Observation,
) -> ComparedTarget<'a> {
    let load = |call| Box::new(Fake::new(call).named(name)) as Box<dyn LibraryTarget>;
    let twins = |call| Twins { first: load(call), shifted: load(call) };
    ComparedTarget {
        new: twins(new),
        old: old.map(twins),
        is_named: false,
        shows_all: true,
        is_known: Box::new(|_, _| false),
    }
}

/// The function `f0` or one of the next, with one changed statement in a block of its own.
pub(crate) fn edited(index: u32) -> Entry {
    let name = format!("f{index}");
    let statement = Statement {
        age: Age::New,
        profile: 0,
        line: ChangedLine { file: "a.c".into(), line: index, function: name.clone() },
        is_owed: true,
        is_edited: true,
        is_a_branch: false,
        is_a_return: false,
        blocks: vec![StatementBlock { address: index.into(), follows_a_call: false }],
    };
    Entry { statements: vec![statement], ..Entry::new(EntryKind::Function, name, Claim::Edited) }
}

pub(crate) fn account_of(entries: u32) -> Account {
    Account::new((0..entries).map(edited).collect(), &|_| false)
}

pub(crate) fn mark_of(entry: u16) -> Mark {
    Mark(EVERYWHERE.0 + 1 + entry)
}

pub(crate) fn jobs_for<'t>(targets: &'t [ComparedTarget<'_>]) -> Vec<Job<'t, ChangeSearch>> {
    let job = |(index, target): (usize, &'t ComparedTarget<'_>)| {
        Job::new(index, target.name(), Campaign::new(target.new.first.shape(), 0, Arc::default()))
    };
    targets.iter().enumerate().map(job).collect()
}

pub(crate) fn budget_of(inputs: Option<usize>) -> Budget<'static> {
    Budget { seed: 0, inputs, time: None, is_interrupted: &|| false }
}

/// Each is a line of its own, from 1. One that ends in a parenthesis closes a condition.
pub(crate) fn pieces(texts: &[&str]) -> Vec<Piece> {
    let piece = |(number, text): (u32, &&str)| Piece {
        line: line(number),
        columns: 1..9,
        text: text.to_string(),
        origin: Origin::Source,
        closes_a_condition: text.ends_with(')'),
    };
    (1..).zip(texts).map(piece).collect()
}
