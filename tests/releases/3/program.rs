//! Every documented item that the third release added, as a user's program would name it.

use ose_fixtures::{
    Class, Ending, Exception, Framing, Grade, assert_osc_eq, grade_framer, grade_matcher, grade_unframer, include_osc, osc, vectors,
    without_time_tags,
};

#[test]
fn a_file_of_notation() {
    const PACKET: [u8; 32] = include_osc!("releases/3/project/notation/a.ctosc");
    assert_osc_eq!(PACKET, osc! { bundle { "/a"(1) } });
}

#[test]
fn all_but_the_time_tags() {
    let stamped = osc! { bundle(5, 6) { bundle(7, 8) { "/a"(time(1, 2)) } } };
    assert_osc_eq!(without_time_tags(&stamped), osc! { bundle { bundle { "/a"(time(1, 2)) } } });
}

#[test]
fn grading() {
    let open = vectors().find(|vector| vector.name() == "tags-absent.message").unwrap();
    assert_eq!((open.class(), open.class().id()), (Class::Open, "open"));
    assert!(open.basis().starts_with("OSC 1.0"));

    let literal: Grade = grade_matcher(|pattern: &str, address: &str| Ok::<_, String>(pattern == address));
    assert!(!literal.is_ok() && literal.to_string().contains("pattern-star."));
    grade_framer(Framing::Size, |packet: &[u8]| Ok::<_, String>([&(packet.len() as u32).to_be_bytes(), packet].concat())).assert();
    assert!(!grade_unframer(Framing::Slip, |reads: &[Vec<u8>]| Ok::<_, String>(reads.to_vec())).is_ok());
}

#[allow(dead_code)]
fn what(ending: &Ending<()>) -> Option<&str> {
    if let Ending::Threw(exception) = ending { Some(Exception::what(exception)) } else { None }
}
