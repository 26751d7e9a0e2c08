//! Builds the sample library twice: with its assertions, and with `release_` before each name.

use ose_fixtures::{Fixture, Layout};

const SYMBOLS: &str = "fault new_context new_vm count top_address push_int push_string push_message drop dup swap find add lookup step run push_count push_address push_offset push_add";

fn main() -> Result<(), Box<dyn std::error::Error>> {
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
