//! A function, and the part that it plays in the life of an object.

use ose_c::debug::{Form, FunctionKind, Signature, SourceType, demangled};
use ose_ctosc::generate::Domain;
use ose_ctosc::names::Kind;

use super::roles::{ADDING, Content, Length, Role, object_in, roles_of};
use super::words::Words;
use crate::targets::draft::PublicFunction;
use crate::targets::offer::is_a_bundle;

const STARTING: &str = "init initiali* create new setup construct* make alloc*";
const OPENING: &str = "open begin start initiator";
const CLOSING: &str = "end close finish finali* terminator";
const TAKING: &str = "get next read pop iter* first element fetch";

const TAGS: [(&str, u8); 10] = [
    ("blob", b'b'),
    ("midi", b'm'),
    ("rgba color colour", b'r'),
    ("symbol", b'S'),
    ("string str", b's'),
    ("double", b'd'),
    ("float", b'f'),
    ("long", b'h'),
    ("int integer", b'i'),
    ("time timetag", b't'),
];

#[derive(Debug)]
pub(super) struct Callable {
    pub signature: Signature,
    /// For reports. An overload has its types.
    pub name: String,
    pub is_overloaded: bool,
    pub roles: Vec<Role>,
    /// Those of its own name, and for an operator those of its operand's type.
    pub words: Words,
    /// The index of the parameter whose object it sets up.
    pub fills: Option<usize>,
    /// If it is a method that gives an iterator, the name of the one that gives its end.
    pub end: Option<String>,
}

/// The order in which a packet is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    OpensBundle,
    OpensMessage,
    Adds,
    ClosesMessage,
    ClosesBundle,
}

impl Callable {
    pub fn all_of(signatures: &[Signature], has_images: bool) -> Vec<Self> {
        let new = |signature: &Signature| {
            let is_overloaded =
                signatures.iter().filter(|it| it.name == signature.name).count() > 1;
            let operand =
                signature.listed_parameters().first().and_then(|it| object_in(&it.of_type));
            let operand = operand.filter(|_| signature.own_name.starts_with("operator"));
            let operand = operand.and_then(|it| it.rsplit("::").next()).unwrap_or_default();
            Self {
                name: if is_overloaded { signature.with_types() } else { signature.name.clone() },
                is_overloaded,
                roles: roles_of(signature, has_images),
                words: Words::of(&format!("{} {operand}", signature.own_name)),
                fills: None,
                end: None,
                signature: signature.clone(),
            }
        };
        let mut all = Vec::from_iter(signatures.iter().map(new));
        for index in 0..all.len() {
            all[index].fills = all[index].filled_parameter(&all);
            all[index].end = all.iter().find_map(|other| all[index].end_in(other));
        }
        all
    }

    /// As a stack or a table of symbols names it.
    pub fn name_in_code(&self) -> String {
        demangled(&self.signature.symbol)
    }

    pub fn code(&self) -> PublicFunction {
        PublicFunction { symbol: self.signature.symbol.clone(), name: self.name_in_code() }
    }

    /// Whether it returns the bundle that has an address in another.
    pub fn enters_a_register(&self) -> bool {
        is_a_bundle(&self.signature.result)
            && matches!(self.roles[..], [Role::Image, Role::Bytes(..)])
    }

    pub fn type_of(&self, index: usize) -> &SourceType {
        &self.signature.parameters[index].of_type
    }

    /// Each parameter that takes an object, with the name of its type.
    pub fn objects(&self) -> impl Iterator<Item = (usize, &str)> {
        self.roles.iter().enumerate().filter_map(|(index, role)| match role {
            Role::Object(name) => Some((index, &**name)),
            _ => None,
        })
    }

    pub fn takes(&self, content: Content) -> bool {
        let is_it = |role: &Role| matches!(*role, Role::Bytes(it, length) if it == content && length != Length::Untold);
        self.roles.iter().any(is_it)
    }

    /// The name of the type of the object that it returns, constructs or fills.
    pub fn makes(&self) -> Option<&str> {
        let made = match self.fills {
            Some(index) => handed_out(self.type_of(index)).or(object_in(self.type_of(index)))?,
            None => object_in(&self.signature.result)?,
        };
        let needs_one = self.objects().any(|(index, it)| it == made && Some(index) != self.fills);
        // What stands past the last element must not be read.
        (!needs_one && !self.words.has("end cend")).then_some(made)
    }

    /// Whether it prepares for other calls, and returns what may say how it went.
    pub fn has_a_status(&self) -> bool {
        let is_a_step = self.fills.is_some() || self.stage().is_some();
        let result = &self.signature.result;
        // Text may be an error's, or the place to go on from.
        let is_text = result.target().is_some_and(|it| matches!(it.form, Form::Byte));
        is_a_step
            && (is_text || matches!(result.form, Form::Integer { .. } | Form::Enum(_) | Form::Byte))
    }

    /// If it only asks whether `object` is fit for a call of `user`, the answer that means yes.
    pub fn vouches(&self, object: &str, user: &Self) -> Option<bool> {
        let Self { words, signature, .. } = self;
        let is_a_question = matches!(&self.roles[..], [Role::Object(own)] if own == object)
            && matches!(signature.result.form, Form::Bool | Form::Integer { .. } | Form::Enum(_));
        let takes_the_next = user.words.has("next") && !user.words.has("has");
        match () {
            () if !is_a_question || std::ptr::eq(self, user) => None,
            () if words.has("valid ok good") || signature.own_name == "operator bool" => Some(true),
            () if words.has("err error failed invalid") => Some(false),
            () if takes_the_next && words.has("has") && words.has("next more") => Some(true),
            () => (takes_the_next && words.has("end eos done")).then_some(false),
        }
    }

