//! The drafts of one function: one for each way to its objects, and each variety of its values.

use super::callable::Callable;
use super::recipes::{Recipes, Way};
use super::roles::{Content, Role};
use super::writer::{Conventions, Oddity, Variety, Writer};
use crate::targets::draft::{Draft, Suits};

/// The type tags that a variadic function gets. Libraries agree on how to pass the values of these.
const TAGS: [&str; 7] = ["i", "f", "s", "h", "d", "sihdfs", "TiFNIs"];

/// On these they do not, so such a call may be wrong whatever it is told.
const DOUBTFUL_TAGS: [&str; 3] = ["bi", "tmi", ",is"];

/// A draft before any compiler has seen it.
pub(super) struct Written<'c> {
    pub draft: Draft,
    /// Its case.
    pub text: String,
    pub function: &'c Callable,
    pub calls: Vec<&'c Callable>,
    /// Why it cannot run.
    pub lack: Option<String>,
}

impl<'c> Written<'c> {
    /// Each has a name of its own.
    pub fn all_of(
        function: &'c Callable,
        library: Conventions<'c>,
        recipes: &Recipes<'c>,
        is_on_a_vm: bool,
    ) -> Vec<Self> {
        let mut all = Vec::new();
        for way in recipes.ways_to_call(function) {
            for variety in varieties(function, Variety { is_on_a_vm, ..Variety::default() }) {
                let name = match all.len() {
                    0 => function.name.clone(),
                    before => format!("{}, way {}", function.name, before + 1),
                };
                all.push(Self::new(&name, library, &way, variety));
            }
        }
        all
    }

    /// `name` is that of its case.
    pub fn new(name: &str, library: Conventions<'c>, way: &Way<'c>, variety: Variety) -> Self {
        let writer = Writer::of(library, way, variety);
        let ending = writer.ending();
        let Writer { drafted: function, sheet, mut terms, earlier, calls, left_open, .. } = writer;
        terms.has_no_precondition = function.is_a_matcher();
        terms.is_a_guess = variety.tags.is_some_and(|tags| DOUBTFUL_TAGS.contains(&tags));
        if terms.is_a_guess {
            terms.told.clear();
        }
        if sheet.has_clause("given packet") && !function.takes(Content::Packet) {
            terms.suits = suited_to(function, &calls);
        }
        let (text, values) = sheet.into_case(name, ending);
        let draft = Draft {
            function: function.name.clone(),
            code: function.code(),
            profiles: Vec::new(),
            values,
            terms,
            calls: calls.iter().map(|it| it.signature.name.clone()).collect(),
            earlier,
        };
        let lack = left_open.first().map(|first| format!("nothing is known to make `{first}`"));
        Self { draft, text, function, calls, lack }
    }
}

fn varieties(function: &Callable, usual: Variety) -> Vec<Variety> {
    if function.signature.is_variadic && function.roles.contains(&Role::TypeTags) {
        let all = TAGS.into_iter().chain(DOUBTFUL_TAGS);
        all.map(|tags| Variety { tags: Some(tags), ..usual }).collect()
    } else if function.is_a_matcher() {
        let oddities = [None, Some(Oddity::BrokenPattern), Some(Oddity::WildAddress)];
        oddities.map(|oddity| Variety { oddity, ..usual }).into()
    } else if function.iterates() {
        vec![usual, Variety { loops: true, ..usual }]
    } else {
        vec![Variety { is_on_a_vm: usual.is_on_a_vm || function.enters_a_register(), ..usual }]
    }
}

/// `drafted` is called on what `calls` have made of a packet.
fn suited_to(drafted: &Callable, calls: &[&Callable]) -> Suits {
    let is_for_bundles = |it: &&Callable| {
        it.makes().is_some() && it.words.has("bundle") && !it.words.has("message msg packet")
    };
    match drafted.tag_read() {
        _ if calls.iter().any(is_for_bundles) => Suits::Bundles,
        Some(tag) => Suits::Tag(tag),
        None => Suits::All,
    }
}
