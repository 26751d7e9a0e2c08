//! The notation of both sides, trimmed to what differs.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Formatter};

use pretty_assertions::StrComparison;

use super::align::{ChangeKind, ElementChange};
use crate::print::Notation;
use crate::walk::Span;
use crate::words::Count;

/// Packets up to this long are compared whole, which shows a change among its neighbours.
const SMALL_PACKET: usize = 512;
const CONTEXT_LINES: usize = 3;
const CHANGED_LINES: usize = 8;
const LINE_WIDTH: usize = 110;

/// With ANSI colours.
pub(super) fn notation_diff(
    expected: Span<'_>,
    actual: Span<'_>,
    changes: &[ElementChange<'_>],
) -> String {
    let mut excerpt = Excerpt::default();
    if expected.len().max(actual.len()) <= SMALL_PACKET {
        excerpt.add(&notation(expected), &notation(actual), 2 * CHANGED_LINES);
    } else {
        for change in changes.iter().filter(|change| change.kind != ChangeKind::SizeWord) {
            let size_word = if change.kind == ChangeKind::Altered { 0 } else { 4 };
            let text = |side: Span<'_>| {
                if side.is_empty() { String::new() } else { notation(side.after(size_word)) }
            };
            if !change.path.is_empty() {
                excerpt.both(&format!("// {}", change.path));
            }
            excerpt.add(&text(change.expected), &text(change.actual), CHANGED_LINES);
        }
    }
    if excerpt.expected == excerpt.actual {
        return String::new();
    }
    let (expected, actual) = (excerpt.expected.join("\n"), excerpt.actual.join("\n"));
    // Its first line is a legend that says "left" and "right".
    StrComparison::new(&expected, &actual)
        .to_string()
        .split_once('\n')
        .map(|(_, lines)| lines.into())
        .unwrap_or_default()
}

/// Writes what [`notation_diff`] gave, with its colours only in the alternate form.
pub(super) fn write(f: &mut Formatter<'_>, coloured: &str) -> fmt::Result {
    if f.alternate() {
        return f.write_str(coloured);
    }
    // The notation escapes ESC, so each one here starts a colour, which ends at its `m`.
    let mut pieces = coloured.split('\x1b');
    f.write_str(pieces.next().unwrap_or_default())?;
    pieces.try_for_each(|piece| f.write_str(piece.split_once('m').map_or("", |(_, text)| text)))
}

/// A packet's notation, cut to one line.
pub(super) fn first_line(packet: Span<'_>) -> String {
    let text = notation(packet);
    match text.split_once('\n') {
        Some((first, _)) => format!("{} ...", clip(first, 0)),
        None => clip(&text, 0),
    }
}

fn notation(packet: Span<'_>) -> String {
    Notation(packet.bytes).to_string()
}

#[derive(Default)]
struct Excerpt {
    expected: Vec<String>,
    actual: Vec<String>,
}

impl Excerpt {
    fn both(&mut self, line: &str) {
        self.expected.push(clip(line, 0));
        self.actual.push(clip(line, 0));
    }

    fn add(&mut self, expected: &str, actual: &str, most_changed: usize) {
        let (expected_len, actual_len) = (expected.lines().count(), actual.lines().count());
        let prefix = common(expected.lines(), actual.lines());
        let suffix = common(expected.lines().rev(), actual.lines().rev())
            .min(expected_len.min(actual_len) - prefix);

        let skipped = prefix.saturating_sub(CONTEXT_LINES);
        self.elide(skipped);
        expected.lines().take(prefix).skip(skipped).for_each(|line| self.both(line));

        let first = |text| str::lines(text).nth(prefix).unwrap_or_default().chars();
        let column = common(first(expected), first(actual));
        for (lines, text, len) in
            [(&mut self.expected, expected, expected_len), (&mut self.actual, actual, actual_len)]
        {
            let changed = len - prefix - suffix;
            let shown = text.lines().skip(prefix).take(changed.min(most_changed)).enumerate();
            lines
                .extend(shown.map(|(index, line)| clip(line, if index == 0 { column } else { 0 })));
            lines.extend(
                (changed > most_changed)
                    .then(|| format!("// ... {}", Count(changed - most_changed, "more line"))),
            );
        }

        expected
            .lines()
            .skip(expected_len - suffix)
            .take(CONTEXT_LINES)
            .for_each(|line| self.both(line));
        self.elide(suffix.saturating_sub(CONTEXT_LINES));
    }

    fn elide(&mut self, lines: usize) {
        if lines > 0 {
            self.both(&format!("// ... {}", Count(lines, "equal line")));
        }
    }
}

fn common<T: PartialEq>(left: impl Iterator<Item = T>, right: impl Iterator<Item = T>) -> usize {
    left.zip(right).take_while(|(left, right)| left == right).count()
}

/// As much of `line` as fits, with character `column` in view.
fn clip(line: &str, column: usize) -> String {
    let skipped = if column < LINE_WIDTH - 10 { 0 } else { column - LINE_WIDTH / 2 };
    let mut characters = line.chars().skip(skipped);
    let shown: String = characters.by_ref().take(LINE_WIDTH).collect();
    format!(
        "{}{shown}{}",
        if skipped > 0 { "..." } else { "" },
        if characters.next().is_some() { "..." } else { "" }
    )
}
