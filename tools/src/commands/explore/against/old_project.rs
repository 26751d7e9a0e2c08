//! The project as it was, with a manifest whose paths lead into the copy.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ose_explore::Trees;

use super::checkout::Checkout;
use super::untracked::configure;
use crate::project::sources::is_own;
use crate::project::{LayoutOptions, Project, Relocation};

pub(super) struct OldProject {
    pub project: Project,
    /// The files of the copy that came from the work tree, from the root.
    borrowed: BTreeSet<PathBuf>,
    /// Today's compile commands, if it has none of its own.
    shared_commands: Option<PathBuf>,
}

impl OldProject {
    /// It has the revision's own manifest, if there is one with these profiles, and otherwise today's.
    pub fn open(today: &Project, checkout: &Checkout, profiles: &[String]) -> Result<Self> {
        let relocation = &checkout.relocation;
        let folder = relocation.of(&today.resolve("").canonicalize()?);
        ensure!(folder.starts_with(&relocation.copy), "the manifest lies outside the repository");
        std::fs::create_dir_all(&folder)?;
        let path = folder.join(today.path().file_name().unwrap_or_default());
        let has_profiles = |old: &Project| {
            old.profile_names().is_ok_and(|names| profiles.iter().all(|name| names.contains(name)))
        };
        let own =
            path.is_file().then(|| Project::open(Some(&path)).ok()).flatten().filter(has_profiles);

        let command = |project: &Project| project.manifest.library.as_ref()?.configure.clone();
        if let Some(command) = command(today).or_else(|| command(own.as_ref()?)) {
            configure(&command, &folder)?;
        }
        let borrowed = checkout.borrow_untracked()?;
        let mut project = match own {
            Some(own) => own.into_copy_of(today, relocation),
            None => today.copied_to(path, relocation)?,
        };
        let shared_commands = project.follow_build_of(today, |path| checkout.has(path))?;
        // Otherwise a library would be compared with itself.
        let sources = &project.sources()?.files;
        ensure!(
            today.sources()?.files.is_empty() || sources.iter().any(|source| checkout.has(source)),
            "it has none of the `sources`; they must be in the manifest's repository"
        );
        Ok(Self { project, borrowed, shared_commands })
    }

    pub fn into_trees(self, today: &Project, checkout: Checkout) -> Trees {
        let Checkout { relocation: Relocation { work_tree, copy }, tracked, edited, .. } = checkout;
        let outputs = today.manifest.fixtures.iter().flat_map(|fixture| &fixture.outputs);
        let ours =
            outputs.map(|output| today.resolve(output.get_ref())).chain([today.path().into()]);
        let ours = BTreeSet::from_iter(ours.flat_map(|path| path.canonicalize()));
        let is_an_input =
            |name: &&PathBuf| may_feed_a_build(name) && !ours.contains(&work_tree.join(name));
        let build_inputs = edited.iter().filter(is_an_input).cloned().collect();
        let Self { borrowed, shared_commands, .. } = self;
        Trees { work_tree, copy, tracked, edited, build_inputs, borrowed, shared_commands }
    }
}

/// Any file may, unless it is known to be for people, for tests or for git.
fn may_feed_a_build(name: &Path) -> bool {
    let file = name.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_for_others = ["readme", "license", "licence", "copying", "changelog", "news", "authors"]
        .iter()
        .any(|it| file.starts_with(it))
        || [".md", ".rst", ".adoc", ".pdf", ".png", ".jpg", ".svg", ".osetest"]
            .iter()
            .any(|it| file.ends_with(it))
        || name.iter().any(|part| {
            [".git", ".clang", ".editorconfig"]
                .iter()
                .any(|it| part.to_string_lossy().starts_with(it))
        });
    is_own(name) && !is_for_others
}

/// The command line's paths, in the copy.
pub(super) fn moved(options: &LayoutOptions, checkout: &Checkout) -> LayoutOptions {
    let moved = |path: &PathBuf| checkout.relocation.of(path);
    let layout = options.layout.as_ref().map(|name| {
        let file = checkout.relocation.of(Path::new(name));
        if file.is_file() { file.display().to_string() } else { name.clone() }
    });
    LayoutOptions {
        layout,
        headers: options.headers.as_ref().map(moved),
        includes: options.includes.iter().map(moved).collect(),
        ..options.clone()
    }
}
