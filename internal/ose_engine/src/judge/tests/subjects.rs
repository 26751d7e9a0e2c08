//! What a call is given, and what makes its image valid.

use super::*;

fn dirty_image() -> Vec<u8> {
    let mut image = context_image(&bundle(&[]));
    image[FREE] = 1;
    image
}

#[test]
fn the_pointer_is_to_the_working_bundle_or_past_a_bare_size_word() {
    let start = |trial: Trial| (trial.subject.pointer, trial.subject.layout().is_some());
    assert_eq!(start(context(&[])), (Some(WORKING), true));
    assert_eq!(start(vm(&[])), (Some(WORKING), true));
    assert_eq!(start(bare(&[])), (Some(4), false));
    assert_eq!(start(null()), (None, false));
}

#[test]
fn a_stored_image_must_pass_every_rule_that_is_not_allowed() {
    let failure = Subject::load(&dirty_image(), &layout(), &[Rule::Padding]).unwrap_err();
    assert_eq!(titles(&failure), ["the fixture does not match libose-2022:"]);
    assert_says(&failure, "help: if the fixture is generated, run `ose-verify regen`");

    let subject = Subject::load(&dirty_image(), &layout(), &[Rule::ContextFreeDirty]).unwrap();
    assert_eq!(subject.memory.image(), dirty_image());
}

#[test]
fn no_call_starts_from_an_invalid_image_unless_the_rule_is_allowed() {
    let trial = Trial::of(Subject::image(dirty_image(), &layout()));
    let failure = trial.subject.ensure_valid().unwrap_err();
    assert_eq!(titles(&failure), ["the image is malformed before the call:"]);
    assert_says(&failure, "context-free-dirty");
    trial.allow(Rule::ContextFreeDirty).subject.ensure_valid().unwrap();
}

#[test]
fn a_bare_bundle_may_be_malformed() {
    Subject::bare(b"junk".into()).ensure_valid().unwrap();
}

#[test]
fn a_vm_must_stay_a_vm() {
    let empties = puts("/cx", bundle(&[]));
    let failure = vm(&[]).may_change(Place::WorkingBundle).rejects(&empties);
    assert_eq!(failure.damage().unwrap().rule, Some(Rule::ContextMissing));
    context(&[1]).may_change(Place::WorkingBundle).assert_accepts(empties);
}

#[test]
fn a_register_has_room_for_a_bundle_that_just_fills_it() {
    let has_room =
        |trial: Trial, name, len| trial.subject.has_room(&Place::named(name), &vec![0; len]);
    assert!(has_room(vm(&[1]), "stack", ROOM));
    assert!(!has_room(vm(&[1]), "stack", ROOM + 1));
    // It is for others to say that there is no such place.
    assert!(has_room(vm(&[]), "heap", ROOM + 1) && has_room(bare(&[]), "bundle", ROOM + 1));
}

#[test]
fn a_given_bundle_makes_the_image_that_would_be_built_with_it() {
    let given = |Trial { mut subject, .. }, name, ints| {
        subject.give(&Place::named(name), &bundle(ints)).unwrap();
        subject.memory.image().to_vec()
    };
    assert_eq!(given(context(&[1, 2]), "bundle", &[3]), context_image(&bundle(&[3])));
    assert_eq!(given(vm(&[]), "stack", &[1, 2, 3]), vm_image(&[1, 2, 3]));
}

#[test]
fn a_bundle_is_refused_where_it_cannot_go_and_the_image_is_left_alone() {
    let too_long = "the given bundle has 80 bytes, and context /_s (stack) has room for 64";
    for (trial, name, given, why) in [
        (bare(&[]), "bundle", bundle(&[]), "only a fixture has a context to fill"),
        (context(&[]), "stack", bundle(&[]), "there is no register \"stack\""),
        (context(&[]), "status", bundle(&[]), "a status cannot hold a bundle"),
        (context(&[]), "bundle", message(1).encode().unwrap(), "/cx must be given a bundle"),
        (vm(&[]), "bundle", bundle(&[]), "its registers; fill one of those: input, stack, env"),
        (vm(&[]), "/cx", bundle(&[]), "a VM's working bundle holds its registers"),
        (vm(&[]), "stack", bundle(&[1, 2, 3, 4]), too_long),
    ] {
        let mut subject = trial.subject.clone();
        assert_says(&subject.give(&Place::named(name), &given).unwrap_err(), why);
        assert_eq!(subject.memory, trial.subject.memory);
    }
}

#[test]
fn a_subject_reaches_another_process_with_its_layout_and_its_rules() {
    let sent = vm(&[1]).allow(Rule::Padding).allow(Rule::ContextFreeDirty).subject;
    let received: Subject = postcard::from_bytes(&postcard::to_allocvec(&sent).unwrap()).unwrap();
    assert_eq!(received.tolerance.allowed, [Rule::Padding, Rule::ContextFreeDirty]);
    assert_eq!(received.layout().unwrap().name(), "libose-2022");
    assert_eq!(received.memory, sent.memory);
    received.ensure_valid().unwrap();
}

#[test]
fn a_rule_travels_by_its_id_and_an_unknown_one_is_refused() {
    let allowed = |id: &str| {
        let sent = postcard::to_allocvec(&(vec![id], false)).unwrap();
        postcard::from_bytes::<crate::Tolerance>(&sent).ok().map(|tolerance| tolerance.allowed)
    };
    assert_eq!(allowed("padding"), Some(vec![Rule::Padding]));
    assert_eq!(allowed("pudding"), None);
}
