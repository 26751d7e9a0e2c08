//! Where a fixture's bytes come from: the builder, a pinned file, or what was captured before.

use anyhow::Result;
use ose_layout::Layout;

use super::Project;
use super::manifest::FixtureEntry;
use super::staleness::OutputFile;

impl Project {
    /// The image that the manifest describes. For a captured fixture it gives only the length.
    pub(super) fn generate(&self, fixture: &FixtureEntry, layout: &Layout) -> Result<Vec<u8>> {
        let mut builder = fixture.kind.builder(layout, fixture.size, fixture.register_size);
        for (name, notation) in &fixture.contents {
            let bundle = ose_ctosc::encode(notation.get_ref())
                .map_err(|error| self.notation_error(notation, &error))?;
            builder = builder.contents(name, bundle);
        }
        builder.build().map_err(|error| self.error_at(fixture.name.span(), error.to_string()))
    }

    /// Points at the token itself if TOML's escapes have not moved it, and else at the whole string.
    fn notation_error(
        &self,
        notation: &toml::Spanned<String>,
        error: &ose_ctosc::Error,
    ) -> anyhow::Error {
        let start = self.text[notation.span()]
            .find(notation.get_ref().as_str())
            .map(|start| notation.span().start + start);
        match start.zip(error.byte_range()) {
            Some((start, range)) => {
                self.error_at(start + range.start..start + range.end, error.message())
            }
            None => self.error_at(notation.span(), error.to_string()),
        }
    }
}

/// The image that a captured fixture's outputs agree on, if it still matches the declaration.
pub(super) fn still_captured(
    outputs: &[OutputFile],
    is_valid: impl Fn(&[u8]) -> bool,
) -> Option<Vec<u8>> {
    let mut images = outputs.iter().filter_map(OutputFile::bytes);
    let first = images.next()?;
    (images.all(|other| other == first) && is_valid(first)).then(|| first.to_vec())
}
