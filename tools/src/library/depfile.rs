//! The list of headers that `cc -MD` writes, as a rule for Make.

use std::path::PathBuf;

/// The target that the compiler is told to write, so that the list is easy to find.
pub(super) const TARGET: &str = "product";

pub(super) fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let list = rule.split_once(':').map_or("", |(_, list)| list);
    // No path holds a NUL, so it can stand for an escaped space while the list is split.
    let list =
        list.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    list.split([' ', '\n'])
        .filter(|path| !path.is_empty())
        .map(|path| path.replace('\0', " ").into())
        .collect()
}
