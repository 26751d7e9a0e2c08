//! Holds a project's fixtures against its layout, for `check`, `regen` and `test`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use ose_input::files::label;
use ose_layout::Layout;
use ose_validate::image::Image;
use ose_validate::{Report, Rule};

use super::manifest::FixtureEntry;
use super::origin::still_captured;
use super::staleness::OutputFile;
use super::{LayoutChoice, Project};
use crate::input;
use crate::literal::Literal;
use crate::report::Findings;

pub(crate) struct Audit<'a> {
    pub project: &'a Project,
    pub choice: &'a LayoutChoice,
    pub layout: &'a Layout,
    pub findings: &'a mut Findings,
}

/// Files to write: valid fixtures, and what the library wrote in place of one.
#[derive(Default)]
pub(crate) struct Regeneration {
    pub files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Audit<'_> {
    fn outputs(&self, fixture: &FixtureEntry) -> Result<Vec<OutputFile>> {
        let paths = fixture.outputs.iter().map(|path| self.project.resolve(path.get_ref()));
        paths.map(|path| OutputFile::read(path, &self.choice.c_flags)).collect()
    }

    /// Reports all that is stale, and returns each fixture's image by name.
    pub fn check(&mut self) -> Result<BTreeMap<String, Vec<u8>>> {
        let mut images = BTreeMap::new();
        for fixture in &self.project.manifest.fixtures {
            let outputs = self.outputs(fixture)?;
            let bytes = self.wanted(fixture, &outputs)?;
            if bytes.is_some() || fixture.capture.is_some() {
                self.report_stale(fixture, &outputs, bytes.as_deref())?;
            }
            images.extend(bytes.map(|bytes| (fixture.name().to_string(), bytes)));
        }
        self.project.find_orphans(self.findings);
        Ok(images)
    }

    /// What must be written for the fixtures `named`, or for all. It runs the project's code if a
    /// captured fixture is stale or named.
    pub fn regenerate(&mut self, named: &[String]) -> Result<Regeneration> {
        let mut regeneration = Regeneration::default();
        for fixture in &self.project.manifest.fixtures {
            let is_named = named.iter().any(|name| name == fixture.name().as_str());
            if !is_named && !named.is_empty() {
                continue;
            }
            let outputs = self.outputs(fixture)?;
            let mut bytes = self.wanted(fixture, &outputs)?;
            if fixture.capture.is_some() && (is_named || bytes.is_none()) {
                bytes = self.capture(fixture, &outputs, &mut regeneration)?;
            }
            let Some(bytes) = bytes else { continue };
            let image = self.read(fixture, &bytes);
            let literal = Literal::of_image(fixture.name(), &image, self.layout);
            for output in outputs.into_iter().filter(|output| !output.is_exactly(&literal)) {
                let mut report = Report::default();
                output.judge(fixture.name().as_str(), Some(&literal), self.choice, &mut report)?;
                if !report.is_clean() {
                    regeneration.files.insert(output.path, literal.render(output.format));
                }
            }
        }
        self.project.find_orphans(self.findings);
        Ok(regeneration)
    }

    fn read<'b>(&self, fixture: &FixtureEntry, bytes: &'b [u8]) -> Image<'b> {
        let image = Image::read(bytes, self.layout, Some(fixture.kind.image_kind()));
        Image {
            report: image.report.allow_all(&fixture.allow).allow_all(&self.choice.allowed),
            ..image
        }
    }

    /// The bytes that the outputs should hold. If there are none, it has reported why, or the
    /// fixture has to be captured.
    fn wanted(
        &mut self,
        fixture: &FixtureEntry,
        outputs: &[OutputFile],
    ) -> Result<Option<Vec<u8>>> {
        if fixture.capture.is_some() {
            let len = self.project.generate(fixture, self.layout)?.len();
            return Ok(still_captured(outputs, |bytes| {
                bytes.len() == len && self.read(fixture, bytes).report.is_ok()
            }));
        }
        let name = fixture.name();
        let Some(pinned) = &fixture.pinned else {
            let bytes = self.project.generate(fixture, self.layout)?;
            return Ok(self.if_valid(
                fixture,
                bytes,
                self.project.label(),
                format!("mend the contents of {name}"),
            ));
        };

        let path = self.project.resolve(pinned.get_ref());
        let remedy = format!(
            "{name} is pinned, so `regen` leaves it alone: replace the file with a current image, or drop the fixture"
        );
        if !path.exists() {
            let mut report = Report::default();
            report.add(Rule::FixtureMissing, |finding| {
                finding.says(format!("the pinned file of {name} does not exist"))
            });
            self.findings.add_with_remedy(label(&path), report.allow_all(&fixture.allow), remedy);
            return Ok(None);
        }
        let bytes = input::read(&path, &self.choice.c_flags)?;
        Ok(self.if_valid(fixture, bytes, label(&path), remedy))
    }

    fn if_valid(
        &mut self,
        fixture: &FixtureEntry,
        bytes: Vec<u8>,
        file: String,
        remedy: String,
    ) -> Option<Vec<u8>> {
        let mut report = self.read(fixture, &bytes).report;
        let is_valid = report.is_ok();
        if !is_valid && fixture.pinned.is_some() {
            report.add(Rule::FixtureStale, |finding| {
                finding.says(format!(
                    "{} is stale: it does not match {}",
                    fixture.name(),
                    self.layout.name()
                ))
            });
        }
        self.findings.add_with_remedy(file, report, remedy);
        is_valid.then_some(bytes)
    }

    fn capture(
        &mut self,
        fixture: &FixtureEntry,
        outputs: &[OutputFile],
        regeneration: &mut Regeneration,
    ) -> Result<Option<Vec<u8>>> {
        let (Some(code), Some(first)) = (&fixture.capture, outputs.first()) else {
            return Ok(None);
        };
        let len = self.project.generate(fixture, self.layout)?.len();
        let bytes = self.project.capture(
            self.choice,
            fixture.name().as_str(),
            self.project.code(code),
            len,
        )?;

        let rejected = first.path.with_extension("rejected.bin");
        if !self.read(fixture, &bytes).report.is_ok() {
            regeneration.files.insert(rejected.clone(), bytes.clone());
        }
        let remedy = format!(
            "the library and the layout disagree, so {} was not written; run `ose-verify show --hex {}` to see what the library wrote",
            fixture.name(),
            rejected.display()
        );
        Ok(self.if_valid(fixture, bytes, label(&rejected), remedy))
    }

    fn report_stale(
        &mut self,
        fixture: &FixtureEntry,
        outputs: &[OutputFile],
        wanted: Option<&[u8]>,
    ) -> Result<()> {
        let image = wanted.map(|bytes| self.read(fixture, bytes));
        let literal =
            image.as_ref().map(|image| Literal::of_image(fixture.name(), image, self.layout));
        // The outputs of one fixture go stale together, and their fields need naming only once.
        let mut explained: Vec<_> = wanted.into_iter().collect();
        for output in outputs {
            if literal.as_ref().is_some_and(|literal| output.is_exactly(literal)) {
                continue;
            }
            let unexplained = output.bytes().filter(|bytes| !explained.contains(bytes));
            let mut report =
                unexplained.map(|bytes| self.read(fixture, bytes).report).unwrap_or_default();
            explained.extend(unexplained);
            output.judge(fixture.name().as_str(), literal.as_ref(), self.choice, &mut report)?;
            report.sort();
            self.findings.add_with_remedy(
                label(&output.path),
                report.allow_all(&fixture.allow),
                format!("run `ose-verify regen{}`", self.choice.options),
            );
        }
        Ok(())
    }
}
