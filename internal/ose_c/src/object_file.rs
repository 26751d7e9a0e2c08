//! What a compiled C file defines.

use std::collections::BTreeMap;
use std::ops::Range;

use object::read::elf::{Dyn, ElfFile, FileHeader};
use object::read::macho::MachOFile64;
use object::{
    Architecture, BinaryFormat, Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind,
};

use crate::Error;

/// An object file or a shared library.
#[derive(Clone, Debug)]
pub struct ObjectFile {
    bytes: Vec<u8>,
}

pub(crate) fn unreadable(error: object::Error) -> Error {
    Error::Unusable(format!("cannot read the C compiler's object file: {error}"))
}

/// The symbols of `file`, each with its name in the source.
fn symbols<'d, 'f>(
    file: &'f object::File<'d>,
) -> impl Iterator<Item = (&'d str, object::Symbol<'d, 'f>)> {
    let has_underscores = matches!(
        (file.format(), file.architecture()),
        (BinaryFormat::MachO, _) | (BinaryFormat::Coff, Architecture::I386)
    );
    file.symbols().filter_map(move |symbol| {
        let name = symbol.name().ok()?.strip_prefix(if has_underscores { "_" } else { "" })?;
        // C++ writes a name that is private to its file as `_ZL`, its length and itself.
        let private = name
            .strip_prefix("_ZL")
            .map(|name| name.trim_start_matches(|digit: char| digit.is_ascii_digit()));
        Some((private.unwrap_or(name), symbol))
    })
}

impl ObjectFile {
    /// How many bytes the function or variable `name` has. Only ELF says.
    pub fn len_of(&self, name: &str) -> Option<u64> {
        let file = self.parse().ok()?;
        let (_, symbol) = symbols(&file).find(|(each, _)| *each == name)?;
        Some(symbol.size()).filter(|&len| len > 0)
    }

    /// The names of the functions that an object file defines for others to call.
    pub fn global_functions(&self) -> Result<Vec<&str>, Error> {
        let file = self.parse()?;
        let is_one = |symbol: &object::Symbol<'_, '_>| {
            symbol.kind() == SymbolKind::Text && symbol.is_definition() && symbol.is_global()
        };
        Ok(symbols(&file).filter(|(_, symbol)| is_one(symbol)).map(|(name, _)| name).collect())
    }

    /// The file with these bytes. They are parsed when they are asked about.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes }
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
        let addresses = |symbol: object::Symbol<'_, '_>| {
            let section = file.section_by_index(symbol.section_index()?).ok()?;
            match (symbol.kind(), section.kind()) {
                (SymbolKind::Tls, _) => Some(0..0),
                (SymbolKind::Data, SectionKind::Data | SectionKind::UninitializedData) => {
                    let is_constant = section.name().is_ok_and(|name| name.contains(".rel.ro"));
                    (!is_constant).then(|| symbol.address()..symbol.address() + symbol.size())
                }
                _ => None,
            }
        };
        Ok(symbols(&file).filter_map(|(name, symbol)| Some((name, addresses(symbol)?))).collect())
    }

    /// The names that it uses and does not define.
    pub fn undefined(&self) -> Result<Vec<&str>, Error> {
        let file = self.parse()?;
        Ok(symbols(&file)
            .filter(|(_, symbol)| symbol.is_undefined())
            .map(|(name, _)| name)
            .collect())
    }

    /// The names of the shared libraries that a shared library needs, with no folder.
    pub fn needed(&self) -> Result<Vec<String>, Error> {
        fn of<Elf: FileHeader>(file: &ElfFile<'_, Elf>) -> object::Result<Vec<String>> {
            let (endian, data, sections) = (file.endian(), file.data(), file.elf_section_table());
            let Some((entries, link)) = sections.dynamic(endian, data)? else {
                return Ok(Vec::new());
            };
            let strings = sections.strings(endian, data, link)?;
            let needed =
                entries.iter().filter(|entry| entry.d_tag(endian) == object::elf::DT_NEEDED);
            needed
                .map(|entry| Ok(String::from_utf8_lossy(entry.string(endian, strings)?).into()))
                .collect()
        }
        fn of_mach_o(file: &MachOFile64<'_>) -> object::Result<Vec<String>> {
            let (mut commands, mut names) = (file.macho_load_commands()?, Vec::new());
            while let Some(command) = commands.next()? {
                let Some(library) = command.dylib()? else { continue };
                let path =
                    String::from_utf8_lossy(command.string(file.endian(), library.dylib.name)?);
                names.extend(path.rsplit('/').next().map(String::from));
            }
            Ok(names)
        }
        match self.parse()? {
            object::File::MachO64(file) => of_mach_o(&file).map_err(unreadable),
            object::File::Elf32(file) => of(&file).map_err(unreadable),
            object::File::Elf64(file) => of(&file).map_err(unreadable),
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

#[test]
fn a_mach_o_library_names_its_sanitizer() {
    let path = b"@rpath/libclang_rt.asan_osx_dynamic.dylib\0\0\0\0\0\0\0";
    let len = 24 + path.len() as u32;
    // The header of a library for arm64, and one LC_LOAD_DYLIB.
    let words = [0xfeed_facf, 0x0100_000c, 0, 6, 1, len, 0, 0, 0xc, len, 24, 0, 0, 0];
    let file = ObjectFile::new([words.map(u32::to_le_bytes).as_flattened(), path].concat());
    assert_eq!(file.needed().unwrap(), ["libclang_rt.asan_osx_dynamic.dylib"]);
}
