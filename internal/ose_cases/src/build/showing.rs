//! Makes a case's C show each variable that it declares, and each value that the library returns to it.
//!
//! What the case throws away could otherwise differ unseen.

use std::collections::HashSet;

use ose_c::Token::{Punct, Word};

use super::lexed::Lexed;

/// An expression may follow one of these. After any other word comes a declarator.
const BEFORE_A_VALUE: [&str; 4] = ["else", "do", "case", "throw"];

/// Where the text stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    File,
    Function,
}

/// Text to put before the byte at an offset.
struct Insertion {
    offset: usize,
    text: String,
}

struct Rewriter<'t> {
    code: Lexed<'t>,
    functions: &'t HashSet<String>,
    insertions: Vec<Insertion>,
}

pub(super) fn showing(text: &str, scope: Scope, functions: &HashSet<String>) -> String {
    let mut rewriter = Rewriter { code: Lexed::new(text), functions, insertions: Vec::new() };
    rewriter.statements(0, rewriter.code.tokens.len(), scope);
    let mut insertions = rewriter.insertions;
    insertions.sort_by_key(|insertion| insertion.offset);
    let mut rewritten = String::new();
    let mut copied = 0;
    for Insertion { offset, text: inserted } in insertions {
        rewritten.extend([&text[copied..offset], &inserted]);
        copied = offset;
    }
    rewritten + &text[copied..]
}

