//! A revision's files in a folder of their own. The repository and the work tree stay as they are.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

/// A build may generate such files, which no revision then has.
const GENERATED: [&str; 8] = ["*.h", "*.hh", "*.hpp", "*.hxx", "*.inc", "*.inl", "*.def", "*.tcc"];
const GENERATED_IF_IGNORED: [&str; 4] = ["*.c", "*.cc", "*.cpp", "*.cxx"];

pub(super) struct Checkout {
    /// The root of the work tree, and that of the copy. Both are absolute.
    work_tree: PathBuf,
    copy: PathBuf,
    /// The files of the copy that came from the work tree, since git does not track them.
    pub borrowed: Vec<PathBuf>,
}

fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // A hook sets these for its own repository.
    git.current_dir(folder)
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE")
        .stdin(Stdio::null());
    git
}

fn output(git: &mut Command) -> Result<Vec<u8>> {
    let output = git.output().context("cannot run git")?;
    ensure!(
        output.status.success(),
        "git says: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(output.stdout)
}

fn records(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

impl Checkout {
    /// Of the repository that `folder` lies in. Whatever is at `copy` is replaced.
    pub fn new(folder: &Path, revision: &str, copy: &Path) -> Result<Self> {
        let top = output(git(folder).args(["rev-parse", "--show-toplevel"]))
            .context("`--against` needs the project to be in a git repository")?;
        let work_tree = PathBuf::from(OsStr::from_bytes(top.strip_suffix(b"\n").unwrap_or(&top)));
        let Ok(commit) = output(git(&work_tree).args([
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])) else {
            let is_shallow =
                output(git(&work_tree).args(["rev-parse", "--is-shallow-repository"]))?
                    .starts_with(b"true");
            let advice = if is_shallow {
                "this clone is shallow, so fetch it first, or set `fetch-depth: 0` in CI"
            } else {
                "if it is a remote's, fetch it first"
            };
            bail!("git has no revision {revision:?}; {advice}");
        };
        if copy.exists() {
            fs::remove_dir_all(copy)
                .with_context(|| format!("cannot remove {}", copy.display()))?;
        }
        fs::create_dir_all(copy)?;
        let mut checkout = Self { work_tree, copy: copy.canonicalize()?, borrowed: Vec::new() };
        checkout.export(Path::new(""), String::from_utf8_lossy(&commit).trim())?;
        Ok(checkout)
    }

    /// Where the copy has `path`. `None` if that lies outside the work tree.
    pub fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        Some(self.copy.join(
            path.canonicalize().ok()?.strip_prefix(self.work_tree.canonicalize().ok()?).ok()?,
        ))
    }

    /// Whether `path` is one of the copy's.
    pub fn has(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| path.starts_with(&self.copy))
    }

    /// The path in the repository of a file of the copy.
    pub fn name_of<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(&self.copy).unwrap_or(path)
    }

    /// `module` is a submodule's folder, or empty.
    fn export(&mut self, module: &Path, commit: &str) -> Result<()> {
        let repository = self.work_tree.join(module);
        let target = self.copy.join(module);
        let scratch = tempfile::tempdir()?;
        let with_own_index = || {
            let mut git = git(&repository);
            git.env("GIT_INDEX_FILE", scratch.path().join("index")).args([
                "-c",
                "core.sparseCheckout=false",
                "-c",
                "core.splitIndex=false",
            ]);
            git
        };
        output(with_own_index().args(["read-tree", "--no-recurse-submodules", commit]))?;
        output(
            with_own_index()
                .args(["checkout-index", "--all", "--force", "--prefix"])
                .arg(target.join("")),
        )?;

        for record in records(&output(git(&repository).args(["ls-tree", "-r", "-z", commit]))?) {
            let Some(rest) = record.strip_prefix(b"160000 commit ") else { continue };
            let (commit, name) =
                rest.split_at(rest.iter().position(|&byte| byte == b'\t').unwrap_or(0));
            let inner = module.join(OsStr::from_bytes(&name[1..]));
            // One that is not checked out is no part of the build.
            if self.work_tree.join(&inner).join(".git").exists() {
                let commit = String::from_utf8_lossy(commit);
                self.export(&inner, &commit).with_context(|| {
                    format!(
                        "the submodule {} lacks the commit {commit}; fetch it there",
                        inner.display()
                    )
                })?;
            }
        }

        let others = || {
            let mut git = git(&repository);
            git.args(["ls-files", "-z", "--others"]);
            git
        };
        let untracked = [
            output(others().args(["--exclude=.ose-verify", "--"]).args(GENERATED))?,
            output(
                others().args(["--ignored", "--exclude-standard", "--"]).args(GENERATED_IF_IGNORED),
            )?,
        ];
        for name in untracked
            .iter()
            .flat_map(|listing| records(listing))
            .map(|name| Path::new(OsStr::from_bytes(name)))
        {
            let from = repository.join(name);
            let to = target.join(name);
            if from.is_file() && !to.exists() && !name.iter().any(|part| part == ".ose-verify") {
                fs::create_dir_all(to.parent().unwrap_or(&target))
                    .and_then(|()| fs::copy(&from, &to))?;
                self.borrowed.push(to);
            }
        }
        Ok(())
    }
}
