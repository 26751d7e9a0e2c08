//! What a library's headers offer to the cases, in one profile.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use ose_c::source::{Item, ItemKind, Origin, Piece};
use ose_c::{Token, Tokens};
use ose_cases::build::{Glue, Witnessed};
use ose_cases::{Code, Profile, parallel};

use crate::targets::harness::Revision;
use crate::targets::public::{PublicNames, declarators};

#[derive(Debug, Default)]
pub(crate) struct Interface {
    pub public: PublicNames,
    /// Each piece of the headers.
    text: HashSet<String>,
    pub witnessed: Witnessed,
}

impl Interface {
    /// One for each profile. `root` is that of the revision's repository.
    pub fn all_of(revision: &Revision<'_>, prelude: &[&Code], root: &Path) -> Result<Vec<Self>> {
        let Revision { library, profiles, .. } = revision;
        let of_profile = |profile: &Profile| {
            let expansion = library.expand_headers(
                profile,
                &Glue::head(&library.settings.headers, prelude),
                root,
            )?;
            let own = expansion.pieces.iter().filter(|piece| piece.origin == Origin::Header);
            let mut interface = Self {
                public: PublicNames::of(&expansion),
                text: own.map(Piece::spelling).collect(),
                witnessed: Witnessed::default(),
            };
            for item in expansion.items() {
                interface.add(&item, expansion.pieces[item.pieces.start].origin);
            }
            interface.add_macros(&expansion.macros);
            Ok(interface)
        };
        parallel::map(profiles, library.settings.threads, of_profile).into_iter().collect()
    }

    fn add(&mut self, Item { kind, name, head, .. }: &Item, origin: Origin) {
        let Witnessed { functions, globals, statics, .. } = &mut self.witnessed;
        let words = head.split(' ').map(String::from);
        match (kind, origin) {
            (ItemKind::Declaration, Origin::Source) => statics.extend(declarators(head)),
            (ItemKind::Declaration, _) => globals.extend(words),
            _ => _ = functions.insert(name.rsplit("::").next().unwrap_or_default().into()),
        }
    }

    /// A macro that stands for a call or another value counts as a function. One may lead to another.
    fn add_macros(&mut self, macros: &[String]) {
        let functions = &mut self.witnessed.functions;
        loop {
            let more =
                Vec::from_iter(macros.iter().filter_map(|it| macro_with_a_value(it, functions)));
            if more.into_iter().filter(|&name| functions.insert(name.into())).count() == 0 {
                return;
            }
        }
    }

    /// Whether it has only added to `old`, if anything. If not, the same bits may be another value.
    pub fn keeps_all_of(&self, old: &Self) -> bool {
        old.text.is_subset(&self.text)
    }
}

/// Its name, if `definition` is that of a macro which is called and is known to be an expression.
fn macro_with_a_value<'d>(definition: &'d str, functions: &HashSet<String>) -> Option<&'d str> {
    let name = Tokens::new(definition).next()?.name()?;
    let rest = &definition[name.len()..];
    let Some((_, body)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')')) else {
        return functions.contains(rest.trim()).then_some(name);
    };
    let is_an_expression = match Tokens::new(body).next()? {
        Token::Word(first) => functions.contains(first),
        first => first == Token::Punct('('),
    };
    (is_an_expression && !body.contains([';', '{'])).then_some(name)
}

#[test]
fn only_a_macro_that_is_an_expression_counts_as_a_function() {
    let mut interface = Interface::default();
    interface.witnessed.functions.insert("f".into());
    let macros = [
        "A(x) B(x)",
        "B(x) f(x, 0)",
        "C f",
        "D(x) ((x) + 1)",
        "E (1)",
        "F(x) do f(x); while (0)",
        "G(x) f(x);",
    ];
    interface.add_macros(&macros.map(String::from));
    assert_eq!(interface.witnessed.functions, ["f", "A", "B", "C", "D"].map(String::from).into());
}
