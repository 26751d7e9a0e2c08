//! What a call did, as far as two builds are compared by it.

use std::fmt::{self, Display, Formatter};

use ose_engine::isolation::Run;
use ose_engine::screening::{Conduct, contexts, digest};
use ose_engine::{Area, Ending, Failure, Harm, Place, Subject};
use ose_validate::image::Image;
use ose_validate::show;

/// The same in full.
#[derive(Clone, Debug)]
pub struct Behaviour {
    /// In short.
    pub conduct: Conduct,
    /// What went wrong, unless it returned with no leak.
    pub failure: Option<Failure>,
    /// What it left, each with a name, if it returned.
    pub parts: Vec<(String, Content)>,
}

/// A part of what a call left.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// That of a context, or any other memory.
    Bytes(Vec<u8>),
    /// A value, in words.
    Text(String),
}

impl Behaviour {
    /// One that is compared with nothing.
    pub fn unfit() -> Self {
        Self { conduct: Conduct::Unfit, failure: None, parts: Vec::new() }
    }

    /// Of the `runs` of one input, which came to `failure`. `value` gives that of a run's call.
    pub fn of(
        subject: &Subject,
        runs: &[Run],
        failure: Option<&Failure>,
        ignored: &[String],
        value: impl Fn(&Run, usize) -> String,
    ) -> Self {
        // What a case lets change is an expectation, and may be out of date. A leak spoils no result.
        let harm = failure
            .and_then(Failure::damage)
            .map(|damage| damage.symptoms.harm)
            .filter(|&harm| !matches!(harm, Harm::TouchesMore | Harm::Leaks));
        if let (Ending::Threw(exception), None | Some(Harm::Throws)) = (&runs[0].ending, harm) {
            return Self {
                conduct: Conduct::Throws(digest([exception].iter())),
                failure: failure.cloned(),
                parts: Vec::new(),
            };
        }
        if let Some(harm) = harm.or(runs[0].has_aborted().then_some(Harm::Aborts)) {
            return Self {
                conduct: Conduct::of_harm(harm),
                failure: failure.cloned(),
                parts: Vec::new(),
            };
        }
        let mut all = runs.iter().map(|run| parts(subject, run, ignored, &value));
        let parts = all.next().unwrap_or_default();
        let conduct = match runs[0].leak {
            _ if all.any(|other| other != parts) => Conduct::Wavers,
            Some(_) => Conduct::Leaks(digest(parts.iter())),
            None => Conduct::Returns(digest(parts.iter())),
        };
        Self { conduct, failure: runs[0].leak.map(|leak| leak.problem().into()), parts }
    }
}

fn parts(
    subject: &Subject,
    run: &Run,
    ignored: &[String],
    value: impl Fn(&Run, usize) -> String,
) -> Vec<(String, Content)> {
    let mut parts = Vec::new();
    for (index, call) in run.calls.iter().enumerate() {
        let after =
            if run.calls.len() > 1 { format!(" after call {}", index + 1) } else { String::new() };
        let mut add = |name: &dyn Display, content| parts.push((format!("{name}{after}"), content));
        add(&"value", Content::Text(value(run, index)));
        for (area, bytes) in call.after.areas() {
            match (area, subject.layout()) {
                (Area::Image, Some(layout)) => {
                    for (context, bundle, status) in
                        contexts(&Image::read(bytes, layout, None), ignored)
                    {
                        let (place, status) =
                            (Place::of(context), Content::Text(status.to_string()));
                        add(&place, Content::Bytes(bundle.into()));
                        if place == Place::WorkingBundle {
                            add(&"status", status)
                        } else {
                            add(&format_args!("{place} status"), status)
                        }
                    }
                }
                (Area::Variable(index), _) => {
                    add(&subject.variable_names[index], Content::Bytes(bytes.into()))
                }
                _ => add(&area, Content::Bytes(bytes.into())),
            }
        }
    }
    parts
}

/// On one line.
impl Display for Content {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bytes(bytes) if bytes.starts_with(b"#bundle\0") => {
                let notation = show(bytes).to_string();
                let lines: Vec<_> = notation.lines().map(str::trim).collect();
                let is_last =
                    |index: usize| lines.get(index + 1).is_some_and(|next| next.starts_with('}'));
                let pieces = lines.iter().enumerate().map(|(index, line)| {
                    if is_last(index) { line.trim_end_matches(',') } else { line }
                });
                f.write_str(&Vec::from_iter(pieces).join(" "))
            }
            Self::Bytes(bytes) => {
                // Most of a buffer is often as it was given.
                let same =
                    bytes.iter().rev().take_while(|&byte| Some(byte) == bytes.last()).count();
                let (shown, rest) = bytes.split_at(bytes.len() - if same > 8 { same } else { 0 });
                write!(f, "b\"{}\"", shown.escape_ascii())?;
                rest.first()
                    .map_or(Ok(()), |byte| write!(f, " and {} times {byte:02x}", rest.len()))
            }
            Self::Text(text) => f.write_str(text),
        }
    }
}
