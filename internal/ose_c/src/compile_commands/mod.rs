//! `compile_commands.json`: how a project's own build system compiles each source.

mod flags;
mod unity;
mod words;

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use self::flags::Flag;
use crate::{Error, Language};

#[derive(Deserialize)]
struct DatabaseEntry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// How one source is compiled.
#[derive(Clone, Debug)]
struct Recorded {
    source: PathBuf,
    language: Language,
    flags: Vec<Flag>,
}

/// The same as a compiler takes it.
pub(crate) struct Command {
    pub language: Language,
    pub flags: Vec<OsString>,
}

/// The sources of a build with their flags. Every path in it is absolute.
#[derive(Clone, Debug, Default)]
pub struct CompileCommands {
    recorded: Vec<Recorded>,
    by_source: HashMap<PathBuf, usize>,
}

/// With no links or `..` in it, as far as it exists.
fn settled(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}

impl CompileCommands {
    /// Of the text of a file in `folder`. A source that is listed twice has its first flags.
    pub fn parse(text: &str, folder: &Path) -> Result<Self, Error> {
        let entries: Vec<DatabaseEntry> =
            serde_json::from_str(text).map_err(|error| Error::Unusable(error.to_string()))?;
        let mut all = Vec::new();
        for DatabaseEntry { directory, file, arguments, command } in entries {
            let unreadable =
                |why: &str| Error::Unusable(format!("the entry for {} {why}", file.display()));
            let words = match (arguments, command) {
                (Some(words), _) => words,
                (None, Some(command)) => {
                    shlex::split(&command).ok_or_else(|| unreadable("has an open quote"))?
                }
                (None, None) => return Err(unreadable("has neither `arguments` nor `command`")),
            };
            let directory = folder.join(directory);
            let source = settled(&directory.join(&file));
            all.extend(
                flags::read(&words, &directory, source)
                    .map_err(|error| unreadable(&error.to_string()))?,
            );
        }
        Ok(Self::from_iter(unity::split_if_overlapping(all)))
    }

    /// In the order of the file.
    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        self.recorded.iter().map(|recorded| &*recorded.source)
    }

    /// The folders in which some source looks for headers of its own project.
    pub fn header_folders(&self) -> impl Iterator<Item = &Path> {
        let flags = self.recorded.iter().flat_map(|recorded| &recorded.flags);
        flags.filter_map(|flag| {
            if let Flag::Path("-I" | "-iquote", folder) = flag { Some(&**folder) } else { None }
        })
    }

    /// Only for `sources`.
    #[must_use]
    pub fn only_for(&self, sources: &[PathBuf]) -> Self {
        sources.iter().filter_map(|source| self.recorded_for(source)).cloned().collect()
    }

    /// For a copy of the project. `moved` says where that has each path.
    #[must_use]
    pub fn moved(&self, moved: impl Fn(&Path) -> PathBuf) -> Self {
        let flag = |flag: &Flag| match flag {
            Flag::Path(option, path) => Flag::Path(option, moved(path)),
            other => other.clone(),
        };
        let each = |old: &Recorded| Recorded {
            source: moved(&old.source),
            language: old.language,
            flags: old.flags.iter().map(flag).collect(),
        };
        self.recorded.iter().map(each).collect()
    }

    fn recorded_for(&self, source: &Path) -> Option<&Recorded> {
        Some(&self.recorded[*self.by_source.get(&settled(source))?])
    }

    pub(crate) fn of(&self, source: &Path) -> Option<Command> {
        let Recorded { language, flags, .. } = self.recorded_for(source)?;
        let named =
            ["-x", language.name()].into_iter().filter(|_| *language != Language::of(source));
        Some(Command {
            language: *language,
            flags: flags.iter().flat_map(Flag::words).chain(named.map(OsString::from)).collect(),
        })
    }

    /// Those of the first source in `language`, with the folders and macros that only others have.
    pub(crate) fn flags_for_headers(&self, language: Language) -> Vec<OsString> {
        let first = self.recorded.iter().find(|recorded| recorded.language == language);
        let own = first.iter().flat_map(|first| &first.flags).filter(|flag| flag.suits_a_case());
        let mut seen = HashSet::<_>::from_iter(own.clone().map(Flag::subject));
        let others = self.recorded.iter().flat_map(|recorded| &recorded.flags);
        let others = others.filter(|flag| flag.shapes_headers() && seen.insert(flag.subject()));
        own.chain(others).flat_map(Flag::words).collect()
    }
}

