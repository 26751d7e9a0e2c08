//! The grammar of case files: files, cases and where a clause may stand.

mod binders;
mod clauses;
mod expectations;
mod scope;

use std::collections::HashSet;
use std::sync::Arc;

use ose_ctosc::notation::text::{parse_text, place_of};
use ose_ctosc::notation::{Cursor, SyntaxError};
use ose_engine::limits::{MAX_CALLS, MAX_WATCHED};
use proc_macro2::{Delimiter, Span};

use self::scope::NameScope;
use super::{Binder, Case, CaseFile, CaseFileError, Clause, Expect, Scoped, Source, Topic};

type Parsed<T> = Result<T, SyntaxError>;

/// The names that a project's cases may use.
#[derive(Debug, Default)]
pub struct Vocabulary {
    /// For `in PROFILE`.
    pub profiles: Vec<String>,
    /// Those of its layout, or `None` if it has no layout and so no images.
    pub registers: Option<Vec<String>>,
    /// For `given fixture`.
    pub fixtures: Vec<String>,
}

impl CaseFile {
    pub fn parse(source: Source, vocabulary: &Vocabulary) -> Result<Self, CaseFileError> {
        let source = Arc::new(source);
        let grammar = Grammar {
            source: &source,
            label: source.label().into(),
            vocabulary,
            scope: NameScope::default(),
        };
        parse_text(&source.text, |tokens| grammar.file(tokens)).map_err(|error| CaseFileError {
            source: source.clone(),
            range: error.byte_range(),
            message: error.message().into(),
        })
    }
}

struct Grammar<'v> {
    source: &'v Arc<Source>,
    label: Arc<str>,
    vocabulary: &'v Vocabulary,
    scope: NameScope,
}

/// The clauses of one case or one file, none of which may settle what another has.
#[derive(Default)]
struct Clauses {
    list: Vec<Scoped>,
    /// Each has the profile, the call and the topic.
    settled: HashSet<(Option<String>, usize, Topic)>,
    /// The last call so far.
    call: Option<usize>,
}

impl Clauses {
    fn has(&self, wanted: impl Fn(&Scoped) -> bool) -> bool {
        self.list.iter().any(wanted)
    }

    /// Why the clauses of a case do not go together, in any profile.
    fn conflict(&self) -> Option<String> {
        let call_of = |scoped: &Scoped| scoped.call.unwrap_or(0);
        let steps_in = |call| {
            self.has(|scoped| matches!(scoped.clause, Clause::Step(_)) && call_of(scoped) == call)
        };
        let watches =
            self.list.iter().filter(|scoped| matches!(scoped.clause, Clause::Watch(_))).count();
        let is_early_abort = |scoped: &Scoped| {
            matches!(scoped.clause, Clause::Expect(Expect::Abort { .. }))
                && scoped.profile.is_none()
                && call_of(scoped) < self.call.unwrap_or(0)
        };
        Some(match () {
            () if self.has(|scoped| {
                matches!(scoped.clause, Clause::StepLimit(_)) && !steps_in(call_of(scoped))
            }) =>
            {
                "this case has a `limit`, and no `step` for it to limit".into()
            }
            () if self.has(|scoped| matches!(scoped.clause, Clause::Space(_)))
                && self.settled.contains(&(None, 0, Topic::Start)) =>
            {
                "this case has `space`, which is only for a new context or VM".into()
            }
            () if self.has(is_early_abort) => {
                "this case has `then` after a call that is to abort".into()
            }
            () if self.call >= Some(MAX_CALLS) => {
                format!("this case passes the limit of {MAX_CALLS} calls")
            }
            () if watches > MAX_WATCHED => {
                format!("this case passes the limit of {MAX_WATCHED} watched functions")
            }
            () => return None,
        })
    }
}

const ONLY_IN_A_CASE: &str = "this belongs inside `case \"name\" { … }`";

