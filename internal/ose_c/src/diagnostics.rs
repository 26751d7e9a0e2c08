//! A compiler's errors, cut to what a person will read.

use std::fs;
use std::path::Path;

const MOST_LINES: usize = 40;
const LONGEST_LINE: usize = 400;
/// They say from where the file with the first error was included.
const LINES_BEFORE: usize = 5;

/// `said` from its first error on. If that is not all, the whole goes to a file, which is named.
pub(crate) fn abridged(said: &str, keep: impl FnOnce(&str) -> Option<String>) -> String {
    let lines: Vec<_> = said.lines().collect();
    if lines.len() <= MOST_LINES && lines.iter().all(|line| line.len() <= LONGEST_LINE) {
        return said.into();
    }
    let first_error = lines.iter().position(|line| line.contains("error: ")).unwrap_or(0);
    let shown = lines.iter().skip(first_error.saturating_sub(LINES_BEFORE)).take(MOST_LINES);
    let cut = |line: &&str| match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…\n", &line[..end]),
        None => format!("{line}\n"),
    };
    let rest = keep(said)
        .map_or("the rest could not be saved".into(), |path| format!("all are in {path}"));
    format!(
        "{}note: the compiler printed {} lines; {rest}",
        String::from_iter(shown.map(cut)),
        lines.len()
    )
}

/// Writes what was said of `subject` to a file in `folder`, or else to a temporary one.
pub(crate) fn keep(said: &str, subject: &str, folder: Option<&Path>) -> Option<String> {
    let name = subject
        .rsplit('/')
        .next()?
        .replace(|character: char| !character.is_ascii_alphanumeric(), "-");
    let path = match folder {
        Some(folder) => folder.join(format!("{name:.60}.log")),
        None => {
            tempfile::Builder::new()
                .prefix("ose-verify-")
                .suffix(".log")
                .tempfile()
                .ok()?
                .keep()
                .ok()?
                .1
        }
    };
    fs::create_dir_all(path.parent()?).and_then(|()| fs::write(&path, said)).ok()?;
    Some(path.display().to_string())
}

#[test]
fn the_first_error_is_shown_however_many_warnings_precede_it() {
    let said =
        format!("{}a.c:1: error: first\n{}", "a.c:1: warning: no\n".repeat(500), "x".repeat(9000));
    let shown = abridged(&said, |all| (all == said).then(|| "a.log".into()));
    assert!(shown.len() < 1000 && shown.contains("error: first"), "{shown}");
    assert!(shown.ends_with("…\nnote: the compiler printed 502 lines; all are in a.log"));
    assert_eq!(abridged("short\n", |_| None), "short\n");
}
