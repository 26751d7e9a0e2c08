//! How to come by each object that a function takes.
//!
//! An object is *parsed* if a packet has gone into it, and *built* if the library's own calls have
//! made it and added to it. Each kind is made in the fewest calls that will do.

use std::collections::HashMap;
use std::rc::Rc;

use ose_c::debug::{Form, FunctionKind, SourceType};

use super::callable::{Callable, Stage, handed_out};
use super::roles::{Content, Role};
use super::words::Words;

/// How many objects may lie on the way to one, as from a packet to an argument of its message.
const LONGEST_WAY: usize = 6;

/// A parser may have one function for messages, and one for bundles.
const MOST_PARSERS: usize = 2;

/// How many values are added to an object before it is read.
const MOST_ADDED: usize = 4;

/// A call, with the recipe for each of its objects by the index of the parameter.
#[derive(Clone, Debug)]
pub(super) struct Step<'c> {
    pub function: &'c Callable,
    pub objects: HashMap<usize, Rc<Recipe<'c>>>,
}

#[derive(Clone, Debug)]
pub(super) struct Recipe<'c> {
    pub origin: Origin<'c>,
    /// Each is then called on the object, which it has no recipe for.
    pub steps: Vec<Step<'c>>,
    pub is_parsed: bool,
    /// Its maker is there to start new objects. A constructor may be only for the library's own use.
    is_fresh: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Origin<'c> {
    /// A variable of this type, all zeros.
    Zeroed(&'c SourceType),
    Returned(Step<'c>),
}

/// One way to call a function: the call, and those on its first object after it.
#[derive(Debug)]
pub(super) struct Way<'c> {
    pub call: Step<'c>,
    pub then: Vec<Step<'c>>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Parsed,
    Built,
}

/// Each map goes by the name of a type.
pub(super) struct Recipes<'c> {
    functions: &'c [&'c Callable],
    parsed: HashMap<&'c str, Vec<Rc<Recipe<'c>>>>,
    /// Nothing has been added to these.
    new: HashMap<&'c str, Rc<Recipe<'c>>>,
}

