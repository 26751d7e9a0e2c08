//! The C for each argument that is no object.

use ose_c::debug::{Form, Parameter, SourceType};
use ose_cases::build::IDLE_HANDLER;
use ose_ctosc::generate::Domain;
use ose_ctosc::names::Kind;

use super::callable::Callable;
use super::roles::{Content, Length, Role};
use super::words::Words;
use super::writer::{Oddity, Writer};
use crate::targets::offer::is_a_bundle;

/// The most room in a buffer, in bytes, and in a context, in words. An image needs more.
pub(super) const MOST_ROOM: i32 = 512;
const MOST_ROOM_FOR_AN_IMAGE: i32 = 8192;

/// The length of a buffer that is not the one under test, or whose length the call is not told.
const SPARE_LEN: usize = 4096;

/// A size or an index is at most this, or most inputs would be refused or take long.
const MOST_COUNT: i32 = 256;

/// What no generated pattern has, and a sender may put in one.
const FLAWS: [&str; 12] = ["]", "}", "[", "{", "[]", "{}", "[!]", "[a-]", "[z-a]", ",", "/", "/*"];

/// Bytes that a call gets: the C for their start, and for their length.
#[derive(Clone)]
pub(super) struct Memory {
    start: String,
    len: String,
}

impl Memory {
    fn named(name: &str) -> Self {
        Self { start: name.into(), len: format!("{name}_size") }
    }
}

