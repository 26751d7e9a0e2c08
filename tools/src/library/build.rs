//! Compiles and links a project's library for one profile.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ose_layout::Layout;
use ose_layout::internal::Compiler;

use super::cache::{Cache, digest};
use super::depfile;
use crate::project::Declared;

/// Old compilers only warn of these, and each means that a case calls the library wrongly.
const CASE_ERRORS: [&str; 3] = [
    "-Werror=implicit-function-declaration",
    "-Werror=int-conversion",
    "-Werror=incompatible-pointer-types",
];

/// The library's calls to its own functions must not be answered by the C library's namesakes.
const BIND_LOCALLY: &[&str] = if cfg!(target_vendor = "apple") { &[] } else { &["-Wl,-Bsymbolic"] };

pub(crate) struct Build<'a> {
    pub profile: String,
    /// With the profile's flags.
    pub(super) compiler: Compiler,
    pub(super) cache: &'a Cache,
    /// A digest of the toolchain, and of which headers there are to be found.
    pub(super) environment: &'a str,
}

impl Build<'_> {
    fn cached(
        &self,
        slot: &str,
        extension: &str,
        more: &[&[u8]],
        make: impl FnOnce(&Path) -> Result<Vec<PathBuf>>,
    ) -> Result<PathBuf> {
        let args = self.compiler.args.iter().map(|arg| arg.as_encoded_bytes());
        let recipe = digest(
            [self.environment.as_bytes(), slot.as_bytes()]
                .into_iter()
                .chain(args)
                .chain(more.iter().copied()),
        );
        self.cache.get(&format!("{}/{slot}", self.profile), extension, &recipe, make)
    }

    /// Runs `compile` with a compiler that lists what it reads, and returns that list.
    fn tracking(
        &self,
        product: &Path,
        compile: impl FnOnce(&Compiler) -> Result<()>,
    ) -> Result<Vec<PathBuf>> {
        let list = product.with_extension("d");
        compile(&self.compiler.with(["-MD", "-MT", depfile::TARGET, "-MF"]).with([&list]))?;
        Ok(depfile::prerequisites(
            &fs::read_to_string(&list)
                .context("the C compiler did not list the headers that it read")?,
        ))
    }

    /// The layout as this profile's flags make it.
    pub fn layout(&self, declared: &Declared) -> Result<Layout> {
        declared.layout_by(|headers, candidates| {
            let sources: Vec<_> =
                candidates.iter().map(|layout| layout.source().as_bytes()).collect();
            let constants = self.cached("constants", "constants", &sources, |product| {
                self.tracking(product, |compiler| {
                    Ok(fs::write(
                        product,
                        serde_json::to_vec(&headers.probe(candidates, compiler)?)?,
                    )?)
                })
            })?;
            Ok(serde_json::from_slice(&fs::read(constants)?)?)
        })
    }

    pub(super) fn source(&self, source: &Path) -> Result<PathBuf> {
        let subject = source.display().to_string();
        // With `./` in front, a file's name cannot be taken for an option.
        let source = Path::new(if subject.starts_with(['-', '@']) { "." } else { "" }).join(source);
        self.cached(&format!("source {subject}"), "o", &[], |product| {
            self.compile(&source, product, &[], &subject)
        })
    }

    pub(super) fn unit(&self, name: &str, text: &str) -> Result<PathBuf> {
        self.cached(name, "o", &[text.as_bytes()], |product| {
            let source = product.with_file_name("unit.c");
            fs::write(&source, text)?;
            self.compile(&source, product, &CASE_ERRORS, name)
        })
    }

    fn compile(
        &self,
        source: &Path,
        product: &Path,
        flags: &[&str],
        subject: &str,
    ) -> Result<Vec<PathBuf>> {
        self.tracking(product, |compiler| {
            let compiler = compiler.with(flags).with(["-fPIC", "-c", "-o"]).with([product, source]);
            Ok(compiler.run(&format!("{subject} for the profile {}", self.profile)).map(drop)?)
        })
    }

    pub(super) fn link(
        &self,
        name: &str,
        objects: &[PathBuf],
        libs: &[OsString],
    ) -> Result<PathBuf> {
        let inputs: Vec<_> = objects
            .iter()
            .map(|object| object.as_os_str())
            .chain(libs.iter().map(OsString::as_os_str))
            .collect();
        let recipe: Vec<_> = inputs.iter().map(|input| input.as_encoded_bytes()).collect();
        self.cached(&format!("library of {name}"), "so", &recipe, |product| {
            // `-t` makes the linker list the files that it reads, `-l`'s among them.
            let linker = self
                .compiler
                .with(["-shared", "-Wl,-t"])
                .with(BIND_LOCALLY)
                .with(&inputs)
                .with(["-lm", "-o"])
                .with([product]);
            let listed =
                linker.run(&format!("and link the library for the profile {}", self.profile))?;
            // A member of an archive is listed as `archive(member)`.
            let file = |line: &str| {
                PathBuf::from(
                    line.strip_suffix(')')
                        .and_then(|line| line.rsplit_once('('))
                        .map_or(line, |(archive, _)| archive),
                )
            };
            Ok(String::from_utf8_lossy(&listed)
                .lines()
                .map(file)
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect())
        })
    }
}
