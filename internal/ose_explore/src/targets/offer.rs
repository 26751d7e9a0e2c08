//! The public functions of one profile, as its compiler describes them.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;
use ose_c::ObjectFile;
use ose_c::debug::{Form, FunctionKind, Parameter, References, Signature, SourceType, demangled};
use ose_c::source::ItemKind;
use ose_cases::build::Built;

use super::draft::Draft;
use super::imports::is_harmless;
use super::public::{PublicName, PublicNames};

/// A header with one of these in its path is not for the library's users.
const PRIVATE: [&str; 3] = ["private", "internal", "detail"];

const UNCONFINED: &str = "it may reach a file, a socket or a program, and nothing confines it here";
const UNLOADABLE: &str = "it calls a function that the library does not define";

#[derive(Debug, Default)]
pub(crate) struct Offer {
    /// The names of those that take one `ose_bundle`, which need no draft.
    pub on_one_bundle: Vec<String>,
    pub others: Vec<Signature>,
    /// They have code, and no debug information.
    pub undescribed: BTreeSet<String>,
    /// A build that calls one of these would not load: it, or what it calls, is not defined.
    unloadable: HashSet<String>,
    /// Those that cannot get to a file, a socket or a program.
    harmless: HashSet<String>,
    pub is_confined: bool,
}

impl Offer {
    /// `signatures` are all that `built` has, and `root` is the project's folder.
    pub fn new(
        built: &Built,
        signatures: &[Signature],
        public: &PublicNames,
        root: &Path,
    ) -> Result<Self> {
        let described = HashSet::<_>::from_iter(signatures.iter().map(|it| it.name.clone()));
        let defined = BTreeSet::from_iter(built.file.functions()?.iter().map(|it| demangled(it.0)));
        let for_users = for_users(public, &defined, root);
        let is_undescribed = |name: &&String| {
            !name.contains("::") && for_users.contains(name.as_str()) && !described.contains(*name)
        };
        let mut offer = Self {
            undescribed: defined.iter().filter(is_undescribed).cloned().collect(),
            ..Self::default()
        };
        for signature in signatures {
            if takes_one_bundle(signature) && public.offers(&signature.name) {
                offer.on_one_bundle.push(signature.name.clone());
            } else if is_among(signature, &for_users) {
                offer.others.push(signature.clone());
            }
        }
        let prototypes = public.all.iter().filter(|it| it.kind == ItemKind::Prototype);
        let missing = prototypes.map(|it| &it.name).filter(|name| !defined.contains(*name));
        offer.unloadable = missing.cloned().collect();
        offer.follow_calls(built, &defined)?;
        Ok(offer)
    }

    /// Why no draft may call the function `name`, if none may.
    pub fn hindrance(&self, name: &str) -> Option<&'static str> {
        match () {
            () if self.unloadable.contains(name) => Some(UNLOADABLE),
            () if !self.is_confined && !self.harmless.contains(name) => Some(UNCONFINED),
            () => None,
        }
    }

    pub fn hindrance_to(&self, draft: &Draft) -> Option<&'static str> {
        draft.calls.iter().find_map(|name| self.hindrance(name))
    }

    fn follow_calls(&mut self, built: &Built, defined: &BTreeSet<String>) -> Result<()> {
        let references = References::of(built.objects.iter().chain([&built.glue]))?;
        // The sources load with whatever they call, so only the headers' own functions can fail to.
        let mut loaded = HashSet::new();
        for path in &built.objects {
            loaded.extend(ObjectFile::read(path)?.undefined()?.into_iter().map(String::from));
        }
        let is_missing =
            |symbol: &str| !loaded.contains(symbol) && self.unloadable.contains(&demangled(symbol));
        let callers = references.leading_outside(is_missing);
        self.unloadable.extend(callers.into_iter().map(String::from));

        let reaching_out = references.leading_outside(|symbol| !is_harmless(symbol));
        // A draft that has an object calls its destructor too.
        let classes =
            Vec::from_iter(reaching_out.iter().filter_map(|it| Some(it.split_once('~')?.0)));
        let stays_inside = |name: &&String| {
            !reaching_out.contains(name.as_str()) && !classes.iter().any(|it| name.starts_with(it))
        };
        self.harmless = defined.iter().filter(stays_inside).cloned().collect();
        Ok(())
    }
}

/// Headers in `src` are the library's own, unless it has no others.
fn for_users<'p>(
    public: &'p PublicNames,
    defined: &BTreeSet<String>,
    root: &Path,
) -> HashSet<&'p str> {
    let path_of = |PublicName { header, .. }: &PublicName| {
        header.strip_prefix(root).unwrap_or(header).to_string_lossy().to_lowercase()
    };
    let is_private = |name: &&PublicName| PRIVATE.iter().any(|word| path_of(name).contains(word));
    let is_in_src = |name: &&PublicName| path_of(name).split('/').any(|folder| folder == "src");
    let is_a_function =
        |it: &&PublicName| it.kind != ItemKind::Declaration || defined.contains(&it.name);
    let open = Vec::from_iter(public.all.iter().filter(|it| is_a_function(it) && !is_private(it)));
    let has_others = !open.iter().all(is_in_src);
    open.into_iter().filter(|it| !has_others || !is_in_src(it)).map(|it| &*it.name).collect()
}

/// A header and the compiler spell an operator in different ways, so a member goes by its class.
fn is_among(signature: &Signature, names: &HashSet<&str>) -> bool {
    let class = signature.name.strip_suffix(&signature.own_name).unwrap_or_default();
    let is_a_member = |name: &&str| name.strip_prefix(class).is_some_and(|it| !it.contains("::"));
    match signature.kind {
        FunctionKind::Free => names.contains(&*signature.name),
        _ => names.iter().any(is_a_member),
    }
}

pub(crate) fn takes_one_bundle(signature: &Signature) -> bool {
    matches!(&signature.parameters[..], [only] if is_a_bundle(&only.of_type))
        && matches!(signature.kind, FunctionKind::Free | FunctionKind::Static)
        && !signature.is_variadic
        && signature.name.chars().all(|it| it.is_ascii_alphanumeric() || "_:".contains(it))
}

pub(crate) fn is_a_bundle(of_type: &SourceType) -> bool {
    of_type.names.iter().any(|name| name.ends_with("ose_bundle"))
}

/// In a release build, a bundle that is only read is a plain `const char *`.
pub(crate) fn may_be_a_bundle(Parameter { name, of_type }: &Parameter) -> bool {
    let is_bytes = of_type.target().is_some_and(|it| matches!(it.form, Form::Byte));
    is_a_bundle(of_type) || is_bytes && ["bundle", "osevm", "vm"].contains(&name.as_str())
}