impl<'c> Recipes<'c> {
    /// They use only `functions`.
    pub fn of(functions: &'c [&'c Callable]) -> Self {
        let mut recipes = Self { functions, parsed: HashMap::new(), new: HashMap::new() };
        let mut makers = Vec::from_iter(functions.iter().filter_map(|&it| Some((it.makes()?, it))));
        makers.sort_by_key(|(_, maker)| preference(maker));
        for _ in 0..LONGEST_WAY {
            let mut parsed = HashMap::<_, Vec<_>>::new();
            let mut new = HashMap::new();
            for &(object, maker) in &makers {
                let all = parsed.entry(object).or_default();
                let most = if maker.takes(Content::Packet) { MOST_PARSERS } else { 1 };
                if !recipes.parsed.contains_key(object) && all.len() < most {
                    all.extend(recipes.by(maker, State::Parsed).filter(|it| it.is_parsed));
                }
                if !recipes.new.contains_key(object)
                    && let Some(recipe) = recipes.by(maker, State::Built).filter(|it| !it.is_parsed)
                {
                    new.entry(object).or_insert(recipe);
                }
            }
            recipes.parsed.extend(parsed.into_iter().filter(|(_, all)| !all.is_empty()));
            recipes.new.extend(new);
        }
        recipes
    }

    /// There is one at least, which may lack some of its objects.
    pub fn ways_to_call(&self, function: &'c Callable) -> Vec<Way<'c>> {
        let mut call = self.step(function, State::Parsed, 1);
        if let Some(index) = function.fills {
            call.objects.extend(self.unfilled(function).map(|it| (index, it.into())));
        }
        let Some((index, object)) = function.objects().find(|it| Some(it.0) != function.fills)
        else {
            return vec![Way { call, then: Vec::new() }];
        };
        let with = |recipe: Rc<Recipe<'c>>, then| {
            let mut call = call.clone();
            call.objects.insert(index, recipe);
            Way { call, then }
        };
        let parsed = self.parsed.get(object).into_iter().flatten();
        let mut ways = Vec::from_iter(parsed.map(|recipe| with(recipe.clone(), Vec::new())));
        if let Some(new) = self.empty(function.type_of(index), object) {
            let (before, after) = self.around(object, function.stage(), 1);
            let built =
                with(Recipe { steps: [new.steps.clone(), before].concat(), ..new }.into(), after);
            // A parsed object may have no room to add to.
            ways.splice(..if function.stage().is_some() { ways.len() } else { 0 }, [built]);
        }
        if ways.is_empty() { vec![Way { call, then: Vec::new() }] } else { ways }
    }

    /// `None` if `maker` needs an object that has no recipe so far.
    fn by(&self, maker: &'c Callable, state: State) -> Option<Rc<Recipe<'c>>> {
        let step = self.step(maker, state, 1);
        let is_parsed =
            maker.takes(Content::Packet) || step.objects.values().any(|it| it.is_parsed);
        if !step.lacks_only(maker.fills) {
            return None;
        }
        let recipe = match maker.fills {
            None => Recipe::of(Origin::Returned(step)),
            Some(_) => {
                let mut recipe = self.unfilled(maker)?;
                recipe.steps.push(step);
                recipe
            }
        };
        let is_fresh = maker.starts() && maker.signature.kind != FunctionKind::Constructor;
        Some(Recipe { is_parsed, is_fresh, ..recipe }.into())
    }

    /// The object that `filler` is called on. It is set up first if that takes no more than a call.
    fn unfilled(&self, filler: &'c Callable) -> Option<Recipe<'c>> {
        let of_type = filler.type_of(filler.fills?);
        if handed_out(of_type).is_some() {
            return Some(Recipe::of(Origin::Zeroed(of_type.target()?)));
        }
        let is_simple = |it: &&&Callable| {
            it.makes() == filler.makes()
                && it.starts()
                && it.roles.iter().all(|role| matches!(role, Role::Number | Role::Object(_)))
                && it.objects().all(|(index, _)| it.fills == Some(index))
        };
        let mut simple = Vec::from_iter(self.functions.iter().filter(is_simple));
        simple.sort_by_key(|it| it.roles.len());
        let step = |it: &&&'c Callable| Step { function: it, objects: HashMap::new() };
        let zeroed = || self.zeroed(of_type, filler.makes()?);
        let maker = simple.iter().find(|it| it.fills.is_none());
        let mut recipe = maker.map(|it| Recipe::of(Origin::Returned(step(it)))).or_else(zeroed);
        let set_up = simple.iter().find(|it| it.fills.is_some() && !filler.starts());
        recipe.iter_mut().for_each(|recipe| recipe.steps.extend(set_up.map(step)));
        recipe.or_else(|| self.new.get(filler.makes()?).map(|it| Recipe::clone(it)))
    }

    /// `None` if the type is hidden, or has constructors.
    fn zeroed(&self, of_type: &'c SourceType, object: &str) -> Option<Recipe<'c>> {
        let target = of_type.target().unwrap_or(of_type);
        let constructs = |it: &&Callable| {
            it.signature.kind == FunctionKind::Constructor && it.makes() == Some(object)
        };
        let is_visible = matches!(target.form, Form::Object { is_visible: true, .. });
        (is_visible && !self.functions.iter().any(constructs))
            .then(|| Recipe::of(Origin::Zeroed(target)))
    }

    /// One to build on. An object that can only be read has none, if it can be parsed.
    fn empty(&self, of_type: &'c SourceType, object: &str) -> Option<Recipe<'c>> {
        let can_be_built = self.builders(object).any(|it| it.stage() == Some(Stage::Adds));
        let mut makers = self.functions.iter().filter(|it| it.makes() == Some(object));
        let needs_a_maker = makers.any(|it| !can_be_built || !it.takes(Content::Packet));
        let is_only_read = self.parsed.contains_key(object) && !can_be_built;
        match self.new.get(object) {
            Some(new) if is_only_read && !new.is_fresh => None,
            Some(new) => Some(Recipe::clone(new)),
            None if needs_a_maker => None,
            None => self.zeroed(of_type, object),
        }
    }

    fn builders(&self, object: &str) -> impl Iterator<Item = &'c Callable> {
        let builds = move |it: &&Callable| it.changed().is_some_and(|(_, own)| own == object);
        self.functions.iter().copied().filter(builds)
    }

    /// An object that is added to another gets values of its own, down to this `depth`.
    fn step(&self, function: &'c Callable, state: State, depth: usize) -> Step<'c> {
        let recipe = |(index, object): (usize, &str)| {
            let parsed = || self.parsed.get(object)?.first().cloned();
            let built = || {
                let mut recipe = self.empty(function.type_of(index), object)?;
                recipe.steps.extend(
                    depth
                        .checked_sub(1)
                        .into_iter()
                        .flat_map(|depth| self.around(object, None, depth).0),
                );
                Some(Rc::new(recipe))
            };
            let recipe = match state {
                State::Parsed => parsed().or_else(built),
                State::Built => built().or_else(parsed),
            };
            Some((index, recipe?))
        };
        let objects = function.objects().filter(|&(index, _)| function.fills != Some(index));
        Step { function, objects: objects.filter_map(recipe).collect() }
    }

    /// The calls that build `object` up to a call at `stage`, and those that finish it afterwards.
    /// With no stage, it is finished first.
    fn around(
        &self,
        object: &str,
        stage: Option<Stage>,
        depth: usize,
    ) -> (Vec<Step<'c>>, Vec<Step<'c>>) {
        use Stage::*;
        let is_in_a_bundle = matches!(stage, Some(OpensBundle | ClosesBundle));
        let mut before = Vec::new();
        let mut after = Vec::new();
        for other in [OpensBundle, OpensMessage, Adds, ClosesMessage, ClosesBundle] {
            let most = match other {
                OpensBundle | ClosesBundle if !is_in_a_bundle => 0,
                Adds if stage != Some(Adds) => MOST_ADDED,
                _ => usize::from(other == Adds || Some(other) != stage),
            };
            let steps =
                if stage.is_none_or(|stage| other <= stage) { &mut before } else { &mut after };
            steps.extend(self.steps_at(object, other, depth).into_iter().take(most));
        }
        (before, after)
    }

    /// One for each kind of value, so that the object has some of each.
    fn steps_at(&self, object: &str, stage: Stage, depth: usize) -> Vec<Step<'c>> {
        let mut functions = Vec::from_iter(self.builders(object).filter(|it| {
            it.stage() == Some(stage)
                && !it.words.has("array internal")
                && !it.roles.contains(&Role::Handler)
        }));
        functions.retain(|it| stage != Stage::Adds || kind_of_value(it) != Added::Other);
        functions.sort_by_key(|it| (kind_of_value(it), it.roles.len()));
        functions.dedup_by_key(|it| kind_of_value(it));
        let step = |function: &'c Callable| {
            let own = function.changed().map(|(index, _)| index);
            let mut step = self.step(function, State::Built, depth);
            own.and_then(|own| step.objects.remove(&own));
            step.lacks_only(own).then_some(step)
        };
        functions.into_iter().filter_map(step).collect()
    }
}

impl Step<'_> {
    fn lacks_only(&self, index: Option<usize>) -> bool {
        let has = |(own, _): (usize, &str)| Some(own) == index || self.objects.contains_key(&own);
        self.function.objects().all(has) && !self.function.roles.contains(&Role::Unknown)
    }
}

