//! `init`: a manifest, its first fixtures, and a first case if there are sources.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ose_layout::Layout;
use ose_layout::internal::Compiler;

use super::fixtures;
use crate::cli::{Init, LayoutArgs, Reporting};
use crate::files::folder_of;
use crate::output::{Findings, Verdict};
use crate::project::manifest::FILE_NAME;
use crate::project::{Audit, Declared, Project};

const EXAMPLE_PATH: &str = "cases/example.osetest";

const FIXTURES: &str = r#"
[[fixture]]
name = "ose_test_bundle"
kind = "context"
outputs = ["fixtures/context.bin", "fixtures/context.rs", "fixtures/ose_test_bundle_literal.h"]

[[fixture]]
name = "ose_test_vm"
kind = "vm"
outputs = ["fixtures/vm.bin", "fixtures/vm.rs", "fixtures/ose_test_vm_literal.h"]
"#;

const PROFILES: &str = r#"cases = ["cases/*.osetest"]
profiles.debug = { defines = ["OSE_CONF_DEBUG"], cflags = ["-O0", "-g"] }
profiles.release = { cflags = ["-O2"] }
"#;

const SWAP_EXAMPLE: &str = r#"// `call` is C, and `bundle` in it is the library's ose_bundle. Run `ose-verify test`.
case "swap exchanges the top two" {
    given bundle { "/a"(1), "/b"("two") }
    call "ose_swap(bundle)"
    expect bundle { "/b"("two"), "/a"(1) }
}
"#;

const PLAIN_EXAMPLE: &str = r#"// `call` is C, and `bundle` in it is the library's ose_bundle. Run `ose-verify test`.
case "C can change the bundle that it is given" {
    given bundle { "/a"(1) }
    call "bundle_bytes[31] += 1"
    expect bundle { "/a"(2) }
}
"#;

pub(super) fn run(args: &Init) -> Result<Verdict> {
    let path = args.layout.manifest.clone().unwrap_or_else(|| FILE_NAME.into());
    refuse_existing([&path])?;
    let declared = Declared::new(&args.layout, None)?;
    let layout = declared.layout()?;

    let root = folder_of(&path);
    let library = args
        .layout
        .headers
        .as_deref()
        .map(|dir| Sources::find(dir, root, &layout, &declared))
        .transpose()?
        .flatten();
    let section = library.as_ref().map(Sources::section).unwrap_or_default();
    let text = format!(
        "version = 1\n\n[headers]\n{}{FIXTURES}{section}",
        headers_section(&args.layout, root)?
    );
    let project = Project::parse(path.clone(), text.clone())?;

    let outputs = project
        .manifest
        .fixtures
        .iter()
        .flat_map(|fixture| &fixture.outputs)
        .map(|output| project.resolve(output.get_ref()));
    let example = library.map(|library| (project.resolve(EXAMPLE_PATH), library.example.into()));
    refuse_existing(outputs.chain(example.iter().map(|(path, _)| path.clone())))?;

    let mut findings = Findings::default();
    let mut regeneration =
        Audit { project: &project, declared: &declared, layout: &layout, findings: &mut findings }
            .regenerate(&[])?;
    regeneration.files.insert(path, text.into());
    regeneration.files.extend(example);
    let reporting = Reporting { json: args.json, github: false };
    fixtures::write(&regeneration, &reporting, &mut findings)?;
    findings
        .conclude(&reporting, fixtures::all_match(project.manifest.fixtures.len(), layout.name()))
}

fn refuse_existing(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<()> {
    match paths.into_iter().find(|path| fs::symlink_metadata(path).is_ok()) {
        Some(path) => {
            bail!("{} already exists, and `init` overwrites nothing", path.as_ref().display())
        }
        None => Ok(()),
    }
}

/// `path` from the manifest's folder, so that the manifest holds nothing of this machine.
fn relative(path: &Path, root: &Path) -> Result<String> {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path));
    let relative =
        pathdiff::diff_paths(resolved(path)?, resolved(root)?).unwrap_or_else(|| path.into());
    let text = relative
        .to_str()
        .with_context(|| format!("{} is not UTF-8, which a manifest is", path.display()))?;
    Ok(if text.is_empty() { ".".into() } else { text.into() })
}

fn key(name: &str, value: impl Into<toml::Value>) -> String {
    format!("{name} = {}\n", value.into())
}

fn headers_section(args: &LayoutArgs, root: &Path) -> Result<String> {
    let mut section = String::new();
    if let Some(dir) = &args.headers {
        section += &key("dir", relative(dir, root)?);
    }
    if !args.includes.is_empty() {
        section += &key(
            "include",
            args.includes.iter().map(|dir| relative(dir, root)).collect::<Result<Vec<_>>>()?,
        );
    }
    if !args.defines.is_empty() {
        section += &key("defines", args.defines.clone());
    }
    if let Some(layout) = &args.layout {
        section += &key(
            "layout",
            if Layout::builtin(layout).is_ok() {
                layout.clone()
            } else {
                relative(Path::new(layout), root)?
            },
        );
    }
    Ok(section)
}

struct Sources {
    pattern: String,
    headers: Vec<String>,
    example: &'static str,
}

impl Sources {
    fn find(dir: &Path, root: &Path, layout: &Layout, declared: &Declared) -> Result<Option<Self>> {
        let folders = [dir.to_owned(), dir.join("src"), dir.join("../src")];
        let Some(folder) = folders.iter().find(|folder| !files_in(folder, "c").is_empty()) else {
            return Ok(None);
        };
        let pattern = format!("{}/*.c", glob::Pattern::escape(&relative(folder, root)?));

        // Cases can call all that the library declares, if its headers go together.
        let declaration = layout.declaration();
        let mut headers = vec![declaration.context.header.clone(), declaration.vm.header.clone()];
        let others = files_in(dir, "h")
            .into_iter()
            .filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
        let all: Vec<_> = headers
            .iter()
            .cloned()
            .chain(others.filter(|name| !headers.contains(name) && !name.contains(['"', '\n'])))
            .collect();
        let compiler = Compiler::from_env()?.with(&declared.c_flags);
        let compiles = |headers: &[String], rest: &str| {
            let includes: String =
                headers.iter().map(|header| format!("#include \"{header}\"\n")).collect();
            compiler.compile(&(includes + rest), "the headers").is_ok()
        };
        if compiles(&all, "") {
            headers = all;
        }
        let has_swap =
            compiles(&headers, "void (*const ose_verify_swap)(ose_bundle) = ose_swap;\n");
        Ok(Some(Self {
            pattern: pattern.trim_start_matches("./").into(),
            headers,
            example: if has_swap { SWAP_EXAMPLE } else { PLAIN_EXAMPLE },
        }))
    }

    fn section(&self) -> String {
        format!(
            "\n[library]\n{}{}{PROFILES}",
            key("sources", vec![self.pattern.clone()]),
            key("headers", self.headers.clone())
        )
    }
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|found| found == extension)).collect();
    paths.sort();
    paths
}
