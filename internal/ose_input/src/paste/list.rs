//! Numbers with no offsets: in any radix, with any separator, and with labels and headings around them.

use super::column::without_column;
use super::label::{self, Labelled, Shape};
use super::numbers::{LEFT_OUT, Radix, is_number, without_0x, words};
use super::prose::{has_list, is_heading, is_ruler};
use super::reading::{Reading, Tie, starts_framed};
use super::{Line, Refusal, lines};
use crate::limits::MAX_LABELLED_LEN;

struct List {
    radix: Radix,
    reading: Reading,
    /// Of the label on the last line with bytes.
    shape: Option<Shape>,
    /// The last line with bytes leaves a list open.
    is_open: bool,
    has_colons: bool,
}

/// How a line's label compares with that of the last line with bytes.
enum Label {
    None,
    Same,
    New,
}

pub(super) fn read(text: &str, radix: Radix) -> Result<Reading, Refusal> {
    let reading = Reading::new(radix.name(), is_usual(text, radix));
    let mut list = List { radix, reading, shape: None, is_open: false, has_colons: false };
    let mut lines = lines(text);
    while let Some(line) = lines.next() {
        list.line(line, lines.clone())?;
    }
    if radix == Radix::HostOrder && list.reading.bytes.ends_with(&[0]) {
        list.reading.caveat =
            Some("`od` fills up its last word, so the packet may end in fewer zeros");
    }
    Ok(list.reading)
}

/// Hex is the usual reading, unless its numbers could be in either byte order or of two kinds.
/// Groups of eight binary digits are as usual as hex.
fn is_usual(text: &str, radix: Radix) -> bool {
    let all = || words(text).map(|word| &text[word]);
    let prefixed = || all().filter_map(without_0x);
    let is_long = all().nth(1).is_some() && prefixed().any(|digits| digits.len() > 2);
    let is_mixed = prefixed().next().is_some() && all().any(|word| word.parse::<u8>().is_ok());
    radix == Radix::Binary || (radix == Radix::Hex && !is_long && !is_mixed)
}

impl List {
    /// `later` are the lines after this one.
    fn line<'t>(
        &mut self,
        line: Line<'t>,
        later: impl Iterator<Item = Line<'t>> + Clone,
    ) -> Result<(), Refusal> {
        if line.text == "*" || line.text.contains("<repeats ") || line.text.contains(" more item") {
            return Err(line.refuse(line.text, LEFT_OUT));
        }
        let is_blank = !line.text.contains(char::is_alphanumeric) && !line.text.contains("...");
        let is_length = |len: usize| {
            len >= 4 && later.clone().next().is_some_and(|next| words(next.text).count() == len)
        };
        if is_blank
            || line.text.parse().is_ok_and(is_length)
            || (self.reading.rows.is_empty() && is_ruler(line.text))
        {
            self.skip(line);
            return Ok(());
        }
        let bare = without_column(line.text, self.radix);
        let text = bare.unwrap_or(line.text);
        let tie = match self.bytes_of(line, text, later)? {
            None => {
                self.skip(line);
                return Ok(());
            }
            Some(Label::New) if !self.reading.rows.is_empty() => Tie::Start(0),
            Some(_) if self.is_open => Tie::Joined,
            Some(_) if bare.is_some() => Tie::Column,
            Some(Label::New | Label::Same) => Tie::Logged,
            Some(Label::None) if text.contains([' ', '\t']) => Tie::Spaced,
            Some(Label::None) => Tie::Unknown,
        };
        self.has_colons = text.matches(':').count() >= 3;
        let opens = text.contains(['[', '{']) && !text.contains([']', '}']);
        self.is_open = opens || (text.ends_with([',', '\\']) && !text.ends_with("],"));
        self.reading.end_row(line, tie);
        Ok(())
    }

    fn skip(&mut self, line: Line<'_>) {
        self.is_open &= line.text.is_empty();
        self.reading.skip(line);
    }

    /// Appends the bytes of `text`, which is `line` without its text column. `None` for a heading.
    fn bytes_of<'t>(
        &mut self,
        line: Line<'t>,
        text: &'t str,
        later: impl Iterator<Item = Line<'t>>,
    ) -> Result<Option<Label>, Refusal> {
        let (radix, is_first) = (self.radix, self.reading.rows.is_empty());
        let (start, bytes) = (self.reading.bytes.len(), &mut self.reading.bytes);
        if let Some(rest) = self.shape.as_ref().and_then(|shape| shape.strip(text)) {
            match radix.append_all(bytes, rest) {
                Ok(()) => return Ok(Some(Label::Same)),
                Err(piece) if words(rest).all(|word| is_number(&rest[word])) => {
                    return Err(line.refuse(piece, radix.why_not(piece)));
                }
                Err(_) => {}
            }
        }
        // The last three bytes of a list with colons look like a time.
        let is_tail = self.has_colons
            && text.len() == "00:00:00".len()
            && radix.append_all(bytes, &text.replace(':', " ")).is_ok();
        let whole = if is_tail { Ok(()) } else { radix.append_all(bytes, text) };
        let is_plain = whole.is_ok()
            && (starts_framed(&bytes[start..]) || (!is_first && self.shape.is_none()));
        let found = (!is_plain && text.len() <= MAX_LABELLED_LEN)
            .then(|| label::find(text, radix))
            .flatten();
        match (found.filter(|found| is_data(found, whole.is_ok(), later)), whole) {
            (Some(Labelled { trailer, .. }), _)
                if trailer.contains("...") || trailer.contains('…') =>
            {
                Err(line.refuse(trailer.trim(), LEFT_OUT))
            }
            (Some(Labelled { label, bytes, .. }), _) => {
                self.reading.bytes.splice(start.., bytes);
                self.reading.has_labels = true;
                let old = std::mem::replace(
                    &mut self.shape,
                    label.contains(char::is_alphanumeric).then(|| Shape::of(label)),
                );
                Ok(Some(match &self.shape {
                    None => Label::None,
                    new if *new == old => Label::Same,
                    Some(_) => Label::New,
                }))
            }
            (None, Ok(())) => Ok(Some(Label::None)),
            (None, Err(_)) if is_heading(text) && !text.contains("more bytes") => Ok(None),
            (None, Err(_)) if has_two_lists(text) => Err(line.refuse(
                text,
                "this line has more than one list of bytes; put each on a line of its own",
            )),
            (None, Err(piece)) => Err(line.refuse(piece, radix.why_not(piece))),
        }
    }
}

/// Whether a run of numbers in a line is bytes, and not just the numbers of a heading.
fn is_data<'t>(
    found: &Labelled<'_>,
    is_all_numbers: bool,
    later: impl Iterator<Item = Line<'t>>,
) -> bool {
    const ALIKE_LINES: usize = 3;
    let has_alike_lines = || {
        let (shape, next) =
            (Shape::of(found.label), later.filter(|line| !line.text.is_empty()).take(ALIKE_LINES));
        next.filter(|line| shape.strip(line.text).is_some()).count() == ALIKE_LINES
    };
    let is_label = found.label.contains(char::is_alphanumeric)
        && found.label.contains([':', ']', ')', '>', '.']);
    match found.bytes.len() {
        _ if is_all_numbers && !is_label => false,
        8.. => true,
        4.. if starts_framed(&found.bytes) => true,
        _ => found.label.contains(char::is_alphanumeric) && has_alike_lines(),
    }
}

fn has_two_lists(text: &str) -> bool {
    text.split([']', '}', '>']).filter(|part| has_list(part)).nth(1).is_some()
}
