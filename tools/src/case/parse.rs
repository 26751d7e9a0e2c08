//! The grammar of case files.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use ose_ctosc::internal::{Cursor, Literal, MAX_PACKET_LEN, Parser, SyntaxError, parse_text};
use ose_fixtures::internal::WORKING_BUNDLE;
use proc_macro2::Delimiter;

use super::clause::{Clause, Expect, Returns, Start, Topic};
use super::{Case, CaseFile, Code, Scoped};
use crate::files;
use crate::output::SourceError;

type Parsed<T> = Result<T, SyntaxError>;

/// The names that a project's cases may use.
pub(crate) struct Vocabulary {
    pub profiles: Vec<String>,
    pub registers: Vec<String>,
    pub fixtures: Vec<String>,
}

pub(crate) fn parse(path: &Path, text: &str, vocabulary: &Vocabulary) -> Result<CaseFile> {
    let grammar = Grammar { path, label: files::label(path).into(), vocabulary };
    parse_text(text, |tokens| grammar.file(tokens))
        .map_err(|error| SourceError::of_notation(path, text, &error))
}

struct Grammar<'v> {
    path: &'v Path,
    label: Arc<str>,
    vocabulary: &'v Vocabulary,
}

/// The clauses of one case or one file, none of which may settle what another has.
#[derive(Default)]
struct Clauses {
    list: Vec<Scoped>,
    settled: HashSet<(Option<String>, Topic)>,
}

impl Clauses {
    /// Why a clause of a case could have no effect in any profile.
    fn idle(&self) -> Option<&'static str> {
        let has =
            |wanted: fn(&Clause) -> bool| self.list.iter().any(|scoped| wanted(&scoped.clause));
        if has(|clause| matches!(clause, Clause::StepLimit(_)))
            && !has(|clause| matches!(clause, Clause::Step(_)))
        {
            return Some("this case has a `limit`, and no `step` for it to limit");
        }
        (has(|clause| matches!(clause, Clause::Space(_)))
            && self.settled.contains(&(None, Topic::Start)))
        .then_some("this case has `space`, which is only for a new context or VM")
    }
}

