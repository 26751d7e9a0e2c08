//! Whether one output holds what it should.

use std::path::PathBuf;

use anyhow::{Context, Result};
use ose_layout::internal::Value;
use ose_validate::internal::Image;
use ose_validate::{Finding, Report, Rule};

use crate::files;
use crate::limits::MAX_INPUT_LEN;
use crate::literal::{self, Format, Held, Literal, Mark};

pub(super) struct Output {
    pub path: PathBuf,
    pub format: Format,
    state: State,
}

enum State {
    Missing,
    /// Edited into something that is not one of our literals.
    Unreadable(String),
    Holds(Held),
}

impl Output {
    pub fn read(path: PathBuf) -> Result<Self> {
        let format = Format::of(&path).unwrap_or(Format::Bin);
        if !path.try_exists().with_context(|| format!("cannot read {}", path.display()))? {
            return Ok(Self { path, format, state: State::Missing });
        }
        let bytes = files::read(&path, MAX_INPUT_LEN)?;
        let held = if format == Format::Bin {
            Ok(Held { bytes, ..Held::default() })
        } else {
            let text = files::decode(&bytes);
            if let Some(mark) = text.as_deref().ok().and_then(Mark::of) {
                mark.ensure_known().with_context(|| format!("cannot read {}", path.display()))?;
            }
            text.and_then(|text| literal::read(&text, format))
        };
        Ok(Self {
            path,
            format,
            state: held.map_or_else(|error| State::Unreadable(format!("{error:#}")), State::Holds),
        })
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        match &self.state {
            State::Holds(held) => Some(&held.bytes),
            State::Missing | State::Unreadable(_) => None,
        }
    }

    /// Adds a finding unless this output holds `wanted`. With none, the fixture has to be captured.
    pub fn judge(&self, name: &str, wanted: Option<&Literal<'_>>, report: &mut Report) {
        let stale = |why: String| format!("{name} is stale: {why}");
        match (&self.state, wanted) {
            (State::Missing, _) => report.add(Rule::FixtureMissing, |finding| {
                finding.says(format!("this output of {name} does not exist"))
            }),
            (State::Unreadable(why), _) => report.add(Rule::FixtureStale, |finding| {
                finding
                    .says(stale(format!("this is not a literal as ose-verify writes one ({why})")))
            }),
            (State::Holds(_), None) => report.add(Rule::FixtureStale, |finding| {
                finding.says(stale(
                    "its outputs disagree with the headers, the manifest or each other".into(),
                ))
            }),
            (State::Holds(held), Some(wanted)) => {
                if let Some(change) = Change::between(held, wanted, self.format) {
                    report.add(Rule::FixtureStale, |finding| change.describe(finding, stale));
                }
            }
        }
    }
}

struct Change {
    why: String,
    offset: Option<usize>,
    path: String,
    expected: String,
    found: String,
}

impl Change {
    /// A macro that changed is the cause of all else, so it is named first; an offset is only an effect.
    fn between(held: &Held, wanted: &Literal<'_>, format: Format) -> Option<Self> {
        let constants = wanted.expected_constants(format);
        let constant = |name: &str| {
            let (expected, found) = (constants.get(name), held.constants.get(name));
            (expected != found).then(|| Self::of_constant(name, expected, found))
        };
        let symbol = wanted.symbol(format);
        let renamed = held.symbol.clone().filter(|found| *found != symbol).map(|found| Self {
            why: format!("its array is named {found}, not {symbol}"),
            offset: None,
            path: String::new(),
            expected: symbol,
            found,
        });
        renamed
            .or_else(|| wanted.guard().iter().find_map(|claim| constant(claim.name.as_str())))
            .or_else(|| Self::of_bytes(&held.bytes, wanted))
            .or_else(|| {
                constants.keys().chain(held.constants.keys()).find_map(|name| constant(name))
            })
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

    fn of_bytes(held: &[u8], wanted: &Literal<'_>) -> Option<Self> {
        let (image, layout) = wanted.image.filter(|_| held != wanted.bytes)?;
        if held.len() != wanted.bytes.len() {
            let (expected, found) = (wanted.bytes.len().to_string(), held.len().to_string());
            let why = format!("it has {found} bytes, and should have {expected}");
            return Some(Self { why, offset: None, path: String::new(), expected, found });
        }
        let difference = image.diff(&Image::read(held, layout, None))?;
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
