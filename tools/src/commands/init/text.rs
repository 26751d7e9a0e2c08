//! The lines that `init` writes, and what it says of them.

pub(super) fn key(name: &str, value: impl Into<toml::Value>) -> String {
    format!("{name} = {}\n", value.into())
}

pub(super) fn includes(headers: &[String]) -> String {
    headers.iter().map(|header| format!("#include \"{header}\"\n")).collect()
}

/// That `file` is no part of the library, as far as the manifest goes.
pub(super) fn left_out(file: &str, why: &str) -> String {
    format!("left out {file}: {why}")
}

/// The first error of a compiler, which is what a person needs to see.
pub(super) fn first_error(error: &ose_c::Error) -> String {
    let said = error.to_string();
    let first = said.lines().find(|line| line.contains("error: ")).unwrap_or(&said);
    format!("it does not compile ({})", first.trim().trim_start_matches("./"))
}
