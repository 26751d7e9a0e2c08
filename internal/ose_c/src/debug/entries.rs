//! The entries of debug information that describe data and functions.

use std::collections::BTreeMap;

use addr2line::gimli::{self, AttributeValue, DwAt, DwTag, Operation};

use super::debug_map::DebugSource;
use super::sections::Reader;
use crate::ObjectFile;

type Unit<'u, 'f> = gimli::UnitRef<'u, Reader<'f>>;
type Raw<'f> = gimli::DebuggingInformationEntry<Reader<'f>>;

/// The C++ libraries keep their types in these namespaces. A case that named one would compile only
/// with that library.
const VERSIONS: [&str; 2] = ["__1", "__cxx11"];

/// By their offsets, as if all that describes the library were one section.
pub(super) type Entries = BTreeMap<usize, Entry>;

#[derive(Debug)]
pub(super) struct Entry {
    pub tag: DwTag,
    pub name: String,
    /// The namespaces and classes around it, each with `::` after it.
    pub scope: String,
    pub symbol: Option<String>,
    pub of_type: Option<usize>,
    /// The declaration that it completes.
    pub declared_by: Option<usize>,
    /// The offset of the unit that it is in.
    pub unit: usize,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub len: Option<usize>,
    pub encoding: Option<gimli::DwAte>,
    /// That of a member, in bits.
    pub bit_offset: usize,
    pub bit_len: Option<usize>,
    /// That of an array's elements.
    pub count: Option<usize>,
    pub address: Option<u64>,
    /// That of an enum's member.
    pub value: Option<i64>,
    pub is_declaration: bool,
    pub is_external: bool,
    /// It is one compiled copy of what another entry describes.
    pub is_a_copy: bool,
    /// It is a private or a protected member.
    pub is_private: bool,
    /// The compiler has added it.
    pub is_artificial: bool,
    pub is_virtual: bool,
}

impl ObjectFile {
    /// `None` if they cannot be read.
    pub(super) fn entries(&self) -> Option<Entries> {
        let mut all = Entries::new();
        for source in self.debug_sources() {
            let base = all.last_key_value().map_or(0, |(last, _)| last + 1);
            let dwarf = source.sections.entries();
            let mut headers = dwarf.units();
            while let Some(header) = headers.next().ok()? {
                let unit = dwarf.unit(header).ok()?;
                add_unit(&mut all, unit.unit_ref(&dwarf), &source, base)?;
            }
        }
        Some(all)
    }
}

/// The entries of its `source` start at the offset `base`.
fn add_unit(
    all: &mut Entries,
    unit: Unit<'_, '_>,
    source: &DebugSource<'_>,
    base: usize,
) -> Option<()> {
    let mut cursor = unit.entries();
    let mut around = Vec::<usize>::new();
    while let Some(raw) = cursor.next_dfs().ok()? {
        let offset = base + raw.offset().to_unit_section_offset(&unit.header).0;
        around.truncate(raw.depth() as usize);
        if raw.tag() == gimli::DW_TAG_imported_declaration {
            continue;
        }
        let mut entry = Entry::of(raw, unit, base);
        entry.address = entry.address.and_then(|address| source.in_library(address));
        entry.unit = around.first().copied().unwrap_or(offset);
        entry.parent = around.last().copied();
        if let Some(parent) = around.last().and_then(|parent| all.get_mut(parent)) {
            parent.children.push(offset);
            entry.is_private |=
                parent.tag == gimli::DW_TAG_class_type && !raw.has_attr(gimli::DW_AT_accessibility);
            if parent.tag == gimli::DW_TAG_namespace || parent.is_an_object() {
                entry.scope = parent.inner_scope();
            }
        }
        all.insert(offset, entry);
        around.push(offset);
    }
    Some(())
}

impl Entry {
    pub fn is_a_class(&self) -> bool {
        matches!(self.tag, gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type)
    }

    pub fn is_an_object(&self) -> bool {
        self.is_a_class() || self.tag == gimli::DW_TAG_union_type
    }

    pub fn defines_a_function(&self) -> bool {
        self.tag == gimli::DW_TAG_subprogram && !self.is_declaration && !self.is_a_copy
    }

    pub fn full_name(&self) -> String {
        format!("{}{}", self.scope, self.name)
    }

    fn inner_scope(&self) -> String {
        match VERSIONS.contains(&&*self.name) {
            true => self.scope.clone(),
            false => format!("{}::", self.full_name()),
        }
    }

    fn of<'f>(raw: &Raw<'f>, unit: Unit<'_, 'f>, base: usize) -> Self {
        let number = |name| Some(raw.attr(name)?.udata_value()? as usize);
        let text =
            |name| Some(unit.attr_string(raw.attr_value(name)?).ok()?.to_string_lossy().into());
        let link = |name: DwAt| match raw.attr_value(name)? {
            AttributeValue::UnitRef(offset) => {
                Some(base + offset.to_unit_section_offset(&unit.header).0)
            }
            AttributeValue::DebugInfoRef(offset) => Some(base + offset.0),
            _ => None,
        };
        let len = number(gimli::DW_AT_byte_size);
        let bit_len = number(gimli::DW_AT_bit_size);
        // The older form counts from the highest bit of the word that holds the field.
        let from_the_top = || (8 * len?).checked_sub(number(gimli::DW_AT_bit_offset)? + bit_len?);
        let bits = number(gimli::DW_AT_data_bit_offset).or_else(from_the_top).unwrap_or(0);
        let upper_bound = || number(gimli::DW_AT_upper_bound)?.checked_add(1);
        Self {
            tag: raw.tag(),
            name: text(gimli::DW_AT_name).unwrap_or_default(),
            scope: String::new(),
            symbol: text(gimli::DW_AT_linkage_name),
            of_type: link(gimli::DW_AT_type),
            declared_by: link(gimli::DW_AT_specification).or(link(gimli::DW_AT_abstract_origin)),
            unit: 0,
            parent: None,
            children: Vec::new(),
            len,
            encoding: match raw.attr_value(gimli::DW_AT_encoding) {
                Some(AttributeValue::Encoding(encoding)) => Some(encoding),
                _ => None,
            },
            bit_offset: 8 * number(gimli::DW_AT_data_member_location).unwrap_or(0) + bits,
            bit_len,
            count: number(gimli::DW_AT_count).or_else(upper_bound),
            address: address_of(raw, unit),
            value: raw
                .attr(gimli::DW_AT_const_value)
                .and_then(|it| it.udata_value().map(u64::cast_signed).or_else(|| it.sdata_value())),
            is_declaration: raw.has_attr(gimli::DW_AT_declaration),
            is_external: raw.has_attr(gimli::DW_AT_external),
            is_a_copy: raw.has_attr(gimli::DW_AT_abstract_origin),
            is_private: matches!(
                raw.attr_value(gimli::DW_AT_accessibility),
                Some(AttributeValue::Accessibility(access)) if access != gimli::DW_ACCESS_public
            ),
            is_artificial: raw.has_attr(gimli::DW_AT_artificial),
            is_virtual: raw.has_attr(gimli::DW_AT_virtuality),
        }
    }
}

/// That of a variable which stays in one place.
fn address_of<'f>(raw: &Raw<'f>, unit: Unit<'_, 'f>) -> Option<u64> {
    let mut operations =
        raw.attr(gimli::DW_AT_location)?.exprloc_value()?.operations(unit.encoding());
    match (operations.next().ok()??, operations.next().ok()?) {
        (Operation::Address { address }, None) => Some(address),
        (Operation::AddressIndex { index }, None) => unit.address(index).ok(),
        _ => None,
    }
}
