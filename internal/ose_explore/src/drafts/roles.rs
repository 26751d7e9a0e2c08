//! What each parameter of a function is to get. Its type decides, and then its name.

use ose_c::debug::{Form, FunctionKind, Parameter, Signature, SourceType};
use ose_ctosc::generate::Domain;
use ose_ctosc::names::Kind;

use super::words::Words;
use crate::targets::offer::{is_a_bundle, may_be_a_bundle};

const LENGTHS: &str = "*len* *size* *bytes sz *sz cap capacity";
const COUNTS: &str = "n count num* max* cnt";
const STRINGS: &str =
    "addr* path pat pattern str string s name text url sym symbol key prefix host* port";
const PACKETS: &str = "msg message packet pkt *buf* data bundle bytes contents ptr raw";
const OUTPUTS: &str = "dest* dst* out* to res result target storage";
const READING: &str = "pars* decod* deserial* unpack* dispatch* process* handle recv receive* from \
    valid* is read* load feed print* dump iter*";
const WRITING: &str =
    "writ* encod* serial* build* make format pack to copy outbound forge new create";
pub(super) const ADDING: &str = "add append push put";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Role {
    /// A pointer to bytes, or a container of them.
    Bytes(Content, Length),
    /// These two go with the bytes at this index.
    LengthOf(usize),
    EndOf(usize),
    /// Those of the arguments that follow.
    TypeTags,
    Number,
    /// A decoder takes one at a time, and is called on each of a packet's.
    EachByte,
    /// A time to wait, a count of what is not passed, or a pointer for the caller's own use.
    Zero,
    /// It is declared for the call, or leads to what is.
    Variable,
    /// One that the library makes, by the name of its type.
    Object(String),
    Image,
    Handler,
    Stream,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Content {
    /// Bytes from anyone.
    Packet,
    /// Room to write in.
    Buffer,
    /// A blob, a string, or a packet that must be valid.
    Value(Domain),
}

/// What a function is told of how far some bytes go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Length {
    Untold,
    /// The number beside them is likely to be their length.
    Guessed,
    Told,
}

struct Caster<'s> {
    signature: &'s Signature,
    /// Those of the function's own name.
    verb: Words,
    /// Those of its scopes and of its first parameter's type too.
    subject: Words,
}

/// One for each parameter.
pub(super) fn roles_of(signature: &Signature, has_images: bool) -> Vec<Role> {
    let first = signature.parameters.first().and_then(|it| object_in(&it.of_type));
    let caster = Caster {
        signature,
        verb: Words::of(&signature.own_name),
        subject: Words::of(&format!("{} {}", signature.name, first.unwrap_or_default())),
    };
    // Where a bundle is a struct, a plain pointer is none, whatever it is called.
    let is_a_struct = |it: &Parameter| is_a_bundle(&it.of_type) && it.of_type.target().is_none();
    let has_structs = signature.parameters.iter().any(is_a_struct);
    let is_an_image = |it| if has_structs { is_a_struct(it) } else { may_be_a_bundle(it) };
    let alone = |it| if has_images && is_an_image(it) { Role::Image } else { by_type(it) };
    let mut roles = Vec::from_iter(signature.parameters.iter().map(alone));
    caster.cast_variadic(&mut roles);
    caster.cast_stream(&mut roles);
    for index in 0..roles.len() {
        if matches!(roles[index], Role::Bytes(..)) {
            roles[index] = caster.cast_bytes(index, &mut roles);
        }
        caster.cast_array(index, &mut roles);
    }
    roles
}

/// The name of the struct, the class or the handle that a value is or leads to.
pub(super) fn object_in(of_type: &SourceType) -> Option<&str> {
    let target = of_type.target().unwrap_or(of_type);
    match target.form {
        Form::Object { .. } => Some(target.own_name()),
        Form::Void if !of_type.names.is_empty() => Some(of_type.own_name()),
        _ => None,
    }
}

