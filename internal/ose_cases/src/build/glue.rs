//! The cases' C as one translation unit. `#line` sends every compile error to the case file.
//!
//! A case is one function, however many rows it has: their values come through the host.

use std::fmt::{self, Display, Formatter};

use ose_c::StringLiteral;

use super::Instrumentation;
use super::action::{FOR_CPP, action};
use super::host::{HOST, layout_assertions};
use super::showing::{Scope, showing};
use super::witness::{UNWITNESSED, WITNESSING, Witnessed};
use crate::plan::{CType, Plan};
use crate::syntax::Code;

/// The function for plan `n` is entry `n` of this array.
pub const TABLE: &str = "ose_verify_cases";

const PREAMBLE: &str = "
#define OSE_VERIFY_GIVEN __attribute__((unused))
#ifdef __cplusplus
#define OSE_VERIFY_AUTO auto
#define OSE_VERIFY_IS_CPP 1
#else
#define OSE_VERIFY_AUTO __extension__ __auto_type
#define OSE_VERIFY_IS_CPP 0
#endif
/* A variable may only hold a value, so that it is compared and is no leak. */
#pragma GCC diagnostic ignored \"-Wunused-variable\"
";

/// A case may pass this for any handler, whose arguments it then ignores. It returns zero.
pub const IDLE_HANDLER: &str = "ose_verify_ignore";

const IGNORING: &str = "
__attribute__((unused)) static long ose_verify_zero(void) { return 0; }
#define ose_verify_ignore ((void (*)(void))ose_verify_zero)
";

/// However a case ends, the host is shown its variables, since what they point to is no leak. An
/// optimiser would not store one that is never read, so the case's own function is not optimised.
const SHOWING_VARIABLES: &str = r#"
#ifdef __clang__
#define OSE_VERIFY_UNOPTIMISED __attribute__((optnone, noinline))
#else
#define OSE_VERIFY_UNOPTIMISED __attribute__((optimize("O0")))
#endif
struct ose_verify_scope { const struct ose_verify_host *host; void *frame_end; };
__attribute__((noinline, unused)) static void ose_verify_leave(struct ose_verify_scope *scope)
{
    scope->host->hold_variables(__builtin_frame_address(0), scope->frame_end, scope, OSE_VERIFY_IS_CPP);
}
#define OSE_VERIFY_SCOPE \
    struct ose_verify_scope ose_verify_scope __attribute__((cleanup(ose_verify_leave), unused)); \
    ose_verify_scope.host = ose_verify; \
    ose_verify_scope.frame_end = __builtin_dwarf_cfa();
"#;

const FOR_IMAGES: &str = "
/* libose's type is a pointer, or in a debug build a struct of one. */
typedef char ose_bundle_is_one_pointer[sizeof(ose_bundle) == sizeof(char *) ? 1 : -1];
";

/// The C that goes with the library's sources.
pub struct Glue<'a> {
    /// What it is, for messages: `the cases`.
    pub subject: &'a str,
    pub file_stem: &'a str,
    pub headers: &'a [String],
    pub prelude: &'a [&'a Code],
    /// `None` for one that this build does not run.
    pub plans: Vec<Option<&'a Plan<'a>>>,
    pub has_images: bool,
    pub instrumentation: Instrumentation,
    /// `None` unless the cases' results are to be compared.
    pub witnessed: Option<&'a Witnessed>,
    /// It is built only for its debug information, which then has all that the headers define.
    pub describes_headers: bool,
}

