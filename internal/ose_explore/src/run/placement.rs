//! Whether a function takes a context or a VM, and which register it reads.

use std::sync::Arc;

use ose_ctosc::generate::{Domain, Generator};
use ose_engine::Harm;
use ose_engine::screening::{CallError, Placement, Reaction};

use super::executor::{Guide, Until};
use crate::targets::Input;
use crate::targets::function::{Caller, FunctionTarget};

/// How many stacks are tried in the register `stack`: a few, and then more. The others get the few.
const FEW_TRIES: usize = 32;
const MANY_TRIES: usize = 512;

/// After this many have ended their process in one register, no more are tried there.
const MOST_DEATHS: usize = 4;

/// Only a function that takes a VM can change a register and leave the VM valid, or be led out of
/// the image by a false register table.
pub fn find_placement<C: Caller + Clone>(
    caller: &C,
    takes_a_vm: bool,
    is_time: &dyn Fn() -> bool,
) -> Result<Placement, CallError> {
    let registers =
        caller.layouts().iter().map(|layout| layout.registers().count()).min().unwrap_or(0);
    if registers == 0 {
        return Ok(Placement::Context);
    }
    let reactions = |placement, tries: usize| {
        // The same stacks every time, so that they can be compared.
        let mut generator = Generator::new(0, true);
        let new = |_| Input {
            values: generator.draw(&[Domain::Stack]).into_iter().map(Arc::new).collect(),
            spare: None,
            guards_start: false,
        };
        let (inputs, target) =
            (Vec::from_iter((0..tries).map(new)), FunctionTarget::new(caller.clone(), placement));
        let answers = Guide::default().screen(
            &target,
            0,
            &Vec::from_iter(&inputs),
            Until { deaths: MOST_DEATHS, is_time },
        )?;
        Ok::<_, CallError>(Vec::from_iter(answers.into_iter().map(|answer| answer.reaction)))
    };
    let usual = Placement::vm(&caller.layouts()[0]);
    let is_change =
        |reaction: &Reaction| matches!(reaction, Reaction::Accepted { has_changed: true, .. });
    if reactions(usual, FEW_TRIES)?.iter().any(is_change) {
        return Ok(usual);
    }
    let on_the_stack = reactions(usual, MANY_TRIES)?;
    if on_the_stack.iter().any(is_change) {
        return Ok(usual);
    }

    // An invalid image is no sign here, since the table has made it one.
    let strays = |reaction: &Reaction| {
        matches!(reaction.harm(), Some(Harm::ReadsOutside | Harm::WritesOutside | Harm::Crashes))
    };
    let misled = reactions(Placement::VmWithFalseTable, FEW_TRIES)?;
    let takes_a_vm = takes_a_vm
        || misled.iter().zip(&on_the_stack).any(|(misled, usual)| strays(misled) && !strays(usual));
    let acts = |reaction: &Reaction| {
        is_change(reaction) || takes_a_vm && reaction.harm() == Some(Harm::InvalidImage)
    };
    if on_the_stack.iter().any(acts) {
        return Ok(usual);
    }
    for placement in (0..registers).map(Placement::Vm).filter(|&placement| placement != usual) {
        if reactions(placement, FEW_TRIES)?.iter().any(acts) {
            return Ok(placement);
        }
    }
    Ok(if takes_a_vm { usual } else { Placement::Context })
}
