//! Findings that one mistake leads to, as one.

use std::fmt::{self, Display, Formatter};

use ose_cases::Case;
use ose_engine::{Cause, Failure, Harm, StackFrame, is_of_a_context, is_sanitizer_report};
use ose_explore::DiscoveredCase;
use ose_validate::Rule;
use serde::Serialize;

use crate::report::json::Streamed;
use crate::report::{Printable, RED};

/// How many further functions are named, and how many lines of a call's output are shown.
const NAMED: usize = 2;
const OUTPUT_LINES: usize = 12;

#[derive(Serialize)]
pub(super) struct CauseResult {
    kind: &'static str,
    rule: Option<&'static str>,
    /// The other kinds and rules by which it shows.
    also: Vec<String>,
    pub site: Option<StackFrame>,
    /// The first is the one that the case calls.
    pub functions: Vec<String>,
    profiles: Vec<String>,
    pub known: bool,
    pub case: Streamed<Case>,
    pub message: Streamed<Failure>,
    note: Option<String>,
    #[serde(skip)]
    pub cause: Cause,
}

/// The worst come first. Each finding has the name of its target.
pub(super) fn group<'a>(
    findings: impl Iterator<Item = (&'a str, &'a DiscoveredCase)>,
) -> Vec<CauseResult> {
    let mut groups = Vec::<Vec<(&str, &DiscoveredCase)>>::new();
    for (target, finding) in findings {
        let joined = groups
            .extract_if(.., |group| group.iter().any(|(_, other)| are_one_mistake(finding, other)));
        let group = joined.flatten().chain([(target, finding)]).collect();
        groups.push(group);
    }
    let result = |mut all: Vec<(&str, &DiscoveredCase)>| {
        all.sort_by_cached_key(
            |(target, DiscoveredCase { is_known, cause, is_short_of_room, case, .. })| {
                (
                    *is_known,
                    cause.harm,
                    cause.function.as_deref() != Some(target),
                    *is_short_of_room,
                    case.to_string().len(),
                )
            },
        );
        let distinct = |names: Vec<&str>| {
            Vec::from_iter(
                names
                    .iter()
                    .enumerate()
                    .filter(|(index, name)| !names[..*index].contains(name))
                    .map(|(_, &name)| name.to_owned()),
            )
        };
        let (_, lead @ DiscoveredCase { cause, .. }) = all[0];
        CauseResult {
            also: distinct(
                all.iter()
                    .map(|(_, other)| id(&other.failure))
                    .filter(|&other| other != id(&lead.failure))
                    .collect(),
            ),
            kind: cause.harm.id(),
            rule: lead.failure.rule().map(Rule::id),
            site: lead.failure.site().map(|site| site.frame().clone()),
            functions: distinct(all.iter().map(|&(target, _)| target).collect()),
            profiles: distinct(
                all.iter()
                    .filter(|(_, finding)| finding.is_known == lead.is_known)
                    .map(|(_, finding)| &*finding.profile)
                    .collect(),
            ),
            known: lead.is_known,
            case: Streamed(lead.case.clone()),
            message: Streamed(lead.failure.clone()),
            note: lead.note.clone(),
            cause: cause.clone(),
        }
    };
    let mut causes: Vec<_> = groups.into_iter().map(result).collect();
    causes.sort_by_cached_key(|it| (it.cause.harm, it.message.0.rule(), it.cause.function.clone()));
    causes
}

fn id(failure: &Failure) -> &'static str {
    failure.rule().map_or(failure.harm().id(), Rule::id)
}

/// One mistake can show in several ways. What a stray write breaks depends on the bytes around it.
fn are_one_mistake(one: &DiscoveredCase, other: &DiscoveredCase) -> bool {
    let both = |is: fn(&DiscoveredCase) -> bool| is(one) && is(other);
    let garbles = |finding: &DiscoveredCase| {
        finding.failure.rule().is_some_and(|rule| rule != Rule::Padding && !is_of_a_context(rule))
    };
    let runs_over =
        |finding: &DiscoveredCase| finding.is_short_of_room || finding.failure.is_overflow();
    // Bytes that are left behind are another mistake than those that are written.
    let writes = |finding: &DiscoveredCase| finding.failure.rule() != Some(Rule::ContextFreeDirty);
    let [line, other_line] = [one, other].map(|finding| {
        finding.failure.site().map(|site| site.frame()).filter(|frame| frame.line.is_some())
    });
    let is_one_line = line.is_some() && line == other_line && both(writes);
    let is_alike = (one.cause.harm, one.failure.rule()) == (other.cause.harm, other.failure.rule())
        || is_one_line
        || both(garbles);
    one.cause.function == other.cause.function
        && (both(runs_over) || (is_alike && runs_over(one) == runs_over(other)))
}

/// `a, b and 3 more`
pub(super) fn some_of(names: &[String]) -> String {
    let more = names.len().saturating_sub(NAMED);
    Printable(&names[..names.len() - more].join(", ")).to_string()
        + &if more > 0 { format!(", and {more} more") } else { String::new() }
}

/// What a call printed matters only if it says why the call ended.
pub(super) fn write_output(f: &mut Formatter<'_>, failure: &Failure) -> fmt::Result {
    let lines: Vec<_> = failure.output().lines().filter(|line| !line.trim().is_empty()).collect();
    let report = &lines[lines.iter().position(|line| is_sanitizer_report(line)).unwrap_or(0)..];
    let shown = match failure.symptoms().harm {
        Harm::Sanitizer => &report[..report.len().min(OUTPUT_LINES)],
        Harm::Crashes | Harm::Aborts | Harm::Exits => &lines[lines.len().saturating_sub(2)..],
        _ => &[],
    };
    shown.iter().try_for_each(|line| writeln!(f, "  | {}", Printable(line)))
}

impl CauseResult {
    pub fn title(&self) -> String {
        format!("{} ({})", self.case.0.name, self.profiles.join(", "))
    }
}

impl Display for CauseResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (red, failure) =
            (if f.alternate() { RED } else { anstyle::Style::new() }, &self.message.0);
        writeln!(
            f,
            "{red}error[{}]{red:#}: {}: {}",
            id(failure),
            Printable(&self.title()),
            Printable(&failure.detail())
        )?;
        match failure.site() {
            Some(site) => site.fmt(f)?,
            None if self.cause.harm == Harm::WrongResult => {}
            None => writeln!(f, "  = no line of the library was found to blame")?,
        }
        if self.functions.len() > 1 {
            writeln!(f, "  = also reached by {}", some_of(&self.functions[1..]))?;
        }
        if !self.also.is_empty() {
            writeln!(f, "  = also shows as {}", self.also.join(", "))?;
        }
        self.note.iter().try_for_each(|note| writeln!(f, "  = {note}"))?;
        write_output(f, failure)?;
        write!(f, "{}", Printable(&self.case.0.in_short()))
    }
}
