//! Files, pastes, captures and sockets, as packets.
//!
//! [`open`] gives the packets of a file in any [`Form`], and [`live`] those of a socket. Each comes
//! with where it came from, so one validator and one report serve them all.
#![forbid(unsafe_code)]

pub mod c_array;
mod capture;
pub mod files;
mod form;
pub mod invariants;
mod limits;
pub mod live;
mod packets;
mod paste;
mod source_error;
mod text;

use std::ffi::OsString;
use std::io::{Cursor, Read};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use ose_validate::likeness::{Envelope, Likeness};
use ose_validate::stream::Arrival;

pub use self::form::{Form, GENERATED, split_symbol};
pub use self::packets::Packets;
pub use self::source_error::SourceError;
use crate::limits::{MAX_INPUT_LEN, MAX_NOTATION_LEN};

/// How the user says that an input is cut into packets.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Framing {
    /// One packet, as in a UDP datagram
    None,
    /// Each packet after its size, as on TCP
    Size,
    /// SLIP, as on a serial line
    Slip,
    /// A paste or a log with a packet a line
    Lines,
}

/// A part of an input that is not read as packets.
#[derive(Clone, Debug, PartialEq)]
pub struct LeftOut {
    /// Of a paste, from 1.
    pub line: Option<usize>,
    /// The text itself, or for a capture what was skipped.
    pub text: String,
}

/// How to read an input.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// `None` goes by the extension and the first bytes.
    pub form: Option<Form>,
    /// `None` if the user has not said.
    pub framing: Option<Framing>,
    /// How many bytes come before the packet.
    pub skip: usize,
    /// Those of a capture that are OSC's. With none, it is the flows that look like OSC.
    pub ports: &'a [u16],
    /// For a C array.
    pub c_flags: &'a [OsString],
    /// Gives the bytes of a Rust literal, whose grammar only its writer knows.
    pub rust_literal: fn(&str) -> Result<Vec<u8>>,
    /// Tells the user how an input was read.
    pub note: fn(&str),
    /// Is given all that is left out, as it is met.
    pub left_out: Option<&'a Rc<dyn Fn(LeftOut)>>,
}

/// What a file holds.
pub enum Input {
    /// A packet, or an image.
    One(Arrival<'static>),
    /// A stream, a log or a capture.
    Many(Packets),
}

impl Framing {
    fn of_stream(self) -> Option<ose_validate::Framing> {
        match self {
            Self::Size => Some(ose_validate::Framing::Size),
            Self::Slip => Some(ose_validate::Framing::Slip),
            Self::None | Self::Lines => None,
        }
    }
}

impl Input {
    /// Whether it has captured frames, which say how they are framed and have ports.
    pub fn is_capture(&self) -> bool {
        matches!(self, Self::Many(packets) if packets.is_capture())
    }

    /// The packets of a list in notation, whose first may be malformed.
    pub fn cut_if_list(self) -> Self {
        self.cut_by(Likeness::Assumed)
    }

    /// Bytes that are plainly a stream, as its packets.
    pub fn cut_if_framed(self) -> Self {
        self.cut_by(Likeness::Start)
    }

    fn cut_by(self, least: Likeness) -> Self {
        match self {
            Self::One(only) => match Envelope::framing(&only.bytes, least) {
                Some(framing) => {
                    Self::Many(Packets::of_stream(Cursor::new(only.bytes), framing, Path::new("")))
                }
                None => Self::One(only),
            },
            many => many,
        }
    }

