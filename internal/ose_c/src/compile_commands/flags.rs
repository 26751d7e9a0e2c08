//! One recorded command, without all that says what to write, what to warn of, or how to link.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::{Recorded, settled};
use crate::Language;

const DRIVERS: [&str; 6] = ["cc", "c++", "gcc", "g++", "clang", "clang++"];
/// The operand of each of these is the rest of its word, or else the next word.
const WITH_A_PATH: [&str; 8] =
    ["-I", "-isystem", "-iquote", "-idirafter", "-isysroot", "--sysroot", "-include", "-imacros"];
const DROPPED_WITH_OPERAND: [&str; 10] = [
    "-o",
    "-MF",
    "-MT",
    "-MQ",
    "-MJ",
    "--serialize-diagnostics",
    "-L",
    "-l",
    "-Xlinker",
    "-include-pch",
];
/// The operand of each of these is the next word, whatever that looks like.
const KEPT_WITH_OPERAND: [&str; 8] = [
    "-Xclang",
    "-Xpreprocessor",
    "-Xassembler",
    "-mllvm",
    "-arch",
    "-target",
    "--param",
    "-iframework",
];
const DROPPED: [&str; 7] = ["-c", "-S", "-E", "-w", "-shared", "-static", "-pie"];
const DROPPED_STARTS: [&str; 7] =
    ["-M", "-W", "-pedantic", "-save-temps", "-fdiagnostics-", "-fcolor-diagnostics", "-fdeps-"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Flag {
    Path(&'static str, PathBuf),
    /// `NAME` or `NAME=VALUE`.
    Define(String),
    Other(String),
}

impl Flag {
    pub fn words(&self) -> Vec<OsString> {
        match self {
            Self::Path("-I", folder) => {
                vec![OsString::from_iter(["-I".as_ref(), folder.as_os_str()])]
            }
            Self::Path(option, path) => vec![option.into(), path.into()],
            Self::Define(define) => vec![format!("-D{define}").into()],
            Self::Other(word) => vec![word.into()],
        }
    }

    /// Whether a header of its source may need it.
    pub fn shapes_headers(&self) -> bool {
        matches!(
            self,
            Self::Define(_) | Self::Path("-I" | "-isystem" | "-iquote" | "-idirafter", _)
        )
    }

    /// What two flags that contradict each other have in common.
    pub fn subject(&self) -> Self {
        match self {
            Self::Define(define) => {
                Self::Define(define.split('=').next().unwrap_or_default().into())
            }
            other => other.clone(),
        }
    }

    /// The code around a case needs C++11.
    pub fn is_ancient_cpp(&self) -> bool {
        matches!(self, Self::Other(word) if word.starts_with("-std=") && (word.ends_with("++98") || word.ends_with("++03")))
    }
}

/// `None` for a command that makes a precompiled header.
pub(super) fn read(
    command: &[String],
    directory: &Path,
    source: PathBuf,
) -> io::Result<Option<Recorded>> {
    // Whatever stands before the compiler is a launcher.
    let driver = command.iter().position(|word| driver_name(word).is_some());
    let is_named_cpp = driver
        .and_then(|index| driver_name(&command[index]))
        .is_some_and(|name| name.ends_with("++"));
    let mut language = if is_named_cpp { Language::Cpp } else { Language::of(&source) };
    let (mut words, mut flags) =
        (with_response_files(&command[driver.unwrap_or(0)..], directory)?.into_iter(), Vec::new());
    while let Some(word) = words.next() {
        let mut operand_of = |option: &str| match word.strip_prefix(option)? {
            "" => words.next(),
            rest => Some(
                rest.strip_prefix('=').filter(|_| option.starts_with("--")).unwrap_or(rest).into(),
            ),
        };
        if DROPPED_WITH_OPERAND.iter().any(|option| operand_of(option).is_some()) {
            continue;
        }
        if let Some((option, path)) =
            WITH_A_PATH.iter().find_map(|&option| Some((option, operand_of(option)?)))
        {
            let is_searched_for =
                matches!(option, "-include" | "-imacros") && !directory.join(&path).exists();
            flags.push(Flag::Path(
                option,
                if is_searched_for { path.into() } else { settled(&directory.join(path)) },
            ));
        } else if let Some(define) = operand_of("-D").or_else(|| operand_of("-Wp,-D")) {
            flags.push(Flag::Define(define));
        } else if let Some(name) = operand_of("-U").or_else(|| operand_of("-Wp,-U")) {
            flags.push(Flag::Other(format!("-U{name}")));
        } else if let Some(name) = operand_of("-x") {
            match &*name {
                "c" => language = Language::C,
                "c++" => language = Language::Cpp,
                _ if name.ends_with("-header") => return Ok(None),
                _ => {}
            }
        } else if KEPT_WITH_OPERAND.contains(&&*word) {
            match words.next() {
                // CMake's precompiled header was made with other flags than ours.
                Some(operand) if operand == "-include-pch" => _ = words.nth(1),
                Some(operand) if operand == "-emit-pch" => return Ok(None),
                operand => flags.extend([word].into_iter().chain(operand).map(Flag::Other)),
            }
        } else if word.starts_with('-')
            && !DROPPED.contains(&&*word)
            && !DROPPED_STARTS.iter().any(|start| word.starts_with(start))
        {
            flags.push(Flag::Other(word));
        }
    }
    Ok(Some(Recorded { source, language, flags }))
}

/// `g++` for `/usr/bin/x86_64-linux-gnu-g++-12`.
fn driver_name(word: &str) -> Option<&str> {
    let name = Some(word)
        .filter(|word| !word.starts_with('-') && !word.contains('='))?
        .rsplit('/')
        .next()?;
    name.split('-').find(|part| DRIVERS.contains(part))
}

fn with_response_files(command: &[String], directory: &Path) -> io::Result<Vec<String>> {
    let mut words = Vec::new();
    for word in command {
        let Some(name) = word.strip_prefix('@') else {
            words.push(word.clone());
            continue;
        };
        let unreadable = |why: &dyn std::fmt::Display| {
            io::Error::other(format!("names {word}, which cannot be read: {why}"))
        };
        let text =
            std::fs::read_to_string(directory.join(name)).map_err(|error| unreadable(&error))?;
        words.extend(shlex::split(&text).ok_or_else(|| unreadable(&"it has an open quote"))?);
    }
    Ok(words)
}
