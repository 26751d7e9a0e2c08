//! Which harm of a draft is a finding.

use ose_ctosc::generate::Domain;
use ose_ctosc::tree::Item;
use ose_ctosc::{Packet, Value};
use ose_engine::isolation::{SeriesSettings, SideEffects};
use ose_engine::screening::CallError;
use ose_engine::{Failure, Harm, Site};

use crate::fakes::{aborts, fails, failure, returns};
use crate::inputs::{Input, InputShape};
use crate::judge::blame::{Blame, FailedCall};
use crate::judge::discoveries::Discovery;
use crate::judge::search_for_harm;
use crate::judge::shrinking::Shrinker;
use crate::observation::Observation;
use crate::run::campaign::Campaign;
use crate::targets::Target;
use crate::targets::draft::{Draft, Generated, Suits, Terms};

/// A draft that gets a packet and some room.
struct Drafted {
    draft: Draft,
    call: fn(&[u8], i32) -> Observation,
}

fn drafted(terms: Terms, call: fn(&[u8], i32) -> Observation) -> Drafted {
    let value = |domain, is_room| Generated { name: "value".into(), domain, is_room };
    let values = vec![value(Domain::Bytes, false), value(Domain::Ints(0, 512), true)];
    Drafted { draft: Draft { values, terms, ..Draft::default() }, call }
}

impl Target for Drafted {
    fn profile_count(&self) -> usize {
        1
    }

    fn shape(&self) -> InputShape {
        let domains = self.draft.values.iter().map(|value| value.domain).collect();
        InputShape { domains, is_for_libose: false, may_cut_room: false }
    }

    fn screen(
        &self,
        _: usize,
        inputs: &[&Input],
        _: SeriesSettings,
    ) -> Result<Vec<Observation>, CallError> {
        inputs.iter().map(|input| self.run_alone(0, input)).collect()
    }

    fn run_alone(&self, _: usize, input: &Input) -> Result<Observation, CallError> {
        let (Item::Packet(packet), Item::Argument(room)) = (&*input.values[0], &*input.values[1])
        else {
            panic!()
        };
        let &Value::Int(room) = room.value() else { panic!() };
        Ok((self.call)(&packet.encode().unwrap(), room))
    }

    fn locate(&self, _: usize, _: &Input, failure: &Failure) -> Option<Site> {
        failure.site().cloned()
    }

    fn draft(&self) -> Option<&Draft> {
        Some(&self.draft)
    }
}

fn unless(is_harmful: bool) -> Observation {
    if is_harmful { fails(Harm::ReadsOutside, 1) } else { returns(0) }
}

fn blame_with(target: &Drafted, packet: &[u8], side_effects: SideEffects) -> Blame {
    let input = &Input::of(vec![Item::Packet(Packet::raw(packet)), Item::Argument(0.into())]);
    let failure = &failure(Harm::ReadsOutside, 1);
    Blame::of(target, &FailedCall { profile: 0, input, failure, side_effects }).unwrap()
}

fn blame(target: &Drafted, packet: &[u8]) -> Blame {
    blame_with(target, packet, SideEffects::default())
}

fn findings(target: &Drafted) -> usize {
    search_for_harm(target, 0, 2000).unwrap().1.smallest.len()
}

const NO_ARGUMENT: &[u8] = b"/a\0\0,\0\0\0";
const CUT_INT: &[u8] = b"/a\0\0,i\0\0\0\0";

/// It reads a word after the type tags of whatever starts as a message.
fn reads_a_word(packet: &[u8], _: i32) -> Observation {
    if packet.starts_with(b"/a\0\0,") || packet.starts_with(b"/ab") {
        unless(packet.len() < 12)
    } else {
        aborts()
    }
}

#[test]
fn harm_is_a_finding_only_if_the_twins_survive() {
    let cramped = drafted(Terms::default(), |_, room| unless(room < 100));
    assert_eq!(blame(&cramped, NO_ARGUMENT), Blame::LikelyLibrary);
    let always = drafted(Terms::default(), |_, _| unless(true));
    assert_eq!(blame(&always, CUT_INT), Blame::Caller);
    let refuses_the_rest =
        drafted(Terms::default(), |it, _| if it == CUT_INT { unless(true) } else { aborts() });
    assert_eq!(blame(&refuses_the_rest, CUT_INT), Blame::Caller);
}

#[test]
fn an_accessor_with_a_precondition_answers_for_a_packet_that_says_it_has_its_argument() {
    let of_int = drafted(Terms { suits: Suits::Tag(b'i'), ..Terms::default() }, reads_a_word);
    assert_eq!(blame(&of_int, CUT_INT), Blame::LikelyAccessor);
    assert_eq!(blame(&of_int, NO_ARGUMENT), Blame::Caller);
    assert_eq!(blame(&of_int, b"/a\0\0,f\0\0\0\0"), Blame::LikelyLibrary);
    assert_eq!(findings(&of_int), 1);
}

#[test]
fn a_failure_on_any_ordinary_input_withdraws_what_rests_on_twins() {
    let unnamed = drafted(Terms::default(), reads_a_word);
    assert_eq!(blame(&unnamed, CUT_INT), Blame::LikelyLibrary);
    assert_eq!(findings(&unnamed), 0);
    assert_eq!(findings(&drafted(Terms::default(), |it, _| unless(it.len() % 4 != 0))), 1);
}

#[test]
fn neither_a_refusal_nor_an_earlier_call_is_held_against_the_function() {
    let terms = Terms { has_no_precondition: true, ..Terms::default() };
    let mut target = drafted(terms, |_, _| unless(true));
    assert_eq!(blame(&target, CUT_INT), Blame::Library);
    let mut refused = SideEffects::default();
    refused.refused.sockets = 1;
    assert_eq!(blame_with(&target, CUT_INT, refused), Blame::Confinement);
    target.draft.earlier = vec!["culprit".into()];
    assert_eq!(blame(&target, CUT_INT), Blame::Elsewhere);
}

#[test]
fn shrinking_keeps_the_blame_so_that_no_excuse_fits_it_later() {
    let terms = Terms { suits: Suits::Tag(b'i'), ..Terms::default() };
    let target =
        drafted(terms, |it, _| if it.len() % 4 == 0 { returns(0) } else { fails(Harm::Hangs, 1) });
    let input = Input::of(vec![Item::Packet(Packet::raw(CUT_INT)), Item::Argument(9.into())]);
    let found = Discovery::of(&target, 0, &input).unwrap().unwrap();
    let campaign = Campaign::new(target.shape(), 0, Default::default());
    let shrunk = Shrinker::new(&target, &campaign, &found, &|| false).shrink().unwrap();
    assert_eq!(Vec::from_iter(shrunk.iter().map(|it| it.blame)), [Blame::LikelyAccessor]);
}
