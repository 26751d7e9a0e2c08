//! The C literal. It is C89, and C++ too.

use std::fmt::{self, Display, Formatter, Write};

use ose_c::{Basis, StringLiteral, Value};
use ose_layout::claims::Claim;
use ose_validate::image::ImageKind;
use ose_validate::print::Region;

use super::c_text::{Char, Comment};
use super::pieces::{Piece, comment, pieces};
use super::{Literal, NamedNumber};

pub(super) const REQUIRE_INT: &str = "OSE_VERIFY_INT";
pub(super) const REQUIRE_TEXT: &str = "OSE_VERIFY_TEXT";
pub(super) const REQUIRE_VARIABLE: &str = "OSE_VERIFY_VARIABLE";
pub(super) const GUARD_END: &str = "#undef OSE_VERIFY_INT\n#undef OSE_VERIFY_TEXT\n#endif";
pub(super) const INCLUDE_GUARD: &str = "OSE_VERIFY_LITERAL_";
pub(super) const ZEROS: &str = "OSE_ZEROS_";
pub(super) const ALIGNED: &str = "#if defined(__GNUC__)
__attribute__((aligned(16), unused))
#elif defined(_MSC_VER)
__declspec(align(16))
#elif defined(__cplusplus)
alignas(16)
#else
_Alignas(16)
#endif";
const ROW_LEN: usize = 8;
const ROW_WIDTH: usize = 48;

pub(super) struct Header<'a>(pub &'a Literal<'a>);

impl Display for Header<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let literal = self.0;
        writeln!(
            f,
            "{}\n{}",
            Comment(&literal.mark().to_string()),
            Comment(&literal.description())
        )?;
        writeln!(f, "\n#ifndef {INCLUDE_GUARD}{0}\n#define {INCLUDE_GUARD}{0}", literal.name)?;
        self.guard(f)?;
        self.constants(f)?;
        self.array(f)?;
        writeln!(f, "\n#endif")
    }
}

impl Header<'_> {
    fn guard(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (name, claims) = (self.0.name.as_str(), self.0.guard());
        let Some((image, layout)) = self.0.image.filter(|_| !claims.is_empty()) else {
            return Ok(());
        };
        writeln!(
            f,
            "\n/* An error here means that the headers have changed: run `ose-verify regen`. */"
        )?;
        writeln!(
            f,
            "#ifndef OSE_VERIFY_NO_GUARD\n#include \"{}\"",
            layout.declaration().context.header
        )?;
        if image.kind == ImageKind::Vm {
            writeln!(f, "#include \"{}\"", layout.declaration().vm.header)?;
        }
        writeln!(f, "{}", guard_macros(name))?;
        let has_variables = claims.iter().any(|claim| claim.basis == Basis::Variable);
        if has_variables {
            writeln!(f, "{}", variable_macro(name))?;
        }
        for Claim { name: macro_name, value, basis, .. } in &claims {
            match value {
                Value::Int(int) if *basis == Basis::Variable => {
                    writeln!(f, "{REQUIRE_VARIABLE}({macro_name}, {int});")?
                }
                Value::Int(int) => writeln!(f, "{REQUIRE_INT}({macro_name}, {int});")?,
                Value::Text(text) => {
                    writeln!(f, "{REQUIRE_TEXT}({macro_name}, {});", StringLiteral(text))?
                }
                Value::Undefined => writeln!(
                    f,
                    "#ifdef {macro_name}\n{}",
                    require_undefined(name, macro_name.as_str())
                )?,
            }
        }
        if has_variables {
            writeln!(f, "#undef {REQUIRE_VARIABLE}")?;
        }
        writeln!(f, "{GUARD_END}")
    }

    /// An enum, because its members can size an array and draw no warning when unused.
    fn constants(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let member = |NamedNumber { name, value }| format!("    {}_{name} = {value}", self.0.name);
        let members: Vec<_> = self.0.constants().into_iter().map(member).collect();
        if members.is_empty() {
            Ok(())
        } else {
            writeln!(f, "\nenum {{\n{}\n}};", members.join(",\n"))
        }
    }

    fn array(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut rows =
            Initialisers { text: String::new(), longest_run: 0, end: self.0.bytes.len() };
        self.0.try_for_each_region(|region| rows.region(region))?;
        let runs = || run_lens().take_while(|&len| len <= rows.longest_run);

        writeln!(f)?;
        for len in runs() {
            let quarter = if len == 4 { "0".into() } else { zeros_macro(len / 4) };
            writeln!(f, "#define {} {}", zeros_macro(len), [quarter.as_str(); 4].join(", "))?;
        }
        writeln!(
            f,
            "{ALIGNED}\nstatic const char {}[{}] = {{\n{}}};",
            self.0.name, rows.end, rows.text
        )?;
        runs().try_for_each(|len| writeln!(f, "#undef {}", zeros_macro(len)))
    }
}

