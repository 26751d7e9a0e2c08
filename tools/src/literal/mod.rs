//! Bytes as a C or Rust array that can be read in a code review.
//!
//! Comments and layout may change freely. Other code needs a grammar in `read` that still takes the
//! old.

mod c;
mod c_text;
mod mark;
mod name;
pub(crate) mod one_line;
mod pieces;
pub(crate) mod read;
mod rust;

use std::collections::BTreeMap;
use std::path::Path;

use ose_c::{Basis, Value};
use ose_input::Form;
use ose_layout::Layout;
use ose_layout::claims::{Claim, Scope};
use ose_validate::image::{ContextPart, Image, ImageKind};
use ose_validate::print::{Region, packet_regions};

pub(crate) use self::mark::Provenance;
pub(crate) use self::name::Name;
pub(crate) use self::read::Contents;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Bin,
    C,
    Rust,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match Form::of(path)? {
            Form::Raw => Some(Self::Bin),
            Form::C => Some(Self::C),
            Form::Rust => Some(Self::Rust),
            _ => None,
        }
    }
}

pub(crate) struct Literal<'a> {
    pub name: &'a Name,
    pub bytes: &'a [u8],
    /// `None` for a packet.
    pub image: Option<(&'a Image<'a>, &'a Layout)>,
}

/// A named size or offset. The name is in lower case, and lacks the literal's own.
struct NamedNumber {
    name: String,
    value: usize,
}

impl<'a> Literal<'a> {
    pub fn of_image(name: &'a Name, image: &'a Image<'a>, layout: &'a Layout) -> Self {
        Self { name, bytes: image.bytes, image: Some((image, layout)) }
    }

    pub fn render(&self, format: Format) -> Vec<u8> {
        match format {
            Format::Bin => self.bytes.to_vec(),
            Format::C => c::Header(self).to_string().into_bytes(),
            Format::Rust => rust::Items(self).to_string().into_bytes(),
        }
    }

    /// The constants that this literal's file must have. They are fixed by the format's
    /// version: one more would make every stored literal stale.
    pub fn expected_constants(&self, format: Format) -> BTreeMap<String, Value> {
        let number = |name, value: usize| (name, Value::Int(value as i64));
        let constants = self.constants().into_iter();
        match format {
            Format::Bin => BTreeMap::new(),
            Format::Rust => constants
                .map(|NamedNumber { name, value }| number(name.to_uppercase(), value))
                .collect(),
            Format::C => constants
                .map(|NamedNumber { name, value }| number(format!("{}_{name}", self.name), value))
                .collect(),
        }
    }

    /// The array's name in `format`.
    pub fn symbol(&self, format: Format) -> String {
        if format == Format::Rust {
            self.name.as_str().to_uppercase()
        } else {
            self.name.to_string()
        }
    }

    /// The names are those of libose's test macros.
    fn constants(&self) -> Vec<NamedNumber> {
        let Some((image, _)) = self.image else { return Vec::new() };
        let mut constants = vec![NamedNumber {
            name: "main_bundle_size".into(),
            value: self.bytes.len().saturating_sub(4),
        }];
        for context in &image.contexts {
            let (Some(part), Some(start)) = (&context.part, context.bundle_start) else { continue };
            let name = match part {
                ContextPart::Status => "status",
                ContextPart::Working => "context",
                ContextPart::Table => "cache",
                ContextPart::Register(name) => name.as_str(),
            };
            for (field, value) in [("size", start - 4), ("id", start)] {
                constants.push(NamedNumber {
                    name: format!("{}_message_workingbundle_{field}_offset", name.to_lowercase()),
                    value,
                });
            }
        }
        constants
    }

    /// The constants that the C literal tests, so that it stops compiling when one changes.
    pub fn guard(&self) -> Vec<Claim> {
        self.claims().into_iter().filter(|claim| claim.basis != Basis::Unknown).collect()
    }

    /// The constants that the image depends on, if it was made from headers.
    pub fn claims(&self) -> Vec<Claim> {
        let Some((image, layout)) = self.image.filter(|(_, layout)| layout.is_from_headers())
        else {
            return Vec::new();
        };
        let scope = if image.kind == ImageKind::Vm { Scope::Vm } else { Scope::Context };
        layout.claims().into_iter().filter(|claim| claim.scope <= scope).collect()
    }

    fn mark(&self) -> Provenance {
        Provenance::current(self.image.is_some())
    }

    fn description(&self) -> String {
        let what = match self.image {
            Some((image, layout)) => format!("A {} {} image", layout.name(), image.kind),
            None => "An OSC packet".into(),
        };
        format!("{what} of {} bytes.", self.bytes.len())
    }

    /// Gives `sink` regions that cover the bytes exactly, in order.
    pub fn regions(&self, sink: &mut dyn FnMut(Region<'_>)) {
        match self.image {
            Some((image, _)) => image.regions(sink),
            None => packet_regions(self.bytes, sink),
        }
    }

    fn try_for_each_region(
        &self,
        mut write: impl FnMut(&Region<'_>) -> std::fmt::Result,
    ) -> std::fmt::Result {
        let mut result = Ok(());
        self.regions(&mut |region| result = result.and_then(|()| write(&region)));
        result
    }
}
