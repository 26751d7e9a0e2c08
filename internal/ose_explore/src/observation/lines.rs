//! Which lines of a build have run.

use std::collections::HashSet;

use ose_c::debug::Block;
use ose_cases::run::Build;
use ose_cases::worker::Pool;

/// That of one profile, after all its inputs.
pub(crate) struct LineCoverage<'a> {
    pub blocks: &'a [Block],
    /// The addresses of those that have run.
    pub ran: HashSet<u64>,
}

impl<'a> LineCoverage<'a> {
    /// `pool` holds `build`.
    pub fn of(build: &'a Build, pool: &Pool) -> Self {
        Self { blocks: &build.blocks, ran: pool.coverage() }
    }

    pub fn blocks_run(&self) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(|block| self.ran.contains(&block.address))
    }

    /// The share of the lines of `function` that have run. `None` if it is not known to have any.
    pub fn share_of(&self, function: &str) -> Option<f64> {
        let count = |blocks: &mut dyn Iterator<Item = &Block>| {
            let own = blocks.filter(|block| block.function == function);
            HashSet::<_>::from_iter(own.flat_map(Block::lines)).len()
        };
        let all = count(&mut self.blocks.iter());
        (all > 0).then(|| count(&mut self.blocks_run()) as f64 / all as f64)
    }
}
