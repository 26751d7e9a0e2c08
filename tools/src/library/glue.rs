//! The cases' C as one translation unit. `#line` sends every compile error to the case file.

use std::fmt::{self, Display, Formatter};

use crate::case::{Action, CaseFile, Code, Plan, Returns};
use crate::literal::c_text::StringLiteral;

pub(super) const TABLE: &str = "ose_verify_cases";

/// `Host` in `load.rs` is the other half of the struct.
const PREAMBLE: &str = "
__extension__ typedef long long ose_verify_int;
struct ose_verify_host {
    void *state;
    char *bundle;
    const char *case_name;
    void (*begin_call)(void *);
    int (*next_step)(void *, int);
    void (*returned_int)(void *, ose_verify_int);
    void (*returned_float)(void *, double);
    void (*returned_pointer)(void *, const void *);
    void (*end_call)(void *);
    void (*condition)(void *, int);
    void (*end_case)(void *);
};
/* libose's type is a pointer, or in a debug build a struct of one. */
typedef char ose_bundle_is_one_pointer[sizeof(ose_bundle) == sizeof(char *) ? 1 : -1];
";

/// The function for plan `n` is entry `n` of [`TABLE`].
pub(crate) fn unit(headers: &[String], files: &[&CaseFile], plans: &[Plan<'_>]) -> String {
    Unit { headers, prelude: files.iter().flat_map(|file| &file.prelude).collect(), plans }
        .to_string()
}

struct Unit<'a> {
    headers: &'a [String],
    prelude: Vec<&'a Code>,
    plans: &'a [Plan<'a>],
}

impl Display for Unit<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>"
        )?;
        for header in self.headers {
            writeln!(f, "#include \"{header}\"")?;
        }
        f.write_str(PREAMBLE)?;
        for code in &self.prelude {
            writeln!(f, "{}{OURS}", Theirs(code, &code.text))?;
        }
        for (index, plan) in self.plans.iter().enumerate() {
            case(f, index, plan)?;
        }
        writeln!(
            f,
            "__attribute__((visibility(\"default\"))) void (*const {TABLE}[])(const struct ose_verify_host *) = {{"
        )?;
        (0..self.plans.len()).try_for_each(|index| writeln!(f, "    ose_verify_case_{index},"))?;
        writeln!(f, "    0\n}};")
    }
}

fn case(f: &mut Formatter<'_>, index: usize, plan: &Plan<'_>) -> fmt::Result {
    writeln!(
        f,
        "static void ose_verify_case_{index}(const struct ose_verify_host *ose_verify)\n{{"
    )?;
    // A case may be skipped because it does not compile.
    if plan.skip.is_some() {
        return writeln!(f, "(void)ose_verify;\n}}");
    }
    writeln!(
        f,
        "ose_bundle bundle;
char *const bundle_bytes = ose_verify->bundle;
const char *const case_name = ose_verify->case_name;
memcpy(&bundle, &bundle_bytes, sizeof bundle);
(void)case_name;"
    )?;
    // Each set-up opens a block, so that it may declare locals in any C, and hide ours.
    for code in &plan.set_up {
        writeln!(f, "{{{}{};{OURS}", Theirs(code, &code.text), Line(code))?;
    }
    writeln!(f, "ose_verify->begin_call(ose_verify->state);")?;
    action(f, plan)?;
    writeln!(f, "ose_verify->end_call(ose_verify->state);")?;
    for code in plan.conditions() {
        writeln!(
            f,
            "{}ose_verify->condition(ose_verify->state, !!{});{OURS}",
            Line(code),
            Value(code)
        )?;
    }
    for code in &plan.tear_down {
        writeln!(f, "{{{}{};}}{OURS}", Theirs(code, &code.text), Line(code))?;
    }
    writeln!(f, "ose_verify->end_case(ose_verify->state);\n{}}}", "}".repeat(plan.set_up.len()))
}

fn action(f: &mut Formatter<'_>, plan: &Plan<'_>) -> fmt::Result {
    match (plan.action, plan.returns()) {
        (Action::Nothing | Action::Step(None), _) => Ok(()),
        (Action::Step(Some(code)), _) => writeln!(
            f,
            "{{ int ose_verify_more = 1;\nwhile (ose_verify->next_step(ose_verify->state, ose_verify_more)){}ose_verify_more = !!{}; }}{OURS}",
            Line(code),
            Value(code)
        ),
        (Action::Call(code), None) => writeln!(f, "{}(void){};{OURS}", Line(code), Value(code)),
        (Action::Call(code), Some(returns)) => {
            let (c_type, suffix, callback) = match returns {
                // `| 0` refuses a float, where a conversion would cut it.
                Returns::Int(_) => ("ose_verify_int", " | 0", "int"),
                Returns::Float(_) => ("double", "", "float"),
                Returns::Text(_) => ("const char *", "", "pointer"),
                Returns::Bytes(_) | Returns::Null => ("const void *", "", "pointer"),
            };
            writeln!(
                f,
                "{}{{ {c_type} returned_value = {}{suffix};{OURS}",
                Line(code),
                Value(code)
            )?;
            writeln!(f, "ose_verify->returned_{callback}(ose_verify->state, returned_value); }}")
        }
    }
}

/// Ends what a case file answers for.
const OURS: &str = "\n#line 1 \"<ose-verify>\"";

/// Says that the next line is the one on which this code starts.
struct Line<'a>(&'a Code);

impl Display for Line<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n#line {} {}", self.0.line, StringLiteral(&self.0.file))
    }
}

/// Part of a user's code, at its own line and column.
struct Theirs<'a>(&'a Code, &'a str);

impl Display for Theirs<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // The blank line keeps a final backslash from joining what follows.
        writeln!(f, "{}{}{}", Line(self.0), " ".repeat(self.0.column.min(200)), self.1)
    }
}

/// Statements whose value is that of the last: an extension that GCC and Clang share.
struct Value<'a>(&'a Code);

impl Display for Value<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let statements = self
            .0
            .text
            .trim_end_matches(|character: char| character == ';' || character.is_whitespace());
        write!(f, "__extension__ ({{{}{};}})", Theirs(self.0, statements), Line(self.0))
    }
}
