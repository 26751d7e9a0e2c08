//! What an input's runs tell the source of inputs.

use ose_engine::isolation::{Coverage, Mark, Operands};
use ose_engine::screening::Behaviour;

#[derive(Debug, Default)]
pub(crate) struct Feedback {
    /// In the contract profile.
    pub behaviour: Behaviour,
    /// There it took so many steps that inputs like it would slow the search.
    pub is_slow: bool,
    /// In any profile, it had a feature that no input of its campaign has had.
    pub is_novel: bool,
    /// It ran a block that no other target has run either.
    pub is_first: bool,
    /// The marks of the blocks that it ran.
    pub reached: Vec<Mark>,
    /// What it compared, if it was novel.
    pub operands: Vec<Operands>,
}

impl Feedback {
    /// Adds its coverage in one profile.
    pub fn add(&mut self, coverage: Coverage, is_novel: bool) {
        self.reached.extend(coverage.reached);
        if is_novel {
            self.is_novel = true;
            self.is_first |= coverage.is_first;
            self.operands.extend(coverage.operands);
        }
    }
}
