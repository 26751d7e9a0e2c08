//! What the functions and variables of objects name.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use object::{BinaryFormat, Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionIndex};

use super::demangled;
use crate::object_file::{link_name, unreadable};
use crate::{Error, ObjectFile};

/// How the names of the sections that list constructors start.
const CONSTRUCTORS: [&str; 3] = [".init_array", ".ctors", "__mod_init_func"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Node {
    /// One function or variable. In ELF it has a section to itself, and in Mach-O a symbol starts it.
    Atom { object: usize, section: usize, start: u64 },
    /// Any of the atoms in a section.
    Section { object: usize, section: usize },
    /// One that some object defines for all.
    Symbol(String),
}

/// How one object is cut into atoms.
struct Atoms {
    object: usize,
    /// The section and the address of each that does not start its section.
    starts: BTreeSet<(usize, u64)>,
}

impl Atoms {
    fn of(object: usize, file: &object::File<'_>) -> Self {
        let cuts = file.symbols().filter(|_| file.format() == BinaryFormat::MachO);
        let starts = cuts.filter_map(|it| Some((it.section_index()?.0, it.address()))).collect();
        Self { object, starts }
    }

    fn at(&self, SectionIndex(section): SectionIndex, address: u64) -> Node {
        let before = self.starts.range((section, 0)..=(section, address)).next_back();
        Node::Atom { object: self.object, section, start: before.map_or(0, |&(_, start)| start) }
    }

    fn of_symbol(&self, symbol: &object::Symbol<'_, '_>) -> Option<Node> {
        Some(self.at(symbol.section_index()?, symbol.address()))
    }

    fn any_in(&self, SectionIndex(section): SectionIndex) -> Node {
        Node::Section { object: self.object, section }
    }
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
    pub fn of<'p>(objects: impl IntoIterator<Item = &'p PathBuf>) -> Result<Self, Error> {
        let mut all = Self::default();
        for (index, path) in objects.into_iter().enumerate() {
            let object = ObjectFile::read(path)?;
            let file = object.parse()?;
            let atoms = Atoms::of(index, &file);
            all.add_symbols(&file, &atoms);
            file.sections().try_for_each(|section| all.add_uses(&file, &section, &atoms))?;
        }
        all.forget_the_sanitizers_constructors();
        Ok(all)
    }

    fn add_symbols(&mut self, file: &object::File<'_>, atoms: &Atoms) {
        for symbol in file.symbols() {
            let Some(section) = symbol.section_index() else { continue };
            let atom = atoms.at(section, symbol.address());
            let users = self.users.entry(atom.clone()).or_default();
            users.push(atoms.any_in(section));
            let Some(name) = link_name(file, &symbol) else { continue };
            if symbol.is_global() {
                users.push(Node::Symbol(name.into()));
                self.exported.insert(name.into());
            }
            self.symbols.push((demangled(name), atom));
        }
    }

    fn add_uses(
        &mut self,
        file: &object::File<'_>,
        section: &object::Section<'_, '_>,
        atoms: &Atoms,
    ) -> Result<(), Error> {
        let name = section.name().unwrap_or_default();
        for (offset, relocation) in section.relocations() {
            let used = match relocation.target() {
                RelocationTarget::Symbol(index) => {
                    let symbol = file.symbol_by_index(index).map_err(unreadable)?;
                    let local = atoms.of_symbol(&symbol).filter(|_| !symbol.is_global());
                    local.unwrap_or_else(|| {
                        Node::Symbol(link_name(file, &symbol).unwrap_or_default().into())
                    })
                }
                RelocationTarget::Section(index) => atoms.any_in(index),
                _ => continue,
            };
            let user = atoms.at(section.index(), section.address() + offset);
            if CONSTRUCTORS.iter().any(|start| name.starts_with(start)) {
                self.constructors.push(user.clone());
            }
            self.users.entry(used).or_default().push(user);
        }
        Ok(())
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
