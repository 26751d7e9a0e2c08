//! A run with no isolation, for debuggers and for platforms without `fork`.

use super::stage::{COPIES, Memory, Progress};
use super::{Job, Run, exit_guard};
use crate::limits::MARGIN_LEN;
use crate::{Ending, OutOfBounds};

/// Not zero, because an overrun so often writes zeros.
const UNTOUCHED: u8 = 0xa5;

/// What libose's own literals have.
const ALIGNMENT: usize = 16;

pub(super) fn run(job: &Job<'_>) -> Run {
    let len = job.subject.bytes.len();
    let mut buffer = vec![UNTOUCHED; len + 2 * MARGIN_LEN + ALIGNMENT];
    let start = MARGIN_LEN + buffer.as_ptr().addr().wrapping_neg() % ALIGNMENT;
    let image = &mut buffer[start..start + len];
    image.copy_from_slice(&job.subject.bytes);

    let mut memory =
        Memory { progress: &Progress::default(), image, copies: &mut vec![0; COPIES * len] };
    let ending = exit_guard::around(|| job.perform(&mut memory))
        .map_or_else(Ending::Panicked, Ending::Returned);
    let trace = memory.trace();

    let touched =
        (0..start).chain(start + len..buffer.len()).find(|&index| buffer[index] != UNTOUCHED);
    let overrun = touched.map(|index| OutOfBounds {
        offset: index as isize - start as isize,
        image_len: len,
        is_write: Some(true),
    });
    Run { ending: overrun.map_or(ending, Ending::OutOfBounds), trace }
}
