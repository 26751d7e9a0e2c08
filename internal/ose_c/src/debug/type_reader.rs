//! From the entries of debug information to types.

use std::collections::HashMap;

use addr2line::gimli;

use super::entries::{Entries, Entry};
use super::types::{Member, SequenceEnd, Shape, Type, TypeId, Types, Variable};
use crate::ObjectFile;

/// The members of a sequence in GCC's and in Clang's C++ library: its start, and its end or its count.
const SEQUENCES: [[&str; 2]; 7] = [
    ["_M_start", "_M_finish"],
    ["_M_p", "_M_string_length"],
    ["_M_str", "_M_len"],
    ["_M_ptr", "_M_extent_value"],
    ["_M_array", "_M_len"],
    ["__begin_", "__end_"],
    ["__data_", "__size_"],
];

pub(super) struct TypeReader<'e> {
    entries: &'e Entries,
    /// One source may define a struct that another only declares.
    definitions: HashMap<String, usize>,
    known: HashMap<usize, TypeId>,
    pub types: Types,
}

impl ObjectFile {
    /// The variables called `marker`, and the globals that are wanted and not constant, with all
    /// the types that they lead to. `is_wanted` gets a name, and whether other sources can use it.
    pub fn types(&self, marker: &str, is_wanted: impl Fn(&str, bool) -> bool) -> Types {
        let entries = self.entries().unwrap_or_default();
        let mut reader = TypeReader::new(&entries);
        for entry in entries.values().filter(|it| it.tag == gimli::DW_TAG_variable) {
            let declared = entry.declared_by.and_then(|it| entries.get(&it)).unwrap_or(entry);
            let of_type = entry.of_type.or(declared.of_type);
            let is_a_global = is_wanted(&declared.name, declared.is_external);
            // One with neither is on a stack.
            if entry.is_declaration
                || entry.address.is_none() && !declared.is_external
                || declared.name != marker && (!is_a_global || reader.is_constant(of_type))
            {
                continue;
            }
            let symbol =
                entry.symbol.as_ref().or(declared.symbol.as_ref()).unwrap_or(&declared.name);
            let variable = Variable {
                name: declared.full_name(),
                symbol: symbol.clone(),
                address: entry.address,
                of_type: reader.read(of_type, &declared.name),
            };
            reader.types.variables.push(variable);
        }
        reader.types
    }
}

impl<'e> TypeReader<'e> {
    pub fn new(entries: &'e Entries) -> Self {
        let defined = entries.iter().filter(|(_, it)| it.is_a_class() && !it.is_declaration);
        let mut reader = Self {
            entries,
            definitions: defined.map(|(&offset, entry)| (entry.full_name(), offset)).collect(),
            known: HashMap::new(),
            types: Types::default(),
        };
        reader.add(0, Shape::Unknown);
        reader
    }

    fn add(&mut self, len: usize, shape: Shape) -> TypeId {
        self.types.all.push(Type { len, shape });
        TypeId(self.types.all.len() - 1)
    }

    fn is_constant(&self, offset: Option<usize>) -> bool {
        offset.and_then(|it| self.entries.get(&it)).is_some_and(|entry| match entry.tag {
            gimli::DW_TAG_array_type | gimli::DW_TAG_typedef => self.is_constant(entry.of_type),
            tag => tag == gimli::DW_TAG_const_type,
        })
    }

    /// Past every alias and qualifier, with the last name that it had on the way.
    fn bare(&self, offset: Option<usize>, name: &str) -> Option<(usize, String)> {
        let entry = self.entries.get(&offset?)?;
        match entry.tag {
            gimli::DW_TAG_typedef => self.bare(entry.of_type, &entry.full_name()),
            gimli::DW_TAG_const_type
            | gimli::DW_TAG_volatile_type
            | gimli::DW_TAG_restrict_type
            | gimli::DW_TAG_atomic_type => self.bare(entry.of_type, name),
            _ if entry.name.is_empty() => Some((offset?, name.into())),
            _ if entry.is_declaration => {
                Some((*self.definitions.get(&entry.full_name())?, entry.full_name()))
            }
            _ => Some((offset?, entry.full_name())),
        }
    }

    /// A struct with no name of its own gets `name`.
    pub fn read(&mut self, offset: Option<usize>, name: &str) -> TypeId {
        let Some((offset, name)) = self.bare(offset, name) else { return TypeId::UNKNOWN };
        if let Some(&known) = self.known.get(&offset) {
            return known;
        }
        let entry = &self.entries[&offset];
        if entry.tag == gimli::DW_TAG_array_type {
            return self.array(entry, &name);
        }
        // It is known before its members are, which may point back to it.
        let id = self.add(entry.len.unwrap_or(0), Shape::Unknown);
        self.known.insert(offset, id);
        self.types.all[id.0].shape = match entry.tag {
            gimli::DW_TAG_base_type => number(entry),
            gimli::DW_TAG_enumeration_type => Shape::Integer { is_signed: entry.len >= Some(4) },
            gimli::DW_TAG_subroutine_type => Shape::Function,
            gimli::DW_TAG_pointer_type
            | gimli::DW_TAG_reference_type
            | gimli::DW_TAG_rvalue_reference_type => {
                self.types.all[id.0].len = size_of::<usize>();
                Shape::Pointer(self.read(entry.of_type, &name))
            }
            _ if entry.is_a_class() => {
                self.container(entry).unwrap_or_else(|| self.class(entry, name))
            }
            _ => Shape::Unknown,
        };
        id
    }

