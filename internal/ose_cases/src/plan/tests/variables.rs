//! Which names become variables of the C, and of what type.

use super::*;

#[test]
fn c_gets_the_names_that_it_mentions() {
    let file = parse(
        r#"let outer = 1 case "a" { any a: int, b: blob, c: int, d: int, e: int, unused: int
        setup "a + outer" call "b_size" expect returns b"" length "c" expect that "d" teardown "e" }"#,
    );
    assert_eq!(
        Vec::from_iter(plan(&file, "debug").variables().iter().map(|each| each.name)),
        ["a", "b", "c", "d", "e", "outer"]
    );
}

/// Each variable of the first case, as C would declare it.
fn declarations(text: &str) -> Vec<String> {
    let declare = |variable: &Variable<'_>| match variable.c_type() {
        Some(CType::Integer(name) | CType::Real(name)) => format!("{name} {}", variable.name),
        Some(CType::Bytes) => format!("char *{}", variable.name),
        None => format!("? {}", variable.name),
    };
    plan(&parse(text), "debug").variables().iter().map(declare).collect()
}

#[test]
fn a_number_has_its_own_type_and_anything_longer_is_a_pointer() {
    for (binder, declaration) in [
        ("let x = 1", "int32_t x"),
        ("let x = 1i64", "int64_t x"),
        ("let x = 1u8", "uint8_t x"),
        ("let x = 1u32", "uint32_t x"),
        ("let x = 1u64", "uint64_t x"),
        ("let x = 'a'", "int x"),
        ("let x = 1.5", "float x"),
        ("let x = 1.5f64", "double x"),
        ("any x: string", "char *x"),
        ("any x: blob", "char *x"),
        ("any x: bundle", "char *x"),
        ("any x: elements", "? x"),
    ] {
        assert_eq!(declarations(&format!(r#"case "a" {{ {binder} call "f(x)" }}"#)), [declaration]);
    }
}

#[test]
fn only_what_has_bytes_has_a_size() {
    let text = r#"case "a" { any n: int, text: string call "f(n_size, text_size, text_size)" }"#;
    assert_eq!(declarations(text), ["char *text"]);
}

#[test]
fn a_name_in_a_string_a_comment_or_another_profile_is_no_variable() {
    let text = r##"case "a" { any a: int, b: int, c: int, d: int
        in release setup "c" step r#"f("a", d) /* b */"# }"##;
    assert_eq!(declarations(text), ["int32_t d"]);
}
