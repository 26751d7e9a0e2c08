//! Whether a function takes a context or a VM, and which register it reads.

use ose_ctosc::generate::{Domain, Generator};
use ose_engine::Harm;
use ose_engine::screening::{Behaviour, CallError, Effect, Placement};

use super::executor::{Executor, Until};
use crate::inputs::Input;
use crate::targets::CONTRACT;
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
    let try_in = |placement, tries: usize| {
        // The same stacks every time, so that they can be compared.
        let mut generator = Generator::new(0, true);
        let inputs =
            Vec::from_iter((0..tries).map(|_| Input::of(generator.draw(&[Domain::Stack]))));
        let target = FunctionTarget::new(caller.clone(), placement);
        let until = Until { deaths: MOST_DEATHS, is_time };
        let observations =
            Executor::default().screen(&target, CONTRACT, &Vec::from_iter(&inputs), until)?;
        Ok::<_, CallError>(Vec::from_iter(observations.into_iter().map(|it| it.behaviour)))
    };
    let usual = Placement::vm(&caller.layouts()[CONTRACT]);
    if try_in(usual, FEW_TRIES)?.iter().any(is_a_change) {
        return Ok(usual);
    }
    let on_the_stack = try_in(usual, MANY_TRIES)?;
    if on_the_stack.iter().any(is_a_change) {
        return Ok(usual);
    }

    let misled = try_in(Placement::VmWithFalseTable, FEW_TRIES)?;
    let takes_a_vm = takes_a_vm
        || misled.iter().zip(&on_the_stack).any(|(misled, usual)| strays(misled) && !strays(usual));
    let acts = |behaviour: &Behaviour| {
        is_a_change(behaviour) || takes_a_vm && behaviour.harm() == Some(Harm::InvalidImage)
    };
    if on_the_stack.iter().any(acts) {
        return Ok(usual);
    }
    for placement in (0..registers).map(Placement::Vm).filter(|&placement| placement != usual) {
        if try_in(placement, FEW_TRIES)?.iter().any(acts) {
            return Ok(placement);
        }
    }
    Ok(if takes_a_vm { usual } else { Placement::Context })
}

fn is_a_change(behaviour: &Behaviour) -> bool {
    matches!(behaviour, Behaviour::Returned { effect: Effect::Changed { .. }, .. })
}

/// An invalid image does not count, since a false table makes it one.
fn strays(behaviour: &Behaviour) -> bool {
    matches!(behaviour.harm(), Some(Harm::ReadsOutside | Harm::WritesOutside | Harm::Crashes))
}
