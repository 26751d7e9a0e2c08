//! The walk over an image: its outer bundle, and each context inside another.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use ose_layout::Layout;

use super::checks::Checks;
use super::context::{Context, ContextPart};
use super::shape::{Head, Shape};
use super::{Image, ImageKind, roots, vm};
use crate::explain::Reporter;
use crate::limits::MAX_INPUT_LEN;
use crate::walk::{BUNDLE_HEADER_LEN, MARKER, Nesting, Span, Walker};
use crate::words::{Count, Hex, Quoted};
use crate::{Dialect, Report, Rule};

/// What a bundle is for, which decides what may lie in it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BundleRole {
    /// `/sx` and `/cx`.
    Roots,
    Registers,
    Anything,
}

/// The bundle whose elements are being read.
struct Parent<'p> {
    context: Option<&'p Context>,
    start: usize,
    holds: BundleRole,
    /// Contexts inside a stale one have its tags.
    tags: &'p [u8],
}

pub(super) struct Reader<'a, 'l> {
    image: Span<'a>,
    layout: &'l Layout,
    tags: String,
    wanted: Option<ImageKind>,
    kind: ImageKind,
    /// Validation needs only the contexts that the layout names.
    keeps_all: bool,
    contexts: Vec<Context>,
    taken: Vec<ContextPart>,
}

impl<'a, 'l> Reader<'a, 'l> {
    pub fn read(
        bytes: &'a [u8],
        layout: &'l Layout,
        wanted: Option<ImageKind>,
        keeps_all: bool,
    ) -> Image<'a> {
        let (image, tags) = (Span::new(bytes), layout.type_tags());
        let (contexts, taken) = (Vec::new(), Vec::new());
        let mut reader = Self {
            image,
            layout,
            tags,
            wanted,
            kind: ImageKind::Context,
            keeps_all,
            contexts,
            taken,
        };
        let mut report = Report::default();
        let is_readable = reader.outer_bundle(&mut report);

