//! Where each function and declaration of a source starts and ends.
//!
//! The compiler says what has code. Only the text can say where a function is that has none.

use std::ops::Range;

use super::{Expansion, Origin};
use crate::Token::{self, Punct, Quoted, Word};

/// A parenthesis after one of these holds no parameters.
const NO_NAMES: [&str; 22] = [
    "__attribute__",
    "__attribute",
    "__declspec",
    "__asm__",
    "asm",
    "alignas",
    "_Alignas",
    "_Atomic",
    "decltype",
    "__typeof__",
    "typeof",
    "requires",
    "explicit",
    "static_assert",
    "_Static_assert",
    "void",
    "char",
    "short",
    "int",
    "long",
    "float",
    "double",
];

const FOR_DETAILS: [&str; 4] = ["detail", "details", "internal", "impl"];

/// One thing that stands outside any function.
#[derive(Debug)]
pub struct Item {
    pub kind: ItemKind,
    /// That of a function, with the namespaces and classes around it. It may be unknown, and empty.
    pub name: String,
    /// What stands before a function's body, which tells overloads apart.
    pub head: String,
    pub pieces: Range<usize>,
    /// It is in no private part of a class, and in no namespace for details.
    pub is_public: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    Prototype,
    /// A variable, a type or a member.
    Declaration,
}

/// A namespace or a class.
struct Scope {
    name: String,
    is_public: bool,
}

/// What a brace opens.
enum Brace {
    Body,
    Scope(Scope),
    /// An initialiser, or the constants of an enum.
    Values,
}

#[derive(Default)]
struct Outliner<'t> {
    items: Vec<Item>,
    scopes: Vec<Scope>,
    /// The tokens so far of the item that has begun, without those between braces.
    head: Vec<Token<'t>>,
    start: usize,
    parentheses: usize,
    /// How many braces are open that are no scope's, and whether the first is a function's.
    braces: usize,
    is_in_a_body: bool,
}

impl Expansion {
    /// Those of its own files, in order.
    pub fn items(&self) -> Vec<Item> {
        let mut outliner = Outliner::default();
        for (index, piece) in self.pieces.iter().enumerate() {
            if piece.origin != Origin::System && !piece.text.starts_with('#') {
                piece.tokens().for_each(|token| outliner.read(token, index));
            }
        }
        outliner.items
    }
}

impl<'t> Outliner<'t> {
    fn read(&mut self, token: Token<'t>, piece: usize) {
        if self.braces > 0 {
            return self.read_between_braces(token, piece);
        }
        if self.head.is_empty() {
            self.start = piece;
        }
        match token {
            Punct('(') => self.parentheses += 1,
            Punct(')') => self.parentheses = self.parentheses.saturating_sub(1),
            _ if self.parentheses > 0 => {}
            Punct('{') => return self.open(),
            Punct('}') => {
                self.scopes.pop();
                return self.head.clear();
            }
            Punct(';') => return self.end_declaration(piece),
            Punct(':') if matches!(self.head[..], [Word("public" | "protected" | "private")]) => {
                if let Some(class) = self.scopes.last_mut() {
                    class.is_public = self.head != [Word("private")];
                }
                return self.head.clear();
            }
            _ => {}
        }
        self.head.push(token);
    }

    fn read_between_braces(&mut self, token: Token<'t>, piece: usize) {
        match token {
            Punct('{') => self.braces += 1,
            Punct('}') => self.braces -= 1,
            _ => {}
        }
        if self.braces == 0 && self.is_in_a_body {
            let head = std::mem::take(&mut self.head);
            self.add(ItemKind::Function, function_name(&head), &head, piece);
        } else if self.braces == 0 {
            self.head.push(token);
        }
    }

    fn open(&mut self) {
        match brace_after(&self.head) {
            Brace::Scope(scope) => {
                self.scopes.push(scope);
                self.head.clear();
            }
            other => {
                self.braces = 1;
                self.is_in_a_body = matches!(other, Brace::Body);
            }
        }
    }

    /// It may declare several functions, and variables among them.
    fn end_declaration(&mut self, last: usize) {
        let head = std::mem::take(&mut self.head);
        let outer = outermost(&head);
        let is_one = outer.iter().any(|it| matches!(it, Word("operator" | "typedef" | "using")));
        let names = Vec::from_iter(outer.split(|&it| !is_one && it == Punct(',')).map(name_in));
        if names.contains(&None) {
            self.add(ItemKind::Declaration, None, &head, last);
        }
        for name in names.into_iter().filter(Option::is_some) {
            self.add(ItemKind::Prototype, name, &head, last);
        }
    }

