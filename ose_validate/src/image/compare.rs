//! The difference between two images.

use alloc::format;
use alloc::string::{String, ToString};

use super::{Context, ContextPart, Image};
use crate::diff::Headline;
use crate::field_path::join;
use crate::walk::Span;
use crate::{Dialect, Difference};

impl<'a> Image<'a> {
    /// How `actual` differs from this image: in what a context holds, or else in the first byte.
    pub fn diff(&self, actual: &Image<'_>) -> Option<Difference> {
        let mut difference = self.diff_contents(actual).or_else(|| self.diff_bytes(actual))?;
        difference.set_malformed(&actual.report);
        Some(difference)
    }

    fn diff_contents(&self, actual: &Image<'_>) -> Option<Difference> {
        let pairs = self
            .contexts
            .iter()
            .zip(&actual.contexts)
            .take_while(|(left, right)| left.address == right.address);
        pairs
            .filter(|(left, right)| {
                self.children(left).next().is_none() && actual.children(right).next().is_none()
            })
            // The table differs only in consequence when the registers are laid out differently.
            .filter(|(left, right)| {
                left.bundle_start == right.bundle_start && self.bytes.len() == actual.bytes.len()
                    || !left.is(&ContextPart::Table)
            })
            .find_map(|(left, right)| {
                Difference::between(
                    self.span_of(left)?,
                    actual.span_of(right)?,
                    &left.to_string(),
                    Dialect::Ose,
                )
            })
    }

    fn diff_bytes(&self, actual: &Image<'_>) -> Option<Difference> {
        if self.bytes == actual.bytes {
            return None;
        }
        let index =
            self.bytes.iter().zip(actual.bytes).take_while(|(left, right)| left == right).count();
        let (expected, actual) = (Span::new(self.bytes), Span::new(actual.bytes));
        Some(Difference::at(
            Headline::bytes(expected, actual, index, self.path_to(index)),
            expected,
            actual,
        ))
    }

    fn span_of(&self, context: &Context) -> Option<Span<'a>> {
        Some(Span { bytes: self.bundle_of(context)?, offset: context.bundle_start? })
    }

    fn path_to(&self, offset: usize) -> String {
        let context = self.contexts.iter().rfind(|context| context.span.contains(&offset));
        let mut field = format!("past the {} bytes expected", self.bytes.len());
        self.regions(&mut |region| {
            if (region.offset..region.offset + region.bytes.len()).contains(&offset) {
                field = region.meaning.split(": ").next().unwrap_or_default().into();
            }
        });
        let context = context.map(Context::to_string).unwrap_or_default();
        join(&context, if field == context { "address" } else { &field })
    }
}
