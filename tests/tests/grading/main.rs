//! The suite, held against the reader and the corpus; and grading a closure.

use std::collections::BTreeSet;

use ose_fixtures::{
    Class, Dialect, Message, Packet, Value, grade_decoder, grade_encoder, read_packet, validate,
    vectors,
};
use ose_verify_tests::data;

mod fairness;
mod patterns;
mod streams;

/// The title of each group of failures, without its count.
fn titles(grade: &ose_fixtures::Grade) -> Vec<String> {
    grade
        .to_string()
        .lines()
        .filter_map(|line| Some(line.strip_prefix("FAIL ")?.rsplit_once(" (")?.0.into()))
        .collect()
}

/// The rule of the first finding, and how many bundles lie around it, up to one.
fn kind_of_fault(bytes: &[u8]) -> Option<(&'static str, bool)> {
    let report = validate(bytes, Dialect::Osc);
    report.findings().first().map(|finding| (finding.rule.id(), finding.path.contains("element")))
}

#[test]
fn the_reader_agrees_with_every_class() {
    for vector in vectors() {
        let (name, report) = (vector.name(), validate(vector.bytes(), Dialect::Osc));
        let is_well_formed = matches!(vector.class(), Class::Core | Class::Optional);
        assert!(
            vector.class() == Class::Open || report.is_ok() == is_well_formed,
            "{name}: {report}"
        );
        if is_well_formed && !name.ends_with("-nan") && !name.contains("-utf8") {
            assert_eq!(report.is_clean(), vector.is_for_encoders(), "{name}: {report}");
        }
        assert_eq!(
            vector.meaning().is_none(),
            matches!(vector.class(), Class::Malformed | Class::Open),
            "{name}"
        );
        assert!(vector.basis().starts_with("OSC 1.") && vector.bytes().len() <= 65_507, "{name}");
        assert_eq!(ose_ctosc::encode(&vector.packet().to_string()).unwrap(), vector.bytes());
    }
}

#[test]
fn names_are_unique_and_fit_any_file_system() {
    let names: BTreeSet<_> = vectors().map(|vector| vector.name().to_owned()).collect();
    assert_eq!(names.len(), vectors().count());
    let is_plain =
        |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-.".contains(&byte);
    assert!(names.iter().all(|name| name.bytes().all(is_plain)), "{names:?}");
}

#[test]
fn each_fault_of_the_corpus_has_a_vector_of_its_kind() {
    let covered: BTreeSet<_> =
        vectors().filter_map(|vector| kind_of_fault(vector.bytes())).collect();
    let corpus = std::fs::read_to_string(data("corpus.tsv")).unwrap();
    let rows = corpus.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
    let faulty: Vec<_> = rows.filter(|row| row[1] != "valid").collect();
    assert!(faulty.len() > 60);
    for row in faulty {
        let kind = kind_of_fault(&hex::decode(row[4]).unwrap()).unwrap();
        assert!(covered.contains(&kind), "{}: {kind:?}", row[0]);
    }
}

/// The reader, as a library under test.
fn decode(bytes: &[u8]) -> Result<Packet, String> {
    let report = validate(bytes, Dialect::Osc);
    if report.is_ok() { Ok(read_packet(bytes).unwrap()) } else { Err(report.to_string()) }
}

#[test]
fn a_right_closure_passes_strictly() {
    grade_decoder(decode).strict().assert();
    grade_encoder(Packet::encode).assert();
}

#[test]
fn a_wrong_closure_fails_by_its_cause() {
    let grade = grade_decoder(|bytes| {
        assert!(!bytes.is_empty(), "no bytes");
        let packet = decode(bytes)?;
        Ok::<_, String>(match packet.as_message().map(Message::arguments) {
            Some([first, ..]) if matches!(first.value(), Value::Long(_)) => {
                Message::new("/a").arg(0_i64).into()
            }
            _ => packet,
        })
    });
    let text = grade.to_string();
    let titles: Vec<_> = text.lines().filter(|line| line.starts_with("FAIL ")).collect();
    assert_eq!(
        titles,
        [
            "FAIL the decoder crashes on no packet, or a framed one (2 vectors)",
            "FAIL the decoder misreads arguments with the tag `h` (7 vectors)"
        ]
    );
    assert!(text.contains("it panicked: no bytes") && !grade.is_ok());
}

