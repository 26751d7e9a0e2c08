//! The clauses that give names their values.

use ose_ctosc::generate::Domain;
use ose_ctosc::names::Kind;
use ose_ctosc::tree::Item;
use ose_ctosc::{Arg, Packet};

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub kind: Kind,
}

/// A case's binders nest like loops, the first outermost.
#[derive(Clone, Debug)]
pub enum Binder {
    Let(Name, Item),
    For {
        names: Vec<Name>,
        sweep: Sweep,
        /// Its rows depend on no `for` or `any` before it.
        is_fixed: bool,
    },
    /// With the domain of each name.
    Any(Vec<Name>, Vec<Domain>),
}

/// The rows of a `for`.
#[derive(Clone, Debug)]
pub enum Sweep {
    Table(Vec<Vec<Item>>),
    Ints(Bounds),
    /// One of each length.
    Strings(Bounds),
    Blobs(Bounds),
    Variants(Packet),
}

#[derive(Clone, Debug)]
pub struct Bounds {
    pub start: Arg,
    pub end: Arg,
    pub includes_end: bool,
}

impl Binder {
    pub fn names(&self) -> &[Name] {
        match self {
            Self::Let(name, _) => std::slice::from_ref(name),
            Self::For { names, .. } | Self::Any(names, _) => names,
        }
    }
}
