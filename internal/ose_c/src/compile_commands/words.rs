//! The words of a recorded command, as the compiler's driver would spell them out.

use std::io;
use std::path::Path;

/// A response file that names itself would never end.
const MAX_NESTING: usize = 32;

/// The long options of GCC and Clang that only stand for a short one with the same operand.
const LONG_OPTIONS: [(&str, &str); 11] = [
    ("--define-macro", "-D"),
    ("--undefine-macro", "-U"),
    ("--include", "-include"),
    ("--imacros", "-imacros"),
    ("--include-directory", "-I"),
    ("--include-directory-after", "-idirafter"),
    ("--language", "-x"),
    ("--library-directory", "-L"),
    ("--output", "-o"),
    ("--for-linker", "-Xlinker"),
    ("--sysroot", "--sysroot"),
];

/// Given to the preprocessor itself, these two are followed by a file.
const LISTS_OF_DEPENDENCIES: [&str; 2] = ["-MD", "-MMD"];

/// `arguments` with no response files or long options. What was meant for the preprocessor comes
/// last, since the driver hands it on after its own macros.
pub(super) fn spelt_out(arguments: &[String], directory: &Path) -> io::Result<Vec<String>> {
    let (mut own, mut for_preprocessor) = (Vec::new(), Vec::new());
    let mut words = with_response_files(arguments, directory, 0)?.into_iter();
    while let Some(word) = words.next() {
        if let Some(list) = word.strip_prefix("-Wp,") {
            for_preprocessor.extend(list.split(',').map(String::from));
        } else if word == "-Xpreprocessor" {
            for_preprocessor.extend(words.next());
        } else {
            own.extend(in_short(word));
        }
    }
    own.extend(for_the_driver(for_preprocessor));
    Ok(own)
}

fn in_short(word: String) -> Vec<String> {
    let (name, operand) =
        word.split_once('=').map_or((&*word, None), |(name, it)| (name, Some(it)));
    match LONG_OPTIONS.iter().find(|(long, _)| *long == name) {
        Some(&(_, short)) => [short].into_iter().chain(operand).map(String::from).collect(),
        None => vec![word],
    }
}

/// The driver knows the preprocessor's options for macros, paths and dependencies. Any other is
/// handed on as it was.
fn for_the_driver(words: Vec<String>) -> Vec<String> {
    let (mut all, mut is_known) = (Vec::new(), false);
    for word in words {
        if word.starts_with('-') {
            is_known = ["-D", "-U", "-I", "-i", "-M"].iter().any(|start| word.starts_with(start));
        }
        if LISTS_OF_DEPENDENCIES.contains(&&*word) {
            all.push("-MF".into());
        } else {
            all.extend((!is_known).then(|| "-Xpreprocessor".into()));
            all.push(word);
        }
    }
    all
}

fn with_response_files(
    words: &[String],
    directory: &Path,
    depth: usize,
) -> io::Result<Vec<String>> {
    let mut all = Vec::new();
    for word in words {
        let Some(name) = word.strip_prefix('@') else {
            all.push(word.clone());
            continue;
        };
        let unreadable = |why: &dyn std::fmt::Display| {
            io::Error::other(format!("names {word}, which cannot be read: {why}"))
        };
        if depth == MAX_NESTING {
            return Err(unreadable(&format_args!("response files nest over {MAX_NESTING} deep")));
        }
        let text =
            std::fs::read_to_string(directory.join(name)).map_err(|error| unreadable(&error))?;
        let text = text.trim_start_matches('\u{feff}').replace('\r', "\n");
        let inner = shlex::split(&text).ok_or_else(|| unreadable(&"it has an open quote"))?;
        all.extend(with_response_files(&inner, directory, depth + 1)?);
    }
    Ok(all)
}
