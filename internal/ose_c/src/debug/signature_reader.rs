//! From the entries of debug information to signatures.

use std::collections::{BTreeMap, HashSet};

use addr2line::gimli;

use super::entries::{Entries, Entry};
use super::signatures::{Form, FunctionKind, Parameter, Signature, SourceType};
use super::type_reader::TypeReader;
use super::types::Shape;
use crate::ObjectFile;

struct SignatureReader<'e> {
    entries: &'e Entries,
    types: TypeReader<'e>,
    /// The unit that was compiled from the headers alone.
    unit_of_headers: Option<usize>,
    /// The structs, classes and unions that this defines.
    visible: HashSet<String>,
}

impl ObjectFile {
    /// Those of the functions that a caller outside the library could name, in the order of their
    /// names. The unit with the variable `marker` has the headers, and their inline functions.
    pub fn signatures(&self, marker: &str) -> Vec<Signature> {
        let entries = self.entries().unwrap_or_default();
        let mut reader = SignatureReader::new(&entries, marker);
        let mut all = BTreeMap::new();
        // The headers have the names that a caller knows, so their unit has the last word.
        let mut functions = Vec::from_iter(entries.values().filter(|it| it.defines_a_function()));
        functions.sort_by_key(|function| Some(function.unit) == reader.unit_of_headers);
        for function in functions {
            if let Some(signature) = reader.signature(function) {
                all.insert(signature.with_types(), signature);
            }
        }
        all.into_values().collect()
    }
}

impl<'e> SignatureReader<'e> {
    fn new(entries: &'e Entries, marker: &str) -> Self {
        let unit_of_headers = entries.values().find(|it| it.name == marker).map(|it| it.unit);
        let is_defined = |entry: &Entry| entry.is_an_object() && !entry.is_declaration;
        let name_of_object = |entry: &Entry| {
            let is_an_alias = entry.tag == gimli::DW_TAG_typedef;
            let object = if is_an_alias { entries.get(&entry.of_type?)? } else { entry };
            is_defined(object).then(|| entry.full_name())
        };
        let own = entries.values().filter(|it| Some(it.unit) == unit_of_headers);
        let visible = own.filter_map(name_of_object).collect();
        Self { entries, types: TypeReader::new(entries), unit_of_headers, visible }
    }

    /// `None` for one that is private, or that only the compiler calls.
    fn signature(&mut self, definition: &'e Entry) -> Option<Signature> {
        let entries = self.entries;
        let declared = definition.declared_by.and_then(|it| entries.get(&it)).unwrap_or(definition);
        let class_offset = declared.parent.filter(|parent| entries[parent].is_an_object());
        let is_reachable = declared.is_external || Some(definition.unit) == self.unit_of_headers;
        if !is_reachable
            || declared.is_private
            || declared.is_artificial
            || declared.name.starts_with('~')
            || is_the_systems(&declared.scope)
        {
            return None;
        }
        let (has_object, mut parameters) = self.parameters(definition);
        let kind = match class_offset.map(|it| &entries[&it]) {
            None => FunctionKind::Free,
            Some(class) if class.name == declared.name => FunctionKind::Constructor,
            Some(_) if has_object => FunctionKind::Method,
            Some(_) => FunctionKind::Static,
        };
        let mut result = self.source_type(definition.of_type.or(declared.of_type));
        if kind == FunctionKind::Constructor {
            result = self.source_type(class_offset);
            parameters.drain(..usize::from(has_object));
        }
        let symbol = definition.symbol.as_ref().or(declared.symbol.as_ref());
        Some(Signature {
            name: declared.full_name(),
            own_name: declared.name.clone(),
            symbol: symbol.unwrap_or(&declared.name).clone(),
            kind,
            result,
            parameters,
            is_variadic: self.children(definition, gimli::DW_TAG_unspecified_parameters).count()
                > 0,
        })
    }

    fn children(
        &self,
        entry: &'e Entry,
        tag: gimli::DwTag,
    ) -> impl Iterator<Item = &'e Entry> + use<'e> {
        let entries = self.entries;
        entry.children.iter().map(move |child| &entries[child]).filter(move |it| it.tag == tag)
    }

    /// Whether the first is the object of a method, and all that the source has besides.
    fn parameters(&mut self, function: &'e Entry) -> (bool, Vec<Parameter>) {
        let mut has_object = false;
        let mut all = Vec::new();
        for (index, entry) in self.children(function, gimli::DW_TAG_formal_parameter).enumerate() {
            let mut of_type = self.source_type(entry.of_type);
            match (entry.is_artificial, index, of_type.target().cloned()) {
                (false, ..) => {}
                (true, 0, Some(object)) => {
                    has_object = true;
                    of_type = leading_to(object, "&", Form::Reference);
                }
                (true, ..) => continue,
            }
            all.push(Parameter { name: entry.name.clone(), of_type });
        }
        (has_object, all)
    }