/// What any bytes are for is settled later.
fn by_type(Parameter { name, of_type }: &Parameter) -> Role {
    let words = Words::of(name);
    let target = of_type.target().unwrap_or(of_type);
    let is_a_pointer = matches!(of_type.form, Form::Pointer(_));
    let is_writable = of_type.target().is_some_and(|it| !it.is_const);
    let bytes = Role::Bytes(Content::Packet, Length::Untold);
    match (&target.form, object_in(of_type)) {
        // On Apple's arm64 it is an alias of `char *`.
        _ if of_type.names.iter().any(|name| name.contains("va_list")) => Role::Unknown,
        (_, Some(object)) if object.contains("va_list") => Role::Unknown,
        (_, Some("_IO_FILE" | "__sFILE")) => Role::Stream,
        (_, Some(object)) if object.starts_with("std::basic_ostream") => Role::Stream,
        (_, Some(object)) if object.starts_with("std::function<") => Role::Handler,
        (Form::Object { numbers, .. }, _) if !numbers.is_empty() && !is_writable => Role::Variable,
        (_, Some(object)) => Role::Object(object.into()),
        (Form::Function, _) => Role::Handler,
        (Form::Void, _) if words.has("user* ctx context cookie opaque arg priv* closure") => {
            Role::Zero
        }
        (Form::Void | Form::Byte, _) if is_a_pointer => bytes,
        (Form::Bytes, _) if !is_writable => bytes,
        (Form::Other, _) => Role::Unknown,
        _ if of_type.target().is_some() => Role::Variable,
        _ if words.has("*timeout* delay* wait* sleep* ms millis* usec* fd sock*") => Role::Zero,
        _ => Role::Number,
    }
}

