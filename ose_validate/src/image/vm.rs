//! The rules for a VM: its registers and the table that leads to them.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use ose_layout::Layout;
use ose_layout::declaration::Register;

use super::checks::source;
use super::{Context, ContextPart, Image};
use crate::walk::{BUNDLE_HEADER_LEN, Field, FieldKind, MARKER, Span, Visitor, Walker, elements};
use crate::words::{Count, Quoted};
use crate::{Dialect, Report, Rule};

pub(super) fn part_at(layout: &Layout, address: &[u8]) -> Option<ContextPart> {
    let declaration = layout.declaration();
    if declaration.vm.table.address.as_str().as_bytes() == address {
        return Some(ContextPart::Table);
    }
    declaration
        .registers()
        .find(|register| register.address.as_str().as_bytes() == address)
        .map(part_of)
}

fn part_of(register: &Register) -> ContextPart {
    ContextPart::Register(register.name.clone())
}

pub(super) fn address_of(element: Span<'_>) -> Option<&[u8]> {
    element.bytes.first_chunk::<4>()?.strip_suffix(&[0])
}

/// Whether `/cx`'s bundle starts as a VM's does. Two registers are enough, so that a VM whose table
/// is damaged is still checked as one.
pub(super) fn is_vm(bundle: Span<'_>, layout: &Layout) -> bool {
    // A plain message may have a register's address, but hardly a context's many tags and a bundle too.
    let is_context = |element: &Span<'_>| {
        let tags =
            element.after(5).bytes.split(|tag| !b"bi".contains(tag)).next().unwrap_or_default();
        tags.len() > 4
            && tags.ends_with(b"b")
            && element.bytes.windows(MARKER.len()).any(|window| window == MARKER)
    };
    let parts = elements(bundle)
        .take(3)
        .map(|element| part_at(layout, address_of(Some(element).filter(is_context)?)?));
    matches!(
        parts.collect::<Vec<_>>()[..],
        [Some(ContextPart::Table), ..] | [_, Some(ContextPart::Table), ..] | [_, Some(_), Some(_)]
    )
}

pub(super) fn check(image: &Image<'_>, layout: &Layout, report: &mut Report) {
    let Some(parent) = image.part(&ContextPart::Working).and_then(|working| working.bundle.clone())
    else {
        return;
    };
    let parent = Span::new(image.bytes).first(parent.end).after(parent.start);
    let mut vm = VmCheck { image, layout, parent, report };
    vm.order();
    for register in layout.declaration().registers() {
        vm.size(register);
    }
    if let Some(table) = image.part(&ContextPart::Table) {
        vm.table(table);
    }
}

struct VmCheck<'v> {
    image: &'v Image<'v>,
    layout: &'v Layout,
    /// The bundle of `/cx`.
    parent: Span<'v>,
    report: &'v mut Report,
}

impl<'v> VmCheck<'v> {
    fn order(&mut self) {
        let declaration = self.layout.declaration();
        let registers =
            declaration.registers().map(|register| (part_of(register), &register.address));
        let mut next = self.parent.offset + BUNDLE_HEADER_LEN;
        let mut all_found = true;
        for (part, address) in
            core::iter::once((ContextPart::Table, &declaration.vm.table.address)).chain(registers)
        {
            let context = self.image.part(&part);
            let title = if let ContextPart::Register(name) = &part {
                name.as_str()
            } else {
                "register table"
            };
            let problem = match context {
                None => Some("is missing"),
                Some(context) if context.span.start != next && all_found => {
                    Some("is not in its place")
                }
                Some(_) => None,
            };
            if let Some(problem) = problem {
                all_found = false;
                self.report.add(Rule::ContextMissing, |finding| {
                    let finding = finding.says(format!("the VM's {title}, {address}, {problem}"));
                    finding.values(address, "another element or none").at(next, "context /cx")
                });
            }
            next = context.map_or(next, |context| context.span.end);
        }
    }

    fn size(&mut self, register: &Register) {
        let (Some(context), Some(fixed)) = (self.image.part(&part_of(register)), register.size)
        else {
            return;
        };
        let Some(size) = context.room().and_then(|room| room.checked_sub(BUNDLE_HEADER_LEN)) else {
            return;
        };
        if size != fixed {
            self.report.add(Rule::VmRegisterSize, |finding| {
                let source = source(self.layout, &register.size_macro, fixed);
                let finding =
                    finding.says(format!("{} has {size} bytes of space; {source}", register.name));
                finding.values(fixed, size).at(context.span.start, context.to_string())
            });
        }
    }

