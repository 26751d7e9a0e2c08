//! The generator, the shrinker and the one-fault variants, held against the reader.

use std::collections::BTreeSet;

use ose_ctosc::generate::{Domain, Generator, smaller};
use ose_ctosc::names::Kind;
use ose_ctosc::tree::Item;
use ose_fixtures::{Arg, Bundle, Message, Packet, Value, strategy};
use ose_validate::{Dialect, validate};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

fn packets(is_for_libose: bool, count: usize) -> Vec<Packet> {
    let mut generator = Generator::new(1, is_for_libose);
    let one = |_| match generator.items(&[Kind::Element]).remove(0) {
        Item::Packet(packet) => packet,
        other => panic!("{other:?}"),
    };
    (0..count).map(one).collect()
}

#[track_caller]
fn assert_clean(packet: &Packet, dialect: Dialect) {
    let report = validate(&packet.encode().unwrap(), dialect);
    assert!(report.is_clean(), "{packet}\n{report}");
}

#[test]
fn what_is_generated_mutated_or_shrunk_is_well_formed() {
    packets(false, 2000).iter().for_each(|packet| assert_clean(packet, Dialect::Osc));
    for packet in packets(false, 50) {
        for item in smaller(&Item::Packet(packet), Kind::Element) {
            let Item::Packet(simpler) = item else { panic!("{item:?}") };
            assert_clean(&simpler, Dialect::Osc);
        }
    }
    let mut generator = Generator::new(2, true);
    for _ in 0..100 {
        let mut stack = generator.draw(&[Domain::Stack]).remove(0);
        for _ in 0..20 {
            let Item::Packet(packet) = &stack else { panic!("{stack:?}") };
            assert_clean(packet, Dialect::Ose);
            generator.mutate(&mut stack, Domain::Stack);
        }
    }
}

#[test]
fn two_hundred_values_have_what_breaks_osc_code() {
    fn note(packet: &Packet, depth: usize, seen: &mut BTreeSet<String>) {
        if let Some(bundle) = packet.as_bundle() {
            seen.insert(format!(
                "{} bundle at {}",
                if bundle.contents().is_empty() { "empty" } else { "full" },
                depth.min(1)
            ));
            return bundle.contents().iter().for_each(|element| note(element, depth + 1, seen));
        }
        let message = packet.as_message().unwrap();
        seen.extend([
            format!("address {}", message.address().len() % 4),
            format!("tags {}", message.arguments().len().min(4)),
        ]);
        seen.extend(message.arguments().iter().map(|arg| match arg.value() {
            Value::String(text) => format!("string {}", text.as_bytes().len()),
            Value::Blob(blob) => format!("blob {}", blob.to_bytes().unwrap().len()),
            _ => arg.to_string(),
        }));
    }
    let mut seen = BTreeSet::new();
    packets(false, 200).iter().for_each(|packet| note(packet, 0, &mut seen));
    let lengths = ["address", "tags", "string", "blob"]
        .into_iter()
        .flat_map(|what| (0..4).map(move |len| format!("{what} {len}")));
    let others = [
        "empty bundle at 0",
        "empty bundle at 1",
        "full bundle at 1",
        "0",
        "-1",
        "2147483647",
        "-2147483648",
    ];
    let missing: Vec<_> =
        lengths.chain(others.map(String::from)).filter(|wanted| !seen.contains(wanted)).collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn the_reader_refuses_each_variant() {
    let every_type = Message::new("/all")
        .arg(1_i64)
        .arg(2.0_f64)
        .arg('c')
        .arg(true)
        .arg(Arg::time(1, 2))
        .arg(Arg::array([Arg::from("x")]));
    for packet in packets(false, 300).into_iter().chain([every_type.into()]) {
        let mut count = 0;
        for variant in packet.variants().unwrap() {
            let bytes = variant.packet().encode().unwrap();
            assert!(
                !validate(&bytes, Dialect::Osc).is_ok(),
                "{packet}: {variant}\n{}",
                variant.packet()
            );
            count += 1;
        }
        assert!(count > 3, "{packet}");
    }
}

#[test]
fn a_packet_prints_as_notation_for_its_bytes() {
    for packet in [packets(false, 300), packets(true, 300)].concat() {
        let variants =
            packet.variants().unwrap().step_by(7).map(|variant| variant.packet().clone());
        for packet in variants.chain([packet.clone()]) {
            assert_eq!(
                ose_ctosc::encode(&packet.to_string()).unwrap(),
                packet.encode().unwrap(),
                "{packet}"
            );
        }
    }
}

fn smallest<S: Strategy>(strategy: S, fails: impl Fn(&S::Value) -> bool) -> S::Value {
    let config =
        Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() };
    match TestRunner::new(config)
        .run(&strategy, |value| if fails(&value) { Err(TestCaseError::fail("")) } else { Ok(()) })
    {
        Err(TestError::Fail(_, value)) => value,
        other => panic!("{other:?}"),
    }
}

#[test]
fn proptest_shrinks_to_the_smallest_value_that_fails() {
    assert_eq!(smallest(strategy::int(), |&int| int >= 100), 100);
    assert_eq!(smallest(strategy::string(), |text| text.len() % 4 == 3).len(), 3);
    let has_a_blob = |message: &Message| {
        message.arguments().iter().any(|arg| matches!(arg.value(), Value::Blob(_)))
    };
    assert_eq!(smallest(any::<Message>(), has_a_blob).to_string(), r#""/a"(b"")"#);
    let is_nested =
        |bundle: &Bundle| bundle.contents().iter().any(|element| element.as_bundle().is_some());
    assert_eq!(
        smallest(strategy::bundle().for_libose(), is_nested).to_string(),
        "bundle { bundle {} }"
    );
}
