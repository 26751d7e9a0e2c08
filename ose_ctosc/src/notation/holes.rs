//! Places in `osc!` that Rust values fill.

use proc_macro2::{Span, TokenStream, TokenTree};

use super::{Cursor, Literal, Parsed, Parser, SyntaxError};
use crate::argument::{Fixed, Slot};
use crate::draft::HoleId;

#[derive(Debug)]
pub struct Hole {
    pub kind: HoleKind,
    pub expression: TokenStream,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HoleKind {
    /// Any expression of this type.
    Scalar(Scalar),
    /// A `&str` constant.
    Str,
    /// A constant array or slice of bytes.
    Bytes,
    /// The same, as the text of a string, so with no NUL.
    TextBytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    I32,
    I64,
    U8,
    U32,
    U64,
    F32,
    F64,
    Char,
    Bool,
}

impl Scalar {
    pub fn width(self) -> usize {
        match self {
            Self::U8 | Self::Bool => 1,
            Self::I32 | Self::U32 | Self::F32 | Self::Char => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

impl Parser {
    /// The hole `word(EXPRESSION)`, whose word at `span` has been read.
    pub(super) fn hole(
        &mut self,
        tokens: &mut Cursor,
        word: &str,
        span: Span,
        kind: HoleKind,
    ) -> Parsed<HoleId> {
        if self.holes.is_none() {
            let message = format!(
                "`{word}(…)` takes a Rust value, so it works only in `osc!`; write the value itself"
            );
            return Err(SyntaxError::new(span, message));
        }
        let operands = tokens.operands(&format!("{word}(VALUE)"))?;
        let mut expression: Vec<_> = operands.stream().into_iter().collect();
        expression.pop_if(|last| is_comma(last));
        let first = expression
            .first()
            .ok_or_else(|| SyntaxError::new(operands.span(), "expected a Rust value"))?;
        Ok(self.add_hole(Hole {
            kind,
            span: first.span(),
            expression: expression.into_iter().collect(),
        }))
    }

    fn add_hole(&mut self, hole: Hole) -> HoleId {
        let holes = self.holes.get_or_insert_default();
        holes.push(hole);
        HoleId(holes.len() - 1)
    }

    pub(super) fn mark_as_text(&mut self, HoleId(index): HoleId) {
        self.holes.get_or_insert_default()[index].kind = HoleKind::TextBytes;
    }

    /// The value of `usage`, such as `time(seconds, fraction)`: `count` unsigned integers of one
    /// type. Each is a literal or, in the macro, an expression.
    pub(super) fn unsigned_operands(
        &mut self,
        operands: &proc_macro2::Group,
        usage: &str,
        tag: u8,
        scalar: Scalar,
        count: usize,
    ) -> Parsed<Fixed> {
        let trees: Vec<_> = operands.stream().into_iter().collect();
        let mut expressions: Vec<_> = trees.split(is_comma).collect();
        expressions.pop_if(|last| last.is_empty());
        if expressions.len() != count || expressions.iter().any(|expression| expression.is_empty())
        {
            return Err(SyntaxError::new(operands.span(), format!("expected `{usage}`")));
        }

        let mut fixed = Fixed::new(tag, &[]);
        for trees in expressions {
            let (expression, span) =
                (trees.iter().cloned().collect::<TokenStream>(), trees[0].span());
            let mut tokens = Cursor::new(expression.clone(), span);
            if self.holes.is_some() && !tokens.is_one_literal() {
                let hole = self.add_hole(Hole { kind: HoleKind::Scalar(scalar), expression, span });
                fill(&mut fixed, scalar, hole);
                continue;
            }
            let (span, literal) = (tokens.span(), tokens.literal()?);
            let int = Literal::int_in(
                literal.filter(|_| tokens.is_empty()),
                0..=(1 << (8 * scalar.width())) - 1,
                span,
            )?;
            fixed.extend(&int.to_be_bytes()[16 - scalar.width()..]);
        }
        Ok(fixed)
    }
}

/// Appends room for `hole` to `fixed`.
pub(super) fn fill(fixed: &mut Fixed, scalar: Scalar, hole: HoleId) {
    fixed.slots.push(Slot { offset: fixed.bytes().len(), hole });
    fixed.extend(&[0; 8][..scalar.width()]);
}

fn is_comma(tree: &TokenTree) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == ',')
}
