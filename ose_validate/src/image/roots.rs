//! The rules for the two contexts that every image has.

use alloc::format;
use alloc::string::ToString;

use ose_layout::Layout;

use super::checks::source;
use super::{ContextPart, Image, ImageKind};
use crate::walk::BUNDLE_HEADER_LEN;
use crate::{Report, Rule};

pub(super) fn check(
    image: &Image<'_>,
    layout: &Layout,
    wanted: Option<ImageKind>,
    report: &mut Report,
) {
    let first = 4 + BUNDLE_HEADER_LEN;
    let (status, working) = (image.part(&ContextPart::Status), image.part(&ContextPart::Working));
    for (address, context) in [("/sx", status), ("/cx", working)] {
        if context.is_none() {
            report.add(Rule::ContextMissing, |finding| {
                finding
                    .says(format!("the image has no context {address}"))
                    .values(address, "nothing")
                    .at(first, "")
            });
        }
    }
    if let Some((status, working)) =
        status.zip(working).filter(|(status, working)| working.span.start < status.span.start)
    {
        report.add(Rule::ContextMissing, |finding| {
            finding
                .says("/sx must come before /cx")
                .values("/sx", "/cx")
                .at(working.span.start, status.to_string())
        });
    }

    let declared = &layout.declaration().context;
    let size = status.and_then(|status| status.room()?.checked_sub(BUNDLE_HEADER_LEN));
    if let Some((status, size)) = status.zip(size).filter(|&(_, size)| size != declared.status_size)
    {
        report.add(Rule::ContextStatusSize, |finding| {
            let source = source(layout, &declared.status_size_macro, declared.status_size);
            let finding = finding.says(format!("/sx has {size} bytes of space; {source}"));
            finding.values(declared.status_size, size).at(status.span.start, status.to_string())
        });
    }
    if let Some(working) =
        working.filter(|_| wanted == Some(ImageKind::Context) && image.kind == ImageKind::Vm)
    {
        report.add(Rule::ContextUnexpected, |finding| {
            finding
                .says("this is a VM, and a context is called for")
                .values("a context", "a VM")
                .at(working.span.start, working.to_string())
        });
    }
}
