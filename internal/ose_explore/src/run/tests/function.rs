//! A function, tried out for its placement, screened and run alone.

use std::sync::Arc;

use ose_ctosc::generate::Domain;
use ose_ctosc::tree::Item;
use ose_ctosc::{Bundle, Message};
use ose_engine::isolation::{CallEnd, Process, Run, Settings, WorkingBundle};
use ose_engine::screening::{
    Batch, Behaviour, CallError, CallReport, Mode, Placement, ResultPart, Screening,
};
use ose_engine::{Harm, Subject, Tolerance};
use ose_layout::Layout;
use ose_validate::image::Image;

use crate::inputs::Input;
use crate::run::executor::{Executor, Until};
use crate::run::placement::{find_placement, only_looks_for_registers};
use crate::targets::Target;
use crate::targets::function::{Caller, FunctionTarget};

/// It is called in real children. With two layouts it has two profiles.
#[derive(Clone)]
struct Closure<'a> {
    layouts: Vec<Layout>,
    tolerance: Tolerance,
    call: &'a dyn Fn(&mut WorkingBundle<'_>),
}

fn process() -> Process<'static> {
    Process { runs_rust: true, ..Process::default() }
}

impl Caller for Closure<'_> {
    fn layouts(&self) -> &[Layout] {
        &self.layouts
    }

    fn tolerance(&self) -> &Tolerance {
        &self.tolerance
    }

    fn screen(&self, _: usize, batch: &Batch) -> Result<Screening, CallError> {
        ose_engine::screening::screen(batch, process(), &|bundle| {
            (self.call)(bundle);
            CallReport { end: CallEnd::Returned, parts: Vec::new(), leak: None }
        })
    }

    fn run_alone(&self, _: usize, subject: &Subject) -> Vec<Run> {
        ose_engine::isolation::run(subject, &Settings::default(), process(), &|stage| {
            stage.begin_call();
            (self.call)(stage.bundle());
            stage.end_call(false);
        })
    }
}

fn layout() -> Layout {
    Layout::builtin("libose-2023").unwrap()
}

