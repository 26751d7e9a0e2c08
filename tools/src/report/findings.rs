//! The findings of one command, as text, JSON or annotations.

use std::net::SocketAddr;

use anyhow::Result;
use ose_validate::{Finding, Report, Rule, Severity};
use serde::Serialize;

use super::json::Versioned;
use super::{Annotation, CYAN, Count, Printable, Reporting, Verdict, data, say};

#[derive(Default)]
pub(crate) struct Findings {
    files: Vec<InFile>,
    allowed: Vec<Rule>,
    is_strict: bool,
}

struct InFile {
    file: String,
    report: Report,
    /// Printed once for all the files that share it.
    remedy: Option<String>,
}

impl Findings {
    pub fn new(allowed: &[Rule], is_strict: bool) -> Self {
        Self { allowed: allowed.into(), is_strict, ..Self::default() }
    }

    /// A file's one finding.
    pub fn add_one(
        &mut self,
        file: impl Into<String>,
        rule: Rule,
        fill: impl FnOnce(Finding) -> Finding,
    ) {
        let mut report = Report::default();
        report.add(rule, fill);
        self.add(file, report);
    }

    pub fn add(&mut self, file: impl Into<String>, report: Report) {
        self.push(file.into(), report, None);
    }

    pub fn add_with_remedy(
        &mut self,
        file: impl Into<String>,
        report: Report,
        remedy: impl Into<String>,
    ) {
        self.push(file.into(), report, Some(remedy.into()));
    }

    fn push(&mut self, file: String, report: Report, remedy: Option<String>) {
        let report = report.allow_all(&self.allowed);
        if !report.is_clean() {
            self.files.push(InFile { file, remedy: remedy.filter(|_| !report.is_ok()), report });
        }
    }

    fn count(&self, severity: Severity) -> usize {
        self.files.iter().map(|file| file.report.count(severity)).sum()
    }

    pub fn is_ok(&self) -> bool {
        self.count(Severity::Error) == 0 && !(self.is_strict && self.count(Severity::Warning) > 0)
    }

    /// Prints them, and `success` if they let the command pass.
    pub fn conclude(
        &self,
        reporting: &Reporting,
        success: impl std::fmt::Display,
    ) -> Result<Verdict> {
        self.conclude_with(reporting, &(), success)
    }

    /// The same, with more `members` in the JSON.
    pub fn conclude_with(
        &self,
        reporting: &Reporting,
        members: &impl Serialize,
        success: impl std::fmt::Display,
    ) -> Result<Verdict> {
        let verdict = self.print_with(reporting, members)?;
        if verdict == Verdict::Pass && !reporting.json {
            let warnings = self.count(Severity::Warning);
            let warnings = if warnings > 0 {
                format!(", with {}", Count(warnings, "warning"))
            } else {
                String::new()
            };
            super::status(super::GREEN, "ok:", format_args!("{success}{warnings}"));
        }
        Ok(verdict)
    }

    pub fn print(&self, reporting: &Reporting) -> Result<Verdict> {
        self.print_with(reporting, &())
    }

    fn print_with(&self, reporting: &Reporting, members: &impl Serialize) -> Result<Verdict> {
        if reporting.json {
            self.print_json(self.is_ok(), members)?;
        } else {
            self.print_text();
        }
        let annotated = self.shown().filter(|_| reporting.github);
        Annotation::print_all(
            annotated
                .map(|(file, finding)| Annotation::of(&file.file, finding, file.remedy.as_deref()))
                .collect(),
        )?;
        Ok(Verdict::of(self.is_ok()))
    }

    fn print_text(&self) {
        for InFile { file, report, .. } in &self.files {
            say(format_args!("{:#}", report.in_file(file)));
        }
        let mut remedies = Vec::new();
        for remedy in self.files.iter().filter_map(|file| file.remedy.as_deref()) {
            if !remedies.contains(&remedy) {
                say(format_args!("{CYAN}help{CYAN:#}: {}\n", Printable(remedy)));
                remedies.push(remedy);
            }
        }
    }

    fn shown(&self) -> impl Iterator<Item = (&InFile, &Finding)> {
        self.files.iter().flat_map(|file| {
            file.report.selection().into_iter().map(move |finding| (file, finding))
        })
    }

    pub fn print_json(&self, ok: bool, members: &impl Serialize) -> Result<()> {
        let findings: Vec<_> = self
            .shown()
            .map(|(file, finding)| {
                finding_json(&file.file, &file.report, finding, file.remedy.as_ref())
            })
            .collect();
        let omitted = self.count(Severity::Error) + self.count(Severity::Warning) - findings.len();
        let object = Versioned::new(FindingsJson { ok, findings, omitted, members });
        data(|out| super::json::write(out, &object).and_then(|()| writeln!(out)))
    }
}

#[derive(Serialize)]
struct FindingsJson<'a, Members> {
    ok: bool,
    findings: Vec<FindingJson<'a>>,
    omitted: usize,
    #[serde(flatten)]
    members: Members,
}

#[derive(Serialize)]
pub(super) struct FindingJson<'a> {
    rule: &'static str,
    severity: String,
    file: &'a str,
    offset: Option<usize>,
    path: &'a str,
    expected: Option<&'a String>,
    found: Option<&'a String>,
    message: &'a str,
    note: Option<&'a String>,
    help: Option<&'a String>,
    packet: Option<usize>,
    frame: Option<u64>,
    source: Option<SocketAddr>,
    cause: Option<&'a String>,
    meant: Option<String>,
}

pub(super) fn finding_json<'a>(
    file: &'a str,
    report: &'a Report,
    finding: &'a Finding,
    remedy: Option<&'a String>,
) -> FindingJson<'a> {
    let cause = report.cause_of(finding);
    // It can be long, so only the first finding with that cause has it.
    let first = report.findings().iter().find(|other| {
        report.cause_of(other).zip(cause).is_some_and(|(one, own)| std::ptr::eq(one, own))
    });
    let meant = cause.filter(|_| first == Some(finding)).and_then(|cause| cause.meant.as_ref());
    FindingJson {
        rule: finding.rule.id(),
        severity: finding.severity.to_string(),
        file,
        offset: finding.offset,
        path: &finding.path,
        expected: finding.expected.as_ref(),
        found: finding.found.as_ref(),
        message: &finding.message,
        note: finding.note.as_ref(),
        help: finding.help.as_ref().or(remedy),
        packet: finding.packet,
        frame: finding.frame,
        source: finding.sender,
        cause: cause.map(|cause| &cause.message),
        meant: meant.map(|meant| ose_validate::show(meant).to_string()),
    }
}
