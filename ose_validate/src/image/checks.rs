//! The rules for one context's own fields.

use alloc::format;
use alloc::string::{String, ToString};
use core::ops::Range;

use ose_c::Identifier;
use ose_layout::Layout;
use ose_layout::declaration::{Field, Role};

use super::context::{Context, ContextPart, Slot};
use super::shape::{Head, Shape};
use crate::report::Sharing;
use crate::walk::{BUNDLE_HEADER_LEN, Span};
use crate::words::{Count, Hex, Quoted};
use crate::{Finding, Report, Rule};

pub(super) struct Checks<'c> {
    pub image: Span<'c>,
    pub layout: &'c Layout,
    pub context: &'c Context,
    pub report: &'c mut Report,
    /// It was written for another layout, so every context is off in the same ways.
    pub is_stale: bool,
}

impl Checks<'_> {
    fn add(
        &mut self,
        rule: Rule,
        offset: usize,
        field: &str,
        fill: impl FnOnce(Finding) -> Finding,
    ) {
        let context = self.context;
        let sharing = match context.part {
            _ if !self.is_stale => Sharing::Own,
            Some(ContextPart::Working) => Sharing::SharedAndTelling,
            _ => Sharing::Shared,
        };
        self.report.add(rule, |finding| Finding {
            sharing,
            ..fill(finding).at(offset, format!("{context}, {field}"))
        });
    }

    pub fn tags(&mut self, head: Head<'_>, declared: &str) {
        let name = self.layout.name();
        if head.tags.bytes != declared.as_bytes() {
            let (expected, found) = (Quoted(declared.as_bytes()), Quoted(head.tags.bytes));
            self.add(Rule::ContextTypetags, head.tags.offset, "type tags", |finding| {
                finding
                    .says(format!("the type tags are {found}; {name} declares {expected}"))
                    .values(expected, found)
            });
        }
        if first_non_zero(head.padding.bytes).is_some() {
            let padding = head.padding.after(1);
            self.add(Rule::Padding, padding.offset, "type tags, padding", |finding| {
                finding
                    .says(format!("padding must be zero, and this is {}", Hex(padding.bytes)))
                    .values("zeros", Hex(padding.bytes))
            });
        }
    }

    pub fn cache(&mut self, arguments: usize) {
        let (layout, context) = (self.layout, self.context);
        let declared =
            layout.fields().iter().enumerate().find(|(_, field)| field.role == Role::Cache);
        let found = context.slot(Role::Cache);
        if declared.map(|(_, field)| field.size as i64) == found.map(|slot| slot.value.into()) {
            return;
        }
        self.add(
            Rule::ContextCacheLength,
            found.map_or(arguments, |slot| slot.offset),
            "cache",
            |finding| {
                let has = found.map_or("there is no cache blob".into(), |slot| {
                    format!("the cache blob's length is {}", slot.value)
                });
                let found = found.map_or("no cache".into(), |slot| slot.value.to_string());
                let Some((index, field)) = declared else {
                    return finding
                        .says(format!("{has}; {} has no cache", layout.name()))
                        .values("no cache", found);
                };
                let finding = finding
                    .says(format!("{has}; {}", source(layout, &field.size_macro, field.size)));
                Finding {
                    note: cache_before_image(layout, context, index, field),
                    ..finding.values(field.size, found)
                }
            },
        );
    }

    /// The fields that always hold what they held when new, and the lengths of the other blobs.
    pub fn fixed_fields(&mut self, shape: &Shape) {
        let (layout, context) = (self.layout, self.context);
        for (field, slot) in
            layout.fields().iter().zip(&context.slots).filter(|_| shape.is_declared)
        {
            let (what, expected) = match (field.role, &slot.data) {
                (Role::Constant | Role::Scratch, Some(_)) => ("length", field.size as i64),
                (Role::Constant, None) => ("value", field.value.into()),
                _ => continue,
            };
            let Slot { offset, value, ref data, .. } = *slot;
            if expected != i64::from(value) {
                self.add(Rule::ContextField, offset, &field.name, |finding| {
                    let source = source(layout, &field.size_macro, expected);
                    finding
                        .says(format!("the {what} of \"{}\" is {value}; {source}", field.name))
                        .values(expected, value)
                });
            } else if let Some(data) = data.clone().filter(|_| field.role == Role::Constant) {
                self.zeros(Rule::ContextField, data, &field.name);
            }
        }
    }

    pub fn offsets(&mut self, parent_bundle: usize) {
        let (layout, context) = (self.layout, self.context);
        let declared = layout.bundle_offset();
        let source = || source(layout, &layout.declaration().context.bundle_offset_macro, declared);
        let Range { start, end } = context.span;

        match context.bundle_start.map(|bundle| bundle - start) {
            Some(found) if found == declared => {}
            Some(found) => {
                self.add(Rule::ContextBundleOffset, start + found, "bundle", |finding| {
                    finding
                        .says(format!("the bundle offset is {found}; {}", source()))
                        .values(declared, found)
                })
            }
            None => self.add(Rule::ContextBundleOffset, start, "bundle", |finding| {
                finding
                    .says(format!("the context holds no bundle; {}", source()))
                    .values(declared, "no bundle")
            }),
        }

        let expected = (start + declared - parent_bundle) as i64;
        if let Some(slot) =
            context.slot(Role::ParentOffset).filter(|slot| expected != i64::from(slot.value))
        {
            self.add(Rule::ContextParentOffset, slot.offset, &slot.name, |finding| {
                let message = format!(
                    "the parent offset is {}; in {} it is {expected} here",
                    slot.value,
                    layout.name()
                );
                finding.says(message).values(expected, slot.value)
            });
        }

        let size = (end - start - 4) as i64;
        let expected = size - declared as i64;
        if let Some(slot) =
            context.slot(Role::TotalSize).filter(|slot| expected != i64::from(slot.value))
        {
            self.add(Rule::ContextTotalSize, slot.offset, &slot.name, |finding| {
                let sum = format!(
                    "the size word ({size}) less the bundle offset ({declared}) is {expected}"
                );
                finding
                    .says(format!("the total size is {}; {sum}", slot.value))
                    .values(expected, slot.value)
            });
        }
    }

    /// The border between the bundle and the free space, and the free space.
    pub fn space(&mut self) {
        let context = self.context;
        let (Some(start), Some(room)) = (context.bundle_start, context.room()) else { return };
        self.is_stale = false;
        let Some(free) = context.free() else {
            let size = self.image.after(start - 4).int().unwrap_or_default();
            return self.add(Rule::ContextBundleSize, start - 4, "bundle size", |finding| {
                let expected = format!("a multiple of 4 from {BUNDLE_HEADER_LEN} to {room}");
                finding
                    .says(format!(
                        "the bundle's size is {size}; in this context it must be {expected}"
                    ))
                    .values(expected, size)
            });
        };

        let word = self.image.after(free.start - 4);
        if word.size() != Some(free.len()) {
            let (expected, found) = (free.len(), word.int().unwrap_or_default());
            self.add(Rule::ContextFreeLength, word.offset, "free length", |finding| {
                let sum =
                    format!("a bundle of {} leaves {expected}", Count(room - expected, "byte"));
                finding.says(format!("the free length is {found}; {sum}")).values(expected, found)
            });
        }
        self.zeros(Rule::ContextFreeDirty, free, "free space");
    }

    fn zeros(&mut self, rule: Rule, range: Range<usize>, field: &str) {
        let span = self.image.first(range.end).after(range.start);
        let Some(index) = first_non_zero(span.bytes) else { return };
        self.add(rule, span.offset + index, field, |finding| {
            let dirt = span.after(index).bytes;
            let len = dirt.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
            let (found, count) = (
                Hex(dirt.get(..len).unwrap_or_default()),
                dirt.iter().filter(|&&byte| byte != 0).count(),
            );
            let finding = finding
                .says(format!(
                    "the {field} must be zero, and has {}, from byte {index}: {found}",
                    Count(count, "dirty byte")
                ))
                .values("zeros", found);
            match rule {
                Rule::ContextFreeDirty => finding.note(
                    "libose's pushes leave padding unwritten, so this corrupts a later message",
                ),
                _ => finding,
            }
        });
    }
}

