//! What must hold of the command's readers for any bytes. Tests and fuzz targets both call these.

use ose_cases::{CaseFile, Source, Vocabulary};

use crate::literal::{self, Format, Literal};
use crate::report::source_error;

const TEXT_FORMATS: [Format; 2] = [Format::C, Format::Rust];

/// The input as the command would hand it to a parser.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// Any text is read or refused, and any bytes come back from their literals.
pub fn literal(bytes: &[u8]) {
    let name = "fuzzed".parse().expect("it is an identifier");
    for format in TEXT_FORMATS {
        let _ = literal::read(&text(bytes), format);
        let written = String::from_utf8(Literal { name: &name, bytes, image: None }.render(format))
            .expect("a literal is text");
        assert!(
            !written.contains(|character: char| character.is_control() && character != '\n'),
            "{written}"
        );
        assert_eq!(
            literal::read(&written, format).ok().map(|stored| stored.bytes).as_deref(),
            Some(bytes),
            "{written}"
        );
    }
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
