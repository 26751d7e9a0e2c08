//! Where the copy of an older revision has what the work tree has.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use crate::paths;

/// The operand of each of these is a path, in the same word or in the next.
const WITH_A_PATH: [&str; 12] = [
    "-I",
    "-L",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-imacros",
    "--include-directory=",
    "--include=",
    "--include",
    "--sysroot=",
    "--sysroot",
];

/// Both are real paths.
#[derive(Clone, Debug)]
pub(crate) struct Relocation {
    pub work_tree: PathBuf,
    pub copy: PathBuf,
}

impl Relocation {
    /// The copy's `path`, whether or not that exists. What lies outside the work tree stays as it is.
    pub fn of(&self, path: &Path) -> PathBuf {
        // A link in the work tree may have led elsewhere at that revision, so it is not followed.
        let names = [Some(plain(path)), paths::resolve(path).ok()];
        for name in names.into_iter().flatten() {
            match name.strip_prefix(&self.work_tree) {
                _ if name.starts_with(&self.copy) => return name,
                Ok(within) => return self.copy.iter().chain(within).collect(),
                Err(_) => {}
            }
        }
        path.into()
    }

    /// The same for each path among a compiler's `flags`.
    pub fn of_flags(&self, flags: Vec<OsString>) -> Vec<OsString> {
        let mut is_a_path = false;
        let mut each = |flag: OsString| {
            let text = flag.to_str().unwrap_or_default();
            let option = WITH_A_PATH.into_iter().find(|option| text.starts_with(option));
            match (std::mem::replace(&mut is_a_path, option == Some(text)), option) {
                (true, _) => self.of_operand(&flag),
                (false, Some(option)) if option != text => OsString::from_iter([
                    option.into(),
                    self.of_operand(text[option.len()..].as_ref()),
                ]),
                _ => flag,
            }
        };
        flags.into_iter().map(&mut each).collect()
    }

    /// A name that neither revision has is one that the compiler searches for.
    fn of_operand(&self, operand: &OsStr) -> OsString {
        let moved = self.of(Path::new(operand));
        if moved.exists() || Path::new(operand).exists() { moved.into() } else { operand.into() }
    }
}

/// Absolute, and with no `..`.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in std::env::current_dir().unwrap_or_default().join(path).components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}

#[test]
fn each_path_of_the_work_tree_moves_however_a_flag_names_it() {
    let root = tempfile::tempdir().unwrap();
    let work_tree = root.path().canonicalize().unwrap();
    let copy = work_tree.join("copy");
    std::fs::create_dir_all(copy.join("inc")).unwrap();
    let moved = |flags: &str| {
        let flags = flags.replace("TREE", work_tree.to_str().unwrap());
        let relocation = Relocation { work_tree: work_tree.clone(), copy: copy.clone() };
        let flags = relocation.of_flags(flags.split(' ').map(OsString::from).collect());
        flags.join(" ".as_ref()).to_str().unwrap().replace(work_tree.to_str().unwrap(), "TREE")
    };
    assert_eq!(
        moved("-I TREE/inc -isystemTREE/a/../inc"),
        "-I TREE/copy/inc -isystemTREE/copy/inc"
    );
    for kept in ["-ITREE/copy/inc", "-I/usr/include", "-include nowhere.h", "-DA=TREE/inc"] {
        assert_eq!(moved(kept), kept);
    }
}
