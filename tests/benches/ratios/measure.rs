//! Timing, and the tool to time.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub static REPOSITORY: LazyLock<&Path> =
    LazyLock::new(|| Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap());

static TOOL: LazyLock<PathBuf> = LazyLock::new(|| {
    succeed(Command::new(env!("CARGO")).args(["build", "--release", "--package", "ose-verify"]));
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("release").join("ose-verify")
});

pub fn tool(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(&*TOOL);
    command.args(arguments.split(' ')).current_dir(folder);
    command
}

pub fn succeed(command: &mut Command) {
    let output = command.stdout(Stdio::null()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// The median time of each contestant. They take turns, so a busy moment slows them all.
pub fn race<const N: usize>(
    rounds: usize,
    mut contestants: [&mut dyn FnMut(); N],
) -> [Duration; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        for (contestant, times) in contestants.iter_mut().zip(&mut times) {
            let started = Instant::now();
            contestant();
            times.push(started.elapsed());
        }
    }
    times.map(|mut times| {
        times.sort();
        times[rounds / 2]
    })
}

pub fn header() {
    println!("| what | ours | peer | peer's time | ratio |\n|---|--:|---|--:|---|");
}

/// Times are in seconds.
pub fn row(what: &str, ours: f64, peer: &str, theirs: f64) {
    let ratio = if ours <= theirs {
        format!("{:.1} times as fast", theirs / ours)
    } else {
        format!("{:.1} times as long", ours / theirs)
    };
    println!("| {what} | {} | {peer} | {} | {ratio} |", time(ours), time(theirs));
}

pub fn time(seconds: f64) -> String {
    let (scale, unit) = [(1.0, "s"), (1e3, "ms"), (1e6, "µs")]
        .into_iter()
        .find(|(scale, _)| seconds * scale >= 1.0)
        .unwrap_or((1e9, "ns"));
    format!("{:.1$} {unit}", seconds * scale, usize::from(seconds * scale < 100.0))
}
