//! The system's compiler: `$CC`, or else `cc`. For C++ it is `$CXX`, if that is set.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use crate::{Error, Language, ObjectFile, diagnostics};

/// A compiler that takes GCC's flags, with the arguments that every call gets.
#[derive(Clone, Debug)]
pub struct Compiler {
    pub program: OsString,
    pub args: Vec<OsString>,
    /// That of the text which it is given.
    pub language: Language,
    /// Where errors that are too long to show are kept.
    pub log_folder: Option<PathBuf>,
}

impl Compiler {
    /// `$CC`, split as a shell would, or else `cc`.
    pub fn from_env() -> Result<Self, Error> {
        Self::for_language(Language::C)
    }

    /// GCC and Clang compile C++ under either name, so `$CC` alone keeps a project to one of them.
    pub fn for_language(language: Language) -> Result<Self, Error> {
        let command =
            |name| env::var_os(name).unwrap_or_default().to_string_lossy().trim().to_owned();
        let name =
            if language == Language::Cpp && !command("CXX").is_empty() { "CXX" } else { "CC" };
        let words = shlex::split(&command(name)).ok_or_else(|| {
            Error::Unusable(format!("${name} has an open quote: {}", command(name)))
        })?;
        let mut words = words.into_iter().map(OsString::from);
        Ok(Self {
            program: words.next().unwrap_or_else(|| "cc".into()),
            args: words.collect(),
            language,
            log_folder: None,
        })
    }

    /// This compiler with more arguments.
    #[must_use]
    pub fn with(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        let mut compiler = self.clone();
        compiler.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        compiler
    }

    /// Runs it and returns its standard output. `subject` names what is compiled, and is empty if
    /// nobody is to see the error.
    pub fn run(&self, subject: &str) -> Result<Vec<u8>, Error> {
        self.output(subject).map(|output| output.stdout)
    }

    /// The same, with its standard error too.
    pub fn output(&self, subject: &str) -> Result<Output, Error> {
        let (program, output) = (self.program.display(), self.start_and_wait()?);
        if output.status.success() {
            return Ok(output);
        }
        let keep = |said: &str| {
            diagnostics::keep(
                said,
                Some(subject).filter(|it| !it.is_empty())?,
                self.log_folder.as_deref(),
            )
        };
        Err(Error::Refused {
            what: format!("{subject} (`{program}`, {})", output.status),
            diagnostics: diagnostics::abridged(&String::from_utf8_lossy(&output.stderr), keep),
        })
    }

    fn start_and_wait(&self) -> Result<Output, Error> {
        let program = self.program.display();
        let output = Command::new(&self.program).args(&self.args).stdin(Stdio::null()).output();
        output.map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::Unusable(format!(
                "the C compiler `{program}` was not found; install one, or name it in $CC"
            )),
            _ => Error::Unusable(format!("cannot run the C compiler `{program}`: {error}")),
        })
    }

    /// The warnings and errors that `source` draws.
    pub fn diagnose(&self, source: &str, subject: &str) -> Result<String, Error> {
        with_file(source, self.language, subject, |input| {
            // With `-o`, whatever else a flag has it write goes to the temporary folder.
            let syntax =
                self.with(["-fsyntax-only", "-o"]).with([&input.with_extension("o"), input]);
            Ok(String::from_utf8_lossy(&syntax.start_and_wait()?.stderr).into_owned())
        })
    }

    /// `source` with its macros expanded and its files included.
    pub fn preprocess(&self, source: &str, subject: &str) -> Result<String, Error> {
        with_file(source, self.language, subject, |input| {
            let output = input.with_extension("i");
            self.with(["-E", "-P", "-w", "-o"]).with([&output, input]).run(subject)?;
            Ok(String::from_utf8_lossy(&self.written(&output)?).into_owned())
        })
    }

    /// Compiles `source` without linking or running it, so a cross compiler serves too.
    pub fn compile(&self, source: &str, subject: &str) -> Result<ObjectFile, Error> {
        with_file(source, self.language, subject, |input| {
            let output = input.with_extension("o");
            // With LTO the object would hold bitcode instead of data.
            self.with(["-c", "-w", "-fno-lto", "-fno-common", "-o"])
                .with([&output, input])
                .run(subject)?;
            self.written(&output).map(ObjectFile::new)
        })
    }

    /// Whether it compiles anything with these `flags`. It is asked only once in a run.
    pub fn takes(&self, flags: &[&str]) -> bool {
        static ANSWERS: Mutex<BTreeMap<Vec<OsString>, bool>> = Mutex::new(BTreeMap::new());
        let answers = || ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
        let asked = self.with(flags);
        let key = [&[self.program.clone(), self.language.name().into()], &asked.args[..]].concat();
        let known = answers().get(&key).copied();
        let takes =
            known.unwrap_or_else(|| asked.compile("int f(int x) { return x; }", "").is_ok());
        answers().insert(key, takes);
        takes
    }

    /// The assembly that `source` compiles to.
    pub fn assemble(&self, source: &str) -> Result<String, Error> {
        with_file(source, self.language, "", |input| {
            let output = input.with_extension("s");
            self.with(["-S", "-w", "-fno-lto", "-o"]).with([&output, input]).run("")?;
            Ok(String::from_utf8_lossy(&self.written(&output)?).into_owned())
        })
    }

    fn written(&self, output: &Path) -> Result<Vec<u8>, Error> {
        fs::read(output).map_err(|error| {
            Error::Unusable(format!(
                "the C compiler `{}` wrote no output: {error}",
                self.program.display()
            ))
        })
    }
}

/// Runs `work` on a file that holds `source`, in a folder that is then removed.
fn with_file<T>(
    source: &str,
    language: Language,
    subject: &str,
    work: impl FnOnce(&Path) -> Result<T, Error>,
) -> Result<T, Error> {
    let scratch = |error| {
        Error::Unusable(format!("cannot use a temporary folder to compile {subject}: {error}"))
    };
    let dir = tempfile::tempdir().map_err(scratch)?;
    let input = dir.path().join("probe").with_extension(language.extension());
    fs::write(&input, source).map_err(scratch)?;
    work(&input)
}
