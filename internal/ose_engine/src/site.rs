//! Where a failure was done.

use std::fmt::{self, Display, Formatter};

use ose_validate::words::Printable;
use serde::{Deserialize, Serialize};

use crate::Area;

/// How many callers are named.
const MOST_CALLERS: usize = 4;

/// What a second run must watch, to see where the first went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Watchpoint {
    /// Where the run ends.
    Ending,
    /// Where it throws, which is where it ends if nothing can catch.
    Throw,
    /// Where it stays.
    Hang,
    /// Where it allocates a block that it loses. There may be several places, and this is its index.
    Leak(usize),
    /// The write that did this.
    Write(DamagedBytes),
    /// The last write that left a byte of the image both dirty and free. `size_word` is that of the
    /// bundle before it.
    Dirt { call: usize, offset: usize, size_word: usize },
}

/// Bytes that a call has left wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DamagedBytes {
    pub(crate) call: usize,
    pub(crate) area: Area,
    pub(crate) offset: usize,
    pub(crate) len: usize,
    /// The start and the end of the message or bundle that they are in, if that is wrong wherever it
    /// lies. Then they can be followed back from whoever has moved it.
    pub(crate) element: Option<(usize, usize)>,
    /// They have changed, and lie near a fault that may have another cause.
    pub(crate) is_a_guess: bool,
}

impl DamagedBytes {
    pub(crate) fn of(area: Area, offset: usize, len: usize) -> Self {
        Self { call: 0, area, offset, len, element: None, is_a_guess: false }
    }
}

/// Why the line that is named may be innocent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Uncertainty {
    /// It has copied the bytes from where they cannot be followed.
    Moved,
    /// They were only cleared, and it is the write that came nearest.
    Unwritten,
    /// It is not known which bytes are the damaged ones.
    Guessed,
}

impl Display for Uncertainty {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Moved => "this line may only have moved bytes that were wrong already",
            Self::Unwritten => {
                "no line filled in the byte after it was cleared; this one came nearest"
            }
            Self::Guessed => {
                "this line changed a byte near the fault, which may have another cause"
            }
        })
    }
}

/// The library's call stack where it did the harm.
#[derive(Clone, Debug)]
pub struct Site {
    /// The function to blame, and then its callers. There is one at least.
    pub stack: Vec<StackFrame>,
    /// What that had called to do as it was told, the outermost first.
    pub helpers: Vec<StackFrame>,
    /// The text of the line to blame.
    pub source: Option<String>,
    /// `None` if that line is sure to have done it.
    pub uncertainty: Option<Uncertainty>,
    /// A leak does not end the call, so there may be more of them.
    pub others: Vec<Site>,
}

/// A function, and how far it had got.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StackFrame {
    /// As it is reached from the current folder. `None` with no debug information.
    pub file: Option<String>,
    /// From 1.
    pub line: Option<u32>,
    /// It tells the statements of one line apart.
    #[serde(skip)]
    pub column: u32,
    /// Its name in the source.
    pub function: String,
}

impl Site {
    /// The line to blame.
    pub fn frame(&self) -> &StackFrame {
        &self.stack[0]
    }

    /// `function at line`, with the file if that is not the blamed one.
    fn name(&self, frame: &StackFrame) -> String {
        match (&frame.file, frame.line) {
            (Some(file), Some(line)) if frame.file != self.frame().file => {
                format!("{} at {file}:{line}", frame.function)
            }
            (_, Some(line)) => format!("{} at {line}", frame.function),
            _ => frame.function.clone(),
        }
    }
}

/// As rustc points at a line.
impl Display for Site {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let StackFrame { file, line, function, .. } = self.frame();
        let mut text = file
            .as_ref()
            .zip(*line)
            .map(|(file, line)| format!("{file}:{line} "))
            .unwrap_or_default();
        text += &format!("in {function}");
        text.extend(self.helpers.last().map(|helper| format!(" (through {})", self.name(helper))));
        for (index, caller) in self.stack[1..].iter().take(MOST_CALLERS).enumerate() {
            text +=
                &format!(", {}from {}", if index == 0 { "called " } else { "" }, self.name(caller));
        }
        text.extend((self.stack.len() > MOST_CALLERS + 1).then_some(", …"));
        writeln!(f, "  --> {}", Printable(&text))?;
        self.source.iter().try_for_each(|source| writeln!(f, "      {}", Printable(source)))?;
        self.uncertainty.iter().try_for_each(|why| writeln!(f, "  = unsure: {why}"))?;
        self.others.iter().try_for_each(|other| other.fmt(f))
    }
}
