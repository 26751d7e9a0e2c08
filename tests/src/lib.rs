//! What the tests, the benchmarks and the fuzz targets share.

pub mod invariants;
pub mod sample;

use std::path::{Path, PathBuf};

/// A path under `tests/data`.
pub fn data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data").join(path)
}

/// The files in a folder under `tests/data`, of which there is one at least.
pub fn data_files(folder: &str) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        data(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty(), "{folder} is empty");
    paths
}

/// The Rust examples in the manual and the READMEs, as doctests.
#[cfg(doctest)]
mod manual {
    macro_rules! pages {
        ($($name:ident $path:literal)*) => {$(
            #[doc = include_str!(concat!("../../", $path))]
            mod $name {}
        )*};
    }

    pages! {
        readme "README.md"
        rust "docs/rust.md"
        notation "docs/notation.md"
        ci "docs/ci.md"
        ose_layout "ose_layout/README.md"
        ose_ctosc "ose_ctosc/README.md"
        ose_validate "ose_validate/README.md"
        ose_fixtures "ose_fixtures/README.md"
    }
}