impl Caster<'_> {
    fn words(&self, index: usize) -> Words {
        Words::of(&self.signature.parameters[index].name)
    }

    fn cast_variadic(&self, roles: &mut [Role]) {
        let is_text = |index: usize| {
            let target = self.signature.parameters[index].of_type.target();
            target.is_some_and(|it| it.is_const && matches!(it.form, Form::Byte))
        };
        for index in (0..roles.len()).filter(|&index| is_text(index)) {
            let is_before_the_rest = self.signature.is_variadic && index + 1 == roles.len();
            let words = self.words(index);
            if is_before_the_rest && !words.has(STRINGS)
                || words.has("types typespec typetags arguments") && !words.has("ptr")
            {
                roles[index] = Role::TypeTags;
            }
        }
        if let (true, Some(count @ Role::Number)) = (self.signature.is_variadic, roles.last_mut()) {
            *count = Role::Zero;
        }
    }

    fn cast_stream(&self, roles: &mut [Role]) {
        let is_a_byte = |it: &Parameter| matches!(it.of_type.form, Form::Byte);
        if let [Role::Object(_), byte @ Role::Number] | [byte @ Role::Number, Role::Object(_)] =
            roles
            && self.signature.parameters.iter().any(is_a_byte)
            && self.verb.has("decod* process* feed pars* input receive*")
        {
            *byte = Role::EachByte;
        }
    }

    /// A pointer with a name in the plural, and a count after it, gets bytes for so many elements.
    fn cast_array(&self, index: usize, roles: &mut [Role]) {
        let of_type = &self.signature.parameters[index].of_type;
        let (Form::Pointer(element), Some(Role::Number)) = (&of_type.form, roles.get(index + 1))
        else {
            return;
        };
        let is_written = !element.is_const
            && matches!(element.form, Form::Object { is_visible: true, .. })
            && index > 0;
        let [words, count] = [index, index + 1].map(|it| self.words(it));
        if (is_written || roles[index] == Role::Variable && element.is_a_number())
            && words.has("*s array")
            && !words.has("s pos status *ss")
            && count.has("count max* cap capacity num* n")
        {
            let content = if element.is_const {
                Content::Value(Domain::Of(Kind::Blob))
            } else {
                Content::Buffer
            };
            roles[index] = Role::Bytes(content, Length::Told);
            roles[index + 1] = Role::LengthOf(index);
        }
    }

    /// It also casts the parameter that says where the bytes at `index` end.
    fn cast_bytes(&self, index: usize, roles: &mut [Role]) -> Role {
        let parameters = &self.signature.parameters;
        let is_a_container = parameters[index]
            .of_type
            .target()
            .is_none_or(|target| matches!(target.form, Form::Bytes));
        let next = index + 1;
        let is_the_end = matches!(roles.get(next), Some(Role::Bytes(..)))
            && self.words(next).has("end last limit");
        let neighbours = [Some(next), index.checked_sub(1)].into_iter().flatten();
        let mut lengths = neighbours
            .filter(|&other| roles.get(other) == Some(&Role::Number))
            .map(|other| (other, self.as_a_length(other, index)))
            .filter(|&(_, length)| length != Length::Untold);
        let length = match lengths.next() {
            _ if is_a_container => Length::Told,
            _ if is_the_end => {
                roles[next] = Role::EndOf(index);
                Length::Told
            }
            Some((other, length)) => {
                roles[other] = Role::LengthOf(index);
                length
            }
            None => Length::Untold,
        };
        Role::Bytes(self.content(index, length, roles), length)
    }

    fn as_a_length(&self, number: usize, bytes: usize) -> Length {
        let Parameter { name, of_type } = &self.signature.parameters[number];
        let pointer = &self.signature.parameters[bytes];
        let is_writable = pointer.of_type.target().is_some_and(|it| !it.is_const);
        let words = self.words(number);
        let is_a_size = of_type.names.iter().any(|name| name.ends_with("size_t"));
        match () {
            () if !matches!(of_type.form, Form::Integer { .. } | Form::Byte) => Length::Untold,
            () if words.has(LENGTHS) || *name == format!("{}_n", pointer.name) => Length::Told,
            () if is_writable && is_a_size && words.has("n max*") => Length::Guessed,
            () if self.words(bytes).has(STRINGS) || words.has("i idx index *offset pos") => {
                Length::Untold
            }
            () if number > bytes && (is_a_size || words.has(COUNTS) || words.is_empty()) => {
                Length::Guessed
            }
            () => Length::Untold,
        }
    }

    fn content(&self, index: usize, length: Length, roles: &[Role]) -> Content {
        let of_type = &self.signature.parameters[index].of_type;
        let target = of_type.target().unwrap_or(of_type);
        let words = self.words(index);
        let is_a_string_type = target.own_name().contains("string");
        let may_be_text = is_a_string_type || target.own_name() == "char";
        let is_writable = !target.is_const && !matches!(target.form, Form::Bytes);
        let is_a_value = self.verb.has(ADDING) || self.subject.has("blob") || words.has("blob");
        match length {
            _ if is_writable && self.is_written(index, length, roles) => Content::Buffer,
            _ if may_be_text && words.has(STRINGS) => Content::Value(self.text(&words)),
            _ if is_a_string_type && !words.has(PACKETS) => Content::Value(self.text(&words)),
            Length::Untold
                if words.has("msg message packet")
                    || words.has(PACKETS) && !self.subject.has("blob string") =>
            {
                Content::Value(self.valid_packets())
            }
            Length::Untold if may_be_text => Content::Value(self.text(&words)),
            Length::Untold => Content::Buffer,
            _ if may_be_text && self.verb.has("string str match*") && !words.has(PACKETS) => {
                Content::Value(self.text(&words))
            }
            _ if is_a_value => Content::Value(Domain::Of(Kind::Blob)),
            _ => Content::Packet,
        }
    }

    /// Many a decoder lacks a `const`. If nothing tells, a packet serves as a buffer too.
    fn is_written(&self, index: usize, length: Length, roles: &[Role]) -> bool {
        let words = self.words(index);
        let has_more_to_write = roles.iter().enumerate().any(|(other, role)| {
            other != index && matches!(role, Role::Bytes(..) | Role::TypeTags | Role::Image)
        });
        let is_taken_out =
            self.verb.has("get pop read") && index > 0 && words.has("str string *buf*");
        match () {
            () if words.has(OUTPUTS) || is_a_bundle(&self.signature.result) => true,
            () if words.has("src source in input") || self.verb.has(ADDING) && index > 0 => false,
            () if length == Length::Untold => {
                is_taken_out || !words.has(STRINGS) && !words.has("msg message packet data")
            }
            () if has_more_to_write
                || self.signature.is_variadic
                || is_taken_out && self.verb.has("get pop") =>
            {
                true
            }
            () if words.has(STRINGS) && !self.verb.has("pars* match*") => true,
            () if self.verb.has(READING) => false,
            () if self.verb.has(WRITING) => true,
            () if self.subject.has(READING) => false,
            () => {
                self.subject.has(WRITING)
                    || self.verb.has("init* reset")
                    || self.signature.kind == FunctionKind::Constructor
            }
        }
    }

    fn text(&self, words: &Words) -> Domain {
        let is_an_address = words.has("addr* path");
        let is_matched = self.verb.has("*match* pattern") && !is_an_address && !words.has("str");
        match () {
            () if words.has("pat pattern") || is_matched => Domain::Pattern,
            () if is_an_address || self.verb.has("*match*") => Domain::Of(Kind::Address),
            () => Domain::Of(Kind::String),
        }
    }

    /// With no length a function cannot defend itself, so it gets only what it is made for.
    fn valid_packets(&self) -> Domain {
        match () {
            () if self.verb.has("is p") => Domain::Packet,
            () if self.subject.has("bundle") => Domain::Of(Kind::Bundle),
            () => Domain::Of(Kind::Message),
        }
    }
}
