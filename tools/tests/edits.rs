//! `explore --against` on generated edits of a small library. What each edit does is found out
//! apart from the tool: by running both forms on every input, and by comparing their object code.

#![cfg(unix)]

mod common;

use std::fs;
use std::path::Path;

use common::shell;

const SEED: u64 = 7;
const EDITS: usize = 36;

/// The case reaches neither `apart` nor `idle`, nor the last of `SIZES`, nor the first `return`.
const HEADER: &str = "#define MASK 7
enum kind { SHORT = 1 , LONG = 2 };
struct item { int length; short kind; char *text; };
extern int last;
int read_item(int n, struct item *item);
int apart(int n);
static inline int padded(int len) { return ( len + 4 ) & ~ 3 ; }
static inline int idle(int n) { return n + 9 ; }
";

const SOURCE: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include "l.h"
int last;
static const int SIZES[5] = { 1 , 2 , 4 , 8 , 16 };
static int size_of(int tag) { return SIZES[ tag & 3 ]; }
int read_item(int n, struct item *item) {
    int count = n & MASK ;
    if ( n > 40 ) return - 2 ;
    item->length = padded( count ) + size_of( n );
    item->kind = count < 3 ? SHORT : LONG ;
    item->text = calloc(1, 16);
    sprintf(item->text, "%d", n + 5 );
    if ( count == 6 ) { last = n - 1 ; printf("%d\n", count + 1 ); }
    return count * 2 ;
}
int apart(int n) { return SIZES[ 4 ] - n ; }
#ifdef OTHER
int elsewhere(int n) { return n + 6 ; }
#endif
"#;

const CASE: &str = r#"case "read" { any n: int in 0..=15 setup "struct item item = {0};"
    call "if (read_item(n, &item) < 0) abort();" expect unchanged }"#;

const MANIFEST: &str =
    "version = 1\n[library]\nsources = [\"l.c\"]\nheaders = [\"l.h\"]\ncases = [\"a.osetest\"]\n";

/// It prints every result on the case's inputs, and those of the functions that the case leaves out.
const DRIVER: &str = r#"#include <stdio.h>
#include "l.h"
int elsewhere(int);
int main(void) {
    for (int n = 0; n <= 15; n++) {
        struct item item = {0};
        last = 0;
        int value = read_item(n, &item);
        printf("%d %d %d %s %d ", value, item.length, item.kind, item.text, last);
        printf("%d %d %d\n", apart(n), idle(n), elsewhere(n));
    }
}"#;

const MISTAKES: [(&str, &str); 7] =
    [("+", "-"), ("-", "+"), ("&", "|"), ("<", "<="), (">", "<"), ("==", "!="), ("*", "+")];

/// Each keeps every result, and some keep the code too.
const REWRITES: [(&str, &str); 8] = [
    ("count", "tally"),
    ("size_of", "width_of"),
    ("SIZES", "WIDTHS"),
    ("int last;\nstatic", "/* A comment. */\n\nint last;\nstatic"),
    ("    item->text =", "\n    item->text\n        ="),
    ("#include \"l.h\"", "#include \"l.h\"\n#include <string.h>\ntypedef int unused;"),
    ("    return count", "    count += 3; count -= 3;\n    return count"),
    ("n & MASK", "n % (MASK + 1)"),
];

/// One number or operator that stands between spaces is changed.
fn with_a_mistake(text: &str, random: &mut fastrand::Rng) -> String {
    let mut words = Vec::from_iter(text.split_inclusive([' ', '\n']).map(String::from));
    let other = |word: &str| match word.trim().parse::<i32>() {
        Ok(number) => Some((number + 1).to_string()),
        Err(_) => {
            MISTAKES.iter().find(|(was, _)| *was == word.trim()).map(|(_, is)| is.to_string())
        }
    };
    let places = Vec::from_iter((0..words.len()).filter(|&index| other(&words[index]).is_some()));
    let word = &mut words[random.choice(places).unwrap()];
    *word = word.replace(word.trim(), &other(word).unwrap());
    words.concat()
}

/// What the driver prints, and the code and data of all that any build could make of the library.
fn results_and_code(folder: &Path) -> (Vec<u8>, Vec<u8>) {
    let results = shell("cc -w -DOTHER l.c ../driver.c -I. -o ../driver && ../driver", folder);
    assert!(results.status.success(), "{results:?}");
    let code = "cc -w -DOTHER -c l.c -o ../l.o && cc -w -I. -c ../driver.c -o ../d.o \
                && objdump -s -j .text -j .rodata -j .data ../l.o ../d.o";
    (results.stdout, shell(code, folder).stdout)
}

#[test]
fn no_edit_that_changes_a_result_passes_and_none_with_the_same_code_fails() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("library");
    fs::create_dir(&folder).unwrap();
    let write = |name: &str, text: &str| fs::write(folder.join(name), text).unwrap();
    for (name, text) in [
        ("l.h", HEADER),
        ("l.c", SOURCE),
        ("a.osetest", CASE),
        ("ose-verify.toml", MANIFEST),
        ("../driver.c", DRIVER),
    ] {
        write(name, text);
    }
    shell(
        "git init -q && git add . && git -c user.name=a -c user.email=a@example.org commit -qm a",
        &folder,
    );
    let (old_results, old_code) = results_and_code(&folder);

    let mut random = fastrand::Rng::with_seed(SEED);
    let (mut wrong, mut same) = (0, 0);
    for _ in 0..EDITS {
        let (mut header, mut source) = (HEADER.to_owned(), SOURCE.to_owned());
        match random.u8(0..6) {
            0 => header = with_a_mistake(&header, &mut random),
            1..=3 => source = with_a_mistake(&source, &mut random),
            _ => {}
        }
        for (was, is) in random.choose_multiple(REWRITES, 2) {
            source = source.replace(was, is);
        }
        write("l.h", &header);
        write("l.c", &source);
        let (results, code) = results_and_code(&folder);
        let run =
            shell("git diff -U0; ose-verify explore --against HEAD --count 200 2>&1", &folder);
        let said = String::from_utf8_lossy(&run.stdout);
        if results != old_results {
            wrong += 1;
            assert!(!run.status.success() && said.contains("\nerror["), "{said}");
        } else if code == old_code {
            same += 1;
            assert!(run.status.success(), "{said}");
        }
    }
    assert!(wrong >= EDITS / 3 && same >= EDITS / 8, "{wrong} wrong, {same} with the same code");
}
