use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::print::Notation;

/// The one mistake that a packet's findings follow from: undoing it makes the packet valid.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    /// What the sender did, as a sentence. Its wording may change.
    pub message: String,
    /// The packet as it was probably meant, which is valid. `None` if bytes are lost, or have no
    /// known meaning.
    pub meant: Option<Vec<u8>>,
    /// Its kind.
    pub mistake: Mistake,
    /// The start of the notation of `meant`.
    pub(crate) sketch: Option<String>,
    /// Where the mistake is: its offset in the input, and the path to its packet.
    pub(crate) place: Option<(usize, String)>,
}

impl Cause {
    pub(crate) fn new(mistake: Mistake, message: impl Into<String>) -> Self {
        Self { message: message.into(), meant: None, mistake, sketch: None, place: None }
    }

    pub(crate) fn meaning(self, meant: Option<Vec<u8>>) -> Self {
        Self { sketch: meant.as_deref().map(sketch), meant, ..self }
    }
}

/// The first lines of `packet`'s notation.
fn sketch(packet: &[u8]) -> String {
    const LINES: usize = 8;
    const WIDTH: usize = 120;
    let notation = Notation(packet).to_string();
    let clip = |line: &str| match line.char_indices().nth(WIDTH) {
        Some((end, _)) => format!("{}...", line.get(..end).unwrap_or(line)),
        None => line.into(),
    };
    let more = notation.lines().nth(LINES).map(|_| "...".into());
    notation.lines().take(LINES).map(clip).chain(more).collect::<Vec<_>>().join("\n")
}

/// The kinds of mistake that a sender makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    /// A stream's size word, or the ends of a SLIP frame, are still on it.
    Framed,
    /// It was taken for text, and encoded as UTF-8.
    Recoded,
    /// It was typed by hand: as plain text, or with numbers as their digits.
    Typed,
    /// It was copied as a C string, so all after its first NUL is zero.
    Zeroed,
    /// It was sent as several datagrams.
    Pieces,
    /// Zeros, a line end or stray bytes follow it.
    Tail,
    /// Several packets are run together.
    Several,
    /// Bytes with no type tag follow the last argument.
    Untagged,
    /// Doubles stand where the type tags say floats.
    Doubles,
    /// The address has no slash in front.
    Slash,
    /// A number stands in place of the address.
    IntegerAddress,
    /// A field has too few zeros after it, or too many.
    Padding,
    /// A string reaches the end of its message.
    Unterminated,
    /// Padding is not zero.
    Dirty,
    /// The type tags have no comma, or several.
    Comma,
    /// There are no type tags.
    NoTags,
    /// A type tag is not known.
    UnknownTag,
    /// A bracket has no partner.
    Bracket,
    /// It ends before all that it promises.
    Cut,
    /// A blob's size is wrong.
    BlobSize,
    /// A blob passes the end, by a wrong size or by a cut.
    BlobOverrun,
    /// An element's size is wrong or absent.
    ElementSize,
    /// A bundle's marker is wrong.
    Marker,
    /// A bundle's time tag is absent or short.
    TimeTag,
    /// The input starts within the packet.
    Excerpt,
}

impl Mistake {
    /// Whether the finding of this mistake, where it is the only one, says all that there is to say.
    pub(crate) fn is_self_evident(self) -> bool {
        matches!(self, Self::Dirty | Self::UnknownTag | Self::Bracket)
    }
}
