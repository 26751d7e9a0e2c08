//! Respells assembly for Mach-O as it would be for ELF, so that one reader serves both.

use std::collections::HashSet;

use super::assembly::{is_a_text, label_of};

/// Hints to Apple's linker, which say nothing of what code does.
const IDLE: [&str; 9] = [
    ".build_version",
    ".macosx_version_min",
    ".subsections_via_symbols",
    ".private_extern",
    ".weak_definition",
    ".weak_def_can_be_hidden",
    ".no_dead_strip",
    ".data_region",
    ".loh",
];

/// Other assembly is left as it is.
pub(super) fn as_for_elf(lines: Vec<String>) -> Vec<String> {
    if !lines.iter().any(|line| line.starts_with(".section") && line.contains("__TEXT,")) {
        return lines;
    }
    // Each name from the source has an underscore before it, and `GCC_except_table` is as in ELF.
    let labels = lines.iter().filter_map(|line| label_of(line).or(alias_of(line)));
    let made_up = HashSet::from_iter(labels.filter(|it| !it.starts_with(['_', 'G'])));
    lines.iter().map(|line| respelt(line, &made_up)).collect()
}

fn alias_of(line: &str) -> Option<&str> {
    Some(line.strip_prefix(".set")?.split(',').next()?.trim())
}

fn respelt(line: &str, made_up: &HashSet<&str>) -> String {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    match word {
        _ if is_a_text(line) => line.into(),
        _ if IDLE.contains(&word) => String::new(),
        ".section" => format!(".section {}", section(rest.trim())),
        // Its segment and its section come before the name.
        ".zerofill" => {
            format!(".comm {}", renamed(rest.splitn(3, ',').last().unwrap_or_default(), made_up))
        }
        ".tbss" => format!(".comm {}", renamed(rest, made_up)),
        _ => renamed(line, made_up),
    }
}

fn section(name: &str) -> &str {
    match name {
        _ if name.contains("pure_instructions") => ".text",
        _ if name.contains("mod_init_func") => ".init_array",
        _ if name.contains("mod_term_func") => ".fini_array",
        _ if name.starts_with("__DWARF") => ".debug",
        _ => name,
    }
}

fn renamed(text: &str, made_up: &HashSet<&str>) -> String {
    let is_of_a_name = |it: char| it.is_alphanumeric() || "_.$".contains(it);
    let mut renamed = String::new();
    for piece in text.split_inclusive(|it| !is_of_a_name(it)) {
        if made_up.contains(piece.trim_end_matches(|it| !is_of_a_name(it))) {
            renamed += ".L";
        }
        renamed += piece.strip_prefix('_').unwrap_or(piece);
    }
    // A thread's variable has its first value under a name of its own.
    renamed.replace("$tlv$init", ".init")
}
