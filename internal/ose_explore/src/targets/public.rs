//! The functions that a library's headers declare for its callers.

use std::path::PathBuf;

use ose_c::source::{Expansion, Item, ItemKind, Origin};

#[derive(Debug, Default)]
pub(crate) struct PublicNames {
    pub all: Vec<PublicName>,
}

#[derive(Debug)]
pub(crate) struct PublicName {
    /// With its scopes.
    pub name: String,
    pub header: PathBuf,
    /// A declaration may be that of a function too, through a type's name or with its own in parentheses.
    pub kind: ItemKind,
}

impl PublicNames {
    pub fn of(headers: &Expansion) -> Self {
        let mut all = Vec::new();
        for Item { kind, name, head, pieces, is_public } in headers.items() {
            let first = &headers.pieces[pieces.start];
            if first.origin != Origin::Header || !is_public || head.starts_with("typedef ") {
                continue;
            }
            let names = if kind == ItemKind::Declaration { declarators(&head) } else { vec![name] };
            let public = |name| PublicName { name, header: first.line.file.clone(), kind };
            all.extend(names.into_iter().map(public));
        }
        Self { all }
    }

    /// A definition may leave out a namespace that it uses.
    pub fn offers(&self, function: &str) -> bool {
        let is_it = |PublicName { name, .. }: &PublicName| {
            name.strip_suffix(function).is_some_and(|it| it.is_empty() || it.ends_with("::"))
        };
        self.all.iter().any(is_it)
    }
}

/// The words of a declaration that may name its variables.
pub(crate) fn declarators(head: &str) -> Vec<String> {
    let words = Vec::from_iter(head.split(' '));
    let named =
        words.windows(2).filter(|pair| ["", ",", "=", "[", "}", ")", "("].contains(&pair[1]));
    named.map(|pair| pair[0].into()).collect()
}
