//! What objects hold, section by section. They have a section for each function and variable.

use std::collections::{BTreeSet, HashMap, HashSet};

use object::{BinaryFormat, Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind};

use super::demangled;
use crate::object_file::unreadable;
use crate::{Error, ObjectFile};

/// A section of the object with this index, or a symbol that one of them defines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Node {
    Section(usize, usize),
    Symbol(String),
}

/// Which functions and variables name which.
#[derive(Debug, Default)]
pub struct References {
    /// For each, those that name it.
    users: HashMap<Node, Vec<Node>>,
    /// Each function and variable, by its name in the source.
    symbols: Vec<(String, Node)>,
    /// The symbols that one object defines for all.
    exported: HashSet<String>,
    /// The lists of constructors, whose work any later call may depend on.
    constructors: Vec<Node>,
}

impl References {
    /// `None` if the objects' format does not keep functions apart.
    pub fn of(objects: &[ObjectFile]) -> Result<Option<Self>, Error> {
        let mut all = Self::default();
        for (index, object) in objects.iter().enumerate() {
            let file = object.parse()?;
            if file.format() != BinaryFormat::Elf {
                return Ok(None);
            }
            let node = |section: object::SectionIndex| Node::Section(index, section.0);
            for symbol in file.symbols().filter(ObjectSymbol::is_global) {
                if let (Some(section), Ok(name)) = (symbol.section_index(), symbol.name()) {
                    all.users.entry(node(section)).or_default().push(Node::Symbol(name.into()));
                    all.exported.insert(name.into());
                }
            }
            all.symbols.extend(file.symbols().filter_map(|symbol| {
                Some((demangled(symbol.name().ok()?), node(symbol.section_index()?)))
            }));
            for section in file.sections() {
                if section
                    .name()
                    .is_ok_and(|name| name.starts_with(".init_array") || name.starts_with(".ctors"))
                {
                    all.constructors.push(node(section.index()));
                }
                for (_, relocation) in section.relocations() {
                    let RelocationTarget::Symbol(symbol) = relocation.target() else { continue };
                    let symbol = file.symbol_by_index(symbol).map_err(unreadable)?;
                    let local = symbol.section_index().filter(|_| !symbol.is_global()).map(node);
                    let used = local
                        .unwrap_or_else(|| Node::Symbol(symbol.name().unwrap_or_default().into()));
                    all.users.entry(used).or_default().push(node(section.index()));
                }
            }
        }
        all.forget_the_sanitizers_constructors();
        Ok(Some(all))
    }

    /// They name every variable, and so every function in a table, but they call none.
    fn forget_the_sanitizers_constructors(&mut self) {
        let start = Node::Symbol("__asan_init".into());
        for constructor in self.users.remove(&start).unwrap_or_default() {
            self.users.remove(&constructor);
        }
    }

    /// The functions and variables that can lead to one of `targets`, those included. `None` if a constructor can.
    pub fn leading_to(&self, targets: &HashSet<&str>) -> Option<HashSet<&str>> {
        let start = self.symbols.iter().filter(|(name, _)| targets.contains(name.as_str()));
        let reached = self.users_of(start.map(|(_, node)| node).collect());
        let is_of_a_constructor = self.constructors.iter().any(|node| reached.contains(node));
        (!is_of_a_constructor).then(|| self.names_of(&reached))
    }

    /// Those that can lead to a symbol which no object defines, and which `is_wanted`.
    pub fn leading_outside(&self, is_wanted: impl Fn(&str) -> bool) -> HashSet<&str> {
        let is_outside = |node: &&Node| matches!(node, Node::Symbol(name) if !self.exported.contains(name) && is_wanted(name));
        self.names_of(&self.users_of(self.users.keys().filter(is_outside).collect()))
    }

    fn users_of<'s>(&'s self, mut open: Vec<&'s Node>) -> HashSet<&'s Node> {
        let mut reached = HashSet::new();
        while let Some(node) = open.pop() {
            open.extend(
                reached.insert(node).then(|| self.users.get(node)).flatten().into_iter().flatten(),
            );
        }
        reached
    }

    fn names_of(&self, nodes: &HashSet<&Node>) -> HashSet<&str> {
        let symbols = self.symbols.iter().filter(|(_, node)| nodes.contains(node));
        symbols.map(|(name, _)| name.as_str()).collect()
    }
}

impl ObjectFile {
    /// The printable strings among its constants.
    pub fn strings(&self) -> Result<BTreeSet<&str>, Error> {
        let file = self.parse()?;
        let is_data = |kind| {
            matches!(
                kind,
                SectionKind::ReadOnlyData | SectionKind::ReadOnlyString | SectionKind::Data
            )
        };
        let sections = file.sections().filter(|section| {
            is_data(section.kind()) && !section.name().is_ok_and(|name| name.contains("eh_frame"))
        });
        let pieces = sections
            .flat_map(|section| section.data().unwrap_or_default().split(|&byte| byte == 0));
        let printable = pieces.filter(|piece| {
            !piece.is_empty() && piece.iter().all(|byte| (b' '..=b'~').contains(byte))
        });
        Ok(printable.filter_map(|piece| str::from_utf8(piece).ok()).collect())
    }
}
