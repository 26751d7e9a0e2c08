//! The manifest and the first cases of any other C or C++ library.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ose_c::{CompileCommands, Compilers, Language};

use super::Proposal;
use super::folders::{files_in, folders_under, key, relative};
use super::headers::that_go_together;
use crate::paths;
use crate::project::sources::{Sources, is_own};
use crate::project::{LayoutChoice, LayoutOptions};

const COMPILE_COMMANDS: [&str; 2] = ["compile_commands.json", "build/compile_commands.json"];

/// A build system's flags for a release would turn the assertions off.
const PROFILES: &str = r#"cases = ["cases/*.osetest"]
profiles.debug = { cflags = ["-O0", "-g", "-UNDEBUG"] }
profiles.release = { cflags = ["-O2"] }
"#;

const EXAMPLE: &str = r#"// `call` is LANGUAGE. Put your library's functions in it, remove each `skip`, and run `ose-verify test`.
// If a call needs a variable, declare it before the call: `setup "my_message message;"`.

case "the decoder refuses every fault" {
    skip "name your decoder"
    for bad in variants("/a"(1, "two", b"3"))
    given packet bad
    REFUSAL
}

case "the encoder fills a buffer that is just long enough" {
    skip "name your encoder"
    any address: address, text: string
    let m = address(text)
    given buffer len(m)
    call "my_encode(buffer, buffer_size, address, text)"
    expect written m
}

// `ose-verify explore` searches for bytes that make it crash, hang or leave the packet.
case "the decoder survives any bytes" {
    skip "name your decoder"
    any input: bytes
    given packet input
    call "DECODING"
    expect unchanged
}
"#;

fn example(language: Language) -> String {
    let (name, refusal, decoding) = match language {
        Language::C => (
            "C",
            "call \"my_decode(packet, packet_size) < 0\"\n    expect returns true",
            "my_decode(packet, packet_size)",
        ),
        Language::Cpp => (
            "C++",
            "call \"my_decode(packet, packet_size)\"\n    expect throws",
            "try { my_decode(packet, packet_size); } catch (const my_error &) {}",
        ),
    };
    EXAMPLE.replace("LANGUAGE", name).replace("REFUSAL", refusal).replace("DECODING", decoding)
}

/// `None` if there is no code under `root` but programs.
pub(super) fn propose(options: &LayoutOptions, root: &Path) -> Result<Option<Proposal>> {
    let is_of_the_library = |folder: &PathBuf| is_own(folder.strip_prefix(root).unwrap_or(folder));
    let mut folders: Vec<_> = folders_under(root).into_iter().filter(is_of_the_library).collect();
    let recorded = COMPILE_COMMANDS.into_iter().find(|name| root.join(name).is_file());
    let (sources, sources_key) = match recorded {
        Some(name) => (
            Sources::recorded_in(&root.join(name), root, Vec::new())?,
            key("compile_commands", name),
        ),
        None => found_sources(&folders, root)?,
    };
    // A build system generates headers too.
    let whole_root = root.canonicalize()?;
    let searched = sources
        .commands
        .header_folders()
        .filter_map(|folder| folder.strip_prefix(&whole_root).ok());
    folders.extend(
        searched
            .flat_map(|folder| folders_under(&root.join(folder)))
            .filter(|folder| is_of_the_library(folder) && !is_cmakes_own(folder)),
    );
    let headers_in = |folder| {
        ["h"]
            .iter()
            .chain(&Language::CPP_HEADERS)
            .flat_map(move |extension| files_in(folder, extension))
    };
    let header_files: Vec<_> =
        folders.iter().chain(&options.headers).map(PathBuf::as_path).flat_map(headers_in).collect();
    if sources.files.is_empty() && header_files.is_empty() {
        return Ok(None);
    }

    // A header in `include/name` is usually included as `name/…`.
    let roots = folders.iter().filter(|folder| folder.ends_with("include")).map(PathBuf::as_path);
    let guessed = roots
        .chain(header_files.iter().map(|path| paths::folder_of(path)))
        .filter(|_| recorded.is_none());
    let search: BTreeSet<_> =
        guessed.chain(options.includes.iter().map(PathBuf::as_path)).collect();
    let search_flags = [root]
        .into_iter()
        .chain(search.iter().copied())
        .flat_map(|folder| [OsString::from("-I"), folder.into()]);
    let flags = LayoutChoice::new(options, None)?.c_flags.into_iter().chain(search_flags).collect();
    let candidates =
        header_files.iter().map(|path| relative(path, root)).collect::<Result<BTreeSet<_>>>()?;
    let (language, headers) = language_and_headers(
        &Compilers::new(sources.commands, flags, None)?,
        &sources.files,
        candidates,
    );
    ensure!(
        !sources.files.is_empty() || !headers.is_empty(),
        "there is no source in {} or below it, and none of its headers compiles",
        root.display()
    );

    let search =
        search.into_iter().map(|folder| relative(folder, root)).collect::<Result<BTreeSet<_>>>()?;
    let search =
        search.into_iter().filter(|folder| folder != ".").map(|folder| format!("-I{folder}"));
    let cflags: Vec<_> =
        search.chain(options.defines.iter().map(|define| format!("-D{define}"))).collect();
    let cflags = if cflags.is_empty() { String::new() } else { key("cflags", cflags) };
    let language_key =
        if language == Language::Cpp { key("language", language.name()) } else { String::new() };
    let manifest = format!(
        "version = 1\n\n[library]\n{sources_key}{language_key}{}{cflags}{PROFILES}",
        key("headers", headers)
    );
    Ok(Some(Proposal { manifest, example: Some(example(language)) }))
}