impl Grammar<'_> {
    fn file(mut self, mut tokens: Cursor) -> Parsed<CaseFile> {
        let mut prelude = Vec::new();
        let mut cases = Vec::new();
        let mut shared = Clauses::default();
        let mut names = HashSet::new();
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
            } else if tokens.eat_word("let") {
                self.let_binder(&mut tokens)?;
                self.scope.keep_for_the_file();
                eat_separator(&mut tokens);
            } else if matches!(tokens.peek_word(), Some("for" | "any" | "then"))
                || matches!(
                    self.scoped(&mut tokens, &mut shared)?,
                    Clause::Call(_) | Clause::Step(_) | Clause::Expect(_)
                )
            {
                return Err(SyntaxError::new(span, ONLY_IN_A_CASE));
            }
        }
        Ok(CaseFile {
            source: self.source.clone(),
            cases,
            prelude,
            values: self.scope.into_file_values(),
            shared: shared.list,
            profiles: self.vocabulary.profiles.clone(),
        })
    }

    fn case(&mut self, tokens: &mut Cursor) -> Parsed<Case> {
        let span = tokens.span();
        let name = tokens.string("the case's name, as in `case \"swap\" { … }`")?;
        let mut body = tokens
            .enter(Delimiter::Brace)
            .ok_or_else(|| tokens.error("expected `{` and the case's clauses"))?;
        let mut binders = Vec::<Binder>::new();
        let mut clauses = Clauses::default();
        while !body.is_empty() {
            if let Some(binder) = self.binder(&mut body)? {
                binders.push(binder);
                eat_separator(&mut body);
            } else if body.peek_word() == Some("then") {
                self.then(&mut body, &mut clauses)?;
            } else {
                self.scoped(&mut body, &mut clauses)?;
            }
        }
        let names_only_for_c = self.scope.leave_case();
        match clauses.conflict() {
            Some(why) => Err(SyntaxError::new(span, why)),
            None => Ok(Case {
                name,
                line: place_of(span).line,
                binders,
                clauses: clauses.list,
                names_only_for_c,
            }),
        }
    }

    fn then(&mut self, tokens: &mut Cursor, clauses: &mut Clauses) -> Parsed<()> {
        let span = tokens.span();
        tokens.word();
        let Some(call) = &mut clauses.call else {
            return Err(SyntaxError::new(span, "`then` follows a `call` or a `step`"));
        };
        *call += 1;
        let word = tokens.word_at(if tokens.peek_word() == Some("in") { 2 } else { 0 });
        if !matches!(word, Some("call" | "step")) {
            return Err(tokens.error("expected `call` or `step` after `then`"));
        }
        self.scoped(tokens, clauses).map(drop)
    }

    fn scoped<'c>(&self, tokens: &mut Cursor, clauses: &'c mut Clauses) -> Parsed<&'c Clause> {
        let span = tokens.span();
        let profile = tokens
            .eat_word("in")
            .then(|| one_of(tokens, "profile", &self.vocabulary.profiles))
            .transpose()?;
        let clause = self.clause(tokens)?;
        eat_separator(tokens);
        if matches!(clause, Clause::Call(_) | Clause::Step(_)) {
            clauses.call.get_or_insert(0);
        }
        if clause.prepares() && clauses.call > Some(0) {
            return Err(SyntaxError::new(
                span,
                "this happens before the first call, so it must stand before `then`",
            ));
        }
        let call = if clause.is_of_one_call() { clauses.call.unwrap_or(0) } else { 0 };
        if let Some(topic) = clause
            .topic()
            .filter(|topic| !clauses.settled.insert((profile.clone(), call, topic.clone())))
        {
            return Err(repeated(span, &topic));
        }
        let index = clauses.list.len();
        clauses.list.push(Scoped { profile, call: clauses.call, clause });
        Ok(&clauses.list[index].clause)
    }
}

fn repeated(span: Span, topic: &Topic) -> SyntaxError {
    let then = if *topic == Topic::Action { ", or write `then` before a second call" } else { "" };
    SyntaxError::new(
        span,
        format!(
            "an earlier clause already says this; keep one, or put each `in` its profile{then}"
        ),
    )
}

fn eat_separator(tokens: &mut Cursor) {
    let _ = tokens.eat(',') || tokens.eat(';');
}

fn one_of(tokens: &mut Cursor, what: &str, names: &[String]) -> Parsed<String> {
    let span = tokens.span();
    tokens.word().filter(|word| names.contains(word)).ok_or_else(|| {
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        SyntaxError::new(span, format!("expected a {what}; this project has {names}"))
    })
}

fn equals(tokens: &mut Cursor, what: &str) -> Parsed<()> {
    if tokens.eat('=') { Ok(()) } else { Err(tokens.error(format!("expected `=` and {what}"))) }
}
