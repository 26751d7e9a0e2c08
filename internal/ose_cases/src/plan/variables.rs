//! The names of a case that its C uses as variables.

use std::collections::BTreeSet;

use ose_ctosc::names::{Kind, Scalar};

use super::Plan;
use crate::syntax::Binder;

pub(crate) struct Variable<'a> {
    pub name: &'a str,
    pub kind: Kind,
}

/// How C gets a value.
#[derive(Clone, Copy)]
pub(crate) enum CType {
    Integer(&'static str),
    Real(&'static str),
    /// A `char *`, with the count of its bytes in `NAME_size`.
    Bytes,
}

impl Variable<'_> {
    /// `None` for a kind whose values have no one type.
    pub fn c_type(&self) -> Option<CType> {
        Some(match self.kind {
            Kind::Scalar(Scalar::I32) => CType::Integer("int32_t"),
            Kind::Scalar(Scalar::I64) => CType::Integer("int64_t"),
            Kind::Scalar(Scalar::U8) => CType::Integer("uint8_t"),
            Kind::Scalar(Scalar::U32) => CType::Integer("uint32_t"),
            Kind::Scalar(Scalar::U64) => CType::Integer("uint64_t"),
            Kind::Scalar(Scalar::Char | Scalar::Bool) => CType::Integer("int"),
            Kind::Scalar(Scalar::F32) => CType::Real("float"),
            Kind::Scalar(Scalar::F64) => CType::Real("double"),
            Kind::String
            | Kind::Address
            | Kind::Blob
            | Kind::Message
            | Kind::Bundle
            | Kind::Element => CType::Bytes,
            Kind::Argument | Kind::Arguments | Kind::Elements => return None,
        })
    }
}

impl<'a> Plan<'a> {
    /// Whether the C of any profile mentions `name` or its size.
    pub fn has_in_c(&self, name: &str) -> bool {
        let clauses = self.case.clauses.iter().chain(&self.file.shared);
        let mut words =
            clauses.filter_map(|scoped| scoped.clause.code()).flat_map(|code| code.names());
        words.any(|word| matches!(word.strip_prefix(name), Some("" | "_size")))
    }

    /// Only those that its C mentions, so that any other may be a word of C.
    pub(crate) fn variables(&self) -> Vec<Variable<'a>> {
        let of_case = || self.case.binders.iter().flat_map(Binder::names);
        let find = |text: &str| match of_case().find(|name| name.text == text) {
            Some(name) => Some(Variable { name: &name.text, kind: name.kind }),
            None => self
                .file
                .values
                .get_key_value(text)
                .map(|(name, &(_, kind))| Variable { name, kind }),
        };
        let has_size = |variable: &Variable<'_>| matches!(variable.c_type(), Some(CType::Bytes));
        let mentioned = self.code().flat_map(|code| code.names());
        let found = mentioned.filter_map(|word| {
            find(word).or_else(|| find(word.strip_suffix("_size")?).filter(has_size))
        });
        let names: BTreeSet<_> = found.map(|variable| variable.name).collect();
        names.into_iter().filter_map(find).collect()
    }
}
