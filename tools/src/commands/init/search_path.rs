//! How to name a project's folders to the compiler, so that none hides a header of the system.

use std::path::{Path, PathBuf};

use ose_c::Compiler;

use crate::project::folders::files_in;

/// The folders in which the C library has headers too.
const OF_THE_SYSTEM: [&str; 6] = ["sys", "arpa", "net", "netinet", "bits", "linux"];

const ANSWER: &str = "ose_verify_has_";

/// The first name by which `-I` would find a file of `folder` in place of one that `compiler` has.
pub(super) fn hidden_header(compiler: &Compiler, folder: &Path) -> Option<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let below = OF_THE_SYSTEM.iter().flat_map(|name| files_in(&folder.join(name), "h"));
    let name_of = |path: PathBuf| Some(path.strip_prefix(folder).ok()?.to_str()?.to_owned());
    let is_plain = |name: &String| {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-/".contains(&byte))
    };
    let mut names = Vec::from_iter(
        entries.filter(|path| path.is_file()).chain(below).filter_map(name_of).filter(is_plain),
    );
    names.sort();
    let question =
        |(index, name)| format!("#if __has_include(<{name}>)\n{ANSWER}{index}\n#endif\n");
    let answers =
        compiler.preprocess(&String::from_iter(names.iter().enumerate().map(question)), "").ok()?;
    let first =
        answers.lines().find_map(|line| line.trim().strip_prefix(ANSWER)?.parse::<usize>().ok())?;
    names.into_iter().nth(first)
}
