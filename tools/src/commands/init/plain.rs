//! The manifest and the first cases of any other C library.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use ose_c::{Token, Tokens};
use ose_input::files;

use super::Proposal;
use super::folders::{files_in, folders_under, includes, key, relative};
use crate::limits::MAX_INPUT_LEN;
use crate::paths;
use crate::project::{LayoutChoice, LayoutOptions};

/// Folders whose C is about the library, and no part of it.
const AROUND: [&str; 9] =
    ["test", "tests", "testing", "example", "examples", "demo", "bench", "fuzz", "doc"];

const CPP_EXTENSIONS: [&str; 3] = ["cc", "cpp", "cxx"];

const PROFILES: &str = r#"cases = ["cases/*.osetest"]
profiles.debug = { cflags = ["-O0", "-g"] }
profiles.release = { cflags = ["-O2"] }
"#;

const EXAMPLE: &str = r#"// `call` is C. Put your library's functions in it, remove each `skip`, and run `ose-verify test`.
// If a call needs a variable, declare it before the call: `setup "my_message message;"`.
case "the decoder refuses every fault" {
    skip "name your decoder"
    for bad in variants("/a"(1, "two", b"3"))
    given packet bad
    call "my_decode(packet, packet_size) < 0"
    expect returns true
}

case "the encoder fills a buffer that is just long enough" {
    skip "name your encoder"
    any address: address, text: string
    let m = address(text)
    given buffer len(m)
    call "my_encode(buffer, buffer_size, address, text)"
    expect written m
}
"#;

/// `None` if there is no C under `root` but programs.
pub(super) fn propose(options: &LayoutOptions, root: &Path) -> Result<Option<Proposal>> {
    let is_own = |folder: &PathBuf| {
        let below = folder.strip_prefix(root).unwrap_or(folder);
        !below.iter().any(|name| AROUND.contains(&name.to_string_lossy().to_lowercase().as_str()))
    };
    let folders: Vec<_> = folders_under(root).into_iter().filter(is_own).collect();
    let mut sources = Vec::new();
    for folder in &folders {
        let (programs, parts): (Vec<_>, Vec<_>) =
            files_in(folder, "c").into_iter().partition(|path| has_main(path));
        let pattern = |path: &Path| relative(path, root).map(|path| glob::Pattern::escape(&path));
        match (programs.is_empty(), parts.is_empty()) {
            (true, false) => sources
                .push(format!("{}/*.c", pattern(folder)?).trim_start_matches("./").to_owned()),
            _ => {
                sources.extend(parts.iter().map(|path| pattern(path)).collect::<Result<Vec<_>>>()?)
            }
        }
    }
    let header_files: Vec<_> =
        folders.iter().chain(&options.headers).flat_map(|folder| files_in(folder, "h")).collect();
    let in_cpp = |folder| CPP_EXTENSIONS.iter().flat_map(move |end| files_in(folder, end));
    let mut cpp = folders.iter().map(PathBuf::as_path).flat_map(in_cpp);
    if let Some(source) = cpp.find(|path| sources.is_empty() && !has_main(path)) {
        bail!(
            "{} is C++, and `init` sets up only C; write the manifest by hand, and set `CC=c++`",
            source.display()
        );
    }
    if sources.is_empty() && header_files.is_empty() {
        return Ok(None);
    }

    // A header in `include/name` is usually included as `name/…`.
    let roots = folders.iter().filter(|folder| folder.ends_with("include")).map(PathBuf::as_path);
    let with_headers = header_files.iter().map(|path| paths::folder_of(path));
    let search: BTreeSet<_> =
        roots.chain(with_headers).chain(options.includes.iter().map(PathBuf::as_path)).collect();
    let compiler = LayoutChoice::new(options, None)?.compiler()?;
    let compiler =
        compiler.with([root].iter().chain(&search).flat_map(|folder| [Path::new("-I"), folder]));
    // The cases can call all that the headers declare, as far as they go together.
    let mut headers = Vec::new();
    for header in
        header_files.iter().map(|path| relative(path, root)).collect::<Result<BTreeSet<_>>>()?
    {
        let is_nameable =
            !header.contains(|character: char| character == '"' || character.is_control());
        headers.push(header);
        if !is_nameable
            || compiler
                .compile(
                    &format!("#include <stddef.h>\n#include <stdint.h>\n{}", includes(&headers)),
                    "",
                )
                .is_err()
        {
            headers.pop();
        }
    }

    ensure!(
        !sources.is_empty() || !headers.is_empty(),
        "there is no C source in {} or below it, and none of its headers compiles as C",
        root.display()
    );
    let search =
        search.into_iter().map(|folder| relative(folder, root)).collect::<Result<BTreeSet<_>>>()?;
    let search =
        search.into_iter().filter(|folder| folder != ".").map(|folder| format!("-I{folder}"));
    let cflags: Vec<_> =
        search.chain(options.defines.iter().map(|define| format!("-D{define}"))).collect();
    let cflags = if cflags.is_empty() { String::new() } else { key("cflags", cflags) };
    let manifest = format!(
        "version = 1\n\n[library]\n{}{}{cflags}{PROFILES}",
        key("sources", sources),
        key("headers", headers)
    );
    Ok(Some(Proposal { manifest, example: Some(EXAMPLE.into()) }))
}

fn has_main(path: &Path) -> bool {
    let text = files::read(path, MAX_INPUT_LEN)
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        .unwrap_or_default();
    Tokens::new(&text)
        .zip(Tokens::new(&text).skip(1))
        .any(|pair| pair == (Token::Word("main"), Token::Punct('(')))
}