    /// Its packets, however many.
    pub fn into_packets(self) -> Packets {
        match self {
            Self::One(only) => Packets::new([Ok(only)].into_iter()),
            Self::Many(packets) => packets,
        }
    }
}

/// Reads `FILE`, or `FILE:SYMBOL` for one array of a C file.
pub fn open(argument: &Path, options: &Options<'_>) -> Result<Input> {
    let (path, symbol) = split_symbol(argument);
    let in_file = || format!("cannot read {}", files::label(&path));
    let mut file = files::open(&path)?;
    let mut start = Vec::new();
    if options.form != Some(Form::Raw) {
        // A pipe of packets may have no more for a long time.
        let is_read_whole =
            options.form == Some(Form::Hex) && options.framing != Some(Framing::Lines);
        let len = if file.len.is_some() || is_read_whole { 4096 } else { 4 };
        file.by_ref().take(len).read_to_end(&mut start).with_context(in_file)?;
    }
    let form = Form::sense(options.form, &path, &start).with_context(in_file)?;
    ensure!(
        symbol.is_none() || form == Form::C,
        "cannot read {}: only a C file has symbols",
        argument.display()
    );
    let file = file.with_start(start);

    let bytes = match (form, options.framing) {
        (Form::Capture, _) => {
            return Packets::of_capture_file(file, &path, options).map(Input::Many);
        }
        (Form::Raw | Form::Hex, Some(Framing::Lines)) => {
            return Ok(Input::Many(text::lines(file, &path, options)));
        }
        (_, Some(Framing::Lines)) => bail!("{}: `--framing lines` is for a paste", in_file()),
        (Form::Raw, Some(Framing::Size | Framing::Slip)) => return framed(file, &path, options),
        (Form::Raw, _) => file.read_whole(MAX_INPUT_LEN)?,
        (Form::Hex, _) => return text::paste(&file.read_whole(MAX_INPUT_LEN)?, &path, options),
        (Form::Ctosc, _) => encode(&path, &file.read_whole(MAX_NOTATION_LEN)?)?,
        (Form::C, _) => {
            let source = file.read_whole(MAX_INPUT_LEN)?;
            c_array::read(&path, &encoding_rs::UTF_8.decode(&source).0, symbol, options.c_flags)
                .with_context(in_file)?
        }
        (Form::Rust, _) => {
            let source = file.read_whole(MAX_INPUT_LEN)?;
            let stored = (options.rust_literal)(&files::text_of(&path, &source)?);
            stored
                .context("it is not a Rust literal that ose-verify wrote")
                .with_context(in_file)?
        }
    };
    of_bytes(bytes, &path, options)
}

/// The bytes of a fixture or an image, which is never cut into packets.
pub fn read(argument: &Path, options: Options<'_>) -> Result<Vec<u8>> {
    match open(argument, &Options { framing: Some(Framing::None), ..options })? {
        Input::One(only) => Ok(only.bytes.into_owned()),
        Input::Many(_) => bail!(
            "cannot read {}: it is a capture, and not one packet or image",
            argument.display()
        ),
    }
}

/// The bytes that the notation in a file stands for.
pub fn read_notation(path: &Path) -> Result<Vec<u8>> {
    encode(path, &files::read(path, MAX_NOTATION_LEN)?)
}

fn encode(path: &Path, notation: &[u8]) -> Result<Vec<u8>> {
    let text = files::with_lf(&files::text_of(path, notation)?);
    ose_ctosc::encode(&text).map_err(|error| SourceError::of_notation(path, &text, &error))
}

fn of_bytes(mut bytes: Vec<u8>, path: &Path, options: &Options<'_>) -> Result<Input> {
    if options.framing.and_then(Framing::of_stream).is_some() {
        return framed(Cursor::new(bytes), path, options);
    }
    skip(&mut bytes, options.skip, path)?;
    Ok(Input::One(Arrival::whole(bytes)))
}

fn framed(mut stream: impl Read + 'static, path: &Path, options: &Options<'_>) -> Result<Input> {
    let len = std::io::copy(&mut stream.by_ref().take(options.skip as u64), &mut std::io::sink())?;
    ensure!(len == options.skip as u64, cannot_skip(options.skip, len as usize, path));
    let framing =
        options.framing.and_then(Framing::of_stream).context("a stream needs a framing")?;
    Ok(Input::Many(Packets::of_stream(stream, framing, path)))
}

fn skip(bytes: &mut Vec<u8>, count: usize, path: &Path) -> Result<()> {
    ensure!(count <= bytes.len(), cannot_skip(count, bytes.len(), path));
    bytes.drain(..count);
    Ok(())
}

fn cannot_skip(count: usize, len: usize, path: &Path) -> String {
    format!("cannot skip {count} bytes of {}, which has {len}", files::label(path))
}
