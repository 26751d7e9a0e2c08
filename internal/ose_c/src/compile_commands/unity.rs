//! Unity sources, which only include others. A build system writes one for each target.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Recorded, settled};
use crate::Language;

/// Two targets with a source in common would define its symbols twice, so their unity sources give
/// way to what they include. Any other stays whole, since its parts may not compile alone.
pub(super) fn split_if_overlapping(all: Vec<Recorded>) -> Vec<Recorded> {
    let parts = |it: &Recorded| included(&it.source).unwrap_or_else(|| vec![it.source.clone()]);
    let parts = Vec::from_iter(all.iter().map(parts));
    let mut users = HashMap::<&Path, usize>::new();
    parts.iter().flatten().for_each(|part| *users.entry(part).or_default() += 1);
    let split = |(whole, parts): (Recorded, &Vec<PathBuf>)| {
        if parts.iter().all(|part| users[&**part] == 1) {
            return vec![whole];
        }
        parts.iter().map(|part| Recorded { source: part.clone(), ..whole.clone() }).collect()
    };
    all.into_iter().zip(&parts).flat_map(split).collect()
}

/// `None` if `source` does anything but include other sources.
fn included(source: &Path) -> Option<Vec<PathBuf>> {
    let text = fs::read_to_string(source).ok()?;
    let is_idle = |line: &str| {
        line.is_empty() || line.starts_with("//") || line.starts_with("/*") && line.ends_with("*/")
    };
    let part = |line: &str| {
        let name = line.strip_prefix("#include")?.trim_matches([' ', '"', '<', '>']);
        let path = settled(&source.parent()?.join(name));
        (Language::is_a_source(&path) && path.is_file()).then_some(path)
    };
    let parts = text.lines().map(str::trim).filter(|line| !is_idle(line)).map(part);
    parts.collect::<Option<Vec<_>>>().filter(|parts| !parts.is_empty())
}

#[test]
fn a_source_that_two_unity_sources_share_is_compiled_once() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("a.c", ""),
        ("b.c", ""),
        ("c.c", ""),
        ("static.c", "/* generated */\r\n\r\n#include \"a.c\"\r\n"),
        ("shared.c", "#include<a.c>\n#include<b.c>\n"),
        ("alone.c", "#include \"c.c\"\n"),
        ("wrapper.c", "#define WIDE\n#include \"a.c\"\n"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let entries = ["static.c", "shared.c", "alone.c", "wrapper.c"].map(
        |file| serde_json::json!({"directory": ".", "file": file, "arguments": ["cc", "-c", file]}),
    );
    let text = serde_json::json!(entries).to_string();
    let commands = super::CompileCommands::parse(&text, folder.path()).unwrap();
    let names = Vec::from_iter(commands.sources().map(|it| it.file_name().unwrap()));
    assert_eq!(names, ["a.c", "b.c", "alone.c", "wrapper.c"]);
}
