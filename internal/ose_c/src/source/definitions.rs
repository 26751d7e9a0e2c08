//! The functions and variables of a source, each with its text and its symbols.

use std::collections::BTreeSet;

use super::{Expansion, Item, ItemKind, Listing, Origin, Symbol};
use crate::Token;
use crate::debug::demangled;

/// These only run what the initialisers of variables say, so their code counts for the variables.
const INITIALISERS: [&str; 4] =
    ["_GLOBAL__sub_I", "_GLOBAL__I_", "__static_initialization", "__cxx_global"];

/// The compiler derives these from the names of classes, and from the initialisers.
const DERIVED: [&str; 3] = ["_ZTI", "_ZTS", "_ZGV"];

#[derive(Debug)]
pub struct Definition {
    pub kind: DefinitionKind,
    pub name: String,
    /// What tells it from others of its name.
    pub head: String,
    /// There are none if the compiler has made it up.
    pub pieces: Vec<usize>,
    /// A template has one for each instance, and an inline function that nothing calls has none.
    pub symbols: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum DefinitionKind {
    Function,
    /// A line that names it reads all of it, or it starts as zeros.
    Variable,
    /// It has elements, of which a line that names it may read only some.
    Table,
}

impl Definition {
    /// Those of the source's own files.
    pub fn all_in(expansion: &Expansion, listing: &Listing) -> Vec<Self> {
        let items = expansion.items();
        let functions = Vec::from_iter(items.iter().filter(|it| it.kind == ItemKind::Function));
        let mut all = Vec::from_iter(functions.iter().map(|item| Self::of(item)));
        for (name, symbol) in &listing.symbols {
            let first = symbol.pieces.first().copied();
            if is_derived(name, symbol) || first.is_some_and(|it| !is_own(expansion, it)) {
                continue;
            }
            let around = first.and_then(|first| {
                let index = functions.partition_point(|item| item.pieces.end <= first);
                functions.get(index)?.pieces.contains(&first).then_some(index)
            });
            match around {
                Some(index) => all[index].add_symbol(name),
                None if symbol.is_code => all.push(Self::made_up(name, symbol, expansion)),
                None => all.push(Self::variable(name, symbol, &items, expansion)),
            }
        }
        all
    }

    fn of(Item { name, head, pieces, .. }: &Item) -> Self {
        Self {
            kind: DefinitionKind::Function,
            name: name.clone(),
            head: head.clone(),
            pieces: pieces.clone().collect(),
            symbols: Vec::new(),
        }
    }

    fn add_symbol(&mut self, symbol: &str) {
        if self.name.is_empty() {
            self.name = demangled(symbol);
        }
        self.symbols.push(symbol.into());
    }

    /// A function with no body in the text, such as an implicit constructor.
    fn made_up(name: &str, symbol: &Symbol, expansion: &Expansion) -> Self {
        let own = symbol.pieces.iter().copied().filter(|&piece| is_own(expansion, piece));
        Self {
            kind: DefinitionKind::Function,
            name: demangled(name),
            head: name.into(),
            pieces: Vec::from_iter(BTreeSet::from_iter(own)),
            symbols: vec![name.into()],
        }
    }

    fn variable(name: &str, symbol: &Symbol, items: &[Item], expansion: &Expansion) -> Self {
        let plain = demangled(name);
        let word = plain.rsplit("::").next().unwrap_or_default();
        let declares = |item: &&Item| {
            let mut declarators = item.head.split(' ').take_while(|&token| token != "=");
            item.kind != ItemKind::Function && declarators.any(|token| token == word)
        };
        // One with an initialiser is the definition.
        let item = items
            .iter()
            .filter(declares)
            .min_by_key(|item| (!item.head.contains(['=', '}']), item.head.starts_with("extern ")));
        let pieces = Vec::from_iter(item.into_iter().flat_map(|item| item.pieces.clone()));
        let tokens = || pieces.iter().flat_map(|&piece| expansion.pieces[piece].tokens());
        let has_elements = tokens().any(|token| token == Token::Punct('{'))
            || !symbol.is_blank && tokens().any(|token| token == Token::Punct('['))
            || name.starts_with('.');
        let kind = if has_elements { DefinitionKind::Table } else { DefinitionKind::Variable };
        let name_shown = if plain.is_empty() { name.into() } else { plain.clone() };
        Self { kind, name: name_shown, head: String::new(), pieces, symbols: vec![name.into()] }
    }
}

fn is_own(expansion: &Expansion, piece: usize) -> bool {
    expansion.pieces.get(piece).is_some_and(|piece| piece.origin != Origin::System)
}

fn is_derived(name: &str, symbol: &Symbol) -> bool {
    let initialises = |word: &str| INITIALISERS.iter().any(|part| word.contains(part));
    initialises(name)
        || DERIVED.iter().any(|start| name.starts_with(start))
        || name.starts_with('.') && symbol.words().any(initialises)
}