impl FromIterator<Recorded> for CompileCommands {
    fn from_iter<I: IntoIterator<Item = Recorded>>(all: I) -> Self {
        let mut commands = Self::default();
        for recorded in all {
            let next = commands.recorded.len();
            if *commands.by_source.entry(recorded.source.clone()).or_insert(next) == next {
                commands.recorded.push(recorded);
            }
        }
        commands
    }
}

#[test]
fn only_what_shapes_the_code_is_kept() {
    let text = r#"[
        {"directory": "/p/b", "file": "/p/a.c", "command": "ccache /bin/gcc-12 -D 'T=\"a b\"' -Iinc -isystem /s -Wall -MD -MT a.o -MF a.d -Wp,-MMD,a.d -o a.o -c /p/a.c"},
        {"directory": "/p/b", "file": "/p/a.c", "command": "cc -DTWICE -c /p/a.c"},
        {"directory": "b", "file": "c.c", "arguments": ["cmake", "-E", "env", "g++", "-DT=2", "-DC", "-Xclang", "-x1", "-O2", "-oc.o", "c.c", "d.c", "-lm"]},
        {"directory": "/p", "file": "pch.cxx", "command": "c++ -x c++-header -c pch.cxx"}]"#;
    let commands = CompileCommands::parse(text, Path::new("/p")).unwrap();
    assert!(commands.sources().eq(["/p/a.c", "/p/b/c.c"].map(Path::new)));
    let flags = |source| commands.of(Path::new(source)).unwrap().flags;
    assert_eq!(flags("/p/a.c"), ["-DT=\"a b\"", "-I/p/b/inc", "-isystem", "/s"]);
    assert_eq!(flags("/p/b/c.c"), ["-DT=2", "-DC", "-Xclang", "-x1", "-O2", "-x", "c++"]);
    assert_eq!(
        commands.flags_for_headers(Language::C),
        ["-DT=\"a b\"", "-I/p/b/inc", "-isystem", "/s", "-DC"]
    );
}

#[cfg(test)]
fn flags_of(arguments: &str, directory: &Path) -> Result<String, Error> {
    let entry = serde_json::json!([{"directory": directory, "file": "a.c", "command": format!("cc {arguments} -c a.c")}]);
    let commands = CompileCommands::parse(&entry.to_string(), directory)?;
    let flags = commands.of(&directory.join("a.c")).unwrap().flags;
    assert_eq!(flags, commands.flags_for_headers(Language::C));
    Ok(flags.join(" ".as_ref()).to_string_lossy().replace(&*directory.to_string_lossy(), "HERE"))
}

#[test]
fn what_is_not_known_to_be_idle_is_passed_on() {
    for (recorded, kept) in [
        ("-Wp,-UA,-DB=7 -DB=1", "-DB=1 -UA -DB=7"),
        ("-Wp,-MD,a.d,-D,A,-traditional -Xpreprocessor -DC", "-DA -Xpreprocessor -traditional -DC"),
        ("-DA=1 -UA -DA=2", "-DA=1 -UA -DA=2"),
        (
            "-A system=unix -iprefix /no/where/ --std c99",
            "-A system=unix -iprefix /no/where/ --std c99",
        ),
        ("--include=b.h --include c.h --define-macro=A=1", "-include b.h -include c.h -DA=1"),
        ("--include-directory=inc --sysroot=/s --output=a.o", "-IHERE/inc --sysroot /s"),
        (
            "-Wno-narrowing -Werror=all -Wa,--noexecstack -Wl,-z,now",
            "-Wno-narrowing -Wa,--noexecstack",
        ),
        ("launched-compiler -Xlinker -z -Xlinker now b.o -l m", ""),
    ] {
        assert_eq!(flags_of(recorded, Path::new("/p")).unwrap(), kept);
    }
}

#[test]
fn response_files_nest_and_paths_start_at_the_directory() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path().canonicalize().unwrap();
    for (name, text) in [
        ("outer", "\u{feff}-DA\r\n@inner\r\n"),
        ("inner", "-specs=my.specs"),
        ("my.specs", ""),
        ("loop", "@loop"),
    ] {
        std::fs::write(here.join(name), text).unwrap();
    }
    assert_eq!(flags_of("@outer", &here).unwrap(), "-DA -specs=HERE/my.specs");
    assert_eq!(flags_of("-iprefix ./", &here).unwrap(), "-iprefix HERE/");
    assert!(flags_of("@loop", &here).unwrap_err().to_string().contains("nest"));
}