impl<'c> Recipe<'c> {
    fn of(origin: Origin<'c>) -> Self {
        Self { origin, steps: Vec::new(), is_parsed: false, is_fresh: false }
    }
}

/// The lowest comes first: what is meant to make the object, with a buffer or else with some value.
fn preference(maker: &Callable) -> impl Ord + use<> {
    let has_values = maker.roles.len() > usize::from(maker.fills.is_some());
    let is_a_constructor = maker.signature.kind == FunctionKind::Constructor;
    (
        !maker.takes(Content::Buffer),
        !maker.starts(),
        is_a_constructor && maker.fills.is_none() && !has_values,
        maker.fills.is_none(),
        maker.roles.len(),
    )
}

/// In the order in which they are added.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Added {
    Int,
    Text,
    Blob,
    Object,
    Float,
    Other,
}

fn kind_of_value(adder: &Callable) -> Added {
    let last = adder.roles.len() - 1;
    match (&adder.roles[last], &adder.type_of(last).form) {
        _ if adder.words.has("blob") => Added::Blob,
        (Role::Object(object), _) if last > 0 && Words::of(object).has("message msg") => {
            Added::Object
        }
        _ if adder.objects().count() > 1 => Added::Other,
        (Role::Number, Form::Integer { len: 4 }) => Added::Int,
        (Role::Number, Form::Float) => Added::Float,
        (Role::Bytes(..) | Role::TypeTags, _) => Added::Text,
        _ => Added::Other,
    }
}
