//! Holds the images that the library itself makes against its headers.
//!
//! Fixtures are built from the headers alone. So no case would see a constructor that has drifted.

use anyhow::Result;
use ose_cases::{Capture, Captured, Library, Profile, parallel};
use ose_layout::Layout;
use ose_validate::Rule;
use ose_validate::image::Image;

use super::Project;
use super::manifest::FixtureEntry;
use crate::report::Findings;

const REMEDY: &str = "the library and its headers disagree; mend one of them, or the fixture's `constructor` in the manifest";

impl Project {
    /// Runs the `constructor` of each fixture that has one, in each of `profiles`.
    pub fn check_constructors(
        &self,
        library: &Library<'_>,
        profiles: &[Profile],
        threads: usize,
        findings: &mut Findings,
    ) -> Result<()> {
        let fixtures =
            Vec::from_iter(self.manifest.fixtures.iter().filter(|it| it.constructor.is_some()));
        let with_layouts =
            profiles.iter().filter_map(|profile| Some((profile, profile.layout.as_ref()?)));
        let with_layouts = Vec::from_iter(with_layouts);
        if fixtures.is_empty() {
            return Ok(());
        }
        let construct = |&(profile, layout): &(&Profile, &Layout)| {
            let captures = fixtures.iter().filter_map(|fixture| self.construction(fixture, layout));
            ose_cases::capture(
                library,
                profile,
                "the constructors",
                &captures.collect::<Result<Vec<_>>>()?,
            )
        };
        for ((profile, layout), all) in
            with_layouts.iter().zip(parallel::map(&with_layouts, threads, construct))
        {
            for (fixture, captured) in fixtures.iter().zip(all?) {
                let place = format!("the library's own {} ({})", fixture.name(), profile.name);
                judge(fixture, layout, &captured, place, findings);
            }
            // Another profile would only say the same again.
            if !findings.is_ok() {
                break;
            }
        }
        Ok(())
    }

    fn construction<'f>(
        &self,
        fixture: &'f FixtureEntry,
        layout: &Layout,
    ) -> Option<Result<Capture<'f>>> {
        let (name, code) = (fixture.name().as_str(), self.code(fixture.constructor.as_ref()?));
        Some(self.generate(fixture, layout).map(|image| Capture { name, code, len: image.len() }))
    }
}

/// An image that is only half made is judged too: its first wrong field is often why it was left so.
fn judge(
    fixture: &FixtureEntry,
    layout: &Layout,
    captured: &Captured,
    place: String,
    findings: &mut Findings,
) {
    let mut report = Image::read(&captured.image, layout, Some(fixture.kind.image_kind()))
        .report
        .allow_all(&fixture.allow);
    if let Some(mishap) = &captured.mishap {
        report.add(Rule::CaseFailed, |finding| finding.says(format!("its constructor {mishap}")));
    }
    findings.add_with_remedy(place, report, REMEDY.to_owned());
}
