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
}

impl Area {
    pub(crate) const ALL: [Self; 3] = [Self::Image, Self::Packet, Self::Buffer];
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Image => "image",
            Self::Packet => "packet",
            Self::Buffer => "buffer",
        })
    }
}

/// The contents of each area at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory([Option<serde_bytes::ByteBuf>; 3]);

impl Memory {
    /// The bytes of `area`, if the call has one.
    pub fn get(&self, area: Area) -> Option<&[u8]> {
        self.0[area as usize].as_ref().map(|bytes| bytes.as_slice())
    }

    /// Gives the call this area.
    pub fn set(&mut self, area: Area, bytes: Vec<u8>) {
        self.0[area as usize] = Some(bytes.into());
    }

    /// The image. A call with a null bundle has an empty one.
    pub fn image(&self) -> &[u8] {
        self.get(Area::Image).unwrap_or_default()
    }

    pub(crate) fn image_mut(&mut self) -> &mut [u8] {
        self.0[Area::Image as usize].as_mut().map_or(&mut [], |bytes| bytes)
    }

    pub(crate) fn areas(&self) -> impl Iterator<Item = (Area, &[u8])> {
        Area::ALL.into_iter().filter_map(|area| Some((area, self.get(area)?)))
    }

    /// Of all areas together.
    pub(crate) fn len(&self) -> usize {
        self.areas().map(|(_, bytes)| bytes.len()).sum()
    }
}
