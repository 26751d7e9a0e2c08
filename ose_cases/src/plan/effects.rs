//! What can be told from the tokens of a little C: whether it does anything, and what it yields.

use ose_layout::internal::Token::{Punct, Quoted, Word};
use ose_layout::internal::{Token, Tokens};

/// A parenthesis after one of these makes no call.
const NOT_FUNCTIONS: [&str; 6] = ["sizeof", "if", "switch", "typeof", "__typeof__", "_Alignof"];

/// Code with one of these may hang, leave or touch memory, which is something to test.
const STATEMENTS: [&str; 7] = ["for", "while", "goto", "return", "volatile", "asm", "__asm__"];

pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    Tokens::new(text).collect()
}

/// Whether the `=` at `index` assigns, and is no part of `==`, `!=`, `<=` or `>=`.
fn assigns_at(tokens: &[Token<'_>], index: usize) -> bool {
    match (&tokens[..index], &tokens[index..]) {
        (_, [Punct('='), Punct('='), ..]) => false,
        ([.., Punct('<'), Punct('<')] | [.., Punct('>'), Punct('>')], [Punct('='), ..]) => true,
        ([.., Punct('=' | '!' | '<' | '>')], _) => false,
        (_, rest) => rest.first() == Some(&Punct('=')),
    }
}

/// Whether it has a call, an assignment or a loop.
pub(super) fn does_something(tokens: &[Token<'_>]) -> bool {
    let acts_at = |index: usize| match (&tokens[..index], tokens[index]) {
        ([.., Punct('('), Word("void"), Punct(')')], Punct('(')) => false,
        ([.., Word(callee)], Punct('(')) => !NOT_FUNCTIONS.contains(callee),
        ([.., Punct(')' | ']')], Punct('('))
        | ([.., Punct('+')], Punct('+'))
        | ([.., Punct('-')], Punct('-')) => true,
        (_, Word(word)) => STATEMENTS.contains(&word),
        _ => assigns_at(tokens, index),
    };
    (0..tokens.len()).any(acts_at)
}

/// The index of each token that is in no brackets.
fn outermost(tokens: &[Token<'_>]) -> Vec<usize> {
    let mut depth = 0_usize;
    let mut is_outermost = |token| {
        depth = depth.saturating_sub(matches!(token, Punct(')' | ']' | '}')).into());
        let is_outside = depth == 0;
        depth += usize::from(matches!(token, Punct('(' | '[' | '{')));
        is_outside
    };
    (0..tokens.len()).filter(|&index| is_outermost(tokens[index])).collect()
}

/// The statements, and the operands of commas, of which only the last gives the value.
pub(super) fn parts<'a, 't>(mut tokens: &'a [Token<'t>]) -> Vec<&'a [Token<'t>]> {
    while let [inner @ .., Punct(';')] = tokens {
        tokens = inner;
    }
    // Parentheses nest no deeper in any C that a person writes.
    for _ in 0..64 {
        match tokens {
            [Punct('('), inner @ .., Punct(')')] if outermost(tokens).len() == 2 => tokens = inner,
            _ => break,
        }
    }
    let ends =
        outermost(tokens).into_iter().filter(|&index| matches!(tokens[index], Punct(';' | ',')));
    let mut start = 0;
    ends.chain([tokens.len()])
        .map(|end| &tokens[std::mem::replace(&mut start, end + 1)..end])
        .collect()
}

/// Whether the outermost operator of `expression` is an assignment.
pub(super) fn is_assignment(expression: &[Token<'_>]) -> bool {
    let expression = parts(expression).pop().unwrap_or_default();
    let after_block = outermost(expression)
        .into_iter()
        .rev()
        .take_while(|&index| expression[index] != Punct('}'));
    after_block.into_iter().any(|index| assigns_at(expression, index))
}

/// Whether `part` is a comparison, whose value is all that it is written for.
pub(super) fn is_comparison(part: &[Token<'_>]) -> bool {
    let outer: Vec<_> = outermost(part).into_iter().map(|index| (index, part[index])).collect();
    let compares = |&(index, token): &(usize, Token<'_>)| match token {
        Punct('>') => part[..index].last() != Some(&Punct('-')),
        other => matches!(other, Punct('<' | '=')),
    };
    // `n > 0 && f()` and `n > 0 ? f() : g()` may be there to make a call.
    let branches = outer.iter().any(|(_, token)| matches!(token, Punct('&' | '|' | '?')))
        && does_something(part);
    let is_statement =
        matches!(part, [Word("if" | "for" | "while" | "do" | "switch" | "else" | "return"), ..]);
    outer.iter().any(compares)
        && !branches
        && !is_statement
        && !outer.iter().any(|&(index, _)| assigns_at(part, index))
}

pub(super) fn is_string(expression: &[Token<'_>]) -> bool {
    !expression.is_empty()
        && expression.iter().all(|token| matches!(token, Quoted(text) if text.starts_with('"')))
}
