//! Lets C++ call a C function whose header lacks `extern "C"`.

use std::collections::HashSet;

use crate::debug::demangled;
use crate::{Error, ObjectFile};

/// The linker's flags for each function that `caller` takes for C++, and that only C defines.
pub fn aliases_for_c(caller: &ObjectFile, library: &[ObjectFile]) -> Result<Vec<String>, Error> {
    let mut defined = HashSet::new();
    for object in library {
        defined.extend(object.functions()?.into_iter().map(|(name, _)| name));
    }
    let is_mach_o = caller.parse()?.format() == object::BinaryFormat::MachO;
    let alias = |wanted: &str| {
        let plain = demangled(wanted);
        let is_of_c = plain != wanted
            && !defined.contains(wanted)
            && defined.contains(&*plain)
            && has_only_c_types(wanted);
        is_of_c.then(|| match is_mach_o {
            true => format!("-Wl,-alias,_{plain},_{wanted}"),
            false => format!("-Wl,--defsym={wanted}={plain}"),
        })
    };
    Ok(caller.undefined()?.into_iter().filter_map(alias).collect())
}

/// Otherwise it is an overload, whose source is missing.
fn has_only_c_types(symbol: &str) -> bool {
    let signature =
        cpp_demangle::Symbol::new(symbol).ok().and_then(|symbol| symbol.demangle().ok());
    signature.is_some_and(|signature| !signature.contains([':', '&', '<']))
}
