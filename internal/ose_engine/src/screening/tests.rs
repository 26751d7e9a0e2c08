//! Closures are screened in real children.

use ose_ctosc::{Bundle, Message};
use ose_layout::Layout;
use ose_validate::Rule;
use ose_validate::image::{ContextPart, Image};

use super::*;
use crate::isolation::{CallEnd, Leak, Process, SeriesSettings, WorkingBundle};
use crate::{Harm, Place, PortableLayout, Tolerance};

fn layout() -> Layout {
    Layout::builtin("libose-2023").unwrap()
}

/// Its one input is a stack with an int on it, which takes 32 bytes.
fn batch(placement: Placement, mode: Mode) -> Batch {
    let stack = Bundle::new().element(Message::new("").arg(1)).encode().unwrap();
    Batch {
        layout: PortableLayout(layout()),
        tolerance: Tolerance::default(),
        placement,
        places: placement.places(&layout()),
        mode,
        entries: vec![BatchEntry {
            givens: vec![(0, 0..stack.len())],
            space: None,
            guards_start: false,
        }],
        bundles: stack.into(),
        settings: SeriesSettings { seen: None, steps: 1, most_deaths: 1, keeps_parts: false },
    }
}

fn env() -> ContextPart {
    ContextPart::Register(String::from("env").try_into().unwrap())
}

fn ends(end: CallEnd, value: &[u8]) -> CallReport {
    CallReport { end, parts: vec![ResultPart::bytes("value", value)], leak: None }
}

