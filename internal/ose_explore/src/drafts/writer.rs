//! Writes the draft for one way to call a function.

use std::collections::HashMap;

use ose_c::debug::{Form, FunctionKind, Parameter, SourceType};
use ose_c::{Token, Tokens};
use ose_layout::Layout;

use super::callable::Callable;
use super::recipes::{Origin, Recipe, Step, Way};
use super::roles::Role;
use super::sheet::Sheet;
use super::words::Words;
use crate::targets::draft::Terms;
use crate::targets::offer::is_a_bundle;

/// The type tags of a call that only prepares for another.
const USUAL_TAGS: &str = "is";

/// What all the drafts of one library have in common.
#[derive(Clone, Copy)]
pub(super) struct Conventions<'a> {
    pub is_cpp: bool,
    pub has_exceptions: bool,
    pub layout: Option<&'a Layout>,
    /// Those that a draft may call on the way to another.
    pub functions: &'a [&'a Callable],
    /// It leads from a VM to one of its registers.
    pub entrance: Option<&'a Callable>,
    /// For each function that returns a number, by its name, how that says that it has succeeded.
    pub successes: &'a HashMap<String, Success>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Success {
    Zero,
    Positive,
}

/// What tells one draft of a function from another that has the same objects.
#[derive(Clone, Copy, Default)]
pub(super) struct Variety {
    pub tags: Option<&'static str>,
    pub is_on_a_vm: bool,
    /// It calls the function until that says there is no more.
    pub loops: bool,
    pub oddity: Option<Oddity>,
    /// The case is no draft, but asks whether the call succeeds in this sense.
    pub tries: Option<Success>,
}

/// What a matcher must survive, though a well-behaved peer never sends it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Oddity {
    BrokenPattern,
    WildAddress,
}

pub(super) struct Writer<'a> {
    pub library: Conventions<'a>,
    pub drafted: &'a Callable,
    pub variety: Variety,
    pub sheet: Sheet,
    pub terms: Terms,
    /// The functions that it calls before the drafted one, as a stack names them.
    pub earlier: Vec<String>,
    /// All that it calls.
    pub calls: Vec<&'a Callable>,
    /// The declaration of each parameter that it has nothing for.
    pub left_open: Vec<String>,
    /// The condition under which the last call has succeeded, if it says so in a variable.
    pub status: Option<String>,
}

/// A variable that holds an object.
#[derive(Clone)]
struct Held {
    name: String,
    is_a_pointer: bool,
}

impl Held {
    fn before_a_member(&self) -> String {
        format!("{}{}", self.name, if self.is_a_pointer { "->" } else { "." })
    }
}

impl Success {
    /// An unsigned length may be a negative error in disguise.
    fn test(self, function: &Callable, call: &str) -> String {
        match self {
            Self::Zero => format!("{call} == 0"),
            Self::Positive if function.signature.result.target().is_some() => call.into(),
            Self::Positive if function.signature.result.own_name() == "int" => {
                format!("{call} > 0")
            }
            Self::Positive => format!("(int){call} > 0"),
        }
    }
}

impl<'a> Writer<'a> {
    pub fn of(library: Conventions<'a>, way: &Way<'a>, variety: Variety) -> Self {
        let mut writer = Self {
            library,
            drafted: way.call.function,
            variety,
            sheet: Sheet::avoiding(names_in(way).into_iter()),
            terms: Terms::default(),
            earlier: Vec::new(),
            calls: Vec::new(),
            left_open: Vec::new(),
            status: None,
        };
        // An exception is a way to refuse an input, so the saved case of a mended fault passes.
        if library.has_exceptions && !writer.returns_a_bundle() {
            writer.sheet.enter("try");
        }
        writer.drafted_call(way);
        writer
    }

    pub fn is_drafted(&self, function: &Callable) -> bool {
        std::ptr::eq(function, self.drafted)
    }

    fn returns_a_bundle(&self) -> bool {
        is_a_bundle(&self.drafted.signature.result)
    }

