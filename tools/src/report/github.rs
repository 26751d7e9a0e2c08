//! Workflow commands, which GitHub Actions shows beside the file that they name.

use std::path::Path;

use anyhow::Result;
use ose_validate::{Finding, Severity};

use super::Printable;
use crate::limits::MAX_ANNOTATIONS;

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
        Self { file: Some(from_workspace(file)), line, ..self }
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

    /// Errors come first, and otherwise they keep their order. What GitHub would not show is counted.
    pub fn print_all(mut all: Vec<Self>) -> Result<()> {
        all.sort_by_key(|annotation| std::cmp::Reverse(annotation.severity));
        if all.len() > MAX_ANNOTATIONS {
            let rest = all.split_off(MAX_ANNOTATIONS - 1);
            all.push(Self {
                severity: rest[0].severity,
                ..Self::error(
                    "ose-verify",
                    &format!("and {} more; the log has them all", rest.len()),
                )
            });
        }
        all.iter().try_for_each(Self::print)
    }

    fn print(&self) -> Result<()> {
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

/// GitHub counts a path from the root of the checkout, wherever the step runs.
fn from_workspace(file: &str) -> String {
    let relative = || {
        let workspace = Path::new(&std::env::var_os("GITHUB_WORKSPACE")?).canonicalize().ok()?;
        // The file itself may be missing, or a link that is committed under its own name.
        let (file, name) = (Path::new(file), Path::new(file).file_name()?);
        let whole = crate::paths::folder_of(file)
            .canonicalize()
            .map(|folder| folder.join(name))
            .or_else(|_| std::path::absolute(file));
        Some(whole.ok()?.strip_prefix(workspace).ok()?.display().to_string())
    };
    relative().unwrap_or_else(|| file.into())
}

fn escape(text: &str) -> String {
    Printable(text).to_string().replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    escape(text).replace(':', "%3A").replace(',', "%2C")
}
