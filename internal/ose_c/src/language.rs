use std::path::Path;

use serde::Deserialize;

/// What a source is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
pub enum Language {
    /// Also assembly, and whatever else the C compiler takes.
    #[default]
    #[serde(rename = "c", alias = "C")]
    C,
    /// C++.
    #[serde(rename = "c++", alias = "C++")]
    Cpp,
}

impl Language {
    /// The extensions of C++ sources.
    pub const CPP_SOURCES: [&str; 7] = ["cpp", "cc", "cxx", "c++", "cp", "C", "CPP"];
    /// Those of headers that only C++ has.
    pub const CPP_HEADERS: [&str; 4] = ["hpp", "hh", "hxx", "h++"];

    /// That of a source or a header, by its extension.
    pub fn of(file: &Path) -> Self {
        if has_extension(file, &Self::CPP_SOURCES) || has_extension(file, &Self::CPP_HEADERS) {
            Self::Cpp
        } else {
            Self::C
        }
    }

    /// Whether `file` is named as a source of either language.
    pub fn is_a_source(file: &Path) -> bool {
        has_extension(file, &["c"]) || has_extension(file, &Self::CPP_SOURCES)
    }

    /// Whether `file` is named as a header of either language.
    pub fn is_a_header(file: &Path) -> bool {
        has_extension(file, &["h"]) || has_extension(file, &Self::CPP_HEADERS)
    }

    /// As `-x` takes it.
    pub fn name(self) -> &'static str {
        if self == Self::Cpp { "c++" } else { "c" }
    }

    /// For a source that we write.
    pub fn extension(self) -> &'static str {
        if self == Self::Cpp { "cpp" } else { "c" }
    }

    /// For one that has been preprocessed.
    pub fn preprocessed_extension(self) -> &'static str {
        if self == Self::Cpp { "ii" } else { "i" }
    }
}

fn has_extension(file: &Path, any_of: &[&str]) -> bool {
    file.extension().is_some_and(|own| any_of.iter().any(|each| own == *each))
}
