//! An array in a C file. The C compiler reads it, since real ones are full of macros.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ose_c::{Compiler, Identifier, ObjectFile, StringLiteral};

use crate::files;
use crate::limits::MAX_INPUT_LEN;

const SIZE_SYMBOL: &str = "ose_verify_size_of_";

pub(super) fn read(
    path: &Path,
    text: &[u8],
    symbol: Option<&str>,
    flags: &[OsString],
) -> Result<Vec<u8>> {
    let text = encoding_rs::UTF_8.decode(text).0;
    let source = format!(
        "#include <stddef.h>\n#include <stdint.h>\n#line 1 {}\n{text}\n",
        StringLiteral(&files::label(path))
    );
    // A stale literal must still be readable, and the compiler must keep an array that nothing uses.
    let compiler = Compiler::from_env()?
        .with(["-DOSE_VERIFY_NO_GUARD", "-Dstatic=__attribute__((used)) static", "-iquote"])
        .with([files::folder_of(path)])
        .with(flags);

    let object = compiler.compile(&source, "it")?;
    let names =
        object.data()?.into_keys().filter_map(|name| Identifier::try_from(name.to_owned()).ok());
    let names: Vec<_> = names.collect();

    // An object file does not say which of its symbols are arrays of bytes, so the compiler is asked.
    let sizes = names.iter().map(|name| {
        ObjectFile::define_int(&format!("{SIZE_SYMBOL}{name}"), &byte_array_size(name)) + "\n"
    });
    let object = compiler.compile(&(source + &sizes.collect::<String>()), "it")?;
    let data = object.data()?;
    let size_of = |name: &Identifier| {
        usize::try_from(ObjectFile::int(data.get(&*format!("{SIZE_SYMBOL}{name}"))?)?).ok()
    };
    let arrays: Vec<_> = names.iter().filter(|name| size_of(name) > Some(0)).collect();

    let list = || arrays.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ");
    let name = match (symbol, arrays.as_slice()) {
        (_, []) => bail!("it defines no array of `char` or `uint8_t` outside a function"),
        (None, [only]) => only,
        (None, [first, ..]) => {
            bail!("it has several arrays ({}); name one, as in {}:{first}", list(), path.display())
        }
        (Some(symbol), _) => {
            let found = arrays.iter().find(|name| name.as_str() == symbol);
            found.with_context(|| {
                format!("it has no array of bytes named {symbol}; it has {}", list())
            })?
        }
    };
    let size = size_of(name).unwrap_or_default();
    ensure!(size <= MAX_INPUT_LEN, "{name} passes the limit of {} MiB", MAX_INPUT_LEN >> 20);
    let stored = data.get(name.as_str()).and_then(|bytes| bytes.get(..size));
    Ok(stored.map_or_else(|| vec![0; size], <[u8]>::to_vec))
}

/// C for the size of `name` if it is an array of bytes, and otherwise 0.
fn byte_array_size(name: &Identifier) -> String {
    let is_array_of =
        |element| format!("__builtin_types_compatible_p(__typeof__({name}), {element}[])");
    let is_bytes = ["char", "signed char", "unsigned char"].map(is_array_of).join(" || ");
    format!("({is_bytes}) * sizeof {name}")
}
