//! Where a library's debug information lies. An ELF library holds its own. A Mach-O library has only
//! a debug map, which names the objects that hold it and says where their symbols have gone.
//!
//! A dSYM would not serve: `dsymutil` drops the types that no code uses, and drafts need those.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use object::read::archive::ArchiveFile;
use object::{BinaryFormat, Object, ObjectMapEntry, ObjectMapFile, ObjectSymbol};

use super::sections::DebugSections;
use crate::object_file::symbols_with_addresses;
use crate::{Error, ObjectFile};

#[derive(Debug)]
pub(crate) struct MappedObject {
    object: ObjectFile,
    /// In the order of the object's addresses.
    moves: Vec<Move>,
}

/// Where the linker has put a function or a variable.
#[derive(Debug)]
struct Move {
    from: Range<u64>,
    to: u64,
}

/// The debug information of some of a library's code.
pub(super) struct DebugSource<'f> {
    pub sections: DebugSections<'f>,
    /// `None` if its addresses are the library's already.
    moves: Option<&'f [Move]>,
}

impl DebugSource<'_> {
    /// Where its own `address` lies in the library, unless the linker has left that out.
    pub fn in_library(&self, address: u64) -> Option<u64> {
        let Some(moves) = self.moves else { return Some(address) };
        let Move { from, to } = moves.get(moves.partition_point(|it| it.from.end <= address))?;
        Some(to + address.checked_sub(from.start)?)
    }

    /// Its own address for one of the library's, unless that has come from elsewhere.
    pub fn in_object(&self, address: u64) -> Option<u64> {
        let Some(moves) = self.moves else { return Some(address) };
        moves.iter().find_map(|Move { from, to }| {
            Some(from.start + address.checked_sub(*to)?).filter(|it| from.contains(it))
        })
    }
}

impl ObjectFile {
    /// The shared library that a linker has just written. A later build may replace its objects, so
    /// those with its debug information are read now.
    pub fn linked(path: &Path) -> Result<Self, Error> {
        let mut library =
            Self::read(path).map_err(|_| Error::Unusable("the linker wrote no library".into()))?;
        library.mapped = library.mapped_objects()?.into();
        Ok(library)
    }

    fn mapped_objects(&self) -> Result<Vec<MappedObject>, Error> {
        let file = self.parse()?;
        if file.format() != BinaryFormat::MachO {
            return Ok(Vec::new());
        }
        let map = file.object_map();
        let mut listed = vec![Vec::new(); map.objects().len()];
        map.symbols().iter().for_each(|symbol| listed[symbol.object_index()].push(symbol));
        let linked = file.symbols().filter(ObjectSymbol::is_definition);
        let by_name = linked.filter_map(|it| Some((it.name_bytes().ok()?, it.address()))).collect();
        // The object of a link-time optimiser is gone by now. Its code has no lines.
        let read = |(object, listed): (_, Vec<_>)| mapped(read(object)?, &listed, &by_name);
        Ok(map.objects().iter().zip(listed).filter_map(read).collect())
    }

    /// What cannot be read is left out.
    pub(super) fn debug_sources(&self) -> Vec<DebugSource<'_>> {
        let own = (self, None);
        let mapped = self.mapped.iter().map(|it| (&it.object, Some(&*it.moves)));
        let all = [own].into_iter().chain(mapped);
        all.filter_map(|(file, moves)| {
            Some(DebugSource { sections: file.debug_sections()?, moves })
        })
        .collect()
    }
}

fn read(object: &ObjectMapFile<'_>) -> Option<ObjectFile> {
    let bytes = fs::read(OsStr::from_bytes(object.path())).ok()?;
    let Some(name) = object.member() else { return Some(ObjectFile::new(bytes)) };
    let mut members = ArchiveFile::parse(&*bytes).ok()?.members().flatten();
    let member = members.find(|member| member.name() == name)?;
    Some(ObjectFile::new(member.data(&*bytes).ok()?.into()))
}

/// The map has `listed` the object's functions and private variables. Its other variables go by
/// their names, for which `linked` has the library's addresses.
fn mapped(
    object: ObjectFile,
    listed: &[&ObjectMapEntry<'_>],
    linked: &HashMap<&[u8], u64>,
) -> Option<MappedObject> {
    let listed = HashMap::<_, _>::from_iter(listed.iter().map(|it| (it.name(), it.address())));
    let file = object.parse().ok()?;
    let move_of = |(symbol, from): (object::Symbol<'_, '_>, _)| {
        let name = symbol.name_bytes().ok()?;
        let is_shared = symbol.is_global() && symbol.kind() != object::SymbolKind::Text;
        let to = listed.get(name).or_else(|| linked.get(name).filter(|_| is_shared))?;
        Some(Move { from, to: *to })
    };
    let mut moves = Vec::from_iter(symbols_with_addresses(&file).filter_map(move_of));
    moves.sort_by_key(|it| it.from.start);
    Some(MappedObject { object, moves })
}
