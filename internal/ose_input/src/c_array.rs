//! The one reader of the bytes in a C file.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ose_c::{Compiler, StringLiteral};

use crate::files;
use crate::limits::MAX_INPUT_LEN;

/// The array `symbol`, or the only one, in `text`, which is that of `path`.
pub fn read(path: &Path, text: &str, symbol: Option<&str>, flags: &[OsString]) -> Result<Vec<u8>> {
    let label = StringLiteral(&files::label(path)).to_string();
    let source = format!("#include <stddef.h>\n#include <stdint.h>\n#line 1 {label}\n{text}\n");
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    // A stale literal must still be readable.
    let compiler = Compiler::from_env()?.with(["-DOSE_VERIFY_NO_GUARD", "-iquote"]).with([folder]);
    let mut arrays = compiler.with(flags).byte_arrays(&source)?;

    let names: Vec<_> = arrays.iter().map(|array| array.name.as_str()).collect();
    let list = names.join(", ");
    let index = match (symbol, names.as_slice()) {
        (_, []) => bail!("it defines no array of `char` or `uint8_t` outside a function"),
        (None, [_]) => 0,
        (None, [first, ..]) => {
            bail!("it has several arrays ({list}); name one, as in {}:{first}", path.display())
        }
        (Some(symbol), _) => names
            .iter()
            .position(|&name| name == symbol)
            .with_context(|| format!("it has no array of bytes named {symbol}; it has {list}"))?,
    };
    let array = arrays.swap_remove(index);
    ensure!(
        array.len <= MAX_INPUT_LEN,
        "{} passes the limit of {} MiB",
        array.name,
        MAX_INPUT_LEN >> 20
    );
    Ok(array.into_bytes())
}
