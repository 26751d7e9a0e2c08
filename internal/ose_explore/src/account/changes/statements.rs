//! The blocks of a build in which each piece of a definition runs.

use std::collections::HashMap;

use ose_c::Token;
use ose_c::debug::{Block, Position, SourceLine};
use ose_c::source::Piece;

use crate::account::entry::StatementBlock;

/// Those of one build, by the lines that they have code of.
pub(super) struct BlockIndex<'b>(HashMap<&'b SourceLine, Vec<PlacedBlock<'b>>>);

#[derive(Clone, Copy)]
struct PlacedBlock<'b> {
    block: &'b Block,
    /// Which function of the build it is in. Several may be copies of one definition.
    function: usize,
    /// Among the blocks of that function.
    index: usize,
}

impl<'b> BlockIndex<'b> {
    pub fn new(blocks: &'b [Block]) -> Self {
        let mut by_line = HashMap::<_, Vec<PlacedBlock<'_>>>::new();
        let functions = blocks.chunk_by(|one, next| one.function == next.function);
        for (function, own) in functions.enumerate() {
            for (index, block) in own.iter().enumerate() {
                for line in block.lines() {
                    let known = by_line.entry(line).or_default();
                    if known.last().is_none_or(|last| last.block.address != block.address) {
                        known.push(PlacedBlock { block, function, index });
                    }
                }
            }
        }
        Self(by_line)
    }

    /// Those of `pieces[index]`. One with no code of its own, such as a label, takes effect in the
    /// next that has some. The end of a statement or of a block goes with what comes before it.
    pub fn nearest(&self, pieces: &[&Piece], index: usize) -> Vec<StatementBlock> {
        // Each call that returns gets to the end, whose code GCC may put after the clean-up's.
        if index > 0 && index + 1 == pieces.len() && pieces[index].text == "}" {
            let start = self.nearest(pieces, 0).into_iter();
            return start.map(|it| StatementBlock { follows_a_call: true, ..it }).collect();
        }
        let is_an_end = pieces[index].text == "}" || index > 0 && is_continued(pieces[index - 1]);
        let earlier = || (0..index).rev();
        let later = || index + 1..pieces.len();
        let others = match is_an_end {
            true => Vec::from_iter(earlier().chain(later())),
            false => Vec::from_iter(later().chain(earlier())),
        };
        let mut found = [index].into_iter().chain(others).map(|index| self.of(pieces, index));
        found.find(|blocks| !blocks.is_empty()).unwrap_or_default()
    }

    /// Each block of a `choice`, with its like in each copy of the function. They are the first
    /// that stand together: those further on only clean up after an exception.
    pub fn ways_through(&self, choice: &[&Piece]) -> Vec<Vec<StatementBlock>> {
        let mut all = Vec::from_iter(choice.iter().flat_map(|it| self.holding(it)).map(|it| it.0));
        all.retain(|it| !it.block.is_a_landing_pad);
        all.sort_by_key(|it| (it.function, it.index));
        all.dedup_by_key(|it| (it.function, it.index));
        let copies = all.chunk_by(|one, next| one.function == next.function);
        let copies = Vec::from_iter(copies.filter_map(|copy| {
            copy.chunk_by(|one, next| one.index + 1 == next.index).find(|run| run.len() > 1)
        }));
        let way = |nth: usize| {
            let addresses = copies.iter().map(|copy| copy[nth].block.address);
            addresses.map(|address| StatementBlock { address, follows_a_call: false }).collect()
        };
        (0..copies.iter().map(|copy| copy.len()).min().unwrap_or(0)).map(way).collect()
    }

    fn of(&self, pieces: &[&Piece], index: usize) -> Vec<StatementBlock> {
        let calls =
            |position| pieces.iter().any(|other| holds(other, position) && has_a_call(other));
        let of_block = |(PlacedBlock { block, .. }, earlier): (_, &'b [Position])| StatementBlock {
            address: block.address,
            follows_a_call: earlier.iter().any(calls),
        };
        self.holding(pieces[index]).into_iter().map(of_block).collect()
    }

