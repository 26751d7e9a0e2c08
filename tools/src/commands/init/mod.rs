//! `init`: a manifest, its first fixtures, and a first case if there are sources.

mod configure;
mod constructors;
mod headers;
mod libose;
mod plain;
mod search_path;
mod sources;
mod text;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ose_layout::Layout;

use super::{check, regen};
use crate::paths::folder_of;
use crate::project::manifest::FILE_NAME;
use crate::project::{Audit, LayoutChoice, LayoutOptions, Project, Regeneration, folders};
use crate::report::{self, Findings, Printable, Reporting, Verdict, YELLOW};

const EXAMPLE_PATH: &str = "cases/example.osetest";

#[derive(clap::Args)]
#[command(mut_arg("headers", |arg| arg.help("The folder with the library's C headers [default: the one that has libose's]")))]
#[command(mut_arg("manifest", |arg| arg.help("The manifest to write [default: ose-verify.toml]")))]
pub(super) struct Args {
    /// Print one JSON object to standard output, in place of text
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub layout: LayoutOptions,
}

/// The texts of a new project.
struct Proposal {
    manifest: String,
    example: Option<String>,
    /// What it leaves out, and why.
    notes: Vec<String>,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let path = args.layout.manifest.clone().unwrap_or_else(|| FILE_NAME.into());
    refuse_existing([&path])?;
    let root = folder_of(&path);
    let (options, is_libose) = with_headers(args.layout.clone(), root)?;
    let choice = LayoutChoice::new(&options, None)?;
    let layout = is_libose.then(|| choice.layout()).transpose()?;
    let Proposal { manifest, example, notes } = match &layout {
        Some(layout) => libose::propose(&options, root, layout, &choice)?,
        None => plain::propose(&options, root)?.with_context(|| {
            format!(
                "there is no C or C++ in {} or below it; run `init` in the library's folder, or name a \
                 layout with `--layout`",
                root.display()
            )
        })?,
    };

    let project = Project::parse(path.clone(), manifest.clone())?;
    let outputs = project
        .manifest
        .fixtures
        .iter()
        .flat_map(|fixture| &fixture.outputs)
        .map(|output| project.resolve(output.get_ref()));
    let example = example.map(|example| (project.resolve(EXAMPLE_PATH), example.into()));
    refuse_existing(outputs.chain(example.iter().map(|(path, _)| path.clone())))?;

    let mut findings = Findings::default();
    let mut regeneration = match &layout {
        Some(layout) => {
            Audit { project: &project, choice: &choice, layout, findings: &mut findings }
                .regenerate(&[])?
        }
        None => Regeneration::default(),
    };
    regeneration.files.insert(path.clone(), manifest.into());
    regeneration.files.extend(example);
    let reporting = Reporting { json: args.json, github: false };
    let written = regen::write(&project, &regeneration, &reporting)?;
    notes.iter().for_each(|note| report::status(YELLOW, "note:", Printable(note)));
    #[cfg(unix)]
    if project.manifest.library.is_some() {
        build(&project, layout.as_ref()).with_context(|| {
            format!(
                "the library does not build as {} describes it; mend its [library]",
                project.label()
            )
        })?;
    }
    findings.conclude_with(
        &reporting,
        &written,
        match &layout {
            Some(layout) => check::all_match(project.manifest.fixtures.len(), layout),
            None => "the library builds; now run `ose-verify explore`".into(),
        },
    )
}

/// Builds and loads it in each profile, as `test` will.
#[cfg(unix)]
fn build(project: &Project, layout: Option<&Layout>) -> Result<()> {
    let choice = LayoutChoice::new(&LayoutOptions::default(), Some(project))?;
    let threads = crate::project::default_threads();
    let profiles = project.profiles(&project.profile_names()?, &choice, threads)?;
    let progress = crate::report::Progress::start();
    let show_progress = |activity| progress.show(activity);
    project.open_library(layout, threads, &show_progress)?.ensure_builds(&profiles)
}

/// `options` with the one folder that has libose's headers, if they name none, and whether the
/// project is to have a layout.
fn with_headers(mut options: LayoutOptions, root: &Path) -> Result<(LayoutOptions, bool)> {
    let header = &Layout::builtins()[0].declaration().context.header;
    let has_header = |folder: &PathBuf| folder.join(header).is_file();
    if options.layout.is_some()
        || options.headers.iter().chain(&options.includes).any(has_header)
            && options.headers.is_some()
    {
        return Ok((options, true));
    }
    let places: Vec<_> = folders::folders_under(root).into_iter().filter(has_header).collect();
    let is_libose = match (&options.headers, places.as_slice()) {
        // Reading the layout then says what the named folder lacks.
        (Some(named), _) => !places.is_empty() || folders::files_in(named, "h").is_empty(),
        (None, []) => false,
        (None, [only]) => {
            options.headers = Some(only.clone());
            true
        }
        (None, _) => {
            let places: Vec<_> = places.iter().map(|place| place.display().to_string()).collect();
            bail!(
                "libose's headers are in several folders ({}); name one with `--headers`",
                places.join(", ")
            )
        }
    };
    Ok((options, is_libose))
}

fn refuse_existing(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<()> {
    match paths.into_iter().find(|path| fs::symlink_metadata(path).is_ok()) {
        Some(path) => {
            bail!("{} already exists, and `init` overwrites nothing", path.as_ref().display())
        }
        None => Ok(()),
    }
}
