//! One build of a profile with the cases, loaded.

use std::collections::HashMap;

use anyhow::Result;
use ose_c::debug::Block;

use crate::build::{BLOCK_CALLBACK, Built, Glue, Library, Profile, Tracing};
use crate::worker::{Pool, PoolSettings};

pub struct Build {
    pub built: Built,
    pub pool: Pool,
    pub has_address_sanitizer: bool,
    /// There are none unless its code calls the tracer.
    pub blocks: Vec<Block>,
    /// The addresses of the functions that have each name.
    pub addresses: HashMap<String, Vec<u64>>,
}

impl Build {
    pub fn new(
        library: &Library<'_>,
        profile: &Profile,
        glue: &Glue<'_>,
        settings: PoolSettings<'_>,
    ) -> Result<Self> {
        let built = library.build(profile, glue)?;
        let blocks = if built.is_guided { built.file.blocks(BLOCK_CALLBACK)? } else { Vec::new() };
        let mut addresses = HashMap::<_, Vec<_>>::new();
        for (name, address) in
            built.file.functions()?.into_iter().filter(|_| glue.instrumentation.is_watched)
        {
            addresses.entry(ose_c::debug::demangled(name)).or_default().push(address);
        }
        let keeps_values = glue.instrumentation.tracing == Some(Tracing::Comparison);
        let pool = Pool::start(
            &built,
            PoolSettings {
                blocks: blocks.iter().map(|block| (block.address, 0)).collect(),
                keeps_values,
                ..settings
            },
        )?;
        Ok(Self {
            has_address_sanitizer: built.has_address_sanitizer(),
            built,
            pool,
            blocks,
            addresses,
        })
    }
}
