//! The system's C compiler: `$CC`, or else `cc`.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::Error;
use crate::object_file::ObjectFile;

/// A compiler that takes GCC's flags, with the arguments that every call gets.
#[derive(Clone, Debug)]
pub struct Compiler {
    pub program: OsString,
    pub args: Vec<OsString>,
}

impl Compiler {
    pub fn from_env() -> Result<Self, Error> {
        let cc = env::var_os("CC").unwrap_or_default();
        let cc = cc.to_string_lossy();
        let words =
            shlex::split(&cc).ok_or_else(|| Error::new(format!("$CC has an open quote: {cc}")))?;
        let mut words = words.into_iter().map(OsString::from);
        Ok(Self { program: words.next().unwrap_or_else(|| "cc".into()), args: words.collect() })
    }

    /// This compiler with more arguments.
    #[must_use]
    pub fn with(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        let mut compiler = self.clone();
        compiler.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        compiler
    }

    /// Runs it and returns its standard output. `subject` names what is compiled, for the error.
    pub fn run(&self, subject: &str) -> Result<Vec<u8>, Error> {
        let program = self.program.display();
        let output = Command::new(&self.program).args(&self.args).stdin(Stdio::null()).output();
        let output = output.map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::new(format!(
                "the C compiler `{program}` was not found; install one, or name it in $CC"
            )),
            _ => Error::new(format!("cannot run the C compiler `{program}`: {error}")),
        })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let diagnostics = String::from_utf8_lossy(&output.stderr);
        let message =
            format!("cannot compile {subject} (`{program}`, {}):\n{diagnostics}", output.status);
        Err(Error::new(message.trim_end()))
    }

    /// Compiles `source` without linking or running it, so a cross compiler serves too.
    pub fn compile(&self, source: &str, subject: &str) -> Result<ObjectFile, Error> {
        let scratch = |error| {
            Error::new(format!("cannot use a temporary folder to compile {subject}: {error}"))
        };
        let dir = tempfile::tempdir().map_err(scratch)?;
        let (input, output) = (dir.path().join("probe.c"), dir.path().join("probe.o"));
        fs::write(&input, source).map_err(scratch)?;
        // With LTO the object would hold bitcode instead of data.
        self.with(["-c", "-w", "-fno-lto", "-fno-common", "-o"])
            .with([&output, &input])
            .run(subject)?;
        let bytes = fs::read(&output).map_err(|error| {
            Error::new(format!(
                "the C compiler `{}` wrote no object file: {error}",
                self.program.display()
            ))
        })?;
        Ok(ObjectFile::new(bytes))
    }
}
