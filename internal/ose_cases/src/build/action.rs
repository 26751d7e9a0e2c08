//! The code that makes a case's call, and hands its value to the host.

use std::fmt::{self, Formatter};

use super::glue::{BlockValue, LineMark, OURS, Theirs};
use crate::plan::{Action, CallPlan, is_expression, split_value};
use crate::syntax::{Code, OfResult, Return};

/// A comma takes any value, even none, and copies nothing.
pub(super) const FOR_CPP: &str = r#"
#ifdef __cplusplus
extern "C" void ose_verify_note_exception(const void *, int);
namespace ose_verify_cpp {
struct keeper { const ose_verify_host *host; };
template <class T> __attribute__((noinline)) void operator,(const T &value, keeper it)
{ it.host->hold(__builtin_addressof(value), sizeof value); OSE_VERIFY_SHOW(OSE_VERIFY_VALUE, "value", value); }
inline const void *start(const void *pointer, long) { return pointer; }
template <class T> auto start(const T &bytes, int) -> decltype((const void *)bytes.data()) { return bytes.data() ? (const void *)bytes.data() : ""; }
inline const char *text(const char *pointer, long) { return pointer; }
template <class T> auto text(const T &string, int) -> decltype(string.c_str()) { return string.c_str(); }
}
#endif
"#;

/// `as_built` gives the text that is compiled for some of the case's C.
pub(super) fn action(
    f: &mut Formatter<'_>,
    call: &CallPlan<'_>,
    as_built: impl Fn(&Code) -> Code,
) -> fmt::Result {
    let code = match call.action {
        Action::Nothing | Action::Step(None) => return Ok(()),
        Action::Step(Some(code)) => {
            let each_step = "{ int ose_verify_more = 1;\nwhile (ose_verify->next_step(ose_verify->state, ose_verify_more))";
            return writeln!(
                f,
                "{each_step}{}ose_verify_more = !!{}; }}{OURS}",
                LineMark(code),
                BlockValue(&as_built(code))
            );
        }
        Action::Call(code) => &as_built(code),
    };
    match call.value() {
        None | Some(OfResult::That(_)) => {
            in_either_language(f, |f| any_value_in_cpp(f, code), |f| any_value_in_c(f, code))
        }
        Some(OfResult::Throws(_)) => {
            writeln!(
                f,
                "\n#ifndef __cpp_exceptions{}#error `expect throws` needs cases in C++, with exceptions\n#endif\ntry {{",
                LineMark(code)
            )?;
            any_value_in_cpp(f, code)?;
            writeln!(f, "}} catch (...) {{ ose_verify_note_exception(ose_verify, 1); }}")
        }
        // `| 0` refuses a float, where a conversion would cut it. As a double the value keeps its sign.
        Some(OfResult::Returns(Return::Int(_)) | OfResult::Written(_)) => returned(
            f,
            code,
            "OSE_VERIFY_AUTO",
            " | 0",
            "int(ose_verify->state, (ose_verify_int)returned_value, (double)returned_value)",
        ),
        Some(OfResult::Returns(Return::Float(_))) => {
            returned(f, code, "double", "", "float(ose_verify->state, returned_value)")
        }
        Some(OfResult::Returns(Return::ValidBundle)) => bundle(f, code),
        Some(OfResult::Returns(expected)) => pointer(f, code, expected),
    }
}

/// The host is told where it points: from the start of the buffer, or else from `bundle`.
fn bundle(f: &mut Formatter<'_>, code: &Code) -> fmt::Result {
    writeln!(f, "{}{{ ose_bundle returned_value = {};{OURS}", LineMark(code), BlockValue(code))?;
    f.write_str(
        "char *ose_verify_at;
        char *const ose_verify_start = ose_verify->buffer ? ose_verify->buffer : ose_verify->bundle;
        memcpy(&ose_verify_at, &returned_value, sizeof ose_verify_at);
        if (ose_verify_at) {
            const ose_verify_int ose_verify_offset = (intptr_t)ose_verify_at - (intptr_t)ose_verify_start;
            ose_verify->returned_int(ose_verify->state, ose_verify_offset, (double)ose_verify_offset);
        } else ose_verify->returned_pointer(ose_verify->state, 0, 0); }\n",
    )
}

/// `$CC` may be a C++ compiler, so the preprocessor decides.
fn in_either_language(
    f: &mut Formatter<'_>,
    cpp: impl FnOnce(&mut Formatter<'_>) -> fmt::Result,
    c: impl FnOnce(&mut Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    writeln!(f, "\n#ifdef __cplusplus").and_then(|()| cpp(f))?;
    writeln!(f, "#else").and_then(|()| c(f))?;
    writeln!(f, "#endif{OURS}")
}

fn returned(
    f: &mut Formatter<'_>,
    code: &Code,
    c_type: &str,
    suffix: &str,
    callback: &str,
) -> fmt::Result {
    writeln!(
        f,
        "{}{{ {c_type} returned_value = {}{suffix};{OURS}",
        LineMark(code),
        BlockValue(code)
    )?;
    writeln!(f, "ose_verify->returned_{callback}; }}")
}

/// In C++ the bytes may be those of a local or a temporary, so the host reads them while that lives.
fn pointer(f: &mut Formatter<'_>, code: &Code, expected: &Return) -> fmt::Result {
    let length = match expected {
        Return::Bytes { length: Some(length), .. } => {
            format!("(ose_verify_int)({} | 0){OURS}\n", BlockValue(length))
        }
        _ => "0".into(),
    };
    let (c_type, convert) = if let Return::Text(_) = expected {
        ("const char *", "text")
    } else {
        ("const void *", "start")
    };
    let callback = format!("pointer(ose_verify->state, returned_value, {length})");
    let in_cpp = |f: &mut Formatter<'_>| {
        let (statements, value) = split_value(&code.text);
        let text = format!("{statements}; returned_value = ose_verify_cpp::{convert}(({value}");
        writeln!(
            f,
            "{{ {c_type} returned_value;{}{}), 0),{OURS}\nose_verify->returned_{callback}; }}",
            Theirs(code, &text),
            LineMark(code)
        )
    };
    in_either_language(f, in_cpp, |f| returned(f, code, c_type, "", &callback))
}

/// A compiler may drop a call that only reads, such as an inline decoder's, unless its value is
/// used. So the host is handed it, which also lets two builds be compared by it, and keeps what it
/// points to from counting as a leak. The value may be `void`. The code is still run just once.
fn any_value_in_c(f: &mut Formatter<'_>, code: &Code) -> fmt::Result {
    let line = LineMark(code);
    let value = BlockValue(code);
    // A label could not stand three times.
    if code.names().any(|name| name == "goto") {
        return writeln!(f, "{line}(void){value};");
    }
    writeln!(
        f,
        "{line}{{ OSE_VERIFY_AUTO unused_value = __builtin_choose_expr(\
         __builtin_types_compatible_p(__typeof__({value}), void), ({value}, 0), {value});{OURS}\n\
         ose_verify->hold(&unused_value, 0); OSE_VERIFY_SHOW(OSE_VERIFY_VALUE, \"value\", unused_value); }}"
    )
}

/// The same, where the value may be an object that cannot be copied.
fn any_value_in_cpp(f: &mut Formatter<'_>, code: &Code) -> fmt::Result {
    let statements =
        code.text.trim_end_matches(|character: char| character == ';' || character.is_whitespace());
    let keeper =
        if is_expression(statements) { ", ose_verify_cpp::keeper{ose_verify}" } else { "" };
    writeln!(f, "{{{}{}{keeper}; }}{OURS}", Theirs(code, statements), LineMark(code))
}