/// Who says that the value is `value`.
pub(super) fn source(
    layout: &Layout,
    name: &Option<Identifier>,
    value: impl core::fmt::Display,
) -> String {
    match name {
        Some(name) => format!("{name} is {value}"),
        None => format!("{} declares {value}", layout.name()),
    }
}

/// What the library would do to a stale image through the pointer that it is given.
fn cache_before_image(
    layout: &Layout,
    context: &Context,
    index: usize,
    field: &Field,
) -> Option<String> {
    let bundle = context.bundle_start.filter(|_| context.is(&ContextPart::Working))?;
    let offset = layout.field_offset(index);
    let before = Some(-offset - bundle as i64).filter(|&before| before > 0)?;
    let name = field.offset_macro.as_ref().map_or("the cache's offset", Identifier::as_str);
    Some(format!(
        "/cx's bundle is at {bundle}, so {name} ({offset}) points {before} bytes before the image"
    ))
}

/// Comparing slices is `memcmp`, which is far faster than a loop over bytes.
fn first_non_zero(bytes: &[u8]) -> Option<usize> {
    static ZEROS: [u8; 4096] = [0; 4096];
    let clean =
        bytes.chunks(ZEROS.len()).position(|chunk| !ZEROS.starts_with(chunk))? * ZEROS.len();
    bytes.iter().skip(clean).position(|&byte| byte != 0).map(|index| clean + index)
}
