//! Which of a library's headers the cases can include together.

use ose_c::Compiler;

use super::folders::includes;

/// As many of `candidates` as compile together, in an order in which they do.
pub(super) fn that_go_together(compiler: &Compiler, mut candidates: Vec<String>) -> Vec<String> {
    candidates.retain(|header| {
        !header.contains(|character: char| character == '"' || character.is_control())
    });
    let mut chosen = Vec::new();
    // A header may need one that sorts after it.
    for _ in 0..2 {
        add(compiler, &mut chosen, &candidates);
        candidates.retain(|header| !chosen.contains(header));
    }
    chosen
}

/// Most go together, so halving asks the compiler far less often than going one by one.
fn add(compiler: &Compiler, chosen: &mut Vec<String>, more: &[String]) {
    let text =
        format!("#include <stddef.h>\n#include <stdint.h>\n{}{}", includes(chosen), includes(more));
    if more.is_empty() || compiler.compile(&text, "").is_ok() {
        chosen.extend_from_slice(more);
    } else if more.len() > 1 {
        let (first, second) = more.split_at(more.len() / 2);
        add(compiler, chosen, first);
        add(compiler, chosen, second);
    }
}