    fn source_type(&mut self, offset: Option<usize>) -> SourceType {
        let Some(entry) = offset.and_then(|it| self.entries.get(&it)) else {
            return unnamed("void".into(), Form::Void);
        };
        match entry.tag {
            gimli::DW_TAG_const_type => {
                SourceType { is_const: true, ..self.source_type(entry.of_type) }
            }
            gimli::DW_TAG_volatile_type | gimli::DW_TAG_restrict_type => {
                self.source_type(entry.of_type)
            }
            gimli::DW_TAG_typedef => self.alias(entry),
            gimli::DW_TAG_pointer_type => {
                leading_to(self.source_type(entry.of_type), "*", Form::Pointer)
            }
            gimli::DW_TAG_reference_type => {
                leading_to(self.source_type(entry.of_type), "&", Form::Reference)
            }
            gimli::DW_TAG_rvalue_reference_type => {
                leading_to(self.source_type(entry.of_type), "&&", |_| Form::Other)
            }
            gimli::DW_TAG_subroutine_type => {
                let parameters = self.parameters(entry).1.into_iter();
                let list = Vec::from_iter(parameters.map(|it| it.of_type.spelling)).join(", ");
                let result = self.source_type(entry.of_type);
                unnamed(result.declaring(&format!("(*)({list})")), Form::Function)
            }
            _ => self.named(offset, entry),
        }
    }

    fn alias(&mut self, entry: &'e Entry) -> SourceType {
        let mut aliased = self.source_type(entry.of_type);
        aliased.spelling = entry.full_name();
        // A struct with no name of its own is known by its first alias.
        if let (Form::Object { is_visible, .. }, []) = (&mut aliased.form, &aliased.names[..]) {
            *is_visible = self.visible.contains(&aliased.spelling);
        }
        aliased.names.insert(0, entry.full_name());
        aliased
    }

    fn named(&mut self, offset: Option<usize>, entry: &'e Entry) -> SourceType {
        let name = entry.full_name();
        let keyword = match entry.tag {
            _ if !entry.scope.is_empty() => "",
            gimli::DW_TAG_structure_type => "struct ",
            gimli::DW_TAG_union_type => "union ",
            gimli::DW_TAG_enumeration_type => "enum ",
            _ => "",
        };
        SourceType {
            spelling: format!("{keyword}{name}"),
            form: self.form(offset, entry),
            names: Vec::from_iter((!entry.name.is_empty()).then_some(name)),
            is_const: false,
        }
    }

    fn form(&mut self, offset: Option<usize>, entry: &'e Entry) -> Form {
        if entry.tag == gimli::DW_TAG_enumeration_type {
            let members = self.children(entry, gimli::DW_TAG_enumerator);
            return Form::Enum(members.filter_map(|member| member.value).collect());
        }
        let id = self.types.read(offset, "");
        let types = &self.types.types;
        match types[id].shape {
            _ if entry.encoding == Some(gimli::DW_ATE_boolean) => Form::Bool,
            Shape::Byte { .. } => Form::Byte,
            Shape::Integer { .. } => Form::Integer { len: types[id].len },
            Shape::Float => Form::Float,
            Shape::Sequence { element, .. } if types[element].len == 1 => Form::Bytes,
            _ if entry.is_an_object() => Form::Object {
                is_visible: self.visible.contains(&entry.full_name()),
                numbers: self.numbers(entry).unwrap_or_default(),
                handlers: self.handlers(entry),
            },
            _ => Form::Other,
        }
    }

    fn handlers(&mut self, object: &'e Entry) -> Vec<String> {
        let fields = self.types.fields(object).filter(|it| !it.is_private && !it.is_artificial);
        let points_to_code = |field: &&Entry| {
            let id = self.types.read(field.of_type, "");
            let types = &self.types.types;
            matches!(types[id].shape, Shape::Pointer(to) if matches!(types[to].shape, Shape::Function))
        };
        fields.filter(points_to_code).map(|field| field.name.clone()).collect()
    }

    /// `None` unless `object` is only numbers, which anyone may set.
    fn numbers(&mut self, object: &'e Entry) -> Option<Vec<SourceType>> {
        let most = if object.tag == gimli::DW_TAG_union_type { 1 } else { usize::MAX };
        if self.children(object, gimli::DW_TAG_subprogram).next().is_some() {
            return None;
        }
        let mut numbers = Vec::new();
        for field in self.types.fields(object).take(most) {
            let id = self.types.read(field.of_type, "");
            let is_a_number = matches!(
                self.types.types[id].shape,
                Shape::Byte { .. } | Shape::Integer { .. } | Shape::Float
            );
            numbers
                .push((is_a_number && !field.is_private).then(|| self.source_type(field.of_type))?);
        }
        Some(numbers)
    }
}

fn unnamed(spelling: String, form: Form) -> SourceType {
    SourceType { spelling, names: Vec::new(), is_const: false, form }
}

/// A pointer or a reference.
fn leading_to(target: SourceType, sign: &str, form: fn(Box<SourceType>) -> Form) -> SourceType {
    let spelling = match (&target.form, target.is_const) {
        _ if target.own_name().ends_with("__va_list_tag") => "va_list".into(),
        (Form::Function, _) if target.names.is_empty() => target.spelling.clone(),
        (Form::Pointer(_), true) if target.names.is_empty() => {
            target.declaring(&format!("const {sign}"))
        }
        (_, true) => format!("const {}", target.declaring(sign)),
        (_, false) => target.declaring(sign),
    };
    unnamed(spelling, form(target.into()))
}

/// The C++ library has thousands of inline functions.
fn is_the_systems(scope: &str) -> bool {
    scope.starts_with("std::") || scope.starts_with("__")
}
