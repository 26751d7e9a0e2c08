//! From an address to the function and the line.

use std::ops::Range;
use std::path::PathBuf;

use addr2line::{Frame, Location};
use object::{Object, ObjectSection};

use super::sections::Reader;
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

impl SourceFrame {
    /// `symbol` names it, if the debug information does not.
    fn of(frame: Frame<'_, Reader<'_>>, symbol: &str) -> Self {
        let name = frame.function.as_ref().and_then(|name| name.raw_name().ok());
        Self {
            function: demangled(name.as_deref().unwrap_or(symbol)),
            column: frame.location.as_ref().and_then(|it| it.column).unwrap_or(0),
            line: frame.location.and_then(SourceLine::of),
        }
    }
}

impl ObjectFile {
    /// For each of `addresses` in a shared library, what runs there, the innermost first. An
    /// address outside its code has nothing.
    pub fn frames(&self, addresses: &[u64]) -> Result<Vec<Vec<SourceFrame>>, Error> {
        let functions = self.function_ranges()?;
        let sources = self.debug_sources();
        let tables =
            Vec::from_iter(sources.iter().filter_map(|it| Some((it, it.sections.lines()?))));
        let at = |&address: &u64| {
            let (symbol, _) = functions.iter().find(|(_, range)| range.contains(&address))?;
            let described = tables.iter().find_map(|(source, table)| {
                let mut found =
                    table.find_frames(source.in_object(address)?).skip_all_loads().ok()?;
                let frames = std::iter::from_fn(|| found.next().ok()?);
                let frames = Vec::from_iter(frames.map(|frame| SourceFrame::of(frame, symbol)));
                (!frames.is_empty()).then_some(frames)
            });
            let bare = || vec![SourceFrame { function: demangled(symbol), line: None, column: 0 }];
            Some(described.unwrap_or_else(bare))
        };
        Ok(addresses.iter().map(|address| at(address).unwrap_or_default()).collect())
    }

    /// The position of each stretch of code, in the order of their addresses.
    pub fn line_table(&self) -> Vec<(Range<u64>, Position)> {
        let mut table = Vec::new();
        for source in self.debug_sources() {
            let Some(lines) = source.sections.lines() else { continue };
            let rows = lines.find_location_range(0, u64::MAX).into_iter().flatten();
            table.extend(rows.filter_map(|(start, len, location)| {
                let start = source.in_library(start)?;
                let column = location.column.unwrap_or(0);
                Some((start..start + len, Position { line: SourceLine::of(location)?, column }))
            }));
        }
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
