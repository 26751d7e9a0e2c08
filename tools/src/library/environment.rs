//! What a build depends on that no compiler lists.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use ose_layout::internal::Compiler;

use super::cache::{digest, file_digest};
use crate::files;

/// Variables through which the compiler finds other files.
const COMPILER_VARIABLES: [&str; 6] =
    ["CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SDKROOT"];

/// Each takes a folder, joined to it or as the next argument.
const SEARCH_OPTIONS: [&str; 3] = ["-I", "-iquote", "-isystem"];

/// A digest of what decides a build besides its flags and the files that it reads.
pub(super) fn environment<'p>(
    compiler: &Compiler,
    flags: &'p [OsString],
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

    let flags = || flags.iter().filter_map(|flag| flag.to_str());
    let response_files = flags().filter_map(|flag| flag.strip_prefix('@'));
    parts.extend(response_files.flat_map(fs::read));
    // A new header can hide one that is further along the search path.
    let named = flags().map(|flag| {
        Path::new(
            SEARCH_OPTIONS.iter().find_map(|option| flag.strip_prefix(option)).unwrap_or(flag),
        )
    });
    let folders: BTreeSet<_> = folders.chain(named).collect();
    parts.extend(
        folders
            .into_iter()
            .filter(|folder| folder.is_dir())
            .flat_map(headers_in)
            .map(|path| path.into_os_string().into_encoded_bytes()),
    );
    Ok(digest(parts))
}

/// As deep as an `#include` commonly reaches.
fn headers_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let patterns = ["*.h", "*/*.h", "*/*/*.h"];
    patterns.into_iter().flat_map(|pattern| files::glob(folder, pattern)).flatten().flatten()
}
