//! Which files make up a project's library, and how its own build system compiles them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ose_c::{CompileCommands, Compilers};
use ose_input::files;

use crate::limits::MAX_INPUT_LEN;
use crate::paths::folder_of;

/// Folders whose code is about the library, or for another system.
const ASIDE: [&str; 14] = [
    "test",
    "tests",
    "testing",
    "example",
    "examples",
    "demo",
    "demos",
    "bench",
    "benchmarks",
    "fuzz",
    "doc",
    "docs",
    "win32",
    "windows",
];

#[derive(Clone, Default)]
pub(crate) struct Sources {
    pub files: Vec<PathBuf>,
    pub commands: CompileCommands,
}

/// Whether `path`, which counts from a project's root, may be a part of its library.
pub(crate) fn is_own(path: &Path) -> bool {
    !path.iter().any(|name| ASIDE.contains(&name.to_string_lossy().to_lowercase().as_str()))
}

impl Sources {
    /// Those of the `compile_commands.json` at `path`, or else the `named`, but for programs.
    /// `moved` says where the project has each path that the file names.
    pub fn recorded_in(
        path: &Path,
        root: &Path,
        named: Vec<PathBuf>,
        moved: impl Fn(&Path) -> PathBuf,
    ) -> Result<Self> {
        let text = files::read_text(path, MAX_INPUT_LEN)
            .context("cannot read the compile commands; run the build system first")?;
        let commands = CompileCommands::parse(&text, folder_of(path))
            .with_context(|| format!("cannot read {}", path.display()))?
            .moved(moved);
        let whole_root = root.canonicalize()?;
        let own = |source: &Path| {
            let within =
                pathdiff::diff_paths(source, &whole_root).filter(|within| is_own(within))?;
            Some(if root == Path::new(".") { within } else { root.join(within) })
        };
        let mut files =
            if named.is_empty() { commands.sources().filter_map(own).collect() } else { named };
        for file in &files {
            ensure!(
                file.is_file(),
                "{} names {}, which is not there; run the build system again",
                path.display(),
                file.display()
            );
        }
        let compilers = Compilers::new(commands.clone(), Vec::new(), None)?;
        files.retain(|file| !compilers.is_program(file));
        // A header-only library has flags only where a program uses it.
        Ok(Self {
            commands: if files.is_empty() { commands } else { commands.only_for(&files) },
            files,
        })
    }

    /// For a copy of the project at another revision. `moved` says where that would have each path.
    pub fn moved(&self, moved: impl Fn(&Path) -> PathBuf) -> Result<Self> {
        let commands = self.commands.moved(&moved);
        let compilers = Compilers::new(commands.clone(), Vec::new(), None)?;
        let mut files: Vec<_> =
            self.files.iter().map(|file| moved(file)).filter(|file| file.is_file()).collect();
        // Today's commands know nothing of a source that has been removed or renamed since.
        for folder in
            self.files.iter().map(|file| folder_of(file)).collect::<std::collections::BTreeSet<_>>()
        {
            let entries = moved(folder).read_dir().into_iter().flatten().flatten();
            let gone = entries
                .filter(|entry| !folder.join(entry.file_name()).exists())
                .map(|entry| entry.path());
            let is_like_the_rest =
                |path: &PathBuf| self.files.iter().any(|file| file.extension() == path.extension());
            files.extend(gone.filter(|path| is_like_the_rest(path) && !compilers.is_program(path)));
        }
        Ok(Self { files, commands })
    }
}
