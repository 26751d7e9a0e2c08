//! The names by which a test speaks of an image's parts.

use ose_validate::image::Image;

use super::*;

/// Where the bundle of the context at `place` starts.
fn find(image: &[u8], place: Place) -> Result<usize, String> {
    let image = Image::read(image, &layout(), None);
    Ok(place.find(&image, &layout())?.bundle_start.unwrap())
}

#[test]
fn a_name_means_a_place_and_is_printed_as_in_a_case() {
    for (name, place, printed) in [
        ("bundle", Place::WorkingBundle, "bundle"),
        ("status", Place::Status, "status"),
        ("stack", Place::Register("stack".into()), "stack"),
        ("/_x", Place::Context("/_x".into()), "\"/_x\""),
    ] {
        assert_eq!(Place::named(name), place);
        assert_eq!((place.name(), place.to_string().as_str()), (name, printed));
    }
    assert_eq!(Place::Packet.to_string(), "packet");
}

#[test]
fn each_context_is_called_by_its_role_or_else_by_its_address() {
    let names = |image: &[u8]| {
        let contexts = Image::read(image, &layout(), None).contexts;
        Vec::from_iter(contexts.iter().map(|context| Place::of(context).to_string())).join(" ")
    };
    assert_eq!(names(&vm_image(&[])), r#""/sx" bundle "/_0" input stack env control dump output"#);
    assert_eq!(names(&context_image(&nest())), r#""/sx" bundle "/_x""#);
}

#[test]
fn a_context_is_found_by_its_name_or_its_address() {
    for (name, start) in [
        ("bundle", WORKING),
        ("status", WORKING),
        ("/cx", WORKING),
        ("/sx", SX),
        ("/_0", TABLE),
        ("input", INPUT),
        ("env", ENV),
        ("/_e", ENV),
    ] {
        assert_eq!(find(&vm_image(&[]), Place::named(name)), Ok(start), "{name}");
    }
}

#[test]
fn an_address_need_not_start_with_a_slash() {
    let mut image = context_image(&nest());
    image[FIRST + ADDRESS] = b'x';
    assert_eq!(find(&image, Place::named("x_x")), Ok(NESTED));
}

#[test]
fn a_place_that_is_not_there_says_why() {
    let why = |image: &[u8], place| find(image, place).unwrap_err();
    assert_eq!(
        why(&vm_image(&[]), Place::named("heap")),
        "the VM has no register \"heap\"; it should have input, stack, env, control, dump, output"
    );
    assert_eq!(
        why(&context_image(&bundle(&[])), Place::named("stack")),
        "there is no register \"stack\": the image is a context, not a VM"
    );
    assert_eq!(why(&vm_image(&[]), Place::Packet), "the packet is no part of the image");
    assert_eq!(why(&[0; 64], Place::WorkingBundle), "the image has no readable context /cx");
}
