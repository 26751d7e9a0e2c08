//! What a compiled C file defines.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use object::read::elf::{Dyn, ElfFile, FileHeader};
use object::read::macho::{LoadCommandVariant, MachOFile64};
use object::{
    Architecture, BinaryFormat, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind,
};

use crate::Error;

/// An object file or a shared library.
#[derive(Clone, Debug)]
pub struct ObjectFile {
    bytes: Vec<u8>,
    /// The objects that hold the debug information of a library for macOS.
    #[cfg(all(feature = "build", unix))]
    pub(crate) mapped: std::sync::Arc<[crate::debug::MappedObject]>,
}

pub(crate) fn unreadable(error: object::Error) -> Error {
    Error::Unusable(format!("cannot read the C compiler's object file: {error}"))
}

/// What the linker calls `symbol`, with no underscore that only the format adds.
pub(crate) fn link_name<'d>(
    file: &object::File<'d>,
    symbol: &object::Symbol<'d, '_>,
) -> Option<&'d str> {
    let has_underscores = matches!(
        (file.format(), file.architecture()),
        (BinaryFormat::MachO, _) | (BinaryFormat::Coff, Architecture::I386)
    );
    symbol.name().ok()?.strip_prefix(if has_underscores { "_" } else { "" })
}

fn source_name<'d>(file: &object::File<'d>, symbol: &object::Symbol<'d, '_>) -> Option<&'d str> {
    let name = link_name(file, symbol)?;
    // C++ writes a name that is private to its file as `_ZL`, its length and itself.
    let private = name.strip_prefix("_ZL");
    Some(private.map_or(name, |name| name.trim_start_matches(|it: char| it.is_ascii_digit())))
}

/// The symbols of `file`, each with its name in the source.
fn symbols<'d, 'f>(
    file: &'f object::File<'d>,
) -> impl Iterator<Item = (&'d str, object::Symbol<'d, 'f>)> {
    file.symbols().filter_map(|symbol| Some((source_name(file, &symbol)?, symbol)))
}

/// Those that `file` defines. Only ELF records where one ends, so elsewhere it reaches to the next.
pub(crate) fn symbols_with_addresses<'d, 'f>(
    file: &'f object::File<'d>,
) -> impl Iterator<Item = (object::Symbol<'d, 'f>, Range<u64>)> {
    let starts =
        BTreeSet::from_iter(file.symbols().filter(|it| it.is_definition()).map(|it| it.address()));
    file.symbols().filter_map(move |symbol| {
        let section = file.section_by_index(symbol.section_index()?).ok()?;
        let start = symbol.address();
        let next = starts.range(start + 1..).next().copied().unwrap_or(u64::MAX);
        let end = match file.format() {
            BinaryFormat::Elf => start + symbol.size(),
            _ => next.min(section.address() + section.size()),
        };
        Some((symbol, start..end))
    })
}

