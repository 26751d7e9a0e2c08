//! Whether a function takes a context or a VM, and which register it reads.

use std::sync::LazyLock;

use ose_ctosc::Bundle;
use ose_ctosc::generate::{Domain, Generator};
use ose_ctosc::tree::Item;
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
        let inputs = stacks(tries);
        let target = FunctionTarget::new(caller.clone(), placement);
        let until = Until { deaths: MOST_DEATHS, is_time };
        let observations =
            Executor::default().screen(&target, CONTRACT, &Vec::from_iter(inputs), until)?;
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

/// Whether it reads where a VM has its table of registers, and leaves every context as it is. That is
/// all that a word does whose work is still to be written. In a context, what it finds there depends
/// on the layout, and so would differ between two.
pub fn only_looks_for_registers<C: Caller + Clone>(caller: &C) -> Result<bool, CallError> {
    let target = FunctionTarget::new(caller.clone(), Placement::Context);
    let screen = |inputs: &[Input]| {
        Executor::default().screen(&target, CONTRACT, &Vec::from_iter(inputs), Until::THE_END)
    };
    let empty = |spare| Input { spare, ..Input::of(vec![Item::Packet(Bundle::new().into())]) };
    let [cramped, roomy] = &screen(&[empty(Some(0)), empty(None)])?[..] else { return Ok(false) };
    Ok(cramped.behaviour.harm() == Some(Harm::ReadsOutside)
        && !strays(&roomy.behaviour)
        && !screen(stacks(MANY_TRIES))?.iter().any(|it| is_a_change(&it.behaviour)))
}

/// The same every time, so that they can be compared.
fn stacks(count: usize) -> &'static [Input] {
    static ALL: LazyLock<Vec<Input>> = LazyLock::new(|| {
        let mut generator = Generator::new(0, true);
        (0..MANY_TRIES).map(|_| Input::of(generator.draw(&[Domain::Stack]))).collect()
    });
    &ALL[..count]
}

fn is_a_change(behaviour: &Behaviour) -> bool {
    matches!(behaviour, Behaviour::Returned { effect: Effect::Changed { .. }, .. })
}

/// An invalid image does not count, since a false table makes it one.
fn strays(behaviour: &Behaviour) -> bool {
    matches!(behaviour.harm(), Some(Harm::ReadsOutside | Harm::WritesOutside | Harm::Crashes))
}
