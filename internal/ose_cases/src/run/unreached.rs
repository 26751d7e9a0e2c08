//! The library's functions that no case has entered.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use anyhow::Result;
use ose_c::ObjectFile;
use ose_c::debug::demangled;

use super::Runner;

impl Runner<'_> {
    /// For each source, in order, its functions and whether a case has entered each so far. A
    /// function counts by its name, since one from a header is compiled into many sources.
    pub fn entered_functions(&self) -> Result<Vec<BTreeMap<String, bool>>> {
        let Some((build, log)) = self.watched.as_ref().zip(self.entries_log.as_ref()) else {
            return Ok(Vec::new());
        };
        let entered: HashSet<_> =
            fs::read(log)?.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect();
        let is_entered = |name: &str| {
            build.addresses.get(name).into_iter().flatten().any(|address| entered.contains(address))
        };
        // The compiler's own: pieces such as `f.part.0`, and the constructors of sanitizers and coverage.
        let is_users = |name: &&str| {
            !name.contains('.') && !name.starts_with("__") && !name.starts_with("_sub_")
        };
        let of_object = |path| {
            let object = ObjectFile::new(fs::read(path)?);
            let names = object
                .functions()?
                .into_iter()
                .map(|(name, _)| name)
                .filter(is_users)
                .map(demangled);
            Ok(names.map(|name| (name.clone(), is_entered(&name))).collect())
        };
        build.built.objects.iter().map(of_object).collect()
    }
}