fn is_cmakes_own(folder: &Path) -> bool {
    folder.iter().any(|name| name == "CMakeFiles" || name == "_deps")
}

/// The sources in `folders` that are no programs, and the manifest's line for them.
fn found_sources(folders: &[PathBuf], root: &Path) -> Result<(Sources, String)> {
    let search = folders.iter().flat_map(|folder| [OsString::from("-I"), folder.into()]).collect();
    let compilers = Compilers::new(CompileCommands::default(), search, None)?;
    let (mut sources, mut patterns) = (Sources::default(), Vec::new());
    let pattern = |path: &Path| relative(path, root).map(|path| glob::Pattern::escape(&path));
    for folder in folders {
        for extension in ["c"].iter().chain(&Language::CPP_SOURCES) {
            let (programs, parts): (Vec<_>, Vec<_>) = files_in(folder, extension)
                .into_iter()
                .partition(|path| compilers.is_program(path));
            match (programs.is_empty(), parts.is_empty()) {
                (true, false) => patterns.push(
                    format!("{}/*.{extension}", pattern(folder)?)
                        .trim_start_matches("./")
                        .to_owned(),
                ),
                _ => patterns
                    .extend(parts.iter().map(|path| pattern(path)).collect::<Result<Vec<_>>>()?),
            }
            sources.files.extend(parts);
        }
    }
    Ok((sources, key("sources", patterns)))
}

/// The sources decide the language. With none, it is C++ if that takes more of the headers.
fn language_and_headers(
    compilers: &Compilers,
    sources: &[PathBuf],
    candidates: BTreeSet<String>,
) -> (Language, Vec<String>) {
    let in_language = |language| {
        let fitting = candidates.iter().filter(|header| {
            language == Language::Cpp || Language::of(Path::new(header)) == language
        });
        (language, that_go_together(&compilers.for_headers(language), fitting.cloned().collect()))
    };
    if sources.iter().any(|source| compilers.for_source(source).language == Language::Cpp) {
        return in_language(Language::Cpp);
    }
    let in_c = in_language(Language::C);
    let in_cpp =
        (sources.is_empty() && in_c.1.len() < candidates.len()).then(|| in_language(Language::Cpp));
    in_cpp.filter(|(_, headers)| headers.len() > in_c.1.len()).unwrap_or(in_c)
}
