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
    let (mut tokens, mut depth, mut found) = (Tokens::new(text), 0_usize, Vec::new());
    loop {
        let start = text.len() - tokens.rest().len();
        let Some(token) = tokens.next() else { return found };
        depth = depth.saturating_sub(matches!(token, Punct(')' | ']' | '}')).into());
        found.extend((depth == 0).then_some(Outer { start, token }));
        depth += usize::from(matches!(token, Punct('(' | '[' | '{')));
    }
}

/// The statements that come first, and the expression that gives the value.
pub(super) fn split_value(text: &str) -> (&str, &str) {
    let (mut outer, mut end) = (outermost(text), text.len());
    while let Some(last) = outer.pop_if(|last| last.token == Punct(';')) {
        end = last.start;
    }
    match outer.iter().rfind(|each| matches!(each.token, Punct(';' | ',' | '}'))) {
        Some(&Outer { start, token: Punct('}') }) => text[..end].split_at(start + 1),
        Some(&Outer { start, .. }) => (&text[..start], &text[start + 1..end]),
        None => ("", &text[..end]),
    }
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
    let (mut waiting, mut found) = (vec![(text, 0)], Vec::new());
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
        ] {
            assert_eq!(split_value(text), pieces);
        }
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
