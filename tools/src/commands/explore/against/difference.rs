//! One difference, for a person and for a program.

use std::fmt::{self, Display, Formatter};

use ose_cases::Case;
use ose_engine::screening::Behaviour;
use ose_engine::{Failure, Harm, Site, StackFrame};
use ose_explore::{Change, ChangeOfBehaviour, ChangedLine, Observation};
use serde::{Serialize, Serializer};

use crate::commands::explore::causes::{some_of, write_output};
use crate::report::json::Streamed;
use crate::report::{CYAN, GREEN, Printable, RED, YELLOW};

/// How many changed functions a difference names.
const NAMED: usize = 4;

/// The alternate form has colours.
pub(super) struct DifferenceText<'a>(pub &'a ChangeOfBehaviour);

#[derive(Serialize)]
struct DifferenceJson<'a> {
    kind: Change,
    expected: bool,
    functions: &'a [String],
    profile: &'a str,
    changed: &'a [ChangedLine],
    site: Option<&'a StackFrame>,
    case: Streamed<&'a Case>,
    old: String,
    new: String,
}

impl DifferenceText<'_> {
    /// A line for each part of the old result that differs.
    pub fn was(&self) -> String {
        let ChangeOfBehaviour { old, new, .. } = self.0;
        old.as_ref().map_or("it is not there".into(), |old| in_words(old, Some(new)))
    }

    pub fn now(&self) -> String {
        in_words(&self.0.new, self.0.old.as_ref())
    }

    pub fn site(&self) -> Option<&Site> {
        self.0.new.failure.as_ref()?.site()
    }

    fn id_and_words(&self) -> (&'static str, &'static str) {
        let throws = self.0.new.failure.as_ref().map(Failure::harm) == Some(Harm::Throws);
        match self.0.kind {
            Change::NowFails => ("now-fails", "now does harm"),
            Change::Result => ("result", "gives another result"),
            Change::NowAborts => ("now-aborts", if throws { "now throws" } else { "now aborts" }),
            Change::NowAccepts => ("now-accepts", "now accepts an input"),
            Change::Mended => ("mended", "no longer does harm"),
        }
    }

    pub fn title(&self) -> String {
        let (_, words) = self.id_and_words();
        format!("{} {words} ({})", self.0.targets[0], self.0.profile)
    }
}

impl Serialize for DifferenceText<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ChangeOfBehaviour { kind, is_expected, targets, profile, lines, case, .. } = self.0;
        let json = DifferenceJson {
            kind: *kind,
            expected: *is_expected,
            functions: targets,
            profile,
            changed: lines,
            site: self.site().map(Site::frame),
            case: Streamed(case),
            old: self.was(),
            new: self.now(),
        };
        json.serialize(serializer)
    }
}

impl Display for DifferenceText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let ChangeOfBehaviour { kind, is_expected, targets, lines, case, new, .. } = self.0;
        let (id, _) = self.id_and_words();
        let expected = if *is_expected { ", as expected" } else { "" };
        let (style, word) = if self.0.fails() { (RED, "error") } else { (YELLOW, "note") };
        let [style, arrow, green] = [style, CYAN, GREEN]
            .map(|style| if f.alternate() { style } else { anstyle::Style::new() });
        writeln!(f, "{style}{word}[{id}]{style:#}: {}{expected}", Printable(&self.title()))?;
        for place in places(lines).take(NAMED) {
            writeln!(f, "  {arrow}-->{arrow:#} {place} has changed")?;
        }
        if targets.len() > 1 {
            writeln!(f, "  = also in {}", some_of(&targets[1..]))?;
        }
        write!(f, "{}", Printable(&case.in_short()))?;
        for (style, when, text) in [(green, "was", self.was()), (style, "now", self.now())] {
            for line in text.lines() {
                writeln!(f, "  {style}{when}:{style:#} {}", Printable(line))?;
            }
        }
        if let (Change::NowFails, Some(site)) = (kind, self.site()) {
            site.fmt(f)?;
        }
        new.failure.iter().try_for_each(|failure| write_output(f, failure))
    }
}

/// What `own` did, leaving out all that `other` did too.
fn in_words(own: &Observation, other: Option<&Observation>) -> String {
    let theirs = other.map_or(&[][..], |other| &other.result);
    let is_plain = |text: &String| ["0", "nothing", "bundle {}", "b\"\""].contains(&text.as_str());
    let parts = own
        .result
        .iter()
        .filter(|part| !theirs.contains(part))
        .map(|part| (&part.name, part.content.to_string()));
    let lines: Vec<_> = parts
        .filter(|(_, text)| !theirs.is_empty() || !is_plain(text))
        .map(|(name, text)| format!("{name} = {text}"))
        .collect();
    match (own.behaviour, &own.failure) {
        (Behaviour::Aborted, _) => "it aborts".into(),
        (_, Some(failure)) => failure.summary(),
        _ if lines.is_empty() => "it returns".into(),
        _ => lines.join("\n"),
    }
}

/// `file:3, 4, 9 in function` for each function.
pub(super) fn places(lines: &[ChangedLine]) -> impl Iterator<Item = String> {
    lines.chunk_by(|one, next| (&one.file, &one.function) == (&next.file, &next.function)).map(
        |lines| {
            let runs = lines.chunk_by(|one, next| one.line + 1 == next.line).map(|run| match run {
                [first, .., last] => format!("{}-{}", first.line, last.line),
                _ => run[0].line.to_string(),
            });
            Printable(&format!(
                "{}:{} in {}",
                lines[0].file,
                Vec::from_iter(runs).join(", "),
                lines[0].function
            ))
            .to_string()
        },
    )
}
