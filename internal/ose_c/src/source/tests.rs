use std::collections::BTreeSet;

use super::*;
use crate::{Compiler, Language};

struct Compiled {
    expansion: Expansion,
    listing: Listing,
}

fn compiled(language: Language, text: &str) -> Compiled {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a").with_extension(language.extension());
    std::fs::write(&path, text).unwrap();
    let compiler = Compiler::for_language(language).unwrap();
    let expansion = Expansion::of(&compiler, &path, folder.path()).unwrap();
    Compiled { listing: Listing::of(&expansion, &compiler).unwrap(), expansion }
}

/// The name and the kind of each, and how many symbols it has.
fn definitions(language: Language, text: &str) -> Vec<String> {
    let Compiled { expansion, listing } = compiled(language, text);
    let all = Definition::all_in(&expansion, &listing);
    all.iter().map(|it| format!("{} {:?} {}", it.name, it.kind, it.symbols.len())).collect()
}

fn is_alike(language: Language, old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| compiled(language, text).listing.symbols);
    let name = old.keys().find(|name| *name == "f" || name.starts_with("_Z1f")).unwrap();
    old[name].is_like(&new[name], &Renames::new())
}

#[test]
fn a_line_is_cut_after_each_statement_and_condition() {
    let text = "int f(int x) { if (x == ';') return (1); return __LINE__; }";
    let pieces = compiled(Language::C, text).expansion.pieces;
    assert_eq!(
        Vec::from_iter(pieces.iter().map(|piece| &*piece.text)),
        ["int f(int x) {", "if (x == ';')", "return (1);", "return 0;", "}"]
    );
    assert_eq!(pieces[2].columns, 29..41);
}

#[test]
fn a_condition_ends_a_piece_also_after_a_break_or_a_macro_of_the_system() {
    let text =
        "#include <stddef.h>\nint f(int *p) { if (p == NULL) return 1; while\n(*p &&\np[1]) p++; }";
    let pieces = compiled(Language::C, text).expansion.pieces;
    let guarded = pieces.windows(2).filter(|pair| pair[0].closes_a_condition);
    assert_eq!(Vec::from_iter(guarded.map(|pair| &*pair[1].text)), ["return 1;", "p++;"]);
}

#[test]
fn the_pieces_of_an_assertion_each_stand_for_their_whole_line() {
    let pieces =
        compiled(Language::C, "#include <assert.h>\nvoid f(int x) { assert(x); }").expansion.pieces;
    let mut own = pieces.iter().filter(|piece| piece.origin == Origin::Source);
    assert!(own.clone().count() > 2 && own.all(|piece| piece.columns == (0..u32::MAX)));
}

#[test]
fn the_definitions_of_c_are_found_with_or_without_code() {
    let text = "typedef struct { int a; } t; enum e { A }; int declared(void);
        static inline int idle(void) { return 1; }
        int (*hook)(int); const int sizes[2] = { 1, 2 }; char scratch[8];
        struct __attribute__((packed)) p { char c; };
        struct p *__attribute__((noinline)) find(int n) { static struct p it; return &it; }
        int (wrapped)(void) { return 0; }";
    assert_eq!(
        definitions(Language::C, text),
        [
            "idle Function 0",
            "find Function 1",
            "wrapped Function 1",
            "hook Variable 1",
            "scratch Variable 1",
            "sizes Table 1"
        ]
    );
}

#[test]
fn one_declaration_may_have_several_prototypes() {
    let items = compiled(
        Language::C,
        "int f(int, int), *g(void), n = sizeof(int); typedef int t(void), u(void);",
    )
    .expansion
    .items();
    let prototypes = items.iter().filter(|item| item.kind == ItemKind::Prototype);
    assert_eq!(Vec::from_iter(prototypes.map(|item| &*item.name)), ["f", "g"]);
}

#[test]
fn the_definitions_of_cpp_have_their_scopes() {
    let text = "namespace n { class c { public: int a, b; c() : a{1}, b{2} { a++; }
        bool operator<(const c &) const { return true; } int m(); };
        template <class T = int> T twice(T t) { return t + t; } }
        extern \"C\" { int g() { return n::twice(1) + n::twice(1L); } }
        int n::c::m() { return [] { return 1; }(); }";
    assert_eq!(
        definitions(Language::Cpp, text),
        [
            "n::c::c Function 0",
            "n::c::operator< Function 0",
            "n::twice Function 2",
            "g Function 1",
            "n::c::m Function 2"
        ]
    );
}

#[test]
fn an_unnamed_namespace_hides_no_definition() {
    let text = "namespace { int port = 1; int get() { return port; } } int f() { return get(); }";
    let all = definitions(Language::Cpp, text);
    assert_eq!(all, ["get Function 1", "f Function 1", "(anonymous namespace)::port Variable 1"]);
}

#[test]
fn code_is_alike_wherever_it_stands_and_however_it_is_spelt() {
    let old = "const char *f(int x) { if (x) return \"a\"; return 0; }";
    let new = "const char *g(int y) { return y ? \"b\" : \"c\"; }\n\
               const char *f(int renamed)\n{\nif (renamed) {\nreturn \"a\";\n}\nreturn 0;\n}";
    assert!(is_alike(Language::C, old, new));
}

#[test]
fn code_differs_by_all_the_nameless_data_that_it_uses() {
    let switch = "switch (x) { case 0: return 5; case 1: x++; case 2: x *= 3; case 3: x--; case 4: return x; }";
    for (body, was, is) in [
        ("return *\"a b\" + \"a b\"[x];", "a b\"[", "a  b\"["),
        ("return x * 1.5;", "1.5", "2.5"),
        ("static const int t[] = { 1, 2 }; return t[x];", "2", "3"),
        ("static int n = 1; return n++;", "1", "2"),
        (switch, "case 1: x++; case 2", "case 2: x++; case 1"),
    ] {
        let old = format!("int f(int x) {{ {body} return 0; }}");
        assert!(!is_alike(Language::C, &old, &old.replace(was, is)), "{body}");
    }
    for (body, was, is) in [
        ("try { g(); } catch (int) { return 1; }", "(int)", "(long)"),
        ("return R\"(a;\n  b)\"[x];", "  b", " b"),
    ] {
        let old = format!("void g(); int f(long x) {{ {body} return 0; }}");
        assert!(!is_alike(Language::Cpp, &old, &old.replace(was, is)), "{body}");
    }
}

#[test]
fn a_piece_keeps_its_code_when_its_variables_move() {
    let [old, new] = ["int a = x;", "long b = x; int a = b;"].map(|start| {
        compiled(Language::C, &format!("int f(int x) {{ {start} a += 2; a *= 7; return a; }}"))
    });
    let is_like = |was, is| old.listing.piece_is_like(was, &new.listing, is, &Renames::new());
    assert!(is_like(2, 3) && !is_like(2, 4));
}

#[test]
fn a_line_is_left_out_if_nothing_of_its_branch_is_live() {
    let text = "a\r\n#ifdef A\nb\n#else\nc /* one\ntwo */\n#if 0\nd\n#endif\n#endif\n#if B\n#define M(x) \\\n x\n#endif\n#define N (1)";
    let file = WrittenFile::new(text);
    let live = BTreeSet::from([1, 5, 15]);
    let left_out = file.lines.iter().filter(|line| file.is_left_out(line, &live));
    assert_eq!(Vec::from_iter(left_out.map(|line| line.number)), [2, 3, 11, 12]);
    let calls = file.lines.iter().filter(|line| line.defines_a_call());
    assert_eq!(Vec::from_iter(calls.map(WrittenLine::defines)), [Some("M")]);
}
