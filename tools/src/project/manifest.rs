//! The manifest's format, as types.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::ValueEnum;
use ose_c::{Identifier, Language};
use ose_engine::rule_ids;
use ose_validate::Rule;
use ose_validate::image::ImageKind;
use serde::Deserialize;
use toml::Spanned;

use crate::literal::Name;

pub(crate) const FILE_NAME: &str = "ose-verify.toml";
pub(super) const FORMAT_VERSION: u32 = 1;

/// With these in place of `-I`, a folder's headers do not hide the system's.
pub(crate) const MODEST_SEARCH: [&str; 2] = ["-iquote", "-idirafter"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    #[expect(dead_code, reason = "it is checked before the rest is read")]
    version: u32,
    #[serde(default, with = "rule_ids")]
    pub allow: Vec<Rule>,
    #[serde(default)]
    pub headers: HeadersSection,
    #[serde(default, rename = "fixture")]
    pub fixtures: Vec<FixtureEntry>,
    pub library: Option<LibrarySection>,
    #[serde(default)]
    pub explore: ExploreSection,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HeadersSection {
    pub dir: Option<PathBuf>,
    #[serde(default)]
    pub include: Vec<PathBuf>,
    #[serde(default)]
    pub defines: Vec<String>,
    pub layout: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct FixtureEntry {
    pub name: Spanned<Name>,
    pub kind: FixtureKind,
    pub size: Option<usize>,
    pub register_size: Option<usize>,
    #[serde(default)]
    pub contents: BTreeMap<String, Spanned<String>>,
    #[serde(default)]
    pub outputs: Vec<Spanned<PathBuf>>,
    pub pinned: Option<Spanned<PathBuf>>,
    pub capture: Option<Spanned<String>>,
    pub constructor: Option<Spanned<String>>,
    #[serde(default, with = "rule_ids")]
    pub allow: Vec<Rule>,
}

impl FixtureEntry {
    pub fn name(&self) -> &Name {
        self.name.get_ref()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, serde::Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FixtureKind {
    /// One working bundle
    Context,
    /// A register table and registers
    Vm,
}

impl FixtureKind {
    pub fn image_kind(self) -> ImageKind {
        match self {
            Self::Context => ImageKind::Context,
            Self::Vm => ImageKind::Vm,
        }
    }

    pub fn builder(
        self,
        layout: &ose_layout::Layout,
        size: Option<usize>,
        register_size: Option<usize>,
    ) -> ose_ctosc::ImageBuilder {
        let mut builder = match self {
            Self::Context => ose_ctosc::ImageBuilder::context(layout),
            Self::Vm => ose_ctosc::ImageBuilder::vm(layout),
        };
        if let Some(size) = size {
            builder = builder.size(size);
        }
        if let Some(size) = register_size {
            builder = builder.register_size(size);
        }
        builder
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LibrarySection {
    #[serde(default)]
    pub sources: Vec<Spanned<String>>,
    #[serde(default)]
    pub libs: Vec<String>,
    #[serde(alias = "compile-commands")]
    pub compile_commands: Option<Spanned<PathBuf>>,
    /// For the shell, in the folder of an older revision.
    pub configure: Option<String>,
    /// That of the cases.
    pub language: Option<Language>,
    pub headers: Option<Vec<Spanned<String>>>,
    #[serde(default)]
    pub cflags: Vec<String>,
    #[serde(default)]
    pub cases: Vec<Spanned<String>>,
    pub step: Option<Spanned<String>>,
    #[serde(default = "yes")]
    pub confine: bool,
    #[serde(default = "yes", rename = "check-memory", alias = "check_memory")]
    pub check_memory: bool,
    #[serde(default)]
    pub profiles: BTreeMap<Identifier, ProfileSection>,
}

fn yes() -> bool {
    true
}

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ProfileSection {
    #[serde(default)]
    pub defines: Vec<String>,
    #[serde(default)]
    pub cflags: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExploreSection {
    /// These two have patterns for names.
    #[serde(default)]
    pub exclude: Vec<Spanned<String>>,
    #[serde(default)]
    pub vm: Vec<Spanned<String>>,
    #[serde(default)]
    pub words: Vec<String>,
}
