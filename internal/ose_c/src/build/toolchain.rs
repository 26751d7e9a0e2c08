//! What the compiler says of itself.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::objects::digest;
use crate::{Compiler, Error, ObjectFile};

/// Reading a file longer than this, such as the compiler proper, would take much of a rerun.
const LONGEST_READ: u64 = 4 << 20;

/// With one of these flags an object depends on more than preprocessed text: on profile data, on
/// modules, or on the columns of the source.
const NEEDS_THE_SOURCE: [&str; 7] = [
    "profile-use",
    "profile-instrument-use",
    "auto-profile",
    "branch-probabilities",
    "-fmodules",
    "-include-pch",
    "-fcoverage-mapping",
];

/// How the names of the sanitizers' shared runtimes start.
const SANITIZER_RUNTIMES: [&str; 6] =
    ["libasan.", "libubsan.", "libtsan.", "liblsan.", "libhwasan.", "libclang_rt."];

const CPP_RUNTIMES: [&str; 3] = ["libstdc++.", "libc++.", "libc++abi."];

/// A compiler with its flags, as far as they decide what it writes.
#[derive(Debug)]
pub struct Toolchain {
    /// Of all that decides an object besides its text. `None` if that cannot be known.
    pub(super) digest: Option<String>,
    /// The folders in which it looks for headers. `None` if it does not say.
    pub(super) search: Option<Vec<PathBuf>>,
    is_clang: bool,
}

impl Toolchain {
    /// `-###` prints the programs that a compilation would run, with every flag from a response
    /// file, a specs file or a wrapper spelt out.
    pub fn of(compiler: &Compiler, folder: &Path) -> Self {
        let input = folder
            .join("glue/toolchain")
            .with_extension(compiler.language.preprocessed_extension());
        let listed = compiler
            .with(["-E", "-v", "-x", compiler.language.name(), "/dev/null", "-o"])
            .with([&input])
            .output("");
        let listed = listed
            .map(|output| String::from_utf8_lossy(&output.stderr).into_owned())
            .unwrap_or_default();
        let search = listed
            .split_once("search starts here:")
            .and_then(|(_, rest)| rest.split_once("End of search list"));
        // The project's own flags for a list of dependencies would leave some out of ours.
        let has_own_list = [" -M", "-dependency-file"].iter().any(|flag| listed.contains(flag));
        let search = search.filter(|_| !has_own_list).map(|(list, _)| {
            list.lines().filter_map(|line| line.strip_prefix(' ')).map(PathBuf::from).collect()
        });
        let asked = fs::write(&input, "").ok().and_then(|()| {
            compiler.with(["-###", "-pipe", "-c", "-o", "/dev/null"]).with([&input]).output("").ok()
        });
        let said = asked
            .map(|output| String::from_utf8_lossy(&output.stderr).into_owned())
            .unwrap_or_default();

        // Among the files that it names are the compiler proper, its plug-ins and its lists.
        let words =
            said.split(|character: char| character.is_whitespace() || "\"'=@,".contains(character));
        let quoted = said
            .split(['"', '\''])
            .flat_map(|text| [text, text.rsplit(['=', '@']).next().unwrap_or_default()]);
        let command = std::iter::once(&compiler.program).chain(&compiler.args).map(Path::new);
        let files: BTreeSet<_> = words
            .chain(quoted)
            .map(Path::new)
            .chain(command)
            .filter(|path| path.is_file())
            .collect();
        let contents = files.into_iter().flat_map(identity);

        let is_known = !said.is_empty() && !NEEDS_THE_SOURCE.iter().any(|flag| said.contains(flag));
        Self {
            digest: is_known.then(|| digest(contents.chain([said.clone().into_bytes()]))),
            search,
            is_clang: said.contains("clang version"),
        }
    }

    /// Clang warns of the preprocessor's flags when it is given preprocessed text.
    pub(super) fn quiet_flags(&self) -> &[&str] {
        if self.is_clang { &["-Qunused-arguments"] } else { &[] }
    }

    /// Clang would leave a sanitizer's runtime to the program, and ours has none.
    pub fn link_flags(&self) -> &[&str] {
        if self.is_clang { &["-Qunused-arguments", "-shared-libsan"] } else { &[] }
    }
}

/// What changes when the file does. No program can set back the time of a file's last change.
fn identity(path: &Path) -> std::io::Result<Vec<u8>> {
    let file = path.metadata()?;
    if file.len() <= LONGEST_READ {
        return fs::read(path);
    }
    Ok(format!("{:?}", (file.len(), file.ino(), file.ctime(), file.ctime_nsec())).into())
}

/// The paths of the sanitizers' runtimes that `library` needs, and then those of any for C++.
/// A sanitizer looks for the function that throws just once, as it starts.
pub fn sanitizer_runtimes(
    compiler: &Compiler,
    library: &ObjectFile,
) -> Result<Vec<PathBuf>, Error> {
    let is_runtime = |name: &String| SANITIZER_RUNTIMES.iter().any(|start| name.starts_with(start));
    let locate = |name: String| {
        let printed = compiler.with([format!("-print-file-name={name}")]).run("anything")?;
        let path = PathBuf::from(String::from_utf8_lossy(&printed).trim_end());
        let unknown = || Error::Unusable(format!("the C compiler does not say where {name} is"));
        Some(path).filter(|path| !path.as_os_str().is_empty()).ok_or_else(unknown)
    };
    let (sanitizers, others): (Vec<_>, Vec<_>) =
        library.needed()?.into_iter().partition(is_runtime);
    if sanitizers.is_empty() {
        return Ok(Vec::new());
    }
    let is_for_cpp = |name: &String| CPP_RUNTIMES.iter().any(|start| name.starts_with(start));
    sanitizers.into_iter().chain(others.into_iter().filter(is_for_cpp)).map(locate).collect()
}