    /// Whether it is meant to make a new object, and not to get one out of another.
    pub fn starts(&self) -> bool {
        self.signature.kind == FunctionKind::Constructor || self.words.has(STARTING)
    }

    /// Whether it steps through the parts of another object, and says when there are no more.
    pub fn iterates(&self) -> bool {
        let has_an_end = matches!(self.signature.result.form, Form::Bool | Form::Pointer(_));
        self.words.has("next pop")
            && has_an_end
            && self.makes().is_some()
            && self.changed().is_some()
    }

    /// Whether it takes a pattern and an address, and nothing else that it reads.
    pub fn is_a_matcher(&self) -> bool {
        let inputs = Vec::from_iter(self.roles.iter().filter(|role| **role != Role::Variable));
        let text = |domain| Role::Bytes(Content::Value(domain), Length::Untold);
        inputs.len() == 2
            && [Domain::Pattern, Domain::Of(Kind::Address)]
                .iter()
                .all(|&it| inputs.contains(&&text(it)))
    }

    /// The type tag of the argument that its name says it reads.
    pub fn tag_read(&self) -> Option<u8> {
        let is_wide = self.signature.own_name.contains("64");
        let tag = |&(words, tag): &(&str, u8)| self.words.has(words).then_some(tag);
        match TAGS.iter().find_map(tag).filter(|_| self.stage().is_none())? {
            b'i' if is_wide => Some(b'h'),
            b'f' if is_wide => Some(b'd'),
            tag => Some(tag),
        }
    }

    /// Its first object, if it may change that.
    pub fn changed(&self) -> Option<(usize, &str)> {
        self.objects().next().filter(|&(index, _)| self.may_change(index))
    }

    fn may_change(&self, index: usize) -> bool {
        self.type_of(index).target().is_some_and(|target| !target.is_const)
    }

    /// `None` unless it helps to build a packet in its first object.
    pub fn stage(&self) -> Option<Stage> {
        let (_, object) = self.changed().filter(|_| self.fills.is_none())?;
        let Self { words, signature, .. } = self;
        let is_fluent = object_in(&signature.result) == Some(object)
            && matches!(signature.result.form, Form::Reference(_))
            && !signature.own_name.starts_with("operator")
            && !words.has(TAKING);
        let adds = words.has(ADDING) || words.has("write") || signature.own_name == "operator<<";
        let has_an_output =
            self.roles.iter().any(|it| matches!(it, Role::Bytes(Content::Buffer, _)));
        let of_a_bundle = words.has("bundle") && !words.has("message msg");
        Some(match () {
            () if has_an_output || self.makes().is_some() || signature.own_name == "operator>>" => {
                return None;
            }
            () if words.has("array") && (adds || is_fluent) => Stage::Adds,
            () if words.has(OPENING) && of_a_bundle => Stage::OpensBundle,
            () if words.has(OPENING) => Stage::OpensMessage,
            () if words.has(CLOSING) && of_a_bundle => Stage::ClosesBundle,
            () if words.has(CLOSING) && !words.has("at is") => Stage::ClosesMessage,
            () if adds || is_fluent => Stage::Adds,
            () => return None,
        })
    }

    fn end_in(&self, other: &Self) -> Option<String> {
        let [own, theirs] = [self, other].map(|it| &it.signature);
        let are_methods = [own, theirs].iter().all(|it| it.kind == FunctionKind::Method);
        if !are_methods || other.roles.len() > 1 || self.roles[0] != other.roles[0] {
            return None;
        }
        let ending = own.own_name.replace("Begin", "End").replace("begin", "end");
        (self.makes().is_some() && ending != own.own_name && ending == theirs.own_name)
            .then_some(ending)
    }

    fn filled_parameter(&self, all: &[Self]) -> Option<usize> {
        let words = &self.words;
        if self.signature.kind == FunctionKind::Constructor || words.has(ADDING) {
            return None;
        }
        let is_handed_out = |&index: &usize| handed_out(self.type_of(index)).is_some();
        if let Some(index) = (0..self.roles.len()).find(is_handed_out) {
            return Some(index);
        }
        let writable = Vec::from_iter(self.objects().filter(|&(index, _)| self.may_change(index)));
        let (&(first, object), &(last, _)) = writable.first().zip(writable.last())?;
        let follows_another = self.objects().any(|(index, _)| index < last);
        // The first of several functions that write begins the packet. A lone one writes its object out.
        let writes_more = |other: &Self| {
            other.words.has("write")
                && !other.takes(Content::Buffer)
                && other.changed().is_some_and(|(_, it)| it == object)
        };
        let begins = words.has(OPENING) || words.has("write") && all.iter().any(writes_more);
        match () {
            () if self.takes(Content::Packet) && !words.has("write send set") => Some(first),
            () if follows_another && words.has(TAKING) => Some(last),
            () if words.has(STARTING)
                && object_in(&self.signature.result).is_none_or(|it| it == object) =>
            {
                Some(first)
            }
            () => (begins && self.takes(Content::Buffer)).then_some(first),
        }
    }
}

/// The name of the object's type, if this is where a pointer to one is put.
pub(super) fn handed_out(of_type: &SourceType) -> Option<&str> {
    let pointer = of_type.target().filter(|it| matches!(it.form, Form::Pointer(_)) && !it.is_const);
    object_in(pointer?)
}
