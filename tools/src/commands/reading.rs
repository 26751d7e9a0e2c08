//! What `validate`, `show` and `diff` share: an input's bytes, and what kind of thing they are.

use std::path::Path;

use anyhow::{Result, ensure};
use ose_layout::Layout;
use ose_validate::Rule;
use ose_validate::internal::{Framing, is_image, layout_of};

use crate::cli::{self, LayoutArgs};
use crate::files::label;
use crate::input::{self, Form};
use crate::project::Declared;

pub(super) struct Reader {
    pub declared: Declared,
    named: Option<Layout>,
}

pub(super) enum Shape {
    Packet,
    Stream(Framing),
    Image {
        layout: Layout,
        is_guessed: bool,
    },
    /// Plainly an image, but with type tags that no built-in layout has.
    StrangeImage,
}

impl Reader {
    pub fn new(layout: &LayoutArgs, allowed: &[Rule]) -> Result<Self> {
        let declared = Declared::outside_project(layout)?.allowing(allowed);
        Ok(Self { named: declared.is_named().then(|| declared.layout()).transpose()?, declared })
    }

    /// The input's bytes, without the first `skip`.
    pub fn bytes(&self, path: &Path, form: Option<Form>, skip: usize) -> Result<Vec<u8>> {
        let mut bytes = input::read(path, form, &self.declared.c_flags)?;
        let len = bytes.len();
        ensure!(skip <= len, "cannot skip {skip} bytes of {}, which has {len}", label(path));
        bytes.drain(..skip);
        Ok(bytes)
    }

    pub fn shape(&self, bytes: &[u8], framing: Option<cli::Framing>) -> Shape {
        match (framing, &self.named) {
            (Some(cli::Framing::None), _) => Shape::Packet,
            (Some(cli::Framing::Size), _) => Shape::Stream(Framing::Size),
            (Some(cli::Framing::Slip), _) => Shape::Stream(Framing::Slip),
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

impl From<cli::Dialect> for ose_validate::Dialect {
    fn from(dialect: cli::Dialect) -> Self {
        match dialect {
            cli::Dialect::Osc => Self::Osc,
            cli::Dialect::Ose => Self::Ose,
        }
    }
}
