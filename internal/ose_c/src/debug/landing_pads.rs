//! Where an exception enters a function, by the tables of the Itanium C++ ABI.

use std::collections::BTreeSet;

use addr2line::gimli::{
    self, BaseAddresses, CieOrFde, EhFrame, EndianSlice, NativeEndian, Pointer, Reader,
    UnwindSection,
};
use object::{Object, ObjectSection};

/// A table that cannot be read gives none.
pub(super) fn landing_pads(file: &object::File<'_>) -> BTreeSet<u64> {
    let section =
        |name| file.section_by_name(name).and_then(|it| Some((it.address(), it.data().ok()?)));
    let (Some((frames_at, frames)), Some((tables_at, tables))) =
        (section(".eh_frame"), section(".gcc_except_table"))
    else {
        return BTreeSet::new();
    };
    let bases = BaseAddresses::default().set_eh_frame(frames_at);
    let frames = EhFrame::new(frames, NativeEndian);
    let mut entries = frames.entries(&bases);
    let pads_of = |entry| {
        let CieOrFde::Fde(function) = entry else { return None };
        let function = function.parse(EhFrame::cie_from_offset).ok()?;
        let Pointer::Direct(table_at) = function.lsda()? else { return None };
        let offsets = offsets_in(tables.get(table_at.checked_sub(tables_at)? as usize..)?).ok()?;
        Some(offsets.into_iter().map(move |offset| function.initial_address() + offset))
    };
    std::iter::from_fn(|| entries.next().ok()?).filter_map(pads_of).flatten().collect()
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
