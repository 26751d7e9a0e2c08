//! Compiling the sources, the cases and the runtime, and linking them.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use ose_c::build::{
    Dependencies, Files, Objects, Toolchain, Unit, aliases_for_c, sanitizer_runtimes, stem,
};
use ose_c::source::Expansion;
use ose_c::{Compiler, Language, ObjectFile};

use super::instrumentation::{Flags, describing};
use super::{
    Activity, Built, Glue, Instrumentation, Library, Profile, in_cache, memory_checks, runtime,
};
use crate::parallel;

/// Old compilers only warn of these, and each means that a case calls the library wrongly.
const CASE_ERRORS: &[&str] = &[
    "-Werror=implicit-function-declaration",
    "-Werror=int-conversion",
    "-Werror=incompatible-pointer-types",
];

/// A compiler as one build uses it.
struct Tool {
    compiler: Compiler,
    toolchain: Toolchain,
    flags: Flags,
}

impl Library<'_> {
    pub(super) fn compile_and_link(&self, profile: &Profile, glue: &Glue<'_>) -> Result<Built> {
        let Glue { instrumentation, file_stem, .. } = *glue;
        let suffix = instrumentation.suffix();
        let folder = self.settings.cache.join(&profile.name);
        let mut compilers = self.compilers(profile);
        compilers.iter_mut().for_each(|it| it.args.retain(|flag| !instrumentation.drops(flag)));
        fs::create_dir_all(folder.join("glue")).with_context(|| in_cache(&self.settings.cache))?;
        let tools = tools(&compilers, instrumentation, &folder);
        let tool_of = |index: usize| &tools[&(compilers[index].language, &*compilers[index].args)];
        let [for_cases, for_runtime] = [2, 1].map(|from_end| tool_of(compilers.len() - from_end));

        let mut units = Vec::new();
        for (index, source) in self.settings.sources.iter().enumerate() {
            let object = folder.join(format!("{}{suffix}.o", stem(source)));
            units.push(Unit { object, ..tool_of(index).unit_of_library(source) });
        }
        let path_of = |stem: &str, tool: &Tool| {
            folder
                .join("glue")
                .join(format!("{stem}{suffix}.{}", tool.compiler.language.extension()))
        };
        let glue_source = self.write(path_of(file_stem, for_cases), &glue.to_string())?;
        let errors = case_errors(profile);
        let flags = match glue.describes_headers {
            true => describing(&for_cases.compiler),
            false => {
                errors.iter().map(|&it| it.into()).chain(for_cases.flags.code.clone()).collect()
            }
        };
        units.push(for_cases.unit(glue_source.clone(), glue.subject, flags));
        let has_tracer = tools.values().any(|tool| tool.flags.is_guided);
        let runtime = runtime::source(instrumentation, has_tracer, self.settings.checks_memory);
        let runtime = self.write(path_of("runtime", for_runtime), &runtime)?;
        units.push(for_runtime.unit(runtime, "the runtime", for_runtime.flags.runtime.clone()));
        let inputs = self
            .compile_all(&Objects { profile: &profile.name, files: &Files::default() }, &units)?;

        let name = if file_stem == "cases" { String::new() } else { format!(".{file_stem}") };
        let path = self.settings.cache.join(format!("{}{name}{suffix}.so", profile.name));
        let objects = Vec::from_iter(units.into_iter().map(|unit| unit.object));
        let file = self.link(profile, instrumentation, for_runtime, &objects, &path)?;
        let (objects, ours) = objects.split_at(self.settings.sources.len());
        Ok(Built {
            path: std::path::absolute(path)?,
            preload: sanitizer_runtimes(&for_runtime.compiler, &file)?,
            variables: variables(&file, &ObjectFile::read(&ours[1])?),
            file,
            objects: objects.into(),
            glue: ours[0].clone(),
            glue_source,
            inputs,
            is_guided: tools.values().all(|tool| tool.flags.is_guided),
            is_watched: instrumentation.is_watched,
            folder: std::path::absolute(folder)?,
        })
    }

    /// One for each source, and then those for the cases and for the runtime.
    pub fn compilers(&self, profile: &Profile) -> Vec<Compiler> {
        // Only C++ can catch an exception, and link a library that has any.
        let runtime_language = if profile.compilers.has_cpp { Language::Cpp } else { Language::C };
        let of_sources =
            self.settings.sources.iter().map(|source| profile.compilers.for_source(source));
        of_sources
            .chain([profile.compiler.clone(), profile.compilers.for_headers(runtime_language)])
            .map(|compiler| match self.settings.checks_memory {
                true => compiler.with(memory_checks::flags(&compiler)),
                false => compiler,
            })
            .collect()
    }

    /// The `head` that comes before the cases, as the compiler sees it. `root` is the repository's.
    pub fn expand_headers(&self, profile: &Profile, head: &str, root: &Path) -> Result<Expansion> {
        let folder = self.settings.cache.join(&profile.name).join("glue");
        fs::create_dir_all(&folder).with_context(|| in_cache(&self.settings.cache))?;
        let path = folder.join("head").with_extension(profile.compiler.language.extension());
        let path = self.write(path, head)?;
        Ok(Expansion::of(&profile.compiler, &path, root)?)
    }

    /// What the compiler says against `glue`, which is empty if it takes it.
    pub fn errors_in(&self, profile: &Profile, glue: &Glue<'_>) -> Result<String> {
        let compiler =
            profile.compiler.with(case_errors(profile)).with(["-fdiagnostics-color=never"]);
        let said = compiler.diagnose(&glue.to_string(), glue.subject)?;
        Ok(if said.contains("error: ") { said } else { String::new() })
    }

    /// A file that has this text already is left alone, so that it is not compiled again.
    fn write(&self, path: PathBuf, text: &str) -> Result<PathBuf> {
        if !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            fs::write(&path, text).with_context(|| in_cache(&self.settings.cache))?;
        }
        Ok(path)
    }

    /// `objects` are in the order of the compilers.
    fn link(
        &self,
        profile: &Profile,
        instrumentation: Instrumentation,
        tool: &Tool,
        objects: &[PathBuf],
        path: &Path,
    ) -> Result<ObjectFile> {
        // A library of an earlier run must not stand in for one that a linker did not write.
        let _ = fs::remove_file(path);
        let (library, ours) = objects.split_at(self.settings.sources.len());
        let for_cpp =
            profile.compilers.has_cpp.then(|| cpp_link_flags(&ours[0], library)).transpose()?;
        let checked = if self.settings.checks_memory { memory_checks::WRAPPED } else { &[] };
        tool.compiler
            .with(
                tool.toolchain
                    .link_flags(&[&tool.flags.wrapped, runtime::WRAPPED, checked].concat()),
            )
            .with(objects)
            .with(self.settings.libs.iter().filter(|lib| !instrumentation.drops(lib)))
            .with(for_cpp.unwrap_or_default())
            .with(["-lm", "-o"])
            .with([path])
            .run(&format!("and link the library for the profile {}", profile.name))?;
        Ok(ObjectFile::linked(path)?)
    }

    fn compile_all(
        &self,
        objects: &Objects<'_>,
        units: &[Unit<'_>],
    ) -> Result<Vec<Option<Dependencies>>> {
        let begun = AtomicUsize::new(0);
        let compile = |unit: &Unit<'_>| {
            (self.progress)(Activity::Building(format!(
                "building {} ({}), {} of {}",
                unit.subject.escape_debug(),
                objects.profile,
                begun.fetch_add(1, Ordering::Relaxed) + 1,
                units.len()
            )));
            let compiled = objects.make(unit);
            if compiled.is_ok() {
                ControlFlow::Continue(compiled)
            } else {
                ControlFlow::Break(compiled)
            }
        };
        let mut results = Vec::new();
        parallel::for_each(units, self.settings.threads, compile, |_, compiled| {
            results.push(compiled);
            ControlFlow::Continue(())
        });
        Ok(results.into_iter().collect::<Result<_, _>>()?)
    }
}

