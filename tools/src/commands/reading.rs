//! What `validate`, `show` and `diff` share: an input's bytes, and what kind of thing they are.

use std::path::Path;

use anyhow::{Result, ensure};
use ose_layout::Layout;
use ose_validate::Rule;
use ose_validate::internal::{is_image, layout_of};

use crate::files::label;
use crate::input::{self, Form};
use crate::project::{LayoutChoice, LayoutOptions};

#[derive(clap::Args)]
pub(super) struct Packets {
    /// The input's form [default: by its extension]
    #[arg(long, value_name = "FORM", ignore_case = true)]
    pub from: Option<Form>,
    /// Leave out the first N bytes, such as network headers; offsets count from there
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub skip: usize,
    /// Which packets are well-formed; images are always `ose`
    #[arg(long, default_value = "osc", ignore_case = true)]
    pub dialect: Dialect,
    /// How the input is cut into packets; `none` reads even an image as one packet
    #[arg(long, ignore_case = true)]
    pub framing: Option<Framing>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Dialect {
    /// OSC 1.0, with the tags of 1.1 and the common optional ones
    Osc,
    /// Also any address, and libose's tags
    Ose,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Framing {
    /// One packet, as in a UDP datagram
    None,
    /// Each packet after its size, as on TCP
    Size,
    /// SLIP, as on a serial line
    Slip,
}

pub(super) struct Reader {
    pub choice: LayoutChoice,
    named: Option<Layout>,
}

pub(super) enum Shape {
    Packet,
    Stream(ose_validate::Framing),
    Image {
        layout: Layout,
        is_guessed: bool,
    },
    /// Plainly an image, but with type tags that no built-in layout has.
    StrangeImage,
}

impl Reader {
    pub fn new(layout: &LayoutOptions, allowed: &[Rule]) -> Result<Self> {
        let choice = LayoutChoice::outside_project(layout)?.allowing(allowed);
        Ok(Self { named: choice.is_named().then(|| choice.layout()).transpose()?, choice })
    }

    /// The input's bytes, without the first `skip`.
    pub fn bytes(&self, path: &Path, form: Option<Form>, skip: usize) -> Result<Vec<u8>> {
        let mut bytes = input::read(path, form, &self.choice.c_flags)?;
        let len = bytes.len();
        ensure!(skip <= len, "cannot skip {skip} bytes of {}, which has {len}", label(path));
        bytes.drain(..skip);
        Ok(bytes)
    }

    pub fn shape(&self, bytes: &[u8], framing: Option<Framing>) -> Shape {
        match (framing, &self.named) {
            (Some(Framing::None), _) => Shape::Packet,
            (Some(Framing::Size), _) => Shape::Stream(ose_validate::Framing::Size),
            (Some(Framing::Slip), _) => Shape::Stream(ose_validate::Framing::Slip),
            (None, Some(layout)) => Shape::Image { layout: layout.clone(), is_guessed: false },
            (None, None) if is_image(bytes) => layout_of(bytes)
                .map_or(Shape::StrangeImage, |layout| Shape::Image { layout, is_guessed: true }),
            (None, None) => Shape::Packet,
        }
    }
}

/// Says how an image was read when no layout was named.
pub(super) fn guess(layout: &Layout) -> String {
    format!(
        "read as {}, by its type tags and with its own registers; `--headers` or `--layout` names a layout",
        layout.name()
    )
}

impl From<Dialect> for ose_validate::Dialect {
    fn from(dialect: Dialect) -> Self {
        match dialect {
            Dialect::Osc => Self::Osc,
            Dialect::Ose => Self::Ose,
        }
    }
}
