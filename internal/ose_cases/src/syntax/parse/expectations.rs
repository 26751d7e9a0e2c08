//! The grammar of `expect`.

use ose_ctosc::Arg;
use ose_ctosc::names::{Kind, Scalar};
use ose_ctosc::notation::{Cursor, Literal, SyntaxError};
use ose_ctosc::tree::Item;
use ose_engine::Place;

use super::clauses::c_name;
use super::{Grammar, Parsed};
use crate::syntax::{Expect, Integer, OfResult, Return, StatusWord};

const AN_EXPECTATION: &str = "`bundle { … }`, `REGISTER = …`, status, returns, written, that, throws, abort, unchanged or unfinished";

const A_RETURN: &str = "a number, a character, a string, bytes, `blob(PACKET)`, true, false, null, a name or a C constant";

impl Grammar<'_> {
    pub(super) fn expect(&self, tokens: &mut Cursor) -> Parsed<Expect> {
        let is_of_register = tokens.second_is('=') || tokens.word_at(1) == Some("status");
        Ok(if self.at_register(tokens) && is_of_register {
            self.of_image(tokens)?
        } else if tokens.eat_word("returns") {
            Expect::Result(OfResult::Returns(self.returns(tokens)?))
        } else if tokens.eat_word("written") {
            Expect::Result(OfResult::Written(self.packet(tokens)?))
        } else if tokens.eat_word("that") {
            Expect::Result(OfResult::That(self.code(tokens)?))
        } else if tokens.eat_word("throws") {
            let text =
                tokens.at_literal().then(|| tokens.string("text that `what()` has")).transpose()?;
            Expect::Result(OfResult::Throws(text.unwrap_or_default()))
        } else if tokens.eat_word("abort") {
            let text = tokens
                .at_literal()
                .then(|| tokens.string("text that the abort prints"))
                .transpose()?;
            Expect::Abort { text: text.unwrap_or_default() }
        } else if tokens.eat_word("unchanged") {
            Expect::Unchanged
        } else if tokens.eat_word("unfinished") {
            Expect::Unfinished
        } else {
            self.of_image(tokens)?
        })
    }

    fn of_image(&self, tokens: &mut Cursor) -> Parsed<Expect> {
        let is_status = tokens.peek_word() == Some("status") || tokens.word_at(1) == Some("status");
        if is_status || self.scope.notation(|notation| notation.at_packet(tokens)) {
            self.needs_layout(tokens)?;
        }
        if !is_status {
            return Ok(Expect::Bundle {
                place: self.place(tokens, AN_EXPECTATION)?,
                bundle: self.packet(tokens)?,
            });
        }
        let place = if tokens.peek_word() == Some("status") {
            Place::WorkingBundle
        } else {
            self.register(tokens)?
        };
        tokens.word();
        let is_swapped = tokens.has_operands_at(1) && tokens.eat_word("swapped");
        let value = if is_swapped {
            tokens.operand("swapped(2)", |tokens| self.status(tokens))?
        } else {
            self.status(tokens)?
        };
        Ok(Expect::Status { place, status: StatusWord { value, is_swapped } })
    }

    fn status(&self, tokens: &mut Cursor) -> Parsed<Integer> {
        match tokens.peek_word() {
            None => tokens.word_value().map(|word| Integer::Literal(word.into())),
            Some(_) if self.at_constant(tokens) => {
                c_name(tokens, "a status").map(Integer::Constant)
            }
            Some(_) => self.int(tokens).map(Integer::Value),
        }
    }

    /// Whether the next token is a word to which only C could give a meaning.
    fn at_constant(&self, tokens: &Cursor) -> bool {
        let is_name = self.scope.notation(|notation| notation.peek_name(tokens)).is_some();
        tokens.peek_word().is_some_and(|word| !ose_ctosc::notation::is_reserved(word))
            && !is_name
            && !tokens.has_operands_at(1)
    }

    fn returns(&self, tokens: &mut Cursor) -> Parsed<Return> {
        let span = tokens.span();
        let unfit = |this: &str| SyntaxError::new(span, format!("{this}expected {A_RETURN}"));
        if tokens.eat_word("null") || tokens.eat_word("nil") {
            return Ok(Return::Null);
        }
        if tokens.word_at(1) == Some("bundle") && tokens.eat_word("valid") {
            self.needs_layout(tokens)?;
            tokens.word();
            return Ok(Return::ValidBundle);
        }
        if self.at_constant(tokens) {
            return c_name(tokens, A_RETURN).map(|name| Return::Int(Integer::Constant(name)));
        }
        let (item, kind) = match tokens.literal()? {
            Some(Literal::F32(float)) => return Ok(Return::Float(float.into())),
            Some(Literal::F64(float)) => return Ok(Return::Float(float.into())),
            Some(Literal::Char(character)) => {
                return Ok(Return::Int(Integer::Value(character.into())));
            }
            Some(Literal::Text(text)) => return Ok(Return::Text(text.into())),
            Some(Literal::Bytes(bytes)) => (Item::Argument(bytes.into()), Kind::Blob),
            // C's integers are wider than an argument with no suffix.
            Some(int) => {
                let int =
                    int.as_int().filter(|int| (i64::MIN.into()..=u64::MAX.into()).contains(int));
                return int.map(|int| Return::Int(Integer::Literal(int))).ok_or_else(|| unfit(""));
            }
            None if tokens.peek_word().is_none() => return Err(unfit("")),
            None => self.scope.notation(|notation| notation.item(tokens))?,
        };
        let blob = match (item, kind) {
            (Item::Argument(arg), Kind::Scalar(Scalar::F32 | Scalar::F64)) => {
                return Ok(Return::Float(arg));
            }
            (Item::Argument(arg), Kind::Scalar(_)) => return Ok(Return::Int(Integer::Value(arg))),
            (Item::Argument(arg), Kind::String | Kind::Address) => return Ok(Return::Text(arg)),
            (Item::Argument(arg), Kind::Blob) => arg,
            (Item::Packet(packet), _) if kind.is_packet() => Arg::packet(packet),
            _ => return Err(unfit(&format!("this is {kind}; "))),
        };
        Ok(Return::Bytes {
            blob,
            length: tokens.eat_word("length").then(|| self.code(tokens)).transpose()?,
        })
    }
}
