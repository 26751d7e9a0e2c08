//! Time and peak memory of the tool at three sizes. Linear cost keeps each row's rate level.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use ose_ctosc::Message;
use wait4::Wait4;

use crate::measure::{succeed, time, tool};

const MIB: usize = 1 << 20;

/// Streamed, because a child's peak memory starts from its parent's.
fn write(path: &Path, len: usize, start: &[u8], item: impl Fn(i32) -> Vec<u8>, end: &[u8]) {
    let mut file = BufWriter::new(File::create(path).unwrap());
    let mut written = start.len() + end.len();
    file.write_all(start).unwrap();
    for item in (0..).map(item) {
        written += item.len();
        if written > len {
            break;
        }
        file.write_all(&item).unwrap();
    }
    file.write_all(end).unwrap();
}

fn prepare(folder: &Path, mebibytes: usize, notation_mebibytes: usize) {
    let bundle = |name, message: &dyn Fn(i32) -> Message| {
        let element = |number| ose_ctosc::Packet::from(message(number)).sized().encode().unwrap();
        write(&folder.join(name), mebibytes * MIB, b"#bundle\0\0\0\0\0\0\0\0\x01", element, b"");
    };
    bundle("tiny.bin", &|number| Message::new("/a").arg(number));
    bundle("other.bin", &|number| Message::new("/a").arg(!number));
    bundle("faulty.bin", &|number| Message::new("/a").pad(b"\0!").arg(number));
    let element = |number| format!("\"/a\"({number}),\n").into_bytes();
    write(&folder.join("tiny.ctosc"), notation_mebibytes * MIB, b"bundle {\n", element, b"}");
    succeed(&mut tool(
        folder,
        &format!("emit vm --layout libose-2023 --size {} -o vm.bin", mebibytes * MIB),
    ));
}

fn measure(folder: &Path, arguments: &str, exit_code: i32) -> String {
    let started = Instant::now();
    let usage = tool(folder, arguments)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
        .wait4()
        .unwrap();
    assert_eq!(usage.status.code(), Some(exit_code), "{arguments}");
    format!("{}, {} MiB", time(started.elapsed().as_secs_f64()), usage.rusage.maxrss >> 20)
}

pub fn run() {
    let jobs = [
        ("`validate`, 16-byte elements", "validate tiny.bin", 0),
        ("`validate`, every element faulty", "validate faulty.bin", 1),
        ("`validate`, a VM", "validate vm.bin", 0),
        ("`show`", "show tiny.bin", 0),
        ("`show --hex`", "show --hex tiny.bin", 0),
        ("`diff`, every element different", "diff tiny.bin other.bin", 1),
        ("`emit`", "emit vm --layout libose-2023 --size SIZE", 0),
        ("`emit --format c`", "emit vm --layout libose-2023 --size SIZE --format c", 0),
        ("`encode`, of 1, 4 and 16 MiB of notation", "encode tiny.ctosc", 0),
    ];
    let mut rows = jobs.map(|(what, ..)| format!("| {what} |"));
    for (mebibytes, notation_mebibytes) in [(1, 1), (10, 4), (100, 16)] {
        let folder = tempfile::tempdir().unwrap();
        prepare(folder.path(), mebibytes, notation_mebibytes);
        for (row, (_, arguments, exit_code)) in rows.iter_mut().zip(jobs) {
            *row += &format!(
                " {} |",
                measure(
                    folder.path(),
                    &arguments.replace("SIZE", &(mebibytes * MIB).to_string()),
                    exit_code
                )
            );
        }
    }
    println!("| what | 1 MiB | 10 MiB | 100 MiB |\n|---|--:|--:|--:|\n{}", rows.join("\n"));
}
