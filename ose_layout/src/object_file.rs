//! The data that a compiled C file defines.

use std::collections::BTreeMap;

use object::{BinaryFormat, Object, ObjectSection, ObjectSymbol, SymbolKind};

use crate::Error;

#[derive(Debug)]
pub struct ObjectFile {
    bytes: Vec<u8>,
}

impl ObjectFile {
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        Self { bytes }
    }

    /// Each data symbol by its C name, with the bytes from it to the end of its section: only ELF
    /// records where a symbol ends. A symbol that is all zeros may have no bytes in the file.
    pub fn data(&self) -> Result<BTreeMap<&str, &[u8]>, Error> {
        let unreadable =
            |error| Error::new(format!("cannot read the C compiler's object file: {error}"));
        let file = object::File::parse(&*self.bytes).map_err(unreadable)?;
        let prefix = if file.format() == BinaryFormat::MachO { "_" } else { "" };
        let mut data = BTreeMap::new();
        for symbol in file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Data) {
            let name = symbol.name().map_err(unreadable)?.strip_prefix(prefix);
            let (Some(name), Some(index)) = (name, symbol.section_index()) else { continue };
            let section = file.section_by_index(index).map_err(unreadable)?;
            let start = symbol.address().wrapping_sub(section.address()) as usize;
            data.insert(name, section.data().map_err(unreadable)?.get(start..).unwrap_or_default());
        }
        Ok(data)
    }

    /// C that defines `symbol` to hold an integer expression, for [`Self::int`] to read back. The
    /// bytes are spelt out, so the target's byte order does not matter.
    pub fn define_int(symbol: &str, expression: &str) -> String {
        // `| 0` refuses a float, and the leading 1 keeps a zero out of the section with no bytes.
        let bytes = (0..8)
            .rev()
            .map(|byte| format!("(long long)(({expression}) | 0) >> {} & 255", byte * 8));
        format!("const unsigned char {symbol}[] = {{1, {}}};", bytes.collect::<Vec<_>>().join(", "))
    }

    pub fn int(data: &[u8]) -> Option<i64> {
        Some(i64::from_be_bytes(*data.get(1..)?.first_chunk()?))
    }
}
