//! The encoder: a tree to bytes.
//!
//! A size is always measured from what was written. Where `osc!` has holes, the length of a Rust
//! constant is not known yet, so the draft also lists what the compiler must splice and patch.

use crate::Error;
use crate::argument::{Arg, Blob, Value};
use crate::limits::{MAX_DEPTH, MAX_PACKET_LEN};
use crate::packet::{Body, Bundle, Bytes, Message, Packet, SizeWord, Tags, Text};

/// An index into the parser's holes.
#[derive(Clone, Copy, Debug)]
pub struct HoleId(pub usize);

/// The finished bytes, if there are no splices or patches.
#[derive(Debug, Default)]
pub struct Draft {
    pub bytes: Vec<u8>,
    pub splices: Vec<Splice>,
    pub patches: Vec<Patch>,
}

/// A place in the finished bytes: `offset`, plus the lengths of the first `splices` splices.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub offset: usize,
    pub splices: usize,
}

/// Bytes of a length that only the compiler knows, to be inserted at `at`.
#[derive(Debug)]
pub struct Splice {
    pub at: Mark,
    pub content: Spliced,
}

#[derive(Debug)]
pub enum Spliced {
    Constant(HoleId),
    /// At least `least` zeros, to bring what starts at `from` to whole words.
    Padding {
        from: Mark,
        least: usize,
    },
}

/// Bytes to overwrite once everything is in place.
#[derive(Debug)]
pub enum Patch {
    /// The word at `at` is the length of `start..end`.
    Size {
        at: Mark,
        start: Mark,
        end: Mark,
    },
    Value {
        at: Mark,
        hole: HoleId,
    },
}

type Written = Result<(), Error>;

impl Draft {
    pub(crate) fn append(&mut self, packet: &Packet) -> Written {
        if packet.depth() > MAX_DEPTH {
            return Err(Error::too_deep());
        }
        self.packet(packet, SizeWord::Absent)
    }

    fn packet(&mut self, packet: &Packet, usual: SizeWord) -> Written {
        let body = |draft: &mut Self| match &packet.body {
            Body::Message(message) => draft.message(message),
            Body::Bundle(bundle) => draft.bundle(bundle),
            Body::Verbatim(bytes) => draft.bytes(bytes),
        };
        match if let SizeWord::AsUsual = packet.size { usual } else { packet.size } {
            SizeWord::AsUsual | SizeWord::Absent => body(self),
            SizeWord::Computed => self.sized(None, body).map(drop),
            SizeWord::Forced(size) => self.sized(Some(size), body).map(drop),
        }
    }

    fn bundle(&mut self, bundle: &Bundle) -> Written {
        self.put(b"#bundle\0")?;
        self.argument(&bundle.time)?;
        bundle.elements.iter().try_for_each(|element| self.packet(element, SizeWord::Computed))
    }

    fn message(&mut self, message: &Message) -> Written {
        self.text(&message.address)?;
        match &message.tags {
            Tags::Computed => {
                let start = self.mark();
                self.put(b",")?;
                self.tags(&message.args)?;
                self.pad(start, 1)?;
            }
            Tags::Forced(tags) => self.text(tags)?,
            Tags::Absent => {}
        }
        message.args.iter().try_for_each(|arg| self.argument(arg))
    }

    fn tags(&mut self, args: &[Arg]) -> Written {
        for arg in args {
            match &arg.value {
                Value::Fixed(fixed) => self.put(&[fixed.tag])?,
                Value::Text { tag, .. } => self.put(&[*tag])?,
                Value::Blob(_) => self.put(b"b")?,
                Value::Flag(hole) => {
                    self.patches.push(Patch::Value { at: self.mark(), hole: *hole });
                    self.put(b"F")?;
                }
                Value::Array(items) => {
                    self.put(b"[")?;
                    self.tags(items)?;
                    self.put(b"]")?;
                }
                Value::Raw(_) | Value::Misuse(_) => {}
            }
        }
        Ok(())
    }

    fn argument(&mut self, arg: &Arg) -> Written {
        match &arg.value {
            Value::Fixed(fixed) => {
                let start = self.mark();
                for slot in &fixed.slots {
                    let at = Mark { offset: start.offset + slot.offset, ..start };
                    self.patches.push(Patch::Value { at, hole: slot.hole });
                }
                self.put(fixed.bytes())
            }
            Value::Flag(_) => Ok(()),
            Value::Text { text, .. } => self.text(text),
            Value::Blob(blob) => self.blob(blob),
            Value::Array(items) => items.iter().try_for_each(|item| self.argument(item)),
            Value::Raw(bytes) => self.bytes(bytes),
            Value::Misuse(why) => Err(Error::new(*why)),
        }
    }

    fn blob(&mut self, blob: &Blob) -> Written {
        let start =
            self.sized(blob.size, |draft| draft.packet(&blob.contents, SizeWord::Absent))?;
        match &blob.pad {
            Some(pad) => self.bytes(pad),
            None => self.pad(start, 0),
        }
    }

    fn text(&mut self, text: &Text) -> Written {
        let start = self.mark();
        self.bytes(&text.bytes)?;
        if self.bytes[start.offset..].contains(&0) {
            return Err(Error::new("a string cannot hold a NUL, which would end it; use a blob"));
        }
        match &text.pad {
            Some(pad) => self.bytes(pad),
            None => self.pad(start, 1),
        }
    }

    /// Writes a size word and `contents`, and returns where the contents start.
    fn sized(
        &mut self,
        forced: Option<i32>,
        contents: impl FnOnce(&mut Self) -> Written,
    ) -> Result<Mark, Error> {
        let at = self.mark();
        self.put(&forced.unwrap_or(0).to_be_bytes())?;
        let start = self.mark();
        contents(self)?;
        if forced.is_none() {
            match self.len_since(start) {
                Some(len) => {
                    self.bytes[at.offset..start.offset].copy_from_slice(&(len as u32).to_be_bytes())
                }
                None => self.patches.push(Patch::Size { at, start, end: self.mark() }),
            }
        }
        Ok(start)
    }

    fn pad(&mut self, from: Mark, least: usize) -> Written {
        match self.len_since(from) {
            Some(len) => self.zeros((len + least).next_multiple_of(4) - len),
            None => self.splice(Spliced::Padding { from, least }),
        }
    }

    fn bytes(&mut self, bytes: &Bytes) -> Written {
        match bytes {
            Bytes::Literal(bytes) => self.put(bytes),
            Bytes::Zeros(count) => self.zeros(*count),
            Bytes::Constant(hole) => self.splice(Spliced::Constant(*hole)),
        }
    }

    fn splice(&mut self, content: Spliced) -> Written {
        self.splices.push(Splice { at: self.mark(), content });
        Ok(())
    }

    fn put(&mut self, bytes: &[u8]) -> Written {
        self.admit(bytes.len())?;
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn zeros(&mut self, count: usize) -> Written {
        self.admit(count)?;
        self.bytes.resize(self.bytes.len() + count, 0);
        Ok(())
    }

    fn admit(&self, more: usize) -> Written {
        if more > MAX_PACKET_LEN - self.bytes.len() { Err(Error::too_long()) } else { Ok(()) }
    }

    pub fn mark(&self) -> Mark {
        Mark { offset: self.bytes.len(), splices: self.splices.len() }
    }

    /// `None` if a splice lies in between.
    fn len_since(&self, start: Mark) -> Option<usize> {
        (start.splices == self.splices.len()).then(|| self.bytes.len() - start.offset)
    }
}
