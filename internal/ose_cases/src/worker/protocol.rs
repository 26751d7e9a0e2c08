//! What the command and a worker say to each other.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::ops::Range;

use ose_engine::isolation::{Mark, Rows, SeriesSettings, Settings};
use ose_engine::screening::{Batch, ResultPart};
use ose_engine::{Area, Subject};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::DataMap;

/// The first message. Its answer is a `Result<(), CallError>`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Load {
    /// Not a `PathBuf`, which serde can write only if it is UTF-8.
    pub library: OsString,
    /// The length of its table of cases.
    pub functions: usize,
    /// The address that its file gives the anchor.
    pub anchor: Option<u64>,
    /// The same for the function that writes its coverage data.
    pub coverage_writer: Option<u64>,
    /// The same for each function that can be watched. Several may have one name.
    pub watchable: HashMap<String, Vec<u64>>,
    /// The address of each block that calls the tracer, and its mark.
    pub blocks: Vec<(u64, Mark)>,
    /// As in `Built`.
    pub variables: Option<Vec<Range<u64>>>,
    /// Every run marks the blocks that it enters, and not only those of a series.
    pub marks_every_run: bool,
    /// `None` unless results are to be compared.
    pub data: Option<DataMap>,
    /// Nothing is to lie where it does in another worker, even if addresses are not random.
    pub is_shifted: bool,
    /// Where coverage data goes.
    pub coverage_folder: OsString,
    /// Each series is confined, and each run that asks for it.
    pub confines: bool,
}

/// The sender has references where the receiver has values.
#[derive(Serialize, Deserialize)]
pub(super) enum WorkerRequest<J = RowRun, B = Batch, R = RowSeries> {
    /// Its answer is a `Result<Vec<Entry<Run>>, CallError>`.
    Rows(R),
    /// Its answer is a `Vec<u64>`: the blocks that have run.
    Coverage,
    /// Its answer is a `Vec<Run>`.
    Run(J),
    /// Its answer is a `Result<Screening, CallError>`.
    Screen { function: usize, batch: B },
}

/// One row of one case.
#[derive(Clone, Serialize, Deserialize)]
pub struct RowRun {
    /// Its index in the table.
    pub function: usize,
    pub subject: Subject,
    pub settings: Settings,
    pub script: Script,
    /// Its input is generated, or once was.
    pub is_confined: bool,
}

/// Many rows of one case.
#[derive(Serialize, Deserialize)]
pub struct RowSeries {
    pub function: usize,
    pub rows: Rows,
    /// That of each row.
    pub scripts: Vec<Script>,
}

impl RowSeries {
    /// Each row has whether the guard page is to touch its start. `None` if there are no rows.
    pub fn of(rows: &[(&RowRun, bool)], settings: SeriesSettings) -> Option<Self> {
        let (first, _) = rows.first()?;
        let memories =
            rows.iter().map(|(row, guards_start)| (row.subject.memory.clone(), *guards_start));
        Some(Self {
            function: first.function,
            rows: Rows {
                subject: first.subject.clone(),
                calls: first.settings.calls,
                memories: memories.collect(),
                settings,
            },
            scripts: rows.iter().map(|(row, _)| row.script.clone()).collect(),
        })
    }
}

/// What a case's function needs from its host, and what the host must know of it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Script {
    pub case_name: String,
    pub values: Vec<ScriptValue>,
    pub calls: Vec<CallScript>,
    /// The names of the functions after each return of which the image is validated.
    pub watched: Vec<String>,
}

impl Script {
    pub fn of_one_call(name: &str) -> Self {
        Self { case_name: name.into(), calls: vec![CallScript::default()], ..Self::default() }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum ScriptValue {
    Integer(i64),
    Real(f64),
    /// The bytes are in `area`, and `len` does not count a NUL after them.
    Bytes {
        area: Area,
        len: usize,
    },
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct CallScript {
    /// `None` unless it is a `step`.
    pub step_limit: Option<usize>,
    pub pointee: Pointee,
    pub has_tear_down: bool,
}

/// What to read at a returned pointer.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Pointee {
    #[default]
    Nothing,
    Text,
    /// As many bytes as the case's C says.
    Stated,
}

/// What a case's C told of one call.
#[derive(Default, Serialize, Deserialize)]
pub struct Observed {
    pub returned: Returned,
    pub conditions: Vec<bool>,
    /// All else that the case could see, if that is to be compared.
    pub parts: Vec<ResultPart>,
}

#[derive(Default, Serialize, Deserialize)]
pub enum Returned {
    #[default]
    Nothing,
    Int(i128),
    /// An integer of more than 64 bits, roughly.
    WideInt(f64),
    Float(f64),
    Null,
    Bytes(ByteBuf),
    /// A pointer, with a length that is negative or past the limit.
    BadLength(i64),
    /// The case has expected an exception.
    Thrown(ose_engine::Exception),
}

pub(super) fn send(mut stream: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut bytes = postcard::to_extend(message, vec![0; 8]).map_err(io::Error::other)?;
    let len = bytes.len() as u64 - 8;
    bytes[..8].copy_from_slice(&len.to_ne_bytes());
    stream.write_all(&bytes)
}

pub(super) fn receive<T: DeserializeOwned>(mut stream: impl Read) -> io::Result<T> {
    let (mut len, mut bytes) = ([0; 8], Vec::new());
    stream.read_exact(&mut len)?;
    stream.take(u64::from_ne_bytes(len)).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
