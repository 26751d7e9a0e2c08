//! Generated literals that the manifest no longer lists, and that nothing would keep up to date.

use std::collections::{BTreeSet, HashSet};
use std::fs;

use ose_input::files;
use ose_validate::{Report, Rule};

use super::{Project, pins};
use crate::literal::{Format, Provenance};
use crate::paths;
use crate::paths::{folder_of, identity};
use crate::report::Findings;

impl Project {
    pub(super) fn find_orphans(&self, findings: &mut Findings) {
        let fixtures = &self.manifest.fixtures;
        let outputs: Vec<_> = fixtures
            .iter()
            .flat_map(|fixture| &fixture.outputs)
            .map(|path| self.resolve(path.get_ref()))
            .collect();
        let pinned = fixtures
            .iter()
            .filter_map(|fixture| Some(self.resolve(fixture.pinned.as_ref()?.get_ref())));
        let mut seen: HashSet<_> = outputs
            .iter()
            .map(|path| identity(path))
            .chain(pinned.map(|path| pins::file_of(&path)))
            .collect();

        // Another `regen` may give an output a new identity meanwhile, so its name counts too.
        let names: HashSet<_> = outputs.iter().flat_map(|path| paths::resolve(path)).collect();
        let folders: BTreeSet<_> = outputs.iter().map(|path| folder_of(path)).collect();
        // A folder that cannot be listed has been reported through its outputs.
        let neighbours = folders
            .into_iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        for path in neighbours.collect::<BTreeSet<_>>() {
            let is_text = matches!(Format::of(&path), Some(Format::C | Format::Rust));
            if is_text
                && !paths::resolve(&path).is_ok_and(|name| names.contains(&name))
                && seen.insert(identity(&path))
                && Provenance::of_file(&path).is_some_and(|mark| mark.is_fixture)
            {
                let mut report = Report::default();
                report.add(Rule::FixtureOrphaned, |finding| {
                    finding.says(
                        "this literal was generated, but the manifest does not list it, so \
                         nothing keeps it up to date",
                    )
                });
                findings.add_with_remedy(
                    files::label(&path),
                    report,
                    "delete the orphan, or list it in a fixture's `outputs`",
                );
            }
        }
    }
}
