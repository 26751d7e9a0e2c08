//! What an exploration says, as text or as JSON.

use std::fmt::Write;

use anyhow::Result;
use ose_cases::{Finding, FunctionReport, Standing};
use ose_input::files::label;
use ose_validate::{Report, Rule};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Args, Results};
use crate::project::Project;
use crate::report::{
    self, Annotation, Count, Findings, GREEN, Printable, RED, Reporting, Verdict, YELLOW, coloured,
};

/// For how many functions that were hardly explored the text has a case.
const STEERING_CASES: usize = 3;

const EXCUSE: &str = "a function that cannot be called clean fails the run; to excuse it, list it in `exclude` under [explore]";
const NOTHING_EXPLORED: &str = "no function was explored enough to be called clean";

/// `saved` is how many cases were added to the file, or why none could be.
pub(super) fn print(
    args: &Args,
    results: &Results,
    verdict: Verdict,
    project: &Project,
    saved: Result<usize>,
) -> Result<()> {
    let (saved, unsaved) = saved.map_or_else(|error| (0, Some(error)), |saved| (saved, None));
    let written = args.save.as_deref().filter(|_| saved > 0);
    if args.judging.reporting.json {
        unsaved.iter().for_each(|error| report::could_not(error, &Reporting::default()));
        return print_json(results, verdict, project, written.map(label), unsaved.as_ref());
    }
    for (_, Finding { case, profile, failure, .. }) in results.new_findings() {
        let title = format!("{} ({profile})", case.name);
        coloured(format_args!("{RED}FAIL{RED:#} {title}\n{case}{failure:#}\n"))?;
        if args.judging.reporting.github {
            Annotation::error(&title, &format!("{case}{failure}")).print()?;
        }
    }
    coloured(table(results))?;
    coloured(doubts(results))?;
    if let Some(path) = written {
        report::status(
            GREEN,
            "wrote",
            format_args!("{} to {}", Count(saved, "case"), path.display()),
        );
    }
    coloured(summary(results, results.verdict()))?;
    unsaved.map_or(Ok(()), Err)
}

/// What came of one function, in a word.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Status {
    Failed,
    KnownFailure,
    Clean,
    HardlyExplored,
    KeepsState,
    NotCalled,
}

fn status(results: &Results, function: &FunctionReport) -> Status {
    let is_new = |finding: &Finding| !results.known.has(&function.name, finding);
    match function.standing {
        _ if function.findings.iter().any(is_new) => Status::Failed,
        Standing::Explored if !function.findings.is_empty() => Status::KnownFailure,
        Standing::Explored => Status::Clean,
        Standing::HardlyExplored(_) => Status::HardlyExplored,
        Standing::KeepsState => Status::KeepsState,
        Standing::NotCalled(_) => Status::NotCalled,
    }
}

fn table(results: &Results) -> String {
    let width = results
        .functions
        .iter()
        .map(|function| function.name.len())
        .max()
        .unwrap_or(0)
        .max("function".len());
    let row = |function: &FunctionReport| {
        let harm = |finding: &Finding| {
            format!(
                "{}{}",
                finding.symptoms.harm,
                if results.known.has(&function.name, finding) { " (known)" } else { "" }
            )
        };
        let mut words: Vec<_> = function.findings.iter().map(harm).collect();
        words.dedup();
        words.extend(match &function.standing {
            Standing::Explored => words.is_empty().then(|| "clean".into()),
            Standing::HardlyExplored(_) => Some("hardly explored".into()),
            Standing::KeepsState => results
                .is_doubtful(function)
                .then(|| "fails after other calls, and not alone: does it keep state?".into()),
            Standing::NotCalled(why) => {
                Some(format!("could not be called: {}", Printable(&why.to_string())))
            }
        });
        let FunctionReport { name, inputs, accepted, takes_a_vm, .. } = function;
        format!(
            "{name:width$}  {:7}  {inputs:>9}  {accepted:>9}  {}\n",
            if *takes_a_vm { "VM" } else { "context" },
            words.join("; ")
        )
    };
    let heading = format!(
        "{:width$}  {:7}  {:>9}  {:>9}  result\n",
        "function", "takes", "inputs", "accepted"
    );
    heading + &results.functions.iter().map(row).collect::<String>()
}

