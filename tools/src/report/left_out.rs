//! The parts of the inputs that were not read as packets.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::rc::Rc;

use ose_input::LeftOut;
use ose_input::files::label;
use serde::Serialize;

use super::{CYAN, Count, status};
use crate::limits::{MAX_LEFT_OUT_LISTED, MAX_LEFT_OUT_SHOWN};

/// It serialises as the members that the JSON has for them.
#[derive(Default, Serialize)]
pub(crate) struct LeftOutLog {
    left_out: RefCell<Vec<LeftOutPart>>,
    left_out_omitted: Cell<usize>,
}

#[derive(Serialize)]
struct LeftOutPart {
    file: String,
    line: Option<usize>,
    text: String,
}

impl LeftOutLog {
    /// What takes the parts of one input.
    pub fn of_file(self: &Rc<Self>, path: &Path) -> Rc<dyn Fn(LeftOut)> {
        let (log, file) = (Rc::clone(self), label(path));
        Rc::new(move |LeftOut { line, text }| {
            let mut parts = log.left_out.borrow_mut();
            if parts.len() < MAX_LEFT_OUT_LISTED {
                parts.push(LeftOutPart { file: file.clone(), line, text });
            } else {
                log.left_out_omitted.update(|count| count + 1);
            }
        })
    }

    /// The first pieces of a paste. What a capture left out is in a note already.
    pub fn print(&self) {
        let parts = self.left_out.borrow();
        let pieces = Vec::from_iter(parts.iter().filter_map(|part| Some((part.line?, &part.text))));
        for (line, text) in pieces.iter().take(MAX_LEFT_OUT_SHOWN) {
            status(CYAN, "left out", format_args!("of line {line}: {text}"));
        }
        let more = pieces.len().saturating_sub(MAX_LEFT_OUT_SHOWN) + self.left_out_omitted.get();
        if more > 0 {
            status(
                CYAN,
                "left out",
                format_args!("{}, which `--json` lists", Count(more, "more piece")),
            );
        }
    }
}
