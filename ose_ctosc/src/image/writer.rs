//! Appends the parts of an image, and measures what it wrote.

use ose_layout::Layout;
use ose_layout::declaration::{Role, Tag};

use crate::limits::MAX_PACKET_LEN;
use crate::{Bundle, Error, Message};

pub(super) struct ImageWriter<'a> {
    pub layout: &'a Layout,
    pub bytes: Vec<u8>,
}

impl ImageWriter<'_> {
    /// Writes a context inside the bundle at `parent`, and returns where its own bundle starts.
    /// `bundle` writes that bundle and returns how much free space follows it.
    pub fn context(
        &mut self,
        address: &str,
        parent: usize,
        bundle: impl FnOnce(&mut Self) -> Result<usize, Error>,
    ) -> Result<usize, Error> {
        let size_word = self.zeros(4)?;
        self.put(&Message::new(address).tags(self.layout.type_tags()).encode()?)?;

        let (mut parent_word, mut total_word) = (None, None);
        for field in self.layout.fields().iter().take_while(|field| field.role != Role::Bundle) {
            let word = self.put(&field.value.to_be_bytes())?;
            match field.role {
                Role::ParentOffset => parent_word = Some(word),
                Role::TotalSize => total_word = Some(word),
                _ if field.tag == Some(Tag::Blob) => {
                    self.set(word, field.size);
                    self.zeros(field.size)?;
                }
                _ => {}
            }
        }

        let start = self.bytes.len() + 4;
        let total = self.bundle_and_free_space(bundle)?;
        self.set(size_word, self.bytes.len() - size_word - 4);
        if let Some(word) = parent_word {
            self.set(word, start - parent);
        }
        if let Some(word) = total_word {
            self.set(word, total);
        }
        Ok(start)
    }

    /// Writes the end of a context, and returns the sum of the bundle and its free space.
    pub fn bundle_and_free_space(
        &mut self,
        bundle: impl FnOnce(&mut Self) -> Result<usize, Error>,
    ) -> Result<usize, Error> {
        let size_word = self.zeros(4)?;
        let start = self.bytes.len();
        let free = bundle(self)?;
        let len = self.bytes.len() - start;
        let free_word = self.zeros(4)?;
        self.zeros(free)?;
        self.set(size_word, len);
        self.set(free_word, free);
        Ok(len + free)
    }

    pub fn empty_bundle(&mut self) -> Result<usize, Error> {
        self.put(&Bundle::new().encode()?)
    }

    /// Appends `bytes` and returns where they start.
    pub fn put(&mut self, bytes: &[u8]) -> Result<usize, Error> {
        let start = self.zeros(bytes.len())?;
        self.bytes[start..].copy_from_slice(bytes);
        Ok(start)
    }

    pub fn zeros(&mut self, count: usize) -> Result<usize, Error> {
        let start = self.bytes.len();
        if count > MAX_PACKET_LEN - start {
            return Err(Error::too_long());
        }
        self.bytes.resize(start + count, 0);
        Ok(start)
    }

    pub fn set(&mut self, word: usize, value: usize) {
        self.bytes[word..word + 4].copy_from_slice(&(value as u32).to_be_bytes());
    }
}
