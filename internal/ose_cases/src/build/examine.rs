//! Has the C compiler say which cases have C that checks nothing.
//!
//! Each question stands under a file name of its own, so the compiler's warnings are the answers.
//! Nothing is optimised: a case's variables and the library's inline functions stay unknown.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fmt::Write;

use anyhow::{Result, ensure};
use ose_c::Compiler;
use ose_engine::Problem;

use super::declarations::idle_declarations;
use super::glue::{Glue, OURS};
use crate::plan::{Examination, Expand, Lint, Plan, Question};

/// GCC's and Clang's. Each passes over those of the other.
const WARNINGS: [&str; 15] = [
    "address",
    "bool-compare",
    "div-by-zero",
    "division-by-zero",
    "logical-not-parentheses",
    "logical-op",
    "parentheses",
    "pointer-bool-conversion",
    "string-compare",
    "tautological-compare",
    "tautological-overlap-compare",
    "tautological-unsigned-zero-compare",
    "type-limits",
    "unused-comparison",
    "unused-value",
];

const FILE_NAME: &str = "ose-verify-question-";

/// For the index of each of `glue`'s plans that has such C, what is wrong with it.
pub(crate) fn idle_code(
    compiler: &Compiler,
    glue: &Glue<'_>,
    expand: Expand<'_>,
) -> Result<HashMap<usize, Problem>> {
    let mut problems = idle_declarations(compiler, glue)?;
    problems.extend(by_warnings(compiler, glue, expand)?);
    Ok(problems)
}

fn by_warnings(
    compiler: &Compiler,
    glue: &Glue<'_>,
    expand: Expand<'_>,
) -> Result<HashMap<usize, Problem>> {
    let plans = glue.plans.iter().enumerate().filter_map(|(index, plan)| Some((index, (*plan)?)));
    let examined: Vec<_> =
        plans.map(|(index, plan)| (index, plan, plan.examinations(expand))).collect();
    let mut probe = Probe::new(glue)?;
    let mut asked = Vec::new();
    for (index, plan, examinations) in examined.iter().filter(|(.., all)| !all.is_empty()) {
        probe.add(glue, plan, examinations)?;
        for Examination { code, questions } in examinations {
            asked.extend(questions.iter().map(|question| (*index, *code, question)));
        }
    }
    if asked.is_empty() {
        return Ok(HashMap::new());
    }

    let said = probe.finish(compiler)?;
    let mut warnings: Vec<_> = said.lines().filter_map(Warning::parse).collect();
    ensure!(
        warnings.iter().any(|warning| warning.question == asked.len()),
        "the C compiler gives no warnings, so it cannot say whether the cases can fail; remove \
         what silences it, such as `-w`"
    );
    // What the compiler makes of code with an error is no answer. The build will report it.
    let has_error = |line: &str| {
        let (place, _) = line.strip_prefix(FILE_NAME)?.split_once(": error: ")?;
        place.split(':').next()?.parse().ok()
    };
    let broken: HashSet<usize> = said.lines().filter_map(has_error).collect();
    warnings.retain(|warning| !broken.contains(&warning.question));
    warnings.sort_by_key(|warning| warning.question);
    let mut problems = HashMap::new();
    for warning in warnings {
        if let Some(&(index, code, question)) = asked.get(warning.question)
            && warning.confirms(question.lint)
        {
            problems.entry(index).or_insert_with(|| question.problem(code, warning.message));
        }
    }
    Ok(problems)
}

/// The C that asks the questions.
struct Probe {
    text: String,
    questions: usize,
}

impl Probe {
    fn new(glue: &Glue<'_>) -> Result<Self> {
        let mut text = glue.declarations() + "extern int ose_verify_unknown;\n";
        for name in WARNINGS {
            writeln!(text, "#pragma GCC diagnostic warning \"-W{name}\"")?;
        }
        Ok(Self { text, questions: 0 })
    }

    fn add(&mut self, glue: &Glue<'_>, plan: &Plan<'_>, all: &[Examination<'_>]) -> Result<()> {
        let name = format!("ose_verify_question_{}", self.questions);
        writeln!(self.text, "void {name}(const struct ose_verify_host *ose_verify) {{")?;
        glue.set_up(&mut self.text, plan)?;
        for Examination { questions, .. } in all {
            // Clang says less of code that a `return` or an abort has made unreachable.
            self.text += "if (ose_verify_unknown) {";
            questions.iter().try_for_each(|question| self.ask(question))?;
            self.text += "}\n";
        }
        Ok(writeln!(self.text, "{}}}", "}".repeat(plan.set_up.len()))?)
    }

    fn ask(&mut self, Question { lint, text }: &Question) -> std::fmt::Result {
        let place = format!("\n#line 1 \"{FILE_NAME}{}\"\n", self.questions);
        self.questions += 1;
        match lint {
            Lint::Idle => write!(self.text, "{place}{text}\n\n;"),
            Lint::Misleading | Lint::MisleadingLogic => {
                write!(self.text, "{place}(void)({text}\n\n);")
            }
            Lint::MisleadingTest => write!(self.text, "{place}if ({text}\n\n) {{}}"),
            // The member of an enum is worked out at once, and dividing by it tells its value.
            Lint::AlwaysTrue => write!(
                self.text,
                "{place}{{ enum {{ ose_verify_varies = \
                 !__builtin_constant_p(({text}\n\n) ? 1 : ose_verify_unknown) }};\
                 {place}(void)(1 / ose_verify_varies); }}"
            ),
        }?;
        writeln!(self.text, "{OURS}")
    }

    /// What the compiler says. One last question, whose answer is known, shows that it answers.
    fn finish(mut self, compiler: &Compiler) -> Result<String> {
        self.text += "void ose_verify_last_question(void) {";
        self.ask(&Question { lint: Lint::AlwaysTrue, text: "1".into() })?;
        self.text += "}\n";
        let mut compiler = compiler.clone();
        compiler.args.retain(|arg| !is_about_warnings(arg));
        let plain = ["-O0", "-fno-builtin", "-fdiagnostics-color=never", "-fmessage-length=0"];
        Ok(compiler.with(plain).diagnose(&self.text, "the cases")?)
    }
}

fn is_about_warnings(arg: &OsString) -> bool {
    let arg = arg.to_string_lossy();
    arg == "-w" || arg.starts_with("-pedantic") || (arg.starts_with("-W") && !arg.contains(','))
}

/// A line such as `ose-verify-question-3:1:5: warning: statement with no effect [-Wunused-value]`.
struct Warning<'t> {
    question: usize,
    message: &'t str,
    name: &'t str,
}

impl<'t> Warning<'t> {
    fn parse(line: &'t str) -> Option<Self> {
        let (question, rest) = line.strip_prefix(FILE_NAME)?.split_once(':')?;
        let (message, name) =
            rest.splitn(3, ": ").nth(2)?.strip_suffix(']')?.rsplit_once(" [-W")?;
        Some(Self { question: question.parse().ok()?, message, name })
    }

    fn confirms(&self, lint: Lint) -> bool {
        match (lint, self.name) {
            (_, "div-by-zero" | "division-by-zero") => lint == Lint::AlwaysTrue,
            (_, "unused-value" | "unused-comparison") => true,
            (Lint::Idle | Lint::AlwaysTrue, _) | (Lint::MisleadingLogic, "parentheses") => false,
            (_, name) => WARNINGS.contains(&name) || name.starts_with("tautological-"),
        }
    }
}