impl<'a> Glue<'a> {
    /// For calls on images that no case file has.
    pub fn plain(
        subject: &'a str,
        file_stem: &'a str,
        headers: &'a [String],
        plans: &'a [Plan<'a>],
    ) -> Self {
        let plans = plans.iter().map(Some).collect();
        Self {
            subject,
            file_stem,
            headers,
            prelude: &[],
            plans,
            has_images: true,
            instrumentation: Instrumentation::default(),
            witnessed: None,
            describes_headers: false,
        }
    }

    /// The name in C of the function that runs case `index`.
    pub fn function_of_case(index: usize) -> String {
        format!("ose_verify_case_{index}")
    }

    /// All that comes before the cases.
    pub fn head(headers: &[String], prelude: &[&Code]) -> String {
        let standard = ["stddef", "stdint", "stdio", "stdlib", "string"]
            .map(|name| format!("#include <{name}.h>\n"));
        let own = headers.iter().map(|header| format!("#include \"{header}\"\n"));
        let prelude = prelude.iter().map(|code| format!("{}{OURS}\n", Theirs(code, &code.text)));
        standard.into_iter().chain(own).chain(prelude).collect()
    }

    /// The head, and what every case's function needs.
    pub(super) fn declarations(&self) -> String {
        let for_images = if self.has_images { FOR_IMAGES } else { "" };
        let witness = if self.witnessed.is_some() { WITNESSING } else { UNWITNESSED };
        let prelude =
            Vec::from_iter(self.prelude.iter().map(|code| self.as_built(code, Scope::File)));
        let head = Self::head(self.headers, &Vec::from_iter(&prelude));
        // It takes long to compile, so only a case that names the stream gets it.
        let streams = if self.names("ostringstream") { "#include <sstream>\n" } else { "" };
        let ours = [HOST, PREAMBLE, IGNORING, SHOWING_VARIABLES, FOR_CPP, for_images].concat();
        format!("{witness}{streams}{head}{ours}")
    }

    fn names(&self, word: &str) -> bool {
        let mut code = self.plans.iter().flatten().flat_map(|plan| plan.code());
        code.any(|code| code.names().any(|name| name == word))
    }

    fn as_built(&self, code: &Code, scope: Scope) -> Code {
        match self.witnessed.filter(|witnessed| !witnessed.is_left_alone) {
            Some(it) => Code { text: showing(&code.text, scope, &it.functions), ..code.clone() },
            None => code.clone(),
        }
    }

    /// Each set-up opens a block, so that it may declare locals in any C, and hide ours.
    pub(super) fn set_up(&self, f: &mut dyn fmt::Write, plan: &Plan<'_>) -> fmt::Result {
        self.givens(f, plan)?;
        plan.set_up.iter().try_for_each(|code| {
            let text = self.as_built(code, Scope::Function).text;
            writeln!(f, "{{{}{};{OURS}", Theirs(code, &text), LineMark(code))
        })
    }

    fn case(&self, f: &mut Formatter<'_>, plan: &Plan<'_>) -> fmt::Result {
        let as_built = |code: &Code| self.as_built(code, Scope::Function);
        self.set_up(f, plan)?;
        writeln!(f, "{{ OSE_VERIFY_SCOPE")?;
        for call in &plan.calls {
            writeln!(f, "ose_verify->begin_call(ose_verify->state);")?;
            writeln!(f, "OSE_VERIFY_TELL(OSE_VERIFY_CALL_BEGINS);")?;
            action(f, call, as_built)?;
            writeln!(f, "OSE_VERIFY_TELL(OSE_VERIFY_CALL_ENDS);")?;
            writeln!(f, "ose_verify->end_call(ose_verify->state);")?;
            for code in call.conditions() {
                writeln!(
                    f,
                    "{}ose_verify->condition(ose_verify->state, !!{});{OURS}",
                    LineMark(code),
                    BlockValue(&as_built(code))
                )?;
            }
            writeln!(f, "ose_verify->report(ose_verify->state);")?;
        }
        for code in &plan.tear_down {
            writeln!(f, "{{{}{};}}{OURS}", Theirs(code, &as_built(code).text), LineMark(code))?;
            writeln!(f, "OSE_VERIFY_TELL(OSE_VERIFY_CALL_ENDS);")?;
        }
        // One more report shows that no `return` has cut the case short.
        writeln!(f, "ose_verify->report(ose_verify->state);\n{}", "}".repeat(plan.set_up.len() + 1))
    }

    /// The variables that a case starts with.
    fn givens(&self, f: &mut dyn fmt::Write, plan: &Plan<'_>) -> fmt::Result {
        let mut declare = |declaration: &str, value: &str| {
            writeln!(f, "OSE_VERIFY_GIVEN {declaration} = {value};")
        };
        declare("const char *const case_name", "ose_verify->case_name")?;
        for (name, _) in [("packet", plan.packet.is_some()), ("buffer", plan.buffer.is_some())]
            .iter()
            .filter(|(_, is_given)| *is_given)
        {
            declare(&format!("char *const {name}"), &format!("ose_verify->{name}"))?;
            declare(&format!("const int32_t {name}_size"), &format!("ose_verify->{name}_size"))?;
        }
        for (index, variable) in plan.variables().iter().enumerate() {
            let name = variable.name;
            let value = format!("ose_verify->values[{index}]");
            match variable.c_type() {
                Some(CType::Integer(c_type)) => declare(
                    &format!("const {c_type} {name}"),
                    &format!("({c_type}){value}.integer"),
                )?,
                Some(CType::Real(c_type)) => {
                    declare(&format!("const {c_type} {name}"), &format!("({c_type}){value}.real"))?
                }
                Some(CType::Bytes) => {
                    declare(&format!("char *const {name}"), &format!("{value}.bytes"))?;
                    declare(
                        &format!("const int32_t {name}_size"),
                        &format!("(int32_t){value}.integer"),
                    )?;
                }
                None => {}
            }
        }
        if self.has_images {
            declare("char *const bundle_bytes", "ose_verify->bundle")?;
            writeln!(f, "ose_bundle bundle;\nmemcpy(&bundle, &bundle_bytes, sizeof bundle);")?;
        }
        Ok(())
    }
}

