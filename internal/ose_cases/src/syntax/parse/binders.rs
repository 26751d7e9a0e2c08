//! The grammar of `let`, `for` and `any`.

use ose_ctosc::generate::Domain;
use ose_ctosc::names::Kind;
use ose_ctosc::notation::{Cursor, SyntaxError};
use ose_ctosc::tree::Item;
use ose_ctosc::{Arg, Value};
use proc_macro2::{Delimiter, Span};

use super::{Grammar, Parsed, equals};
use crate::limits::MAX_ROWS;
use crate::syntax::{Binder, Bounds, Sweep};

const A_SWEEP: &str =
    "expected `[VALUE, …]`, `0..=8`, `strings(0..=8)`, `blobs(0..=8)` or `variants(PACKET)`";

impl Grammar<'_> {
    /// A binder, if one is next.
    pub(super) fn binder(&mut self, tokens: &mut Cursor) -> Parsed<Option<Binder>> {
        if tokens.eat_word("let") {
            self.let_binder(tokens).map(Some)
        } else if tokens.eat_word("for") {
            self.for_binder(tokens).map(Some)
        } else {
            tokens.eat_word("any").then(|| self.any_binder(tokens)).transpose()
        }
    }

    pub(super) fn let_binder(&mut self, tokens: &mut Cursor) -> Parsed<Binder> {
        let name = self.scope.new_name(tokens)?;
        equals(tokens, "a value")?;
        let span = tokens.span();
        let (item, kind) = self.scope.notation(|notation| notation.item(tokens))?;
        let value = self.scope.if_fixed(span, |resolver| resolver.item(&item))?;
        Ok(Binder::Let(self.scope.add(name, kind, value)?, item))
    }

    fn any_binder(&mut self, tokens: &mut Cursor) -> Parsed<Binder> {
        let mut names = Vec::new();
        let mut domains = Vec::new();
        loop {
            let name = self.scope.new_name(tokens)?;
            if !tokens.eat(':') {
                return Err(tokens.error("expected `:` and a kind, as in `any n: int`"));
            }
            let domain = self.domain(tokens)?;
            names.push(self.scope.add(name, domain.kind(), None)?);
            domains.push(domain);
            // A comma may also end the clause.
            if !(tokens.eat(',') && tokens.second_is(':')) {
                return Ok(Binder::Any(names, domains));
            }
        }
    }

    fn domain(&mut self, tokens: &mut Cursor) -> Parsed<Domain> {
        let span = tokens.span();
        let word = tokens.word();
        let Some((_, domain)) = Domain::named().find(|(each, _)| word.as_deref() == Some(each))
        else {
            let words = Vec::from_iter(Domain::named().map(|(word, _)| word)).join(", ");
            return Err(SyntaxError::new(span, format!("expected one of {words}")));
        };
        // `in debug …` starts the next clause.
        let is_profile = tokens
            .word_at(1)
            .is_some_and(|word| self.vocabulary.profiles.iter().any(|profile| profile == word));
        if domain != Domain::Of(Kind::INT) || is_profile || !tokens.eat_word("in") {
            return Ok(domain);
        }
        let span = tokens.span();
        let Bounds { start, end, includes_end } = self.bounds(tokens)?;
        let ends = self.scope.if_fixed(span, |resolver| {
            Ok::<_, ose_ctosc::Error>([resolver.argument(&start)?, resolver.argument(&end)?])
        })?;
        let Some([&Value::Int(low), &Value::Int(end)]) =
            ends.as_ref().map(|ends| ends.each_ref().map(Arg::value))
        else {
            return Err(SyntaxError::new(
                span,
                "the ends of this range must be the same in every row",
            ));
        };
        let high = end.checked_sub((!includes_end).into()).filter(|&high| low <= high);
        high.map(|high| Domain::Ints(low, high)).ok_or_else(|| {
            SyntaxError::new(span, "this range is empty, so the case would check nothing")
        })
    }

    fn for_binder(&mut self, tokens: &mut Cursor) -> Parsed<Binder> {
        let names_span = tokens.span();
        let (names, is_tuple) = match tokens.enter(Delimiter::Parenthesis) {
            Some(names) => (names.list("names", |tokens| self.scope.new_name(tokens))?, true),
            None => (vec![self.scope.new_name(tokens)?], false),
        };
        if names.is_empty() {
            return Err(SyntaxError::new(names_span, "expected a name"));
        }
        if !tokens.eat_word("in") {
            return Err(tokens.error("expected `in`, as in `for n in [1, 2]`"));
        }
        let span = tokens.span();
        let (sweep, kinds) = match tokens.enter(Delimiter::Bracket) {
            Some(rows) => self.table(rows, is_tuple.then_some(names.len()), span)?,
            None if is_tuple => {
                return Err(tokens.error("expected a table, as in `[(1, 2), (3, 4)]`"));
            }
            None => self.sweep(tokens).map(|(sweep, kind)| (sweep, vec![kind]))?,
        };

        let rows = self
            .scope
            .if_fixed(span, |resolver| sweep.resolve(resolver).map(|swept| swept.len()))?;
        let product = self.scope.rows.unwrap_or(1).saturating_mul(rows.unwrap_or(1));
        match product {
            0 => {
                return Err(SyntaxError::new(
                    span,
                    "this range is empty, so the case would check nothing",
                ));
            }
            1..=MAX_ROWS => self.scope.rows = Some(product),
            _ => {
                return Err(SyntaxError::new(
                    span,
                    format!("with this, the case passes the limit of {MAX_ROWS} rows"),
                ));
            }
        }
        let names =
            names.into_iter().zip(kinds).map(|(name, kind)| self.scope.add(name, kind, None));
        Ok(Binder::For { names: names.collect::<Parsed<_>>()?, sweep, is_fixed: rows.is_some() })
    }

    /// The rows, and the kind of each column. With a `width`, each row is in parentheses.
    fn table(&self, rows: Cursor, width: Option<usize>, span: Span) -> Parsed<(Sweep, Vec<Kind>)> {
        let mut kinds: Vec<Kind> = Vec::new();
        let rows = rows.list("rows", |tokens| {
            let span = tokens.span();
            let mut column = 0;
            let mut cell = |tokens: &mut Cursor| {
                let span = tokens.span();
                let (item, kind) = self.scope.notation(|notation| notation.item(tokens))?;
                match kinds.get_mut(column) {
                    Some(above) => {
                        let mixed = || {
                            SyntaxError::new(
                                span,
                                format!(
                                    "this is {kind}, and the value before it in its column is \
                                     {above}"
                                ),
                            )
                        };
                        *above = above.join(kind).ok_or_else(mixed)?;
                    }
                    None => kinds.push(kind),
                }
                column += 1;
                Ok(item)
            };
            let Some(width) = width else { return Ok(vec![cell(tokens)?]) };
            let row = tokens
                .enter(Delimiter::Parenthesis)
                .map(|cells| cells.list("values", cell))
                .transpose()?;
            row.filter(|row| row.len() == width).ok_or_else(|| {
                SyntaxError::new(
                    span,
                    format!("expected a row of {width} values in parentheses, one for each name"),
                )
            })
        })?;
        if rows.is_empty() {
            return Err(SyntaxError::new(
                span,
                "this table is empty, so the case would check nothing",
            ));
        }
        Ok((Sweep::Table(rows), kinds))
    }

    fn sweep(&self, tokens: &mut Cursor) -> Parsed<(Sweep, Kind)> {
        let word = tokens.peek_word().filter(|_| tokens.has_operands_at(1)).map(String::from);
        let mut operand = |usage, parse: &dyn Fn(&mut Cursor) -> Parsed<Sweep>| {
            tokens.word();
            tokens.operand(usage, parse)
        };
        Ok(match word.as_deref() {
            Some("strings") => (
                operand("strings(0..=8)", &|tokens| self.bounds(tokens).map(Sweep::Strings))?,
                Kind::String,
            ),
            Some("blobs") => (
                operand("blobs(0..=8)", &|tokens| self.bounds(tokens).map(Sweep::Blobs))?,
                Kind::Blob,
            ),
            Some("variants") => (
                operand("variants(PACKET)", &|tokens| self.packet(tokens).map(Sweep::Variants))?,
                Kind::Element,
            ),
            Some(word) if word != "len" => return Err(tokens.error(A_SWEEP)),
            _ => (Sweep::Ints(self.bounds(tokens)?), Kind::INT),
        })
    }

    fn bounds(&self, tokens: &mut Cursor) -> Parsed<Bounds> {
        let span = tokens.span();
        let start = self.int(tokens)?;
        if !(tokens.eat('.') && tokens.eat('.')) {
            return Err(SyntaxError::new(span, A_SWEEP));
        }
        Ok(Bounds { start, includes_end: tokens.eat('='), end: self.int(tokens)? })
    }

    /// An int, a name for one, or `len(…)`.
    pub(super) fn int(&self, tokens: &mut Cursor) -> Parsed<Arg> {
        let span = tokens.span();
        match self
            .scope
            .notation(|notation| notation.item_of(tokens, "an int", |kind| kind == Kind::INT))?
        {
            Item::Argument(arg) => Ok(arg),
            _ => Err(SyntaxError::new(span, "expected an int")),
        }
    }
}
