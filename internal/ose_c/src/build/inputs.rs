//! The files that a compilation has read, and those that it would have read had they been there.
//!
//! While none of them changes, preprocessing would give the same text, and need not be done.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::objects::digest;

/// With one of these, the text depends on more than the files.
const CLOCKS: [&str; 3] = ["__DATE__", "__TIME__", "__TIMESTAMP__"];

/// A file system's clock may lag this much.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// What one compilation has read.
#[derive(Clone, Debug)]
pub struct Dependencies {
    /// As the compiler names them.
    pub files: Vec<PathBuf>,
    /// Of their contents, wherever they lie.
    pub digest: String,
}

/// What is known of files during one build.
#[derive(Debug, Default)]
pub struct Files {
    contents: Mutex<HashMap<PathBuf, Option<Arc<FileDigest>>>>,
    listings: Mutex<HashMap<PathBuf, Arc<BTreeSet<String>>>>,
}

#[derive(Debug)]
struct FileDigest {
    digest: String,
    /// The names after its `__has_include`s.
    asked_for: Vec<PathBuf>,
}

fn remembered<T: Clone>(
    memory: &Mutex<HashMap<PathBuf, T>>,
    path: &Path,
    find: impl FnOnce() -> T,
) -> T {
    let known = memory.lock().unwrap_or_else(PoisonError::into_inner).get(path).cloned();
    known.unwrap_or_else(|| {
        memory
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(path.into())
            .or_insert(find())
            .clone()
    })
}

impl Files {
    /// `None` if it cannot be read, or is not all that decides its part of the text.
    fn contents(&self, path: &Path) -> Option<Arc<FileDigest>> {
        remembered(&self.contents, path, || {
            let bytes = fs::read(path).ok()?;
            let text = String::from_utf8_lossy(&bytes);
            let operands = text
                .split("__has_include")
                .skip(1)
                .filter_map(|rest| rest.trim_start_matches("_next").trim_start().strip_prefix('('));
            let name = |operand: &str| {
                operand
                    .trim_start()
                    .strip_prefix(['<', '"'])?
                    .split(['>', '"'])
                    .next()
                    .map(PathBuf::from)
            };
            let asked_for = operands.map(name).collect::<Option<_>>()?;
            (!CLOCKS.iter().any(|clock| text.contains(clock)))
                .then(|| Arc::new(FileDigest { digest: digest([&bytes]), asked_for }))
        })
    }

    /// In lower case, since a file system may not mind.
    fn listing(&self, folder: &Path) -> Arc<BTreeSet<String>> {
        let names = || fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
        remembered(&self.listings, folder, || {
            Arc::new(
                names().map(|entry| entry.file_name().to_string_lossy().to_lowercase()).collect(),
            )
        })
    }

    /// The inputs that `files` are, and a stamp that changes if a compiler which looks in `search` could
    /// read anything else.
    pub(super) fn stamp(
        &self,
        files: Vec<PathBuf>,
        search: &[PathBuf],
    ) -> Option<(Dependencies, String)> {
        let contents: Vec<_> =
            files.iter().map(|file| self.contents(file)).collect::<Option<_>>()?;
        let folders: BTreeSet<_> = search
            .iter()
            .map(PathBuf::as_path)
            .chain(files.iter().filter_map(|file| file.parent()))
            .chain([Path::new("")])
            .collect();
        // Nothing says by which name a file was included, so it counts under each that it could have had.
        let names = files
            .iter()
            .flat_map(|file| folders.iter().filter_map(|folder| file.strip_prefix(folder).ok()));
        let mut by_parent = std::collections::BTreeMap::<_, BTreeSet<_>>::new();
        for name in
            names.chain(contents.iter().flat_map(|each| &each.asked_for).map(PathBuf::as_path))
        {
            let last = name.file_name()?.to_string_lossy().to_lowercase();
            by_parent.entry(name.parent()?).or_default().extend([format!("{last}.gch"), last]);
        }
        let mut present = Vec::new();
        for (folder, (parent, names)) in
            folders.iter().flat_map(|folder| by_parent.iter().map(move |names| (folder, names)))
        {
            let folder = folder.join(parent);
            present.extend(self.listing(&folder).intersection(names).map(|name| folder.join(name)));
        }
        let inputs = Dependencies {
            digest: digest(contents.iter().map(|each| &each.digest)),
            files: files.clone(),
        };
        let paths = files.iter().chain(&present).map(|path| path.as_os_str().as_encoded_bytes());
        let stamp = digest(paths.chain([inputs.digest.as_bytes()]));
        Some((inputs, stamp))
    }
}

/// The files that a rule for `make` depends on.
pub(super) fn prerequisites(rule: &str) -> Option<Vec<PathBuf>> {
    let joined = rule.replace("\\\n", " ").replace("$$", "$");
    let names =
        joined.lines().next()?.split_once(": ")?.1.replace('\'', "\\'").replace('"', "\\\"");
    Some(shlex::split(&names)?.into_iter().map(PathBuf::from).collect())
}

/// Whether none of `files` has changed since just before `start`. No program can set back that time.
pub(super) fn are_older_than(files: &[PathBuf], start: SystemTime) -> bool {
    let changed = |file: fs::Metadata| {
        UNIX_EPOCH + Duration::new(file.ctime().unsigned_abs(), file.ctime_nsec() as u32)
    };
    files.iter().all(|file| file.metadata().is_ok_and(|file| changed(file) + CLOCK_TICK < start))
}

#[test]
fn a_file_that_would_be_found_first_changes_the_stamp() {
    let root = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap())
            .and_then(|()| fs::write(&path, text))
            .map(|()| path)
            .unwrap()
    };
    let files = vec![write("src/a.c", "#if __has_include(<opt/c.h>)"), write("late/sub/b.h", "")];
    let stamp = || {
        Files::default()
            .stamp(files.clone(), &["early", "late"].map(|name| root.path().join(name)))
            .map(|(_, stamp)| stamp)
    };
    let mut stamps = vec![stamp()];
    write("early/unrelated.h", "");
    assert_eq!(stamp(), stamps[0]);
    for (name, text) in [
        ("early/sub/b.h", ""),
        ("src/sub/b.h", ""),
        ("late/opt/c.h", ""),
        ("late/sub/b.h.gch", ""),
        ("late/sub/b.h", "1"),
    ] {
        write(name, text);
        assert!(stamp().is_some() && !stamps.contains(&stamp()), "{name}");
        stamps.push(stamp());
    }
    write("src/a.c", "__TIME__");
    assert_eq!(stamp(), None);
    assert_eq!(
        prerequisites("a.o: it's.c \\\n b\\ c.h $$.h\nb.h:\n").unwrap(),
        ["it's.c", "b c.h", "$.h"].map(PathBuf::from)
    );
}
