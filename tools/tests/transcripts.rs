//! Runs the `console` blocks of the manual and of `transcripts/`: add a test by adding a file.
//! Each page is one test, with a name such as `transcripts::against`, `docs::cases` or `readme`.
//!
//! A page runs as one Bash script in an empty folder, with `$REPO` for the repository. In a block,
//! `$ ` starts a command, and what follows is its output, with `[..]` for any text. `[exit N]` follows
//! each part that fails, in a pipe too, and `[no match]` a `grep` that finds nothing in a pipe: see
//! `common/page.bash`. A comment before a block can change this:
//!
//! - `<!-- file: PATH -->` writes the block to a file.
//! - `<!-- run: COMMAND -->` runs a command that the page does not show.
//!
//! Off Linux, the pages need GNU's tools first on the path.
//!
//! `SNAPSHOTS=overwrite` records what the commands print, but never another exit code or verdict:
//! write those by hand. Read the change before you commit it.
//!
//! `TRANSCRIPTS_BINARY=target/release/ose-verify` runs the pages on that build of the command.

mod common;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};
use std::{env, fs, panic};

use common::{repository, shell_with};
use libtest_mimic::{Arguments, Trial};

const SEPARATOR: char = '\u{1e}';
/// A panic and a misspelt command are never the expected output.
const MISHAPS: [&str; 3] = ["[exit 101]", ": not found\n", ": command not found\n"];

/// These start first, so that no core waits for them at the end.
const SLOWEST: [&str; 4] = [
    "transcripts::faults",
    "transcripts::grading",
    "transcripts::false_passes",
    "toolchains::new_crate",
];
/// The transcripts whose results depend most on the compiler.
const ALSO_WITH_CLANG: &[&str] = &[
    "memory",
    "sanitizers",
    "constants",
    "idle_c",
    "calls_that_never_happen",
    "sites",
    "following_bytes",
    "guidance",
    "account",
    "cpp",
    "results",
    "compile_commands",
    "drafts",
    "series",
];

/// These count as ignored on other systems, for want of what stands beside them.
const NEED_LINUX: &[(&str, &str)] = &[
    ("docs::building", "gcov"),
    ("transcripts::baselines", "the search for leaks"),
    ("transcripts::building", "/proc"),
    ("transcripts::calls_that_never_happen", "a linker that wraps"),
    ("transcripts::cases", "GCC's messages"),
    ("transcripts::confinement", "confinement"),
    ("transcripts::drafts", "confinement"),
    ("transcripts::false_passes", "/proc"),
    ("transcripts::faults", "GCC's line table"),
    ("transcripts::grading", "/proc"),
    ("transcripts::guidance", "a linker that wraps"),
    ("transcripts::limits", "/dev/full"),
    ("transcripts::memory", "the search for leaks"),
    ("transcripts::results", "libstdc++"),
    ("transcripts::runtime", "GCC's inlining"),
    ("transcripts::sanitizers", "the search for leaks"),
    ("transcripts::series", "a linker that wraps"),
    ("transcripts::stale_builds", "GCC's precompiled headers"),
    ("transcripts::tables", "GCC's inlining"),
    ("transcripts::traffic", "`ulimit -v`"),
];

fn main() -> ExitCode {
    // The harness prints each panic's message under the name of its test.
    panic::set_hook(Box::new(|_| {}));
    libtest_mimic::run(&Arguments::from_args(), tests()).exit_code()
}

fn tests() -> Vec<Trial> {
    let mut tests = vec![
        test("readme", || run(&repository().join("README.md"), "")),
        test("the_picture_is_a_real_report", the_picture_is_a_real_report)
            .with_ignored_flag(!cfg!(target_os = "linux")),
        test("every_command_has_an_example_that_works", every_command_has_an_example_that_works),
    ];
    tests.extend(pages("docs").chain(pages("tools/tests/transcripts")));
    let on_arm64 = || run(&repository().join("tools/tests/arm64.md"), "");
    tests.extend(env::var_os("ARM64_BINARY").map(|_| test("arm64", on_arm64)));
    // These need the compilers and tools that `.ci/run` installs, or build the library again.
    let with_clang = ALSO_WITH_CLANG.iter().map(|name| {
        let page = repository().join(format!("tools/tests/transcripts/{name}.md"));
        test(&format!("clang::{name}"), move || run(&page, "export CC=clang CXX=clang++"))
    });
    let ignored = pages("tools/tests/toolchains").chain(with_clang);
    tests.extend(ignored.map(|test| test.with_ignored_flag(true)));
    tests.sort_by_cached_key(|test| {
        let rank = SLOWEST.iter().position(|&name| name == test.name());
        (rank.unwrap_or(SLOWEST.len()), test.name().to_owned())
    });
    tests
}

