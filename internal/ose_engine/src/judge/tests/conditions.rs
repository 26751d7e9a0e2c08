//! An `expect that` must leave the image valid and the packet as it was.

use super::*;

fn trial() -> Trial {
    context(&[1]).with_packet(message(1).encode().unwrap())
}

/// A call that does `work`, and then a condition that does `condition` to `area`.
fn checked(
    stage: &mut Stage<'_>,
    work: impl Fn(&mut [u8]),
    area: Area,
    condition: impl Fn(&mut [u8]),
) {
    stage.begin_call();
    work(stage.area(Area::Image));
    stage.end_call(true);
    condition(stage.area(area));
    stage.end_condition();
}

fn damage(trial: &Trial, call: usize, body: impl Fn(&mut Stage<'_>)) -> Option<Failure> {
    trial.subject.damage_after(&trial.staged(body), call).map(Failure::from)
}

#[test]
fn a_condition_may_change_the_image_but_must_leave_it_valid() {
    let changes =
        |stage: &mut Stage<'_>| checked(stage, nothing, Area::Image, sets(FIRST + INT, 2));
    assert!(damage(&trial(), 0, changes).is_none());

    let dirties = |stage: &mut Stage<'_>| checked(stage, nothing, Area::Image, pokes(FREE, 1));
    let failure = damage(&trial(), 0, dirties).unwrap();
    assert_eq!(titles(&failure), ["an `expect that` left the image invalid:"]);
    assert_says(&failure, "help: to test that C, make it a `call`");
    assert_eq!(harm(&failure), Harm::InvalidImage);
}

#[test]
fn a_condition_must_not_change_the_packet() {
    let failure = damage(&trial(), 0, |stage| checked(stage, nothing, Area::Packet, sets(8, 2)));
    assert_eq!(titles(&failure.unwrap()), ["an `expect that` changed the packet"]);
}

#[test]
fn a_condition_is_not_blamed_for_the_call_or_the_tear_down() {
    assert!(
        damage(&trial(), 0, |stage| checked(stage, pokes(FREE, 1), Area::Image, nothing)).is_none()
    );
    let wrecked_afterwards = |stage: &mut Stage<'_>| {
        checked(stage, nothing, Area::Image, nothing);
        stage.area(Area::Image).fill(0xff);
    };
    assert!(damage(&trial(), 0, wrecked_afterwards).is_none());
}

#[test]
fn the_conditions_of_an_earlier_call_are_judged_by_what_the_next_has_found() {
    let body = |stage: &mut Stage<'_>| {
        checked(stage, nothing, Area::Image, pokes(FREE, 1));
        checked(stage, pokes(FREE, 0), Area::Image, nothing);
    };
    let is_blamed = [0, 1, 2].map(|call| damage(&trial().then(), call, body).is_some());
    assert_eq!(is_blamed, [true, false, false]);
}

#[test]
fn a_call_with_nothing_after_it_has_no_conditions_to_blame() {
    let body = |stage: &mut Stage<'_>| {
        call(stage, nothing);
        pokes(FREE, 1)(stage.area(Area::Image));
        call(stage, nothing);
    };
    assert!(damage(&trial().then(), 0, body).is_none());
}
