use std::collections::BTreeMap;
use std::ffi::{CStr, OsString};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::claims::{Claim, Constants, Value};
use crate::compiler::Compiler;
use crate::object_file::ObjectFile;
use crate::select::select;
use crate::{Error, Layout};

const SYMBOL_PREFIX: &str = "ose_verify_probe_";

/// A library's C headers, and the flags that it is built with.
///
/// The C compiler (`$CC`, or else `cc`) reads them. Nothing is linked or run.
///
/// ```no_run
/// let layout = ose_layout::Headers::new("include").define("OSE_CONF_DEBUG").layout()?;
/// # Ok::<(), ose_layout::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Headers {
    dir: PathBuf,
    includes: Vec<PathBuf>,
    defines: Vec<String>,
}

impl Headers {
    /// The headers in `dir`.
    pub fn new(dir: impl AsRef<Path>) -> Self {
        Self { dir: dir.as_ref().into(), includes: Vec::new(), defines: Vec::new() }
    }

    /// Adds a folder to search, as `-I` does.
    pub fn include(mut self, dir: impl AsRef<Path>) -> Self {
        self.includes.push(dir.as_ref().into());
        self
    }

    /// Defines `NAME` or `NAME=VALUE`, as `-D` does.
    pub fn define(mut self, definition: impl Into<String>) -> Self {
        self.defines.push(definition.into());
        self
    }

    /// The built-in layout that these headers describe, with their sizes and registers.
    ///
    /// # Errors
    ///
    /// There is no C compiler, the headers do not compile, or they match no built-in layout.
    pub fn layout(&self) -> Result<Layout, Error> {
        self.select_among(Layout::builtins())
    }

    /// `layout` with the sizes and registers of these headers.
    ///
    /// # Errors
    ///
    /// There is no C compiler, the headers do not compile, or they contradict `layout`.
    pub fn select(&self, layout: &Layout) -> Result<Layout, Error> {
        self.select_among(std::slice::from_ref(layout))
    }

    fn select_among(&self, candidates: &[Layout]) -> Result<Layout, Error> {
        let compiler = Compiler::from_env()?.with(self.flags());
        select(candidates, &self.probe(candidates, &compiler)?)
    }
}

#[doc(hidden)]
impl Headers {
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn search_path(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.dir).chain(&self.includes)
    }

    pub fn flags(&self) -> Vec<OsString> {
        // Joined to their flags, so that no value can be taken for an option.
        let includes = self.search_path().map(|dir| {
            let mut flag = OsString::from("-I");
            flag.push(if dir.as_os_str().is_empty() { Path::new(".") } else { dir });
            flag
        });
        includes
            .chain(self.defines.iter().map(|definition| format!("-D{definition}").into()))
            .collect()
    }

    /// The value of every macro that a candidate makes a claim about, from one compilation.
    /// `compiler` must already have [`Self::flags`].
    pub fn probe(&self, candidates: &[Layout], compiler: &Compiler) -> Result<Constants, Error> {
        let mut source = String::new();
        for header in self.header_names(candidates)? {
            writeln!(source, "#include <{header}>").expect("a String takes any text");
        }
        let claims: BTreeMap<_, _> = candidates
            .iter()
            .flat_map(Layout::claims)
            .map(|claim| (claim.name.clone(), claim))
            .collect();
        source.extend(claims.values().map(definition));

        let object =
            compiler.compile(&source, &format!("the headers in {}", self.dir.display()))?;
        let data = object.data()?;
        let read = |claim: Claim| {
            let bytes = data.get(format!("{SYMBOL_PREFIX}{}", claim.name).as_str())?;
            Some((claim.name, if claim.is_text { text(bytes) } else { int(bytes)? }))
        };
        Ok(claims.into_values().filter_map(read).collect())
    }

    /// The headers to include. Each must be in our folders, or a copy that is installed on the
    /// system would answer in its place.
    fn header_names<'a>(&self, candidates: &'a [Layout]) -> Result<Vec<&'a str>, Error> {
        let mut names = Vec::new();
        for declaration in candidates.iter().map(Layout::declaration) {
            for name in [declaration.context.header.as_str(), &declaration.vm.header] {
                if !self.search_path().any(|dir| dir.join(name).is_file()) {
                    return Err(Error::new(format!(
                        "there is no header {name} in {}",
                        self.dir.display()
                    )));
                }
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        Ok(names)
    }
}

fn definition(Claim { name, is_text, .. }: &Claim) -> String {
    let symbol = format!("{SYMBOL_PREFIX}{name}");
    let definition = if *is_text {
        format!("const char {symbol}[] = {name};")
    } else {
        ObjectFile::define_int(&symbol, name.as_str())
    };
    // `#line` makes the compiler name the macro when its value is not a constant.
    format!("#ifdef {name}\n#line 1 \"the value of {name}\"\n{definition}\n#endif\n")
}

fn text(bytes: &[u8]) -> Value {
    Value::Text(
        CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned(),
    )
}

fn int(bytes: &[u8]) -> Option<Value> {
    let int = ObjectFile::int(bytes)?;
    // On a 32-bit target, a negative offset that involves `sizeof` is a large unsigned number.
    Some(Value::Int(u32::try_from(int).map_or(int, |word| word.cast_signed().into())))
}
