//! How a little C is cut into pieces.

use crate::plan::expression::*;

#[test]
fn the_value_follows_the_last_semicolon_or_comma_in_no_brackets() {
    for (text, pieces) in [
        ("", ("", "")),
        ("f(); ;", ("", "f()")),
        ("a; b; c", ("a; b", " c")),
        ("a, b", ("a", " b")),
        ("v[a, b] + ({ c; d; })", ("", "v[a, b] + ({ c; d; })")),
        ("f(')', \",\") // ,", ("", "f(')', \",\") // ,")),
        ("a); b", ("a)", " b")),
    ] {
        assert_eq!(split_value(text), pieces);
    }
}

#[test]
fn a_brace_ends_a_statement_only_if_it_closes_a_block() {
    for (text, pieces) in [
        ("{ f(); } n", ("{ f(); }", " n")),
        ("f(); while (g()) {} n", ("f(); while (g()) {}", " n")),
        ("if (a) {} else {} n", ("if (a) {} else {}", " n")),
        ("{} T{1}.n", ("{}", " T{1}.n")),
        ("if (a) f(); T{1}.n", ("if (a) f()", " T{1}.n")),
        ("[] { return 1; }()", ("", "[] { return 1; }()")),
    ] {
        assert_eq!(split_value(text), pieces);
    }
}

#[test]
fn a_comma_between_angles_may_be_a_templates() {
    for (text, pieces) in [
        ("f<a, b>(c)", ("", "f<a, b>(c)")),
        ("f<g<a>, b>(c)", ("", "f<g<a>, b>(c)")),
        ("x; y; f<a, b>(c)", ("x; y", " f<a, b>(c)")),
        ("x; y; f<a, b>", ("x; y", " f<a, b>")),
        ("a < b, c", ("a < b", " c")),
        ("a, b > c", ("a", " b > c")),
        ("f<a>(), b > c", ("f<a>()", " b > c")),
        ("a < b; c, d > e", ("a < b; c", " d > e")),
        ("a < b, {} c; d > e", ("a < b, {} c", " d > e")),
    ] {
        assert_eq!(split_value(text), pieces);
    }
}

#[test]
fn only_the_last_statement_decides_whether_it_is_an_expression() {
    for text in ["n", "p->n", "v[0]", "-n", "int n; n = (int)m", "f(int n)"] {
        assert!(is_expression(text), "{text}");
    }
    for text in [
        "int n",
        "n; char *p = q",
        "T &t = u",
        "list<int> l",
        "decltype(a) b",
        "struct { int n; } s",
        "auto &[a, b] = f()",
        "return n",
        "{ f(); }",
        "#pragma",
        "f();",
    ] {
        assert!(!is_expression(text), "{text}");
    }
}

#[test]
fn a_last_statement_that_may_declare_is_split_off() {
    for (text, pieces) in [
        ("void f(void)", Some(("", "void f(void)"))),
        ("g(); h();int n = f();;", Some(("g(); h();", "int n = f()"))),
        ("g();{ int n; }", Some(("g();", "{ int n; }"))),
        ("int n; f(n)", None),
        ("return n", None),
        ("if (a) b", None),
        ("(void)f", None),
        (";", None),
    ] {
        assert_eq!(split_declaration(text), pieces, "{text}");
    }
}

#[test]
fn only_parentheses_around_the_whole_are_taken_off() {
    for (text, inner) in [
        (" ( (a + b) ) ", "a + b"),
        ("(a) + (b)", "(a) + (b)"),
        ("f(a)", "f(a)"),
        ("[a]", "[a]"),
        ("()", ""),
    ] {
        assert_eq!(unwrapped(text), inner);
    }
}

#[test]
fn only_a_cast_to_void_discards() {
    assert_eq!(discarded("( void )f(x)"), Some("f(x)"));
    assert_eq!(["(int)f", "(void *)f", "f"].map(discarded), [None; 3]);
}

#[test]
fn one_call_is_a_name_and_its_arguments_and_no_more() {
    assert!(["f()", "f(g(a), b == 1)"].into_iter().all(is_one_call));
    assert!(!["f", "f() == 1", "!f()", "f()()", "v[0]", "sizeof(a)"].into_iter().any(is_one_call));
}

#[test]
fn only_logical_operators_part_truth_values() {
    for (text, parts) in [
        ("first&&second||third", &["first", "second", "third"][..]),
        ("a & b | c", &["a & b | c"]),
        ("a &| b", &["a &| b"]),
        ("a == b", &["a == b"]),
        ("f(a && b)", &["f(a && b)"]),
        ("a && b, c", &["a && b, c"]),
        ("!!(a || b)", &["a", "b"]),
        ("!(a)", &["a"]),
        ("!a", &["!a"]),
        ("!(a) == b", &["!(a) == b"]),
    ] {
        assert_eq!(truth_values(text), parts);
    }
}

#[test]
fn nesting_is_followed_to_a_depth_of_64() {
    let nested = |open: &str, depth| format!("{}a{}", open.repeat(depth), ")".repeat(depth));
    assert_eq!(unwrapped(&nested("(", 64)), "a");
    assert_eq!(unwrapped(&nested("(", 65)), "(a)");
    assert_eq!(truth_values(&nested("!(", 64)), ["a"]);
    assert_eq!(truth_values(&nested("!(", 65)), ["!(a)"]);
}
