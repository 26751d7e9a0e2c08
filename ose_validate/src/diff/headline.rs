//! One difference in words: the place, the field and both values.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::{self, Display, Formatter};

use super::align::{self, ChangeKind, ElementChange};
use super::excerpt::first_line;
use super::locate::Located;
use crate::field_path::{join, with_address};
use crate::limits::MAX_DEPTH;
use crate::print::Brief;
use crate::walk::{Field, FieldKind, Span, is_bundle};
use crate::words::{Count, Hex};

#[derive(Clone, Debug)]
pub(crate) struct Headline {
    pub expected_offset: usize,
    pub actual_offset: usize,
    /// Where the packet starts in its stream.
    pub start: usize,
    pub path: String,
    /// What is the matter with the thing that the path names, if it is not just different.
    verdict: String,
    pub expected: Side,
    pub found: Side,
    pub hint: Option<&'static str>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Side {
    hex: String,
    value: String,
}

impl Side {
    fn value(value: impl Into<String>) -> Self {
        Self { hex: String::new(), value: value.into() }
    }

    /// The value if that tells it from `other`, and otherwise the bytes.
    pub fn unlike(&self, other: &Self) -> &str {
        let values_differ =
            !self.value.is_empty() && !other.value.is_empty() && self.value != other.value;
        if values_differ || self.hex.is_empty() { &self.value } else { &self.hex }
    }

    /// The word of `packet` that holds byte `index`, and the value of which it is a part.
    fn word(packet: Span<'_>, index: usize, owner: Option<Field<'_>>) -> Self {
        let word = match owner {
            Some(Field {
                span,
                kind: FieldKind::TimeTag | FieldKind::Argument(b'h' | b't' | b'd' | b'H'),
            }) => span,
            _ => packet.after(index / 4 * 4).first(4),
        };
        if word.is_empty() {
            return Self::value("nothing: it ends here");
        }
        Self {
            hex: Hex(word.bytes).to_string(),
            value: owner.map(|field| Brief(field).to_string()).unwrap_or_default(),
        }
    }
}

impl Display for Side {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.hex.as_str(), self.value.as_str()) {
            ("", only) | (only, "") => f.write_str(only),
            (hex, value) => write!(f, "{hex:11}     {value}"),
        }
    }
}