fn behaviour_in(batch: &Batch, call: impl Fn(&mut WorkingBundle<'_>) -> CallReport) -> Behaviour {
    let process = Process { runs_rust: true, ..Process::default() };
    screen(batch, process, &call)
        .unwrap()
        .remove(0)
        .answer
        .map_or_else(Behaviour::of_harm, |it| it.behaviour)
}

/// A call that writes `bytes` at `offset` from the start of its bundle, and returns.
fn writing(offset: isize, bytes: &[u8]) -> impl Fn(&mut WorkingBundle<'_>) -> CallReport {
    move |bundle| {
        let start = bundle.offset().wrapping_add_signed(offset);
        bundle.image()[start..][..bytes.len()].copy_from_slice(bytes);
        ends(CallEnd::Returned, b"")
    }
}

/// Writes to the last byte of the stack's time tag, or to the status, of one part of the image.
fn touching(part: ContextPart, status: bool) -> impl Fn(&mut WorkingBundle<'_>) -> CallReport {
    move |bundle| {
        let image = Image::read(bundle.image(), &layout(), None);
        let context = image.part(&part).unwrap();
        let at = if status {
            context.status_offset().unwrap() + 3
        } else {
            context.bundle_start.unwrap() + 15
        };
        bundle.image()[at] ^= 2;
        ends(CallEnd::Returned, b"")
    }
}

fn in_context(call: impl Fn(&mut WorkingBundle<'_>) -> CallReport) -> Behaviour {
    behaviour_in(&batch(Placement::Context, Mode::Judging), call)
}

fn returned(effect: Effect) -> Behaviour {
    Behaviour::Returned { result: 0, damage: None, has_leaked: false, effect }
}

#[test]
fn a_call_that_returns_tells_its_effect() {
    assert_eq!(in_context(writing(31, &[1])), returned(Effect::Unchanged));
    assert_eq!(in_context(writing(31, &[2])), returned(Effect::Changed { growth: 0 }));
    assert_eq!(in_context(touching(ContextPart::Working, true)), returned(Effect::SetStatus));
}

#[test]
fn a_call_may_not_damage_its_image_or_touch_another_context() {
    assert_eq!(in_context(writing(40, &[1])).harm(), Some(Harm::InvalidImage));
    assert_eq!(in_context(touching(ContextPart::Status, false)).harm(), Some(Harm::TouchesMore));

    let mut tolerant = batch(Placement::Context, Mode::Judging);
    tolerant.tolerance.allowed.push(Rule::ContextFreeDirty);
    assert!(behaviour_in(&tolerant, writing(40, &[1])).has_returned());
}

#[test]
fn a_vm_owns_its_registers() {
    let in_vm =
        |part| behaviour_in(&batch(Placement::vm(&layout()), Mode::Judging), touching(part, false));
    assert_eq!(in_vm(env()), returned(Effect::Changed { growth: 0 }));
    assert_eq!(in_vm(ContextPart::Status).harm(), Some(Harm::TouchesMore));
}

#[test]
fn each_way_not_to_return_is_told_apart() {
    assert_eq!(in_context(|_| ends(CallEnd::Aborted, b"")), Behaviour::Aborted);
    assert_eq!(in_context(|_| std::process::abort()), Behaviour::Aborted);
    assert_eq!(in_context(|_| ends(CallEnd::OutOfSteps, b"")).harm(), Some(Harm::Hangs));
    assert_eq!(in_context(|_| panic!("on purpose")).harm(), Some(Harm::Crashes));
    assert!(matches!(in_context(|_| ends(CallEnd::Threw, b"a")), Behaviour::Threw { .. }));
}

#[test]
fn an_input_that_does_not_fit_is_skipped() {
    let mut batch = batch(Placement::Context, Mode::Judging);
    batch.entries[0].space = Some(12);
    assert_eq!(behaviour_in(&batch, |_| panic!("it was called")), Behaviour::Skipped);
    batch.entries[0].space = Some(16);
    assert!(behaviour_in(&batch, writing(31, &[2])).has_returned());
}

#[test]
fn a_result_has_the_value_and_each_context_that_is_not_ignored() {
    let result = |ignored: &[&str], call: &dyn Fn(&mut WorkingBundle<'_>) -> CallReport| {
        let ignored = ignored.iter().map(|&address| address.into()).collect();
        match behaviour_in(&batch(Placement::vm(&layout()), Mode::Comparing { ignored }), call) {
            Behaviour::Returned { result, .. } => result,
            other => panic!("{other:?}"),
        }
    };
    let nothing = |_: &mut WorkingBundle<'_>| ends(CallEnd::Returned, b"");
    let env = touching(env(), false);
    assert_eq!(result(&[], &nothing), result(&[], &nothing));
    assert_ne!(result(&[], &nothing), result(&[], &|_| ends(CallEnd::Returned, b"1")));
    assert_ne!(result(&[], &nothing), result(&[], &touching(ContextPart::Working, true)));
    assert_ne!(result(&[], &nothing), result(&[], &env));
    assert_eq!(result(&["/_e"], &nothing), result(&["/_e"], &env));
}

#[test]
fn a_leak_is_harm_and_only_the_contract_may_refuse() {
    let leak = Some(Leak { blocks: 1, len: 1 });
    for end in [CallEnd::Returned, CallEnd::Threw] {
        let behaviour = in_context(|_| CallReport { leak, ..ends(end, b"") });
        assert_eq!(behaviour.judged(true).harm(), Some(Harm::Leaks));
    }
    let threw = Behaviour::Threw { result: 0, has_leaked: false };
    for (behaviour, elsewhere) in [
        (Behaviour::Aborted, Some(Harm::Aborts)),
        (threw, Some(Harm::Throws)),
        (Behaviour::RETURNED, None),
    ] {
        assert_eq!(
            (behaviour.judged(true), behaviour.judged(false).harm()),
            (behaviour, elsewhere)
        );
    }
}

#[test]
fn a_comparison_keeps_the_result_of_an_invalid_image_as_far_as_it_can_be_read() {
    let compared = |offset, bytes: &[u8]| {
        behaviour_in(
            &batch(Placement::Context, Mode::Comparing { ignored: Vec::new() }),
            writing(offset, bytes),
        )
    };
    let dirty = compared(100, &[1]);
    assert!(dirty.has_returned() && dirty.damage().is_some_and(crate::Symptoms::spares_bundles));
    assert_eq!(compared(-4, &[0x7f]).harm(), Some(Harm::InvalidImage));
}

#[test]
fn the_stack_comes_first_among_the_places() {
    let places = |placement: Placement| {
        Vec::from_iter(placement.places(&layout()).iter().map(Place::to_string))
    };
    assert_eq!(places(Placement::Context), ["bundle"]);
    assert_eq!(places(Placement::vm(&layout()))[..3], ["stack", "input", "env"]);
    assert_eq!(places(Placement::Vm(0)), Vec::from_iter(layout().registers()));
    assert_eq!(places(Placement::VmWithFalseTable), places(Placement::vm(&layout())));
}

#[test]
fn only_a_false_table_makes_a_new_image_invalid() {
    let is_valid = |placement: Placement| {
        placement.new_subject(&layout(), None).unwrap().ensure_valid().is_ok()
    };
    assert!(is_valid(Placement::Context) && is_valid(Placement::Vm(0)));
    assert!(!is_valid(Placement::VmWithFalseTable));
}

#[test]
fn plenty_of_space_is_room_for_four() {
    assert_eq!([16, 48].map(space_taken), [0, 32]);
    assert_eq!([256, 257, 600].map(plenty_of_space), [None, Some(2048), Some(4096)]);
}