fn closure<'a>(call: &'a dyn Fn(&mut WorkingBundle<'_>)) -> Closure<'a> {
    Closure { layouts: vec![layout(); 2], tolerance: Tolerance::default(), call }
}

/// It has a string of this length on it.
fn stack(len: usize) -> Input {
    Input::of(vec![Item::Packet(
        Bundle::new().element(Message::new("").arg("a".repeat(len).as_str())).into(),
    )])
}

/// Changes the time tag of the bundle at `address`.
fn touching(address: &str) -> impl Fn(&mut WorkingBundle<'_>) {
    move |bundle| {
        let image = Image::read(bundle.image(), &layout(), None);
        let context = image.contexts.iter().find(|context| context.address == address.as_bytes());
        if let Some(start) = context.and_then(|context| context.bundle_start) {
            bundle.image()[start + 15] ^= 2;
        }
    }
}

/// What screening makes of a call in each of the two profiles, which a run alone must agree with.
fn behaviours(mode: Mode, call: &dyn Fn(&mut WorkingBundle<'_>)) -> [Behaviour; 2] {
    let target = FunctionTarget { mode, ..FunctionTarget::new(closure(call), Placement::Context) };
    [0, 1].map(|profile| {
        let screened =
            Executor::default().screen(&target, profile, &[&stack(1)], Until::THE_END).unwrap()[0]
                .behaviour;
        let alone = target.run_alone(profile, &stack(1)).unwrap().behaviour;
        assert_eq!((screened.harm(), screened.is_refusal()), (alone.harm(), alone.is_refusal()));
        alone
    })
}

fn comparing() -> Mode {
    Mode::Comparing { ignored: Vec::new() }
}

#[test]
fn an_abort_is_harm_only_outside_the_contract_and_never_in_a_comparison() {
    let abort = |_: &mut WorkingBundle<'_>| std::process::abort();
    assert_eq!(
        behaviours(Mode::Judging, &abort),
        [Behaviour::Aborted, Behaviour::Failed(Harm::Aborts.into())]
    );
    assert_eq!(behaviours(comparing(), &abort), [Behaviour::Aborted; 2]);
}

#[test]
fn a_function_may_change_only_its_own_bundle() {
    for mode in [Mode::Judging, comparing()] {
        assert!(behaviours(mode.clone(), &touching("/cx"))[0].has_returned());
        assert_eq!(
            behaviours(mode.clone(), &touching("/sx"))[0].damage(),
            Some(Harm::TouchesMore.into())
        );
        assert_eq!(behaviours(mode, &|_| panic!("on purpose"))[0].harm(), Some(Harm::Crashes));
    }
}

#[test]
fn a_compared_call_has_a_result() {
    assert_ne!(behaviours(comparing(), &|_| {})[0], behaviours(comparing(), &touching("/cx"))[0]);

    let target = FunctionTarget {
        mode: comparing(),
        ..FunctionTarget::new(closure(&|_| {}), Placement::Context)
    };
    let result = target.run_alone(0, &stack(1)).unwrap().result;
    let bundle = Bundle::new().element(Message::new("").arg("a")).encode().unwrap();
    assert_eq!(result[2..], [ResultPart::bytes("bundle", &bundle), ResultPart::text("status", 0)]);
}

#[test]
fn a_context_gets_the_room_that_its_input_asks_for_and_a_vm_keeps_its_own() {
    let context = FunctionTarget::new(closure(&|_| {}), Placement::Context);
    let spaces = [stack(1), Input { spare: Some(8), ..stack(1) }, stack(400)]
        .map(|input| context.space(&input));
    assert_eq!(spaces, [None, Some(16 + 8), Some(2048)]);
    assert_eq!(
        (context.shape().domains, context.shape().may_cut_room),
        (vec![Domain::Stack], true)
    );

    let vm = FunctionTarget::new(closure(&|_| {}), Placement::vm(&layout()));
    assert_eq!(
        (vm.space(&stack(400)), vm.shape().may_cut_room, vm.profile_count()),
        (None, false, 2)
    );
    assert_eq!(vm.shape().domains[..2], [Domain::Stack, Domain::Register]);
    assert_eq!(vm.run_alone(0, &stack(60_000)).unwrap().behaviour, Behaviour::Skipped);
}

#[test]
fn only_the_stack_is_given_even_if_it_is_empty() {
    let vm = FunctionTarget::new(closure(&|_| {}), Placement::vm(&layout()));
    let empty = || Arc::new(Item::Packet(Bundle::new().into()));
    let input = Input { values: vec![empty(), empty(), stack(1).values.remove(0)], ..stack(1) };
    assert!(vm.givens(&input).map(|(index, _)| index).eq([0, 2]));
}

#[test]
fn a_function_takes_a_vm_if_it_changes_a_register_or_is_said_to() {
    let placement = |call: &dyn Fn(&mut WorkingBundle<'_>), takes_a_vm| {
        find_placement(&closure(call), takes_a_vm, &|| false).unwrap()
    };
    let usual = Placement::vm(&layout());
    assert_eq!(placement(&touching("/_e"), false), usual);
    assert_eq!(
        [false, true].map(|takes_a_vm| placement(&|_| {}, takes_a_vm)),
        [Placement::Context, usual]
    );

    let reading_its_input = |bundle: &mut WorkingBundle<'_>| {
        let image = Image::read(bundle.image(), &layout(), None);
        let input = image.contexts.iter().find(|context| context.address == *b"/_i");
        if input.and_then(|input| image.bundle_of(input)).is_some_and(|it| it.len() > 16) {
            touching("/_e")(bundle);
        }
    };
    assert_eq!(placement(&reading_its_input, false), Placement::Vm(0));
}

#[test]
fn damage_shows_which_register_a_vm_function_reads_but_not_that_it_takes_a_vm() {
    let damaging_its_input = |bundle: &mut WorkingBundle<'_>| {
        let image = Image::read(bundle.image(), &layout(), None);
        let input = image.contexts.iter().find(|context| context.address == *b"/_i");
        if let Some(input) = input
            && image.bundle_of(input).is_some_and(|it| it.len() > 16)
        {
            let marker = input.bundle_start.unwrap();
            bundle.image()[marker] = 0;
        }
    };
    let placement =
        |takes_a_vm| find_placement(&closure(&damaging_its_input), takes_a_vm, &|| false).unwrap();
    assert_eq!([true, false].map(placement), [Placement::Vm(0), Placement::Context]);
}

#[test]
fn a_function_that_a_false_table_leads_astray_takes_a_vm() {
    let trusting = |bundle: &mut WorkingBundle<'_>| {
        assert!(Image::read(bundle.image(), &layout(), None).report.is_ok());
    };
    let placement = |call: &dyn Fn(&mut WorkingBundle<'_>)| {
        find_placement(&closure(call), false, &|| false).unwrap()
    };
    assert_eq!(placement(&trusting), Placement::vm(&layout()));
    assert_eq!(placement(&|_| panic!("on purpose")), Placement::Context);
}

#[test]
#[allow(unsafe_code)]
fn a_word_that_only_reads_the_table_of_registers_is_told_from_one_that_works_on_a_context() {
    let reading = |bundle: &mut WorkingBundle<'_>| {
        // SAFETY: the call runs in a child, where a guard page stops the read if it strays.
        unsafe { bundle.as_mut_ptr().add(76).read_volatile() };
    };
    let working = |bundle: &mut WorkingBundle<'_>| {
        reading(bundle);
        touching("/cx")(bundle);
    };
    let only_looks =
        |call: &dyn Fn(&mut WorkingBundle<'_>)| only_looks_for_registers(&closure(call)).unwrap();
    assert_eq!(
        [only_looks(&reading), only_looks(&working), only_looks(&|_| {})],
        [true, false, false]
    );
}
