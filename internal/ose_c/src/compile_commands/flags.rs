//! One recorded command, without all that says what to write, what to warn of, or how to link.
//!
//! A word that is not known is kept, since it may change the code.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use super::words::spelt_out;
use super::{Recorded, settled};
use crate::Language;

const DRIVERS: [&str; 6] = ["cc", "c++", "gcc", "g++", "clang", "clang++"];
/// The operand of each of these is the rest of its word, or else the next word.
const WITH_A_PATH: [&str; 8] =
    ["-I", "-isystem", "-iquote", "-idirafter", "-isysroot", "--sysroot", "-include", "-imacros"];
const DROPPED_WITH_OPERAND: [&str; 8] =
    ["-o", "-MF", "-MT", "-MQ", "-MJ", "-L", "-l", "-include-pch"];
/// They only start like one of those.
const NAMESAKES: [&str; 4] = ["-I-", "-isystem-after", "-objc", "-openmp"];

/// The operand of each of these is the next word, whatever that looks like.
const DROPPED_WITH_NEXT_WORD: [&str; 4] =
    ["-Xlinker", "--serialize-diagnostics", "-dumpbase", "-dumpdir"];
const KEPT_WITH_NEXT_WORD: [&str; 4] = ["-Xclang", "-Xpreprocessor", "-Xassembler", "-mllvm"];

const DROPPED: [&str; 7] = ["-c", "--compile", "-S", "-E", "-shared", "-static", "-pie"];
const DROPPED_STARTS: [&str; 7] =
    ["-M", "-W", "-pedantic", "-save-temps", "-fdiagnostics-", "-fcolor-diagnostics", "-fdeps-"];
/// To turn a warning off may be to turn off an error. `-Wa,` is for the assembler.
const KEPT_STARTS: [&str; 2] = ["-Wno-", "-Wa,"];

/// A word with one of these extensions is something else to compile or to link, and no operand.
const INPUTS: [&str; 7] = ["c", "s", "S", "o", "a", "so", "dylib"];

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

    /// The code around a case needs C++11, and the compiler's word on a case that calls wrongly.
    pub fn suits_a_case(&self) -> bool {
        let Self::Other(word) = self else { return true };
        let is_ancient =
            word.starts_with("-std=") && (word.ends_with("++98") || word.ends_with("++03"));
        !is_ancient && word != "-w"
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
    let arguments = command.get(driver.unwrap_or(0) + 1..).unwrap_or_default();
    let (mut words, mut flags) = (spelt_out(arguments, directory)?.into_iter(), Vec::new());
    let mut may_take_an_operand = false;
    while let Some(word) = words.next() {
        let is_an_option = word.starts_with('-');
        if !std::mem::take(&mut may_take_an_operand) && !is_an_option {
            continue;
        }
        let is_a_namesake = NAMESAKES.iter().any(|start| word.starts_with(start));
        let mut operand_of = |option: &str| match word.strip_prefix(option)? {
            _ if is_a_namesake => None,
            "" => words.next(),
            rest => Some(rest.into()),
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
        } else if let Some(define) = operand_of("-D") {
            flags.push(Flag::Define(define));
        } else if let Some(name) = operand_of("-U") {
            flags.push(Flag::Other(format!("-U{name}")));
        } else if let Some(name) = operand_of("-x") {
            match &*name {
                "c" => language = Language::C,
                "c++" => language = Language::Cpp,
                _ if name.ends_with("-header") => return Ok(None),
                _ => {}
            }
        } else if DROPPED_WITH_NEXT_WORD.contains(&&*word) {
            words.next();
        } else if KEPT_WITH_NEXT_WORD.contains(&&*word) {
            match words.next() {
                // CMake's precompiled header was made with other flags than ours.
                Some(operand) if operand == "-include-pch" => _ = words.nth(1),
                Some(operand) if operand == "-emit-pch" => return Ok(None),
                operand => flags.extend([word].into_iter().chain(operand).map(Flag::Other)),
            }
        } else if !is_dropped(&word) && !is_an_input(&word, directory, &source) {
            may_take_an_operand = is_an_option && !word.contains('=');
            flags.push(Flag::Other(with_whole_path(word, directory)));
        }
    }
    Ok(Some(Recorded { source, language, flags }))
}

fn is_dropped(word: &str) -> bool {
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
    DROPPED.contains(&word) || (starts_with_any(&DROPPED_STARTS) && !starts_with_any(&KEPT_STARTS))
}

fn is_an_input(word: &str, directory: &Path, source: &Path) -> bool {
    let is_of_an_input =
        |extension: &OsStr| INPUTS.iter().chain(&Language::CPP_SOURCES).any(|it| extension == *it);
    !word.starts_with('-')
        && (Path::new(word).extension().is_some_and(is_of_an_input)
            || settled(&directory.join(word)) == source)
}

/// We run the compiler in another folder. So an operand that names a file there gets its whole path.
fn with_whole_path(word: String, directory: &Path) -> String {
    let start =
        if word.starts_with('-') { word.find('=').map_or(word.len(), |at| at + 1) } else { 0 };
    let (option, operand) = word.split_at(start);
    let path = directory.join(operand);
    // `-march=native` names no file, even if one is called that.
    if operand.contains(['.', '/']) && path.exists() {
        // The operand may be a prefix, to which the compiler adds a name.
        let slash = if operand.ends_with('/') { "/" } else { "" };
        format!("{option}{}{slash}", settled(&path).display())
    } else {
        word
    }
}

/// `g++` for `/usr/bin/x86_64-linux-gnu-g++-12`.
fn driver_name(word: &str) -> Option<&str> {
    let name = Some(word)
        .filter(|word| !word.starts_with('-') && !word.contains('='))?
        .rsplit('/')
        .next()?;
    name.split('-').find(|part| DRIVERS.contains(part))
}
