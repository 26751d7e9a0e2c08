//! What a comparison has shown, for a program and for a person.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use ose_cases::Case;
use ose_engine::screening::Behaviour;
use ose_engine::{Failure, StackFrame};
use ose_explore::{Change, ChangeOfBehaviour, ChangedLine, Comparison, Observation};
use ose_validate::Rule;
use serde::Serialize;

use crate::commands::explore::causes::{some_of, write_output};
use crate::commands::explore::results::{FunctionResult, check, failed};
use crate::commands::explore::text::{UNGUIDED, table_of};
use crate::commands::running::refusals_in_words;
use crate::outcome::{Check, CheckResult, RunOutcome, Shortfall};
use crate::report::json::Streamed;
use crate::report::{CYAN, Count, Findings, GREEN, Printable, RED, Verdict, YELLOW, last_line};

/// How many changed functions a difference names, and how many lines of each.
const NAMED: usize = 4;

#[derive(Serialize)]
pub(in crate::commands::explore) struct AgainstResults {
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    against: String,
    interrupted: bool,
    guided: bool,
    differences: Vec<DifferenceResult>,
    unreached: Vec<ChangedLine>,
    unstable: usize,
    old_findings: usize,
    added: Vec<String>,
    removed: Vec<String>,
    borrowed: Vec<PathBuf>,
    functions: Vec<FunctionResult>,
    #[serde(skip)]
    has_table: bool,
}

#[derive(Serialize)]
struct DifferenceResult {
    kind: Change,
    expected: bool,
    functions: Vec<String>,
    profile: String,
    changed: Vec<ChangedLine>,
    site: Option<StackFrame>,
    case: Streamed<Case>,
    /// A line for each part that differs.
    old: String,
    new: String,
    #[serde(skip)]
    failure: Option<Failure>,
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

impl DifferenceResult {
    fn new(
        ChangeOfBehaviour { kind, is_expected, targets, profile, lines, case, old, new }: ChangeOfBehaviour,
    ) -> Self {
        Self {
            kind,
            expected: is_expected,
            functions: targets,
            profile,
            changed: lines,
            site: new.failure.as_ref().and_then(Failure::site).map(|site| site.frame().clone()),
            case: Streamed(case),
            old: old.as_ref().map_or("it is not there".into(), |old| in_words(old, Some(&new))),
            new: in_words(&new, old.as_ref()),
            failure: new.failure,
        }
    }

    fn fails(&self) -> bool {
        self.kind.is_breaking() && !self.expected
    }

    fn id_and_title(&self) -> (&'static str, String) {
        let (id, what) = match self.kind {
            Change::NowFails => ("now-fails", "now does harm"),
            Change::Result => ("result", "gives another result"),
            Change::NowAborts
                if self
                    .failure
                    .as_ref()
                    .is_some_and(|failure| failure.symptoms().harm == ose_engine::Harm::Throws) =>
            {
                ("now-aborts", "now throws")
            }
            Change::NowAborts => ("now-aborts", "now aborts"),
            Change::NowAccepts => ("now-accepts", "now accepts an input"),
            Change::Mended => ("mended", "no longer does harm"),
        };
        (id, format!("{} {what} ({})", self.functions[0], self.profile))
    }
}

/// `file:3, 4, 9 in function` for each function.
fn places(lines: &[ChangedLine]) -> impl Iterator<Item = String> {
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

impl Display for DifferenceResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let ((id, title), expected) =
            (self.id_and_title(), if self.expected { ", as expected" } else { "" });
        let (style, word) = if self.fails() { (RED, "error") } else { (YELLOW, "note") };
        let [style, arrow, was, now] = [style, CYAN, GREEN, style]
            .map(|style| if f.alternate() { style } else { anstyle::Style::new() });
        writeln!(f, "{style}{word}[{id}]{style:#}: {}{expected}", Printable(&title))?;
        places(&self.changed)
            .take(NAMED)
            .try_for_each(|place| writeln!(f, "  {arrow}-->{arrow:#} {place} has changed"))?;
        if self.functions.len() > 1 {
            writeln!(f, "  = also in {}", some_of(&self.functions[1..]))?;
        }
        write!(f, "{}", Printable(&self.case.0.in_short()))?;
        for (style, when, lines) in [(was, "was", &self.old), (now, "now", &self.new)] {
            lines.lines().try_for_each(|line| {
                writeln!(f, "  {style}{when}:{style:#} {}", Printable(line))
            })?;
        }
        self.failure.iter().try_for_each(|failure| {
            failure
                .site()
                .filter(|_| self.kind == Change::NowFails)
                .map_or(Ok(()), |site| site.fmt(f))?;
            write_output(f, failure)
        })
    }
}

