//! Whether one output holds what it should.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ose_c::{Basis, Value};
use ose_input::files;
use ose_layout::claims::Claim;
use ose_validate::image::Image;
use ose_validate::{Finding, Report, Rule};

use super::LayoutChoice;
use crate::limits::MAX_INPUT_LEN;
use crate::literal::{Contents, Format, Literal, Provenance, read};

/// One of a fixture's files, as it is on disk.
pub(super) struct OutputFile {
    pub path: PathBuf,
    pub format: Format,
    /// `None` if it does not exist.
    file: Option<Vec<u8>>,
    /// Or why it is not one of our literals. Most files are as we would write them, and never need reading.
    contents: OnceCell<Result<Contents>>,
    c_flags: Vec<OsString>,
}

impl OutputFile {
    pub fn read(path: PathBuf, c_flags: &[OsString]) -> Result<Self> {
        let (format, in_file) = (Format::of(&path).unwrap_or(Format::Bin), || {
            format!("cannot read {}", path.display())
        });
        let file = path
            .try_exists()
            .with_context(in_file)?
            .then(|| files::read(&path, MAX_INPUT_LEN))
            .transpose()?;
        let text = file
            .as_ref()
            .filter(|_| format != Format::Bin)
            .and_then(|bytes| files::decode(bytes).ok());
        text.as_deref()
            .and_then(Provenance::of)
            .map(Provenance::ensure_known)
            .transpose()
            .with_context(in_file)?;
        Ok(Self { path, format, file, contents: OnceCell::new(), c_flags: c_flags.into() })
    }

    /// Whether the file is just what we would write, but for a text's line ends and byte order mark.
    pub fn is_exactly(&self, wanted: &Literal<'_>) -> bool {
        match (&self.file, self.format) {
            (None, _) => false,
            (Some(bytes), Format::Bin) => bytes == wanted.bytes,
            (Some(bytes), _) => utf8(bytes).is_ok_and(|text| {
                text.replace("\r\n", "\n").as_bytes() == wanted.render(self.format)
            }),
        }
    }

    fn contents(&self) -> Option<&Result<Contents>> {
        let bytes = self.file.as_ref()?;
        Some(self.contents.get_or_init(|| match self.format {
            Format::Bin => Ok(Contents { bytes: bytes.clone(), ..Contents::default() }),
            Format::C => read::c::read(&self.path, utf8(bytes)?, &self.c_flags),
            Format::Rust => read::rust::read(utf8(bytes)?),
        }))
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        Some(&self.contents()?.as_ref().ok()?.bytes)
    }

    /// Adds a finding unless this output holds `wanted`. With none, the fixture has to be captured.
    pub fn judge(
        &self,
        name: &str,
        wanted: Option<&Literal<'_>>,
        choice: &LayoutChoice,
        report: &mut Report,
    ) -> Result<()> {
        let stale = |why: String| format!("{name} is stale: {why}");
        let why = match (self.contents(), wanted) {
            (None, _) => {
                report.add(Rule::FixtureMissing, |finding| {
                    finding.says(format!("this output of {name} does not exist"))
                });
                None
            }
            (Some(Err(why)), _) => Some(self.not_ours(why, choice)?),
            (Some(Ok(_)), None) => {
                Some("its outputs disagree with the headers, the manifest or each other".into())
            }
            (Some(Ok(stored)), Some(wanted)) => {
                match Staleness::between(stored, wanted, self.format) {
                    Some(change) => {
                        report.add(Rule::FixtureStale, |finding| change.describe(finding, stale));
                        None
                    }
                    None if self.format == Format::C => {
                        let refusal =
                            read::c::ensure_it_compiles(&self.path, stored, &choice.compiler()?)
                                .err();
                        refusal.map(|why| self.not_ours(&why, choice)).transpose()?
                    }
                    None => None,
                }
            }
        };
        why.into_iter()
            .for_each(|why| report.add(Rule::FixtureStale, |finding| finding.says(stale(why))));
        Ok(())
    }