impl Grammar<'_> {
    fn file(&self, mut tokens: Cursor) -> Parsed<CaseFile> {
        let (mut prelude, mut cases, mut shared, mut names) =
            (Vec::new(), Vec::new(), Clauses::default(), HashSet::new());
        while !tokens.is_empty() {
            let span = tokens.span();
            if tokens.eat_word("prelude") {
                prelude.push(self.code(&mut tokens)?);
            } else if tokens.eat_word("case") {
                let name_span = tokens.span();
                let case = self.case(&mut tokens)?;
                if !names.insert(case.name.clone()) {
                    return Err(SyntaxError::new(
                        name_span,
                        "another case in this file has this name",
                    ));
                }
                cases.push(case);
            } else if let Clause::Call(_) | Clause::Step(_) | Clause::Expect(_) =
                self.scoped(&mut tokens, &mut shared)?
            {
                return Err(SyntaxError::new(span, "this belongs inside `case \"name\" { … }`"));
            }
        }
        Ok(CaseFile { label: self.label.clone(), prelude, shared: shared.list, cases })
    }

    fn case(&self, tokens: &mut Cursor) -> Parsed<Case> {
        let span = tokens.span();
        let name = tokens.string("the case's name, as in `case \"swap\" { … }`")?;
        let mut body = tokens
            .enter(Delimiter::Brace)
            .ok_or_else(|| tokens.error("expected `{` and the case's clauses"))?;
        let mut clauses = Clauses::default();
        while !body.is_empty() {
            self.scoped(&mut body, &mut clauses)?;
        }
        match clauses.idle() {
            Some(why) => Err(SyntaxError::new(span, why)),
            None => Ok(Case { name, line: span.start().line, clauses: clauses.list }),
        }
    }

    fn scoped<'c>(&self, tokens: &mut Cursor, clauses: &'c mut Clauses) -> Parsed<&'c Clause> {
        let span = tokens.span();
        let profile = tokens
            .eat_word("in")
            .then(|| one_of(tokens, "profile", &self.vocabulary.profiles))
            .transpose()?;
        let clause = self.clause(tokens)?;
        let _separator = tokens.eat(',') || tokens.eat(';');
        if clause.topic().is_some_and(|topic| !clauses.settled.insert((profile.clone(), topic))) {
            return Err(SyntaxError::new(
                span,
                "an earlier clause already says this; keep one, or put each `in` its profile",
            ));
        }
        let index = clauses.list.len();
        clauses.list.push(Scoped { profile, clause });
        Ok(&clauses.list[index].clause)
    }

    fn clause(&self, tokens: &mut Cursor) -> Parsed<Clause> {
        let span = tokens.span();
        Ok(match tokens.word().as_deref() {
            Some("given") => self.given(tokens)?,
            Some("space") => Clause::Space(tokens.int_in(0..=MAX_PACKET_LEN as i128)? as usize),
            Some("setup") => Clause::SetUp(self.code(tokens)?),
            Some("teardown") => Clause::TearDown(self.code(tokens)?),
            Some("call") => Clause::Call(self.code(tokens)?),
            Some("step") => {
                Clause::Step(tokens.at_literal().then(|| self.code(tokens)).transpose()?)
            }
            Some("limit") => Clause::StepLimit(tokens.int_in(1..=u32::MAX.into())? as usize),
            Some("expect") => Clause::Expect(self.expect(tokens)?),
            Some("allow") => Clause::Allow(rule(tokens)?),
            Some("may") if tokens.eat_word("change") => {
                Clause::MayChange(match tokens.peek_word() {
                    Some("bundle" | "status") => tokens.word().unwrap_or_default(),
                    _ => self.register(tokens)?,
                })
            }
            Some("timeout") => Clause::Timeout(seconds(tokens)?),
            Some("skip") => {
                Clause::Skip(tokens.string("a reason, as in `skip \"needs 64-bit tags\"`")?)
            }
            Some("known") if tokens.eat_word("failure") => {
                Clause::KnownFailure(tokens.string("a reason, in quotes")?)
            }
            _ => {
                let clauses = "case, prelude, given, space, setup, call, step, limit, expect, teardown, allow, may change, timeout, skip, known failure";
                return Err(SyntaxError::new(
                    span,
                    format!("expected one of {clauses}, or `in PROFILE` before one"),
                ));
            }
        })
    }

    fn given(&self, tokens: &mut Cursor) -> Parsed<Clause> {
        if tokens.eat_word("null") {
            Ok(Clause::Start(Start::Null))
        } else if tokens.eat_word("fixture") {
            Ok(Clause::Start(Start::Fixture(one_of(tokens, "fixture", &self.vocabulary.fixtures)?)))
        } else if tokens.eat_word("file") {
            Ok(Clause::Start(Start::File(
                files::folder_of(self.path).join(tokens.string("an image's path, in quotes")?),
            )))
        } else if tokens.eat_word("bare") {
            equals(tokens)?;
            Ok(Clause::Start(Start::Bare(Parser::for_text().sized_packet_bytes(tokens)?)))
        } else {
            let name = self.place(
                tokens,
                "`bundle { … }`, `REGISTER = …`, `fixture NAME`, `file \"PATH\"`, `bare = …` or `null`",
            )?;
            Ok(Clause::Given { name, bundle: Parser::for_text().packet_bytes(tokens)? })
        }
    }

    fn expect(&self, tokens: &mut Cursor) -> Parsed<Expect> {
        Ok(if tokens.eat_word("status") {
            Expect::Status { name: WORKING_BUNDLE.into(), status: status(tokens)? }
        } else if tokens.eat_word("returns") {
            Expect::Returns(returns(tokens)?)
        } else if tokens.eat_word("that") {
            Expect::That(self.code(tokens)?)
        } else if tokens.eat_word("abort") {
            Expect::Abort(if tokens.at_literal() {
                tokens.string("text that the abort prints")?
            } else {
                String::new()
            })
        } else if tokens.eat_word("unchanged") {
            Expect::Unchanged
        } else if tokens.eat_word("unfinished") {
            Expect::Unfinished
        } else if tokens.second_is_word("status") {
            let name = self.register(tokens)?;
            tokens.word();
            Expect::Status { name, status: status(tokens)? }
        } else {
            let name = self.place(tokens, "`bundle { … }`, `REGISTER = …`, status, returns, that, abort, unchanged or unfinished")?;
            Expect::Bundle { name, bundle: Parser::for_text().packet_bytes(tokens)? }
        })
    }

    /// `REGISTER =`, or nothing for the working bundle. `expected` lists all that could stand here.
    fn place(&self, tokens: &mut Cursor, expected: &str) -> Parsed<String> {
        let word = tokens.peek_word();
        if tokens.second_is('=')
            || self.vocabulary.registers.iter().any(|register| word == Some(register))
        {
            let name = self.register(tokens)?;
            return equals(tokens).map(|()| name);
        }
        if tokens.at_packet() {
            return Ok(WORKING_BUNDLE.into());
        }
        Err(tokens.error(format!("expected {expected}")))
    }

    /// A register's name, or any context's address.
    fn register(&self, tokens: &mut Cursor) -> Parsed<String> {
        if tokens.at_literal() {
            tokens.string("a context's address")
        } else {
            one_of(tokens, "register", &self.vocabulary.registers)
        }
    }

    fn code(&self, tokens: &mut Cursor) -> Parsed<Code> {
        let (span, is_literal) = (tokens.span(), tokens.at_literal());
        let text = tokens.string("C, in quotes");
        // A quote in the C has ended the string, and the rest of the C sticks to it.
        let runs_on = !tokens.is_empty()
            && tokens.span().start() == span.end()
            && !tokens.eat(',')
            && !tokens.eat(';');
        if is_literal && (text.is_err() || runs_on) {
            return Err(SyntaxError::new(
                span,
                "expected C in one string; write `r#\"…\"#` around C that has quotes",
            ));
        }
        let start = span.start();
        Ok(Code {
            text: text?,
            file: self.label.clone(),
            line: start.line,
            column: start.column + 1,
        })
    }
}

