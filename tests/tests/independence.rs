//! No expected byte comes from the code under test, and that holds inside this project too.

use std::process::Command;

/// Every package that `package` is built from, with all its features.
fn dependencies(package: &str) -> Vec<String> {
    let arguments = [
        "tree",
        "--locked",
        "--all-features",
        "--edges",
        "normal,build,dev",
        "--prefix",
        "none",
        "--package",
        package,
    ];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .filter_map(|line| line.split(' ').next())
        .map(String::from)
        .collect()
}

#[test]
fn the_writer_and_the_reader_never_meet_and_neither_uses_rosc() {
    for (package, forbidden) in [
        ("ose_ctosc", &["ose_validate", "rosc"][..]),
        ("ose_ctosc_macros", &["ose_validate", "rosc"]),
        ("ose_validate", &["ose_ctosc", "rosc"]),
        ("ose_layout", &["ose_ctosc", "ose_validate", "rosc"]),
        ("ose_fixtures", &["rosc"]),
    ] {
        let found: Vec<_> = dependencies(package)
            .into_iter()
            .filter(|name| forbidden.contains(&name.as_str()))
            .collect();
        assert!(found.is_empty(), "{package} depends on {found:?}");
    }
    assert!(
        dependencies("ose_verify_tests").contains(&"rosc".into()),
        "a dependency would be seen"
    );
}

/// Both use `ose_layout`, whose offsets are the reader's to rely on and the writer's to measure.
#[test]
fn the_image_builder_takes_no_offset_from_the_layout() {
    let builder = include_str!("../../ose_ctosc/src/image.rs");
    for method in ["bundle_offset(", "field_offset(", "overhead(", "claims("] {
        assert!(!builder.contains(method), "{method}");
    }
}
