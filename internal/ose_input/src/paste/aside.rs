//! Whether text can be left out. Leaving out a byte would be a silent misread.

use std::ops::Range;

use super::radix::{Radix, chain_mark, is_count, is_hex, without_0x};
use super::tokens::Line;
use super::{Extent, Result};

pub(super) const ELLIPSIS: &str = "the paste leaves out bytes here; paste them all";
pub(super) const MAY_BE_BYTES: &str =
    "this could be bytes or a part of the text; put bytes on lines of their own, or remove it";
pub(super) const PLAIN_ADDRESS: &str = "this could be a packet, and it is written unlike any that can be read; remove it, or write every packet as hex";

/// How bytes are written where nothing else says.
pub(super) const PAIR: &str = "00";

/// So many numbers in a row are no part of a sentence.
pub(super) const SHORTEST_LIST: usize = 4;

/// How much a token in a text is like a byte.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ByteLikeness {
    None,
    /// It could be a count, as `16` could.
    Count,
    /// It is written as only bytes are: `0d`, `00`, `0x10`.
    Byte,
}

/// Of token `index` among bytes in `radix` that are written as `sample` is.
pub(super) fn suspicion(line: &Line<'_>, index: usize, radix: Radix, sample: &str) -> ByteLikeness {
    let alone = |index| {
        let token = line.token(index);
        let is_word = token.bytes().all(|byte| byte.is_ascii_alphabetic())
            && (matches!(token, "a" | "A" | "ad" | "be" | "Be") || (3..8).contains(&token.len()));
        let is_time = chain_mark(token).is_some_and(|mark| Some(mark) != chain_mark(sample))
            && token.len() <= 11
            && !token.contains(char::is_alphabetic);
        let says_hex = || {
            (Radix::Hex.reads(token) && token.len() == 2 && !is_count(token))
                || (without_0x(token).is_some() && Radix::Code.reads(token))
        };
        match radix.reads(token) {
            _ if is_word || is_time => ByteLikeness::None,
            true if !is_count(token.trim_start_matches('-')) => ByteLikeness::Byte,
            true if token.len() <= sample.len().max(3) => ByteLikeness::Count,
            _ if says_hex() => ByteLikeness::Byte,
            _ => ByteLikeness::None,
        }
    };
    let is_listed = index + 1 < line.len() && matches!(line.mark(index + 1), "" | ",");
    match alone(index) {
        ByteLikeness::Count if is_listed && alone(index + 1) != ByteLikeness::None => {
            ByteLikeness::Byte
        }
        other => other,
    }
}

pub(super) fn is_hex_byte(line: &Line<'_>, index: usize) -> bool {
    index < line.len() && suspicion(line, index, Radix::Hex, PAIR) == ByteLikeness::Byte
}

/// The first stretch of `tokens` that is plainly data, in whatever radix.
pub(super) fn list_in<'t>(line: &Line<'t>, tokens: Range<usize>) -> Option<&'t str> {
    let mut len = 0;
    tokens.into_iter().find_map(|index| {
        let token = line.token(index);
        let is_number = (is_hex(token) && token.len() <= 8) || Radix::Code.reads(token);
        let is_listed = matches!(line.mark(index), "" | "," | "|" | ";");
        len = if is_number { usize::from(is_listed) * len + 1 } else { 0 };
        let mut bytes = Vec::new();
        let is_long = Radix::Hex.append(&mut bytes, token) && is_long_data(token, &bytes);
        let list = || line.span(index + 1 - len..index + 1);
        (len == SHORTEST_LIST).then(list).or(is_long.then_some(token))
    })
}

/// Whether `bytes`, whose text starts with `token`, could hold a message. A hash has no NUL.
pub(super) fn is_long_data(token: &str, bytes: &[u8]) -> bool {
    bytes.len() >= 8 && bytes.contains(&0) && !is_count(token)
}

/// Refuses text that holds data, wherever it stands.
pub(super) fn ensure_text(line: &Line<'_>, tokens: Range<usize>) -> Result<()> {
    let why = "this is a list of bytes too, apart from the others or written unlike them; give each \
               packet a line of its own, and write all alike";
    line.ensure_none(list_in(line, tokens.clone()), why)?;
    // `/` and `#bundle` start so, and the padding gives two `A`s in a row.
    let is_base64 = |token: &&str| {
        token.starts_with("I2J1bmRs")
            || (matches!(token.as_bytes(), [b'L', b'0'..=b'3' | b'w'..=b'z', _, _, _, _, _, ..])
                && line.text.contains("AA"))
    };
    let base64 = tokens.map(|index| line.token(index)).find(is_base64);
    line.ensure_none(base64, "this looks like base64; decode it first, as `base64 -d` does")
}

