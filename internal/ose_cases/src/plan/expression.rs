//! Cuts a little C into pieces, so that the compiler can be asked about each.

use ose_c::Token::{Punct, Word};
use ose_c::{Token, Tokens};

/// Parentheses nest no deeper in any C that a person writes.
const MAX_DEPTH: usize = 64;

/// A token that is in no brackets, or is one of the outermost.
struct Outer<'t> {
    start: usize,
    token: Token<'t>,
}

fn outermost(text: &str) -> Vec<Outer<'_>> {
    let mut tokens = Tokens::new(text);
    let mut depth = 0_usize;
    let mut found = Vec::new();
    loop {
        let start = text.len() - tokens.rest().len();
        let Some(token) = tokens.next() else { return found };
        depth = depth.saturating_sub(matches!(token, Punct(')' | ']' | '}')).into());
        found.extend((depth == 0).then_some(Outer { start, token }));
        depth += usize::from(matches!(token, Punct('(' | '[' | '{')));
    }
}

/// `text` up to the semicolons at its end, and the outermost tokens of that.
fn without_last_semicolons(mut text: &str) -> (&str, Vec<Outer<'_>>) {
    let mut outer = outermost(text);
    while let Some(last) = outer.pop_if(|last| last.token == Punct(';')) {
        text = &text[..last.start];
    }
    (text, outer)
}

/// The statements that come first, and the expression that gives the value.
pub(crate) fn split_value(text: &str) -> (&str, &str) {
    let (text, outer) = without_last_semicolons(text);
    let mut pieces = ("", text);
    let mut first = 0;
    for (index, &Outer { start, token }) in outer.iter().enumerate() {
        pieces = match token {
            // Any other braces are those of an initialiser or a lambda.
            Punct('}') if starts_a_statement(outer[first].token) => text.split_at(start + 1),
            Punct(',') if is_within_angles(&outer[first..], index - first) => continue,
            Punct(';' | ',') => (&text[..start], &text[start + 1..]),
            _ => continue,
        };
        first = index + 1;
    }
    pieces
}

fn starts_a_statement(token: Token<'_>) -> bool {
    matches!(
        token,
        Punct('{')
            | Word(
                "if" | "else"
                    | "for"
                    | "while"
                    | "do"
                    | "switch"
                    | "try"
                    | "catch"
                    | "return"
                    | "goto"
                    | "throw"
            )
    )
}

