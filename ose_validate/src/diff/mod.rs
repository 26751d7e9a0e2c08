//! The difference between two packets: in words, in notation and in hex.

mod align;
mod excerpt;
mod headline;
mod locate;
mod streams;
mod window;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter};

use self::align::ElementChange;
pub(crate) use self::headline::Headline;
pub use self::streams::diff_streams;
use crate::likeness::Envelope;
use crate::limits::MAX_CHANGES;
use crate::walk::{Span, is_faultless};
use crate::{Dialect, validate};

/// How two packets differ, or `None` if their bytes are the same.
///
/// Two streams, size-prefixed or SLIP, are compared packet by packet.
///
/// Every bit counts: padding, the sign of a zero and the payload of a NaN. Elements are aligned, so
/// one inserted message is one difference.
///
/// ```
/// let difference = ose_validate::diff(b"/a\0\0,i\0\0\0\0\0\x01", b"/a\0\0,i\0\0\0\0\0\x02").unwrap();
/// assert_eq!(difference.offset(), 8);
/// assert_eq!(difference.path(), r#""/a", argument 0 (i)"#);
/// ```
pub fn diff(
    expected: &(impl AsRef<[u8]> + ?Sized),
    actual: &(impl AsRef<[u8]> + ?Sized),
) -> Option<Difference> {
    diff_in(Dialect::Osc, expected.as_ref(), actual.as_ref())
}

/// `dialect` is what the actual bytes are held to, if the expected ones meet it.
pub fn diff_in(dialect: Dialect, expected: &[u8], actual: &[u8]) -> Option<Difference> {
    if let Some(difference) = streams::of_bytes(dialect, expected, actual) {
        return Some(difference);
    }
    let (mut expected, mut actual) = (Span::new(expected), Span::new(actual));
    if Envelope::is_one_sized(expected) && Envelope::is_one_sized(actual) {
        (expected, actual) = (expected.after(4), actual.after(4));
    }
    let mut difference = Difference::between(expected, actual, "", dialect)?;
    if Envelope::is_one_sized(expected) && expected.after(4).bytes == actual.bytes {
        difference.hint = Some("only the size word in front is missing".into());
    }
    Some(difference)
}

/// The first difference in words, then a notation diff and a hex window.
///
/// The alternate form, `{:#}`, has ANSI colours.
#[derive(Clone, Debug)]
pub struct Difference {
    headline: Headline,
    others: Vec<Headline>,
    has_more: bool,
    /// What the two sides are called.
    labels: [&'static str; 2],
    /// With ANSI colours.
    notation: String,
    window: [String; 3],
    malformed: Option<String>,
    hint: Option<String>,
}

impl Difference {
    /// Where the first word that differs starts in the actual bytes. A size word that differs only
    /// because its element does is passed over.
    pub fn offset(&self) -> usize {
        self.headline.offset()
    }

    /// The same place in words: `element 1 "/b", argument 0 (s), padding`.
    pub fn path(&self) -> &str {
        &self.headline.path
    }

    /// The first line of the text: what differs, and where.
    pub fn summary(&self) -> String {
        self.headline.summary()
    }

    /// The value that belongs there, or its bytes if the values look alike.
    pub fn expected(&self) -> String {
        self.headline.expected.unlike(&self.headline.found).into()
    }

    /// The value that is there, in the same form.
    pub fn found(&self) -> String {
        self.headline.found.unlike(&self.headline.expected).into()
    }
}

impl Difference {
    /// The same, between an earlier and a later state.
    #[must_use]
    pub fn over_time(self) -> Self {
        Self { labels: ["before", "after"], hint: None, ..self }
    }

    /// Only the notation diff, or the first line where there is none.
    pub fn write_notation(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.notation.is_empty() {
            writeln!(f, "{}", self.headline.brief(self.labels))
        } else {
            excerpt::write(f, &self.notation)
        }
    }

    /// `path` leads to the two packets.
    pub(crate) fn between(
        expected: Span<'_>,
        actual: Span<'_>,
        path: &str,
        dialect: Dialect,
    ) -> Option<Self> {
        let changes = align::changes(expected, actual, path, 0);
        let (first, later) = changes.split_first()?;

        let mut difference = Self::at(Headline::of(first, &changes), expected, actual);
        let shown: &[ElementChange<'_>] = changes.get(..MAX_CHANGES).unwrap_or(&changes);
        difference.notation = excerpt::notation_diff(expected, actual, shown);
        difference.others = later
            .iter()
            .take(MAX_CHANGES - 1)
            .map(|change| Headline::of(change, &changes))
            .collect();
        difference.has_more = changes.len() > MAX_CHANGES;
        let dialect = if is_faultless(expected.bytes, dialect) { dialect } else { Dialect::Ose };
        difference.malformed =
            describe_first_error(&validate(actual.bytes, dialect), actual.offset);
        if went_through_text(expected.bytes, actual.bytes) {
            difference.hint = Some(THROUGH_TEXT.into());
        }
        Some(difference)
    }

    /// For a packet that starts at `offset` of its stream.
    fn starting_at(mut self, offset: usize) -> Self {
        core::iter::once(&mut self.headline)
            .chain(&mut self.others)
            .for_each(|headline| headline.start = offset);
        self
    }

    pub(crate) fn at(headline: Headline, expected: Span<'_>, actual: Span<'_>) -> Self {
        Self {
            window: window::around(
                expected,
                headline.expected_offset,
                actual,
                headline.actual_offset,
            ),
            hint: headline.hint.map(String::from),
            headline,
            others: Vec::new(),
            has_more: false,
            labels: ["expected", "found"],
            notation: String::new(),
            malformed: None,
        }
    }

    #[cfg(feature = "images")]
    pub(crate) fn set_malformed(&mut self, report: &crate::Report) {
        self.malformed = describe_first_error(report, 0);
    }
}

const THROUGH_TEXT: &str = "bytes above 0x7f became 3f (\"?\"), so the packet went through a text encoding; keep it as bytes all the way";

fn went_through_text(expected: &[u8], actual: &[u8]) -> bool {
    let is_kept_or_lost =
        |(&sent, &found): (&u8, &u8)| sent == found || (sent > 0x7f && found == b'?');
    expected.len() == actual.len() && expected.iter().zip(actual).all(is_kept_or_lost)
}

fn describe_first_error(report: &crate::Report, start: usize) -> Option<String> {
    let error = report.first_error()?;
    let offset = start + error.offset.unwrap_or(0);
    Some(format!("{} ({} at {offset:#x})", report.headline(error), error.rule))
}

impl Display for Difference {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [left, right] = self.labels;
        let Headline { expected, found, .. } = &self.headline;
        writeln!(f, "{}\n  {left:8}  {expected}\n  {right:8}  {found}", self.summary())?;
        if let Some(malformed) = &self.malformed {
            writeln!(f, "  = note: the actual bytes are malformed: {malformed}")?;
        }
        for other in &self.others {
            writeln!(f, "  = also {}", other.brief(self.labels))?;
        }
        if self.has_more {
            writeln!(f, "  = and more after that")?;
        }
        if !self.notation.is_empty() {
            writeln!(f, "\nnotation (< {left}, > {right}):")?;
            excerpt::write(f, &self.notation)?;
        }
        let [left_row, right_row, marks] = &self.window;
        writeln!(f, "\n{left:8}  {left_row}\n{right:8}  {right_row}")?;
        if !marks.is_empty() {
            writeln!(f, "{:8}  {marks}", "")?;
        }
        self.hint.as_ref().map_or(Ok(()), |hint| writeln!(f, "help: {hint}"))
    }
}