    fn array(&mut self, entry: &Entry, name: &str) -> TypeId {
        let mut element = self.read(entry.of_type, name);
        for dimension in entry.children.iter().rev() {
            let count = self.entries[dimension].count.unwrap_or(0);
            element =
                self.add(count.saturating_mul(self.types[element].len), Shape::Array(element));
        }
        element
    }

    pub fn fields(&self, class: &'e Entry) -> impl Iterator<Item = &'e Entry> + use<'e> {
        let entries = self.entries;
        let is_a_field = |it: &&Entry| {
            matches!(it.tag, gimli::DW_TAG_member | gimli::DW_TAG_inheritance) && !it.is_declaration
        };
        class.children.iter().map(move |child| &entries[child]).filter(is_a_field)
    }

    fn class(&mut self, entry: &'e Entry, name: String) -> Shape {
        // The nodes of the C++ library's lists and maps are known only by their base.
        let mut has_more = name.starts_with("std::") && entry.name.starts_with('_');
        let mut members = Vec::new();
        for field in self.fields(entry) {
            if field.is_artificial || field.is_virtual {
                has_more = true;
                continue;
            }
            let of_type = self.read(field.of_type, &format!("{name}.{}", field.name));
            has_more |= field.tag == gimli::DW_TAG_inheritance
                && matches!(self.types[of_type].shape, Shape::Struct { has_more: true, .. });
            let Entry { bit_offset, bit_len, .. } = *field;
            members.push(Member { name: field.name.clone(), of_type, bit_offset, bit_len });
        }
        members.extend(self.written_part(entry));
        Shape::Struct { name, members, has_more }
    }

    /// What has been written to a stream's buffer lies past the end that its string knows of.
    fn written_part(&mut self, class: &'e Entry) -> Option<Member> {
        let [start, end] = [["_M_out_beg", "__bout_"], ["_M_out_cur", "__nout_"]]
            .map(|names| self.fields(class).find(|it| names.contains(&&*it.name)));
        let shape = self.sequence((start?.bit_offset / 8, start?), (end?.bit_offset / 8, end?))?;
        let of_type = self.add(class.len?, shape);
        Some(Member { name: "str()".into(), of_type, bit_offset: 0, bit_len: None })
    }

    fn container(&mut self, entry: &'e Entry) -> Option<Shape> {
        let template = entry.scope.starts_with("std::").then_some(entry.name.split('<').next()?)?;
        if template == "optional" {
            let (flag, _) = self.find(entry, "_M_engaged").or(self.find(entry, "__engaged_"))?;
            let (_, value) = self.find(entry, "_M_value").or(self.find(entry, "__val_"))?;
            return Some(Shape::Optional { value: self.read(value.of_type, ""), flag });
        }
        if !["vector", "basic_string", "basic_string_view", "span", "initializer_list"]
            .contains(&template)
        {
            return None;
        }
        let (start, end) = SEQUENCES
            .iter()
            .find_map(|[start, end]| self.find(entry, start).zip(self.find(entry, end)))?;
        match self.sequence(start, end)? {
            Shape::Sequence { element, start, .. } if self.find(entry, "__s").is_some() => {
                Some(Shape::Sequence { element, start, end: SequenceEnd::CountUnlessShort(end.0) })
            }
            shape => Some(shape),
        }
    }

    /// By the members that say where it starts and ends, each with its offset.
    fn sequence(
        &mut self,
        (start, first): (usize, &Entry),
        (end, last): (usize, &Entry),
    ) -> Option<Shape> {
        let [first, last] = [first, last].map(|member| self.read(member.of_type, ""));
        let Shape::Pointer(element) = self.types[first].shape else { return None };
        let end = match self.types[last].shape {
            Shape::Pointer(_) => SequenceEnd::Pointer(end),
            _ => SequenceEnd::Count(end),
        };
        Some(Shape::Sequence { element, start, end })
    }

    /// The member `name` at any depth, with its offset.
    fn find(&self, class: &'e Entry, name: &str) -> Option<(usize, &'e Entry)> {
        self.fields(class).find_map(|field| {
            let (offset, found) = match field.name == name {
                true => (0, field),
                false => self.find(&self.entries[&self.bare(field.of_type, "")?.0], name)?,
            };
            Some((field.bit_offset / 8 + offset, found))
        })
    }
}

fn number(entry: &Entry) -> Shape {
    match entry.encoding {
        Some(gimli::DW_ATE_signed_char) => Shape::Byte { is_signed: true },
        Some(gimli::DW_ATE_unsigned_char) => Shape::Byte { is_signed: false },
        Some(gimli::DW_ATE_signed) => Shape::Integer { is_signed: true },
        Some(gimli::DW_ATE_unsigned | gimli::DW_ATE_boolean | gimli::DW_ATE_UTF) => {
            Shape::Integer { is_signed: false }
        }
        Some(gimli::DW_ATE_float) => Shape::Float,
        _ => Shape::Unknown,
    }
}
