//! Workflow commands, which GitHub Actions shows beside the file that they name.

use anyhow::Result;
use ose_validate::internal::Printable;
use ose_validate::{Finding, Severity};

pub(crate) struct Annotation {
    severity: Severity,
    title: String,
    message: String,
    file: Option<String>,
    line: Option<usize>,
}

impl Annotation {
    pub fn error(title: &str, message: &str) -> Self {
        Self {
            severity: Severity::Error,
            title: title.into(),
            message: message.trim_end().into(),
            file: None,
            line: None,
        }
    }

    pub fn at(self, file: &str, line: Option<usize>) -> Self {
        Self { file: Some(file.into()), line, ..self }
    }

    pub(super) fn of(file: &str, finding: &Finding, remedy: Option<&str>) -> Self {
        let place = finding.offset.map(|offset| format!("at {offset:#x}, {}", finding.path));
        let lines = [
            Some(finding.message.as_str()),
            place.as_deref(),
            finding.note.as_deref(),
            finding.help.as_deref().or(remedy),
        ];
        let message = lines.into_iter().flatten().collect::<Vec<_>>().join("\n");
        Self {
            severity: finding.severity,
            ..Self::error(finding.rule.id(), &message).at(file, None)
        }
    }

    pub fn print(&self) -> Result<()> {
        let file =
            self.file.as_ref().map(|file| format!("file={},", property(file))).unwrap_or_default();
        let line = self.line.map(|line| format!("line={line},")).unwrap_or_default();
        super::data(|out| {
            writeln!(
                out,
                "::{} {file}{line}title={}::{}",
                self.severity,
                property(&self.title),
                escape(&self.message)
            )
        })
    }
}

fn escape(text: &str) -> String {
    Printable(text).to_string().replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    escape(text).replace(':', "%3A").replace(',', "%2C")
}
