//! Which public functions a library has, in all its profiles.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::Result;
use ose_c::debug::Signature;
use ose_c::{Token, Tokens};
use ose_cases::build::{Glue, Instrumentation, TABLE, Tracing};
use ose_cases::{Library, Profile, UnlistedHeader, parallel};
use ose_engine::isolation::Confinement;

use super::offer::{Offer, may_be_a_bundle, takes_one_bundle};
use super::public::PublicNames;

/// A function of one `ose_bundle`, which is explored with no case.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// It is known to take a VM. If not, its behaviour decides.
    pub takes_a_vm: bool,
    /// The indexes of the profiles that define it. The first is its contract.
    pub profiles: Vec<usize>,
}

/// What a library offers to explore.
#[derive(Debug, Default)]
pub struct Catalogue {
    /// In the order of their names.
    pub functions: Vec<Function>,
    /// The unlisted headers that declare some of them. The library's calls now include these too.
    pub added_headers: Vec<String>,
    /// For each function of an unlisted header that cannot be included, that header.
    pub out_of_reach: BTreeMap<String, String>,
    /// One for each profile.
    pub(crate) offers: Vec<Offer>,
}

/// The headers that one profile is explored with, besides those of the manifest.
#[derive(Default)]
struct Unlisted {
    added: Vec<String>,
    out_of_reach: BTreeMap<String, String>,
}

impl Catalogue {
    /// Those of all its public functions.
    pub fn names(&self) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        for Offer { on_one_bundle, others, undescribed, .. } in &self.offers {
            let all = on_one_bundle.iter().chain(others.iter().map(|it| &it.name));
            names.extend(all.chain(undescribed).map(String::as_str));
        }
        names
    }

    /// Those that need a draft, each as the first profile that defines it has it.
    pub(crate) fn signatures(&self) -> Vec<Signature> {
        let mut all = Vec::<Signature>::new();
        for offer in &self.offers {
            let known = BTreeSet::from_iter(all.iter().map(|it| it.name.clone()));
            all.extend(offer.others.iter().filter(|it| !known.contains(&it.name)).cloned());
        }
        // In a release build, a bundle that is only read is a plain pointer.
        let is_explored = |name: &str| self.functions.iter().any(|function| function.name == name);
        all.retain(|it| !matches!(&it.parameters[..], [only] if may_be_a_bundle(only) && is_explored(&it.name)));
        all
    }
}

/// `root` is the project's folder. `is_compared` only says which build is worth making.
pub fn catalogue(
    library: &mut Library<'_>,
    profiles: &[Profile],
    root: &Path,
    is_compared: bool,
) -> Result<Catalogue> {
    let root = root.join(".").canonicalize()?;
    let tracing = Some(if is_compared { Tracing::Comparison } else { Tracing::Search });
    let of_profiles = parallel::map(profiles, library.settings.threads, |profile| {
        offer_of(library, profile, &root, Instrumentation { is_watched: false, tracing })
    });
    let mut catalogue = Catalogue::default();
    let mut functions = BTreeMap::<_, Vec<_>>::new();
    for (index, of_profile) in of_profiles.into_iter().enumerate() {
        let (offer, unlisted) = of_profile?;
        for name in BTreeSet::from_iter(&offer.on_one_bundle) {
            functions.entry(name.clone()).or_default().push(index);
        }
        catalogue.offers.push(offer);
        catalogue.out_of_reach.extend(unlisted.out_of_reach);
        for header in unlisted.added {
            if !catalogue.added_headers.contains(&header) {
                catalogue.added_headers.push(header);
            }
        }
    }
    library.settings.headers.extend_from_slice(&catalogue.added_headers);
    let function = |(name, profiles)| Function { name, takes_a_vm: false, profiles };
    Ok(Catalogue { functions: functions.into_iter().map(function).collect(), ..catalogue })
}

fn offer_of(
    library: &Library<'_>,
    profile: &Profile,
    root: &Path,
    instrumentation: Instrumentation,
) -> Result<(Offer, Unlisted)> {
    let listed = &library.settings.headers;
    let build = |describes_headers| {
        let plain = Glue::plain("the headers", "functions", listed, &[]);
        let has_images = profile.layout.is_some();
        library.build(profile, &Glue { instrumentation, has_images, describes_headers, ..plain })
    };
    // An inline function may compile only as long as nothing calls it.
    let built = build(true).or_else(|_| build(false))?;
    let signatures = built.file.signatures(TABLE);
    let names_with = |added: &[String]| {
        let head = Glue::head(&[listed, added].concat(), &[]);
        if !added.is_empty() {
            profile.compiler.compile(&head, "")?;
        }
        anyhow::Ok(PublicNames::of(&library.expand_headers(profile, &head, root)?))
    };

    let mut public = names_with(&[])?;
    let mut unlisted = Unlisted::default();
    for header in &library.settings.unlisted_headers {
        let mut new = mentions(header, &signatures);
        new.retain(|function| !public.offers(&function.name));
        if new.is_empty() {
            continue;
        }
        let added = [&unlisted.added[..], std::slice::from_ref(&header.name)].concat();
        match names_with(&added) {
            Ok(more) if new.iter().any(|function| more.offers(&function.name)) => {
                (public, unlisted.added) = (more, added);
            }
            Ok(_) => {}
            Err(_) => {
                let lost = new.into_iter().filter(|function| takes_one_bundle(function));
                unlisted.out_of_reach.extend(lost.map(|it| (it.name.clone(), header.name.clone())));
            }
        }
    }
    let mut offer = Offer::new(&built, &signatures, &public, root)?;
    offer.is_confined = library.settings.confines && Confinement::is_enforced();
    Ok((offer, unlisted))
}

/// Those of `functions` that it names, if it speaks of bundles at all. A macro may declare them.
fn mentions<'s>(header: &UnlistedHeader, functions: &'s [Signature]) -> Vec<&'s Signature> {
    let text = String::from_utf8_lossy(&fs::read(&header.path).unwrap_or_default()).into_owned();
    let names = BTreeSet::from_iter(Tokens::new(&text).filter_map(Token::name));
    let has_bundles = names.iter().any(|name| name.contains("bundle"));
    functions.iter().filter(|it| has_bundles && names.contains(&*it.own_name)).collect()
}
