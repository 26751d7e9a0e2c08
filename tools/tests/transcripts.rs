//! Runs the `console` blocks of the manual and of `transcripts/`: add a test by adding a file.
//!
//! A page runs as one shell script in an empty folder, with `$REPO` for the repository. In a block,
//! `$ ` starts a command, and what follows is its output, with `[exit N]` unless that is 0 and `[..]`
//! for any text. A comment before a block can change this:
//!
//! - `<!-- file: PATH -->` writes the block to a file.
//! - `<!-- run: COMMAND -->` runs a command that the page does not show.
//!
//! `SNAPSHOTS=overwrite` records what the commands print, but never another exit code or verdict:
//! write those by hand. Read the change before you commit it.

#![cfg(target_os = "linux")]

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, panic, thread};

use common::{repository, shell};
use ose_cases::parallel;

const SEPARATOR: char = '\u{1e}';
/// A panic and a misspelt command are never the expected output.
const MISHAPS: [&str; 2] = ["[exit 101]", ": not found\n"];

/// The script for a page, and the page's text between its commands' outputs.
fn parse(page: &str) -> (String, Vec<String>) {
    let (mut script, mut texts) = (String::new(), vec![String::new()]);
    let (mut in_console, mut lines) = (false, page.split_inclusive('\n'));
    let directive = |line: &str, name: &str| {
        Some(line.trim().strip_prefix(name)?.strip_suffix(" -->")?.to_owned())
    };
    while let Some(line) = lines.next() {
        let mut text = line.to_owned();
        let mut until = |end: &str| {
            lines.by_ref().take_while(|line| line.trim_end() != end).collect::<String>()
        };
        if line.starts_with("```") {
            in_console = line.trim() == "```console";
        } else if let Some(command) = directive(line, "<!-- run: ") {
            script += &format!("{{ {command}\n}} >/dev/null || exit\n");
        } else if let Some(path) = directive(line, "<!-- file: ") {
            let block = until("```");
            script += &format!(
                "mkdir -p $(dirname {path}); cat >{path} <<'END_OF_FILE'\n{}END_OF_FILE\n",
                block.split_once('\n').unwrap().1
            );
            text += &format!("{block}```\n");
        } else if in_console && line.starts_with("$ ") {
            if line.contains("<<'EOF'") {
                text += &format!("{}EOF\n", until("EOF"));
            }
            script += &format!(
                "{{ {}}} 2>&1 </dev/null; code=$?; [ $code = 0 ] || echo \"[exit $code]\"; printf '{SEPARATOR}'\n",
                &text[2..]
            );
            *texts.last_mut().unwrap() += &text;
            texts.push(String::new());
            continue;
        } else if in_console {
            continue;
        }
        *texts.last_mut().unwrap() += &text;
    }
    (script, texts)
}

/// Each command, with the lines of its output that say whether something passed. A command in a
/// pipe has no exit code on the page, so these lines stand for it.
fn verdicts(page: &str) -> Vec<Vec<&str>> {
    fn verdict(line: &str) -> Option<&str> {
        let is_exit_code = line.starts_with("[exit ") || line.starts_with("exit ");
        let words = ["ok:", "FAILED:", "pass ", "FAIL  ", "known ", "skip "];
        is_exit_code.then_some(line).or(words.into_iter().find(|word| line.starts_with(word)))
    }
    let blocks = page.split("```console").skip(1).filter_map(|rest| rest.split("\n```").next());
    let commands = blocks.flat_map(|block| block.split("\n$ ").skip(1));
    commands
        .map(|text| text.lines().take(1).chain(text.lines().filter_map(verdict)).collect())
        .collect()
}

/// `environment` is shell that runs first.
fn run(page: &Path, environment: &str) {
    let recorded = fs::read_to_string(page).unwrap();
    let (script, texts) = parse(&recorded);
    let output = shell(&format!("{environment}\n{script}"), tempfile::tempdir().unwrap().path());
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && !MISHAPS.iter().any(|text| printed.contains(text)),
        "{page:?}:\n{printed}{}",
        String::from_utf8_lossy(&output.stderr)
    );

    let actual: String = texts
        .iter()
        .zip(printed.split(SEPARATOR))
        .flat_map(|(text, output)| [text, output])
        .collect();
    let (recorded, found) = (verdicts(&recorded), verdicts(&actual));
    let changed: Vec<_> = recorded.iter().zip(&found).filter(|(old, new)| old != new).collect();
    assert!(
        changed.is_empty(),
        "{page:?} has other verdicts (recorded, found): {changed:#?}\n{actual}"
    );
    snapbox::Assert::new()
        .action_env("SNAPSHOTS")
        .normalize_paths(false)
        .eq(actual, snapbox::Data::read_from(page, None));
}

