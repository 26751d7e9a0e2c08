//! The first line of a text literal, which says who wrote it and in which format.

use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use ose_c::skip_blanks;
use ose_input::GENERATED;

use crate::limits::MARK_SEARCH_LEN;
use crate::paths;

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy)]
pub(crate) struct Provenance {
    version: u32,
    /// An image, which the headers can make stale, and not a packet.
    pub is_fixture: bool,
}

impl Provenance {
    pub(super) fn current(is_fixture: bool) -> Self {
        Self { version: FORMAT_VERSION, is_fixture }
    }

    /// The mark in a comment that opens `text`, however that has been rewrapped.
    pub fn of(text: &str) -> Option<Self> {
        let squeeze = |text: &str| {
            let is_kept =
                |character: &char| !character.is_whitespace() && !"/*".contains(*character);
            text.chars().take(MARK_SEARCH_LEN).filter(is_kept).collect::<String>()
        };
        let start = squeeze(&text[..text.len() - skip_blanks(text).len()]);
        let (kind, rest) =
            start.split_once(&squeeze(GENERATED))?.1.strip_prefix('(')?.split_once(",format")?;
        Some(Self { version: rest.split_once(')')?.0.parse().ok()?, is_fixture: kind == "fixture" })
    }

    pub fn of_file(path: &Path) -> Option<Self> {
        Self::of(&encoding_rs::UTF_8.decode(&paths::start_of(path, MARK_SEARCH_LEN).ok()?).0)
    }

    pub fn ensure_known(self) -> Result<()> {
        ensure!(
            self.version <= FORMAT_VERSION,
            "it has the format {}, and this ose-verify reads up to {FORMAT_VERSION}; use a later one",
            self.version
        );
        Ok(())
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{GENERATED} ({}, format {}). Do not edit.",
            if self.is_fixture { "fixture" } else { "packet" },
            self.version
        )
    }
}
