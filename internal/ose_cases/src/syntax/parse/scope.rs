//! The names that a clause can see.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

use ose_ctosc::names::{Kind, Resolver};
use ose_ctosc::notation::{Cursor, Parser, SyntaxError, is_reserved};
use ose_ctosc::tree::Item;
use proc_macro2::Span;

use super::Parsed;
use crate::limits::MAX_NAMES;
use crate::syntax::Name;

/// What a case's C is given, and the words of a clause that a name could be taken for.
const TAKEN: [&str; 17] = [
    "packet",
    "packet_size",
    "buffer",
    "buffer_size",
    "bundle_bytes",
    "case_name",
    "null",
    "fixture",
    "file",
    "bare",
    "status",
    "returns",
    "that",
    "written",
    "abort",
    "unchanged",
    "unfinished",
];

#[derive(Default)]
pub(super) struct NameScope {
    of_file: HashMap<String, (Item, Kind)>,
    /// Each has its value if that is the same in every row.
    of_case: Vec<(Name, Option<Item>)>,
    /// The names that the case's notation has asked for.
    used: RefCell<HashSet<String>>,
    /// How much names have added to the values that are kept here.
    added: usize,
    /// The product of the rows of the case's sweeps, as far as it is known.
    pub rows: Option<usize>,
}

impl NameScope {
    fn kind_of(&self, name: &str) -> Option<Kind> {
        let of_case =
            self.of_case.iter().find(|(each, _)| each.text == name).map(|(name, _)| name.kind);
        of_case.or_else(|| Some(self.of_file.get(name)?.1))
    }

    fn value_of(&self, name: &str) -> Option<&Item> {
        match self.of_case.iter().find(|(each, _)| each.text == name) {
            Some((_, value)) => value.as_ref(),
            None => self.of_file.get(name).map(|(value, _)| value),
        }
    }

    /// Runs `parse` with the notation's grammar, which knows these names.
    pub fn notation<T>(&self, parse: impl FnOnce(&mut Parser<'_>) -> T) -> T {
        let kind_of = |name: &str| {
            self.kind_of(name).inspect(|_| _ = self.used.borrow_mut().insert(name.into()))
        };
        parse(&mut Parser::with_names(&kind_of))
    }

    /// What `resolve` gives, or `None` if it needs a value that differs from row to row.
    pub fn if_fixed<T, E: ToString>(
        &mut self,
        span: Span,
        resolve: impl FnOnce(&mut Resolver<'_>) -> Result<T, E>,
    ) -> Parsed<Option<T>> {
        let is_open = Cell::new(false);
        let value_of = |name: &str| {
            let value = self.value_of(name);
            is_open.set(value.is_none());
            value
        };
        let mut resolver = Resolver::new(&value_of, self.added);
        let resolved = resolve(&mut resolver);
        let added = resolver.added();
        let resolved = match resolved {
            Err(_) if is_open.get() => return Ok(None),
            other => other.map_err(|error| SyntaxError::new(span, error.to_string()))?,
        };
        self.added = added;
        Ok(Some(resolved))
    }

    /// Reads a name that is about to be given.
    pub fn new_name(&self, tokens: &mut Cursor) -> Parsed<(String, Span)> {
        let span = tokens.span();
        let name = tokens.word().ok_or_else(|| tokens.error("expected a name"))?;
        let is_plain =
            name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
        if !is_plain {
            return Err(SyntaxError::new(span, "a name has only ASCII letters, digits and _"));
        }
        if is_reserved(&name) || TAKEN.contains(&name.as_str()) {
            return Err(SyntaxError::new(
                span,
                format!("`{name}` has a meaning already; choose another name"),
            ));
        }
        Ok((name, span))
    }

    pub fn add(
        &mut self,
        (text, span): (String, Span),
        kind: Kind,
        value: Option<Item>,
    ) -> Parsed<Name> {
        if self.kind_of(&text).is_some() {
            return Err(SyntaxError::new(span, format!("there is a name `{text}` already")));
        }
        if self.of_case.len() == MAX_NAMES {
            return Err(SyntaxError::new(
                span,
                format!("this case passes the limit of {MAX_NAMES} names"),
            ));
        }
        let name = Name { text, kind };
        self.of_case.push((name.clone(), value));
        Ok(name)
    }

    /// The names given so far stood outside any case.
    pub fn keep_for_the_file(&mut self) {
        let values = self
            .of_case
            .drain(..)
            .filter_map(|(name, value)| Some((name.text, (value?, name.kind))));
        self.of_file.extend(values);
    }

    /// Returns the case's names that no notation has used.
    pub fn leave_case(&mut self) -> Vec<String> {
        self.rows = None;
        let names = self.of_case.drain(..).map(|(name, _)| name.text);
        let used = self.used.take();
        names.filter(|name| !used.contains(name)).collect()
    }

    pub fn into_file_values(self) -> HashMap<String, (Item, Kind)> {
        self.of_file
    }
}
