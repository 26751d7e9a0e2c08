//! From an address to the function and the line.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;

use addr2line::gimli::{Dwarf, DwarfSections, EndianSlice, RunTimeEndian, SectionId};
use addr2line::{Context, Location};
use object::{Object, ObjectSection};

use crate::{Error, ObjectFile};

/// A line of a source or a header.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLine {
    /// Absolute, with no `.` in it.
    pub file: PathBuf,
    /// From 1.
    pub number: u32,
}

/// Where in a source some code comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: SourceLine,
    /// From 1, or 0 if it is not known.
    pub column: u32,
}

/// A function that is running, inlined or not.
#[derive(Clone, Debug)]
pub struct SourceFrame {
    /// As the source names it.
    pub function: String,
    /// `None` with no debug information.
    pub line: Option<SourceLine>,
    /// From 1, or 0 if it is not known.
    pub column: u32,
}

impl SourceLine {
    /// `file` may count from the current folder.
    pub fn new(file: impl Into<PathBuf>, number: u32) -> Self {
        let file = file.into();
        Self { file: std::path::absolute(&file).unwrap_or(file), number }
    }

    fn of(location: Location<'_>) -> Option<Self> {
        Some(Self::new(location.file?, location.line.filter(|&line| line > 0)?))
    }
}

/// The name in the source of a function's symbol, with no parameters.
pub fn demangled(symbol: &str) -> String {
    // What follows a dot is the compiler's, as in `f.part.0`.
    let symbol = symbol.split('.').next().unwrap_or(symbol);
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let of_cpp = || cpp_demangle::Symbol::new(symbol).ok()?.demangle_with_options(&options).ok();
    // The tag only says which `std::string` a function returns.
    symbol
        .starts_with("_Z")
        .then(of_cpp)
        .flatten()
        .map_or_else(|| symbol.into(), |name| name.replace("[abi:cxx11]", ""))
}

pub(super) struct DebugSections<'f> {
    bytes: DwarfSections<Cow<'f, [u8]>>,
    endian: RunTimeEndian,
}

impl DebugSections<'_> {
    pub fn entries(&self) -> Dwarf<EndianSlice<'_, RunTimeEndian>> {
        self.bytes.borrow(|bytes| EndianSlice::new(bytes, self.endian))
    }

    fn dwarf(&self) -> Option<Context<EndianSlice<'_, RunTimeEndian>>> {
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

    /// For each of `addresses` in a shared library, what runs there, the innermost first. An
    /// address outside its code has nothing.
    pub fn frames(&self, addresses: &[u64]) -> Result<Vec<Vec<SourceFrame>>, Error> {
        let sections = self.debug_sections();
        let dwarf = sections.as_ref().and_then(DebugSections::dwarf);
        let functions = self.function_ranges()?;
        let at = |&address: &u64| {
            let Some((symbol, _)) = functions.iter().find(|(_, range)| range.contains(&address))
            else {
                return Vec::new();
            };
            let mut found =
                dwarf.as_ref().and_then(|dwarf| dwarf.find_frames(address).skip_all_loads().ok());
            let frames = std::iter::from_fn(|| found.as_mut()?.next().ok()?).map(|frame| {
                let name = frame.function.as_ref().and_then(|name| name.raw_name().ok());
                SourceFrame {
                    function: demangled(name.as_deref().unwrap_or(symbol)),
                    column: frame
                        .location
                        .as_ref()
                        .and_then(|location| location.column)
                        .unwrap_or(0),
                    line: frame.location.and_then(SourceLine::of),
                }
            });
            let frames: Vec<_> = frames.collect();
            if frames.is_empty() {
                vec![SourceFrame { function: demangled(symbol), line: None, column: 0 }]
            } else {
                frames
            }
        };
        Ok(addresses.iter().map(at).collect())
    }

    /// The position of each stretch of code, in the order of their addresses.
    pub fn line_table(&self) -> Vec<(Range<u64>, Position)> {
        let sections = self.debug_sections();
        let Some(dwarf) = sections.as_ref().and_then(DebugSections::dwarf) else {
            return Vec::new();
        };
        let rows = dwarf.find_location_range(0, u64::MAX).into_iter().flatten();
        let mut table: Vec<_> = rows
            .filter_map(|(start, len, location)| {
                let column = location.column.unwrap_or(0);
                Some((start..start + len, Position { line: SourceLine::of(location)?, column }))
            })
            .collect();
        table.sort_by_key(|(range, _)| range.start);
        table
    }

    /// Each function of a shared library with its code, in order. Only ELF records where one ends,
    /// so each reaches to the next.
    pub(super) fn function_ranges(&self) -> Result<Vec<(&str, Range<u64>)>, Error> {
        let mut functions = self.functions()?;
        functions.sort_by_key(|&(_, address)| address);
        let file = self.parse()?;
        let sections: Vec<_> = file
            .sections()
            .filter(|section| section.kind() == object::SectionKind::Text)
            .map(|section| section.address()..section.address() + section.size())
            .collect();
        let range = |(index, &(name, start)): (usize, &(_, u64))| {
            let end = sections.iter().find(|section| section.contains(&start))?.end;
            Some((name, start..functions.get(index + 1).map_or(end, |next| next.1.min(end))))
        };
        Ok(functions.iter().enumerate().filter_map(range).collect())
    }
}
