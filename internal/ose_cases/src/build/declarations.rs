//! Has the C compiler say which calls end in a declaration that runs nothing.
//!
//! `void die(void)` and `Message copy(packet)` look alike, and no warning tells them apart. So each
//! call is compiled with and without its last statement, and the two are compared by their length.

use std::collections::HashMap;
use std::fmt::Write;

use anyhow::Result;
use ose_c::source::{Listing, Symbol};
use ose_c::{Compiler, ObjectFile};
use ose_engine::Problem;

use super::glue::Glue;
use crate::plan::{Action, CallPlan, split_declaration};
use crate::syntax::{Code, OfResult};

/// For the index of each of `glue`'s plans that has such a call, what is wrong with it.
pub(super) fn idle_declarations(
    compiler: &Compiler,
    glue: &Glue<'_>,
) -> Result<HashMap<usize, Problem>> {
    let mut functions = String::new();
    let mut suspects = Vec::new();
    for (index, plan) in glue.plans.iter().enumerate() {
        let Some(plan) = plan else { continue };
        // `a * b` looks like a declaration too, but a declaration has no value to be asked for.
        let has_value = |call: &&CallPlan<'_>| {
            matches!(call.value(), Some(OfResult::Returns(_) | OfResult::Written(_)))
        };
        for call in plan.calls.iter().filter(|call| !has_value(call)) {
            let Action::Call(code) = call.action else { continue };
            let Some((before, declaration)) = split_declaration(&code.text) else { continue };
            for (name, last) in names(suspects.len()).into_iter().zip([declaration, ""]) {
                let head = format!("void {name}(const struct ose_verify_host *ose_verify)");
                writeln!(
                    functions,
                    "{}{head} {{",
                    ObjectFile::with_c_linkage(&format!("{head};"))
                )?;
                // Both have a large frame, so that one variable more does not lengthen their code.
                functions += "char ose_verify_frame[256]; ose_verify->hold(ose_verify_frame, 0);\n";
                glue.set_up(&mut functions, plan)?;
                writeln!(
                    functions,
                    "{{ {before}\n{last}\n; }}{}}}",
                    "}".repeat(plan.set_up.len())
                )?;
            }
            suspects.push((index, code, declaration));
        }
    }
    if suspects.is_empty() {
        return Ok(HashMap::new());
    }
    // Unoptimised, a variable that is only declared takes no code. If it does not compile, the build
    // will say why.
    let Ok(listing) =
        Listing::of_text(&(glue.declarations() + &functions), &compiler.with(["-O0"]))
    else {
        return Ok(HashMap::new());
    };
    let mut problems = HashMap::new();
    for (number, (index, code, declaration)) in suspects.into_iter().enumerate() {
        let [with, without] =
            names(number).map(|name| listing.symbols.get(&name).map(Symbol::line_count));
        if with.is_some() && with == without {
            problems.entry(index).or_insert_with(|| problem(code, declaration));
        }
    }
    Ok(problems)
}

fn names(number: usize) -> [String; 2] {
    ["with", "without"].map(|which| format!("ose_verify_{which}_{number}"))
}

fn problem(Code { file, line, .. }: &Code, declaration: &str) -> Problem {
    Problem::new(format!(
        "`{}` only declares, and calls nothing ({file}:{line})",
        declaration.trim()
    ))
    .help("call a function with no types before it or its arguments, as in `f(bundle)`")
}
