//! No expected byte comes from the code under test, and that holds inside this project too.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use proc_macro2::{TokenStream, TokenTree};

fn source_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src")
}

/// Those of the product's crates, at the top level and in `internal`.
fn source_folders() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let entries =
        [root.join("internal"), root].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    entries
        .map(|entry| entry.unwrap().path().join("src"))
        .filter(|folder| folder.join("lib.rs").exists())
        .collect()
}

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| rust_files(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter((path.extension().unwrap() == "rs").then(|| path.into())),
    }
}

/// The file's tokens up to its unit tests, with no comments, and with its brackets as tokens.
fn tokens(file: &Path) -> Vec<String> {
    fn flatten(stream: TokenStream) -> Vec<String> {
        let one = |token| match token {
            TokenTree::Group(group) => {
                [vec!["(".into()], flatten(group.stream()), vec![")".into()]].concat()
            }
            other => vec![other.to_string()],
        };
        stream.into_iter().flat_map(one).collect()
    }
    let text = fs::read_to_string(file).unwrap();
    flatten(text.split("\n#[cfg(test)]").next().unwrap().parse().unwrap())
}

/// Every package that `package` is built from, with all its features.
fn dependencies(package: &str) -> BTreeSet<String> {
    let arguments = "tree --locked --all-features --edges normal,build,dev --prefix none --package";
    let output =
        Command::new(env!("CARGO")).args(arguments.split(' ')).arg(package).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    tree.lines().skip(1).filter_map(|line| line.split(' ').next()).map(String::from).collect()
}

/// A crate may use only those on later floors.
const HOUSE: [&[&str]; 8] = [
    &["ose-verify"],
    &["ose_fixtures", "ose_input"],
    &["ose_explore"],
    &["ose_cases", "ose_grade", "ose_ctosc_macros"],
    &["ose_engine"],
    &["ose_ctosc", "ose_validate"],
    &["ose_layout"],
    &["ose_c"],
];

#[test]
fn each_crate_uses_only_those_below_it_and_none_uses_rosc() {
    for (floor, packages) in HOUSE.iter().enumerate() {
        let forbidden = [&HOUSE[..=floor].concat()[..], &["rosc"]].concat();
        for package in *packages {
            let mut found = dependencies(package);
            found.retain(|name| forbidden.contains(&name.as_str()));
            assert!(found.is_empty(), "{package} depends on {found:?}");
        }
    }
    // The tests' own crate has a source folder too.
    assert_eq!(HOUSE.concat().len() + 1, source_folders().len(), "a crate has no floor");
    assert!(dependencies("ose_verify_tests").contains("rosc"), "a dependency would be seen");
}

/// A crate that both used could hold their padding or their sizes, and a mistake in it would pass.
#[test]
fn the_writer_and_the_reader_share_only_the_layouts() {
    let mut shared = &dependencies("ose_ctosc_macros") | &dependencies("ose_ctosc");
    shared = &(&shared & &dependencies("ose_validate")) - &dependencies("ose_layout");
    assert_eq!(Vec::from_iter(shared), ["ose_layout"]);
}

/// With these a crate could use another's source, and the graph would not show it.
#[test]
fn no_crate_reaches_into_the_files_of_another() {
    for file in source_folders().iter().flat_map(|folder| rust_files(folder)) {
        let is_reach =
            |three: &[String]| three == ["#", "(", "path"] || three == ["include", "!", "("];
        let is_test = file.starts_with(source_folder("tests"));
        assert!(is_test || !tokens(&file).windows(3).any(is_reach), "{file:?}");
    }
}

/// Both use `ose_layout`, whose offsets are the reader's to rely on and the writer's to measure.
/// So the writer may call only the methods named here: a new one is forbidden until it is judged.
#[test]
fn the_writer_takes_no_offset_from_the_layout() {
    let allowed = ["name", "type_tags", "registers", "declaration", "fields"];
    let layout = ["layout.rs", "claims.rs"]
        .map(|file| tokens(&source_folder("ose_layout").join(file)))
        .concat();
    let methods =
        layout.windows(3).filter(|window| window[..2] == ["pub", "fn"]).map(|window| &window[2]);
    let forbidden: Vec<_> = methods.filter(|name| !allowed.contains(&name.as_str())).collect();
    assert!(forbidden.iter().any(|name| *name == "bundle_offset"), "the methods would be seen");

    for file in rust_files(&source_folder("ose_ctosc")) {
        for window in tokens(&file).windows(2) {
            let is_path_or_method = [".", ":"].contains(&window[0].as_str());
            assert!(
                !(is_path_or_method && forbidden.contains(&&window[1])),
                "{file:?} uses `{}`",
                window[1]
            );
        }
    }
}

/// The top-level modules that a module names as `crate::module`, or through a name that the crate's root takes from one.
fn modules_used(folder: &Path, module: &Path) -> BTreeSet<String> {
    let root = tokens(&folder.join("lib.rs")).join(" ").replace(": :", "::");
    let mut owners = BTreeMap::new();
    for import in root.split(" use ").skip(1) {
        let words: Vec<_> = import
            .split(';')
            .next()
            .unwrap()
            .split(' ')
            .filter(|word| word.starts_with(char::is_alphabetic))
            .filter(|word| !["crate", "self"].contains(word))
            .collect();
        owners.extend(
            words[1..]
                .iter()
                .filter(|word| word.starts_with(char::is_uppercase))
                .map(|word| (*word, words[0])),
        );
    }
    let mut used = BTreeSet::new();
    for tokens in rust_files(module).iter().map(|file| tokens(file)) {
        for start in (3..tokens.len()).filter(|at| tokens[at - 3..*at] == ["crate", ":", ":"]) {
            let len = if tokens[start] == "(" {
                tokens[start..].iter().position(|token| token == ";").unwrap()
            } else {
                1
            };
            used.extend(
                tokens[start..start + len]
                    .iter()
                    .map(|name| owners.get(name.as_str()).copied().unwrap_or(name).to_owned()),
            );
        }
    }
    used
}

#[test]
fn the_folders_of_a_crate_form_no_cycle() {
    for folder in source_folders() {
        let subfolders = fs::read_dir(&folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.is_dir());
        let mut uses: BTreeMap<_, _> = subfolders
            .map(|path| {
                (
                    path.file_name().unwrap().to_str().unwrap().to_owned(),
                    modules_used(&folder, &path),
                )
            })
            .collect();
        // Take away each folder that uses none of the others. What remains is in a cycle.
        while let Some(lowest) = uses
            .keys()
            .find(|name| !uses[*name].iter().any(|used| used != *name && uses.contains_key(used)))
            .cloned()
        {
            uses.remove(&lowest);
        }
        assert!(uses.is_empty(), "{folder:?}: {:?}", uses.keys());
    }
}
