//! Which of a library's functions can be explored with no case.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;

use anyhow::Result;
use ose_c::debug::demangled;
use ose_c::{ObjectFile, Token, Tokens};
use ose_cases::build::{Built, CaseHeaders, Glue, Instrumentation, Tracing};
use ose_cases::{Library, Profile, UnlistedHeader, parallel};

/// A function to explore.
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
}

/// What one profile has.
#[derive(Default)]
struct Declared {
    functions: Vec<String>,
    added_headers: Vec<String>,
    out_of_reach: BTreeMap<String, String>,
}

/// The functions that the library defines in any profile, and whose one parameter a public header
/// declares as an `ose_bundle`. `is_compared` only says which build is worth making.
pub fn catalogue(
    library: &mut Library<'_>,
    profiles: &[Profile],
    is_compared: bool,
) -> Result<Catalogue> {
    let instrumentation =
        Instrumentation { is_watched: false, tracing: is_compared.then_some(Tracing::Comparison) };
    let of_profiles = parallel::map(profiles, library.settings.threads, |profile| {
        declared_in(library, profile, instrumentation)
    });
    let mut catalogue = Catalogue::default();
    let mut functions = BTreeMap::<_, Vec<_>>::new();
    for (index, declared) in of_profiles.into_iter().enumerate() {
        let declared = declared?;
        declared
            .functions
            .into_iter()
            .for_each(|name| functions.entry(name).or_default().push(index));
        catalogue.out_of_reach.extend(declared.out_of_reach);
        for header in declared.added_headers {
            if !catalogue.added_headers.contains(&header) {
                catalogue.added_headers.push(header);
            }
        }
    }
    library.settings.headers.extend_from_slice(&catalogue.added_headers);
    let function = |(name, profiles)| Function { name, takes_a_vm: false, profiles };
    Ok(Catalogue { functions: functions.into_iter().map(function).collect(), ..catalogue })
}

fn declared_in(
    library: &Library<'_>,
    profile: &Profile,
    instrumentation: Instrumentation,
) -> Result<Declared> {
    if profile.layout.is_none() {
        return Ok(Declared::default());
    }
    let listed = &library.settings.headers;
    let built = library.build(
        profile,
        &Glue { instrumentation, ..Glue::plain("the headers", "functions", listed, &[]) },
    )?;
    let defined =
        BTreeSet::from_iter(built.file.functions()?.into_iter().map(|(name, _)| demangled(name)));
    let with = |added: &[String]| {
        CaseHeaders::new(&profile.compiler, Glue::head(&[listed, added].concat(), &[]))
    };

    let mut names = with(&[]).functions();
    let mut declared = Declared {
        functions: taking_a_bundle(&with(&[]), &names, &defined)?,
        ..Declared::default()
    };
    let global = global_functions(&built)?;
    for header in &library.settings.unlisted_headers {
        let new = Vec::from_iter(
            mentions(header, &global).into_iter().filter(|name| !names.contains(name)),
        );
        if new.is_empty() {
            continue;
        }
        let added = [&declared.added_headers[..], std::slice::from_ref(&header.name)].concat();
        let more_names = with(&added).functions();
        match taking_a_bundle(&with(&added), &more_names, &defined) {
            Ok(functions) if functions.len() > declared.functions.len() => {
                declared.functions = functions;
                declared.added_headers = added;
                names = more_names;
            }
            Ok(_) => {}
            Err(_) => declared
                .out_of_reach
                .extend(new.into_iter().map(|name| (name, header.name.clone()))),
        }
    }
    Ok(declared)
}

/// Those of the `defined` that `headers` declare with one bundle. `names` are all that they may declare.
fn taking_a_bundle(
    headers: &CaseHeaders<'_>,
    names: &HashSet<String>,
    defined: &BTreeSet<String>,
) -> Result<Vec<String>> {
    let is_candidate = |name: &&String| is_plain_name(name) && names.contains(unqualified(name));
    let candidates = Vec::from_iter(defined.iter().filter(is_candidate).map(String::as_str));
    Ok(headers.bundle_functions(&candidates)?.into_iter().map(String::from).collect())
}

fn global_functions(built: &Built) -> Result<HashSet<String>> {
    let mut names = HashSet::new();
    for path in &built.objects {
        // An object that holds only bitcode has no symbols, and then the library's must do.
        let object = ObjectFile::new(fs::read(path)?);
        let symbols = object.global_functions().or_else(|_| built.file.global_functions())?;
        names.extend(symbols.into_iter().map(|symbol| unqualified(&demangled(symbol)).to_owned()));
    }
    Ok(names)
}

/// Those of `functions` that it names, if it speaks of bundles at all. A macro may declare them.
fn mentions(header: &UnlistedHeader, functions: &HashSet<String>) -> BTreeSet<String> {
    let text = String::from_utf8_lossy(&fs::read(&header.path).unwrap_or_default()).into_owned();
    let names = BTreeSet::from_iter(Tokens::new(&text).filter_map(Token::name));
    if !names.iter().any(|name| name.contains("bundle")) {
        return BTreeSet::new();
    }
    names.into_iter().filter(|name| functions.contains(*name)).map(String::from).collect()
}

fn unqualified(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// It may have namespaces, but is no operator or instance of a template, nor the C++ library's.
fn is_plain_name(name: &str) -> bool {
    !name.starts_with("std::")
        && name
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "_:".contains(character))
}