/// C89 has no static assertion, and only GCC's and Clang's extensions can compare strings.
pub(super) fn guard_macros(name: &str) -> String {
    format!(
        "#define {REQUIRE_INT}(macro, value) \\
    typedef char {name}_is_stale_for_##macro[(int)(macro) == (value) ? 1 : -1]
#ifdef __GNUC__
#define {REQUIRE_TEXT}(macro, value) \\
    __extension__ struct {name}_##macro {{ \\
        int {name}_is_stale_for_##macro : __builtin_strcmp(macro, value) == 0 ? 1 : -1; }}
#else
#define {REQUIRE_TEXT}(macro, value) \\
    typedef char {name}_is_stale_for_##macro[sizeof(macro) == sizeof(value) ? 1 : -1]
#endif"
    )
}

/// In C a `const` variable cannot size an array, but GCC and Clang take one in an initialiser.
pub(super) fn variable_macro(name: &str) -> String {
    format!(
        "#if defined(__GNUC__) && !defined(__cplusplus)
#define {REQUIRE_VARIABLE}(macro, value) \\
    __extension__ static const char {name}_is_stale_for_##macro __attribute__((unused)) = 1 / ((int)(macro) == (value))
#elif defined(__cplusplus)
#define {REQUIRE_VARIABLE}(macro, value) \\
    typedef char {name}_is_stale_for_##macro[(int)(macro) == (value) ? 1 : -1]
#else
#define {REQUIRE_VARIABLE}(macro, value) typedef char {name}_cannot_test_##macro
#endif"
    )
}

/// What follows `#ifdef MACRO`.
pub(super) fn require_undefined(name: &str, macro_name: &str) -> String {
    format!("#error \"{name} is stale for {macro_name}\"\n#endif")
}

fn run_lens() -> impl DoubleEndedIterator<Item = usize> {
    (1..=14).map(|power| 1 << (2 * power))
}

fn zeros_macro(len: usize) -> String {
    format!("{ZEROS}{len}")
}

struct Initialisers {
    text: String,
    longest_run: usize,
    end: usize,
}

impl Initialisers {
    fn region(&mut self, region: &Region<'_>) -> fmt::Result {
        let mut comment = Some(comment(region));
        for piece in pieces(region, ROW_LEN) {
            let mut row = String::new();
            match piece {
                Piece::Row { bytes, .. } => {
                    bytes.iter().try_for_each(|&byte| {
                        write!(row, "{}, ", Char { byte, is_text: region.is_text })
                    })?;
                }
                // C fills the end of an array with zeros by itself, but wants one initialiser.
                Piece::Zeros { offset, len } if offset + len == self.end => row.push_str("0,"),
                Piece::Zeros { mut len, .. } => {
                    self.longest_run = self.longest_run.max(len);
                    for run in run_lens().rev() {
                        row.push_str(&format!("{}, ", zeros_macro(run)).repeat(len / run));
                        len %= run;
                    }
                }
            }
            match comment.take() {
                Some(comment) => {
                    writeln!(self.text, "    {:ROW_WIDTH$} {}", row.trim_end(), Comment(&comment))?
                }
                None => writeln!(self.text, "    {}", row.trim_end())?,
            }
        }
        Ok(())
    }
}
