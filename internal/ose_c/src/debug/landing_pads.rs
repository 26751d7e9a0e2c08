//! Where an exception enters a function, by the tables of the Itanium C++ ABI.

use std::collections::BTreeSet;

use addr2line::gimli::{
    self, BaseAddresses, CieOrFde, EhFrame, EndianSlice, NativeEndian, Pointer, Reader,
    UnwindSection,
};
use object::{Object, ObjectSection};

/// A function that has a table of call sites, by the addresses of both.
struct Handlers {
    function: u64,
    table: u64,
}

/// A table that cannot be read gives none.
pub(super) fn landing_pads(file: &object::File<'_>) -> BTreeSet<u64> {
    let section =
        |name| file.section_by_name(name).and_then(|it| Some((it.address(), it.data().ok()?)));
    let Some((tables_at, tables)) = section(".gcc_except_table") else { return BTreeSet::new() };
    let all = match (section("__unwind_info"), section(".eh_frame")) {
        (Some((_, index)), _) => in_compact_index(index).unwrap_or_default(),
        (None, Some((address, frames))) => in_frames(address, frames),
        (None, None) => Vec::new(),
    };
    let pads_of = |Handlers { function, table }| {
        let offsets = offsets_in(tables.get(table.checked_sub(tables_at)? as usize..)?).ok()?;
        Some(offsets.into_iter().map(move |offset| function + offset))
    };
    all.into_iter().filter_map(pads_of).flatten().collect()
}

fn in_frames(address: u64, frames: &[u8]) -> Vec<Handlers> {
    let bases = BaseAddresses::default().set_eh_frame(address);
    let frames = EhFrame::new(frames, NativeEndian);
    let mut entries = frames.entries(&bases);
    let handlers = |entry| {
        let CieOrFde::Fde(function) = entry else { return None };
        let function = function.parse(EhFrame::cie_from_offset).ok()?;
        let Pointer::Direct(table) = function.lsda()? else { return None };
        Some(Handlers { function: function.initial_address(), table })
    };
    std::iter::from_fn(|| entries.next().ok()?).filter_map(handlers).collect()
}

/// Mach-O's, as LLVM's `compact_unwind_encoding.h` has it. The header ends with the place and the
/// count of an index, whose first and last entries end with the bounds of a list of such pairs.
fn in_compact_index(section: &[u8]) -> Option<Vec<Handlers>> {
    let word = |at: usize| Some(u32::from_le_bytes(*section.get(at..)?.first_chunk()?) as usize);
    let index = word(20)?;
    let last = index + 12 * word(24)?.checked_sub(1)?;
    let pair = |at| Some(Handlers { function: word(at)? as u64, table: word(at + 4)? as u64 });
    (word(index + 8)?..word(last + 8)?).step_by(8).map(pair).collect()
}

/// Those in one function's table of call sites, from the start of that function.
fn offsets_in(table: &[u8]) -> gimli::Result<Vec<u64>> {
    let mut table = EndianSlice::new(table, NativeEndian);
    let [base, types] = [table.read_u8()?, table.read_u8()?].map(gimli::DwEhPe);
    if !types.is_absent() {
        table.read_uleb128()?;
    }
    // GCC and Clang write no other form.
    if !base.is_absent() || table.read_u8()? != gimli::DW_EH_PE_uleb128.0 {
        return Ok(Vec::new());
    }
    let len = table.read_uleb128()?;
    let mut sites = table.split(len as usize)?;
    let mut offsets = Vec::new();
    while !sites.is_empty() {
        let [_start, _len, pad, _action] = [(); 4].map(|()| sites.read_uleb128());
        offsets.extend(Some(pad?).filter(|&pad| pad != 0));
    }
    Ok(offsets)
}

#[test]
fn a_call_site_with_no_pad_gives_none() {
    let sites = [1, 13, 4, 5, 0, 0, 9, 5, 0x81, 1, 0, 20, 5, 7, 1];
    for header in [&[0xff, 0xff][..], &[0xff, 0x9b, 25]] {
        assert_eq!(offsets_in(&[header, &sites].concat()), Ok(vec![129, 7]));
    }
    assert!(offsets_in(&[0xff, 0xff, 1, 2, 4, 5]).is_err());
}
