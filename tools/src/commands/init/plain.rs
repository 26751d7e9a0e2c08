//! The manifest of any other C or C++ library.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ose_c::{CompileCommands, Compiler, Compilers, Language};

use super::headers::{Headers, implementing, that_go_together};
use super::search_path::hidden_header;
use super::sources::{IS_A_PROGRAM, Sources, errors_in};
use super::text::{key, left_out};
use super::{Proposal, configure};
use crate::paths::folder_of;
use crate::project::folders::{files_in, folders_under, relative};
use crate::project::sources::{Sources as Recorded, is_own};
use crate::project::{LayoutOptions, MODEST_SEARCH};

const IS_ASIDE: &str = "by its folder's name it is no part of the library";

const COMPILE_COMMANDS: [&str; 2] = ["compile_commands.json", "build/compile_commands.json"];

/// A build system's flags for a release would turn the assertions off.
const PROFILES: &str = r#"cases = ["cases/*.osetest"]
profiles.debug = { cflags = ["-O0", "-g", "-UNDEBUG"] }
profiles.release = { cflags = ["-O2"] }
"#;

const EXAMPLE: &str = "\
// `ose-verify explore` needs no case: it drafts a call of each public function from its signature.
// To check what a function returns, or to explore one that has no draft, start from a draft:
//
//     ose-verify explore --drafts NAME >>cases/example.osetest
//
// Edit it, say what to `expect`, and run `ose-verify test`.

case \"a first case\" {
    skip \"put a draft in its place\"
}
";

/// The code that lies in a project's folders.
struct Tree<'a> {
    root: &'a Path,
    /// The name of its compile commands, if it has any.
    database: Option<&'static str>,
    commands: CompileCommands,
    sources: Vec<PathBuf>,
    headers: Vec<PathBuf>,
    /// Where its headers are looked for, besides those that a build system names.
    search: BTreeSet<String>,
    notes: Vec<String>,
}

/// `None` if there is no code under `root` but programs.
pub(super) fn propose(options: &LayoutOptions, root: &Path) -> Result<Option<Proposal>> {
    let mut tree = Tree::read(options, root)?;
    let mut cflags = tree.flags(options)?;
    let compilers = tree.compilers(&cflags)?;
    let mut notes = std::mem::take(&mut tree.notes);
    let (sources, sources_key) = match tree.database {
        Some(name) => {
            let configure = configure::command_for(root, name).map(|it| key("configure", it));
            (tree.sources, key("compile_commands", name) + &configure.unwrap_or_default())
        }
        None => {
            let sources = Sources::choose(&tree.sources, &compilers);
            notes.extend(sources.notes(root)?);
            let patterns = sources.patterns(root)?;
            (sources.chosen, key("sources", patterns))
        }
    };
    if sources.is_empty() && tree.headers.is_empty() {
        return Ok(None);
    }

    let candidates = tree.headers.iter().map(|path| relative(path, root)).collect::<Result<_>>()?;
    let (language, headers) = language_and_headers(&compilers, &sources, &candidates);
    ensure!(
        !sources.is_empty() || !headers.chosen.is_empty(),
        "there is no source in {} or below it, and none of its headers compiles\n{}",
        root.display(),
        headers.notes.join("\n")
    );
    notes.extend(headers.notes);
    if sources.is_empty() {
        let compiler = compilers.for_headers(language);
        cflags.extend(
            implementing(&compiler, root, &headers.chosen).iter().map(|it| format!("-D{it}")),
        );
    }

    // The manifest's own folder is searched unless it is named.
    let cflags = Vec::from_iter(cflags.into_iter().filter(|flag| flag != "-I."));
    let cflags = if cflags.is_empty() { String::new() } else { key("cflags", cflags) };
    let language_key =
        if language == Language::Cpp { key("language", language.name()) } else { String::new() };
    let manifest = format!(
        "version = 1\n\n[library]\n{sources_key}{language_key}{}{cflags}{PROFILES}",
        key("headers", headers.chosen)
    );
    Ok(Some(Proposal { manifest, example: Some(EXAMPLE.into()), notes }))
}

impl<'a> Tree<'a> {
    fn read(options: &LayoutOptions, root: &'a Path) -> Result<Self> {
        let is_of_the_library =
            |folder: &PathBuf| is_own(folder.strip_prefix(root).unwrap_or(folder));
        let (mut folders, aside): (Vec<_>, Vec<_>) =
            folders_under(root).into_iter().partition(is_of_the_library);
        let database = COMPILE_COMMANDS.into_iter().find(|name| root.join(name).is_file());
        let Recorded { files: sources, commands } = match database {
            Some(name) => {
                Recorded::recorded_in(&root.join(name), root, Vec::new(), Path::to_owned)?
            }
            None => Recorded {
                files: folders.iter().flat_map(|it| sources_in(it)).collect(),
                ..Recorded::default()
            },
        };
        let mut notes = Vec::new();
        for folder in aside.iter().filter(|folder| !sources_in(folder).is_empty()) {
            notes.push(left_out(&format!("{}/", relative(folder, root)?), IS_ASIDE));
        }
        if database.is_some() {
            notes.extend(unbuilt(&folders, &sources, root)?);
        }

        // A build system generates headers too.
        let whole_root = root.canonicalize()?;
        let searched =
            commands.header_folders().filter_map(|folder| folder.strip_prefix(&whole_root).ok());
        let below = searched.flat_map(|folder| folders_under(&root.join(folder)));
        folders.extend(below.filter(|folder| is_of_the_library(folder) && !is_cmakes_own(folder)));
        let headers =
            Vec::from_iter(folders.iter().chain(&options.headers).flat_map(|it| headers_in(it)));

        let mut search =
            Vec::from_iter(options.includes.iter().map(PathBuf::as_path).chain([root]));
        if database.is_none() {
            // A header in `include/name` is usually included as `name/…`.
            search.extend(
                folders.iter().filter(|folder| folder.ends_with("include")).map(PathBuf::as_path),
            );
            search.extend(headers.iter().map(|path| folder_of(path)));
        }
        let search =
            search.into_iter().map(|folder| relative(folder, root)).collect::<Result<_>>()?;
        Ok(Self { root, database, commands, sources, headers, search, notes })
    }