impl Writer<'_> {
    /// `memory` has that of each parameter which takes bytes.
    pub(super) fn argument(
        &mut self,
        function: &Callable,
        index: usize,
        memory: &[Option<Memory>],
    ) -> String {
        let parameter = &function.signature.parameters[index];
        let of_type = &parameter.of_type;
        let memory_at =
            |index: usize| memory[index].clone().unwrap_or_else(|| Memory::named("packet"));
        let exactly = |text: String| match function.is_overloaded {
            true => cast(of_type, &text),
            false => text,
        };
        match function.roles[index] {
            Role::Bytes(..) => self.bytes(function, of_type, &memory_at(index)),
            Role::LengthOf(bytes) => exactly(match function.type_of(bytes).target() {
                Some(element) if !matches!(element.form, Form::Byte | Form::Void | Form::Bytes) => {
                    format!("({} / sizeof({}))", memory_at(bytes).len, element.spelling)
                }
                _ => memory_at(bytes).len,
            }),
            Role::EndOf(bytes) => {
                let Memory { start, len } = memory_at(bytes);
                cast(of_type, &format!("({start} + {len})"))
            }
            Role::TypeTags => format!("{:?}", self.tags_for(function)),
            Role::Number => exactly(self.number(of_type, &Words::of(&parameter.name))),
            Role::EachByte => {
                let packet = self.given_packet(of_type);
                let at = self.sheet.name("at");
                self.sheet.enter(format!("for (int {at} = 0; {at} < {packet}_size; {at}++)"));
                format!("{packet}[{at}]")
            }
            Role::Zero => exactly("0".into()),
            Role::Variable => {
                let argument = self.variable(of_type);
                self.note_variable(function, index, argument.trim_start_matches('&'));
                argument
            }
            Role::Image => self.image(function, index),
            Role::Handler => self.handler(of_type),
            Role::Stream => self.stream(of_type),
            Role::Object(_) | Role::Unknown => self.left_open(parameter),
        }
    }

    /// The function that is drafted has the first call on the case's buffer.
    pub(super) fn memory(&mut self, function: &Callable, index: usize) -> Option<Memory> {
        let Role::Bytes(content, length) = function.roles[index] else { return None };
        let is_ours = self.is_drafted(function) || !self.drafted.takes(Content::Buffer);
        let name = match content {
            Content::Packet => self.given_packet(function.type_of(index)),
            Content::Buffer if is_ours && !self.sheet.has_clause("given buffer") => {
                self.given_buffer(function, length)
            }
            Content::Buffer => {
                let name = self.sheet.name("spare");
                self.sheet.declarations.push(format!("char {name}[{SPARE_LEN}] = {{0}};"));
                self.terms.has_untold_room |= length == Length::Untold;
                return Some(Memory { len: format!("sizeof {name}"), start: name });
            }
            Content::Value(domain) => match (self.variety.oddity, domain) {
                (Some(Oddity::BrokenPattern), Domain::Pattern) => self.broken_pattern(),
                (Some(Oddity::WildAddress), _) => self.sheet.any(noun_for(domain), Domain::Pattern),
                _ => self.sheet.any(noun_for(domain), domain),
            },
        };
        match (length, content) {
            (Length::Told, _) if self.is_drafted(function) => self.terms.told.push(name.clone()),
            (Length::Untold, Content::Value(domain)) if noun_for(domain) != "input" => {}
            (Length::Untold, _) => self.terms.untold.push(name.clone()),
            (Length::Told | Length::Guessed, _) => {}
        }
        Some(Memory::named(&name))
    }

    fn broken_pattern(&mut self) -> String {
        let [start, end] = ["start", "end"].map(|name| self.sheet.any(name, Domain::Pattern));
        let [flaw, pattern] = ["flaw", "pattern"].map(|name| self.sheet.name(name));
        let clauses = [
            format!("for {flaw} in {FLAWS:?}"),
            format!("let {pattern} = concat({start}, {flaw}, {end})"),
        ];
        self.sheet.clauses.splice(..0, clauses);
        pattern
    }

    fn given_packet(&mut self, of_type: &SourceType) -> String {
        if !self.sheet.has_clause("given packet") {
            let input = self.sheet.any("input", Domain::Bytes);
            self.sheet.clauses.push(format!("given packet {input}"));
        }
        let is_writable = of_type.target().is_some_and(|target| !target.is_const);
        if is_writable && !self.sheet.has_clause("may change packet") {
            self.sheet.clauses.push("may change packet".into());
        }
        "packet".into()
    }

    fn given_buffer(&mut self, function: &Callable, length: Length) -> String {
        let is_for_an_image = is_a_bundle(&function.signature.result);
        let len = match length {
            Length::Untold => SPARE_LEN.to_string(),
            _ if is_for_an_image => self.sheet.any_room(MOST_ROOM_FOR_AN_IMAGE),
            _ => self.sheet.any_room(MOST_ROOM),
        };
        self.sheet.clauses.push(format!("given buffer {len}"));
        if is_for_an_image {
            self.sheet.statement("memset(buffer, 0, buffer_size)");
        }
        "buffer".into()
    }

    fn bytes(
        &mut self,
        function: &Callable,
        of_type: &SourceType,
        Memory { start, len }: &Memory,
    ) -> String {
        let target = of_type.target().unwrap_or(of_type);
        let is_plain = matches!(target.form, Form::Void) || target.own_name() == "char";
        if !matches!(target.form, Form::Bytes) {
            return if is_plain && !function.is_overloaded {
                start.clone()
            } else {
                cast(of_type, start)
            };
        }
        let name = self.sheet.name("bytes");
        let arguments = match target.own_name().contains("vector") {
            true => format!("{start}, {start} + {len}"),
            false => format!("({}::value_type *){start}, {len}", target.spelling),
        };
        self.sheet.statement(format!("{}({arguments})", target.declaring(&name)));
        self.passing(&name, false, of_type)
    }

    pub(super) fn number(&mut self, of_type: &SourceType, words: &Words) -> String {
        let is_a_count = words.has("*len* *size* n count num* max* cap* index idx *offset pos amt")
            || of_type.names.iter().any(|name| name.ends_with("size_t"));
        let any_int = Domain::Of(Kind::INT);
        match &of_type.form {
            Form::Bool => self.sheet.any("flag", Domain::Ints(0, 1)),
            Form::Byte => self.sheet.any("byte", Domain::Ints(0, 255)),
            Form::Float => self.sheet.any("real", Domain::Of(Kind::FLOAT)),
            Form::Enum(values) => cast(of_type, &self.one_of(values)),
            _ if is_a_count => self.sheet.any("count", Domain::Ints(0, MOST_COUNT)),
            Form::Integer { len: 8.. } => {
                let [high, low] = ["high", "low"].map(|half| self.sheet.any(half, any_int));
                format!("((uint64_t){high} << 32 | (uint32_t){low})")
            }
            _ => self.sheet.any("number", any_int),
        }
    }

    fn one_of(&mut self, values: &[i64]) -> String {
        let values = Vec::from_iter(values.iter().map(|&value| (value as i32).to_string()));
        if values.is_empty() {
            return self.sheet.any("number", Domain::Of(Kind::INT));
        }
        let name = self.sheet.name("choice");
        self.sheet.clauses.insert(0, format!("for {name} in [{}]", values.join(", ")));
        name
    }

    /// The variable `name` may be where the call puts its status, or where it finds the buffer's size.
    fn note_variable(&mut self, function: &Callable, index: usize, name: &str) {
        let Parameter { name: own, of_type } = &function.signature.parameters[index];
        let words = Words::of(own);
        let before = index.checked_sub(1).map(|it| &function.roles[it]);
        if !of_type.target().is_some_and(|it| it.is_a_number() && !it.is_const) {
            return;
        }
        if words.has("err* status result rc") {
            self.status = Some(format!("{name} == 0"));
        } else if words.has("ok valid success") {
            self.status = Some(name.into());
        } else if before == Some(&Role::Bytes(Content::Buffer, Length::Untold))
            && words.has("*len* *size* cap*")
        {
            self.sheet.statement(format!("{name} = {SPARE_LEN}"));
        }
    }

    /// What the call only reads has generated values. What it may write starts as zeros.
    fn variable(&mut self, of_type: &SourceType) -> String {
        let target = of_type.target().unwrap_or(of_type);
        let is_read = target.is_const || of_type.target().is_none();
        let numbers = match &target.form {
            Form::Object { numbers, .. } if is_read => &numbers[..],
            _ if is_read && target.is_a_number() => std::slice::from_ref(target),
            _ => {
                let name = self.zeroed(target, "out");
                return self.passing(&name, false, of_type);
            }
        };
        let values = numbers.iter().map(|it| cast(it, &self.number(it, &Words::default())));
        let values = Vec::from_iter(values).join(", ");
        let name = self.sheet.name("value");
        self.sheet.statement(format!("{} = {{{values}}}", target.declaring(&name)));
        self.passing(&name, false, of_type)
    }

    fn handler(&mut self, of_type: &SourceType) -> String {
        self.terms.hides_results = true;
        match of_type.target().unwrap_or(of_type).form {
            Form::Function => cast(of_type, IDLE_HANDLER),
            _ => "[](auto &&...) {}".into(),
        }
    }

    /// An object may do nothing until its members have handlers to call.
    pub(super) fn set_handlers(&mut self, object: &str, of_type: &SourceType) {
        let Form::Object { handlers, .. } = &of_type.form else { return };
        for member in handlers.iter().map(|name| format!("{object}.{name}")) {
            self.terms.hides_results = true;
            self.sheet.statement(format!(
                "if (!{member}) {member} = (__typeof__({member})){IDLE_HANDLER}"
            ));
        }
    }

    fn stream(&mut self, of_type: &SourceType) -> String {
        if !of_type.target().unwrap_or(of_type).own_name().starts_with("std::") {
            return "stdout".into();
        }
        let name = self.sheet.name("printed");
        self.sheet.statement(format!("std::ostringstream {name}"));
        self.passing(&name, false, of_type)
    }

    /// What follows the type tags of a variadic function, each with a comma in front.
    pub(super) fn tagged_values(&mut self, tags: &str) -> String {
        let any_int = Domain::Of(Kind::INT);
        let mut value = |tag| match tag {
            'i' => format!(", {}", self.sheet.any("number", any_int)),
            'f' | 'd' => format!(", {}", self.sheet.any("real", Domain::Of(Kind::FLOAT))),
            's' => format!(", {}", self.sheet.any("text", Domain::Of(Kind::String))),
            'h' | 't' => {
                let [high, low] = ["high", "low"].map(|half| self.sheet.any(half, any_int));
                format!(", (uint64_t){high} << 32 | (uint32_t){low}")
            }
            'b' => {
                let data = self.sheet.any("data", Domain::Of(Kind::Blob));
                format!(", {data}_size, {data}")
            }
            'm' => ", \"\\1\\2\\3\\4\"".into(),
            _ => String::new(),
        };
        tags.chars().map(&mut value).collect()
    }
}

fn noun_for(domain: Domain) -> &'static str {
    match domain {
        Domain::Pattern => "pattern",
        Domain::Of(Kind::Address) => "address",
        Domain::Of(Kind::String) => "text",
        Domain::Of(Kind::Blob) => "data",
        _ => "input",
    }
}

/// C++ has no `_Bool`, and needs no cast to make one.
fn cast(of_type: &SourceType, text: &str) -> String {
    match of_type.form {
        Form::Bool => format!("({text} != 0)"),
        _ => format!("({}){text}", of_type.spelling),
    }
}
