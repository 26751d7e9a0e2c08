//! The parts of a call's memory that a test can speak of.

use std::fmt;

use ose_layout::Layout;
use ose_validate::image::{Context, ContextPart, Image, ImageKind};

/// What a test gives, expects something of, or lets change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Place {
    /// The bundle of `/cx`, or a bare one.
    WorkingBundle,
    /// The status word of `/cx`.
    Status,
    /// The VM's register of this name.
    Register(String),
    /// The context with this address.
    Context(String),
    /// The bytes of `given packet`.
    Packet,
}

impl Place {
    /// The place that a Rust test means by `name`, or a case by the same in quotes.
    pub fn named(name: &str) -> Self {
        match name {
            "bundle" => Self::WorkingBundle,
            "status" => Self::Status,
            _ if name.starts_with('/') => Self::Context(name.into()),
            _ => Self::Register(name.into()),
        }
    }

    pub fn of(context: &Context) -> Self {
        match &context.part {
            Some(ContextPart::Working) => Self::WorkingBundle,
            Some(ContextPart::Register(register)) => Self::Register(register.to_string()),
            Some(ContextPart::Status | ContextPart::Table) | None => {
                Self::Context(context.address.escape_ascii().to_string())
            }
        }
    }

    /// The context that it is, or that it lies in.
    pub(crate) fn find<'i>(
        &self,
        image: &'i Image<'_>,
        layout: &Layout,
    ) -> Result<&'i Context, NoSuchPlace> {
        let name = match self {
            Self::WorkingBundle | Self::Status => {
                return image.part(&ContextPart::Working).ok_or(NoSuchPlace::Unreadable);
            }
            Self::Packet => return Err(NoSuchPlace::Packet),
            Self::Register(name) | Self::Context(name) => name,
        };
        // An address need not start with a slash, so any name may be one.
        let is_it = |context: &&Context| {
            context.address == name.as_bytes() || Self::of(context).name() == name
        };
        image.contexts.iter().find(is_it).ok_or_else(|| match image.kind {
            ImageKind::Vm => NoSuchPlace::Register { name: name.clone(), known: registers(layout) },
            ImageKind::Context => NoSuchPlace::NotAVm { name: name.clone() },
        })
    }

    /// As [`named`](Self::named) takes it.
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::WorkingBundle => "bundle",
            Self::Status => "status",
            Self::Packet => "packet",
            Self::Register(name) | Self::Context(name) => name,
        }
    }
}

/// As a case file has it.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Context(address) => write!(f, "{address:?}"),
            _ => f.write_str(self.name()),
        }
    }
}

/// Why an image does not have a place.
#[derive(Debug)]
pub(crate) enum NoSuchPlace {
    Unreadable,
    Packet,
    Register { name: String, known: String },
    NotAVm { name: String },
}

impl fmt::Display for NoSuchPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable => f.write_str("the image has no readable context /cx"),
            Self::Packet => f.write_str("the packet is no part of the image"),
            Self::Register { name, known } => {
                write!(f, "the VM has no register {name:?}; it should have {known}")
            }
            Self::NotAVm { name } => {
                write!(f, "there is no register {name:?}: the image is a context, not a VM")
            }
        }
    }
}

impl From<NoSuchPlace> for String {
    fn from(error: NoSuchPlace) -> Self {
        error.to_string()
    }
}

pub(crate) fn registers(layout: &Layout) -> String {
    layout.registers().collect::<Vec<_>>().join(", ")
}
