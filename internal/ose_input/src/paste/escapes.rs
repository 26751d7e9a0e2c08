//! Text with escapes, read in each dialect that it could be in.

use ose_validate::likeness::Likeness;

use super::dialect::{Dialect, escape, numbers};
use super::literals::{self, Literal, MARKS, NULS};
use super::prose::is_heading;
use super::reading::{Reading, Tie};
use super::{Refusal, lines};

pub(super) fn readings(text: &str) -> Vec<Result<Reading, Refusal>> {
    let has = |piece: &str| text.contains(piece);
    let has_pairs = text
        .split(r"\00")
        .skip(1)
        .any(|after| !after.starts_with(|next: char| next.is_ascii_digit()));
    let quote = byte_quote(text);
    // Only Python writes `b'…'`, so there `$00` and `<NUL>` are text.
    if quote == Some('\'') {
        return vec![read(text, Dialect::Octal, true)];
    }
    // How it writes a NUL tells most about a dialect.
    let dialects = match () {
        () if has(r"\0x") => vec![(Dialect::ZeroX, true), (Dialect::Octal, false)],
        () if has_pairs && !has(r"\x") => vec![(Dialect::Pairs, true), (Dialect::Octal, false)],
        () if has(r"\000") => vec![(Dialect::Octal, true), (Dialect::Nul, false)],
        () => vec![(Dialect::Octal, false), (Dialect::Nul, quote.is_some())],
    };
    let marked = MARKS
        .into_iter()
        .filter(|(open, close)| has(&format!("{open}00{close}")))
        .map(|(open, close)| Dialect::Marked(open, close));
    let others: Vec<_> =
        marked.chain(NULS.iter().any(|nul| has(nul)).then_some(Dialect::Named)).collect();
    let has_backslashes = has(r"\0") || has(r"\x") || has(r"\u") || others.is_empty();
    let is_decimal =
        numbers(text).any(|number| !number.starts_with('0') && number.contains(['8', '9']));
    let dialects = dialects
        .into_iter()
        .chain(is_decimal.then_some((Dialect::Decimal, false)))
        .filter(|_| has_backslashes)
        .chain(others.into_iter().map(|dialect| (dialect, false)));
    let by_lines = dialects.map(|(dialect, is_usual)| read(text, dialect, is_usual));
    by_lines.chain(with_line_feeds(text).map(Ok)).collect()
}

/// `cat -v` prints a byte 0a as a line end. This reads it so, where that makes one valid packet.
fn with_line_feeds(text: &str) -> Option<Reading> {
    let unix = Some(text).filter(|text| text.contains("^@"))?.replace("\r\n", "\n");
    // A last line end could be the file's, so it cannot make a short packet whole.
    let bytes = unescape(unix.trim(), Dialect::Named, false).ok()?;
    let mut reading =
        Reading::new("text with named control characters, and 0a for a line end", false);
    reading.bytes =
        Some(bytes).filter(|bytes| bytes.contains(&b'\n') && Likeness::Valid.holds_of(bytes))?;
    reading.end_row(lines(text).find(|line| !line.text.is_empty())?, Tie::Unknown);
    Some(reading)
}

/// The quote of the first literal, if that is `b'…'` or `b"…"`.
pub(super) fn byte_quote(text: &str) -> Option<char> {
    lines(text).find_map(|line| literals::in_line(line, false).ok()?.into_iter().next())?.byte_quote
}