impl AgainstResults {
    pub fn new(
        revision: &str,
        comparison: Comparison,
        removed: Vec<String>,
        interrupted: bool,
        has_table: bool,
    ) -> Self {
        let Comparison {
            targets,
            differences,
            unreached,
            is_blind,
            unstable,
            old_harms,
            new_targets,
            borrowed,
            is_guided,
        } = comparison;
        let functions: Vec<_> = targets.into_iter().map(FunctionResult::new).collect();
        let differences: Vec<_> = differences.into_iter().map(DifferenceResult::new).collect();
        let blind = is_blind.then(|| {
            "no input reached the changed code; write a case with `any` that calls it".into()
        });
        let stopped = interrupted.then(|| "the comparison was interrupted".into());
        let error = functions
            .iter()
            .find_map(FunctionResult::not_called)
            .or(blind)
            .or(stopped)
            .filter(|_| !differences.iter().any(DifferenceResult::fails));
        Self {
            error,
            against: revision.into(),
            interrupted,
            guided: is_guided,
            differences,
            unreached,
            unstable,
            old_findings: old_harms,
            added: new_targets,
            removed,
            borrowed,
            functions,
            has_table,
        }
    }

    fn verdict(&self) -> Verdict {
        if self.error.is_some() {
            Verdict::Unable
        } else {
            Verdict::of(!self.differences.iter().any(DifferenceResult::fails))
        }
    }

    /// A finding with no line is about `manifest`.
    pub fn into_outcome(self, manifest: &str) -> RunOutcome<Self> {
        let (mut findings, mut checks) = (Findings::default(), Vec::new());
        for difference in self.differences.iter().filter(|difference| difference.fails()) {
            let ((_, title), function) = (difference.id_and_title(), &difference.functions[0]);
            let changed =
                difference.changed.first().map(|line| (line.file.clone(), line.line as usize));
            let place = changed.or_else(|| Shortfall::place_of(difference.site.as_ref()));
            findings.add_one(
                place.as_ref().map_or(manifest, |(file, _)| file),
                Rule::CaseFailed,
                |finding| {
                    finding.says(&title).at(None, function).values(&difference.old, &difference.new)
                },
            );
            checks.push(check(
                title.clone(),
                function,
                failed(&title, title.clone(), difference, place),
            ));
        }
        let differs = |function: &&FunctionResult| {
            self.differences
                .iter()
                .any(|each| each.fails() && each.functions.contains(&function.name))
        };
        checks.extend(
            self.functions
                .iter()
                .filter(|function| !differs(function))
                .map(|function| function.check(CheckResult::Passed)),
        );
        checks.extend(self.error.clone().map(|why| Check::of_the_run("explore", why)));
        RunOutcome { verdict: self.verdict(), findings, checks, details: self }
    }
}

impl Display for AgainstResults {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.differences.iter().try_for_each(|difference| writeln!(f, "{difference:#}"))?;
        f.write_str(&table_of(self.functions.iter().filter(|_| self.has_table)))?;
        let borrowed: Vec<_> =
            self.borrowed.iter().map(|path| path.display().to_string()).collect();
        let unreached: String =
            places(&self.unreached).map(|place| format!("\n  {place}")).collect();
        let notes = [
            (!unreached.is_empty()).then(|| format!("no input reached these changed lines:{unreached}")),
            (!self.added.is_empty()).then(|| format!("new, and so only checked for harm: {}", some_of(&self.added))),
            (!self.removed.is_empty()).then(|| format!("removed: {}", some_of(&self.removed))),
            (self.unstable > 0).then(|| format!("on {} a build disagreed with itself, as a stored pointer or a clock makes it; they were left out", Count(self.unstable, "input"))),
            (self.old_findings > 0).then(|| format!("on {} both builds do harm; `explore` alone shows how", Count(self.old_findings, "input"))),
            (!borrowed.is_empty()).then(|| format!("git does not track {}, so both builds have today's", some_of(&borrowed))),
            (!self.guided).then(|| UNGUIDED.into()),
            refusals_in_words(self.functions.iter().map(|function| function.refused)),
            self.error.as_ref().map(|error| Printable(error).to_string()),
        ];
        notes
            .iter()
            .flatten()
            .try_for_each(|note| writeln!(f, "{YELLOW}note:{YELLOW:#} {note}\n"))?;

        let inputs = Count(self.functions.iter().map(|function| function.inputs).sum(), "input");
        let totals = match self.functions.len() {
            0 => format!("nothing that is explored has changed since {}", Printable(&self.against)),
            count => format!(
                "{}, {inputs}, {} from {}",
                Count(count, "function"),
                Count(self.differences.len(), "difference"),
                Printable(&self.against)
            ),
        };
        let failing = self.differences.iter().filter(|difference| difference.fails()).count();
        writeln!(
            f,
            "{}",
            last_line(
                self.verdict(),
                totals,
                &[(failing, "breaking"), (self.differences.len() - failing, "allowed")]
            )
        )
    }
}
