//! Whether a function only does what it is told, as one that writes an int does.
//!
//! It goes by the source, so that every compiler and profile blames the same function.

use std::collections::HashSet;

use crate::{Token, Tokens};

/// One for each byte of an int.
const MOST_EFFECTS: usize = 4;

const DECISIONS: [&str; 5] = ["if", "while", "do", "switch", "goto"];

/// Whether `function`, in which line `line` of `source` lies, decides nothing, and does little but
/// what its caller passes.
pub fn only_does_as_told(source: &str, function: &str, line: u32) -> bool {
    let name = function.rsplit("::").next().unwrap_or(function);
    let end: usize = source.split_inclusive('\n').take(line as usize).map(str::len).sum();
    let mut starts = source[..end].rmatch_indices(name).map(|(start, _)| start);
    let Some((parameters, body)) =
        starts.find_map(|start| definition(&source[start + name.len()..]))
    else {
        return false;
    };
    // The first parameter is what it works on, and the others say what to do. One that is alone
    // may say where to read.
    let is_one_place =
        matches!(parameters[..], [Token::Word("const"), .., Token::Punct('*'), Token::Word(_)])
            && !parameters.contains(&Token::Punct(','));
    let names =
        parameters.split(|&token| token == Token::Punct(',')).skip(usize::from(!is_one_place));
    let mut told: HashSet<_> = names
        .filter_map(|parameter| parameter.iter().rev().find_map(|token| token.name()))
        .collect();
    let (mut effects, statements) = (Vec::new(), without_counting(&body));
    for statement in statements.split(|token| matches!(token, Token::Punct(';' | '{' | '}'))) {
        let is_told =
            statement.iter().filter_map(|token| token.name()).any(|name| told.contains(name));
        match Statement::of(statement) {
            Statement::Decision => return false,
            Statement::Local(name) => told.extend(is_told.then_some(name)),
            // To move a length, it may clear the old one and work out the new.
            Statement::Effect(_) if !is_told && statement.iter().any(is_an_amount) => return false,
            Statement::Effect(callee) => effects.push((callee, is_told)),
            Statement::Harmless => {}
        }
    }
    // A loop that writes nothing is a search, and decides where to stop, unless it only counts.
    let counts = body.windows(3).any(|test| {
        test[0] == Token::Punct('<') && is_an_amount(&test[1]) && test[2] == Token::Punct(';')
    });
    let is_a_search = effects.is_empty() && statements.len() < body.len() && !counts;
    // One that moves bytes itself, and does more, has to know how the two go together.
    let moves_bytes = effects.iter().any(|(callee, _)| {
        callee.is_none_or(|name| name.starts_with("mem") || name.starts_with("str"))
    });
    let is_one_kind = !moves_bytes || effects.windows(2).all(|pair| pair[0].0 == pair[1].0);
    let follows_orders = effects.is_empty() || effects.iter().any(|(_, is_told)| *is_told);
    !told.is_empty()
        && !is_a_search
        && is_one_kind
        && follows_orders
        && effects.len() <= MOST_EFFECTS
}

fn is_an_amount(token: &Token<'_>) -> bool {
    matches!(token, Token::Word(word) if word.starts_with(|first| matches!(first, '1'..='9')))
}

/// `body` without the head of each `for`, since a loop may write a value byte by byte.
fn without_counting<'t>(body: &[Token<'t>]) -> Vec<Token<'t>> {
    let mut depth = None;
    let is_kept = |token: &Token<'_>| {
        let was_in_head = depth.is_some();
        depth = match (depth, token) {
            (None, Token::Word("for")) => Some(0),
            (Some(depth), Token::Punct('(')) => Some(depth + 1),
            (Some(depth), Token::Punct(')')) => Some(depth - 1).filter(|&depth| depth > 0),
            _ => depth,
        };
        !was_in_head && depth.is_none()
    };
    body.iter().copied().filter(is_kept).collect()
}

/// The parameters and the body, if `text` starts with them.
fn definition(text: &str) -> Option<(Vec<Token<'_>>, Vec<Token<'_>>)> {
    let mut tokens = Tokens::new(text);
    let mut group = |open, close| {
        tokens.next().filter(|&first| first == Token::Punct(open))?;
        let mut depth = 1;
        let is_inside = |token: &Token<'_>| {
            depth +=
                i32::from(*token == Token::Punct(open)) - i32::from(*token == Token::Punct(close));
            depth > 0
        };
        Some(Vec::from_iter(tokens.by_ref().take_while(is_inside)))
    };
    Some((group('(', ')')?, group('{', '}')?))
}

enum Statement<'t> {
    Decision,
    /// It gives a local variable its value.
    Local(&'t str),
    /// A store, or a call of this function.
    Effect(Option<&'t str>),
    Harmless,
}

impl<'t> Statement<'t> {
    fn of(tokens: &[Token<'t>]) -> Self {
        let target =
            tokens.iter().position(|&token| token == Token::Punct('=')).map(|end| &tokens[..end]);
        let is_variable = |target: &[Token<'_>]| {
            target[0].name().is_some()
                && target.iter().all(|token| matches!(token, Token::Word(_) | Token::Punct('*')))
        };
        match (tokens, target) {
            // An amount may have either sign.
            (
                [
                    Token::Word("if"),
                    Token::Punct('('),
                    Token::Word(_),
                    Token::Punct('<' | '>'),
                    Token::Word("0"),
                    Token::Punct(')'),
                ],
                _,
            ) => Self::Harmless,
            ([Token::Word(word), ..], _) if DECISIONS.contains(word) => Self::Decision,
            ([Token::Word(word), ..], _)
                if *word == "return" || word.to_lowercase().contains("assert") =>
            {
                Self::Harmless
            }
            ([Token::Word(callee), Token::Punct('('), ..], _) => Self::Effect(Some(callee)),
            (_, Some(target @ [.., Token::Word(name)])) if is_variable(target) => Self::Local(name),
            (_, Some(_)) => Self::Effect(None),
            (_, None) => Self::Harmless,
        }
    }
}

#[test]
fn a_function_that_decides_or_does_more_is_to_blame() {
    let is_told = |body: &str| {
        only_does_as_told(
            &format!("void f(char *, int);\nvoid f(char *b, int n) {{\n{body}\n}}"),
            "f",
            3,
        )
    };
    assert!(is_told("assert(b); *(int *)b = htonl(n);"));
    assert!(is_told("b[0] = n >> 24; b[1] = n >> 16; b[2] = n >> 8; b[3] = n;"));
    assert!(is_told(
        "const int size = get(b) - n; put(b, get(b), 0); put(b, -4, size); put(b, size, 9 - size);"
    ));
    assert!(is_told("for (int i = 0; i < f(4); i++) b[i] = n >> (24 - 8 * i);"));
    assert!(!is_told("for (; b[n]; n++) {} return n;"));
    assert!(is_told("return *(int *)(b + n);"));
    assert!(is_told("put(b + len(b), 0); put(b + SIZE, len(b) + n); put(b + len(b), left(b));"));
    assert!(is_told("char *at = b + len(b); grow(b, 4 + n); put(at, n); return at;"));
    assert!(only_does_as_told(
        "int f(const char *at) { for (i = 0; i < 4; i++) n = n << 8 | at[i]; return n; }",
        "f",
        1
    ));
    assert!(!is_told("memset(b, 0, n); shrink(b, n);"));
    assert!(!is_told("put(b, 0, 16); put(b, 4, n);"));
    assert!(!is_told("if (n) put(b, 4, n);"));
    assert!(!only_does_as_told("void f(char *b) { b[0] = 1; }", "f", 1));
}