    /// Each block with code of `piece`, and what comes before that code in it.
    fn holding(&self, piece: &Piece) -> Vec<(PlacedBlock<'b>, &'b [Position])> {
        let blocks = self.0.get(&piece.line).map_or(&[][..], Vec::as_slice);
        // Clang gives a function's prologue no column. That does not make it a part of each statement.
        let mut positions = blocks.iter().flat_map(|it| &it.block.positions);
        let has_columns = positions.any(|it| it.line == piece.line && it.column != 0);
        let is_own = |it: &Position| holds(piece, it) && (it.column != 0 || !has_columns);
        let with_earlier = |&it: &PlacedBlock<'b>| {
            Some((it, &it.block.positions[..it.block.positions.iter().position(is_own)?]))
        };
        blocks.iter().filter_map(with_earlier).collect()
    }
}

fn holds(piece: &Piece, Position { line, column }: &Position) -> bool {
    (*column == 0 || piece.columns.contains(column)) && piece.line == *line
}

/// Whether its statement goes on in the next piece, and has more than a condition or a label.
fn is_continued(piece: &Piece) -> bool {
    let is_a_head = piece.closes_a_condition
        || matches!(piece.tokens().last(), Some(Token::Word("else" | "do")));
    !(is_a_head || piece.ends_a_statement() || piece.text.ends_with(':'))
}

/// In C++ an operator may be one too, so only the head of a function is known to have none.
fn has_a_call(piece: &Piece) -> bool {
    !piece.text.ends_with('{') && piece.text.contains(['(', '<', '>', '['])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fakes::{block, line, pieces};

    fn nearest(texts: &[&str], blocks: &[Block], index: usize) -> Vec<(u64, bool)> {
        let pieces = pieces(texts);
        let found = BlockIndex::new(blocks).nearest(&Vec::from_iter(&pieces), index);
        found.iter().map(|it| (it.address, it.follows_a_call)).collect()
    }

    #[test]
    fn a_piece_with_no_code_goes_with_its_statement_or_with_the_next() {
        let texts = ["a = 1 +", "2;", "case 3:", "b++;", "}", "c++;"];
        let blocks = [block(10, "f", &[1]), block(40, "f", &[4]), block(60, "f", &[6])];
        let addresses = [1, 2, 4].map(|index| nearest(&texts, &blocks, index)[0].0);
        assert_eq!(addresses, [10, 40, 40]);
    }

    #[test]
    fn the_ways_through_a_choice_are_in_any_copy_and_are_not_its_clean_up() {
        let lines = [1, 2, 1, 1, 1, 1, 1];
        let copy =
            |name, start| (start..).zip(lines).map(move |(at, line)| block(at, name, &[line]));
        let mut blocks = Vec::from_iter(copy("f<int>", 10).chain(copy("f<char>", 20)));
        blocks.iter_mut().for_each(|it| it.is_a_landing_pad = it.address % 10 == 4);
        let ways = BlockIndex::new(&blocks).ways_through(&[&pieces(&["while (a && b)"])[0]]);
        let addresses = ways.iter().map(|way| Vec::from_iter(way.iter().map(|it| it.address)));
        assert_eq!(Vec::from_iter(addresses), [[12, 22], [13, 23]]);
    }

    #[test]
    fn the_end_of_a_function_has_run_if_a_call_has_returned() {
        let blocks = [block(10, "f", &[1, 2]), block(30, "f", &[3])];
        assert_eq!(nearest(&["void f() {", "g();", "}"], &blocks, 2), [(10, true)]);
    }

    #[test]
    fn an_exception_may_keep_a_block_from_what_follows_a_call() {
        let blocks = [block(10, "f", &[1, 2, 3])];
        let follows =
            [0, 1, 2].map(|index| nearest(&["a = 1;", "check(a);", "a++;"], &blocks, index)[0].1);
        assert_eq!(follows, [false, false, true]);
    }

    #[test]
    fn a_statement_that_shares_its_line_has_only_its_own_blocks() {
        let at = |address, column| Block {
            address,
            function: "f".into(),
            positions: vec![Position { line: line(1), column }],
            is_a_landing_pad: false,
        };
        assert_eq!(nearest(&["if (a)"], &[at(10, 4), at(20, 12)], 0), [(10, false)]);
        assert_eq!(nearest(&["return;"], &[at(10, 0), at(20, 4)], 0), [(20, false)]);
    }
}
