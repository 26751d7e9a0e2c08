//! The tokens of a case's C, and what little can be told of its statements with no types known.

use ose_c::Token::{self, Punct, Word};
use ose_c::Tokens;

/// A statement that starts with one of these declares no variable that has an address.
const NO_VARIABLES: [&str; 18] = [
    "if", "else", "for", "while", "do", "switch", "case", "default", "try", "catch", "return",
    "goto", "throw", "delete", "typedef", "using", "register", "extern",
];

const TAGS: [&str; 5] = ["struct", "union", "enum", "class", "new"];

/// One of these may end a parameter that has no name.
const TYPE_WORDS: [&str; 8] =
    ["char", "short", "int", "long", "double", "const", "void", "unsigned"];

/// How many tokens a template's arguments may have.
const MAX_TEMPLATE_LEN: usize = 64;

pub(super) struct Lexed<'t> {
    text: &'t str,
    pub tokens: Vec<Token<'t>>,
    pub starts: Vec<usize>,
    /// For each bracket, the index of its other half.
    pub partners: Vec<Option<usize>>,
}

impl<'t> Lexed<'t> {
    /// It has no tokens of any directive.
    pub fn new(text: &'t str) -> Self {
        let mut lexed = Self { text, tokens: Vec::new(), starts: Vec::new(), partners: Vec::new() };
        let mut tokens = Tokens::new(text);
        let mut open = Vec::new();
        loop {
            let rest = tokens.rest();
            let Some(token) = tokens.next() else { return lexed };
            let index = lexed.tokens.len();
            let mut partner = None;
            match token {
                Punct('#') => {
                    let mut ends = rest.match_indices('\n').map(|(end, _)| end);
                    let end = ends.find(|&end| !rest[..end].trim_end().ends_with('\\'));
                    tokens = Tokens::new(&rest[end.unwrap_or(rest.len())..]);
                    continue;
                }
                Punct('(' | '[' | '{') => open.push(index),
                Punct(')' | ']' | '}') => partner = open.pop(),
                _ => {}
            }
            partner.inspect(|&opening| lexed.partners[opening] = Some(index));
            lexed.tokens.push(token);
            lexed.starts.push(text.len() - rest.len());
            lexed.partners.push(partner);
        }
    }

