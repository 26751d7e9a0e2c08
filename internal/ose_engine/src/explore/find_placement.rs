//! Whether a function takes a context or a VM, and which register it reads.

use std::sync::Arc;

use ose_ctosc::generate::Generator;

use super::input::{StackInput, Until, screen_all};
use super::screen::Reaction;
use super::{CallError, Placement, Target};
use crate::harm::Harm;

/// How many stacks are tried in the register `stack`, and in each of the others.
const TRIES_ON_THE_STACK: usize = 512;
const TRIES_ELSEWHERE: usize = 32;

/// After this many have done harm in one register, no more are tried there.
const MOST_HARMS: usize = 4;

/// Only a function that takes a VM can change a register and leave the VM valid, or be led out of
/// the image by a false register table.
pub(super) fn find_placement(
    target: &dyn Target,
    takes_a_vm: bool,
    is_time: &dyn Fn() -> bool,
) -> Result<Placement, CallError> {
    let registers =
        target.layouts().iter().map(|layout| layout.registers().count()).min().unwrap_or(0);
    if registers == 0 {
        return Ok(Placement::Context);
    }
    // The same stacks for every campaign, so that those on one function agree.
    let mut generator = Generator::new(0, true);
    let new =
        |_| StackInput { stack: Arc::new(generator.stack()), spare: None, guards_start: false };
    let inputs: Vec<_> = (0..TRIES_ON_THE_STACK).map(new).collect();

    let reactions = |placement, tries: usize| {
        let until = Until { harms: Some((MOST_HARMS, None)), is_time };
        screen_all(target, 0, placement, inputs[..tries].iter(), until)
    };

    let usual = Placement::vm(&target.layouts()[0]);
    let on_the_stack = reactions(usual, TRIES_ON_THE_STACK)?;
    let is_change =
        |reaction: &Reaction| matches!(reaction, Reaction::Accepted { has_changed: true, .. });
    if on_the_stack.iter().any(is_change) {
        return Ok(usual);
    }
    // An invalid image is no sign here, since the table has made it one.
    let strays = |reaction: &Reaction| {
        matches!(reaction.harm(), Some(Harm::ReadsOutside | Harm::WritesOutside | Harm::Crashes))
    };
    let misled = reactions(Placement::VmWithFalseTable, TRIES_ELSEWHERE)?;
    let takes_a_vm = takes_a_vm
        || misled.iter().zip(&on_the_stack).any(|(misled, usual)| strays(misled) && !strays(usual));

    let acts = |reaction: &Reaction| {
        is_change(reaction) || takes_a_vm && reaction.harm() == Some(Harm::InvalidImage)
    };
    if on_the_stack.iter().any(acts) {
        return Ok(usual);
    }
    for placement in (0..registers).map(Placement::Vm).filter(|&placement| placement != usual) {
        if reactions(placement, TRIES_ELSEWHERE)?.iter().any(acts) {
            return Ok(placement);
        }
    }
    Ok(if takes_a_vm { usual } else { Placement::Context })
}
