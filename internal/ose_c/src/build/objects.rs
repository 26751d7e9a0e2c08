//! Object files, kept for as long as the compiler would be given the same text and flags.
//!
//! A source's preprocessed text is both the key and what is compiled. It is made again unless the
//! compiler would read just the same files, with the same contents.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use std::time::SystemTime;

use super::inputs::{are_older_than, prerequisites};
use super::{Dependencies, Files, Toolchain};
use crate::{Compiler, Error, Language};

/// Preprocessed text with one of these makes the compiler or the assembler read another file.
const READS_ANOTHER_FILE: [&str; 3] = ["incbin", ".include", "pch_preprocess"];

/// One source file, and what becomes of it.
#[derive(Debug)]
pub struct Unit<'a> {
    /// With the flags of the profile and of the source.
    pub compiler: &'a Compiler,
    /// What that compiler says of itself.
    pub toolchain: &'a Toolchain,
    pub source: PathBuf,
    /// Always the same path, since coverage data is named after it.
    pub object: PathBuf,
    /// What it is, for messages.
    pub subject: String,
    /// Besides the compiler's.
    pub flags: Vec<String>,
    /// For the preprocessor. A source that does not compile with them goes without.
    pub macros: &'a [&'a str],
}

/// Makes the objects of one profile.
#[derive(Debug)]
pub struct Objects<'a> {
    /// Its name, for messages.
    pub profile: &'a str,
    /// What this build has learnt of them so far.
    pub files: &'a Files,
}

pub(super) fn digest(parts: impl IntoIterator<Item: AsRef<[u8]>>) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&part.as_ref().len().to_le_bytes()).update(part.as_ref());
    }
    hasher.finalize().to_hex()[..32].into()
}

/// A name for the object of `source` that no other source's has.
pub fn stem(source: &Path) -> String {
    let whole = std::path::absolute(source).unwrap_or_else(|_| source.into());
    let name: String =
        source.file_stem().unwrap_or_default().to_string_lossy().chars().take(40).collect();
    format!("{name}-{}", &digest([whole.as_os_str().as_encoded_bytes()])[..8])
}

impl Objects<'_> {
    /// Compiles `unit`, unless its object is what that would give. It says what that reads, if it can.
    pub fn make(&self, unit: &Unit<'_>) -> Result<Option<Dependencies>, Error> {
        let compiler = unit.compiler.with(&unit.flags);
        let (stamp_file, started) = (unit.object.with_extension("stamp"), SystemTime::now());
        if let Some((inputs, _)) = self
            .stamp(&compiler, unit)
            .filter(|(_, stamp)| fs::read_to_string(&stamp_file).is_ok_and(|old| old == *stamp))
        {
            return Ok(Some(inputs));
        }
        let _ = fs::remove_file(&stamp_file);
        if self.make_through_text(&compiler, unit).is_some() {
            let stamped = self.stamp(&compiler, unit);
            // What was edited meanwhile may not be what was compiled.
            let _ = stamped
                .as_ref()
                .filter(|(inputs, _)| are_older_than(&inputs.files, started))
                .map(|(_, stamp)| fs::write(&stamp_file, stamp));
            return Ok(stamped.map(|(inputs, _)| inputs));
        }
        // The source has the last word, and the better messages: it still has its macros and comments.
        let _ = fs::remove_file(&unit.object);
        let subject = format!("{} for the profile {}", unit.subject, self.profile);
        compiler.with(["-c", "-o"]).with([&unit.object, &unit.source]).run(&subject).map(|_| None)
    }

    /// Of all that decides the object, by the files that were read last time, and of the object itself.
    fn stamp(&self, compiler: &Compiler, unit: &Unit<'_>) -> Option<(Dependencies, String)> {
        let (toolchain, search) =
            (unit.toolchain.digest.as_ref()?, unit.toolchain.search.as_ref()?);
        let (inputs, of_files) = self.files.stamp(
            prerequisites(&fs::read_to_string(unit.object.with_extension("d")).ok()?)?,
            search,
        )?;
        let (here, object) = (std::env::current_dir().ok()?, fs::read(&unit.object).ok()?);
        let words = compiler
            .args
            .iter()
            .map(AsRef::as_ref)
            .chain(unit.macros.iter().map(OsStr::new))
            .chain(search.iter().chain([&here, &unit.source]).map(|path| path.as_os_str()));
        Some((
            inputs,
            digest(words.map(OsStr::as_encoded_bytes).chain([
                toolchain.as_bytes(),
                of_files.as_bytes(),
                &object,
            ])),
        ))
    }

    /// `None` if the text does not compile, or is not all that decides the object.
    fn make_through_text(&self, compiler: &Compiler, unit: &Unit<'_>) -> Option<()> {
        let is_assembly = compiler.language == Language::C && unit.source.extension()? != "c";
        let toolchain = unit.toolchain.digest.as_ref().filter(|_| !is_assembly)?;
        let text_file = unit.object.with_extension(compiler.language.preprocessed_extension());
        let _ = fs::remove_file(&text_file);
        // Without the last flag GCC would pass over a precompiled header that a real build uses.
        compiler
            .with(unit.macros)
            .with(["-MD", "-MT", "text", "-MF"])
            .with([unit.object.with_extension("d")])
            .with(["-E", "-fpch-preprocess", "-o"])
            .with([&text_file, &unit.source])
            .run("")
            .ok()?;
        let text = fs::read(&text_file).ok().filter(|text| !reads_another_file(text))?;

        let object_path = std::path::absolute(&unit.object).ok()?;
        let flags = compiler.args.iter().map(|arg| arg.as_encoded_bytes());
        let recipe = digest(
            [toolchain.as_bytes(), object_path.as_os_str().as_encoded_bytes(), &text]
                .into_iter()
                .chain(flags),
        );
        // It has the object's digest too, so that a damaged object is made again.
        let key = || Some(format!("{recipe} {}", digest([fs::read(&unit.object).ok()?])));
        let key_file = unit.object.with_extension("key");
        if fs::read_to_string(&key_file).is_ok_and(|old| Some(old) == key()) {
            return Some(());
        }
        let _ = fs::remove_file(&unit.object);
        compiler
            .with(unit.toolchain.quiet_flags())
            .with(["-c", "-o"])
            .with([&unit.object, &text_file])
            .run("")
            .ok()?;
        fs::write(key_file, key()?).ok()
    }
}

/// Whether preprocessed `text` makes the compiler or the assembler read a file. The words may be cut
/// across string literals, and the assembler takes them in either case.
pub fn reads_another_file(text: &[u8]) -> bool {
    let joined = text.iter().filter(|&&byte| byte != b'"' && !byte.is_ascii_whitespace());
    let joined: Vec<_> = joined.map(u8::to_ascii_lowercase).collect();
    let joined = String::from_utf8_lossy(&joined);
    READS_ANOTHER_FILE.iter().any(|word| joined.contains(word))
}

#[test]
fn an_include_is_seen_however_it_is_spelt() {
    assert!(reads_another_file(br#"asm(".INC" "BIN \"a\"");"#));
    assert!(!reads_another_file(b"int include, bin;"));
}