fn one_of(tokens: &mut Cursor, what: &str, names: &[String]) -> Parsed<String> {
    let span = tokens.span();
    tokens.word().filter(|word| names.contains(word)).ok_or_else(|| {
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        SyntaxError::new(span, format!("expected a {what}; this project has {names}"))
    })
}

fn equals(tokens: &mut Cursor) -> Parsed<()> {
    if tokens.eat('=') { Ok(()) } else { Err(tokens.error("expected `=` and a packet")) }
}

/// A rule's id, which is several tokens unless it is quoted.
fn rule(tokens: &mut Cursor) -> Parsed<ose_validate::Rule> {
    let span = tokens.span();
    let mut id =
        tokens.word().map_or_else(|| tokens.string("a rule, as in `allow padding`"), Ok)?;
    while tokens.eat('-') {
        id.extend(["-", &tokens.word().unwrap_or_default()]);
    }
    id.parse().map_err(|error: ose_validate::UnknownRule| SyntaxError::new(span, error.to_string()))
}

fn seconds(tokens: &mut Cursor) -> Parsed<Duration> {
    let span = tokens.span();
    let seconds = match tokens.literal() {
        Ok(Some(Literal::Int(seconds))) => seconds as f64,
        Ok(Some(Literal::F32(seconds))) => seconds.into(),
        _ => 0.0,
    };
    let limit = Duration::from_millis((seconds * 1000.0).round() as u64);
    if limit.is_zero() {
        Err(SyntaxError::new(span, "expected seconds, as in `timeout 2` or `timeout 0.5`"))
    } else {
        Ok(limit)
    }
}

fn status(tokens: &mut Cursor) -> Parsed<i32> {
    if tokens.eat_word("swapped") {
        tokens.operand("swapped(2)", Cursor::word_value).map(i32::swap_bytes)
    } else {
        tokens.word_value()
    }
}

fn returns(tokens: &mut Cursor) -> Parsed<Returns> {
    let unknown = tokens.error(
        "expected a number, a character, a string, bytes, `blob(PACKET)`, true, false or null",
    );
    if matches!(tokens.peek_word(), Some("hex" | "zeros")) {
        return Parser::for_text().blob_bytes(tokens).map(Returns::Bytes);
    }
    if let Some(literal) = tokens.literal()? {
        return match literal {
            Literal::F32(float) => Ok(Returns::Float(float.into())),
            Literal::F64(float) => Ok(Returns::Float(float)),
            Literal::Char(character) => Ok(Returns::Int(u32::from(character).into())),
            Literal::Text(text) => Ok(Returns::Text(text)),
            Literal::Bytes(bytes) => Ok(Returns::Bytes(bytes)),
            int => int
                .as_int()
                .filter(|int| (i64::MIN.into()..=u64::MAX.into()).contains(int))
                .map(Returns::Int)
                .ok_or(unknown),
        };
    }
    match tokens.word().as_deref() {
        Some("true") => Ok(Returns::Int(1)),
        Some("false") => Ok(Returns::Int(0)),
        Some("null" | "nil") => Ok(Returns::Null),
        Some("blob") => tokens
            .operand("blob(bundle { … })", |tokens| Parser::for_text().blob_bytes(tokens))
            .map(Returns::Bytes),
        _ => Err(unknown),
    }
}
