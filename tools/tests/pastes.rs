//! Each recorded input gives the packets that it stands for, however it was saved.

use std::fs;
use std::path::Path;
use std::process::Command;

fn packets(path: &Path, flags: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_ose-verify"))
        .args(["show", "--json"])
        .args(flags)
        .arg(path)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let shown: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let each =
        shown["packets"].as_array().unwrap().iter().map(|packet| packet["hex"].as_str().unwrap());
    each.collect::<Vec<_>>().join(" ")
}

#[test]
fn every_input_has_its_bytes() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/data/inputs");
    let (index, scratch) =
        (fs::read_to_string(folder.join("index.tsv")).unwrap(), tempfile::tempdir().unwrap());
    assert!(index.lines().count() > 30);
    for row in index.lines().skip(1) {
        let [file, bytes, _] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let flags: &[&str] = match file {
            "score-unpadded-blob.osc" => &["--framing", "size"],
            "slip-midframe.bin" => &["--framing", "slip"],
            _ => &[],
        };
        assert_eq!(packets(&folder.join(file), flags), bytes, "{file}");

        if file.ends_with(".hex") {
            let text = fs::read_to_string(folder.join(file)).unwrap();
            let saved = scratch.path().join("PASTE.TXT");
            for text in [
                format!("\u{feff}{}", text.replace('\n', "\r\n")),
                format!("\n\n{}", text.replace('\n', " \n\n")),
            ] {
                fs::write(&saved, &text).unwrap();
                assert_eq!(packets(&saved, &[]), bytes, "{text}");
            }
        }
    }
}

#[test]
fn what_is_easy_to_misread_is_read_exactly_or_refused() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/data/misread");
    let index = fs::read_to_string(folder.join("index.tsv")).unwrap();
    assert!(index.lines().count() > 25);
    for row in index.lines().skip(1) {
        let [file, bytes, exits, _] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let mut validate = Command::new(env!("CARGO_BIN_EXE_ose-verify"));
        let exit = validate
            .arg("validate")
            .arg(folder.join(file))
            .output()
            .unwrap()
            .status
            .code()
            .unwrap();
        assert!(exits.contains(&exit.to_string()), "{file} exits {exit}");
        if exit != 2 {
            assert_eq!(packets(&folder.join(file), &[]), bytes, "{file}");
        }
    }
}

#[test]
fn every_text_that_encode_writes_reads_back() {
    let scratch = tempfile::tempdir().unwrap();
    let [notation, paste] = ["packet.ctosc", "paste.txt"].map(|name| scratch.path().join(name));
    for text in [
        r#""//a b"("it's \"x\\00\" // ...", -1.5, b"\0a1\xc0")"#,
        r#""/*"()"#,
        r#"bundle(immediate) { "/a"(1), bundle(immediate) { "/b"("^@") } }"#,
        r#"raw(b"/a")"#,
        r#""no slash"(1)"#,
    ] {
        fs::write(&notation, text).unwrap();
        for format in ["hex", "escaped", "c", "rust"] {
            let mut encode = Command::new(env!("CARGO_BIN_EXE_ose-verify"));
            let written =
                encode.args(["encode", "--format", format]).arg(&notation).output().unwrap();
            fs::write(&paste, written.stdout).unwrap();
            assert_eq!(packets(&paste, &[]), packets(&notation, &[]), "{text} as {format}");
        }
    }
}
