//! What `osc!` costs at compile time.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::measure::{REPOSITORY, header, race, row, succeed};

fn package(manifest_rest: &str, source: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let manifest = format!("[package]\nname = \"measured\"\nedition = \"2024\"\n{manifest_rest}\n");
    fs::create_dir(folder.path().join("src")).unwrap();
    fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.path().join("src/lib.rs"), source).unwrap();
    cargo(folder.path(), "fetch");
    folder
}

fn cargo(folder: &Path, command: &str) {
    succeed(
        Command::new(env!("CARGO"))
            .arg(command)
            .current_dir(folder)
            .env("CARGO_TARGET_DIR", folder.join("target")),
    );
}

fn macros() -> String {
    format!(
        "[dependencies]\nose_ctosc_macros = {{ path = {:?} }}",
        REPOSITORY.join("ose_ctosc_macros")
    )
}

fn notation(number: usize) -> String {
    let voice = |voice| format!("\"/synth/{voice}/parameters\"({number}, 440.5, \"lead\", true)");
    format!(
        "bundle {{ {}, {}, {}, \"/samples/{number:04}\"(b\"8 bytes!\", 1) }}",
        voice(1),
        voice(2),
        voice(3)
    )
}

/// A package of 1,000 constants, and a closure that edits it and checks it again.
fn thousand(dependencies: &str, expression: impl Fn(&str, &[u8]) -> String) -> impl FnMut() {
    let constant = |number| {
        let bytes = ose_ctosc::encode(&notation(number)).unwrap();
        assert_eq!(bytes.len(), 200);
        format!("pub const P{number}: &[u8] = {};\n", expression(&notation(number), &bytes))
    };
    let source: String = (0..1000).map(constant).collect();
    let (folder, mut edits) = (package(dependencies, &source), 0);
    cargo(folder.path(), "check");
    move || {
        edits += 1;
        fs::write(
            folder.path().join("src/lib.rs"),
            format!("{}{source}", "// An edit that moves every line.\n".repeat(edits)),
        )
        .unwrap();
        cargo(folder.path(), "check");
    }
}

fn cold_build(folder: TempDir) -> impl FnMut() {
    move || {
        let _ = fs::remove_dir_all(folder.path().join("target"));
        cargo(folder.path(), "build");
    }
}

pub fn run() {
    header();
    let [ours, literals, hex] = race(
        7,
        [
            &mut thousand(&macros(), |notation, _| {
                format!("&ose_ctosc_macros::osc! {{ {notation} }}")
            }),
            &mut thousand("", |_, bytes| format!("b\"{}\"", bytes.escape_ascii())),
            &mut thousand("[dependencies]\nhex-literal = \"1\"", |_, bytes| {
                format!("&hex_literal::hex!(\"{}\")", hex::encode(bytes))
            }),
        ],
    )
    .map(|time| time.as_secs_f64());
    let what = "`cargo check` of 1,000 packets of 200 bytes, after an edit";
    row(what, ours, "byte strings", literals);
    row("the same", ours, "`hex_literal::hex!`", hex);

    let on_syn = "[lib]\nproc-macro = true\n[dependencies]\nquote = \"1\"\n\
                  syn = { version = \"3\", default-features = false, features = [\"parsing\", \"printing\", \"proc-macro\"] }";
    let empty = "#[proc_macro] pub fn empty(input: proc_macro::TokenStream) -> proc_macro::TokenStream { input }";
    let [ours, theirs] =
        race(5, [&mut cold_build(package(&macros(), "")), &mut cold_build(package(on_syn, empty))]);
    row(
        "a cold build of the macro",
        ours.as_secs_f64(),
        "an empty macro on minimal `syn`",
        theirs.as_secs_f64(),
    );
}
