//! libose images, read against a layout.

mod checks;
#[cfg(feature = "diff")]
mod compare;
mod context;
mod reader;
mod recognise;
mod roots;
mod shape;
mod view;
mod vm;

use alloc::vec::Vec;
use core::fmt;

use ose_layout::Layout;

pub use self::context::{Context, ContextPart};
use self::reader::Reader;
pub use self::recognise::{is_image, layout_of};
use crate::Report;

/// Checks a context or VM image against `layout`, and everything in it against [`Dialect::Ose`].
///
/// An image of another layout is reported field by field.
///
/// [`Dialect::Ose`]: crate::Dialect::Ose
pub fn validate_image(image: &(impl AsRef<[u8]> + ?Sized), layout: &Layout) -> Report {
    Reader::read(image.as_ref(), layout, None, false).report
}

/// The same for an image that must be a VM, however little is left of it.
pub fn validate_vm(image: &[u8], layout: &Layout) -> Report {
    Reader::read(image, layout, Some(ImageKind::Vm), false).report
}

/// What an image is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageKind {
    /// One working bundle.
    Context,
    /// A working bundle of registers.
    Vm,
}

impl fmt::Display for ImageKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Vm { "VM" } else { "context" })
    }
}

/// An image with its contexts, as far as they could be read.
#[derive(Debug)]
pub struct Image<'a> {
    /// The whole image.
    pub bytes: &'a [u8],
    /// What it turned out to be.
    pub kind: ImageKind,
    /// In the order of the bytes, so each comes before those inside it.
    pub contexts: Vec<Context>,
    /// All that is wrong with it.
    pub report: Report,
}

impl<'a> Image<'a> {
    /// `kind` is what the image must be, if that is known.
    pub fn read(bytes: &'a [u8], layout: &Layout, kind: Option<ImageKind>) -> Self {
        Reader::read(bytes, layout, kind, true)
    }

    /// The context that plays `part`.
    pub fn part(&self, part: &ContextPart) -> Option<&Context> {
        self.contexts.iter().find(|context| context.is(part))
    }

    /// The bytes of a context's bundle, if it can be read.
    pub fn bundle_of(&self, context: &Context) -> Option<&'a [u8]> {
        self.bytes.get(context.bundle.clone()?)
    }

    /// A context's status word, if the layout has one.
    pub fn status_of(&self, context: &Context) -> Option<i32> {
        context.slot(ose_layout::declaration::Role::Status).map(|slot| slot.value)
    }

    /// The contexts directly inside `parent`'s bundle.
    pub fn children(&self, parent: &Context) -> impl Iterator<Item = &Context> {
        let (span, depth) = (parent.span.clone(), parent.depth);
        let later = self
            .contexts
            .iter()
            .skip(self.contexts.partition_point(|context| context.span.start <= span.start));
        later
            .take_while(move |context| context.span.start < span.end)
            .filter(move |context| context.depth == depth + 1)
    }

    /// The context that starts at this offset.
    pub fn context_at(&self, size_word: usize) -> Option<&Context> {
        self.contexts.get(
            self.contexts.binary_search_by_key(&size_word, |context| context.span.start).ok()?,
        )
    }
}
