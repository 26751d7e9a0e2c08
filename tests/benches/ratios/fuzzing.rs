//! `explore` beside libFuzzer on the sample's VM. Both have AddressSanitizer and one core. It needs
//! Clang and `llvm-cov`.

use std::path::Path;
use std::process::Command;
use std::thread;

use crate::measure::{REPOSITORY, header, race, row, succeed, tool};
use crate::running::project;

const INPUTS: usize = 200_000;
const SEEDS: usize = 3;
const SECONDS: [usize; 3] = [1, 10, 60];

#[derive(Clone, Copy)]
enum Budget {
    Inputs(usize),
    Seconds(usize),
}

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
                    "-fsanitize=fuzzer,address",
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

    fn explore(&self, budget: Budget, seed: usize) {
        let budget = match budget {
            Budget::Inputs(count) => format!("--count {count}"),
            Budget::Seconds(time) => format!("--time {time}"),
        };
        let arguments = format!("explore sample_run --jobs 1 {budget} --seed {seed}");
        succeed(tool(self.0.path(), &arguments).env("CC", "clang"));
    }

    fn fuzz(&self, budget: Budget, seed: usize) {
        let budget = match budget {
            Budget::Inputs(count) => format!("-runs={count}"),
            Budget::Seconds(time) => format!("-max_total_time={time}"),
        };
        let options = [budget, format!("-seed={seed}"), "-close_fd_mask=2".into()];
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
    let [ours, theirs] = race(
        3,
        [&mut || builds.explore(Budget::Inputs(INPUTS), 1), &mut || {
            builds.fuzz(Budget::Inputs(INPUTS), 1)
        }],
    )
    .map(|time| time.as_secs_f64() / INPUTS as f64);
    row("a program for the sample's VM", ours, "libFuzzer", theirs);

    println!("\n| time | lines of `vm.c`, ours | libFuzzer |\n|--:|--:|--:|");
    let contestants = [Builds::explore, Builds::fuzz].map(|it| (it, Builds::new("--coverage")));
    for seconds in SECONDS {
        let [ours, theirs] = thread::scope(|scope| {
            let start =
                |(search, builds)| scope.spawn(move || mean_coverage(search, builds, seconds));
            let threads = contestants.each_ref().map(|(search, builds)| start((*search, builds)));
            threads.map(|thread| thread.join().unwrap())
        });
        println!("| {seconds} s | {ours:.0}% | {theirs:.0}% |");
    }
}

fn mean_coverage(search: fn(&Builds, Budget, usize), builds: &Builds, seconds: usize) -> f64 {
    let covered = |seed| {
        search(builds, Budget::Seconds(seconds), seed);
        take_coverage(builds.0.path())
    };
    (1..=SEEDS).map(covered).sum::<f64>() / SEEDS as f64
}
