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

/// The library's calls to its own functions must not be answered by the C library's namesakes.
const LINK_FLAGS: [&str; 1] = ["-Wl,-Bsymbolic"];

/// As for ELF, what nothing defines is left to the loader, and functions with equal code stay apart.
const APPLE_LINK_FLAGS: [&str; 2] = ["-Wl,-undefined,dynamic_lookup", "-Wl,-no_deduplicate"];

/// A compiler with its flags, as far as they decide what it writes.
#[derive(Debug)]
pub struct Toolchain {
    /// Of all that decides an object besides its text. `None` if that cannot be known.
    pub(super) digest: Option<String>,
    /// The folders in which it looks for headers. `None` if it does not say.
    pub(super) search: Option<Vec<PathBuf>>,
    is_clang: bool,
    is_for_apple: bool,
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
            is_for_apple: said
                .lines()
                .any(|it| it.starts_with("Target: ") && it.contains("-apple-")),
        }
    }

    /// Clang warns of the preprocessor's flags when it is given preprocessed text.
    pub(super) fn quiet_flags(&self) -> &[&str] {
        if self.is_clang { &["-Qunused-arguments"] } else { &[] }
    }

    /// For a shared library whose calls of each of the `wrapped` go to `__wrap_` and its name.
    /// Apple's linker has no such option, so there they go where they would have gone.
    pub fn link_flags(&self, wrapped: &[&str]) -> Vec<String> {
        let own = if self.is_for_apple { &APPLE_LINK_FLAGS[..] } else { &LINK_FLAGS };
        // Clang would leave a sanitizer's runtime to the program, and ours has none.
        let clangs =
            if self.is_clang { &["-Qunused-arguments", "-shared-libsan"][..] } else { &[] };
        let wraps = wrapped.iter().filter(|_| !self.is_for_apple);
        let flags = ["-shared"].iter().chain(own).chain(clangs).map(|&flag| flag.into());
        flags.chain(wraps.map(|name| format!("-Wl,--wrap={name}"))).collect()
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
    let is_among = |path: &PathBuf, starts: &[&str]| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        starts.iter().any(|start| name.starts_with(start))
    };
    let (sanitizers, others): (Vec<_>, Vec<_>) =
        library.needed()?.into_iter().partition(|it| is_among(it, &SANITIZER_RUNTIMES));
    if sanitizers.is_empty() {
        return Ok(Vec::new());
    }
    let for_cpp = others.into_iter().filter(|it| is_among(it, &CPP_RUNTIMES));
    sanitizers.into_iter().chain(for_cpp).map(|runtime| locate(compiler, runtime)).collect()
}

fn locate(compiler: &Compiler, runtime: PathBuf) -> Result<PathBuf, Error> {
    if runtime.is_absolute() {
        return Ok(runtime);
    }
    let name = runtime.file_name().unwrap_or_default().display();
    let printed = compiler.with([format!("-print-file-name={name}")]).run("anything")?;
    let path = PathBuf::from(String::from_utf8_lossy(&printed).trim_end());
    let unknown = || Error::Unusable(format!("the C compiler does not say where {name} is"));
    Some(path).filter(|path| !path.as_os_str().is_empty()).ok_or_else(unknown)
}