    /// What its case expects.
    pub fn ending(&self) -> &'static str {
        match self.variety.tries {
            Some(_) => "expect that \"has_succeeded\"",
            None if self.returns_a_bundle() && self.sheet.is_at_top() => {
                "expect returns valid bundle"
            }
            None => "expect unchanged",
        }
    }

    fn drafted_call(&mut self, Way { call, then }: &Way<'a>) {
        let objects = self.objects_of(call, None);
        let first = self.drafted.changed().and_then(|(index, _)| objects.get(&index)).cloned();
        self.earlier.extend(self.calls.iter().map(|function| function.name_in_code()));
        let text = self.call(self.drafted, &objects);
        if let Some(success) = self.variety.tries {
            self.sheet.declarations.push("int has_succeeded = 0;".into());
            return self
                .sheet
                .statement(format!("has_succeeded = {}", success.test(self.drafted, &text)));
        }
        let result = &self.drafted.signature.result;
        match first.filter(|_| !then.is_empty()) {
            Some(object) => {
                self.unless_it_fails(self.drafted, &text);
                then.iter().for_each(|step| self.step_on(&object, step));
            }
            None if self.variety.loops => self.sheet.enter(format!("while ({text})")),
            None if self.drafted.signature.kind == FunctionKind::Constructor => {
                self.hold(self.drafted, &text);
            }
            None if self.sheet.is_at_top() || matches!(result.form, Form::Void) => {
                self.sheet.statement(text);
            }
            None => drop(self.hold(self.drafted, &text)),
        }
    }

    /// Makes those that `step` has recipes for. `own` is for the one that it has none for.
    fn objects_of(&mut self, step: &Step<'a>, own: Option<&Held>) -> HashMap<usize, Held> {
        let mut objects = HashMap::new();
        for index in 0..step.function.roles.len() {
            let Some(recipe) = step.objects.get(&index) else { continue };
            let object = self.make(recipe);
            if let (true, Role::Object(of_type)) = (recipe.is_parsed, &step.function.roles[index]) {
                self.ask(&object, of_type, step.function);
            }
            objects.insert(index, object);
        }
        let index = step.function.fills.or(step.function.changed().map(|(index, _)| index));
        objects.extend(index.zip(own.cloned()));
        objects
    }

    /// What follows runs only if `object` itself says that it is fit for `user`.
    fn ask(&mut self, object: &Held, of_type: &str, user: &Callable) {
        for &question in self.library.functions {
            let Some(means_yes) = question.vouches(of_type, user) else { continue };
            let text = self.call(question, &HashMap::from([(0, object.clone())]));
            self.sheet.enter(format!("if ({}{text})", if means_yes { "" } else { "!" }));
        }
    }

    fn unless_its_status_is_bad(&mut self) {
        if let Some(condition) = self.status.take() {
            self.sheet.enter(format!("if ({condition})"));
        }
    }

    fn make(&mut self, Recipe { origin, steps, .. }: &Recipe<'a>) -> Held {
        let object = match origin {
            Origin::Zeroed(of_type) => Held {
                name: self.zeroed(of_type, &noun_of(of_type)),
                is_a_pointer: matches!(of_type.form, Form::Pointer(_)),
            },
            Origin::Returned(step) => {
                let objects = self.objects_of(step, None);
                let owner = objects.get(&0).map(Held::before_a_member).unwrap_or_default();
                let text = self.call(step.function, &objects);
                let object = self.hold(step.function, &text);
                if !object.is_a_pointer {
                    self.unless_its_status_is_bad();
                }
                if let Some(end) = &step.function.end {
                    self.sheet.enter(format!("if ({} != {owner}{end}())", object.name));
                }
                object
            }
        };
        let is_still_null = matches!(origin, Origin::Zeroed(_));
        if object.is_a_pointer && !is_still_null {
            self.sheet.enter(format!("if ({})", object.name));
        }
        steps.iter().for_each(|step| self.step_on(&object, step));
        if let (Origin::Zeroed(of_type), [_, ..]) = (origin, &steps[..]) {
            self.set_handlers(&object.name, of_type);
        }
        if object.is_a_pointer && is_still_null && !steps.is_empty() {
            self.sheet.enter(format!("if ({})", object.name));
        }
        object
    }

    fn step_on(&mut self, object: &Held, step: &Step<'a>) {
        let objects = self.objects_of(step, Some(object));
        let text = self.call(step.function, &objects);
        self.unless_it_fails(step.function, &text);
    }

    /// What follows runs only if the call has succeeded.
    fn unless_it_fails(&mut self, function: &Callable, call: &str) {
        match (&function.signature.result.form, self.library.successes.get(&function.name)) {
            (_, Some(success)) => {
                self.sheet.enter(format!("if ({})", success.test(function, call)))
            }
            (Form::Bool | Form::Pointer(_), None) => self.sheet.enter(format!("if ({call})")),
            (_, None) => {
                self.sheet.statement(call);
                self.unless_its_status_is_bad();
            }
        }
    }

    /// Keeps what the call gives. In C++ a pointer is declared outside it, or its block would leak.
    fn hold(&mut self, function: &Callable, call: &str) -> Held {
        let result = &function.signature.result;
        let is_a_pointer = matches!(result.form, Form::Pointer(_));
        let is_the_last = self.is_drafted(function) && function.makes().is_none();
        let wanted = if is_the_last { "result".into() } else { noun_of(result) };
        if is_a_pointer && self.library.is_cpp {
            let name = self.zeroed(result, &wanted);
            self.sheet.statement(format!("{name} = {call}"));
            return Held { name, is_a_pointer };
        }
        let name = self.sheet.name(&wanted);
        self.sheet.statement(match function.signature.kind {
            FunctionKind::Constructor if call == "()" => result.declaring(&name),
            FunctionKind::Constructor => format!("{}{call}", result.declaring(&name)),
            _ if self.library.is_cpp => format!("auto &&{name} = {call}"),
            _ => format!("{} = {call}", result.declaring(&name)),
        });
        Held { name, is_a_pointer }
    }

    /// The C that calls `function`. That of a constructor is only its arguments.
    fn call(&mut self, function: &'a Callable, objects: &HashMap<usize, Held>) -> String {
        self.calls.push(function);
        self.status = None;
        let signature = &function.signature;
        let indexes = 0..function.roles.len();
        let memory = Vec::from_iter(indexes.clone().map(|index| self.memory(function, index)));
        let mut arguments = Vec::from_iter(indexes.map(|index| match objects.get(&index) {
            Some(object) => {
                self.passing(&object.name, object.is_a_pointer, function.type_of(index))
            }
            None => self.argument(function, index, &memory),
        }));
        let callee = match signature.kind {
            FunctionKind::Free | FunctionKind::Static => signature.name.clone(),
            FunctionKind::Constructor => String::new(),
            FunctionKind::Method => method_of(&arguments.remove(0), function),
        };
        let has_tagged_values = signature.is_variadic && function.roles.contains(&Role::TypeTags);
        let rest = if has_tagged_values {
            self.tagged_values(self.tags_for(function))
        } else {
            String::new()
        };
        format!("{callee}({}{rest})", arguments.join(", "))
    }

    /// With no `...`, there is only one value for them to describe.
    pub fn tags_for(&self, function: &Callable) -> &'static str {
        let usual = if function.signature.is_variadic { USUAL_TAGS } else { "i" };
        self.variety.tags.filter(|_| self.is_drafted(function)).unwrap_or(usual)
    }

    /// The variable `name` as an argument of the type `wanted`.
    pub fn passing(&self, name: &str, is_a_pointer: bool, wanted: &SourceType) -> String {
        let depth = |of_type: &SourceType| usize::from(matches!(of_type.form, Form::Pointer(_)));
        let is_an_objects = is_a_pointer && wanted.target().is_some_and(|it| depth(it) == 1);
        match depth(wanted) + usize::from(is_an_objects) {
            wanted if wanted > usize::from(is_a_pointer) => format!("&{name}"),
            0 if is_a_pointer => format!("*{name}"),
            _ => name.into(),
        }
    }

    /// The name of a new variable, which outlives the call.
    pub fn zeroed(&mut self, of_type: &SourceType, wanted: &str) -> String {
        let name = self.sheet.name(wanted);
        self.sheet.declarations.push(match of_type.form {
            Form::Bool if self.library.is_cpp => format!("bool {name}{{}};"),
            _ if self.library.is_cpp => format!("{}{{}};", of_type.declaring(&name)),
            Form::Object { .. } => format!("{} = {{0}};", of_type.declaring(&name)),
            _ => format!("{} = 0;", of_type.declaring(&name)),
        });
        name
    }

    /// A variable for `parameter`, which a person must give a value.
    pub fn left_open(&mut self, Parameter { name, of_type }: &Parameter) -> String {
        let name = self.sheet.name(if name.is_empty() || name == "this" { "object" } else { name });
        let is_a_reference = matches!(of_type.form, Form::Reference(_));
        let own = of_type.target().filter(|_| is_a_reference).unwrap_or(of_type);
        self.sheet.declarations.push(format!("{} = …;", own.declaring(&name)));
        self.left_open.push(own.declaring(&name));
        name
    }
}

