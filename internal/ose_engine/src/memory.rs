//! The memory that a call is handed, each area of it between guards of its own.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One stretch of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Area {
    /// A libose image, or a bare bundle.
    Image,
    /// Bytes for the call to read.
    Packet,
    /// Room for the call to write in.
    Buffer,
    /// The bytes of the C variable with this index.
    Variable(usize),
}

impl Area {
    /// Every area that there can be, in order.
    fn all() -> impl Iterator<Item = Self> {
        [Self::Image, Self::Packet, Self::Buffer].into_iter().chain((0..).map(Self::Variable))
    }

    /// That of `malloc`, and for an image what libose asks for.
    #[cfg(unix)]
    pub(crate) fn alignment(self) -> usize {
        if self == Self::Image { 4 } else { 16 }
    }

    pub(crate) fn index(self) -> usize {
        match self {
            Self::Image => 0,
            Self::Packet => 1,
            Self::Buffer => 2,
            Self::Variable(index) => 3 + index,
        }
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Image => "image",
            Self::Packet => "packet",
            Self::Buffer => "buffer",
            Self::Variable(_) => "variable",
        })
    }
}

/// The contents of each area at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory(Vec<Option<serde_bytes::ByteBuf>>);

impl Memory {
    /// The bytes of `area`, if the call has one.
    pub fn get(&self, area: Area) -> Option<&[u8]> {
        self.0.get(area.index())?.as_ref().map(|bytes| bytes.as_slice())
    }

    pub fn set(&mut self, area: Area, bytes: Vec<u8>) {
        self.0.resize(self.0.len().max(area.index() + 1), None);
        self.0[area.index()] = Some(bytes.into());
    }

    /// The image. A call with a null bundle has an empty one.
    pub fn image(&self) -> &[u8] {
        self.get(Area::Image).unwrap_or_default()
    }

    pub(crate) fn image_mut(&mut self) -> &mut [u8] {
        self.0.first_mut().and_then(Option::as_mut).map_or(&mut [], |bytes| bytes)
    }

    pub fn areas(&self) -> impl Iterator<Item = (Area, &[u8])> {
        Area::all().take(self.0.len()).filter_map(|area| Some((area, self.get(area)?)))
    }

    /// Of all areas together.
    pub(crate) fn len(&self) -> usize {
        self.areas().map(|(_, bytes)| bytes.len()).sum()
    }
}