        let mut image = Image {
            bytes,
            kind: reader.kind,
            contexts: reader.contexts,
            report: Report::default(),
        };
        image.contexts.sort_by_key(|context| context.span.start);
        if is_readable {
            roots::check(&image, layout, wanted, &mut report);
        }
        if image.kind == ImageKind::Vm {
            vm::check(&image, layout, &mut report);
        }
        report.sort();
        Image { report, ..image }
    }

    fn outer_bundle(&mut self, report: &mut Report) -> bool {
        let (len, bundle) = (self.image.len(), self.image.after(4));
        if len > MAX_INPUT_LEN {
            Walker::new(Reporter::new(report, &String::new), Dialect::Ose).whole(self.image);
            return false;
        }
        if len < 4 + BUNDLE_HEADER_LEN || len % 4 != 0 {
            report.add(Rule::ImageSize, |finding| {
                let expected = "a size word and a bundle, in whole words";
                finding
                    .says(format!("an image is {expected}, and this has {}", Count(len, "byte")))
                    .values(expected, len)
                    .at(0, "")
            });
            return false;
        }
        if self.image.size() != Some(bundle.len()) {
            let (expected, found) = (bundle.len(), self.image.int().unwrap_or_default());
            report.add(Rule::ImageSize, |finding| {
                let message = format!("the size word is {found}, and {expected} bytes follow it");
                finding.says(message).values(expected, found).at(0, "size word")
            });
        }
        let parent =
            Parent { context: None, start: bundle.offset, holds: BundleRole::Roots, tags: &[] };
        self.bundle(bundle, &parent, report);
        bundle.bytes.starts_with(MARKER)
    }

    fn bundle(&mut self, mut rest: Span<'a>, parent: &Parent<'_>, report: &mut Report) {
        let path = || parent.context.map(Context::to_string).unwrap_or_default();
        let time = rest.after(MARKER.len()).first(8);
        let mut walker = Walker::new(Reporter::new(report, &path), Dialect::Ose);
        let depth = parent.context.map_or(0, |context| context.depth);
        let Some(nesting) = walker.bundle_header(&mut rest, Nesting::at(depth)) else { return };
        if time.bytes != [0; 8] {
            walker.visitor.report.add(Rule::ContextTimetag, |finding| {
                let finding = finding
                    .says(format!("the time tag is {}; libose writes zeros", Hex(time.bytes)));
                finding
                    .values(Hex(&[0; 8]), Hex(time.bytes))
                    .at(time.offset, crate::field_path::join(&path(), "time tag"))
            });
        }

        while let Some(element) = walker.next_element(&mut rest) {
            let head = Head::of(element).filter(|head| self.is_context(head, parent));
            if let Some(head) = head {
                self.context(element, head, parent, walker.visitor.report);
                continue;
            }
            if parent.holds != BundleRole::Anything {
                walker.visitor.report.add(Rule::ContextUnexpected, |finding| {
                    let found =
                        Quoted(element.bytes.split(|&byte| byte == 0).next().unwrap_or_default());
                    let finding = finding.says(format!(
                        "only the layout's contexts belong here, and this is {found}"
                    ));
                    finding.values("a context", found).at(element.offset, path())
                });
            }
            walker.packet(element, nesting);
        }
    }

    fn is_context(&self, head: &Head<'_>, parent: &Parent<'_>) -> bool {
        let has_context_tags =
            || head.tags.bytes == self.tags.as_bytes() || head.tags.bytes == parent.tags;
        match parent.holds {
            BundleRole::Roots => self.part_at(head.address, parent).is_some(),
            BundleRole::Registers => {
                has_context_tags() || self.part_at(head.address, parent).is_some()
            }
            // A message may have these tags by chance, but hardly a bundle in the same place too.
            BundleRole::Anything => {
                let to_bundle = self.layout.field_offset(0).unsigned_abs() as usize;
                head.tags.bytes == self.tags.as_bytes()
                    && head.arguments.after(to_bundle).bytes.starts_with(MARKER)
            }
        }
    }

    /// The part that the context at `address` plays, unless an earlier one has taken it.
    fn part_at(&self, address: [u8; 3], parent: &Parent<'_>) -> Option<ContextPart> {
        let part = match (parent.holds, &address) {
            (BundleRole::Roots, b"/sx") => Some(ContextPart::Status),
            (BundleRole::Roots, b"/cx") => Some(ContextPart::Working),
            (BundleRole::Registers, _) => vm::part_at(self.layout, &address),
            _ => None,
        };
        part.filter(|part| !self.taken.contains(part))
    }

    fn context(
        &mut self,
        element: Span<'a>,
        head: Head<'a>,
        parent: &Parent<'_>,
        report: &mut Report,
    ) {
        let has_its_tags = head.tags.bytes == self.tags.as_bytes();
        let mut shape = Shape::of(element, head, self.layout, has_its_tags);
        let bundle = shape.bundle_word.and_then(|word| {
            let mut space = element.after(word - element.offset);
            let size =
                space.take(4)?.size().filter(|&size| size >= BUNDLE_HEADER_LEN && size % 4 == 0)?;
            space.take(size).filter(|_| space.len() >= 4)
        });
        let part = self.part_at(head.address, parent);
        self.taken.extend(part.clone());
        let context = Context {
            address: head.address,
            part,
            depth: parent.context.map_or(0, |parent| parent.depth) + 1,
            span: element.offset - 4..element.end(),
            slots: core::mem::take(&mut shape.slots),
            bundle_start: shape.bundle_word.map(|word| word + 4),
            bundle: bundle.map(|bundle| bundle.offset..bundle.end()),
        };

        let is_stale = !has_its_tags
            || context.bundle_start != Some(context.span.start + self.layout.bundle_offset());
        let mut checks =
            Checks { image: self.image, layout: self.layout, context: &context, report, is_stale };
        checks.tags(head, &self.tags);
        checks.cache(head.arguments.offset);
        checks.fixed_fields(&shape);
        checks.offsets(parent.start);
        checks.space();

        if let Some(bundle) = bundle {
            let is_vm = context.is(&ContextPart::Working)
                && (self.wanted == Some(ImageKind::Vm) || vm::is_vm(bundle, self.layout));
            if is_vm {
                self.kind = ImageKind::Vm;
            }
            let holds = if is_vm { BundleRole::Registers } else { BundleRole::Anything };
            self.bundle(
                bundle,
                &Parent {
                    context: Some(&context),
                    start: bundle.offset,
                    holds,
                    tags: head.tags.bytes,
                },
                report,
            );
        }
        if self.keeps_all || context.part.is_some() {
            self.contexts.push(context);
        }
    }
}