/// `PAGE=name` runs only the page `name.md`.
fn run_all(folder: &str, also: &[&str]) {
    let pages = fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let pages: Vec<PathBuf> =
        pages.chain(also.iter().map(|page| repository().join(page))).collect();
    assert!(pages.len() > 3);
    let is_page = |folder: &str, name: &str| {
        repository().join(folder).join(name).with_extension("md").exists()
    };
    let only = env::var("PAGE").ok();
    assert!(only.as_ref().is_none_or(|name| {
        ["tools/tests/transcripts", "docs", ""].iter().any(|folder| is_page(folder, name))
    }));
    let is_wanted =
        |page: &&PathBuf| only.as_ref().is_none_or(|name| page.file_stem().unwrap() == &**name);
    // All at once, they would starve each other into their cases' time limits.
    let threads = thread::available_parallelism().unwrap().get();
    let failed = parallel::map(&Vec::from_iter(pages.iter().filter(is_wanted)), threads, |&page| {
        panic::catch_unwind(|| run(page, "")).is_err().then_some(page)
    });
    assert_eq!(Vec::from_iter(failed.into_iter().flatten()), [] as [&PathBuf; 0]);
}

#[test]
fn the_transcripts_hold() {
    run_all("tools/tests/transcripts", &[]);
}

#[test]
#[ignore = "needs clang with its sanitizers, llvm, mold and cmake, which .ci/run installs"]
fn other_toolchains_work_too() {
    let page = |name: &str| repository().join("tools/tests").join(name);
    thread::scope(|scope| {
        scope.spawn(|| {
            ["llvm_and_mold", "cmake"].map(|name| run(&page(&format!("toolchains/{name}.md")), ""))
        });
        for name in [
            "memory",
            "sanitizers",
            "constants",
            "idle_c",
            "sites",
            "following_bytes",
            "guidance",
            "cpp",
            "compile_commands",
        ] {
            run(&page(&format!("transcripts/{name}.md")), "export CC=clang CXX=clang++");
        }
    });
}

#[test]
#[ignore = "builds the library twice more, so it is left to .ci/run"]
fn the_manual_works_in_a_new_crate() {
    run(&repository().join("tools/tests/toolchains/new_crate.md"), "");
}

/// The picture is the last command of its page, with what that prints to a terminal.
#[test]
fn the_readme_shows_a_real_report() {
    let page = fs::read_to_string(repository().join("tools/tests/transcripts/picture.md")).unwrap();
    let script = format!("export CLICOLOR_FORCE=1\n{}", parse(&page).0);
    let printed =
        String::from_utf8(shell(&script, tempfile::tempdir().unwrap().path()).stdout).unwrap();
    let command = page.lines().rfind(|line| line.starts_with("$ ")).unwrap();
    // The last line has a count that depends on the compiler.
    let (report, _) =
        printed.rsplit(SEPARATOR).nth(1).unwrap().trim_end().rsplit_once("\n\n").unwrap();
    let picture = anstyle_svg::Term::new()
        .palette(anstyle_svg::WIN10_CONSOLE)
        .render_svg(&format!("{command}\n{report}"));
    let stored = snapbox::Data::read_from(
        &repository().join("docs/report.svg"),
        Some(snapbox::data::DataFormat::Text),
    );
    snapbox::Assert::new().action_env("SNAPSHOTS").eq(picture, stored.raw());
}

#[test]
fn the_manual_is_true() {
    run_all("docs", &["README.md"]);
}

#[test]
fn every_command_has_an_example_that_works() {
    let help = |args: &[&str]| {
        String::from_utf8(
            Command::new(env!("CARGO_BIN_EXE_ose-verify")).args(args).output().unwrap().stdout,
        )
        .unwrap()
    };
    let overview = help(&["--help"]);
    let commands = overview
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .take_while(|line| !line.starts_with("  help"));
    let commands: Vec<_> = commands
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !name.is_empty())
        .collect();
    assert_eq!(commands.len(), 16);

    let transcript =
        fs::read_to_string(repository().join("tools/tests/transcripts/help.md")).unwrap();
    for command in commands {
        let text = help(&[command, "--help"]);
        let example = text.split("Example:\n").nth(1).expect(command).trim();
        assert!(transcript.contains(&format!("$ {example} >")), "help.md does not run `{example}`");
    }
}