fn doubts(results: &Results) -> String {
    let needs_more = |function: &FunctionReport| {
        matches!(function.standing, Standing::HardlyExplored(_))
            && 2 * function.tested >= function.inputs
    };
    let steering = |function: &FunctionReport| match &function.standing {
        Standing::HardlyExplored(case) if !needs_more(function) => Some(format!(
            "\n{YELLOW}note:{YELLOW:#} {} returned from {} of {}. Say what it takes, in a case such as:\n{case}",
            function.name,
            function.tested,
            Count(function.inputs, "input")
        )),
        _ => None,
    };
    let notes: Vec<_> = results.doubtful().filter_map(steering).collect();
    let mut text = notes[..notes.len().min(STEERING_CASES)].concat();
    if let Some(more @ 1..) = notes.len().checked_sub(STEERING_CASES) {
        let _ = writeln!(
            text,
            "\n{YELLOW}note:{YELLOW:#} so did {more} more; `ose-verify explore NAME` prints the case for one"
        );
    }
    if let count @ 1.. = results.doubtful().filter(|function| needs_more(function)).count() {
        let _ = writeln!(
            text,
            "\n{YELLOW}note:{YELLOW:#} {} had too few inputs to be called clean; raise `--time` or `--count`",
            Count(count, "function")
        );
    }
    if results.doubtful().next().is_some() {
        let _ = writeln!(text, "\n{YELLOW}help:{YELLOW:#} {EXCUSE}");
    }
    text
}

fn summary(results: &Results, verdict: Verdict) -> String {
    let count = |wanted| {
        results.functions.iter().filter(|function| status(results, function) == wanted).count()
    };
    let parts = [
        (Status::Failed, "failed"),
        (Status::KnownFailure, "known to fail"),
        (Status::Clean, "clean"),
        (Status::HardlyExplored, "hardly explored"),
        (Status::KeepsState, "may keep state"),
        (Status::NotCalled, "not called"),
    ];
    let parts: Vec<_> = parts
        .iter()
        .filter(|(status, _)| count(*status) > 0)
        .map(|(status, words)| format!("{} {words}", count(*status)))
        .collect();
    let (style, word) = match verdict {
        Verdict::Pass => (GREEN, "ok:"),
        Verdict::Fail => (RED, "FAILED:"),
        Verdict::Unable => (RED, "UNDECIDED:"),
    };
    format!(
        "\n{style}{word}{style:#} {}, {}, {}; {}{}\n",
        Count(results.functions.len(), "function"),
        Count(results.functions.iter().map(|function| function.inputs).sum(), "input"),
        Count(results.new_findings().len(), "finding"),
        parts.join(", "),
        if results.was_interrupted { "; interrupted" } else { "" }
    )
}

fn print_json(
    results: &Results,
    verdict: Verdict,
    project: &Project,
    written: Option<String>,
    unsaved: Option<&anyhow::Error>,
) -> Result<()> {
    let mut findings = Findings::default();
    for (function, Finding { case, failure, .. }) in results.new_findings() {
        let mut report = Report::default();
        report.add(Rule::CaseFailed, |finding| {
            finding.says(format!("{}: {}", case.name, failure.summary())).at(None, &function.name)
        });
        findings.add(project.label(), report);
    }
    for function in results.doubtful() {
        let (mut report, name) = (Report::default(), &function.name);
        report.add(Rule::CaseFailed, |finding| {
            finding.says(format!("{name} cannot be called clean")).at(None, name).help(EXCUSE)
        });
        findings.add(project.label(), report);
    }
    if let Some(error) = unsaved {
        findings.attach("error", format!("{error:#}").into());
    } else if verdict == Verdict::Unable {
        let why = results.functions.iter().find_map(|function| match &function.standing {
            Standing::NotCalled(why) => {
                Some(format!("{} could not be called: {why}", function.name))
            }
            _ => None,
        });
        findings.attach("error", why.unwrap_or_else(|| NOTHING_EXPLORED.into()).into());
    }
    findings.attach("interrupted", results.was_interrupted.into());
    findings.attach("written", written.into_iter().collect());
    findings.attach(
        "functions",
        results.functions.iter().map(|function| to_json(results, function)).collect(),
    );
    findings.print_json(verdict == Verdict::Pass)
}

fn to_json(results: &Results, function: &FunctionReport) -> Value {
    let finding =
        |finding @ Finding { symptoms, profile, is_short_of_room, case, failure }: &Finding| {
            json!({
                "kind": symptoms.harm.id(),
                "rule": symptoms.each().find_map(|symptom| symptom.rule).map(Rule::id),
                "profile": profile,
                "short_of_room": is_short_of_room,
                "known": results.known.has(&function.name, finding),
                "case": case.to_string(),
                "message": failure.to_string(),
            })
        };
    json!({
        "name": function.name,
        "takes": if function.takes_a_vm { "vm" } else { "context" },
        "status": status(results, function),
        "inputs": function.inputs,
        "accepted": function.accepted,
        "findings": function.findings.iter().map(finding).collect::<Vec<_>>(),
        "steering_case": if let Standing::HardlyExplored(case) = &function.standing { Some(case.to_string()) } else { None },
    })
}