fn test(name: &str, check: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        check();
        Ok(())
    })
}

/// A test for each page in `folder`.
fn pages(folder: &str) -> impl Iterator<Item = Trial> {
    let files = fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let pages: Vec<PathBuf> =
        files.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect();
    assert!(pages.len() > 3, "{folder} has lost its pages");
    let group = folder.rsplit('/').next().unwrap();
    pages.into_iter().map(move |page| {
        let name = format!("{group}::{}", page.file_stem().unwrap().display());
        let needs_linux = NEED_LINUX.iter().any(|(page, _)| *page == name);
        test(&name, move || run(&page, ""))
            .with_ignored_flag(needs_linux && !cfg!(target_os = "linux"))
    })
}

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
                "{{ {}}} 2>&1 </dev/null; _end_of_command; printf '{SEPARATOR}'\n",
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

/// Each command, with the lines of its output that say whether something passed.
fn verdicts(page: &str) -> Vec<Vec<&str>> {
    fn verdict(line: &str) -> Option<&str> {
        let is_exit_code = line.starts_with("[exit ") || line.starts_with("exit ");
        let words = ["ok:", "FAILED:", "pass ", "FAIL  ", "known ", "skip ", "[no match]"];
        is_exit_code.then_some(line).or(words.into_iter().find(|word| line.starts_with(word)))
    }
    let blocks = page.split("```console").skip(1).filter_map(|rest| rest.split("\n```").next());
    let commands = blocks.flat_map(|block| block.split("\n$ ").skip(1));
    commands
        .map(|text| text.lines().take(1).chain(text.lines().filter_map(verdict)).collect())
        .collect()
}

/// The build of the command that the pages run.
fn tool() -> PathBuf {
    let named = env::var_os("TRANSCRIPTS_BINARY").map(|path| repository().join(path));
    let tool = named.unwrap_or_else(|| env!("CARGO_BIN_EXE_ose-verify").into());
    // Otherwise the shell would look further, and could find an installed copy.
    assert!(tool.is_file() && tool.ends_with("ose-verify"), "{tool:?} is not a built `ose-verify`");
    tool
}

/// Runs a page's script in an empty folder.
fn bash(environment: &str, script: &str) -> Output {
    let script = format!("{}\n{environment}\n{script}", include_str!("common/page.bash"));
    shell_with("bash", &tool(), &script, tempfile::tempdir().unwrap().path())
}

/// Whether a build is slow enough to say how it is getting on depends on the machine. So does whether
/// there is confinement, which a page of its own checks.
fn without_remarks(printed: &str) -> String {
    let remarks = ["progress: ", "warning: this system cannot confine"];
    let pieces = printed.split_inclusive(['\n', SEPARATOR]);
    pieces.filter(|piece| !remarks.iter().any(|start| piece.starts_with(start))).collect()
}

/// `environment` is shell that runs first.
fn run(page: &Path, environment: &str) {
    let recorded = fs::read_to_string(page).unwrap();
    let (script, texts) = parse(&recorded);
    let output = bash(environment, &script);
    let printed = without_remarks(&String::from_utf8_lossy(&output.stdout));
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

/// The picture is the last command of its page, with what that prints to a terminal.
fn the_picture_is_a_real_report() {
    let page = fs::read_to_string(repository().join("tools/tests/transcripts/picture.md")).unwrap();
    let printed =
        String::from_utf8(bash("export CLICOLOR_FORCE=1", &parse(&page).0).stdout).unwrap();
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

fn every_command_has_an_example_that_works() {
    let help = |args: &[&str]| {
        String::from_utf8(Command::new(tool()).args(args).output().unwrap().stdout).unwrap()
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
