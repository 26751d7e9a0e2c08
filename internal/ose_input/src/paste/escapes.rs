//! Text with escapes: between quotes, or bare after a label.

use std::ops::Range;

use ose_validate::likeness::Likeness;

use super::aside::{self, PAIR};
use super::dialect::EscapeStyle::{self, Decimal, Octal, Pairs, Tilde};
use super::dialect::escape;
use super::radix::Radix;
use super::reading::{Joint, Reading, appends, choose};
use super::strings::{QuotedText, strings};
use super::styles::{first_escape, packet_start};
use super::tokens::Line;
use super::{Refusal, Result};

const USE_QUOTES: &str =
    "this could be bytes or the text around them; put the packet between quotes, on one line";
const ADDED_BY_CODE: &str = "code adds to this string; have the program print the bytes as hex";

/// No escape is longer.
const MAX_ESCAPE_LEN: usize = r"\u0000".len();

pub(super) fn read(lines: &[Line<'_>], styles: &[(EscapeStyle, bool)]) -> Result<Reading> {
    for (line, next) in lines.iter().zip(&lines[1..]) {
        styles.iter().try_for_each(|&(style, _)| ensure_not_cut(line, next, style))?;
    }
    let read = |&(style, is_usual): &(EscapeStyle, bool)| {
        Reading::by(style.name(), is_usual, |reading| read_as(style, lines, reading))
    };
    // Where only another language's line rules out decimal, octal must not win by default.
    if let [(Octal, _), decimal, ..] = styles {
        read(decimal)?;
    }
    choose(styles.iter().map(read))
}

fn read_as(style: EscapeStyle, lines: &[Line<'_>], reading: &mut Reading) -> Result<()> {
    reading.is_contested = matches!(style, Octal | Decimal | Pairs);
    let mut text = Escapes { reading, style, is_open: false, in_brackets: false, ends_bare: false };
    let read = lines.iter().try_for_each(|line| text.line(line));
    read.map_err(|refusal| Refusal::firm(refusal.range, refusal.message))
}

/// Refuses an escape that starts on `line` and ends on the `next`.
fn ensure_not_cut(line: &Line<'_>, next: &Line<'_>, style: EscapeStyle) -> Result<()> {
    let word = next.text.split(' ').next().unwrap_or_default();
    let is_cut = |tail: &&str| {
        let joined = String::from_iter(tail.chars().chain(word.chars().take(MAX_ESCAPE_LEN)));
        // `\0` is whole as it is, and the next line of a log may start with a stamp.
        escape(&joined, style).is_some_and(|(_, len)| len > tail.len())
            && (escape(tail, style).is_none() || word.contains('\\') || word == next.text)
    };
    // A backslash before a string or an escape only continues its line.
    let is_continued = word.starts_with(['\\', '"', '\'', '/']);
    let starts = line.text.char_indices().rev().take(MAX_ESCAPE_LEN);
    let cut = starts.map(|(at, _)| &line.text[at..]).find(is_cut).filter(|_| !is_continued);
    line.ensure_none(cut, "a line break cuts this escape in two; join the lines")
}

struct Escapes<'r> {
    reading: &'r mut Reading,
    style: EscapeStyle,
    /// The last row's string goes on.
    is_open: bool,
    in_brackets: bool,
    /// The last line ends in bytes with no quote after them, and they are no whole packet.
    ends_bare: bool,
}

impl Escapes<'_> {
    fn line(&mut self, line: &Line<'_>) -> Result<()> {
        let first = first_escape(line, self.style);
        let quoted: Vec<_> = strings(line.text).collect();
        let is_data = |string: &QuotedText| {
            string.is_bytes || first.is_some_and(|at| string.inside.contains(&at))
        };
        let is_in_quotes =
            first.is_none_or(|at| quoted.iter().any(|string| string.inside.contains(&at)));
        // Strings that touch are one, and so are those of lines that have nothing else.
        let touches = |one: &QuotedText, next: &QuotedText| {
            let between = &line.text[one.inside.end + 1..next.inside.start - 1];
            matches!(between.trim_matches([' ', '\t', '+', 'b']), "" | "..")
                && &line.text[one.inside.clone()] != "%b"
        };
        let is_alone = |all: &[QuotedText]| {
            line.before(0).contains(['"', '\''])
                && all[0].inside.start < 4
                && !line.text[all[all.len() - 1].inside.end..].contains(char::is_alphanumeric)
        };
        let holds_data = |all: &&[QuotedText]| all.iter().any(is_data) || is_alone(all);
        let data = quoted.chunk_by(touches).find(holds_data).filter(|_| is_in_quotes);

        let end = match (data, first) {
            (Some(strings), _) => self.quoted(line, strings)?,
            (None, Some(first)) => self.bare(line, first)?,
            (None, None) if appends(line.text) => return Err(line.refuse(line.text, ADDED_BY_CODE)),
            (None, None) => {
                aside::ensure_no_address(line)?;
                // Any character could be a byte here, but a sentence is too long for the end of a packet.
                if std::mem::take(&mut self.ends_bare) && (line.len() < 3 || line.text.len() < 12) {
                    return Err(line.refuse(line.text, USE_QUOTES));
                }
                0
            }
        };
        let rest = &line.text[end..];
        if end > 0 {
            self.ensure_no_more(&Line::new(rest, line.number, line.start + end))?;
        }
        let read = line.tokens_in(&line.text[..end]);
        if read < line.len() || end == 0 {
            self.reading.pass_over(line, read, Radix::Hex, PAIR)?;
        }

        let opens = line.text.starts_with('(') || rest.ends_with('(');
        self.in_brackets = (self.in_brackets || opens) && !rest.contains(')');
        let is_added_to = ["\\", "+", " .."].iter().any(|sign| rest.ends_with(sign));
        let goes_on = is_added_to || (self.in_brackets && !rest.contains(','));
        self.is_open = (end > 0 && goes_on) || (line.text.is_empty() && self.is_open);
        Ok(())
    }

    /// `rest` is what follows the bytes of a line.
    fn ensure_no_more(&self, rest: &Line<'_>) -> Result<()> {
        let sign = rest.before(0).trim_start_matches(['"', '\'', ')', ' ']);
        let why = if rest.len() > 0 && (sign == "+ " || matches!(sign.trim(), ".." | "*")) {
            ADDED_BY_CODE
        } else if first_escape(rest, self.style).is_some() || rest.text.contains("b'") {
            "this line has more than one string of bytes; put each on a line of its own"
        } else {
            return aside::ensure_no_ellipsis(rest, 0);
        };
        Err(rest.refuse(rest.text, why))
    }

    /// Each of these gives where the bytes end in the line.
    fn quoted(&mut self, line: &Line<'_>, strings: &[QuotedText]) -> Result<usize> {
        let (mut bytes, whole) =
            (Vec::new(), strings[0].inside.start..strings[strings.len() - 1].inside.end);
        for QuotedText { inside, is_closed, is_bytes } in strings {
            let text = &line.text[inside.clone()];
            if !is_closed {
                let why = "this string is never closed, so the paste is cut short, or wrapped; put all of it on one line";
                return Err(line.refuse(&line.text[inside.start - 1..], why));
            }
            // A log of a log has each backslash twice. Python's own `b'…'` means what it says.
            let is_doubled = !is_bytes
                && text.contains(r"\\x00")
                && text.split(r"\\").all(|piece| !piece.contains(r"\x"));
            if is_doubled {
                let why =
                    r"each backslash here is doubled, as in a log of a log; write \x00 for \\x00";
                return Err(line.refuse(text, why));
            }
            bytes.extend(unescape(line, text, self.style)?);
        }
        // C joins the strings of lines that have nothing between them.
        let is_apart = strings[0].is_bytes || line.tokens_in(&line.text[..whole.start]) > 0;
        self.row(line, whole.clone(), &bytes, is_apart)?;
        self.ends_bare = false;
        Ok(whole.end)
    }

    fn bare(&mut self, line: &Line<'_>, first: usize) -> Result<usize> {
        let text =
            line.text.strip_suffix('\\').filter(|rest| !rest.ends_with('\\')).unwrap_or(line.text);
        let before = &text[..first];
        if text.contains("\\0  \\0") {
            return Err(line.refuse(text, "a dump of characters does not tell a space from a gap; dump with `od -t x1` or `xxd`"));
        }
        if text.ends_with("...") {
            return Err(line.refuse(&text[text.len() - 3..], aside::ELLIPSIS));
        }
        let after = |mark: &str| before.rfind(mark).map(|at| at + mark.len());
        let after_label = after(": ").or(after("\t")).or(before.ends_with(' ').then_some(first));
        let start = match packet_start(before).or(after_label) {
            Some(start) => start,
            None if before.contains(' ') => return Err(line.refuse(before, USE_QUOTES)),
            None => 0,
        };

        // With no quotes, only the packet can say where it ends: at a blank before which it is whole.
        let escape_end = |(at, _)| escape(&text[at..], self.style).map(|(_, len)| at + len);
        let last = text.char_indices().rev().find_map(escape_end).unwrap_or(0).max(first);
        let is_whole = |&end: &usize| {
            unescape(line, &text[start..end], self.style)
                .is_ok_and(|bytes| Likeness::Valid.holds_of(&bytes))
        };
        let blank = text[last..].find([' ', '\t']).map(|at| last + at);
        let end = match blank.filter(|blank| text.len() - blank > 4) {
            Some(blank) if blank == last && is_whole(&blank) => Some(blank),
            Some(blank) => {
                // Quotes would not help what is wrong before it.
                unescape(line, &text[start..blank], self.style)?;
                return Err(line.refuse(text[blank..].trim_start(), USE_QUOTES));
            }
            None => Some(text.len()).filter(is_whole),
        };
        self.ends_bare = end.is_none();
        let end = end.unwrap_or(text.len());
        let bytes = unescape(line, &text[start..end], self.style)?;
        self.row(line, start..end, &bytes, start > 0).map(|()| end)
    }

    fn row(
        &mut self,
        line: &Line<'_>,
        text: Range<usize>,
        bytes: &[u8],
        apart: bool,
    ) -> Result<()> {
        let label = line.tokens_in(line.text[..text.start].trim_end_matches(['b', '\'', '"']));
        line.ensure_none((self.is_open && label > 0).then_some(line.text), ADDED_BY_CODE)?;
        self.reading.pass_over_label(line, label)?;
        self.reading.add_row(line, &line.text[text], bytes, Joint::of(self.is_open, apart))
    }
}

