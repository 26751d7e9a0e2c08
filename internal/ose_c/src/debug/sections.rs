//! The sections of one file that hold DWARF.

use std::borrow::Cow;

use addr2line::Context;
use addr2line::gimli::{Dwarf, DwarfSections, EndianSlice, RunTimeEndian, SectionId};
use object::{Object, ObjectSection};

use crate::ObjectFile;

pub(super) type Reader<'f> = EndianSlice<'f, RunTimeEndian>;

pub(super) struct DebugSections<'f> {
    bytes: DwarfSections<Cow<'f, [u8]>>,
    endian: RunTimeEndian,
}

impl DebugSections<'_> {
    pub fn entries(&self) -> Dwarf<Reader<'_>> {
        self.bytes.borrow(|bytes| EndianSlice::new(bytes, self.endian))
    }

    pub fn lines(&self) -> Option<Context<Reader<'_>>> {
        Context::from_dwarf(self.entries()).ok()
    }
}

impl ObjectFile {
    /// With `-gz` they are compressed. `None` if they cannot be read.
    pub(super) fn debug_sections(&self) -> Option<DebugSections<'_>> {
        let file = self.parse().ok()?;
        let endian =
            if file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let section = |id: SectionId| {
            file.section_by_name(id.name()).map_or(Ok(Cow::default()), |it| it.uncompressed_data())
        };
        Some(DebugSections { bytes: DwarfSections::load(section).ok()?, endian })
    }
}
