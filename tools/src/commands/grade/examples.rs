//! The example adapters, for those who have the command and no clone.

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum AdapterLanguage {
    /// For python-osc
    Python,
    /// For osc.js
    Javascript,
    /// For liblo
    C,
    /// For oscpack
    #[value(name = "c++", alias = "cpp")]
    Cpp,
    /// For rosc
    Rust,
}

impl AdapterLanguage {
    /// `adapters` is a link to the repository's `examples`, which brings them into the package.
    pub fn adapter(self) -> &'static [u8] {
        match self {
            Self::Python => include_bytes!("../../../adapters/python_osc.py"),
            Self::Javascript => include_bytes!("../../../adapters/osc_js.js"),
            Self::C => include_bytes!("../../../adapters/liblo.c"),
            Self::Cpp => include_bytes!("../../../adapters/oscpack.cpp"),
            Self::Rust => include_bytes!("../../../adapters/rosc.rs"),
        }
    }
}
