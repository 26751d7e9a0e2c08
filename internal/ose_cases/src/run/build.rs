//! One build of a profile with the cases, loaded.

use anyhow::Result;
use ose_c::debug::Block;
use ose_engine::isolation::Mark;

use crate::build::{BLOCK_CALLBACK, Built, Glue, Library, Profile, Tracing};
use crate::worker::{LeakSearch, Pool, PoolSettings};

pub struct Build {
    pub built: Built,
    pub pool: Pool,
    pub has_address_sanitizer: bool,
    /// There are none unless its code calls the tracer.
    pub blocks: Vec<Block>,
}

impl Build {
    pub(super) fn new(
        library: &Library<'_>,
        profile: &Profile,
        glue: &Glue<'_>,
        settings: PoolSettings<'_>,
    ) -> Result<Self> {
        let built = library.build(profile, glue)?;
        let has_address_sanitizer = built.has_address_sanitizer();
        LeakSearch::here().ensure_enough(|| has_address_sanitizer && built.allocates())?;
        let blocks = if built.is_guided { built.file.blocks(BLOCK_CALLBACK)? } else { Vec::new() };
        let settings = PoolSettings {
            blocks: blocks.iter().map(|block| (block.address, Mark::NONE)).collect(),
            marks_every_run: glue.instrumentation.tracing == Some(Tracing::Entries),
            ..settings
        };
        let pool = Pool::start(&built, settings)?;
        Ok(Self { has_address_sanitizer, built, pool, blocks })
    }
}
