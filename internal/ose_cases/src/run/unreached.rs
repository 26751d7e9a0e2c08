//! The library's functions that no case has entered.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use ose_c::ObjectFile;
use ose_c::debug::demangled;

use super::Build;

/// How the names of the constructors start that sanitizers, coverage and C++ add.
const COMPILERS_OWN: [&str; 3] = ["__", "_sub_", "_GLOBAL__"];

impl Build {
    /// For each source, in order, its functions and whether a case has entered each so far. A
    /// function counts by its name, since one from a header is compiled into many sources.
    pub(super) fn entered_functions(&self) -> Result<Vec<BTreeMap<String, bool>>> {
        ensure!(
            !self.blocks.is_empty(),
            "the C compiler cannot instrument the library, so `--unreached` has nothing to go by"
        );
        let ran = self.pool.coverage();
        let mut entered = HashMap::<&str, bool>::new();
        for block in &self.blocks {
            *entered.entry(&block.function).or_default() |= ran.contains(&block.address);
        }
        let of_object = |path: &PathBuf| {
            let object = ObjectFile::read(path)?;
            let mut functions = BTreeMap::new();
            for (symbol, _) in object.functions()? {
                let name = demangled(symbol);
                let is_users = !COMPILERS_OWN.iter().any(|start| name.starts_with(start));
                if is_users && let Some(&is_entered) = entered.get(&*name) {
                    functions.insert(name, is_entered);
                }
            }
            Ok(functions)
        };
        self.built.objects.iter().map(of_object).collect()
    }
}
