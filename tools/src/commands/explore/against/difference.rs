//! One difference, for a person and for a program.

use std::fmt::{self, Display, Formatter};

use anstyle::Style;
use ose_cases::Case;
use ose_engine::screening::{Behaviour, PartContent, ResultPart};
use ose_engine::{Site, StackFrame};
use ose_explore::{Change, ChangeOfBehaviour, ChangedLine, FaultAge, Observation};
use serde::{Serialize, Serializer};

use super::parts::{ABSENT, ShownPart};
use crate::commands::explore::causes::{some_of, write_output};
use crate::report::json::Streamed;
use crate::report::{CYAN, Count, GREEN, Printable, RED, YELLOW};

/// How many changed functions a difference names.
const NAMED: usize = 4;
const SHOWN_PARTS: usize = 8;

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
    old_fault: bool,
}

impl DifferenceText<'_> {
    /// A line for each part of the old result that differs, or how the call ended.
    pub fn was(&self) -> String {
        let in_words = |old| self.in_words(old, |part| &part.was);
        self.0.old.as_ref().map_or("it is not there".into(), in_words)
    }

    pub fn now(&self) -> String {
        self.in_words(&self.0.new, |part| &part.now)
    }

    fn in_words(&self, own: &Observation, side: fn(&ShownPart) -> &String) -> String {
        let lines =
            Vec::from_iter(self.parts().iter().map(|it| format!("{} = {}", it.name, side(it))));
        if lines.is_empty() { ending_of(own) } else { lines.join("\n") }
    }

    /// A call's value is also that of the function that it ends in, and is shown once.
    fn parts(&self) -> Vec<ShownPart> {
        let mut parts = Vec::from_iter(self.0.parts.iter().map(ShownPart::of));
        let is_the_value = |it: &&ShownPart| it.name.trim_start_matches('*').starts_with("value");
        let values = Vec::from_iter(
            parts.iter().filter(is_the_value).map(|it| (it.was.clone(), it.now.clone())),
        );
        let is_a_repeat = |it: &ShownPart| {
            it.name.contains("()")
                && !is_the_value(&it)
                && values.iter().any(|(was, now)| *was == it.was && *now == it.now)
        };
        parts.retain(|part| !is_a_repeat(part));
        // A call that throws has no value, and one that returns no exception. That says it all.
        let is_lacking = |it: &ShownPart| it.was == ABSENT || it.now == ABSENT;
        if parts.iter().any(|it| it.name == ResultPart::EXCEPTION && is_lacking(it)) {
            parts.retain(|it| {
                !is_lacking(it) || it.name == ResultPart::EXCEPTION || it.name == "value"
            });
        }
        parts.dedup();
        parts
    }

    fn write_results(&self, f: &mut Formatter<'_>, style: Style, green: Style) -> fmt::Result {
        let parts = self.parts();
        if parts.is_empty() {
            writeln!(f, "  {green}was:{green:#} {}", Printable(&self.was()))?;
            return writeln!(f, "  {style}now:{style:#} {}", Printable(&self.now()));
        }
        for part in parts.iter().take(SHOWN_PARTS) {
            let gap = if part.is_short() {
                ", ".into()
            } else {
                format!("\n  {:1$}  ", "", part.name.chars().count())
            };
            let [name, was, now] = [&part.name, &part.was, &part.now].map(|text| Printable(text));
            writeln!(f, "  {name}: {green}was{green:#} {was}{gap}{style}now{style:#} {now}")?;
        }
        match parts.len().saturating_sub(SHOWN_PARTS) {
            0 => Ok(()),
            more => writeln!(f, "  and {}", Count(more, "other part")),
        }
    }

    pub fn site(&self) -> Option<&Site> {
        self.0.new.failure.as_ref()?.site()
    }

    fn id_and_words(&self) -> (&'static str, &'static str) {
        match self.0.kind {
            Change::NowFails => ("now-fails", "now does harm"),
            Change::Result => ("result", "gives another result"),
            Change::NowAborts => ("now-aborts", "now aborts"),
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
            old_fault: self.0.fault == Some(FaultAge::InTheBaseline),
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
        let [style, arrow, green] =
            [style, CYAN, GREEN].map(|style| if f.alternate() { style } else { Style::new() });
        writeln!(f, "{style}{word}[{id}]{style:#}: {}{expected}", Printable(&self.title()))?;
        for place in places(lines).take(NAMED) {
            writeln!(f, "  {arrow}-->{arrow:#} {place} has changed")?;
        }
        if targets.len() > 1 {
            writeln!(f, "  = also in {}", some_of(&targets[1..]))?;
        }
        write!(f, "{}", Printable(&case.in_short()))?;
        self.write_results(f, style, green)?;
        if let (Change::NowFails, Some(site)) = (kind, self.site()) {
            site.fmt(f)?;
        }
        match self.0.fault {
            Some(FaultAge::InTheBaseline) => {
                writeln!(
                    f,
                    "  = this is an old fault, which the baseline has; the change only exposes it"
                )?;
            }
            Some(FaultAge::InUnchangedCode) => writeln!(
                f,
                "  = that function has not changed, so the change may only expose an old fault; if \
                 `explore` finds it at the old revision, save a baseline"
            )?,
            None => {}
        }
        let mut ended_badly = new.failure.iter().filter(|_| *kind != Change::Result);
        ended_badly.try_for_each(|failure| write_output(f, failure))
    }
}

fn ending_of(own: &Observation) -> String {
    let exception = own.result.iter().find(|part| part.name.starts_with(ResultPart::EXCEPTION));
    match (own.behaviour, &own.failure, exception.map(|part| &part.content)) {
        (Behaviour::Aborted, ..) => "it aborts".into(),
        (_, Some(failure), _) => failure.summary(),
        (.., Some(PartContent::Text(exception))) => format!("it throws {exception}"),
        _ => "it returns".into(),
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
