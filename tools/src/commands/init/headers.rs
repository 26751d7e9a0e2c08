//! Which of a library's headers the cases can include together.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use ose_c::Compiler;

use super::text::{first_error, includes, left_out};
use crate::project::can_be_included;

#[derive(Default)]
pub(super) struct Headers {
    /// In an order in which they compile.
    pub chosen: Vec<String>,
    /// A sentence on each of the others.
    pub notes: Vec<String>,
}

/// As many of `candidates` as compile together.
pub(super) fn that_go_together(compiler: &Compiler, candidates: Vec<String>) -> Headers {
    let (mut rest, odd): (Vec<_>, Vec<_>) =
        candidates.into_iter().partition(|name| can_be_included(name));
    let mut chosen = Vec::new();
    // A header may need one that sorts after it.
    for _ in 0..2 {
        add(compiler, &mut chosen, &rest);
        rest.retain(|header| !chosen.contains(header));
    }
    let mut notes =
        Vec::from_iter(odd.iter().map(|name| left_out(name, "`#include` cannot name it")));
    for header in rest {
        match compile(compiler, &chosen, std::slice::from_ref(&header)) {
            Ok(()) => chosen.push(header),
            Err(error) => notes.push(left_out(&header, &first_error(&error))),
        }
    }
    Headers { chosen, notes }
}

/// The macros without which the headers of a library with no sources only declare their functions.
pub(super) fn implementing(
    compiler: &Compiler,
    root: &Path,
    headers: &[String],
) -> BTreeSet<String> {
    let mut macros = BTreeSet::new();
    for bytes in headers.iter().flat_map(|name| fs::read(root.join(name))) {
        let text = String::from_utf8_lossy(&bytes);
        let conditions = text.lines().map(str::trim_start).filter(|line| {
            line.strip_prefix('#').is_some_and(|rest| rest.trim_start().starts_with("if"))
                && !line.contains("ifndef")
        });
        let words = conditions
            .flat_map(|line| line.split(|it: char| !it.is_ascii_alphanumeric() && it != '_'));
        macros.extend(
            words
                .filter(|it| it.ends_with("_IMPLEMENTATION") || it.ends_with("_IMPL"))
                .map(String::from),
        );
    }
    macros.retain(|name| compile(&compiler.with([format!("-D{name}")]), headers, &[]).is_ok());
    macros
}

/// Most go together, so halving asks the compiler far less often than going one by one.
fn add(compiler: &Compiler, chosen: &mut Vec<String>, more: &[String]) {
    if more.is_empty() || compile(compiler, chosen, more).is_ok() {
        chosen.extend_from_slice(more);
    } else if more.len() > 1 {
        let (first, second) = more.split_at(more.len() / 2);
        add(compiler, chosen, first);
        add(compiler, chosen, second);
    }
}

/// After the standard headers that every case has.
fn compile(compiler: &Compiler, chosen: &[String], more: &[String]) -> Result<(), ose_c::Error> {
    let standard = ["stddef", "stdint", "stdio", "stdlib", "string"]
        .map(|name| format!("#include <{name}.h>\n"));
    compiler.compile(&(standard.concat() + &includes(chosen) + &includes(more)), "").map(drop)
}
