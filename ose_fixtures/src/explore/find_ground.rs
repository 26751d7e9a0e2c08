//! Whether a function takes a context or a VM, and which register it reads.

use std::sync::Arc;

use ose_ctosc::internal::Generator;

use super::input::{Input, Until, screen_all};
use super::screen::Answer;
use super::{Ground, Target};

/// How many stacks are tried in the register `stack`, and in each of the others.
const TRIES_ON_THE_STACK: usize = 512;
const TRIES_ELSEWHERE: usize = 32;

/// After this many have done harm in one register, no more are tried there.
const MOST_HARMS: usize = 4;

/// Only a function that takes a VM changes a register and leaves the VM valid, or changes one in
/// its place. The last is an exception to that: to any other function it is the top of the stack.
pub(super) fn find_ground(
    target: &dyn Target,
    takes_a_vm: bool,
    is_time: &dyn Fn() -> bool,
) -> Result<Ground, String> {
    let registers =
        target.layouts().iter().map(|layout| layout.registers().count()).min().unwrap_or(0);
    if registers == 0 {
        return Ok(Ground::Context);
    }
    // The same stacks for every campaign, so that those on one function agree.
    let mut generator = Generator::new(0, true);
    let new = |_| Input { stack: Arc::new(generator.stack()), spare: None, guards_start: false };
    let inputs: Vec<_> = (0..TRIES_ON_THE_STACK).map(new).collect();

    let usual = Ground::vm(&target.layouts()[0]);
    let others = (0..registers).map(Ground::Vm).filter(|&ground| ground != usual);
    for (ground, tries) in [(usual, TRIES_ON_THE_STACK)]
        .into_iter()
        .chain(others.map(|ground| (ground, TRIES_ELSEWHERE)))
    {
        let until = Until {
            harms: Some((MOST_HARMS, None)),
            edits_register: ground != Ground::Vm(registers - 1),
            is_time,
        };
        let answers = screen_all(target, 0, ground, inputs[..tries].iter(), until)?;
        if answers.iter().any(|answer| {
            matches!(answer, Answer::EditedRegister | Answer::Accepted { has_changed: true, .. })
        }) {
            return Ok(ground);
        }
    }
    Ok(if takes_a_vm { usual } else { Ground::Context })
}
