//! The grammar of each clause but `expect`.

use std::time::Duration;

use ose_ctosc::limits::MAX_PACKET_LEN;
use ose_ctosc::notation::text::place_of;
use ose_ctosc::notation::{Cursor, Literal, SyntaxError};
use ose_ctosc::{Arg, Packet};
use ose_engine::{Harm, Place, Share};
use ose_validate::{Rule, UnknownRule};

use super::{Grammar, Parsed, equals, one_of};
use crate::syntax::{CName, Clause, Code, KnownFailure, Start};

const CLAUSES: &str = "case, prelude, let, for, any, given, space, setup, call, step, limit, watch, then, expect, \
                       teardown, allow, may change, timeout, confined, skip, known failure";

const A_GIVEN: &str = "`bundle { … }`, `REGISTER = …`, `packet …`, `buffer N`, `fixture NAME`, `file \"PATH\"`, `bare = …` or `null`";

impl Grammar<'_> {
    pub(super) fn clause(&self, tokens: &mut Cursor) -> Parsed<Clause> {
        let span = tokens.span();
        Ok(match tokens.word().as_deref() {
            Some("given") => self.given(tokens)?,
            Some("space") => {
                self.needs_layout(tokens).and_then(|()| self.length(tokens)).map(Clause::Space)?
            }
            Some("setup") => Clause::SetUp(self.code(tokens)?),
            Some("teardown") => Clause::TearDown(self.code(tokens)?),
            Some("call") => Clause::Call(self.code(tokens)?),
            Some("step") => {
                Clause::Step(tokens.at_literal().then(|| self.code(tokens)).transpose()?)
            }
            Some("limit") => Clause::StepLimit(tokens.int_in(1..=u32::MAX.into())? as usize),
            Some("watch") => {
                Clause::Watch(c_name(tokens, "a function's name, as in `watch applyControl`")?)
            }
            Some("expect") => Clause::Expect(self.expect(tokens)?),
            Some("allow") => Clause::Allow(rule(tokens)?),
            Some("may") if tokens.eat_word("change") => Clause::MayChange(self.changeable(tokens)?),
            Some("timeout") => Clause::Timeout(seconds(tokens)?),
            Some("confined") => Clause::Confined,
            Some("skip") => {
                Clause::Skip(tokens.string("a reason, as in `skip \"needs 64-bit tags\"`")?)
            }
            Some("known") if tokens.eat_word("failure") => {
                Clause::KnownFailure(known_failure(tokens)?)
            }
            Some(word @ ("let" | "for" | "any")) => {
                return Err(SyntaxError::new(
                    span,
                    format!("`{word}` is for every profile; remove the `in` before it"),
                ));
            }
            _ => {
                return Err(SyntaxError::new(
                    span,
                    format!("expected one of {CLAUSES}, or `in PROFILE` before one"),
                ));
            }
        })
    }

    fn given(&self, tokens: &mut Cursor) -> Parsed<Clause> {
        // Whatever stands before `=` is a register.
        let is_register = tokens.second_is('=');
        if !is_register && tokens.eat_word("packet") {
            return self.packet(tokens).map(Clause::GivenPacket);
        }
        if !is_register && tokens.eat_word("buffer") {
            return self.length(tokens).map(Clause::GivenBuffer);
        }
        self.needs_layout(tokens)?;
        Ok(Clause::Start(if tokens.eat_word("null") {
            Start::Null
        } else if tokens.eat_word("fixture") {
            Start::Fixture(one_of(tokens, "fixture", &self.vocabulary.fixtures)?)
        } else if tokens.eat_word("file") {
            Start::File(tokens.string("an image's path, in quotes")?.into())
        } else if tokens.eat_word("bare") {
            equals(tokens, "a packet")?;
            Start::Bare(self.scope.notation(|notation| notation.sized_packet(tokens))?)
        } else {
            return Ok(Clause::Given(self.place(tokens, A_GIVEN)?, self.packet(tokens)?));
        }))
    }

    pub(super) fn needs_layout(&self, tokens: &Cursor) -> Parsed<()> {
        let why = "this is about a libose image, and the manifest has no layout; \
                   for any other library there are `given packet …`, `given buffer N` and `expect written …`";
        if self.vocabulary.registers.is_some() { Ok(()) } else { Err(tokens.error(why)) }
    }

    fn registers(&self) -> &[String] {
        self.vocabulary.registers.as_deref().unwrap_or_default()
    }

    pub(super) fn at_register(&self, tokens: &Cursor) -> bool {
        self.registers().iter().any(|register| tokens.peek_word() == Some(register))
    }

    pub(super) fn packet(&self, tokens: &mut Cursor) -> Parsed<Packet> {
        self.scope.notation(|notation| notation.packet(tokens))
    }

    /// A number of bytes.
    fn length(&self, tokens: &mut Cursor) -> Parsed<Arg> {
        if tokens.peek_word().is_some() {
            return self.int(tokens);
        }
        Ok(Arg::from(tokens.int_in(0..=MAX_PACKET_LEN as i128)? as i32))
    }

    /// `REGISTER =`, or nothing for the working bundle. `expected` lists all that could stand here.
    pub(super) fn place(&self, tokens: &mut Cursor, expected: &str) -> Parsed<Place> {
        let at_packet = self.scope.notation(|notation| notation.at_packet(tokens));
        let at_name = self.scope.notation(|notation| notation.peek_name(tokens)).is_some();
        if tokens.second_is('=') || (self.at_register(tokens) && !at_name) {
            let place = self.register(tokens)?;
            return equals(tokens, "a packet").map(|()| place);
        }
        if at_packet {
            Ok(Place::WorkingBundle)
        } else {
            Err(tokens.error(format!("expected {expected}")))
        }
    }

    /// A register's name, or any context's address.
    pub(super) fn register(&self, tokens: &mut Cursor) -> Parsed<Place> {
        if tokens.at_literal() {
            return tokens.string("a context's address").map(|address| {
                match Place::named(&address) {
                    Place::Register(name) if !self.registers().contains(&name) => {
                        Place::Context(name)
                    }
                    place => place,
                }
            });
        }
        one_of(tokens, "register", self.registers()).map(Place::Register)
    }

    fn changeable(&self, tokens: &mut Cursor) -> Parsed<Place> {
        if self.at_register(tokens) {
            return self.register(tokens);
        }
        if tokens.eat_word("packet") {
            return Ok(Place::Packet);
        }
        if tokens.peek_word() == Some("buffer") {
            return Err(tokens.error("the buffer may always change"));
        }
        self.needs_layout(tokens)?;
        match tokens.peek_word() {
            Some("bundle" | "status") => Ok(Place::named(&tokens.word().unwrap_or_default())),
            _ => self.register(tokens),
        }
    }

    pub(super) fn code(&self, tokens: &mut Cursor) -> Parsed<Code> {
        let span = tokens.span();
        let is_literal = tokens.at_literal();
        let text = tokens.string("C, in quotes");
        let place = place_of(span);
        // A quote in the C has ended the string, and the rest of the C sticks to it.
        let runs_on = !tokens.is_empty()
            && place_of(tokens.span()).bytes.start == place.bytes.end
            && !tokens.eat(',')
            && !tokens.eat(';');
        if is_literal && (text.is_err() || runs_on) {
            let written = self.source.text.get(place.bytes).unwrap_or_default();
            let hashes = "#".repeat(
                written
                    .strip_prefix('r')
                    .map_or(0, |raw| raw.len() - raw.trim_start_matches('#').len()),
            );
            let why = if hashes.is_empty() { "quotes".into() } else { format!("`\"{hashes}`") };
            let message = format!(
                "expected C in one string; write `r#{hashes}\"…\"#{hashes}` around C that has {why}"
            );
            return Err(SyntaxError::new(span, message));
        }
        Ok(Code { text: text?, file: self.label.clone(), line: place.line, column: place.column })
    }
}

