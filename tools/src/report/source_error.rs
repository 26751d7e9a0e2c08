//! A mistake in a text file, shown under its line.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use ose_cases::CaseFileError;
use ose_input::SourceError;

use super::Printable;

/// `None` if it is about the whole file.
pub(crate) fn of_case(
    CaseFileError { source, range, message }: &CaseFileError,
) -> Option<SourceError> {
    Some(SourceError::new(&source.path, &source.text, range.clone()?, message))
}

pub(crate) fn render(error: &SourceError) -> String {
    let SourceError { before, marked, after, .. } = error;
    let (line, file) = (format!("{before}{marked}{after}\n"), Printable(&error.file).to_string());
    let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
    let snippet = Snippet::source(&line).line_start(error.line).path(&file).annotation(mark);
    let title = Level::ERROR.primary_title(Printable(&error.message).to_string());
    Renderer::styled().render(&[title.element(snippet)])
}
