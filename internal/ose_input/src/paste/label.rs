//! The bytes in a line of a log, between its label and whatever follows.

use std::ops::Range;

use super::numbers::{Radix, is_number, words};
use super::prose::{has_list, is_language};
use super::reading::starts_framed;

/// What a label has in common with that of the next line: all but its numbers and blanks.
#[derive(PartialEq)]
pub(super) struct Shape {
    words: usize,
    text: String,
}

pub(super) struct Labelled<'t> {
    pub label: &'t str,
    pub bytes: Vec<u8>,
    pub trailer: &'t str,
}

impl Shape {
    pub fn of(label: &str) -> Self {
        let is_kept =
            |character: &char| !character.is_ascii_hexdigit() && !character.is_whitespace();
        Self { words: words(label).count(), text: label.chars().filter(is_kept).collect() }
    }

    /// What follows a label of this shape in `line`.
    pub fn strip<'t>(&self, line: &'t str) -> Option<&'t str> {
        let (label, rest) = line.split_at(words(line).nth(self.words)?.start);
        (Self::of(label) == *self).then_some(rest)
    }
}

struct Words<'t> {
    line: &'t str,
    all: Vec<Range<usize>>,
    radix: Radix,
}

/// The longest run of numbers in `line`, if what is around it is plainly something else.
pub(super) fn find(line: &str, radix: Radix) -> Option<Labelled<'_>> {
    let words = Words { line, all: words(line).collect(), radix };
    let mut run = words.longest_run()?;
    let has_false_start = words.has_false_start(&run);
    run.start += usize::from(has_false_start);
    let (label, trailer) =
        (&line[..words.all[run.start].start], &line[words.all[run.end - 1].end..]);
    let is_set_off = (has_false_start || words.is_set_off_before(&run))
        && (run.end == words.all.len() || words.is_edge(&run, run.end, run.end));
    (is_set_off && !has_list(label) && !has_list(trailer)).then(|| Labelled {
        label,
        bytes: words.bytes(run),
        trailer,
    })
}

impl Words<'_> {
    fn word(&self, index: usize) -> &str {
        &self.line[self.all[index].clone()]
    }

    /// What lies before word `index`.
    fn gap(&self, index: usize) -> &str {
        &self.line[self.all[index - 1].end..self.all[index].start]
    }

    fn mark(&self, index: usize) -> &str {
        self.gap(index).trim_matches([' ', '\t', '|'])
    }

    fn bytes(&self, words: Range<usize>) -> Vec<u8> {
        let mut bytes = Vec::new();
        words.for_each(|index| _ = self.radix.append(&mut bytes, self.word(index)));
        bytes
    }

    /// Numbers with one and the same mark between them. Of runs with equally many bytes it is the last.
    fn longest_run(&self) -> Option<Range<usize>> {
        let (mut run, mut len) = (0..0, 0);
        let runs = (0..self.all.len()).map(|index| {
            let own = self.bytes(index..index + 1).len();
            (run, len) = match run.len() {
                _ if own == 0 => (0..0, 0),
                1 if is_list_mark(self.mark(index)) => (run.start..index + 1, len + own),
                2.. if self.mark(index) == self.mark(index - 1) => {
                    (run.start..index + 1, len + own)
                }
                // The last word of one run may be the first of the next.
                2.. if is_list_mark(self.mark(index)) => (index - 1..index + 1, own + 1),
                _ => (index..index + 1, own),
            };
            (run.clone(), len)
        });
        runs.max_by_key(|(_, len)| *len).filter(|(_, len)| *len > 0).map(|(run, _)| run)
    }

    /// A port, a length or an address in memory can look like the first byte.
    fn has_false_start(&self, run: &Range<usize>) -> bool {
        if run.start == 0 || run.len() < 2 || starts_framed(&self.bytes(run.clone())) {
            return false;
        }
        let (first, rest) = (self.word(run.start), self.bytes(run.start + 1..run.end));
        let is_glued = is_number(self.word(run.start - 1))
            && !self.gap(run.start).contains([' ', '\t', '[', '{', '(', '<']);
        let is_wider = first.len() >= 4 && self.word(run.start + 1).len() == 2;
        let is_odd = is_wider || first.parse() == Ok(rest.len());
        is_glued
            || (is_odd && starts_framed(&rest))
            || (is_wider && self.gap(run.start + 1).len() > 1)
    }

    fn is_set_off_before(&self, run: &Range<usize>) -> bool {
        let Some(last) = run.start.checked_sub(1) else { return true };
        let is_count = last > 0
            && self.word(last).parse::<usize>().is_ok()
            && is_language(self.word(last - 1));
        let is_short_label =
            last == 0 && !self.word(0).contains(|letter: char| letter.is_ascii_hexdigit());
        // Then the run is only what follows a spoilt byte.
        let starts_earlier =
            last > 0 && self.bytes(0..2).len() == 2 && starts_framed(&self.bytes(0..2));
        (self.is_edge(run, run.start, last) || is_count || is_short_label) && !starts_earlier
    }

    /// Whether the gap before word `index` parts `run` from the word `outside` it.
    fn is_edge(&self, run: &Range<usize>, index: usize, outside: usize) -> bool {
        let (own, mark) = ((run.len() > 1).then(|| self.mark(run.start + 1)), self.mark(index));
        let is_other_mark = Some(mark) != own && !mark.is_empty();
        is_other_mark
            || (self.gap(index).len() > 1 && own == Some(""))
            || is_language(self.word(outside))
    }
}

fn is_list_mark(mark: &str) -> bool {
    matches!(mark.trim_matches(['"', '\'', '$', ' ']), "" | "," | ";" | "-")
        || matches!(mark, ":" | "%" | "] [" | "][" | "><")
}
