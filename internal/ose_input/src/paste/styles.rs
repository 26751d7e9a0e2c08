//! Which styles of escapes a paste could be in. How a NUL is written tells most.

use super::dialect::{EscapeStyle, MARKS, escape};
use super::radix::is_hex;
use super::strings::strings;
use super::tokens::Line;

/// Each with whether it is the usual one. There are none if the paste has no escapes.
pub(super) fn styles(lines: &[Line<'_>]) -> Vec<(EscapeStyle, bool)> {
    if lines.iter().any(|line| has_bytes(line) || first_escape(line, EscapeStyle::C).is_some()) {
        return with_backslashes(lines);
    }
    let ends_address = |line: &Line<'_>, style| {
        let before = &line.text[..first_escape(line, style).unwrap_or(0)];
        packet_start(before).is_some() && !before.ends_with(' ')
    };
    let marked = MARKS.map(|(open, close)| EscapeStyle::Marked(open, close));
    let all = marked.into_iter().chain([EscapeStyle::Named, EscapeStyle::Tilde]);
    let used = all.filter(|&style| lines.iter().any(|line| ends_address(line, style)));
    used.map(|style| (style, false)).collect()
}

fn has_bytes(line: &Line<'_>) -> bool {
    strings(line.text).any(|string| string.is_bytes && !is_hex(&line.text[string.inside]))
}

fn with_backslashes(lines: &[Line<'_>]) -> Vec<(EscapeStyle, bool)> {
    use EscapeStyle::{C, Decimal, Nul, Octal, Pairs, ZeroX};

    let escapes = || {
        let pieces = lines.iter().flat_map(|line| line.text.split(r"\\"));
        pieces.flat_map(|piece| piece.match_indices('\\').map(|(at, _)| &piece[at..]))
    };
    let has = |piece: &str| lines.iter().any(|line| line.text.contains(piece));
    let has_short = |start: &str, radix| {
        let mut rests = escapes().filter_map(|text| text.strip_prefix(start));
        rests.any(|rest| !rest.starts_with(|next: char| next.is_digit(radix)))
    };
    // Lua has no `\310`. But C has `\128`, for `\12` and a digit, so that settles nothing.
    let is_octal = escapes().any(|it| escape(it, C).is_some() && escape(it, Decimal).is_none());
    let has_bytes = lines.iter().any(has_bytes);
    let all_are_pairs = escapes().all(|it| escape(it, Pairs).is_some());
    let has_pairs = has_short(r"\00", 10) && (all_are_pairs || !has(r"\x"));
    let radix_matters = !has_bytes && escapes().any(|it| escape(it, C) != escape(it, Decimal));
    let nul = Nul { is_hex_short: has_short(r"\x0", 16) };
    let mut languages = lines.iter().filter_map(style_of_language);
    match languages.next().filter(|&first| languages.all(|other| other == first)) {
        // Only Python writes `b'…'`.
        _ if has_bytes && has("b'") => vec![(C, true)],
        Some(style) => vec![(style, true)],
        _ if has(r"\0x") => vec![(ZeroX, true), (C, false)],
        _ if has_pairs && (radix_matters || all_are_pairs) => vec![(Pairs, true)],
        _ if has_pairs => vec![(Pairs, true), (C, false)],
        _ if !radix_matters || is_octal => vec![(C, has(r"\000")), (nul, has("b\""))],
        _ => vec![(Octal, false), (Decimal, false), (nul, false)],
    }
}

/// That of Lua's declarations; or of C's, the shell's `printf`, and what gdb and strace print.
fn style_of_language(line: &Line<'_>) -> Option<EscapeStyle> {
    let quotes = ['"', '\''];
    let (before, after) = (line.text.split(quotes).next()?, line.text.rsplit(quotes).next()?);
    let (declared, _) = before.split_once('=').unwrap_or_default();
    let has_word = |word| line.words().take(line.tokens_in(declared)).any(|it| it == word);
    let is_of_gdb = declared.trim().strip_prefix('$').is_some_and(|it| it.parse::<u32>().is_ok());
    let is_of_call =
        line.text.contains('\\') && (before.contains("printf ") || after.contains(") = "));
    let is_octal = has_word("char") || has_word("uint8_t") || is_of_gdb || is_of_call;
    if has_word("local") { Some(EscapeStyle::Decimal) } else { is_octal.then_some(EscapeStyle::C) }
}

/// Where the first escape is that prose and lists would not have.
pub(super) fn first_escape(line: &Line<'_>, style: EscapeStyle) -> Option<usize> {
    let is_escape = |&at: &usize| {
        let (before, rest) = line.text.split_at(at);
        // A lone character is a number of a list.
        let is_character = |len: usize| {
            before.ends_with('\'') && !before.ends_with("b'") && rest[len..].starts_with('\'')
        };
        match (style, rest.as_bytes()) {
            (EscapeStyle::Tilde, [b'~', b'~' | b',', ..]) => true,
            (EscapeStyle::Tilde, _) => rest == "~" && !before.contains(':'),
            (EscapeStyle::Marked(..) | EscapeStyle::Named, _) => {
                matches!(escape(rest, style), Some((0, _)))
            }
            (EscapeStyle::Decimal, [b'\\', b'0'..=b'9', ..]) => true,
            (_, [b'\\', b'0'..=b'3' | b'x' | b'X' | b'u', ..]) => {
                escape(rest, EscapeStyle::C).is_some_and(|(_, len)| !is_character(len))
            }
            _ => false,
        }
    };
    let marks = line.text.match_indices(['\\', '~', '$', '%', '<', '[', '{', '␀']);
    marks.map(|(at, _)| at).find(is_escape)
}

/// Where the address starts in `start`, which is a line up to its first escape.
pub(super) fn packet_start(start: &str) -> Option<usize> {
    let opens_packet = |&at: &usize| start[at..].starts_with('/') || start[at..].starts_with("#bu");
    let after = |marks: &'static [char]| start.match_indices(marks).map(|(at, _)| at + 1);
    Some(0)
        .filter(opens_packet)
        .or_else(|| after(&[' ', '\t']).rfind(opens_packet))
        .or_else(|| after(&['=', ':', '>', '(', '[', ']', '"', '\'']).find(opens_packet))
}
