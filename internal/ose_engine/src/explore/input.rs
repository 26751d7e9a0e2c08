//! One input, and a list of them on its way through the profiles.

use std::sync::Arc;

use ose_ctosc::Packet;
use ose_ctosc::tree::encoder::Encoder;

use super::screen::{Batch, BatchEntry, Reaction};
use super::{CallError, Placement, Target, plenty_of_space, space_taken};
use crate::harm::Harm;
use crate::subject::PortableLayout;

#[derive(Clone, Debug)]
pub(super) struct StackInput {
    pub stack: Arc<Packet>,
    /// The free space that the stack leaves. `None` for plenty.
    pub spare: Option<usize>,
    /// The guard is flush with the image's start, and not its end.
    pub guards_start: bool,
}

impl StackInput {
    /// The free space of the empty context, for a stack of `len` bytes. `None` for the usual.
    pub fn space(&self, len: usize, placement: Placement) -> Option<usize> {
        let taken = space_taken(len);
        let space = self.spare.map(|spare| taken + spare).or(plenty_of_space(taken));
        // A register's size may be fixed, so it stays.
        space.filter(|_| placement == Placement::Context)
    }
}

/// When to stop screening a list of inputs before its end. A hang always does.
#[derive(Clone, Copy)]
pub(super) struct Until<'a> {
    /// This many inputs have shown this harm, or with `None` any harm but an abort.
    pub harms: Option<(usize, Option<Harm>)>,
    /// It is asked after each child.
    pub is_time: &'a dyn Fn() -> bool,
}

/// The reaction to each of `inputs`, as far as it got.
pub(super) fn screen_all<'i>(
    target: &dyn Target,
    profile: usize,
    placement: Placement,
    inputs: impl Iterator<Item = &'i StackInput>,
    until: Until<'_>,
) -> Result<Vec<Reaction>, CallError> {
    let (mut encoder, mut entries) = (Encoder::default(), Vec::new());
    for input in inputs {
        let start = encoder.bytes.len();
        encoder.append(&input.stack)?;
        let space = input.space(encoder.bytes.len() - start, placement);
        entries.push(BatchEntry {
            stack: start..encoder.bytes.len(),
            space,
            guards_start: input.guards_start,
        });
    }
    let (count, mut reactions) = (entries.len(), Vec::new());
    let mut batch = Batch {
        layout: PortableLayout(target.layouts()[profile].clone()),
        tolerance: target.tolerance().clone(),
        placement,
        stacks: encoder.bytes.into(),
        entries,
        stop_after: until.harms,
    };
    while reactions.len() < count {
        let screening = target.screen(profile, &batch)?;
        batch.entries.drain(..screening.reactions.len());
        batch.stop_after = screening.stop_after;
        reactions.extend(screening.reactions);
        if screening.has_stopped || (until.is_time)() {
            break;
        }
    }
    Ok(reactions)
}