fn has_two_tags(packet: &Packet) -> bool {
    let bytes = packet.encode().unwrap();
    match packet.as_bundle() {
        Some(bundle) => bundle.contents().iter().any(has_two_tags),
        None => {
            let mut strings = bytes.split(|&byte| byte == 0).filter(|text| !text.is_empty());
            strings.nth(1).unwrap().len() % 4 == 3
        }
    }
}

#[test]
fn one_bug_in_the_structure_is_one_group() {
    let titles = |is_hit: fn(&Packet) -> bool| {
        let grade =
            grade_encoder(|packet| if is_hit(packet) { Ok(vec![0; 4]) } else { packet.encode() });
        Vec::from_iter(
            titles(&grade)
                .iter()
                .map(|title| title.replace("the encoder writes wrong bytes for ", "")),
        )
    };
    assert_eq!(
        titles(|packet| packet.as_bundle().is_some_and(|bundle| !bundle.contents().is_empty())),
        ["bundles with elements"]
    );
    assert_eq!(
        titles(|packet| packet.as_bundle().is_some_and(|bundle| bundle.contents().len() > 1))[0],
        "bundles with several elements"
    );
    assert_eq!(titles(has_two_tags), ["type tags of 4n + 3 bytes"]);
}

#[test]
fn a_known_failure_is_expected_in_either_order_with_strict() {
    let dirty = vectors().find(|vector| vector.name() == "dirty.string").unwrap();
    let lenient = || {
        grade_decoder(|bytes| {
            if bytes == dirty.bytes() {
                Ok(dirty.meaning().unwrap().clone())
            } else {
                decode(bytes)
            }
        })
    };
    assert!(lenient().is_ok() && !lenient().strict().is_ok());
    assert!(!lenient().known("dirty.string").is_ok());
    assert!(!lenient().known("dirty.string").known("").is_ok());
    lenient().strict().known("dirty.string").assert();
    lenient().known("dirty.string").strict().assert();
}

#[test]
#[should_panic(expected = "the encoder writes wrong bytes for every packet")]
fn assert_panics_with_the_report() {
    grade_encoder(|_| Ok::<_, String>(vec![0; 4])).assert();
}

#[test]
fn a_type_that_nearly_always_fails_is_one_group_and_no_limit_on_size() {
    let has_blob_bytes = |vector: &ose_fixtures::Vector| {
        vector
            .tokens()
            .unwrap_or_default()
            .split(' ')
            .any(|token| token.starts_with("b:") && token != "b:")
    };
    let refused: Vec<_> = vectors().filter(has_blob_bytes).collect();
    let encode = |packet: &Packet| {
        let bytes = packet.encode().unwrap();
        if refused.iter().any(|vector| vector.bytes() == bytes) { Err("no") } else { Ok(bytes) }
    };
    let grade = grade_encoder(encode);
    assert!(!grade.to_string().contains("limit on size"), "{grade}");
    assert_eq!(titles(&grade), ["the encoder refuses blobs"]);

    let list = grade.known_list();
    assert!(list.contains("encode blob-length-1 refused\n"), "{list}");
    grade_encoder(encode).known(&list).assert();
}

#[test]
fn every_bundle_means_every_one() {
    let grade = grade_encoder(|packet| match packet.as_bundle() {
        Some(bundle) if bundle.contents().len() == 1 => Err("no"),
        Some(_) => Ok(vec![0; 4]),
        None => Ok(packet.encode().unwrap()),
    });
    assert!(!grade.is_ok() && !grade.to_string().contains("every bundle"), "{grade}");
}
