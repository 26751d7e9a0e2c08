//! The ways through a condition. One that has changed says little until it has gone each.

use std::ops::Range;

use ose_c::Token::{Punct, Word};
use ose_c::source::Piece;

use super::statements::BlockIndex;
use crate::account::entry::StatementBlock;

/// The blocks of each way that an input must take for a change of `pieces[index]`: those through
/// its statement, and those on from it if it is an edited condition.
pub(super) fn ways_to_take(
    blocks: &BlockIndex<'_>,
    pieces: &[&Piece],
    index: usize,
    is_edited: bool,
) -> impl Iterator<Item = Vec<StatementBlock>> {
    let within = choice_around(pieces, index).map(|it| blocks.ways_through(&pieces[it]));
    let onward = if is_edited { ways_from(pieces, index) } else { Vec::new() };
    within.into_iter().flatten().chain(onward.into_iter().map(|way| blocks.nearest(pieces, way)))
}

/// If `pieces[index]` is a part of a condition: the first piece that this guards, and the first after those.
fn ways_from(pieces: &[&Piece], index: usize) -> Vec<usize> {
    let Some(guarded) = end_of_condition(pieces, index).map(|last| last + 1) else {
        return Vec::new();
    };
    let mut braces = 0_usize;
    let is_last = |piece: &&Piece| {
        braces += usize::from(piece.text.ends_with('{'));
        braces = braces.saturating_sub(piece.text.ends_with('}').into());
        braces == 0 && piece.ends_a_statement()
    };
    let after = pieces[guarded..].iter().position(is_last).map(|last| guarded + last + 1);
    [guarded].into_iter().chain(after).filter(|&way| way < pieces.len()).collect()
}

/// The piece that closes the condition which `pieces[index]` is a part of.
fn end_of_condition(pieces: &[&Piece], index: usize) -> Option<usize> {
    let starts =
        |piece: &&Piece| piece.tokens().any(|it| matches!(it, Word("if" | "while" | "for")));
    let first = pieces[..=index].iter().rposition(starts)?;
    let mut open = 0_isize;
    let closes = |piece: &&Piece| {
        open += piece
            .tokens()
            .map(|it| isize::from(it == Punct('(')) - isize::from(it == Punct(')')))
            .sum::<isize>();
        open <= 0
    };
    Some(first + pieces[first..].iter().position(closes)?).filter(|&last| last >= index)
}

/// The statement or condition that `pieces[index]` is a part of, if it can run without some operand.
fn choice_around(pieces: &[&Piece], index: usize) -> Option<Range<usize>> {
    let is_last = |piece: &&Piece| piece.ends_a_statement() || piece.closes_a_condition;
    let start = pieces[..index].iter().rposition(is_last).map_or(0, |last| last + 1);
    let end =
        pieces[index..].iter().position(is_last).map_or(pieces.len(), |last| index + last + 1);
    let own = &pieces[start..end];
    let is_a_choice = own.iter().any(chooses) && !own.iter().any(|it| it.is_of_an_assertion());
    is_a_choice.then_some(start..end)
}

fn chooses(piece: &&Piece) -> bool {
    let tokens = Vec::from_iter(piece.tokens());
    tokens.iter().any(|it| matches!(it, Punct('?') | Word("and" | "or")))
        || tokens.windows(2).any(|pair| pair == [Punct('&'); 2] || pair == [Punct('|'); 2])
}

#[test]
fn a_choice_is_a_whole_statement_or_condition_that_may_skip_an_operand() {
    let texts = ["if (a ||", "b)", "c = a & b | '?';", "d = e", "? 1 :", "2;", "return f and g;"];
    let pieces = crate::fakes::pieces(&texts);
    let choices = [1, 2, 3, 5, 6].map(|index| choice_around(&Vec::from_iter(&pieces), index));
    assert_eq!(choices, [Some(0..2), None, Some(3..6), Some(3..6), Some(6..7)]);
}

#[test]
fn a_condition_leads_into_what_it_guards_or_past_that() {
    let texts = ["if (a &&", "b)", "{", "c;", "}", "else d;", "while (e)", "f;", "g;"];
    let pieces = crate::fakes::pieces(&texts);
    let ways = [0, 1, 3, 6, 8].map(|index| ways_from(&Vec::from_iter(&pieces), index));
    assert_eq!(ways, [vec![2, 5], vec![2, 5], vec![], vec![7, 8], vec![]]);
}
