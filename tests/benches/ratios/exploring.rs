//! How much faster `explore` tries inputs than `test` runs isolated cases.

use std::fs;

use crate::measure::{header, race, row, succeed, tool};
use crate::running::project;

const ROWS: usize = 2000;
const INPUTS: usize = 400_000;

/// Which inputs abort depends on the calls before, so that no learning can change their share.
const LIBRARY: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include "functions.h"
void accepts(ose_bundle bundle) { if (sample_count(bundle) >= 2) sample_swap(bundle); }
void half_abort(ose_bundle bundle) {
    static int calls;
    if (++calls % 2 == 0) { fputs("Assertion failed\n", stderr); abort(); }
    accepts(bundle);
}
"#;

pub fn run() {
    header();
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text: &str| fs::write(folder.path().join(name), text).unwrap();
    project(
        folder.path(),
        "[library]\nsources = ['SAMPLE/src/*.c', '*.c']\nheaders = ['functions.h']\ncases = ['*.osetest']\ncflags = ['-I.', '-O2']\n",
    );
    write(
        "functions.h",
        "#include \"sample.h\"\nvoid accepts(ose_bundle), half_abort(ose_bundle);\n",
    );
    write("functions.c", LIBRARY);
    write(
        "a.osetest",
        r#"case "a" { any stack: elements given bundle { stack } call "accepts(bundle)" may change bundle expect unchanged }"#,
    );

    let command = |arguments: String| {
        let mut command = tool(folder.path(), &arguments);
        move || succeed(&mut command)
    };
    let explore = |function| command(format!("explore {function} --jobs 1 --count {INPUTS}"));
    let [isolated, accepts, half_abort] = race(
        5,
        [
            &mut command(format!("test --jobs 1 --count {ROWS}")),
            &mut explore("accepts"),
            &mut explore("half_abort"),
        ],
    )
    .map(|time| time.as_secs_f64());
    let (peer, isolated) = ("a row of an `any` case", isolated / ROWS as f64);
    row("an input under `explore -j 1`, all accepted", accepts / INPUTS as f64, peer, isolated);
    row("the same, half aborting", half_abort / INPUTS as f64, peer, isolated);
}