/// `text` is a part of `line`.
fn unescape(line: &Line<'_>, text: &str, style: EscapeStyle) -> Result<Vec<u8>> {
    // Where it is nothing but `\xNN` and separators, those are no bytes.
    let is_byte = |piece: &str| {
        piece.starts_with(['x', 'X'])
            && piece.trim_end_matches([' ', '\t', ',', ';', ':']).len() == 3
    };
    let mut pieces = text.split('\\');
    let is_list = pieces.next() == Some("")
        && pieces.clone().all(is_byte)
        && pieces.rev().skip(1).all(|piece| piece.len() > 3)
        && text.len() > 8;

    let (mut bytes, mut at) = (Vec::new(), 0);
    while let Some(character) = text[at..].chars().next() {
        let why = match (escape(&text[at..], style), character) {
            (Some((byte, len)), _) => {
                bytes.push(byte);
                at += len;
                continue;
            }
            (None, '\\') if style.has_backslashes() => {
                r"this escape stands for no one byte; write it as in \x2f"
            }
            (None, '[' | '(') if style == Tilde && text[..at].trim_end().ends_with('~') => {
                "a value in brackets is not its bytes; write the packet as in \"/a\"(0.5), and read it with `--from ctosc`"
            }
            (None, '\u{80}'..) => {
                "a character that is not ASCII could stand for one byte or several; paste the packet as hex"
            }
            (None, _) => {
                bytes.extend((!is_list).then_some(character as u8));
                at += 1;
                continue;
            }
        };
        return Err(line.refuse(&text[at..at + character.len_utf8()], why));
    }
    Ok(bytes)
}