/// An identifier, bare or in quotes.
pub(super) fn c_name(tokens: &mut Cursor, expected: &str) -> Parsed<CName> {
    let span = tokens.span();
    let text = tokens.word().map_or_else(|| tokens.string(expected), Ok)?;
    match ose_c::Identifier::try_from(text.clone()) {
        Ok(_) => Ok(CName { text, range: place_of(span).bytes }),
        Err(why) => Err(SyntaxError::new(span, why.to_string())),
    }
}

/// An id with hyphens, which is several tokens unless it is quoted.
fn id(tokens: &mut Cursor, expected: &str) -> Parsed<String> {
    let mut id = tokens.word().map_or_else(|| tokens.string(expected), Ok)?;
    while tokens.eat('-') {
        id.extend(["-", &tokens.word().unwrap_or_default()]);
    }
    Ok(id)
}

fn rule(tokens: &mut Cursor) -> Parsed<Rule> {
    let span = tokens.span();
    let id = id(tokens, "a rule, as in `allow padding`")?;
    id.parse().map_err(|error: UnknownRule| SyntaxError::new(span, error.to_string()))
}

fn known_failure(tokens: &mut Cursor) -> Parsed<KnownFailure> {
    let reason = tokens.string("a reason, in quotes")?;
    let kind = tokens.eat_word("as").then(|| harm(tokens)).transpose()?;
    let has_rule = kind == Some(Harm::InvalidImage) && tokens.eat_word("by");
    let rule = has_rule.then(|| rule(tokens)).transpose()?;
    let has_share = kind == Some(Harm::WrongResult) && tokens.eat_word("on");
    let share = has_share.then(|| share(tokens)).transpose()?;
    let also_leaks = tokens.eat_word("and");
    if also_leaks && (kind == Some(Harm::Leaks) || !tokens.eat_word("leak")) {
        return Err(tokens.error(
            "only a leak can come on top of another kind, as in `as wrong-result and leak`",
        ));
    }
    Ok(KnownFailure { reason, kind, rule, share, also_leaks })
}

fn share(tokens: &mut Cursor) -> Parsed<Share> {
    let word = |tokens: &mut Cursor, word| match tokens.eat_word(word) {
        true => Ok(()),
        false => Err(tokens.error("expected a share, as in `on 12 of 1000 inputs`")),
    };
    let wrong = tokens.int_in(0..=i32::MAX.into())?;
    word(tokens, "of")?;
    let of = tokens.int_in(wrong.max(1)..=i32::MAX.into())?;
    word(tokens, "inputs")?;
    Ok(Share { wrong: wrong as usize, of: of as usize })
}

fn harm(tokens: &mut Cursor) -> Parsed<Harm> {
    let expected = format!("one of {}", Harm::ALL.map(Harm::id).join(", "));
    let span = tokens.span();
    let id = id(tokens, &expected)?;
    let found = Harm::ALL.into_iter().find(|harm| harm.id().eq_ignore_ascii_case(&id));
    found.ok_or_else(|| SyntaxError::new(span, format!("expected {expected}")))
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
