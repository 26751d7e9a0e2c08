//! Which files are not ours to replace.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use ose_validate::likeness::{Envelope, Likeness, starts_like_a_capture};
use quick_xml::events::Event;

use crate::limits::MARK_SEARCH_LEN;
use crate::literal::{Provenance, one_line};
use crate::paths;
use crate::paths::Identity;
use crate::project::pins;

/// What is written, which decides what it may replace.
#[derive(Clone, Copy)]
pub(crate) enum Content {
    /// A packet or an image, as it is or as a literal. It replaces any other.
    Bytes,
    /// Bytes as one line of text. It replaces another such line.
    Line,
    /// It replaces another JUnit report.
    JUnit,
    /// The caller has read the old file, and knows it for its own.
    Claimed,
}

pub(super) struct Ownership<'a> {
    named_manifest: Option<&'a Path>,
    manifests_read: HashSet<PathBuf>,
    /// Each file that those pin, and the manifest that does.
    pinned: HashMap<Identity, PathBuf>,
}

impl<'a> Ownership<'a> {
    pub fn new(named_manifest: Option<&'a Path>) -> Self {
        Self { named_manifest, manifests_read: HashSet::new(), pinned: HashMap::new() }
    }

    pub fn ensure_replaceable(&mut self, path: &Path, content: Content) -> Result<()> {
        let target = paths::resolve(path).with_context(|| super::cannot_write(path))?;
        if !target.is_file() || paths::is_stream(path) {
            return Ok(());
        }
        let refusal = || format!("refusing to overwrite {}", path.display());
        if let Some(manifest) = self.pinned_by(&target).with_context(refusal)? {
            let manifest = pathdiff::diff_paths(manifest, std::env::current_dir()?)
                .unwrap_or(manifest.clone());
            bail!("{}: {} pins it; to replace it, remove it first", refusal(), manifest.display());
        }
        // A new file could take its name, since that needs only the right to write in its folder.
        let is_denied = File::options()
            .write(true)
            .open(&target)
            .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied);
        if is_denied || fs::metadata(&target)?.permissions().readonly() {
            bail!("{}: it is read-only", refusal());
        }
        let start = paths::start_of(&target, MARK_SEARCH_LEN).with_context(refusal)?;
        foreign(&start, content).map_or(Ok(()), |what| bail!("{}: it is {what}", refusal()))
    }

    fn pinned_by(&mut self, target: &Path) -> Result<Option<&PathBuf>> {
        let here = std::env::current_dir().unwrap_or_default();
        let near =
            pins::manifests_above(paths::folder_of(target)).chain(pins::manifests_above(&here));
        for manifest in self
            .named_manifest
            .map(Path::to_owned)
            .into_iter()
            .filter(|path| path.is_file())
            .chain(near)
        {
            if self.manifests_read.insert(manifest.clone()) {
                let pinned = pins::read(&manifest).context("it may be pinned")?;
                self.pinned.extend(pinned.into_iter().map(|file| (file, manifest.clone())));
            }
        }
        Ok(self.pinned.get(&paths::identity(target)))
    }
}

/// What a file that begins with `start` is, if `content` may not replace it.
fn foreign(start: &[u8], content: Content) -> Option<String> {
    let text = encoding_rs::UTF_8.decode(start).0;
    // An image or a stream has a size word first, which can pass for another format's signature.
    let is_osc = Envelope::of(start, Likeness::Start).is_some();
    let what = match content {
        _ if text.trim().is_empty() => return None,
        Content::Claimed => return None,
        Content::Line => {
            return (!one_line::could_be(&text))
                .then(|| "not a line of bytes; move it away first".into());
        }
        Content::JUnit => {
            return (!is_a_junit_report(&text)).then(|| "not a JUnit report".into());
        }
        Content::Bytes if starts_like_a_capture(start) => "a capture".into(),
        Content::Bytes if Provenance::of(&text).is_some() => return None,
        // Every packet and image has a NUL near its start, and no text has one.
        Content::Bytes if !text.contains('\0') => "text that ose-verify did not generate".into(),
        Content::Bytes => {
            format!("a file of the type {}", infer::get(start).filter(|_| !is_osc)?.mime_type())
        }
    };
    Some(what + "; move it away first")
}

/// Whether the XML that begins with `start` has only suites, and no text, before its first other element.
fn is_a_junit_report(start: &str) -> bool {
    let (mut reader, mut has_a_suite) = (quick_xml::Reader::from_str(start), false);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => match tag.name().as_ref() {
                b"testsuite" | b"testsuites" => has_a_suite = true,
                _ => return has_a_suite,
            },
            Ok(Event::End(_) | Event::Eof) | Err(_) => return has_a_suite,
            Ok(Event::Decl(_) | Event::PI(_) | Event::Comment(_) | Event::DocType(_)) => {}
            Ok(Event::Text(text)) if text.trim_ascii().is_empty() => {}
            _ => return false,
        }
    }
}

#[test]
fn a_file_that_only_mentions_a_report_is_none() {
    assert!(is_a_junit_report("<?xml version='1.0'?>\r\n<!-- old -->\n<testsuites name='a'><test"));
    assert!(is_a_junit_report("<testsuite/>"));
    for text in [
        "print('<testsuite>')",
        "<html><testsuite>",
        "<!-- <testsuite> -->",
        "<testsuite-list>",
        "<testsuite> is the root.",
        "<testsuites>\n<testsuite>{% for case in cases %}",
    ] {
        assert!(!is_a_junit_report(text), "{text}");
    }
}
