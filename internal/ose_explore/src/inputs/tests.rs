//! What is drawn, given the feedback on what was drawn before.

use std::collections::BTreeSet;
use std::sync::Arc;

use ose_ctosc::generate::{Domain, Generator};
use ose_ctosc::names::Kind;
use ose_engine::Harm;
use ose_engine::isolation::Operands;
use ose_engine::screening::{Behaviour, Effect};
use ose_engine::search::InputSource;

use super::corpus::Corpus;
use super::feedback::Feedback;
use super::hints::Hints;
use super::source::Inputs;
use super::{Input, InputShape};
use crate::fakes::*;
use crate::observation::NEAR_CHANGE;

fn source_of(domains: &[Domain], may_cut_room: bool) -> Inputs {
    let shape = InputShape { domains: domains.into(), is_for_libose: false, may_cut_room };
    let mut source = Inputs::new(shape, 0, Arc::default());
    source.round_len = 64;
    source
}

fn ints(may_cut_room: bool) -> Inputs {
    source_of(&[Domain::Of(Kind::INT)], may_cut_room)
}

fn draw(source: &mut Inputs, feedback: impl Fn(&Input) -> Feedback) -> Vec<Input> {
    let mut drawn = Vec::new();
    let mut try_out = |inputs: &[Input]| {
        drawn.extend_from_slice(inputs);
        Ok(inputs.iter().map(&feedback).collect())
    };
    source.draw(&mut try_out).unwrap();
    drawn
}

fn taking(effect: Effect) -> Feedback {
    Feedback {
        behaviour: Behaviour::Returned { result: 0, damage: None, has_leaked: false, effect },
        ..Feedback::default()
    }
}

#[test]
fn long_inputs_come_first_and_wait_if_a_round_ends_early() {
    let mut source = source_of(&[Domain::Of(Kind::String)], false);
    let mut first = Vec::new();
    let mut get_to_one = |inputs: &[Input]| {
        first = inputs.into();
        Ok(vec![Feedback::default()])
    };
    source.draw(&mut get_to_one).unwrap();
    assert!(first.iter().any(Input::is_long) && !input(1).is_long());
    assert_eq!(draw(&mut source, |_| Feedback::default())[0].size(), first[1].size());
    assert_eq!(draw(&mut source, |_| Feedback::default()).len(), 64);
}

#[test]
fn the_guard_is_mostly_at_the_end() {
    let at_start =
        draw(&mut ints(false), |_| Feedback::default()).iter().filter(|it| it.guards_start).count();
    assert!((4..32).contains(&at_start), "{at_start}");
}

#[test]
fn an_accepted_input_comes_again_with_little_room() {
    let spares = |may_cut_room, effect| {
        let mut source = ints(may_cut_room);
        let rounds = (0..20).flat_map(|_| draw(&mut source, |_| taking(effect)));
        Vec::from_iter(BTreeSet::from_iter(rounds.filter_map(|input| input.spare)))
    };
    assert_eq!(
        spares(true, Effect::Changed { growth: 100 }),
        [0, 96, 100, 104, 108, 112, 116, 120, 124, 128]
    );
    assert_eq!(spares(true, Effect::Unchanged), [0, 4, 8, 12, 16, 20, 24, 28]);
    assert!(
        spares(true, Effect::SetStatus).is_empty() && spares(false, Effect::Unchanged).is_empty()
    );
}

#[test]
fn a_comparison_is_given_the_value_that_it_wants() {
    let comparing = |is_fixed, constant_comes_first: bool| {
        let compare = |input: &Input| {
            let mut sides = [123_456_789, u64::from(int_in(input) as u32)];
            if !constant_comes_first {
                sides.reverse();
            }
            Feedback {
                operands: vec![Operands::Numbers { site: 0, width: 4, is_fixed, sides }],
                ..Feedback::default()
            }
        };
        let mut source = ints(false);
        draw(&mut source, compare);
        let is_hinted = source.hints.are_waiting();
        (is_hinted, draw(&mut source, compare).iter().any(|input| int_in(input) == 123_456_789))
    };
    assert_eq!([comparing(true, true), comparing(false, false)], [(true, true); 2]);
    assert!(!comparing(true, false).1);
}

#[test]
fn a_comparison_gets_only_so_many_tries() {
    let tries = |wanted: fn(u64) -> u64| {
        let mut hints = Hints::default();
        let is_followed = |&turn: &u64| {
            let operands =
                Operands::Numbers { site: 0, width: 4, is_fixed: true, sides: [wanted(turn), 5] };
            hints.follow(
                &operands,
                &input(5),
                &[Domain::Of(Kind::INT)],
                &mut Generator::new(0, false),
            );
            hints.take(usize::MAX).count() > 0
        };
        (0..100).filter(is_followed).count()
    };
    assert_eq!([tries(|_| 1000), tries(|turn| 1000 + turn)], [6, 24]);
}

#[test]
fn the_corpus_keeps_what_is_novel_or_accepted_or_near_a_change() {
    let is_kept = |feedback: Feedback| {
        let mut corpus = Corpus::default();
        corpus.learn(&input(1), &feedback);
        corpus.pick(&mut Generator::new(0, false)).is_some()
    };
    let refused = || Feedback { behaviour: Behaviour::Aborted, ..Feedback::default() };
    assert!(is_kept(taking(Effect::Unchanged)) && is_kept(taking(Effect::Changed { growth: 0 })));
    assert!(!is_kept(taking(Effect::SetStatus)) && !is_kept(refused()));
    assert!(is_kept(Feedback { is_novel: true, ..refused() }));
    assert!(
        is_kept(Feedback { reached: vec![mark_of(0)], ..refused() })
            && !is_kept(Feedback { reached: vec![*NEAR_CHANGE.end()], ..refused() })
    );
    assert!(!is_kept(Feedback { is_slow: true, ..taking(Effect::Unchanged) }));
    assert!(!is_kept(Feedback {
        is_novel: true,
        behaviour: Behaviour::of_harm(Harm::Crashes),
        ..refused()
    }));
}

#[test]
fn room_is_tried_before_a_smaller_value() {
    let source = ints(true);
    let simpler = |spare| {
        Vec::from_iter(
            source.simpler(&Input { spare, ..input(9) }).map(|it| (it.spare, int_in(&it))),
        )
    };
    assert_eq!(simpler(Some(8))[..3], [(None, 9), (Some(0), 9), (Some(8), 0)]);
    assert_eq!(simpler(Some(0))[..2], [(None, 9), (Some(0), 0)]);
    assert_eq!(simpler(None)[0], (None, 0));
    assert_eq!(
        [None, Some(0)].map(|spare| Inputs::is_short_of_room(&Input { spare, ..input(9) })),
        [false, true]
    );
}