impl Display for Glue<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.declarations())?;
        f.write_str(&layout_assertions())?;
        for (index, plan) in self.plans.iter().enumerate() {
            let Some(plan) = plan else { continue };
            writeln!(
                f,
                "OSE_VERIFY_UNOPTIMISED static void {}(const struct ose_verify_host *ose_verify)\n{{",
                Self::function_of_case(index)
            )?;
            self.case(f, plan).and_then(|()| writeln!(f, "}}"))?;
        }
        // Not `const`, which in C++ would keep it from the loader.
        writeln!(
            f,
            "__attribute__((visibility(\"default\"))) void (*{TABLE}[])(const struct ose_verify_host *) = {{"
        )?;
        for (index, plan) in self.plans.iter().enumerate() {
            if plan.is_some() {
                writeln!(f, "    {},", Self::function_of_case(index))
            } else {
                writeln!(f, "    0,")
            }?;
        }
        writeln!(f, "    0\n}};")
    }
}

/// Ends what a case file answers for.
pub(super) const OURS: &str = "\n#line 1 \"<ose-verify>\"";

/// Says that the next line is the one on which this code starts.
pub(super) struct LineMark<'a>(pub &'a Code);

impl Display for LineMark<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "\n#line {} {}", self.0.line, StringLiteral(&self.0.file))
    }
}

/// Part of a user's code, at its own line and column.
pub(super) struct Theirs<'a>(pub &'a Code, pub &'a str);

impl Display for Theirs<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // The blank line keeps a final backslash from joining what follows.
        writeln!(f, "{}{}{}", LineMark(self.0), " ".repeat(self.0.column.min(200)), self.1)
    }
}

/// Statements whose value is that of the last: an extension that GCC and Clang share.
pub(super) struct BlockValue<'a>(pub &'a Code);

impl Display for BlockValue<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let statements = self
            .0
            .text
            .trim_end_matches(|character: char| character == ';' || character.is_whitespace());
        write!(f, "__extension__ ({{{}{};}})", Theirs(self.0, statements), LineMark(self.0))
    }
}
