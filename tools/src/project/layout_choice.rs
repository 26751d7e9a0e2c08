//! Which layout applies, from the command line and the manifest.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ose_c::Compiler;
use ose_layout::{Headers, Layout};
use ose_validate::Rule;

use super::Project;

/// Which layout applies. Each option overrides the manifest's, or adds to it.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Layout")]
pub(crate) struct LayoutOptions {
    /// The project's manifest [default: the nearest ose-verify.toml upwards]
    #[arg(long, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
    /// libose-2021, libose-2022, libose-2023, or a layout file
    #[arg(long, value_name = "NAME|FILE")]
    pub layout: Option<String>,
    /// The folder with the library's C headers, which select and size the layout
    #[arg(long, value_name = "DIR")]
    pub headers: Option<PathBuf>,
    /// Define a macro for the C compiler
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Add a folder to the C compiler's search path
    #[arg(short = 'I', value_name = "DIR")]
    pub includes: Vec<PathBuf>,
}

/// What the manifest and the command line together say of the layout.
pub(crate) struct LayoutChoice {
    pub headers: Option<Headers>,
    named: Option<Layout>,
    /// `-I` for each folder and `-D` for each define.
    pub c_flags: Vec<OsString>,
    /// The command line's options that led here, for a remedy to repeat. Each has a space before it.
    pub options: String,
    /// By the manifest and the command line.
    pub allowed: Vec<Rule>,
}

/// The context of an error in reading the headers in this folder.
#[derive(Debug)]
pub(crate) struct ReadingHeaders(pub String);

impl fmt::Display for ReadingHeaders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cannot read the layout from the headers")
    }
}

impl LayoutChoice {
    pub fn new(args: &LayoutOptions, project: Option<&Project>) -> Result<Self> {
        let (mut dir, mut includes, mut defines, mut named) =
            (args.headers.clone(), Vec::new(), Vec::new(), None);
        if let Some(project) = project {
            let section = &project.manifest.headers;
            dir = dir.or_else(|| section.dir.as_ref().map(|dir| project.resolve(dir)));
            includes.extend(section.include.iter().map(|dir| project.resolve(dir)));
            defines.clone_from(&section.defines);
            if let Some(name) = section.layout.as_ref().filter(|_| args.layout.is_none()) {
                named = Some(named_layout(name, &project.resolve(name))?);
            }
        }
        includes.extend_from_slice(&args.includes);
        defines.extend_from_slice(&args.defines);
        if let Some(name) = &args.layout {
            named = Some(named_layout(name, Path::new(name))?);
        }

        let root = project.map_or(".".into(), |project| project.resolve(""));
        let headers =
            includes.iter().fold(Headers::new(dir.as_ref().unwrap_or(&root)), Headers::include);
        let headers = defines.into_iter().fold(headers, Headers::define);
        let c_flags = headers.flags();
        Ok(Self {
            headers: dir.map(|_| headers),
            named,
            c_flags,
            options: options(args),
            allowed: project.map(|project| project.manifest.allow.clone()).unwrap_or_default(),
        })
    }

    pub fn allowing(mut self, rules: &[Rule]) -> Self {
        self.allowed.extend(rules);
        self
    }

    /// For a command that also works with no project: a manifest counts only if it is named.
    pub fn outside_project(args: &LayoutOptions) -> Result<Self> {
        Self::new(
            args,
            args.manifest.as_deref().map(|path| Project::open(Some(path))).transpose()?.as_ref(),
        )
    }

    /// For a command that needs a layout: the nearest manifest answers if nothing else does.
    pub fn required(args: &LayoutOptions) -> Result<Self> {
        if args.manifest.is_some() || args.layout.is_some() || args.headers.is_some() {
            return Self::outside_project(args);
        }
        let manifest = super::nearest().context(
            "name a layout with `--layout NAME|FILE` or `--headers DIR`, or work beside a manifest",
        )?;
        Self::new(args, Some(&Project::open(Some(&manifest))?))
    }

    pub fn is_named(&self) -> bool {
        self.headers.is_some() || self.named.is_some()
    }

    /// The C compiler, with the flags that find the headers.
    pub fn compiler(&self) -> Result<Compiler> {
        Ok(Compiler::from_env()?.with(&self.c_flags))
    }

    pub fn layout(&self) -> Result<Layout> {
        self.layout_with(&[])
    }

    /// The layout as a compiler with further `flags` finds it.
    pub fn layout_with(&self, flags: &[OsString]) -> Result<Layout> {
        let candidates = self.named.as_ref().map_or(Layout::builtins(), std::slice::from_ref);
        match (&self.headers, &self.named) {
            (Some(headers), named) => {
                let fallback =
                    named.as_ref().filter(|_| self.allowed.contains(&Rule::HeaderMismatch));
                match (headers.select_with(candidates, &self.compiler()?.with(flags)), fallback) {
                    (Err(error), Some(named)) if error.mismatch().is_some() => Ok(named.clone()),
                    (Err(error), _) if error.mismatch().is_none() => Err(error.into()),
                    (selected, _) => {
                        selected.context(ReadingHeaders(headers.dir().display().to_string()))
                    }
                }
            }
            (None, Some(layout)) => Ok(layout.clone()),
            (None, None) => {
                bail!("the manifest names no layout; give `dir` or `layout` under [headers]")
            }
        }
    }
}

/// A built-in layout if there is one of that name, and otherwise the file.
fn named_layout(name: &str, path: &Path) -> Result<Layout> {
    match Layout::builtin(name) {
        Err(_) if path.exists() || path.extension().is_some() => Ok(Layout::from_file(path)?),
        builtin => Ok(builtin?),
    }
}

fn options(
    LayoutOptions { manifest, layout, headers, defines, includes }: &LayoutOptions,
) -> String {
    let path = |flag, path: &PathBuf| (flag, path.display().to_string());
    let options = (manifest.iter().map(|file| path("--manifest ", file)))
        .chain(headers.iter().map(|dir| path("--headers ", dir)))
        .chain(layout.iter().map(|layout| ("--layout ", layout.clone())))
        .chain(includes.iter().map(|dir| path("-I", dir)))
        .chain(defines.iter().map(|define| ("-D", define.clone())));
    // Only a NUL cannot be quoted, and no argument has one.
    options
        .map(|(flag, value)| format!(" {flag}{}", shlex::try_quote(&value).unwrap_or_default()))
        .collect()
}
