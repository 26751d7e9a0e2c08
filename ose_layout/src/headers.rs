use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use ose_c::{Compiler, Constant, Constants, Value, Wanted};

use crate::select::select;
use crate::{Error, Layout};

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
        self.select_with(candidates, &Compiler::from_env()?.with(self.flags()))
    }

    fn search_path(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.dir).chain(&self.includes)
    }
}

impl Layout {
    /// The built-in layout that the C headers in `dir` describe, with their sizes and registers.
    /// [`Headers`] takes compiler flags and layouts of your own.
    ///
    /// # Errors
    ///
    /// There is no C compiler, the headers do not compile, or they match no built-in layout.
    pub fn from_headers(dir: impl AsRef<Path>) -> Result<Self, Error> {
        Headers::new(&dir).layout()
    }
}

impl Headers {
    /// The folder that has them.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The compiler's flags for them: `-I` for each folder and `-D` for each define.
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

    /// The one of `candidates` that agrees with the headers, as `compiler` reads them. It must
    /// already have [`Self::flags`].
    pub fn select_with(&self, candidates: &[Layout], compiler: &Compiler) -> Result<Layout, Error> {
        select(candidates, &self.constants(candidates, compiler)?)
    }

    fn constants(&self, candidates: &[Layout], compiler: &Compiler) -> Result<Constants, Error> {
        let includes: String = self
            .header_names(candidates)?
            .iter()
            .map(|header| format!("#include <{header}>\n"))
            .collect();
        let claims =
            candidates.iter().flat_map(Layout::claims).map(|claim| (claim.name, claim.is_text));
        let registers = candidates.iter().flat_map(|layout| &layout.declaration().vm.registers);
        let flags = registers.filter_map(|register| Some((register.size_flag()?, false)));
        let wanted: BTreeMap<_, _> = claims.chain(flags).collect();
        let wanted: Vec<_> =
            wanted.into_iter().map(|(name, is_text)| Wanted { name, is_text }).collect();

        let subject = format!("the headers in {}", self.dir.display());
        let mut constants = compiler.constants(&includes, &wanted, &subject)?;
        for constant in constants.values_mut() {
            // On a 32-bit target, a negative offset that involves `sizeof` is a large unsigned number.
            if let Constant { value: Value::Int(int), .. } = constant {
                *int = u32::try_from(*int).map_or(*int, |word| word.cast_signed().into());
            }
        }
        Ok(constants)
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