/// Refuses a line that says, after its first `tokens`, that bytes are left out.
pub(super) fn ensure_no_ellipsis(line: &Line<'_>, tokens: usize) -> Result<()> {
    let rest = line.text[line.end_of(tokens)..].trim_start_matches([' ', '\t', ',', '"', '\'']);
    let is_one = ["...", "…", "[...]", "(...)"].iter().any(|dots| rest.starts_with(dots))
        || line.text == "*"
        || ["<repeats ", " more item", " more bytes"].iter().any(|words| rest.contains(words));
    line.ensure_none(is_one.then_some(rest), ELLIPSIS)
}

/// The token that starts the first address or bundle marker of a line.
pub(super) fn first_address(line: &Line<'_>) -> Option<usize> {
    (0..line.len()).find(|&index| {
        let start = if line.token(index).starts_with("bun") { '#' } else { '/' };
        let before = line.before(index).strip_suffix(start);
        before.is_some_and(|before| !before.ends_with(['.', '/', '~']))
    })
}

/// Refuses an address that starts a line, or follows what is plainly a label or a stamp.
pub(super) fn ensure_no_address(line: &Line<'_>) -> Result<()> {
    let is_logged = |&index: &usize| {
        let label = line.before(index).trim_end_matches(['/', '#', ' ', '\t', '"', '\'']);
        let is_after_stamp =
            label.ends_with(|last: char| last.is_ascii_digit()) && line.gap(index).len() > 1;
        label.is_empty() || label.ends_with([':', ']', '>', '=', ')']) || is_after_stamp
    };
    let address = first_address(line).filter(is_logged).map(|index| line.token(index));
    line.ensure_none(address, PLAIN_ADDRESS)
}

/// Refuses what `cat -v` or an editor shows, in which a line break may be a byte.
pub(super) fn ensure_no_carets(lines: &[Line<'_>]) -> Result<()> {
    let has_carets = |line: &&Line<'_>| {
        line.text.contains("^@")
            && !line.text.contains('\\')
            && list_in(line, 0..line.len()).is_none()
    };
    let why = "`cat -v` does not show every byte; dump with `xxd` or `od -t x1`";
    lines.iter().find(has_carets).map_or(Ok(()), |line| Err(line.refuse(line.text, why)))
}

/// Refuses a paste with no bytes, where more can be said than that.
pub(super) fn explain_no_bytes(lines: &[Line<'_>], extent: Extent) -> Result<()> {
    for line @ Line { text, .. } in lines {
        if text.starts_with('2') && is_hex(text) && text.len() % 2 == 1 && !is_count(text) {
            return Err(line.refuse(text, Radix::Hex.why_not(text)));
        }
        if extent == Extent::LineOfLog {
            return ensure_no_address(line);
        }
        let is_fraction = |word: &str| word.contains('.') && word.parse::<f64>().is_ok();
        if line.len() > 1 && line.words().all(is_fraction) {
            let why = "these are numbers with fractions, and not bytes; paste the packet as hex";
            return Err(line.refuse(line.token(0), why));
        }
    }
    Ok(())
}

/// `00 01 02 …` over the columns of a dump.
pub(super) fn is_ruler(line: &Line<'_>) -> bool {
    let numbers = line.words().skip_while(|word| !is_hex(word));
    numbers.take(8).map(|word| u8::from_str_radix(word, 16)).eq((0..8).map(Ok))
}

/// What a label or a heading has in common with its repeats: all but its numbers and blanks.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Wording {
    pub tokens: usize,
    text: String,
    /// That of its last token, where only that tells it from a byte.
    last_len: Option<usize>,
}

impl Wording {
    /// Of the first `tokens` of a line.
    pub fn of(line: &Line<'_>, tokens: usize) -> Self {
        let is_kept = |each: &char| {
            !each.is_ascii_hexdigit() && !each.is_whitespace() && !"-/#'\"".contains(*each)
        };
        let is_unmarked = line.mark(tokens).trim_matches(['/', '#']).is_empty();
        let last = tokens.checked_sub(1).filter(|_| is_unmarked).map(|last| line.token(last));
        let text = line.before(tokens).chars().filter(is_kept).collect();
        Self { tokens, text, last_len: last.filter(|last| is_hex(last)).map(str::len) }
    }
}
