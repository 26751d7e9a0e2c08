//! What users of each release stored or scripted still works. Nothing here can record new output.

#![cfg(unix)]

mod common;

use std::path::{Path, PathBuf};
use std::{fs, thread};

use serde::Deserialize;
use serde_json::Value;

/// Each release's folder, and a digest of all that is in it.
const RELEASES: [(&str, &str); 4] = [
    ("1", "67c7575d356546794cf382e0e40e1513"),
    ("2", "e50d965da9f7c18e5b9daec3c05ce8e8"),
    ("3", "fac089952075396bf902de17090b1686"),
    ("4", "71e2f2a309f7375954b5e16ed3739db9"),
];

#[derive(Deserialize)]
struct Commands {
    command: Vec<Command>,
}

#[derive(Deserialize)]
struct Command {
    run: String,
    exit: i32,
    json: Option<String>,
}

#[derive(Deserialize)]
struct Upgrades {
    upgrade: Vec<Upgrade>,
}

#[derive(Deserialize)]
struct Upgrade {
    release: String,
    change: String,
    #[serde(default)]
    run: String,
    #[serde(default)]
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
struct Edit {
    file: String,
    from: String,
    to: String,
}

/// Takes the changelog's steps in `project`, which must open without them, and gives the commands.
fn upgrade(release: &str, project: &Path) -> String {
    let mut commands = fs::read_to_string(folder(release).join("commands.toml")).unwrap();
    assert!(common::shell("ose-verify test --list", project).status.success());
    let changelog = fs::read_to_string(common::repository().join("CHANGELOG.md")).unwrap();
    let all = fs::read_to_string(folder("upgrades.toml")).unwrap();
    let all = toml::from_str::<Upgrades>(&all).unwrap().upgrade;
    for Upgrade { change, run, edits, .. } in all.iter().filter(|each| each.release == release) {
        assert!(changelog.contains(change), "the changelog lacks {change:?}");
        assert!(common::shell(run, project).status.success(), "{run}");
        for Edit { from, to, .. } in edits.iter().filter(|edit| edit.file == "commands.toml") {
            assert_eq!(commands.matches(from).count(), 1, "{from}");
            commands = commands.replace(from, to);
        }
    }
    commands
}

fn folder(release: &str) -> PathBuf {
    common::repository().join("tests/releases").join(release)
}

/// A later release may add members, and reword texts.
fn assert_has(found: &Value, promised: &Value, path: &str) {
    match (found, promised) {
        (Value::Object(found), Value::Object(promised)) => {
            for (name, promised) in promised {
                let path = format!("{path}.{name}");
                assert_has(found.get(name).expect(&path), promised, &path);
            }
        }
        (Value::Array(found), Value::Array(promised)) => {
            assert_eq!(found.len(), promised.len(), "{path}: {found:#?}");
            for (index, (found, promised)) in found.iter().zip(promised).enumerate() {
                assert_has(found, promised, &format!("{path}[{index}]"));
            }
        }
        (Value::String(_) | Value::Null, _) if promised == "<text or null>" => {}
        (Value::Number(_), _) if promised == "<number>" => {}
        _ => assert_eq!(found, promised, "{path}"),
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "what they expect was recorded on Linux")]
fn every_command_of_every_release_works() {
    thread::scope(|scope| {
        for (release, _) in RELEASES {
            scope.spawn(|| run_commands_of(release));
        }
    });
}

fn run_commands_of(release: &str) {
    let scratch = tempfile::tempdir().unwrap();
    let copy = format!("cp -r \"$REPO\"/tests/releases/{release}/project .");
    assert!(common::shell(&copy, scratch.path()).status.success());
    let commands = upgrade(release, &scratch.path().join("project"));
    for Command { run, exit, json } in toml::from_str::<Commands>(&commands).unwrap().command {
        let output = common::shell(&run, &scratch.path().join("project"));
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert_eq!(output.status.code(), Some(exit), "{run}\n{stdout}{stderr}");
        if let Some(json) = json {
            let found = serde_json::from_str(stdout.lines().next().expect(&run)).unwrap();
            assert_has(&found, &serde_json::from_str(&json).unwrap(), &run);
        }
    }
}

fn hash(hasher: &mut blake3::Hasher, path: &Path) {
    hasher.update(path.file_name().unwrap().as_encoded_bytes());
    if path.is_file() {
        hasher.update(&fs::read(path).unwrap());
        return;
    }
    let mut entries: Vec<_> = path.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries.iter().for_each(|entry| hash(hasher, entry));
}

#[test]
fn no_release_has_been_edited_or_left_out() {
    for (release, digest) in RELEASES {
        let mut hasher = blake3::Hasher::new();
        hash(&mut hasher, &folder(release));
        assert_eq!(&hasher.finalize().to_hex()[..32], digest, "release {release} has changed");
    }
    let folders = folder("").read_dir().unwrap().flatten().filter(|entry| entry.path().is_dir());
    assert_eq!(folders.count(), RELEASES.len());
}
