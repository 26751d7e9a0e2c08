use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use ose_c::Identifier;
use ose_layout::declaration::Role;

/// Where the parts of one context lie in its image.
#[derive(Clone, Debug)]
pub struct Context {
    /// Without its NUL.
    pub address: [u8; 3],
    /// `None` if it is not one of the layout's.
    pub part: Option<ContextPart>,
    /// 1 for `/sx` and `/cx`.
    pub depth: usize,
    /// The whole element, from its size word.
    pub span: Range<usize>,
    /// The fields before the bundle's size word.
    pub(super) slots: Vec<Slot>,
    /// The `#` of the bundle, if there is one.
    pub bundle_start: Option<usize>,
    /// `None` also if the bundle's size word is impossible.
    pub bundle: Option<Range<usize>>,
}

/// A context that the layout calls for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ContextPart {
    /// `/sx`.
    Status,
    /// `/cx`.
    Working,
    /// A VM's table of its registers.
    Table,
    /// The register of this name.
    Register(Identifier),
}

#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub name: String,
    pub role: Role,
    pub offset: usize,
    /// An int's value or a blob's length word.
    pub value: i32,
    /// A blob's data, which need not be as long as its length word says.
    pub data: Option<Range<usize>>,
}

impl Context {
    /// Whether it plays `part`.
    pub fn is(&self, part: &ContextPart) -> bool {
        self.part.as_ref() == Some(part)
    }

    /// Where its status word lies, if its layout has one.
    pub fn status_offset(&self) -> Option<usize> {
        self.slot(Role::Status).map(|slot| slot.offset)
    }

    pub(super) fn slot(&self, role: Role) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.role == role)
    }

    /// The bytes that the bundle and the free space share.
    pub fn room(&self) -> Option<usize> {
        self.span.end.checked_sub(self.bundle_start? + 4)
    }

    /// The free space, after its length word.
    pub fn free(&self) -> Option<Range<usize>> {
        Some(self.bundle.as_ref()?.end + 4..self.span.end)
    }
}

/// `context /cx`, `context /_s (stack)`.
impl fmt::Display for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "context {}", self.address.escape_ascii())?;
        match &self.part {
            Some(ContextPart::Status | ContextPart::Working) | None => Ok(()),
            Some(ContextPart::Table) => f.write_str(" (register table)"),
            Some(ContextPart::Register(name)) => write!(f, " ({name})"),
        }
    }
}