    /// As a manifest has them. A folder that would hide a header of the system is searched only for
    /// names in quotes, or else last, whichever lets more sources compile.
    fn flags(&mut self, options: &LayoutOptions) -> Result<Vec<String>> {
        let has_cpp = self
            .sources
            .iter()
            .chain(&self.headers)
            .any(|path| Language::of(path) == Language::Cpp);
        let bare = Compiler::for_language(if has_cpp { Language::Cpp } else { Language::C })?;
        let mut hiding = BTreeSet::new();
        for folder in &self.search {
            let path = self.root.join(folder);
            let is_named = options
                .includes
                .iter()
                .any(|named| relative(named, self.root).is_ok_and(|it| it == *folder));
            if let Some(name) = hidden_header(&bare, &path).filter(|_| !is_named) {
                self.notes.push(format!(
                    "{folder}/{name} would hide the system's <{name}>, so its folder gets no `-I`"
                ));
                hiding.insert(folder);
            }
        }
        let with = |modest: &str| {
            let search = self
                .search
                .iter()
                .map(|it| format!("{}{it}", if hiding.contains(it) { modest } else { "-I" }));
            Vec::from_iter(search.chain(options.defines.iter().map(|define| format!("-D{define}"))))
        };
        let [first, second] = MODEST_SEARCH.map(with);
        let errors = |flags: &[String]| {
            anyhow::Ok(
                errors_in(&self.sources, &self.compilers(flags)?).into_iter().flatten().count(),
            )
        };
        Ok(if !hiding.is_empty() && errors(&second)? < errors(&first)? { second } else { first })
    }

    fn compilers(&self, flags: &[String]) -> Result<Compilers> {
        let from_here = |flag: &String| {
            let mut options = ["-I"].into_iter().chain(MODEST_SEARCH);
            match options.find_map(|option| Some((option, flag.strip_prefix(option)?))) {
                Some((option, folder)) => {
                    OsString::from_iter([option.as_ref(), self.root.join(folder).as_os_str()])
                }
                None => flag.into(),
            }
        };
        Ok(Compilers::new(self.commands.clone(), flags.iter().map(from_here).collect(), None)?)
    }
}

fn sources_in(folder: &Path) -> Vec<PathBuf> {
    ["c"]
        .iter()
        .chain(&Language::CPP_SOURCES)
        .flat_map(|extension| files_in(folder, extension))
        .collect()
}

fn headers_in(folder: &Path) -> Vec<PathBuf> {
    ["h"]
        .iter()
        .chain(&Language::CPP_HEADERS)
        .flat_map(|extension| files_in(folder, extension))
        .collect()
}

fn is_cmakes_own(folder: &Path) -> bool {
    folder.iter().any(|name| name == "CMakeFiles" || name == "_deps")
}

/// A sentence on each source in `folders` that is not among those of the build system's library.
fn unbuilt(folders: &[PathBuf], built: &[PathBuf], root: &Path) -> Result<Vec<String>> {
    let built = built.iter().map(|path| relative(path, root)).collect::<Result<BTreeSet<_>>>()?;
    let compilers = Compilers::new(CompileCommands::default(), Vec::new(), None)?;
    let mut notes = Vec::new();
    for path in folders.iter().flat_map(|folder| sources_in(folder)) {
        let name = relative(&path, root)?;
        if !built.contains(&name) {
            let why = if compilers.is_program(&path) {
                IS_A_PROGRAM
            } else {
                "the build system does not compile it into the library"
            };
            notes.push(left_out(&name, why));
        }
    }
    Ok(notes)
}

/// The sources decide the language. With none, it is C++ if that takes more of the headers.
fn language_and_headers(
    compilers: &Compilers,
    sources: &[PathBuf],
    candidates: &BTreeSet<String>,
) -> (Language, Headers) {
    let in_language = |language| {
        let fits =
            |name: &String| language == Language::Cpp || Language::of(Path::new(name)) == language;
        let (fitting, others): (Vec<_>, Vec<_>) = candidates.iter().cloned().partition(fits);
        let mut headers = that_go_together(&compilers.for_headers(language), fitting);
        headers
            .notes
            .extend(others.iter().map(|name| left_out(name, "it is C++, and the sources are C")));
        (language, headers)
    };
    if sources.iter().any(|source| compilers.for_source(source).language == Language::Cpp) {
        return in_language(Language::Cpp);
    }
    let in_c = in_language(Language::C);
    let in_cpp =
        (sources.is_empty() && !in_c.1.notes.is_empty()).then(|| in_language(Language::Cpp));
    in_cpp.filter(|(_, headers)| headers.chosen.len() > in_c.1.chosen.len()).unwrap_or(in_c)
}