    fn add(&mut self, kind: ItemKind, name: Option<String>, head: &[Token<'_>], last: usize) {
        let scopes = self.scopes.iter().map(|scope| &scope.name).filter(|name| !name.is_empty());
        let name =
            name.map(|name| scopes.map(|scope| format!("{scope}::")).chain([name]).collect());
        self.items.push(Item {
            kind,
            name: name.unwrap_or_default(),
            head: head.iter().map(|token| token.to_string() + " ").collect(),
            pieces: self.start..last + 1,
            is_public: self.scopes.iter().all(|scope| scope.is_public),
        });
    }
}

/// The tokens of `head` that are in no brackets of any kind, with each opening parenthesis.
fn outermost<'t>(head: &[Token<'t>]) -> Vec<Token<'t>> {
    let mut found = Vec::new();
    let mut brackets = 0_usize;
    let mut angles = 0_usize;
    for (index, &token) in head.iter().enumerate() {
        let is_outside = brackets == 0 && angles == 0;
        match token {
            // What follows is the operator's name, whatever brackets that has.
            Word("operator") if is_outside => return [&found, &head[index..]].concat(),
            Punct('(' | '[') => brackets += 1,
            Punct(')' | ']') => brackets = brackets.saturating_sub(1),
            Punct('<') if brackets == 0 && !found.contains(&Punct('=')) => angles += 1,
            Punct('>') if brackets == 0 => angles = angles.saturating_sub(1),
            _ => {}
        }
        // `(*name)` declares a pointer.
        let is_of_a_pointer = token == Punct('(') && head.get(index + 1) == Some(&Punct('*'));
        if is_outside && token != Punct('<') && !is_of_a_pointer {
            found.push(token);
        }
        if is_outside && is_of_a_pointer {
            found.push(Punct('='));
        }
    }
    found
}

/// The name of the function that `head` declares, if it does.
fn function_name(head: &[Token<'_>]) -> Option<String> {
    name_in(&outermost(head))
}

/// The same for its outermost tokens.
fn name_in(outer: &[Token<'_>]) -> Option<String> {
    let mut name = String::new();
    for (index, &token) in outer.iter().enumerate() {
        match token {
            Word("typedef" | "using") | Punct('=') => return None,
            Punct('(') if !name.is_empty() => return Some(name),
            Word(word) if NO_NAMES.contains(&word) => name.clear(),
            Word(word) => {
                if !name.ends_with([':', '~']) {
                    name.clear();
                }
                name += word;
                if word == "operator" {
                    return Some(name + &operator_sign(&outer[index + 1..]));
                }
            }
            Punct('~') if !name.ends_with(':') => name = "~".into(),
            Punct(mark @ (':' | '~')) => name.push(mark),
            _ => name.clear(),
        }
    }
    None
}

/// It may be `()`, or the name of a type.
fn operator_sign(rest: &[Token<'_>]) -> String {
    let len = 1 + rest.iter().skip(1).take_while(|&&token| token != Punct('(')).count();
    let spell = |token: &Token<'_>| match token {
        Word(word) => format!(" {word}"),
        other => other.to_string(),
    };
    rest.iter().take(len).map(spell).collect()
}

fn brace_after(head: &[Token<'_>]) -> Brace {
    let outer = outermost(head);
    if function_name(head).is_some() {
        // A constructor may set its members with braces.
        let sets_members = outer
            .windows(3)
            .any(|three| matches!(three, [Punct('(') | Word("noexcept"), Punct(':'), Word(_)]));
        let is_a_member = sets_members && matches!(head.last(), Some(Word(_) | Punct('>')));
        return if is_a_member { Brace::Values } else { Brace::Body };
    }
    let is_a_scope =
        |token: &Token<'_>| matches!(token, Word("namespace" | "class" | "struct" | "union"));
    match outer[..] {
        [Word("extern"), Quoted(_)] => Brace::Scope(Scope { name: String::new(), is_public: true }),
        _ if head.contains(&Word("enum")) => Brace::Values,
        _ if outer.iter().any(is_a_scope) && !outer.contains(&Punct('=')) => {
            let name = scope_name(outer.rsplit(is_a_scope).next().unwrap_or_default());
            let is_public = !outer.contains(&Word("class")) && !FOR_DETAILS.contains(&&*name);
            Brace::Scope(Scope { name, is_public })
        }
        // Its parameters were declared as in early C, or its name stands in parentheses.
        _ if matches!(head.last(), None | Some(Punct(')'))) && !head.contains(&Punct('=')) => {
            Brace::Body
        }
        _ => Brace::Values,
    }
}

/// `rest` follows the word `class` or its like.
fn scope_name(rest: &[Token<'_>]) -> String {
    let mut names = rest.iter().filter_map(|token| token.name());
    names.find(|name| !NO_NAMES.contains(name)).unwrap_or_default().into()
}
