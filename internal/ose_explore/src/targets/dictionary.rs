//! The words that generated strings and addresses are partly made of.

use std::collections::{BTreeSet, HashSet};
use std::iter;
use std::sync::Arc;

use anyhow::Result;
use ose_c::ObjectFile;
use ose_cases::build::Built;
use ose_cases::syntax::Clause;
use ose_cases::{Case, CaseFile};
use ose_ctosc::Packet;
use ose_layout::Layout;

use super::agenda::Agenda;
use crate::limits::MAX_WORD_LEN;

/// How many more turns an address gets than another word that was found.
const TURNS_OF_AN_ADDRESS: usize = 4;

/// The strings of the library that could be words.
pub(crate) fn words_in(Built { file, objects, .. }: &Built) -> Result<BTreeSet<String>> {
    // Assertions and the sanitizer keep the names of functions and variables.
    let functions = file.functions()?.into_iter().map(|(name, _)| name);
    let symbols: HashSet<_> = functions.chain(file.data()?.into_keys()).collect();
    let mut words = BTreeSet::new();
    for path in objects {
        let object = ObjectFile::read(path)?;
        let strings = object.strings()?.into_iter();
        words.extend(
            strings.filter(|text| is_a_word(text) && !symbols.contains(text)).map(String::from),
        );
    }
    Ok(words)
}

/// A format, a message, a label or a file's name is none.
fn is_a_word(text: &str) -> bool {
    (2..=MAX_WORD_LEN).contains(&text.len())
        && !text.contains([' ', '%', '('])
        && !text.starts_with("*.L")
        && ![".c", ".h", ".cc", ".cpp", ".hpp"].iter().any(|end| text.ends_with(end))
}

/// Those of the packets that `file` gives to calls.
fn given_words(file: &CaseFile) -> impl Iterator<Item = String> {
    // Saving a baseline must not change the inputs of the next run.
    let is_known = |case: &&Case| {
        case.clauses.iter().any(|scoped| matches!(scoped.clause, Clause::KnownFailure(_)))
    };
    let of_cases =
        file.cases.iter().filter(move |case| !is_known(case)).flat_map(|case| &case.clauses);
    let given = file.shared.iter().chain(of_cases).filter_map(|scoped| match &scoped.clause {
        Clause::Given(_, packet) | Clause::GivenPacket(packet) => Some(packet),
        _ => None,
    });
    given.flat_map(Packet::words).filter(|word| (1..=MAX_WORD_LEN).contains(&word.len()))
}

/// A word comes more often the more surely it is one.
pub(crate) fn dictionary(
    mut found: BTreeSet<String>,
    agenda: &Agenda,
    layout: Option<&Layout>,
) -> Arc<[String]> {
    found.extend(agenda.files.iter().flat_map(given_words));
    let with_turns = |word: String| {
        let turns = if word.starts_with('/') { TURNS_OF_AN_ADDRESS } else { 1 };
        iter::repeat_n(word, turns)
    };
    let found = Vec::from_iter(found.into_iter().flat_map(with_turns));
    let registers = layout.iter().flat_map(|layout| layout.declaration().registers());
    let registers = Vec::from_iter(registers.map(|register| register.address.to_string()));
    // Each of these lists gets a third as many turns as all that were found.
    let often = [&agenda.words, &registers]
        .into_iter()
        .flat_map(|words| words.iter().cycle().take(words.len().max(found.len() / 3)));
    often.chain(&found).filter(|word| !word.contains('\0')).cloned().collect()
}