    pub fn at(&self, index: usize) -> Token<'t> {
        self.tokens.get(index).copied().unwrap_or(Punct(';'))
    }

    pub fn before(&self, index: usize) -> Token<'t> {
        self.at(index.wrapping_sub(1))
    }

    pub fn end_of(&self, index: usize) -> usize {
        (self.starts[index] + self.tokens[index].to_string().len()).min(self.text.len())
    }

    /// The token after this one, or after all that it opens.
    pub fn after(&self, index: usize) -> usize {
        self.partners[index].unwrap_or(index).max(index) + 1
    }

    /// The token after the template's arguments that start at `index`, if any do.
    pub fn after_angles(&self, index: usize) -> Option<usize> {
        let mut depth = usize::from(self.at(index) == Punct('<'));
        let mut next = index + 1;
        while depth > 0 {
            match self.at(next) {
                Punct('<') => depth += 1,
                Punct('>') => depth -= 1,
                Word(_) | Punct(':' | ',' | '*' | '(' | '[') => {}
                _ => return None,
            }
            next = self.after(next);
        }
        (next > index + 1).then_some(next)
    }

    /// Whether the brace at `index` opens statements, and no type or initialiser.
    pub fn opens_a_block(&self, index: usize) -> bool {
        matches!(
            self.before(index),
            Punct(')' | ';' | '{' | '}' | ':')
                | Word("else" | "do" | "try" | "const" | "noexcept" | "override" | "mutable")
        )
    }

    /// The first token of the call whose function is named at `name`, with its object or its scope.
    pub fn start_of_call(&self, name: usize) -> usize {
        let mut start = name;
        loop {
            start -= match (self.before(start.wrapping_sub(1)), self.before(start)) {
                (Punct('-'), Punct('>')) | (Punct(':'), Punct(':')) => 2,
                (_, Punct('.')) => 1,
                _ => return start,
            };
            while let Punct(')' | ']') = self.before(start) {
                start = self.partners[start - 1].unwrap_or(start - 1);
            }
            if self.before(start) == Punct('>') {
                let opens = |&index: &usize| self.after_angles(index) == Some(start);
                start = (0..start).rev().take(MAX_TEMPLATE_LEN).find(opens).unwrap_or(start);
            }
            if self.before(start).name().is_some_and(|it| !NO_VARIABLES.contains(&it)) {
                start -= 1;
            }
        }
    }

    /// The tokens that name the variables of the statement from `start` to `end`, if it declares any.
    pub fn declared(&self, start: usize, end: usize) -> Vec<usize> {
        let mut names = Vec::new();
        if self.at(start).name().is_none_or(|first| NO_VARIABLES.contains(&first)) {
            return names;
        }
        let mut is_in_a_declarator = true;
        let mut index = start;
        while index < end {
            match self.at(index) {
                Punct(',') if !names.is_empty() => is_in_a_declarator = true,
                _ if !is_in_a_declarator => {}
                Word(_) if index > start && self.is_a_declarator(index) => {
                    names.push(index);
                    is_in_a_declarator = false;
                }
                Punct('<') if names.is_empty() => match self.after_angles(index) {
                    Some(next) => index = next - 1,
                    None => break,
                },
                Word(_) | Punct('*' | '&' | ':' | '{') => {}
                Punct('(')
                    if matches!(
                        self.before(index),
                        Word("__typeof__" | "decltype" | "alignas")
                    ) => {}
                _ => is_in_a_declarator = false,
            }
            index = self.after(index);
        }
        names
    }

    /// The names of the parameters of the function or the lambda whose body opens at `brace`.
    pub fn parameters(&self, brace: usize) -> Vec<usize> {
        let close = (0..brace).rev().find(|&index| self.at(index).name().is_none());
        let Some((close, open)) = close
            .filter(|&it| self.at(it) == Punct(')'))
            .and_then(|it| Some((it, self.partners[it]?)))
        else {
            return Vec::new();
        };
        let outer =
            std::iter::successors(Some(open + 1), |&it| (it < close).then(|| self.after(it)));
        let is_a_name = |&index: &usize| {
            let follows_a_type = match self.before(index) {
                Word(word) => {
                    !TAGS.contains(&word)
                        && (word != "const" || self.before(index - 1) == Punct('*'))
                }
                other => matches!(other, Punct('*' | '&' | '>')),
            };
            self.at(index).name().is_some_and(|name| !TYPE_WORDS.contains(&name))
                && follows_a_type
                && matches!(self.at(index + 1), Punct(',' | ')' | '[' | '='))
        };
        outer.filter(is_a_name).collect()
    }

    /// Where the expression starts, if the statement only applies an operator and drops its value.
    pub fn dropped_operation(&self, mut start: usize, end: usize) -> Option<usize> {
        while start < end {
            start = match (self.at(start), self.at(start + 1)) {
                (Word("if" | "for" | "while"), _) => self.after(start + 1),
                (Word("else" | "do"), _) => start + 1,
                (Punct('('), Word("void")) => start + 3,
                _ => break,
            };
        }
        let outer = std::iter::successors(Some(start), |&it| (it < end).then(|| self.after(it)));
        let signs = String::from_iter(outer.filter(|&it| it < end).map(|it| match self.at(it) {
            Punct(sign) => sign,
            _ => 'a',
        }));
        let bare = ["==", "!=", "<=", ">="].iter().fold(signs, |signs, it| signs.replace(it, "!"));
        // What is assigned or streamed goes to a variable. A name with arguments may be a macro.
        let is_other = bare.contains(['=', '{'])
            || ["<<", ">>", "++", "--"].iter().any(|it| bare.contains(it))
            || bare.replace("::", "").contains(':');
        let is_an_operation = bare == "("
            || bare.replace("->", "").contains(['!', '<', '>', '[', '+', '-', '*', '/', '~']);
        let is_a_keyword = self.at(start).name().is_some_and(|it| NO_VARIABLES.contains(&it));
        (is_an_operation && !is_other && !is_a_keyword).then_some(start)
    }

    /// A macro may stand for a variable, and its value would be only a copy.
    pub fn is_assigned_to(&self, start: usize, end: usize) -> bool {
        let takes_its_address = self.before(start) == Punct('&')
            && matches!(self.before(start - 1), Punct('(' | ',' | '='));
        takes_its_address
            || match [self.at(end + 1), self.at(end + 2)] {
                [Punct('='), next] => next != Punct('='),
                [Punct('+' | '-' | '*' | '/' | '|' | '&' | '^'), Punct('=')] => true,
                [Punct(sign @ ('+' | '-')), next] => next == Punct(sign),
                _ => false,
            }
    }

    fn is_a_declarator(&self, index: usize) -> bool {
        let follows_a_type = match self.before(index) {
            Word(word) => !TAGS.contains(&word),
            Punct('&') => self.before(index - 1) != Punct('&') || self.at(index + 1) == Punct('='),
            other => matches!(other, Punct('*' | '>' | ',' | '}' | ')')),
        };
        let is_last = matches!(
            self.at(index + 1),
            Punct(';' | ',' | '=' | '[' | '(' | '{') | Word("__attribute__")
        );
        follows_a_type && is_last && !matches!(self.at(index), Word("__typeof__" | "decltype"))
    }
}