impl Tool {
    fn unit_of_library(&self, source: &Path) -> Unit<'_> {
        // With `./` in front, a file's name cannot be taken for an option.
        let prefix = if source.to_string_lossy().starts_with(['-', '@']) { "." } else { "" };
        self.unit(
            Path::new(prefix).join(source),
            &source.display().to_string(),
            self.flags.code.clone(),
        )
    }

    fn unit(&self, source: PathBuf, subject: &str, flags: Vec<String>) -> Unit<'_> {
        Unit {
            compiler: &self.compiler,
            toolchain: &self.toolchain,
            object: source.with_extension("o"),
            source,
            subject: subject.into(),
            flags,
            macros: self.flags.macros,
        }
    }
}

/// Those of a `library` that are neither its `runtime`'s nor the compiler's own.
fn variables(library: &ObjectFile, runtime: &ObjectFile) -> Option<Vec<Range<u64>>> {
    let mut all = library.variables().ok().filter(|all| !all.is_empty())?;
    for (ours, _) in runtime.variables().ok()? {
        let mut namesakes = (0..all.len()).filter(|&index| all[index].0 == ours);
        // If the library has one of that name too, both count.
        if let (Some(only), None) = (namesakes.next(), namesakes.next()) {
            all.swap_remove(only);
        }
    }
    all.retain(|(name, _)| !["__", "_DYNAMIC", "_GLOBAL_"].iter().any(|it| name.starts_with(it)));
    all.into_iter().map(|(_, addresses)| (!addresses.is_empty()).then_some(addresses)).collect()
}

fn case_errors(profile: &Profile) -> &'static [&'static str] {
    if profile.compiler.language == Language::C { CASE_ERRORS } else { &[] }
}

/// One for each language and set of flags that `compilers` have.
fn tools<'c>(
    compilers: &'c [Compiler],
    instrumentation: Instrumentation,
    folder: &Path,
) -> HashMap<(Language, &'c [OsString]), Tool> {
    let mut tools = HashMap::new();
    let mut flags = HashMap::new();
    for given in compilers {
        tools.entry((given.language, &*given.args)).or_insert_with(|| {
            let compiler = given.with(["-fPIC", "-fno-sanitize-recover=all"]);
            let flags = flags
                .entry(given.language)
                .or_insert_with(|| instrumentation.flags(&compiler))
                .clone();
            Tool { toolchain: Toolchain::of(&compiler, folder), compiler, flags }
        });
    }
    tools
}

/// Clang takes `-lstdc++` for whichever C++ library it uses.
fn cpp_link_flags(cases: &Path, library: &[PathBuf]) -> Result<Vec<String>> {
    let library =
        library.iter().map(|path| ObjectFile::read(path)).collect::<Result<Vec<_>, _>>()?;
    // An object that holds only bitcode has no symbols to go by.
    Ok(aliases_for_c(&ObjectFile::read(cases)?, &library)
        .unwrap_or_default()
        .into_iter()
        .chain(["-lstdc++".into()])
        .collect())
}
