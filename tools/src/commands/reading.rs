//! What `validate`, `show` and `diff` share: an input, and what kind of thing it holds.

use std::path::Path;
use std::rc::Rc;

use anyhow::{Result, ensure};
use ose_input::{Form, Framing, Input, Options};
use ose_layout::Layout;
use ose_validate::Rule;
use ose_validate::image::{is_image, layout_of};

use serde::Serialize;

use crate::input;
use crate::project::{LayoutChoice, LayoutOptions};
use crate::report::left_out::LeftOutLog;

#[derive(clap::Args)]
pub(super) struct SourceOptions {
    /// The input's form [default: by its extension]
    #[arg(long, value_name = "FORM", ignore_case = true)]
    pub from: Option<Form>,
    /// How the input is cut into packets; `none` reads even an image as one packet
    #[arg(long, ignore_case = true)]
    pub framing: Option<Framing>,
    /// Keep a capture to this port [default: the flows that look like OSC]
    #[arg(long = "port", value_name = "N", value_delimiter = ',')]
    pub ports: Vec<u16>,
}

#[derive(clap::Args)]
pub(super) struct PacketOptions {
    #[command(flatten)]
    pub source: SourceOptions,
    /// Leave out the first N bytes, such as network headers; offsets count from there
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub skip: usize,
    /// Which packets are well-formed; images are always `ose` [default: osc]
    #[arg(long, ignore_case = true)]
    dialect: Option<Dialect>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Dialect {
    /// OSC 1.0, with the tags of 1.1 and the common optional ones
    Osc,
    /// Only the tags that OSC 1.0 requires: i, f, s and b
    Core,
    /// Also any address, and libose's tags
    Ose,
}

/// The options that some input has a use for. One that none has would check nothing.
#[derive(Default)]
pub(super) struct Uses {
    pub port: bool,
    pub framing: bool,
    pub dialect: bool,
}

impl Uses {
    pub fn of(input: &Input) -> Self {
        Self { port: input.is_capture(), framing: !input.is_capture(), dialect: true }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            port: self.port || other.port,
            framing: self.framing || other.framing,
            dialect: self.dialect || other.dialect,
        }
    }

    pub fn ensure(&self, ports: &[u16], framing: Option<Framing>) -> Result<()> {
        ensure!(
            self.port || ports.is_empty(),
            "`--port` has no effect, since no input is a capture; leave it out"
        );
        ensure!(
            self.framing || framing.is_none(),
            "`--framing` has no effect, since each input says how it is framed; leave it out"
        );
        Ok(())
    }
}

impl SourceOptions {
    pub fn options(&self) -> Options<'_> {
        Options { form: self.from, framing: self.framing, ports: &self.ports, ..input::USUAL }
    }
}

pub(super) struct InputReader {
    pub choice: LayoutChoice,
    pub left_out: Rc<LeftOutLog>,
    named: Option<Layout>,
}

pub(super) enum Holding {
    Packet,
    Image {
        layout: Layout,
        is_guessed: bool,
    },
    /// Plainly an image, but with type tags that no built-in layout has.
    StrangeImage,
}

impl InputReader {
    pub fn new(layout: &LayoutOptions, allowed: &[Rule]) -> Result<Self> {
        let choice = LayoutChoice::outside_project(layout)?.allowing(allowed);
        Ok(Self {
            named: choice.is_named().then(|| choice.layout()).transpose()?,
            choice,
            left_out: Rc::default(),
        })
    }

    pub fn open(&self, path: &Path, options: Options<'_>) -> Result<Input> {
        // An image can have lines that start like packets.
        let framing = options.framing.or(self.named.as_ref().map(|_| Framing::None));
        let of_file = self.left_out.of_file(path);
        let left_out = Some(&of_file);
        ose_input::open(
            path,
            &Options { framing, c_flags: &self.choice.c_flags, left_out, ..options },
        )
    }

    /// The members of the JSON for what was not read. `error` says why the reading stopped short.
    pub fn unread(&self, error: Option<String>) -> impl Serialize {
        #[derive(Serialize)]
        struct Unread<'a> {
            #[serde(flatten)]
            left_out: &'a LeftOutLog,
            #[serde(skip_serializing_if = "Option::is_none")]
            error: Option<String>,
        }
        Unread { left_out: &self.left_out, error }
    }

    pub fn uses(&self, input: &Input, framing: Option<Framing>) -> Uses {
        let is_image = matches!(input, Input::One(only) if !matches!(self.shape(&only.bytes, framing), Holding::Packet));
        Uses { dialect: !is_image, ..Uses::of(input) }
    }

    pub fn shape(&self, bytes: &[u8], framing: Option<Framing>) -> Holding {
        match (framing, &self.named) {
            (Some(_), _) => Holding::Packet,
            (None, Some(layout)) => Holding::Image { layout: layout.clone(), is_guessed: false },
            (None, None) if is_image(bytes) => {
                layout_of(bytes).map_or(Holding::StrangeImage, |layout| Holding::Image {
                    layout,
                    is_guessed: true,
                })
            }
            (None, None) => Holding::Packet,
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
            Dialect::Core => Self::Core,
            Dialect::Ose => Self::Ose,
        }
    }
}

impl PacketOptions {
    pub fn dialect(&self) -> ose_validate::Dialect {
        self.dialect.unwrap_or(Dialect::Osc).into()
    }

    pub fn ensure_used(&self, uses: &Uses) -> Result<()> {
        ensure!(
            uses.dialect || self.dialect.is_none_or(|dialect| dialect == Dialect::Ose),
            "`--dialect` has no effect on an image; leave it out, or read one packet with `--framing none`"
        );
        uses.ensure(&self.source.ports, self.source.framing)
    }
    pub fn options(&self) -> Options<'_> {
        Options { skip: self.skip, ..self.source.options() }
    }
}
