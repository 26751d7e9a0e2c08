//! Which commit is the old revision, and what the commits since then say is meant.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::git::{self, git};

pub(super) const TRAILER: &str = "Expect-Change";

pub(super) struct Base {
    /// The real path of its repository's root.
    pub work_tree: PathBuf,
    pub commit: String,
    /// It is not the revision that was named, but the last that this has in common with `HEAD`.
    pub is_merge_base: bool,
}

impl Base {
    /// In the repository that `folder` lies in.
    pub fn find(folder: &Path, revision: &str, takes_merge_base: bool) -> Result<Self> {
        let work_tree = git::path(git(folder).args(["rev-parse", "--show-toplevel"]))
            .context("`--against` needs the project to be in a git repository")?
            .canonicalize()?;
        let named = commit_of(&work_tree, revision)?;
        // A shallow clone may lack it. What the other side has changed then shows as a difference.
        let shared = git::text(git(&work_tree).args(["merge-base", &named, "HEAD"])).ok();
        let commit = shared.filter(|_| takes_merge_base).unwrap_or_else(|| named.clone());
        Ok(Self { work_tree, is_merge_base: commit != named, commit })
    }

    /// For a report, where the user has named `revision`.
    pub fn name(&self, revision: &str) -> String {
        match self.is_merge_base {
            true => format!("{:.7}, the merge base with {revision}", self.commit),
            false => revision.into(),
        }
    }

    /// The patterns in the trailers of the commits from here to `HEAD`.
    pub fn expected_changes(&self) -> Result<Vec<String>> {
        let range = format!("{}..HEAD", self.commit);
        let log = ["log", "-z", "--no-show-signature", "--format=%B", &range, "--"];
        let messages = git::text(git(&self.work_tree).args(log))?;
        Ok(messages.split('\0').flat_map(patterns_in).collect())
    }
}

fn commit_of(work_tree: &Path, revision: &str) -> Result<String> {
    let wanted = format!("{revision}^{{commit}}");
    let verify = ["rev-parse", "--verify", "--quiet", "--end-of-options", &wanted];
    if let Ok(commit) = git::text(git(work_tree).args(verify)) {
        return Ok(commit);
    }
    let advice =
        if git::text(git(work_tree).args(["rev-parse", "--is-shallow-repository"]))? == "true" {
            "this clone is shallow, so fetch it first, or set `fetch-depth: 0` in CI"
        } else {
            "if it is a remote's, fetch it first"
        };
    bail!("git has no revision {revision:?}; {advice}")
}

/// Git takes only the last paragraph for trailers. But each `-m` makes a paragraph, and so does
/// squashing. So any line counts that starts with the key.
fn patterns_in(message: &str) -> impl Iterator<Item = String> {
    let trailers = message.lines().filter_map(|line| line.split_once(':'));
    let ours = trailers.filter(|(key, _)| key.trim_end().eq_ignore_ascii_case(TRAILER));
    ours.map(|(_, pattern)| pattern.trim().to_owned()).filter(|pattern| !pattern.is_empty())
}

#[test]
fn a_trailer_starts_its_line_in_any_case_and_paragraph() {
    let message = "Mend it\r\n\r\nexpect-change: a::b \r\n\r\nSee Expect-Change: no\n  Expect-Change: quoted\nExpect-Change:\nExpect-Change:c*";
    assert_eq!(Vec::from_iter(patterns_in(message)), ["a::b", "c*"]);
}