impl ObjectFile {
    /// The file with these bytes. They are parsed when they are asked about.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            #[cfg(all(feature = "build", unix))]
            mapped: Default::default(),
        }
    }

    pub fn read(path: &Path) -> Result<Self, Error> {
        let unreadable =
            |error| Error::Unusable(format!("cannot read {}: {error}", path.display()));
        std::fs::read(path).map(Self::new).map_err(unreadable)
    }

    pub(crate) fn parse(&self) -> Result<object::File<'_>, Error> {
        object::File::parse(&*self.bytes).map_err(unreadable)
    }

    /// Each data symbol by its C name, with the bytes from it to the end of its section: only ELF
    /// records where a symbol ends. A symbol that is all zeros may have no bytes in the file.
    pub fn data(&self) -> Result<BTreeMap<&str, &[u8]>, Error> {
        let (file, mut data) = (self.parse()?, BTreeMap::new());
        for (name, symbol) in symbols(&file).filter(|(_, symbol)| symbol.kind() == SymbolKind::Data)
        {
            let Some(index) = symbol.section_index() else { continue };
            let section = file.section_by_index(index).map_err(unreadable)?;
            let start = symbol.address().wrapping_sub(section.address()) as usize;
            data.insert(name, section.data().map_err(unreadable)?.get(start..).unwrap_or_default());
        }
        Ok(data)
    }

    /// Each function that it defines, a `static` one too, with its address.
    pub fn functions(&self) -> Result<Vec<(&str, u64)>, Error> {
        let file = self.parse()?;
        let defined = symbols(&file)
            .filter(|(_, symbol)| symbol.kind() == SymbolKind::Text && symbol.is_definition());
        Ok(defined.map(|(name, symbol)| (name, symbol.address())).collect())
    }

    /// Each variable that can be written to, with its addresses. Those are empty if they are not
    /// known, as for one that each thread has for itself.
    pub fn variables(&self) -> Result<Vec<(&str, Range<u64>)>, Error> {
        let file = self.parse()?;
        let variable = |(symbol, addresses): (object::Symbol<'_, '_>, _)| {
            let section = file.section_by_index(symbol.section_index()?).ok()?;
            let is_constant =
                section.name().is_ok_and(|it| it.contains(".rel.ro") || it == "__const");
            match (symbol.kind(), section.kind()) {
                (SymbolKind::Tls, _) => Some(0..0),
                (SymbolKind::Data, SectionKind::Data | SectionKind::UninitializedData) => {
                    (!is_constant).then_some(addresses)
                }
                _ => None,
            }
        };
        let all = symbols_with_addresses(&file);
        Ok(all.filter_map(|it| Some((source_name(&file, &it.0)?, variable(it)?))).collect())
    }

    /// The printable strings among its constants.
    pub fn strings(&self) -> Result<BTreeSet<&str>, Error> {
        let file = self.parse()?;
        let is_data = |kind| {
            matches!(
                kind,
                SectionKind::ReadOnlyData | SectionKind::ReadOnlyString | SectionKind::Data
            )
        };
        let sections = file.sections().filter(|section| {
            is_data(section.kind()) && !section.name().is_ok_and(|name| name.contains("eh_frame"))
        });
        let pieces = sections
            .flat_map(|section| section.data().unwrap_or_default().split(|&byte| byte == 0));
        let printable = pieces.filter(|piece| {
            !piece.is_empty() && piece.iter().all(|byte| (b' '..=b'~').contains(byte))
        });
        Ok(printable.filter_map(|piece| str::from_utf8(piece).ok()).collect())
    }

    /// The names that it uses and does not define.
    pub fn undefined(&self) -> Result<Vec<&str>, Error> {
        let file = self.parse()?;
        Ok(symbols(&file)
            .filter(|(_, symbol)| symbol.is_undefined())
            .map(|(name, _)| name)
            .collect())
    }

    /// The shared libraries that a shared library needs. ELF gives only their names.
    pub fn needed(&self) -> Result<Vec<PathBuf>, Error> {
        match self.parse()? {
            object::File::MachO64(file) => needed_by_mach_o(&file).map_err(unreadable),
            object::File::Elf32(file) => needed_by_elf(&file).map_err(unreadable),
            object::File::Elf64(file) => needed_by_elf(&file).map_err(unreadable),
            _ => Ok(Vec::new()),
        }
    }

    /// C that defines `symbol` to hold an integer expression, for [`Self::int`] to read back. The
    /// bytes are spelt out, so the target's byte order does not matter.
    pub fn define_int(symbol: &str, expression: &str) -> String {
        // `| 0` refuses a float, and the leading 1 keeps a zero out of the section with no bytes.
        let byte =
            |byte| format!("(unsigned char)((long long)(({expression}) | 0) >> {})", byte * 8);
        let bytes = (0..8).rev().map(byte).collect::<Vec<_>>().join(", ");
        // C++ would fill the array at run time, if it could not do so before.
        format!(
            "\n#ifdef __cplusplus\nconstexpr\n#endif\n__attribute__((used)) const unsigned char {symbol}[] = {{1, {bytes}}};"
        )
    }

    /// The value of a symbol from [`Self::define_int`].
    pub fn int(data: &[u8]) -> Option<i64> {
        Some(i64::from_be_bytes(*data.strip_prefix(&[1])?.first_chunk()?))
    }

    /// `source`, with names that a C++ compiler leaves as they are.
    pub fn with_c_linkage(source: &str) -> String {
        format!(
            "#ifdef __cplusplus\nextern \"C\" {{\n#endif\n{source}\n#ifdef __cplusplus\n}}\n#endif\n"
        )
    }
}

fn needed_by_elf<Elf: FileHeader>(file: &ElfFile<'_, Elf>) -> object::Result<Vec<PathBuf>> {
    let (endian, data, sections) = (file.endian(), file.data(), file.elf_section_table());
    let Some((entries, link)) = sections.dynamic(endian, data)? else { return Ok(Vec::new()) };
    let strings = sections.strings(endian, data, link)?;
    let needed = entries.iter().filter(|entry| entry.d_tag(endian) == object::elf::DT_NEEDED);
    needed.map(|entry| entry.string(endian, strings).map(as_path)).collect()
}

/// A path may start with `@rpath`, which stands for any of the folders that the library lists.
fn needed_by_mach_o(file: &MachOFile64<'_>) -> object::Result<Vec<PathBuf>> {
    let (mut libraries, mut folders) = (Vec::new(), Vec::new());
    for command in file.macho_load_commands()? {
        let command = command?;
        let path = |offset| command.string(file.endian(), offset).map(as_path);
        match command.variant()? {
            LoadCommandVariant::Dylib(it) => libraries.push(path(it.dylib.name)?),
            LoadCommandVariant::Rpath(it) => folders.push(path(it.path)?),
            _ => {}
        }
    }
    let found = |library: &Path| {
        let name = library.strip_prefix("@rpath").ok()?;
        folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file())
    };
    Ok(libraries.into_iter().map(|library| found(&library).unwrap_or(library)).collect())
}

fn as_path(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