fn read(text: &str, dialect: Dialect, is_usual: bool) -> Result<Reading, Refusal> {
    let mut reading = Reading::new(dialect.name(), is_usual);
    // A log of a log has each backslash twice. Python's own `b'…'` means what it says.
    let is_doubled = byte_quote(text).is_none()
        && text.contains(r"\\x00")
        && text.split(r"\\").all(|piece| !piece.contains(r"\x"));
    let (mut is_open, mut is_in_brackets) = (false, false);
    for line in lines(text) {
        let literals = literals::in_line(line, true)?;
        if literals.is_empty() {
            if line.text.contains(char::is_alphanumeric) && !is_heading(line.text) {
                return Err(line.refuse(
                    line.text,
                    "this is written unlike the text with escapes around it; keep only one of the \
                     two",
                ));
            }
            reading.skip(line);
        }
        let mut kept = 0;
        for (index, packet) in literals.chunk_by(|_, next| !next.is_apart).enumerate() {
            for literal in packet {
                let single = is_doubled.then(|| literal.text.replace(r"\\", r"\"));
                let text = single.as_deref().unwrap_or(literal.text);
                let text = if literal.is_bare { without_trailer(text, dialect) } else { text };
                let bytes = unescape(text, dialect, is_list(literal)).map_err(|(at, why)| {
                    line.refuse(
                        first_piece(if is_doubled { literal.text } else { &literal.text[at..] }),
                        why,
                    )
                })?;
                kept += if is_doubled { literal.text.len() } else { text.len() };
                reading.bytes.extend(bytes);
            }
            let tie = match () {
                () if is_open && index == 0 => Tie::Joined,
                () if packet[0].byte_quote.is_some() => Tie::Logged,
                () => Tie::Unknown,
            };
            reading.end_row(line, tie);
        }
        reading.has_labels |=
            !literals.is_empty() && line.text.len() - kept > "bytearray(b'')".len();
        let opens = line.text.starts_with('(') || line.text.ends_with('(');
        is_in_brackets =
            (is_in_brackets || opens) && !line.text.trim_end_matches([';', ',']).ends_with(')');
        is_open = !literals.is_empty() && (is_in_brackets || line.text.ends_with(['\\', '+']));
    }
    reading.caveat = caveat(text, dialect, &reading.bytes);
    Ok(reading)
}

fn caveat(text: &str, dialect: Dialect, bytes: &[u8]) -> Option<&'static str> {
    let highest = || numbers(text).filter_map(|number| number.parse::<u16>().ok()).max();
    match dialect {
        // Below 10 the two agree, and past 255 it cannot be decimal.
        Dialect::Octal if byte_quote(text).is_none() && matches!(highest(), Some(10..=255)) => {
            Some("a number after a backslash is taken for octal, though Lua's is decimal")
        }
        Dialect::Named if text.contains("^@") && !bytes.len().is_multiple_of(4) => {
            Some("a byte 0a or 20 at the end of a line cannot be seen, and may be missing")
        }
        _ => None,
    }
}

/// With no quotes, only the packet itself can say where it ends: at a tab, or at a blank before
/// which it is whole and after which there is no escape.
fn without_trailer(text: &str, dialect: Dialect) -> &str {
    const BLANKS_TRIED: usize = 8;
    let last_escape =
        text.char_indices().rev().find(|&(index, _)| escape(&text[index..], dialect).is_some());
    let tail = last_escape.map_or(0, |(index, _)| index);
    let mut blanks = text[tail..]
        .match_indices([' ', '\t'])
        .map(|(index, _)| &text[..tail + index])
        .take(BLANKS_TRIED);
    let is_whole = |start: &&str| {
        unescape(start, dialect, false)
            .is_ok_and(|bytes| Likeness::Valid.holds_of(&bytes) && bytes.contains(&b','))
    };
    let at_tab = text[tail..].find('\t').map(|index| &text[..tail + index]);
    Some(text).filter(is_whole).or_else(|| blanks.find(is_whole)).or(at_tab).unwrap_or(text)
}

fn first_piece(text: &str) -> &str {
    text.char_indices().nth(2).map_or(text, |(end, _)| &text[..end])
}

/// Whether it is nothing but `\xNN` and separators, which then are no bytes.
fn is_list(literal: &Literal<'_>) -> bool {
    let is_byte = |piece: &str| {
        piece.len() >= 3
            && piece.starts_with(['x', 'X'])
            && piece.trim_end_matches(LIST_MARKS).len() == 3
    };
    let mut pieces = literal.text.trim_end_matches('\\').split('\\');
    let has_marks_throughout = literal.text.split('\\').count() > 2;
    literal.byte_quote.is_none()
        && pieces.next() == Some("")
        && pieces.all(is_byte)
        && has_marks_throughout
}

const LIST_MARKS: [char; 5] = [' ', '\t', ',', ';', ':'];

/// The error has the place in `text`, and the cause.
fn unescape(text: &str, dialect: Dialect, is_list: bool) -> Result<Vec<u8>, (usize, &'static str)> {
    let (mut bytes, mut at) = (Vec::new(), 0);
    while let Some(character) = text[at..].chars().next() {
        at += match (escape(&text[at..], dialect), character) {
            (Some((byte, len)), _) => {
                bytes.push(byte);
                len
            }
            // It continues the line.
            (None, '\\') if at + 1 == text.len() => 1,
            (None, '\\') if !matches!(dialect, Dialect::Marked(..) | Dialect::Named) => {
                return Err((at, "this escape stands for no one byte; write it as in \\x2f"));
            }
            (None, '\u{80}'..) => {
                return Err((
                    at,
                    "a character that is not ASCII could stand for one byte or several; paste the \
                     packet as hex",
                ));
            }
            (None, _) => {
                bytes.extend((!is_list).then_some(character as u8));
                1
            }
        };
    }
    Ok(bytes)
}
