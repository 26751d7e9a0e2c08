//! The grammar of `+`, `-` and `*`, which only case files have.

use proc_macro2::Delimiter;

use super::{Cursor, Parsed, Parser, SyntaxError};
use crate::names::Kind;
use crate::tree::{Arg, Expression, Irregular, Operator};

/// The operators by how loosely they bind.
const LEVELS: [&[Operator]; 2] = [&[Operator::Plus, Operator::Minus], &[Operator::Times]];

/// Each makes the tree one deeper.
const MAX_OPERATORS: usize = 16;

impl Parser<'_> {
    /// An argument, or a sum of products of them.
    pub(super) fn kinded_argument(&mut self, tokens: &mut Cursor) -> Parsed<(Arg, Kind)> {
        if self.has_names() { self.operation(tokens, &LEVELS) } else { self.operand(tokens) }
    }

    fn operation(&mut self, tokens: &mut Cursor, levels: &[&[Operator]]) -> Parsed<(Arg, Kind)> {
        let span = tokens.span();
        let Some((operators, tighter)) = levels.split_first() else {
            let Some(mut inner) = tokens.enter(Delimiter::Parenthesis) else {
                return self.operand(tokens);
            };
            let value = self.nested(span, |parser| parser.kinded_argument(&mut inner))?;
            return if inner.is_empty() {
                Ok(value)
            } else {
                Err(inner.error("expected `+`, `-`, `*` or `)`"))
            };
        };
        let (mut left, kind) = self.operation(tokens, tighter)?;
        for _ in 0..=MAX_OPERATORS {
            let Some(&operator) =
                operators.iter().find(|&&operator| tokens.eat(char::from(operator as u8)))
            else {
                return Ok((left, kind));
            };
            let (right, right_kind) = self.operation(tokens, tighter)?;
            if kind != right_kind || ![Kind::INT, Kind::FLOAT].contains(&kind) {
                return Err(SyntaxError::new(
                    span,
                    format!(
                        "this has {kind} and {right_kind}; arithmetic takes two ints or two floats"
                    ),
                ));
            }
            left =
                Arg::irregular(Irregular::Computed(Expression::Arithmetic(left, operator, right)));
        }
        Err(SyntaxError::new(
            span,
            format!("this passes the limit of {MAX_OPERATORS} operators in a row"),
        ))
    }
}