/// Whether token `index` may be among a template's arguments.
fn is_within_angles(statement: &[Outer<'_>], index: usize) -> bool {
    let count = |angle| statement[..index].iter().filter(|each| each.token == Punct(angle)).count();
    let mut rest = statement[index..].iter().take_while(|each| each.token != Punct(';'));
    count('<') > count('>') && rest.any(|each| each.token == Punct('>'))
}

/// Whether the last statement is surely an expression, and no declaration.
pub(crate) fn is_expression(text: &str) -> bool {
    let outer = outermost(text);
    let last = outer.rsplit(|each| each.token == Punct(';')).next().unwrap_or_default();
    let tokens: Vec<_> =
        last.iter().map(|each| each.token).take_while(|&token| token != Punct('=')).collect();
    let declares = |index: usize| match tokens[..=index] {
        [.., Punct('-'), Punct('>'), Word(_)] => false,
        [.., Word(_) | Punct('>' | '*' | '&' | ')' | '}'), Word(_)]
        | [.., Word("auto") | Punct('&'), Punct('[')] => true,
        _ => false,
    };
    tokens.first().is_some_and(|&first| !starts_a_statement(first) && first != Punct('#'))
        && !(0..tokens.len()).any(declares)
}

/// The statements before the last, and the last, if that may be a declaration or a block of them.
pub(crate) fn split_declaration(text: &str) -> Option<(&str, &str)> {
    let (text, outer) = without_last_semicolons(text);
    let first = outer.iter().rposition(|each| each.token == Punct(';')).map_or(0, |end| end + 1);
    let Outer { start, token } = *outer.get(first)?;
    let may_declare = token.name().is_some() && !starts_a_statement(token) && !is_expression(text);
    (may_declare || token == Punct('{')).then(|| text.split_at(start))
}

/// Without the parentheses around all of it.
pub(super) fn unwrapped(mut text: &str) -> &str {
    for _ in 0..MAX_DEPTH {
        match &outermost(text)[..] {
            [open @ Outer { token: Punct('('), .. }, close] => {
                text = &text[open.start + 1..close.start];
            }
            _ => break,
        }
    }
    text.trim()
}

/// What `(void)` is applied to, if `text` starts so.
pub(super) fn discarded(text: &str) -> Option<&str> {
    let mut tokens = Tokens::new(text);
    tokens.by_ref().take(3).eq([Punct('('), Word("void"), Punct(')')]).then(|| tokens.rest())
}

/// Whether it is just `name(…)`.
pub(super) fn is_one_call(text: &str) -> bool {
    let tokens: Vec<_> = outermost(text).iter().map(|each| each.token).collect();
    matches!(tokens[..], [Word(name), Punct('('), Punct(')')] if name != "sizeof")
}

/// The parts that `&&`, `||` and `!` take for true or false, each with no parentheses around it.
pub(super) fn truth_values(text: &str) -> Vec<&str> {
    let mut waiting = vec![(text, 0)];
    let mut found = Vec::new();
    while let Some((text, depth)) = waiting.pop() {
        let text = unwrapped(text);
        match operands(text).filter(|_| depth < MAX_DEPTH) {
            Some(parts) => waiting.extend(parts.into_iter().rev().map(|part| (part, depth + 1))),
            None => found.push(text),
        }
    }
    found
}

fn operands(text: &str) -> Option<Vec<&str>> {
    let outer = outermost(text);
    let is_logical = |pair: &&[Outer<'_>]| {
        matches!(pair[0].token, Punct('&' | '|'))
            && pair[0].token == pair[1].token
            && pair[1].start == pair[0].start + 1
    };
    let cuts: Vec<_> = outer.windows(2).filter(is_logical).map(|pair| pair[0].start).collect();
    if outer.iter().any(|each| matches!(each.token, Punct('?' | ','))) {
        return None;
    }
    if cuts.is_empty() {
        let nots = outer.iter().take_while(|each| each.token == Punct('!')).count();
        let is_group = matches!(&outer[nots..], [Outer { token: Punct('('), .. }, _]);
        return (nots > 0 && is_group).then(|| vec![&text[outer[nots].start..]]);
    }
    let starts = [0].into_iter().chain(cuts.iter().map(|cut| cut + 2));
    let ends = cuts.iter().copied().chain([text.len()]);
    Some(starts.zip(ends).map(|(start, end)| &text[start..end]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_value_is_what_follows_the_last_statement() {
        for (text, pieces) in [
            ("n == 1;;", ("", "n == 1")),
            ("f(a, b); g(), n", ("f(a, b); g()", " n")),
            ("if (n) { m = 1; } m", ("if (n) { m = 1; }", " m")),
            ("\";\"[0] /* ; */", ("", "\";\"[0] /* ; */")),
            ("f(); get<1, 2>(v) == list<int>{1, 2}", ("f()", " get<1, 2>(v) == list<int>{1, 2}")),
        ] {
            assert_eq!(split_value(text), pieces);
        }
    }

    #[test]
    fn a_declaration_is_no_expression() {
        assert!(
            ["a::f<int>(x)", "T t; t->go(1).end()", "out << a << b", "n = a * b"]
                .into_iter()
                .all(is_expression)
        );
        assert!(
            ![
                "T t(x)",
                "f(); a::T<int> *t = g()",
                "auto [a, b] = f()",
                "try { f(); } catch (...) {}",
                ""
            ]
            .into_iter()
            .any(is_expression)
        );
    }

    #[test]
    fn truth_values_are_found_through_parentheses() {
        assert_eq!(
            truth_values("(a > 0 && !((b = 4) || c)) || d & &e"),
            ["a > 0", "b = 4", "c", "d & &e"]
        );
        assert_eq!(truth_values("(a && b) == (c)"), ["(a && b) == (c)"]);
        assert_eq!(truth_values("a ? b && c : d"), ["a ? b && c : d"]);
    }
}
