//! `explore` beside libFuzzer on the sample's VM. It needs Clang and `llvm-cov`.

use std::path::Path;
use std::process::Command;

use crate::measure::{REPOSITORY, header, race, row, succeed, tool};
use crate::running::project;

const INPUTS: usize = 200_000;
const SEEDS: usize = 5;

/// Both contestants, built with the same flag.
struct Builds(tempfile::TempDir);

impl Builds {
    fn new(flag: &str) -> Self {
        let (folder, sample) = (tempfile::tempdir().unwrap(), REPOSITORY.join("tests/sample"));
        let library = "[library]\nsources = ['SAMPLE/src/*.c']\nheaders = ['sample.h']";
        project(folder.path(), &format!("{library}\ncflags = ['-DOSE_CONF_DEBUG', '{flag}']\n"));
        succeed(
            Command::new("clang")
                .current_dir(&folder)
                .args([
                    "-fsanitize=fuzzer",
                    "-DOSE_CONF_DEBUG",
                    "-Dabort=refuse",
                    flag,
                    "-o",
                    "fuzzer",
                ])
                .args(["include", "src"].map(|name| format!("-I{}", sample.join(name).display())))
                .args(["image", "stack", "vm"].map(|name| sample.join(format!("src/{name}.c"))))
                .arg(REPOSITORY.join("tests/benches/ratios/harness.c")),
        );
        Self(folder)
    }

    fn explore(&self, inputs: usize, seed: usize) {
        let arguments = format!("explore sample_run --jobs 1 --count {inputs} --seed {seed}");
        succeed(tool(self.0.path(), &arguments).env("CC", "clang"));
    }

    fn fuzz(&self, inputs: usize, seed: usize) {
        let options =
            [format!("-runs={inputs}"), format!("-seed={seed}"), "-close_fd_mask=2".into()];
        succeed(Command::new("./fuzzer").args(options).current_dir(&self.0));
    }
}

/// The percentage of `vm.c` that has run, by the data in `folder`, which is then removed.
fn take_coverage(folder: &Path) -> f64 {
    let script = "llvm-cov gcov -n $(find . -name 'vm*.gcda'); find . -name '*.gcda' -delete";
    let output = Command::new("sh").args(["-c", script]).current_dir(folder).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    text.split_once("vm.c'\nLines executed:").unwrap().1.split('%').next().unwrap().parse().unwrap()
}

pub fn run() {
    header();
    let builds = Builds::new("-O2");
    let [ours, theirs] =
        race(3, [&mut || builds.explore(INPUTS, 1), &mut || builds.fuzz(INPUTS, 1)])
            .map(|time| time.as_secs_f64() / INPUTS as f64);
    row("a program for the sample's VM", ours, "libFuzzer", theirs);

    println!("\n| inputs | lines of `vm.c`, ours | libFuzzer |\n|--:|--:|--:|");
    let builds = Builds::new("--coverage");
    for inputs in [1000, 10_000, 100_000] {
        let [ours, theirs] = [Builds::explore, Builds::fuzz].map(|search| {
            let covered = |seed| {
                search(&builds, inputs, seed);
                take_coverage(builds.0.path())
            };
            (1..=SEEDS).map(covered).sum::<f64>() / SEEDS as f64
        });
        println!("| {inputs} | {ours:.0}% | {theirs:.0}% |");
    }
}
