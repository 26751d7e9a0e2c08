//! Builds the sample library twice: with its assertions, and with `release_` before each name.
//! It also takes the changelog's steps in a copy of a frozen program.

use ose_fixtures::{Fixture, Layout};

const SYMBOLS: &str = "fault new_context new_vm count top_address push_int push_string push_message drop dup swap find add lookup step run push_count push_address push_offset push_add";

fn upgrade_program(release: &str) -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=releases/upgrades.toml");
    let upgrades: toml::Table = include_str!("releases/upgrades.toml").parse()?;
    let own = upgrades["upgrade"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|upgrade| upgrade["release"].as_str() == Some(release));
    let edits = own.filter_map(|upgrade| upgrade.get("edits")?.as_array()).flatten();
    // `include!` takes no inner doc comment.
    let mut program =
        std::fs::read_to_string(format!("releases/{release}/program.rs"))?.replace("//!", "//");
    for edit in edits.filter(|edit| edit["file"].as_str() == Some("program.rs")) {
        let [from, to] = ["from", "to"].map(|key| edit[key].as_str().unwrap_or_default());
        program = program.replace(from, to);
    }
    Ok(std::fs::write(format!("{}/release_{release}.rs", std::env::var("OUT_DIR")?), program)?)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    upgrade_program("2")?;
    println!("cargo::rerun-if-changed=sample/include");
    println!("cargo::rerun-if-changed=sample/src");
    // A stale fixture is a build error.
    Fixture::load(
        include_bytes!("sample/fixtures/vm.bin"),
        &Layout::from_headers("sample/include")?,
    )?;

    let mut release = cc::Build::new();
    release
        .include("sample/include")
        .files(["image", "stack", "vm"].map(|name| format!("sample/src/{name}.c")));
    release.clone().define("OSE_CONF_DEBUG", None).compile("sample_debug");
    for symbol in SYMBOLS.split(' ') {
        release.define(&format!("sample_{symbol}"), &*format!("release_{symbol}"));
    }
    release.compile("sample_release");
    Ok(())
}
