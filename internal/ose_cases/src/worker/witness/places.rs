//! What a pointer leads to, by a name that does not depend on its address.

use std::ffi::CStr;
use std::ops::Range;

use nix::libc;
use ose_c::debug::{TypeId, demangled};

use super::LoadedData;

/// A pointer that has run this far out of an area still counts from that area. Its guards are wider.
const NEAR: usize = 1 << 20;

/// Memory that a case is given, whose bytes are compared apart from any pointer to them.
pub(in crate::worker) struct GivenArea {
    pub name: String,
    pub range: Range<usize>,
    /// The address that the case has for it.
    pub origin: usize,
}

/// Some memory with a type.
#[derive(Clone)]
pub(super) struct Object {
    /// As C would write it.
    pub name: String,
    pub address: usize,
    pub len: usize,
    pub of_type: TypeId,
}

pub(super) struct Places {
    pub data: &'static LoadedData,
    pub areas: Vec<GivenArea>,
    /// Those of the case that are in scope.
    pub variables: Vec<Object>,
}

impl GivenArea {
    fn is_near(&self, address: usize) -> bool {
        // An area that the case lacks has a made-up address.
        self.range.start > NEAR
            && (self.range.start - NEAR..self.range.end + NEAR).contains(&address)
    }
}

impl Places {
    pub fn is_given(&self, address: usize) -> bool {
        self.areas.iter().any(|area| area.is_near(address))
    }

    /// `None` unless it is a function, or in something that is compared under its own name.
    pub fn name_of(&self, address: usize) -> Option<String> {
        let from = |name: &str, origin: usize| match address.wrapping_sub(origin).cast_signed() {
            0 => name.into(),
            offset @ 1.. => format!("{name} + {offset}"),
            offset => format!("{name} - {}", offset.unsigned_abs()),
        };
        if let Some(area) = self.areas.iter().find(|area| area.is_near(address)) {
            // How far the start of an image lies before its bundle depends on the layout.
            let is_early = (area.range.start..area.origin).contains(&address);
            return Some(if is_early {
                from("image", area.range.start)
            } else {
                from(&area.name, area.origin)
            });
        }
        let objects = || self.variables.iter().chain(&self.data.globals);
        let holder = objects().find(|it| (it.address..it.address + it.len).contains(&address));
        if let Some(object) = holder.or_else(|| objects().find(|it| it.address + it.len == address))
        {
            return Some(from(&format!("&{}", object.name), object.address));
        }
        self.data.map.functions.get(&self.data.in_file(address)).cloned()
    }

    /// A name for `address` if the loader knows one, or if it lies in another library.
    pub fn symbol_at(&self, address: usize) -> Option<String> {
        // SAFETY: zeros are a valid `Dl_info`, the loader only looks the address up, and a name that
        // it gives is a C string.
        unsafe {
            let mut found = std::mem::zeroed::<libc::Dl_info>();
            if libc::dladdr(std::ptr::without_provenance(address), &raw mut found) == 0 {
                return None;
            }
            let name = (!found.dli_sname.is_null()).then(|| CStr::from_ptr(found.dli_sname));
            let name = name.map(|name| demangled(&name.to_string_lossy()));
            let is_foreign = found.dli_fbase.addr() != self.data.slide;
            name.or_else(|| is_foreign.then(|| "a pointer into another library".into()))
        }
    }
}