    fn table(&mut self, context: &Context) {
        let Some(slots) = self.slots(context) else { return };
        let declaration = self.layout.declaration();
        let mut numbered = (0..)
            .map_while(|index| Some((index, slots.after(4 * index).int()?)))
            .skip(declaration.vm.table.leading.len());
        let mut add = |index: usize, message, expected: &dyn ToString, found: i32| {
            self.report.add(Rule::VmRegisterTable, |finding| {
                finding
                    .says(message)
                    .values(expected.to_string(), found)
                    .at(slots.offset + 4 * index, format!("{context}, slot {index}"))
            });
        };

        for (register, (index, found)) in declaration.registers().zip(&mut numbered) {
            let Some(bundle) =
                self.image.part(&part_of(register)).and_then(|context| context.bundle_start)
            else {
                continue;
            };
            let expected = bundle - self.parent.offset;
            if usize::try_from(found) != Ok(expected) {
                add(
                    index,
                    format!(
                        "the table has {found} for {}, whose parent offset is {expected}",
                        register.name
                    ),
                    &expected,
                    found,
                );
            }
        }

        // The next slot is the host's, unless it leads to a register that this layout lacks.
        let Some((index, found)) = numbered.next() else { return };
        let size_word = usize::try_from(found).ok().and_then(|found| {
            (self.parent.offset + found).checked_sub(self.layout.bundle_offset())
        });
        let element = elements(self.parent).find(|element| Some(element.offset - 4) == size_word);
        let mut absent = declaration.vm.registers.iter().filter(|register| !register.present);
        if let Some(register) = absent.find(|register| {
            element.and_then(address_of) == Some(register.address.as_str().as_bytes())
        }) {
            let why = source(self.layout, &register.address_macro, "undefined");
            add(
                index,
                format!(
                    "the VM has the register {} ({}), but {why}",
                    register.name, register.address
                ),
                &"no register",
                found,
            );
        }
    }

    /// The table's ints, if it is one message of just those and has no free space.
    fn slots(&mut self, context: &Context) -> Option<Span<'v>> {
        let range = context.bundle.clone()?;
        let bundle = Span::new(self.image.bytes).first(range.end).after(range.start);
        let mut walker = Walker::new(TableMessage::default(), Dialect::Ose);
        walker.message(elements(bundle).next().unwrap_or_default(), 0);
        let TableMessage { address, tags, ints } = walker.visitor;

        let declared = &self.layout.declaration().vm.table;
        let (count, free) = (elements(bundle).count(), context.free()?.len());
        let (message, expected, found) = if count != 1 {
            (
                format!("the table holds {}, not one message", Count(count, "element")),
                "1".into(),
                count.to_string(),
            )
        } else if !address.is_empty() {
            (
                format!(
                    "the table's message has the address {}, not an empty one",
                    Quoted(address)
                ),
                "\"\"".into(),
                Quoted(address).to_string(),
            )
        } else if ints + 1 != tags.len() {
            (
                format!("the table's type tags are {}, not all ints", Quoted(tags)),
                "only ints".into(),
                Quoted(tags).to_string(),
            )
        } else if ints != declared.slots {
            let source = source(self.layout, &declared.slots_macro, declared.slots);
            (
                format!("the table has {}; {source}", Count(ints, "slot")),
                declared.slots.to_string(),
                ints.to_string(),
            )
        } else if free != 0 {
            (
                format!("the table has {free} bytes of free space, and must be exactly full"),
                "0".into(),
                free.to_string(),
            )
        } else {
            return Some(bundle.after(bundle.len() - 4 * ints));
        };
        self.report.add(Rule::VmRegisterTable, |finding| {
            finding.says(message).values(expected, found).at(bundle.offset, context.to_string())
        });
        None
    }
}

#[derive(Default)]
struct TableMessage<'a> {
    address: &'a [u8],
    tags: &'a [u8],
    ints: usize,
}

impl<'a> Visitor<'a> for TableMessage<'a> {
    fn field(&mut self, Field { span, kind }: Field<'a>) {
        match kind {
            FieldKind::Address => self.address = span.bytes,
            FieldKind::TypeTags => self.tags = span.bytes,
            FieldKind::Argument(b'i') => self.ints += 1,
            _ => {}
        }
    }
}
