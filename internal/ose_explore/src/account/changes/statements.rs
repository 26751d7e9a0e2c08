//! The blocks of a build in which each piece of a definition runs.

use std::collections::HashMap;

use ose_c::Token;
use ose_c::debug::{Block, Position, SourceLine};
use ose_c::source::Piece;

use crate::account::entry::StatementBlock;

/// Those of one build, by the lines that they have code of.
pub(super) struct BlockIndex<'b>(HashMap<&'b SourceLine, Vec<&'b Block>>);

impl<'b> BlockIndex<'b> {
    pub fn new(blocks: &'b [Block]) -> Self {
        let mut index = HashMap::<_, Vec<&Block>>::new();
        for block in blocks {
            for line in block.lines() {
                let known = index.entry(line).or_default();
                if known.last().is_none_or(|last| last.address != block.address) {
                    known.push(block);
                }
            }
        }
        Self(index)
    }

    /// Those of `pieces[index]`. One with no code of its own, such as a label, takes effect in the
    /// next that has some. The end of a statement or of a block goes with what comes before it.
    pub fn nearest(&self, pieces: &[&Piece], index: usize) -> Vec<StatementBlock> {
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

    pub fn of(&self, pieces: &[&Piece], index: usize) -> Vec<StatementBlock> {
        let piece = pieces[index];
        let blocks = self.0.get(&piece.line).map_or(&[][..], Vec::as_slice);
        // Clang gives a function's prologue no column. That does not make it a part of each statement.
        let mut positions = blocks.iter().flat_map(|block| &block.positions);
        let has_columns = positions.any(|it| it.line == piece.line && it.column != 0);
        let is_own = |it: &Position| holds(piece, it) && (it.column != 0 || !has_columns);
        let of_block = |block: &&Block| {
            let first = block.positions.iter().position(is_own)?;
            let calls =
                |position| pieces.iter().any(|other| holds(other, position) && has_a_call(other));
            let follows_a_call = block.positions[..first].iter().any(calls);
            Some(StatementBlock { address: block.address, follows_a_call })
        };
        blocks.iter().filter_map(of_block).collect()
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
        };
        assert_eq!(nearest(&["if (a)"], &[at(10, 4), at(20, 12)], 0), [(10, false)]);
        assert_eq!(nearest(&["return;"], &[at(10, 0), at(20, 4)], 0), [(20, false)]);
    }
}
