//! The types of a library's data, as far as they decide what a value is.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Types {
    pub all: Vec<Type>,
    /// The variables that were asked for.
    pub variables: Vec<Variable>,
}

/// An index among the [`Types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TypeId(pub usize);

impl TypeId {
    /// Every list of types starts with it.
    pub const UNKNOWN: Self = Self(0);
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub symbol: String,
    /// In the library's file. A thread's own variable has none.
    pub address: Option<u64>,
    pub of_type: TypeId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Type {
    /// It is 0 if that is not known.
    pub len: usize,
    pub shape: Shape,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Shape {
    /// A union, `void`, or anything else whose bytes may mean anything.
    Unknown,
    Function,
    /// A `char` of any sign, of which texts and packets are made.
    Byte {
        is_signed: bool,
    },
    Integer {
        is_signed: bool,
    },
    Float,
    /// Or a reference.
    Pointer(TypeId),
    /// With no length it reaches to the end of its memory.
    Array(TypeId),
    /// If `has_more`, an object may be longer than its type says, as one of a derived class is.
    Struct {
        name: String,
        members: Vec<Member>,
        has_more: bool,
    },
    /// A string, a vector or a view of C++, whose capacity is no part of its value. `start` is the
    /// offset of the pointer to its elements.
    Sequence {
        element: TypeId,
        start: usize,
        end: SequenceEnd,
    },
    /// One of C++, with the offset of the flag that says whether its value is there.
    Optional {
        value: TypeId,
        flag: usize,
    },
}

/// Each has the offset of the member that says where.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum SequenceEnd {
    Pointer(usize),
    Count(usize),
    /// The same for a string of libc++, which may be short enough to lie in the object itself.
    CountUnlessShort(usize),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    /// That of a base class is empty.
    pub name: String,
    pub of_type: TypeId,
    pub bit_offset: usize,
    /// That of a bit field.
    pub bit_len: Option<usize>,
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, TypeId(index): TypeId) -> &Type {
        &self.all[index]
    }
}

impl Types {
    /// Leaves out the members and the globals that one revision has only added or only removed, and
    /// gives a renamed member its new name in both. Nothing could be compared with those.
    pub fn keep_what_both_have(old: &mut Self, new: &mut Self, is_a_global: impl Fn(&str) -> bool) {
        let [was, is] = [old.member_names(), new.member_names()];
        for (name, members) in old.structs() {
            let (Some(was), Some(is)) = (was.get(name), is.get(name)) else { continue };
            if contains_all(was, is) {
                members.retain(|member| is.contains(&member.name));
            } else if !contains_all(is, was) && members.len() == is.len() {
                let gone = members.iter_mut().filter(|member| !is.contains(&member.name));
                let added = is.iter().filter(|name| !was.contains(name));
                gone.zip(added).for_each(|(member, name)| member.name.clone_from(name));
            }
        }
        for (name, members) in new.structs() {
            let (Some(was), Some(is)) = (was.get(name), is.get(name)) else { continue };
            if contains_all(is, was) {
                members.retain(|member| was.contains(&member.name));
            }
        }
        let has = |types: &Self, name: &str| types.variables.iter().any(|it| it.name == name);
        old.variables.retain(|it| !is_a_global(&it.name) || has(new, &it.name));
        new.variables.retain(|it| !is_a_global(&it.name) || has(old, &it.name));
    }

    fn structs(&mut self) -> impl Iterator<Item = (&String, &mut Vec<Member>)> {
        self.all.iter_mut().filter_map(|it| match &mut it.shape {
            Shape::Struct { name, members, .. } => Some((&*name, members)),
            _ => None,
        })
    }

    /// For each name that only one struct has.
    fn member_names(&mut self) -> HashMap<String, Vec<String>> {
        let mut all = HashMap::<String, Option<Vec<String>>>::new();
        for (name, members) in self.structs() {
            let names = Some(Vec::from_iter(members.iter().map(|member| member.name.clone())));
            let known = all.entry(name.clone()).or_insert_with(|| names.clone());
            if *known != names {
                *known = None;
            }
        }
        all.into_iter().filter_map(|(name, members)| Some((name, members?))).collect()
    }
}

fn contains_all(names: &[String], others: &[String]) -> bool {
    others.iter().all(|other| names.contains(other))
}
