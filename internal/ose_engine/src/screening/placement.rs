use ose_ctosc::{Bundle, ImageBuilder, Message};
use ose_layout::Layout;
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Problem};
use crate::limits::GUARD_LEN;
use crate::place::Place;
use crate::subject::Subject;

const STACK_REGISTER: &str = "stack";

/// Where a generated stack is put.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Placement {
    /// In the working bundle of a new context.
    Context,
    /// In a new VM, in the register with this index.
    Vm(usize),
    /// In a new VM whose table puts every register far outside the image.
    VmWithFalseTable,
}

impl Placement {
    /// The register `stack` of a VM, or else its first.
    pub fn vm(layout: &Layout) -> Self {
        Self::Vm(layout.registers().position(|name| name == STACK_REGISTER).unwrap_or(0))
    }

    /// A new image, with `space` bytes free in the context or in each register.
    pub fn new_subject(self, layout: &Layout, space: Option<usize>) -> Result<Subject, Failure> {
        let builder = match self {
            Self::Context => {
                space.into_iter().fold(ImageBuilder::context(layout), ImageBuilder::free_space)
            }
            Self::Vm(_) | Self::VmWithFalseTable => {
                space.into_iter().fold(ImageBuilder::vm(layout), ImageBuilder::register_size)
            }
        };
        let failed = |error: ose_ctosc::Error| Problem::new(error.to_string());
        let mut subject = Subject::image(builder.build().map_err(failed)?, layout);
        if self == Self::VmWithFalseTable {
            let table = &layout.declaration().vm.table;
            let slots =
                Message::new("").args(std::iter::repeat_n(GUARD_LEN as i32 / 2, table.slots));
            let slots = Bundle::new().element(slots).encode().map_err(failed)?;
            subject.give(&Place::Context(table.address.as_str().into()), &slots)?;
        }
        Ok(subject)
    }

    /// The place of the stack, and then those of a VM's other registers.
    pub fn places(self, layout: &Layout) -> Vec<Place> {
        let stack = self.stack(layout);
        let others = self
            .may_change(layout)
            .into_iter()
            .filter(|place| *place != stack && *place != Place::Status);
        [stack.clone()].into_iter().chain(others).collect()
    }

    fn stack(self, layout: &Layout) -> Place {
        match self {
            Self::Context => Place::WorkingBundle,
            Self::VmWithFalseTable => Self::vm(layout).stack(layout),
            Self::Vm(index) => {
                Place::Register(layout.registers().nth(index).unwrap_or(STACK_REGISTER).into())
            }
        }
    }

    /// What is the function's own.
    pub fn may_change(self, layout: &Layout) -> Vec<Place> {
        let own = match self {
            Self::Context => vec![Place::WorkingBundle],
            Self::Vm(_) | Self::VmWithFalseTable => {
                layout.registers().map(|name| Place::Register(name.into())).collect()
            }
        };
        own.into_iter().chain([Place::Status]).collect()
    }
}