/// A conversion is named by its type, which compilers write in their own ways.
fn method_of(object: &str, Callable { signature, is_overloaded, .. }: &Callable) -> String {
    let converts = signature.own_name.strip_prefix("operator ").is_some();
    let name = match converts {
        true => format!("operator {}", signature.result.spelling),
        false => signature.own_name.clone(),
    };
    let this = &signature.parameters[0].of_type;
    match object.strip_prefix('*') {
        _ if *is_overloaded && this.target().is_some_and(|it| it.is_const) => {
            format!("(({}){object}).{name}", this.spelling)
        }
        Some(pointer) => format!("{pointer}->{name}"),
        None => format!("{object}.{name}"),
    }
}

fn noun_of(of_type: &SourceType) -> String {
    let target = of_type.target().filter(|_| of_type.names.is_empty()).unwrap_or(of_type);
    let name = target.names.first().and_then(|name| name.split('<').next()).unwrap_or_default();
    Words::of(name).noun().unwrap_or("object").into()
}

/// Those of the functions and types that the draft of `way` may mention.
fn names_in(Way { call, then }: &Way<'_>) -> Vec<String> {
    let mut names = Vec::new();
    let mut open = Vec::from_iter(then.iter().chain([call]));
    while let Some(Step { function, objects }) = open.pop() {
        let signature = &function.signature;
        let types = signature.parameters.iter().map(|it| &it.of_type).chain([&signature.result]);
        let texts = types.map(|it| &it.spelling).chain([&signature.name]);
        names.extend(
            texts.flat_map(|text| Tokens::new(text).filter_map(Token::name).map(String::from)),
        );
        for Recipe { origin, steps, .. } in objects.values().map(|it| &**it) {
            open.extend(steps);
            open.extend(if let Origin::Returned(step) = origin { Some(step) } else { None });
        }
    }
    names
}
