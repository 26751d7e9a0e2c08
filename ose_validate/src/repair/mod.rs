//! The cause of a packet's faults, by the smallest repair.
//!
//! Each common mistake has an edit that undoes it. The edits near the first fault are tried in turn,
//! and one that makes the packet valid names the cause.

mod bundle;
mod edit;
mod message;
mod numbers;
mod padding;
mod survey;
mod tags;
#[cfg(test)]
mod tests;
mod text;
mod typed;
mod whole;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use self::edit::{Edit, Edits};
use crate::Dialect;
use crate::limits::{MAX_REPAIR_WORK, MAX_REPAIRED_LEN, MAX_REPEATS, MAX_TRIED_EDITS};
use crate::report::Mistake;
use crate::walk::{Flaws, Span};
use crate::words::Count;

pub(crate) struct Repair {
    pub mistake: Mistake,
    pub offset: usize,
    pub message: String,
    /// A valid packet.
    pub bytes: Vec<u8>,
    /// They are what the sender probably meant, and not just what is left of it.
    pub is_meant: bool,
}

/// The lowest is the likeliest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Unlikeliness {
    /// Any text can pass for a message if it needs no type tags.
    untagged: usize,
    /// Such an edit would mend much else too, so it counts only if nothing else does.
    is_guess: bool,
    warnings: usize,
    repeats: usize,
}

struct RepairSearch {
    dialect: Dialect,
    tries_left: usize,
    best: Option<(Unlikeliness, Repair)>,
}

pub(crate) fn find(packet: &[u8], dialect: Dialect) -> Option<Repair> {
    // An optional tag is no mistake, but a line of text can pass for a message with no type tags.
    let widened = if dialect == Dialect::Core { Dialect::Osc } else { dialect };
    let is_sound = || !Flaws::of(packet, widened).has_error && typed::edit(packet).is_none();
    if packet.len() > MAX_REPAIRED_LEN || is_sound() {
        return None;
    }
    let tries_left = (MAX_REPAIR_WORK / packet.len().max(1)).min(MAX_TRIED_EDITS);
    let mut search = RepairSearch { dialect, tries_left, best: None };
    // Small edits would explain such a packet too, and wrongly.
    if let Some(Edit { mistake, offset, message, is_meant, inserted, .. }) =
        typed::edit(packet).or_else(|| text::edit(packet, dialect))
    {
        return Some(Repair { mistake, offset, message, bytes: inserted, is_meant });
    }
    let edits = edits(packet, dialect);
    for edit in &edits {
        search.try_edit(packet, edit, edit, 0);
    }
    // A sender that errs once usually errs wherever it can.
    if search.best.as_ref().is_none_or(|(doubt, _)| doubt.is_guess) {
        edits
            .iter()
            .filter(|edit| edit.can_repeat())
            .any(|edit| search.repeat(&edit.apply(packet), edit, edit, 1));
    }
    search
        .best
        .map(|(_, repair)| repair)
        .filter(|repair| !numbers::has_shifted_digits(&repair.bytes))
}

fn edits(packet: &[u8], dialect: Dialect) -> Vec<Edit> {
    let mut edits = Edits::new(dialect);
    whole::edits(packet, &mut edits);
    in_packet(Span::new(packet), &mut edits);
    edits.into_vec()
}

fn in_packet(packet: Span<'_>, edits: &mut Edits) {
    if bundle::is_meant_as_bundle(packet.bytes) {
        bundle::edits(packet, edits)
    } else {
        message::edits(packet, edits)
    }
}

impl RepairSearch {
    /// Whether `edit` makes `packet` valid. `first` and `repeats` tell of the edits before it.
    fn try_edit(&mut self, packet: &[u8], edit: &Edit, first: &Edit, repeats: usize) -> bool {
        if self.tries_left == 0
            || self.best.as_ref().is_some_and(|(doubt, _)| *doubt == Unlikeliness::default())
        {
            return false;
        }
        self.tries_left -= 1;
        let bytes = edit.apply(packet);
        let Flaws { has_error, untagged, warnings } = Flaws::of(&bytes, self.dialect);
        let &Edit { mistake, offset, is_guess, .. } = first;
        let doubt = Unlikeliness { untagged, is_guess, warnings, repeats };
        if !has_error && self.best.as_ref().is_none_or(|(best, _)| doubt < *best) {
            let message = match repeats {
                0 => first.message.clone(),
                _ => format!("{}; the same in {}", first.message, Count(repeats, "more place")),
            };
            let is_meant = first.is_meant && edit.is_meant;
            self.best = Some((doubt, Repair { mistake, offset, message, bytes, is_meant }));
        }
        !has_error
    }

    /// Whether more edits like `last`, each further on, make `packet` valid.
    fn repeat(&mut self, packet: &[u8], last: &Edit, first: &Edit, repeats: usize) -> bool {
        if self.tries_left == 0 || repeats > MAX_REPEATS {
            return false;
        }
        self.tries_left -= 1;
        let mut edits = edits(packet, self.dialect);
        edits.retain(|edit| edit.is_repeat_of(last));
        edits.iter().any(|edit| self.try_edit(packet, edit, first, repeats))
            || edits.iter().any(|edit| self.repeat(&edit.apply(packet), edit, first, repeats + 1))
    }
}