    fn not_ours(&self, why: &anyhow::Error, choice: &LayoutChoice) -> Result<String> {
        // A compiler that compiles nothing is no fault of the literal's.
        if self.format == Format::C {
            choice.compiler()?.compile("typedef int nothing;\n", "a literal")?;
        }
        Ok(format!("this is not a literal as ose-verify writes one ({why:#})"))
    }
}

/// Compilers take no other encoding, whatever mark it has.
fn utf8(bytes: &[u8]) -> Result<&str> {
    Ok(str::from_utf8(bytes).ok().context("it is not UTF-8 text")?.trim_start_matches('\u{feff}'))
}

struct Staleness {
    why: String,
    offset: Option<usize>,
    path: String,
    expected: String,
    found: String,
}

impl Staleness {
    /// A macro that changed is the cause of all else, so it is named first; an offset is only an effect.
    fn between(stored: &Contents, wanted: &Literal<'_>, format: Format) -> Option<Self> {
        let constants = wanted.expected_constants(format);
        let constant = |name: &String| {
            let (expected, found) = (constants.get(name), stored.constants.get(name));
            (expected != found).then(|| Self::of_constant(name, expected, found))
        };
        let symbol = wanted.symbol(format);
        let renamed = stored.symbol.clone().filter(|found| *found != symbol).map(|found| Self {
            why: format!("its array is named {found}, not {symbol}"),
            offset: None,
            path: String::new(),
            expected: symbol,
            found,
        });
        renamed
            .or_else(|| (format == Format::C).then(|| Self::of_guard(stored, &wanted.claims()))?)
            .or_else(|| Self::of_bytes(&stored.bytes, wanted))
            .or_else(|| constants.keys().chain(stored.constants.keys()).find_map(constant))
    }

    /// A guard must test each macro, and all that it demands must be so.
    fn of_guard(stored: &Contents, claims: &[Claim]) -> Option<Self> {
        let is_met = |claim: &&Claim| match stored.guard.get(claim.name.as_str()) {
            None | Some(Value::Undefined) if claim.basis != Basis::Macro => true,
            demanded => claim.basis != Basis::Unknown && demanded == Some(&claim.value),
        };
        let unmet = claims.iter().find(|claim| !is_met(claim)).map(|claim| claim.name.as_str());
        let claim_on = |name: &str| claims.iter().find(|claim| claim.name.as_str() == name);
        let name = unmet.or_else(|| {
            stored.guard.keys().map(String::as_str).find(|name| claim_on(name).is_none())
        })?;
        let expected =
            claim_on(name).filter(|claim| claim.basis != Basis::Unknown).map(|claim| &claim.value);
        Some(Self::of_constant(name, expected, stored.guard.get(name)))
    }

    fn of_constant(name: &str, expected: Option<&Value>, found: Option<&Value>) -> Self {
        let text = |value: Option<&Value>| value.map_or("absent".into(), Value::to_string);
        let (expected, found) = (text(expected), text(found));
        Self {
            why: format!("{name} is {found} here, and should be {expected}"),
            offset: None,
            path: name.into(),
            expected,
            found,
        }
    }

    fn of_bytes(stored: &[u8], wanted: &Literal<'_>) -> Option<Self> {
        let (image, layout) = wanted.image.filter(|_| stored != wanted.bytes)?;
        if stored.len() != wanted.bytes.len() {
            let (expected, found) = (wanted.bytes.len().to_string(), stored.len().to_string());
            let why = format!("it has {found} bytes, and should have {expected}");
            return Some(Self { why, offset: None, path: String::new(), expected, found });
        }
        let difference = image.diff(&Image::read(stored, layout, None))?;
        let (expected, found) = (difference.expected(), difference.found());
        let why = format!("it has {found} where it should have {expected}");
        Some(Self {
            why,
            offset: Some(difference.offset()),
            path: difference.path().into(),
            expected,
            found,
        })
    }

    fn describe(self, finding: Finding, sentence: impl Fn(String) -> String) -> Finding {
        finding
            .says(sentence(self.why))
            .values(self.expected, self.found)
            .at(self.offset, self.path)
    }
}
