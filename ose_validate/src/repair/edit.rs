//! One change to a packet, and the mistake that it would undo.

use alloc::string::String;
use alloc::vec::Vec;

use crate::Dialect;
use crate::report::Mistake;
use crate::walk::Span;

#[derive(Clone)]
pub(super) struct Edit {
    pub mistake: Mistake,
    /// The mistake in the sender's terms.
    pub message: String,
    pub offset: usize,
    pub is_meant: bool,
    pub is_guess: bool,
    removed: usize,
    pub inserted: Vec<u8>,
    /// Where the size words lie that grow or shrink with it.
    sizes: Vec<usize>,
}

impl Edit {
    /// Puts `new` in place of `old`.
    pub fn new(
        mistake: Mistake,
        old: Span<'_>,
        new: impl Into<Vec<u8>>,
        message: impl Into<String>,
    ) -> Self {
        let offset = old.offset;
        let removed = old.len();
        let inserted = new.into();
        Self {
            mistake,
            message: message.into(),
            offset,
            is_meant: true,
            is_guess: false,
            removed,
            inserted,
            sizes: Vec::new(),
        }
    }

    /// The result only proves the cause, and is not what the sender meant.
    pub fn unshown(self) -> Self {
        Self { is_meant: false, ..self }
    }

    /// It throws away or makes up what it cannot read.
    pub fn guessed(self) -> Self {
        Self { is_guess: true, ..self.unshown() }
    }

    pub fn can_repeat(&self) -> bool {
        !self.is_guess
            && matches!(
                self.mistake,
                Mistake::Padding
                    | Mistake::Dirty
                    | Mistake::ElementSize
                    | Mistake::BlobSize
                    | Mistake::Slash
                    | Mistake::Comma
            )
    }

    pub fn is_repeat_of(&self, last: &Self) -> bool {
        let kind = |edit: &Self| match edit.mistake {
            Mistake::Unterminated => Mistake::Padding,
            Mistake::BlobSize => Mistake::ElementSize,
            other => other,
        };
        let grows = |edit: &Self| edit.inserted.len().cmp(&edit.removed);
        // Whether a slash or a comma takes another word is chance.
        let goes_alike =
            matches!(self.mistake, Mistake::Slash | Mistake::Comma) || grows(self) == grows(last);
        !self.is_guess && kind(self) == kind(last) && goes_alike && self.offset > last.offset
    }

    pub fn apply(&self, packet: &[u8]) -> Vec<u8> {
        let packet = Span::new(packet);
        let growth = self.inserted.len() as i32 - self.removed as i32;
        let before = packet.first(self.offset);
        let after = packet.after(self.offset + self.removed);
        let mut edited = [before.bytes, &self.inserted, after.bytes].concat();
        for &offset in &self.sizes {
            if let Some(word) = edited.get_mut(offset..).and_then(<[u8]>::first_chunk_mut) {
                *word = i32::from_be_bytes(*word).wrapping_add(growth).to_be_bytes();
            }
        }
        edited
    }
}

/// The edits so far, the likeliest first.
pub(super) struct Edits {
    pub dialect: Dialect,
    /// Where the size words of the elements around the present place lie.
    pub sizes: Vec<usize>,
    list: Vec<Edit>,
}

impl Edits {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, sizes: Vec::new(), list: Vec::new() }
    }

    /// The sender measured its sizes from what it wrote, or else computed them from what it meant.
    pub fn add(&mut self, edit: Edit) {
        if !self.sizes.is_empty() && edit.inserted.len() != edit.removed {
            self.list.push(Edit { sizes: self.sizes.clone(), ..edit.clone() });
        }
        self.list.push(edit);
    }

    pub fn into_vec(self) -> Vec<Edit> {
        self.list
    }
}

/// `text` as an OSC string.
pub(super) fn padded(text: &[u8]) -> Vec<u8> {
    let mut bytes = text.to_vec();
    bytes.resize((text.len() | 3) + 1, 0);
    bytes
}

pub(super) fn size_word(size: usize) -> [u8; 4] {
    (size as u32).to_be_bytes()
}