impl Headline {
    /// `all` are the changes found along with this one.
    pub(super) fn of(change: &ElementChange<'_>, all: &[ElementChange<'_>]) -> Self {
        let ElementChange { kind, ref path, expected, actual, .. } = *change;
        let (element, count, verdict) = match kind {
            ChangeKind::Altered => return Self::altered(change),
            ChangeKind::SizeWord => {
                let size = |span: Span<'_>| span.int().map(|size| size.to_string());
                let mut headline = Self::bytes(
                    expected,
                    actual,
                    mismatch(expected, actual),
                    join(path, "size word"),
                );
                headline.expected.value = size(expected).unwrap_or(headline.expected.value);
                headline.found.value = size(actual).unwrap_or(headline.found.value);
                return headline;
            }
            ChangeKind::Missing(count) => (expected, count, "is missing"),
            ChangeKind::Extra(count) => (actual, count, "is not expected"),
        };
        let is_moved = all.iter().any(|other| {
            (other.expected.bytes, other.actual.bytes) == (actual.bytes, expected.bytes)
        });
        let verdict = match kind {
            ChangeKind::Missing(_) if is_moved => "belongs here, but is elsewhere",
            ChangeKind::Extra(_) if is_moved => "is here, but belongs elsewhere",
            _ => verdict,
        };
        let side = |element: Span<'_>| match element.after(4) {
            _ if element.is_empty() => Side::value("nothing"),
            body if element.size() == Some(body.len()) => Side::value(first_line(body)),
            _ => Side::value(Hex(element.bytes).to_string()),
        };
        let more = if count > 1 {
            format!(", with the {} after it", Count(count - 1, "element"))
        } else {
            String::new()
        };
        Self {
            expected_offset: expected.offset,
            actual_offset: actual.offset,
            start: 0,
            path: with_address(path, Located::at(element.after(4), 0).address),
            verdict: format!(" {verdict}{more}"),
            expected: side(expected),
            found: side(actual),
            hint: None,
        }
    }

    /// Two whole packets, either of which may be absent.
    pub(super) fn packets(
        path: String,
        expected: Span<'_>,
        actual: Span<'_>,
        verdict: &str,
    ) -> Self {
        let side = |packet: Span<'_>| {
            Side::value(if packet.is_empty() { "nothing".into() } else { first_line(packet) })
        };
        Self {
            verdict: verdict.into(),
            expected: side(expected),
            found: side(actual),
            hint: None,
            ..Self::bytes(expected, actual, 0, path)
        }
    }

    /// The words at `index` of both sides, with no values.
    pub(crate) fn bytes(expected: Span<'_>, actual: Span<'_>, index: usize, path: String) -> Self {
        let word = |packet: Span<'_>| packet.after(index / 4 * 4).int();
        // Rust 1.95 can share one argument between two calls of a closure that changes it, as this
        // one does. So it is called just once for each side.
        let is_swapped =
            word(expected).zip(word(actual)).is_some_and(|(one, other)| one.swap_bytes() == other);
        Self {
            expected_offset: expected.offset + index,
            actual_offset: actual.offset + index,
            start: 0,
            path,
            verdict: String::new(),
            expected: Side::word(expected, index, None),
            found: Side::word(actual, index, None),
            hint: is_swapped
                .then_some("this word is byte-swapped, in little-endian order; OSC is big-endian"),
        }
    }

    fn altered(
        &ElementChange { ref path, expected, actual, depth, .. }: &ElementChange<'_>,
    ) -> Self {
        let mut index = mismatch(expected, actual);
        let (mut left, mut right) = (Located::at(expected, index), Located::at(actual, index));
        if left.is(FieldKind::BlobSize) && right.is(FieldKind::BlobSize) {
            // A blob's size differs because its data does, unless the size is itself wrong.
            let data = index / 4 * 4 + 4;
            let (left_data, right_data) =
                (Located::data_at(expected, data), Located::data_at(actual, data));
            if let Some((left_data, right_data)) = left_data
                .zip(right_data)
                .filter(|_| expected.after(data).bytes != actual.after(data).bytes)
            {
                index = data + mismatch(left_data.span(), right_data.span());
                (left, right) = (left_data, right_data);
            }
        }

        let owner_path = join(&with_address(path, left.address), &left.owner_part);
        let hold_bundles = [&left, &right]
            .iter()
            .all(|side| side.is(FieldKind::Argument(b'b')) && is_bundle(side.span().bytes));
        if hold_bundles
            && depth < MAX_DEPTH
            && let Some(inner) =
                align::changes(left.span(), right.span(), &owner_path, depth + 1).first()
        {
            return Self::of(inner, &[]);
        }

        // Where a sound string or blob is longer than expected, it is the value that differs.
        let value_differs = right.is_sound && left.span().bytes != right.span().bytes;
        let path = if left.in_padding && !value_differs {
            join(&owner_path, "padding")
        } else {
            owner_path
        };
        let mut headline = Self::bytes(expected, actual, index, path);
        headline.expected = Side::word(expected, index, left.owner.filter(|_| left.is_sound));
        headline.found = Side::word(actual, index, right.owner.filter(|_| right.is_sound));
        if let (None, Some(rest)) = (left.owner, actual.bytes.strip_prefix(expected.bytes)) {
            headline.verdict = format!(" is followed by {} more", Count(rest.len(), "byte"));
        }
        if lacks_a_zero_word(actual, expected, index) {
            headline.hint = Some(
                "only a word of zeros is missing; a string that fills its last word needs one",
            );
        } else if lacks_a_zero_word(expected, actual, index) {
            headline.hint =
                Some("there is only a word of zeros too many; padding stops at the end of a word");
        }
        if left.span().len() == 8 && left.span().bytes.iter().rev().eq(right.span().bytes) {
            headline.hint =
                Some("this value is byte-swapped, in little-endian order; OSC is big-endian");
        }
        let times = [left.span().bytes, right.span().bytes].map(|time| time.strip_prefix(&[0; 7]));
        if left.is(FieldKind::TimeTag)
            && matches!(times, [Some([0]), Some([1])] | [Some([1]), Some([0])])
        {
            headline.hint = Some(
                "`bundle { … }` has the time tag 0, as libose writes it; most OSC libraries write `bundle(immediate) { … }`",
            );
        }
        headline
    }

    /// The start of the word that is shown.
    pub fn offset(&self) -> usize {
        self.start + self.actual_offset / 4 * 4
    }

    fn place(&self) -> String {
        let path = if self.path.is_empty() { "the packet" } else { &self.path };
        format!("at {:#x}: {path}{}", self.offset(), self.verdict)
    }

    pub fn summary(&self) -> String {
        format!("bytes differ {}", self.place())
    }

    pub fn brief(&self, [left, right]: [&str; 2]) -> String {
        if !self.verdict.is_empty() {
            return self.place();
        }
        let (expected, found) =
            (self.expected.unlike(&self.found), self.found.unlike(&self.expected));
        format!("{}: {left} {expected}, {right} {found}", self.place())
    }
}

/// The index of the first byte that differs, or that only one side has.
fn mismatch(expected: Span<'_>, actual: Span<'_>) -> usize {
    expected
        .bytes
        .iter()
        .zip(actual.bytes)
        .take_while(|(expected, actual)| expected == actual)
        .count()
}

/// Whether `shorter` is `longer` without a word of zeros at `index`, where they first differ.
fn lacks_a_zero_word(shorter: Span<'_>, longer: Span<'_>, index: usize) -> bool {
    let word = index / 4 * 4;
    longer.after(word).bytes.strip_prefix(&[0; 4]) == Some(shorter.after(word).bytes)
}
