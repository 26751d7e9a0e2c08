//! Which styles of escapes a paste could be in. How a NUL is written tells most.

use super::dialect::EscapeStyle::{self, *};
use super::dialect::{MARKS, escape};
use super::radix::is_hex;
use super::reading::appends;
use super::strings::strings;
use super::tokens::Line;

/// Each with whether it is the usual one. There are none if the paste has no escapes.
pub(super) fn styles(lines: &[Line<'_>]) -> Vec<(EscapeStyle, bool)> {
    // A desk's manual may end an address with `~`, and write a number with backslashes.
    let has_backslashes =
        |line: &Line<'_>| first_escape(line, C).is_some_and(|at| !line.text[..at].contains("~,"));
    if lines.iter().any(|line| has_bytes(line) || has_backslashes(line)) {
        return with_backslashes(lines);
    }
    let ends_address = |line: &Line<'_>, style| {
        let before = &line.text[..first_escape(line, style).unwrap_or(0)];
        packet_start(before).is_some() && !before.ends_with(' ')
    };
    let marked = MARKS.map(|(open, close)| Marked(open, close));
    let all = marked.into_iter().chain([Named, Tilde]);
    let used = all.filter(|&style| lines.iter().any(|line| ends_address(line, style)));
    used.map(|style| (style, false)).collect()
}

fn has_bytes(line: &Line<'_>) -> bool {
    strings(line.text).any(|string| string.is_bytes && !is_hex(&line.text[string.inside]))
}

/// The rest of `line` from each backslash that starts an escape.
fn escapes_in<'t>(line: &Line<'t>) -> impl Iterator<Item = &'t str> {
    let pieces = line.text.split(r"\\");
    pieces.flat_map(|piece| piece.match_indices('\\').map(|(at, _)| &piece[at..]))
}

fn depends_on_radix(line: &Line<'_>) -> bool {
    escapes_in(line).any(|text| escape(text, C) != escape(text, Decimal))
}

fn with_backslashes(lines: &[Line<'_>]) -> Vec<(EscapeStyle, bool)> {
    let escapes = || lines.iter().flat_map(escapes_in);
    let has = |piece: &str| lines.iter().any(|line| line.text.contains(piece));
    let has_short = |start: &str, radix| {
        let mut rests = escapes().filter_map(|text| text.strip_prefix(start));
        rests.any(|rest| !rest.starts_with(|next: char| next.is_digit(radix)))
    };
    let nul = Nul { is_hex_short: has_short(r"\x0", 16) };
    let languages: Vec<_> = lines.iter().map(language).collect();
    match common_language(lines, &languages) {
        // Rust writes `b"…"` too.
        Some(C) if lines.iter().any(has_bytes) && !has("b'") => {
            return vec![(C, has(r"\000")), (nul, true)];
        }
        Some(style) => return vec![(style, true)],
        None => {}
    }

    // Lua has no `\310`. But C has `\128`, for `\12` and a digit, so that settles nothing.
    let unnamed = lines.iter().zip(languages).filter(|(_, language)| language.is_none());
    let mut own = unnamed.flat_map(|(line, _)| escapes_in(line));
    let is_octal = own.any(|it| escape(it, C).is_some() && escape(it, Decimal).is_none());
    let radix_matters = lines.iter().any(depends_on_radix);
    let all_are_pairs = escapes().all(|it| escape(it, Pairs).is_some());
    let has_pairs = has_short(r"\00", 10) && (all_are_pairs || !has(r"\x"));
    let is_code =
        lines.iter().map(code_of).any(|it| it.contains(['(', '=']) || it.contains("echo"));
    let contest = |one, other| vec![(one, false), (Decimal, false), (other, false)];
    match () {
        () if has(r"\0x") => vec![(ZeroX, true), (C, false)],
        () if has_pairs && radix_matters && is_code => contest(Pairs, Octal),
        () if has_pairs && (radix_matters || all_are_pairs) => vec![(Pairs, true)],
        () if has_pairs => vec![(Pairs, true), (C, false)],
        () if !radix_matters || is_octal => vec![(C, has(r"\000")), (nul, false)],
        () => contest(Octal, nul),
    }
}

/// That on which the lines agree. One with code of its own may be in another than the rest.
fn common_language(lines: &[Line<'_>], languages: &[Option<EscapeStyle>]) -> Option<EscapeStyle> {
    let needs_own = |line: &Line<'_>| {
        let code = code_of(line);
        code.contains(char::is_alphabetic) && !appends(code) && depends_on_radix(line)
    };
    let common = languages.iter().find_map(|&language| language)?;
    let agrees =
        |(line, own): (_, &Option<_>)| own.map_or_else(|| !needs_own(line), |it| it == common);
    lines.iter().zip(languages).all(agrees).then_some(common)
}

/// What stands before the line's first string, or all of a declaration whose string is to come.
fn code_of<'t>(line: &Line<'t>) -> &'t str {
    let code = line.text.split_once(['"', '\'']).map(|(code, _)| code);
    code.unwrap_or(if line.text.ends_with('=') { line.text } else { "" })
}

/// The escapes of Lua's declarations; or of C's, Python's bytes, `printf`, gdb and strace.
fn language(line: &Line<'_>) -> Option<EscapeStyle> {
    let (code, after) = (code_of(line), line.text.rsplit(['"', '\'']).next()?);
    let (declared, _) = code.split_once('=').unwrap_or_default();
    let mut words = line.words().take(line.tokens_in(declared));
    let is_octal = words.any(|word| ["char", "uint8_t", "byte"].contains(&word))
        || declared.trim().strip_prefix('$').is_some_and(|number| number.parse::<u32>().is_ok())
        || (code.contains("printf ") && !line.text.contains("%b"))
        || (code.contains('(') && after.contains(") = "));
    // The shell's `local` has no blank before its `=`.
    let is_lua = declared.strip_prefix("local ").is_some_and(|name| name.ends_with(' '));
    if has_bytes(line) || (is_octal && !is_lua) { Some(C) } else { is_lua.then_some(Decimal) }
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
            (Tilde, [b'~', b'~' | b',', ..]) => true,
            (Tilde, _) => rest == "~" && !before.contains(':'),
            (Marked(..) | Named, _) => {
                matches!(escape(rest, style), Some((0, _)))
            }
            (Decimal, [b'\\', b'0'..=b'9', ..]) => true,
            (_, [b'\\', b'0'..=b'3' | b'x' | b'X' | b'u', ..]) => {
                escape(rest, C).is_some_and(|(_, len)| !is_character(len))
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
