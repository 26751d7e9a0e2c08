//! What must hold of the command's readers for any bytes. Tests and fuzz targets both call these.

use ose_cases::{CaseFile, Source, Vocabulary};

use crate::literal::{Format, Literal, read};
use crate::report::source_error;

/// The input as the command would hand it to a parser.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// Any text is read or refused, and any bytes come back from their literals.
pub fn literal(bytes: &[u8]) {
    let name = "fuzzed".parse().expect("it is an identifier");
    let _ = (read::c::outline(&text(bytes)), read::rust::read(&text(bytes)));
    let [c, rust] = [Format::C, Format::Rust].map(|format| {
        String::from_utf8(Literal { name: &name, bytes, image: None }.render(format))
            .expect("a literal is text")
    });
    for written in [&c, &rust] {
        assert!(
            !written.contains(|character: char| character.is_control() && character != '\n'),
            "{written}"
        );
    }
    // Only the C compiler reads C's bytes, and it is too slow to ask here.
    assert!(read::c::outline(&c).is_ok(), "{c}");
    assert_eq!(
        read::rust::read(&rust).ok().map(|stored| stored.bytes).as_deref(),
        Some(bytes),
        "{rust}"
    );
}

/// A mistake has its place, and a case prints as text that parses to the same case.
pub fn case_file(bytes: &[u8]) {
    let names = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
    let vocabulary = Vocabulary {
        profiles: names(&["debug", "release"]),
        registers: Some(names(&["input", "stack", "env"])),
        fixtures: names(&["vm", "vm_with_names", "captured_vm"]),
    };
    let parse =
        |text: String| CaseFile::parse(Source { path: "fuzz.osetest".into(), text }, &vocabulary);
    match parse(text(bytes)) {
        Err(mistake) => {
            let shown =
                source_error::render(&source_error::of_case(&mistake).expect("it has a place"));
            assert!(shown.contains("fuzz.osetest:"), "{shown}");
        }
        Ok(file) => {
            let printed = file.to_string();
            let again =
                parse(printed.clone()).unwrap_or_else(|mistake| panic!("{mistake}\n{printed}"));
            assert_eq!(again.to_string(), printed);
        }
    }
}
