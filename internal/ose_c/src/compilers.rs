//! The compiler and the flags for each source of a library.

use std::ffi::OsString;
use std::path::Path;

use crate::{CompileCommands, Compiler, Error, Language, Token, Tokens};

/// A source gets the flags of its build system, and then those that all get.
#[derive(Clone, Debug)]
pub struct Compilers {
    c: Compiler,
    cpp: Compiler,
    commands: CompileCommands,
    flags: Vec<OsString>,
    /// Some of what is built is C++.
    pub has_cpp: bool,
}

impl Compilers {
    /// Those of the environment. Errors that are too long to show go to `log_folder`.
    pub fn new(
        commands: CompileCommands,
        flags: Vec<OsString>,
        log_folder: Option<&Path>,
    ) -> Result<Self, Error> {
        let of = |language| {
            Ok(Compiler {
                log_folder: log_folder.map(Path::to_owned),
                ..Compiler::for_language(language)?
            })
        };
        Ok(Self { c: of(Language::C)?, cpp: of(Language::Cpp)?, commands, flags, has_cpp: false })
    }

    /// For one of the library's sources.
    pub fn for_source(&self, source: &Path) -> Compiler {
        match self.commands.of(source) {
            Some(command) => self.with_own(command.language, command.flags.clone()),
            None => self.for_headers(Language::of(source)),
        }
    }

    /// For code that includes the library's headers.
    pub fn for_headers(&self, language: Language) -> Compiler {
        self.with_own(language, self.commands.flags_for_headers(language))
    }

    fn with_own(&self, language: Language, own: Vec<OsString>) -> Compiler {
        // Clang refuses a standard of the other language.
        let fits = |flag: &&OsString| {
            let standard = flag.to_str().and_then(|flag| flag.strip_prefix("-std="));
            !self.has_cpp
                || standard.is_none_or(|name| name.contains("++") == (language == Language::Cpp))
        };
        let compiler = if language == Language::Cpp { &self.cpp } else { &self.c };
        compiler.with(own).with(self.flags.iter().filter(fits))
    }

    /// Whether `source` defines `main`, and so is no part of a library.
    pub fn is_program(&self, source: &Path) -> bool {
        let text = String::from_utf8_lossy(&std::fs::read(source).unwrap_or_default()).into_owned();
        let expanded = || {
            self.for_source(source)
                .with(["-E", "-P", "-w"])
                .with([Path::new(".").join(source)])
                .run("")
        };
        // A library may keep a self-test behind a macro.
        conditions_around_main(&text).is_some_and(|conditions| {
            conditions == 0
                || expanded().is_ok_and(|text| {
                    conditions_around_main(&String::from_utf8_lossy(&text)).is_some()
                })
        })
    }
}

/// How many `#if`s are open where `main` is declared, if it is.
fn conditions_around_main(text: &str) -> Option<usize> {
    let (mut tokens, mut previous, mut conditions) =
        (Tokens::new(text).peekable(), Token::Punct(';'), 0_usize);
    while let Some(token) = tokens.next() {
        match (previous, token) {
            (Token::Punct('#'), Token::Word("if" | "ifdef" | "ifndef")) => conditions += 1,
            (Token::Punct('#'), Token::Word("endif")) => conditions = conditions.saturating_sub(1),
            (Token::Word("int" | "void" | "auto"), Token::Word("main"))
                if tokens.peek() == Some(&Token::Punct('(')) =>
            {
                return Some(conditions);
            }
            _ => {}
        }
        previous = token;
    }
    None
}

#[test]
fn a_main_is_told_from_a_method_and_from_a_comment() {
    assert_eq!(conditions_around_main("#ifdef A\n#endif\nint\nmain (void) {}"), Some(0));
    assert_eq!(conditions_around_main("#if TEST\nint main() {}\n#endif"), Some(1));
    assert_eq!(
        conditions_around_main("void Loop::main() { it.main(); domain(); } // main()"),
        None
    );
}
