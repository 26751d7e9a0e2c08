//! What a build depends on that no compiler lists.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use anyhow::Result;
use ose_layout::internal::Compiler;

use super::cache::{digest, file_digest};

/// Variables through which the compiler finds other files.
const COMPILER_VARIABLES: [&str; 6] =
    ["CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SDKROOT"];

/// A digest of what decides a build besides its flags and the files that it reads.
pub(super) fn environment<'p>(
    compiler: &Compiler,
    folders: impl Iterator<Item = &'p Path>,
) -> Result<String> {
    let mut parts =
        vec![env!("CARGO_PKG_VERSION").into(), compiler.with(["--version"]).run("anything")?];
    // `$CC` may be a script, or a launcher and a compiler.
    let programs = std::iter::once(&compiler.program).chain(&compiler.args).flat_map(which::which);
    parts.extend(programs.flat_map(|program| file_digest(&program)).map(String::into_bytes));
    parts.extend(
        COMPILER_VARIABLES.map(|name| env::var_os(name).unwrap_or_default().into_encoded_bytes()),
    );
    // Relative paths in the flags, and in the lists of headers, start here.
    parts.push(env::current_dir()?.into_os_string().into_encoded_bytes());
    // A new header can hide one that is further along the search path.
    let entries = folders
        .collect::<BTreeSet<_>>()
        .into_iter()
        .flat_map(fs::read_dir)
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let headers: BTreeSet<_> =
        entries.filter(|path| path.extension().is_some_and(|extension| extension == "h")).collect();
    parts.extend(headers.into_iter().map(|path| path.into_os_string().into_encoded_bytes()));
    Ok(digest(parts))
}
