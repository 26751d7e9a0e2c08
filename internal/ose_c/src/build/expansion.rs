//! A source as the compiler sees it, to tell what has changed between two revisions.

use std::path::Path;

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use crate::debug::SourceLine;
use crate::{Compiler, Error, Language};

/// These differ wherever code has only moved.
const PLACELESS: [&str; 3] = ["-w", "-D__LINE__=0", "-D__FILE__=\"\""];

/// The lines of a source and its headers, with no macros, comments or blank lines.
#[derive(Debug, Default)]
pub struct Expansion {
    places: Vec<SourceLine>,
    texts: Vec<String>,
    language: Language,
}

/// Lines that have changed together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hunk {
    /// They are new, or stand in place of others.
    Written(Vec<SourceLine>),
    /// Nothing has taken their place.
    Removed {
        /// In the old revision.
        lines: Vec<SourceLine>,
        /// The line that follows the gap.
        next: Option<SourceLine>,
    },
}

impl Expansion {
    pub fn of(compiler: &Compiler, source: &Path) -> Result<Self, Error> {
        let text = compiler
            .with(PLACELESS)
            .with(["-E"])
            .with([source])
            .run(&source.display().to_string())?;
        let mut all = Self { language: compiler.language, ..Self::default() };
        let mut place = SourceLine::new(source, 1);
        for line in String::from_utf8_lossy(&text).lines().map(str::trim) {
            if let Some(marked) = marker(line) {
                place = marked;
                continue;
            }
            match all.texts.last_mut() {
                _ if line.is_empty() => {}
                // A system header's macro cuts its line into several.
                Some(start) if all.places.last() == Some(&place) => start.extend([" ", line]),
                _ => {
                    all.places.push(place.clone());
                    all.texts.push(line.into());
                }
            }
            place.number += 1;
        }
        Ok(all)
    }

    /// Where it differs from `old`.
    pub fn hunks_since(&self, old: &Self) -> Vec<Hunk> {
        let changes = capture_diff_slices(Algorithm::Patience, &old.texts, &self.texts).into_iter();
        let hunk = |change: DiffOp| match change.as_tag_tuple() {
            (DiffTag::Equal, ..) => None,
            (DiffTag::Delete, was, is) => Some(Hunk::Removed {
                lines: old.places[was].into(),
                next: self.places.get(is.start).cloned(),
            }),
            (_, _, is) => Some(Hunk::Written(self.places[is].into())),
        };
        changes.filter_map(hunk).collect()
    }

    /// The same for two expansions that compile to the same code. `None` if it does not compile so.
    pub fn fingerprint(&self, compiler: &Compiler) -> Option<Vec<[u8; 32]>> {
        let language = if self.language == Language::Cpp { "c++-cpp-output" } else { "cpp-output" };
        let plain =
            compiler.with(["-g0", "-ffunction-sections", "-fdata-sections", "-x", language]);
        plain.compile(&self.texts.join("\n"), "").ok()?.fingerprint().ok()
    }
}

/// `# 12 "file.c" 2`
fn marker(line: &str) -> Option<SourceLine> {
    let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
    let (file, _) = rest.rsplit_once('"')?;
    Some(SourceLine::new(unescaped(file), number.parse().ok()?))
}

/// Clang writes each byte above ASCII in octal.
fn unescaped(mut text: &str) -> String {
    let mut bytes = Vec::new();
    while let Some((plain, rest)) = text.split_once('\\') {
        let octal = rest.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        bytes.extend(plain.bytes().chain(octal.or(rest.bytes().next())));
        text = rest.get(if octal.is_some() { 3 } else { 1 }..).unwrap_or_default();
    }
    String::from_utf8_lossy(&[&bytes, text.as_bytes()].concat()).into_owned()
}