impl Rewriter<'_> {
    fn statements(&mut self, start: usize, end: usize, scope: Scope) {
        let mut first = start;
        let mut index = start;
        while index <= end {
            let next = if index < end { self.code.after(index) } else { end + 1 };
            let is_a_brace = index < end && self.code.at(index) == Punct('{');
            let is_a_block = is_a_brace && self.code.opens_a_block(index);
            // The body of a lambda ends no statement.
            let is_a_value = is_a_block && self.is_an_assignment(first, index);
            if is_a_block && !is_a_value || index == end || self.code.at(index) == Punct(';') {
                if scope == Scope::Function {
                    self.statement(first, index, !is_a_block);
                }
                first = next;
            }
            if is_a_block && (scope == Scope::File || is_a_value) {
                self.parameters(index);
            }
            if is_a_brace && (is_a_block || scope == Scope::File) {
                self.statements(
                    index + 1,
                    next - 1,
                    if is_a_block { Scope::Function } else { scope },
                );
            }
            index = next;
        }
    }

    /// What the library passes to a handler is a result too.
    fn parameters(&mut self, brace: usize) {
        for name in self.code.parameters(brace) {
            let text =
                format!(" struct ose_verify_watch OSE_VERIFY_WATCH({});", self.code.at(name));
            self.insertions.push(Insertion { offset: self.code.end_of(brace), text });
        }
    }

    fn is_an_assignment(&self, start: usize, end: usize) -> bool {
        let outer =
            std::iter::successors(Some(start), |&it| (it < end).then(|| self.code.after(it)));
        outer.filter(|&index| index < end).any(|index| self.code.at(index) == Punct('='))
    }

    /// Unless it `is_whole`, it is the head of a block.
    fn statement(&mut self, start: usize, end: usize, is_whole: bool) {
        let declared = if is_whole { self.code.declared(start, end) } else { Vec::new() };
        let has_operators = self.functions.iter().any(|name| name.starts_with("operator"));
        let may_drop = is_whole && has_operators && declared.is_empty();
        if may_drop && let Some(first) = self.code.dropped_operation(start, end) {
            self.show("an operator's value", first, end - 1);
        }
        let mut index = start;
        let mut calls = Vec::new();
        while index < end {
            calls.push(index);
            let is_skipped = self.code.at(index) == Punct('{') && self.code.opens_a_block(index);
            index = if is_skipped { self.code.after(index) } else { index + 1 };
        }
        // Of two calls that start together, the later is the outer.
        for name in calls.into_iter().rev().filter(|index| !declared.contains(index)) {
            self.call(name, !declared.is_empty());
        }
        for name in declared {
            let text =
                format!("; struct ose_verify_watch OSE_VERIFY_WATCH({})", self.code.at(name));
            self.insertions.push(Insertion { offset: self.code.end_of(end - 1), text });
        }
    }

    fn call(&mut self, name: usize, is_in_a_declaration: bool) {
        let code = &self.code;
        let Some(function) = code.at(name).name().filter(|it| self.functions.contains(*it)) else {
            return;
        };
        let open = code.after_angles(name + 1).unwrap_or(name + 1);
        let Some(&Some(close)) = code.partners.get(open).filter(|_| code.at(open) == Punct('('))
        else {
            return;
        };
        let start = code.start_of_call(name);
        // A value that is kept whole must not be moved on its way, or outlive what it refers to.
        let is_kept = match (code.before(start), code.at(close + 1)) {
            (Punct('='), Punct(';' | ',')) => is_in_a_declaration,
            (Word("return"), next) => next == Punct(';'),
            (Word(word), _) => !BEFORE_A_VALUE.contains(&word),
            (Punct(':'), Punct(')')) | (Punct('~'), _) => true,
            _ => code.is_assigned_to(start, close),
        };
        if !is_kept {
            self.show(&format!("{function}()"), start, close);
        }
    }

    /// The value of the expression from token `first` to token `last`.
    fn show(&mut self, name: &str, first: usize, last: usize) {
        let text = format!("OSE_VERIFY_CALL(\"{name}\", ");
        self.insertions.push(Insertion { offset: self.code.starts[first], text });
        self.insertions.push(Insertion { offset: self.code.end_of(last), text: ")".into() });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With short names for what is put in.
    fn shown(text: &str, scope: Scope) -> String {
        let functions = ["f", "size"].map(String::from).into();
        let calls = ["f", "size"].map(|name| format!("OSE_VERIFY_CALL(\"{name}()\", "));
        let text = calls
            .iter()
            .fold(showing(text, scope, &functions), |it, call| it.replace(call, "SHOWN("));
        text.replace("; struct ose_verify_watch OSE_VERIFY_WATCH", " @")
    }

    #[test]
    fn each_call_of_the_library_is_shown_wherever_its_value_goes() {
        for (text, expected) in [
            ("(void)f(1); g(2)", "(void)SHOWN(f(1)); g(2)"),
            (
                "if (f(f(1)) < 0) n = f(2); else f(3);",
                "if (SHOWN(f(SHOWN(f(1)))) < 0) n = SHOWN(f(2)); else SHOWN(f(3));",
            ),
            (
                "try { a[0]->b.f<int>(1).size(); } catch (E &e) {}",
                "try { SHOWN(SHOWN(a[0]->b.f<int>(1)).size()); } catch (E &e) {}",
            ),
            (
                "for (i = 0; i < n::size(); i++) { ::f(i); }",
                "for (i = 0; i < SHOWN(n::size()); i++) { SHOWN(::f(i)); }",
            ),
            ("for (auto x : f()) g(x); new f(1);", "for (auto x : f()) g(x); new f(1);"),
            ("f(0) = g(&f(1)); f(2)++; f(3) == 1", "f(0) = g(&f(1)); f(2)++; SHOWN(f(3)) == 1"),
        ] {
            assert_eq!(shown(text, Scope::Function), expected);
        }
    }

    #[test]
    fn each_variable_is_shown_once_it_is_declared() {
        for (text, expected) in [
            (
                "struct m out; char b[4] = {1, 2}, *p = b",
                "struct m out @(out); char b[4] = {1, 2}, *p = b @(b) @(p)",
            ),
            (
                "const std::map<int, T> &m = f(1); T size(f(2));",
                "const std::map<int, T> &m = f(1) @(m); T size(SHOWN(f(2))) @(size);",
            ),
            (
                "struct { int a; } s; while (n) { int v; }",
                "struct { int a; } s @(s); while (n) { int v @(v); }",
            ),
            (
                "a = b; p->x = 1; out << x; a && g(b); typedef int t;",
                "a = b; p->x = 1; out << x; a && g(b); typedef int t;",
            ),
        ] {
            assert_eq!(shown(text, Scope::Function), expected);
        }
    }

    #[test]
    fn a_handler_shows_the_parameters_that_have_names() {
        let text = "void h(const char *path, unsigned int, const T, int argv[]) {}";
        let shown =
            shown(text, Scope::File).replace(" struct ose_verify_watch OSE_VERIFY_WATCH", " @");
        assert_eq!(shown, text.replace("{}", "{ @(path) @(argv);}"));
    }

    #[test]
    fn an_operator_is_shown_if_its_value_is_dropped() {
        let text = "a == b; if (a) (void)a[1]; s << a; n = a + b; CHECK(a); p->g(); delete *p";
        let shown = showing(text, Scope::Function, &["operator==".into()].into());
        let expected = text.replace("a == b", "@a == b)").replace("a[1]", "@a[1])");
        assert_eq!(shown.replace("OSE_VERIFY_CALL(\"an operator's value\", ", "@"), expected);
    }

    #[test]
    fn a_prelude_shows_only_what_is_in_its_functions() {
        let text = "#define M f(1); \\\n int m;\nint f(int); struct s { int a; }; int g() { int v; f(v); return f(1); }";
        let expected = text.replace("int v; f(v)", "int v @(v); SHOWN(f(v))");
        assert_eq!(shown(text, Scope::File), expected);
    }
}
