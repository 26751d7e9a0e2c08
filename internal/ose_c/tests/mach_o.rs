//! The readers, on real Mach-O files for both of Apple's processors. Nothing here is run.
//!
//! They need Clang, `ld64.lld`, `dsymutil` and `llvm-ar`, which `.ci/run` installs.

#![cfg(all(unix, feature = "build"))]

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ose_c::build::{Toolchain, aliases_for_c, sanitizer_runtimes};
use ose_c::debug::{Form, References, Shape};
use ose_c::source::{Definition, Expansion, Listing, Renames};
use ose_c::{Compiler, Language, ObjectFile};
use tempfile::TempDir;

const CALLBACK: &str = "__sanitizer_cov_trace_pc";

const FIRST: &str = "\
int unlink(const char *);
struct packet { int len; };
int sent;
static short hidden = 3;
static const char *const names[] = { \"/a\", \"/b\" };
__attribute__((always_inline)) static inline int padded(int len) {
    return (len + 4) & ~3;
}
__attribute__((noinline)) static int helper(int n) { return n + hidden++; }
int measure(const struct packet *packet) {
    if (packet->len < 0)
        return helper(sent++);
    return padded(packet->len);
}
int tidy(int n) { return unlink(names[n]); }
";

/// It has a private function and a private variable of the same names.
const SECOND: &str = "\
int tidy(int);
static long hidden = 5;
__attribute__((noinline)) static int helper(int n) {
    return tidy(n) + hidden++;
}
int finish(void) { return helper(1); }
";

const HEADERS: &str = "struct packet { int len; }; int marker;";
const RUNTIME: &str =
    "__attribute__((visibility(\"hidden\"))) void __sanitizer_cov_trace_pc(void) {}";

struct Mac {
    folder: TempDir,
    compiler: Compiler,
}

fn on_each_mac(check: impl Fn(&Mac)) {
    for processor in ["arm64", "x86_64"] {
        let flags = [&format!("--target={processor}-apple-macos11"), "-nostdinc"];
        let args = flags.map(Into::into).into();
        let compiler =
            Compiler { program: "clang".into(), args, language: Language::C, log_folder: None };
        println!("{processor}");
        check(&Mac { folder: tempfile::tempdir().unwrap(), compiler });
    }
}

fn run(program: &str, args: &[&Path]) {
    assert!(Command::new(program).args(args).status().unwrap().success(), "{program}");
}

impl Mac {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn compile(&self, name: &str, text: &str, flags: &str) -> PathBuf {
        let source = self.path(name);
        fs::write(&source, text).unwrap();
        let object = source.with_extension("o");
        let compiler = self.compiler.with(flags.split(' '));
        compiler.with(["-c", "-o"]).with([&object, &source]).run(name).unwrap();
        object
    }

    fn link(&self, name: &str, inputs: &[PathBuf], flags: &[String]) -> ObjectFile {
        fs::create_dir_all(self.path("glue")).unwrap();
        let ours = Toolchain::of(&self.compiler, self.folder.path()).link_flags(&["memcpy"]);
        let linker = self.compiler.with(["-fuse-ld=lld", "-nostdlib"]).with(ours).with(flags);
        linker.with(inputs).with(["-o"]).with([self.path(name)]).run(name).unwrap();
        ObjectFile::linked(&self.path(name)).unwrap()
    }

    fn objects(&self, level: &str) -> Vec<PathBuf> {
        let traced = format!("{level} -g -fsanitize-coverage=trace-pc,no-prune");
        vec![
            self.compile("first.c", FIRST, &traced),
            self.compile("second.c", SECOND, &traced),
            self.compile("headers.c", HEADERS, "-g -fno-eliminate-unused-debug-types"),
            self.compile("runtime.c", RUNTIME, "-O2"),
        ]
    }

    fn library(&self, level: &str) -> ObjectFile {
        self.link("a.so", &self.objects(level), &[])
    }

    fn listed(&self, language: Language, text: &str) -> (Expansion, Listing) {
        let compiler = Compiler { language, ..self.compiler.clone() };
        let source = self.path("listed").with_extension(language.extension());
        fs::write(&source, text).unwrap();
        let expansion = Expansion::of(&compiler, &source, self.folder.path()).unwrap();
        let listing = Listing::of(&expansion, &compiler).unwrap();
        (expansion, listing)
    }
}

/// Such as `helper first.c:9`, for each frame at `address`.
fn frames_at(library: &ObjectFile, address: u64) -> Vec<String> {
    let frames = library.frames(&[address]).unwrap().remove(0).into_iter();
    let lines = frames.filter_map(|frame| Some((frame.function, frame.line?)));
    lines
        .map(|(name, it)| {
            format!("{name} {}:{}", it.file.file_name().unwrap().display(), it.number)
        })
        .collect()
}

fn all_stacks(library: &ObjectFile) -> BTreeSet<String> {
    library
        .line_table()
        .iter()
        .map(|(code, _)| frames_at(library, code.start).join(" < "))
        .collect()
}

#[test]
#[ignore = "it needs LLVM"]
fn the_debug_map_gives_the_lines_that_dsymutil_does() {
    on_each_mac(|mac| {
        for level in ["-O0", "-O2"] {
            let library = mac.library(level);
            run("dsymutil", &["--flat".as_ref(), &mac.path("a.so")]);
            let linked = ObjectFile::read(&mac.path("a.so.dwarf")).unwrap().line_table();
            assert!(linked.len() > 20);
            // Only `dsymutil` leaves out the padding after a function.
            let [ours, theirs] = [library.line_table(), linked]
                .map(|table| Vec::from_iter(table.into_iter().map(|(code, at)| (code.start, at))));
            assert_eq!(ours, theirs);
        }
    });
}

#[test]
#[ignore = "it needs LLVM"]
fn an_address_has_its_frames_also_once_the_objects_are_gone() {
    on_each_mac(|mac| {
        let library = mac.library("-O0");
        ["first.o", "second.o"].iter().for_each(|it| fs::remove_file(mac.path(it)).unwrap());
        let stacks = all_stacks(&library);
        for stack in
            ["helper first.c:9", "helper second.c:4", "padded first.c:7 < measure first.c:13"]
        {
            assert!(stacks.contains(stack), "{stack}: {stacks:#?}");
        }
    });
}

#[test]
#[ignore = "it needs LLVM"]
fn an_archive_has_lines_too() {
    on_each_mac(|mac| {
        let objects = mac.objects("-O0");
        run("llvm-ar", &["rcs".as_ref(), &mac.path("first.a"), &objects[0]]);
        let library = mac.link("a.so", &[objects[1].clone(), mac.path("first.a")], &[]);
        assert!(all_stacks(&library).contains("tidy first.c:15"));
    });
}

#[test]
#[ignore = "it needs LLVM"]
fn each_branch_is_a_block() {
    on_each_mac(|mac| {
        let blocks = mac.library("-O0").blocks(CALLBACK).unwrap();
        let own = Vec::from_iter(blocks.iter().filter(|block| block.function == "measure"));
        let with = |line| own.iter().position(|it| it.lines().any(|it| it.number == line)).unwrap();
        assert_eq!([11, 12, 13].map(with), [0, 1, 2]);
    });
}

#[test]
#[ignore = "it needs LLVM"]
fn a_signature_knows_the_types_that_the_headers_define() {
    on_each_mac(|mac| {
        let signatures = mac.library("-O2").signatures("marker");
        assert_eq!(
            Vec::from_iter(signatures.iter().map(ToString::to_string)),
            ["int finish()", "int measure(const struct packet *packet)", "int tidy(int n)"]
        );
        let packet = signatures[1].parameters[0].of_type.target().unwrap();
        assert!(matches!(packet.form, Form::Object { is_visible: true, .. }));
    });
}

#[test]
#[ignore = "it needs LLVM"]
fn a_variable_has_its_type_at_its_address() {
    on_each_mac(|mac| {
        let library = mac.library("-O0");
        let mut symbols = library.variables().unwrap();
        symbols.retain(|(name, _)| !name.starts_with('_'));
        let types = library.types("", |_, _| true);
        let described = |(name, addresses): &(&str, std::ops::Range<u64>)| {
            let variable = types.variables.iter().find(|it| it.address == Some(addresses.start));
            let variable = variable.expect(name);
            let of_type = &types[variable.of_type];
            assert!(matches!(of_type.shape, Shape::Integer { .. }));
            assert!(addresses.end - addresses.start >= of_type.len as u64);
            format!("{} {}", variable.name, of_type.len)
        };
        let found = BTreeSet::from_iter(symbols.iter().map(described));
        assert_eq!(Vec::from_iter(found), ["hidden 2", "hidden 8", "marker 4", "sent 4"]);
    });
}

#[test]
#[ignore = "it needs LLVM"]
fn calls_are_followed_from_function_to_function() {
    on_each_mac(|mac| {
        for flags in ["-O0", "-O2 -fsanitize=address"] {
            let references = References::of(&mac.objects(flags)).unwrap();
            let public =
                |names: HashSet<&str>| ["measure", "tidy", "finish"].map(|it| names.contains(it));
            assert_eq!(
                public(references.leading_outside(|it| it == "unlink")),
                [false, true, true]
            );
            assert_eq!(
                public(references.leading_to(&["sent"].into()).unwrap()),
                [true, false, false]
            );
        }
        let early = "int sent; __attribute__((constructor)) static void start(void) { sent = 1; }";
        let references = References::of(&[mac.compile("early.c", early, "-O0")]).unwrap();
        assert_eq!(references.leading_to(&["sent"].into()), None);
    });
}

#[test]
#[ignore = "it needs LLVM"]
fn cpp_has_its_handlers_and_finds_a_function_of_c() {
    let caller = "int tidy(int);\nint f(int n) {\ntry { return tidy(n) + 1; }\ncatch (...) {\nreturn 7;\n}\n}";
    on_each_mac(|mac| {
        let mut objects = mac.objects("-O0");
        let first = ObjectFile::read(&objects[0]).unwrap();
        objects.push(mac.compile("f.cpp", caller, "-g -fsanitize-coverage=trace-pc,no-prune"));
        let aliases = aliases_for_c(&ObjectFile::read(&objects[4]).unwrap(), &[first]).unwrap();
        assert_eq!(aliases, ["-Wl,-alias,_tidy,__Z4tidyi"]);
        let blocks = mac.link("a.so", &objects, &[]).blocks(CALLBACK).unwrap();
        let pads = Vec::from_iter(blocks.iter().filter(|block| block.is_a_landing_pad));
        assert_eq!(Vec::from_iter(pads.iter().map(|pad| &*pad.function)), ["f"]);
        let handler = blocks.iter().find(|it| it.lines().any(|line| line.number == 5)).unwrap();
        let entry = blocks.iter().find(|it| it.function == "f").unwrap();
        assert!(entry.address < pads[0].address && pads[0].address <= handler.address);
    });
}

#[test]
#[ignore = "it needs LLVM"]
fn the_sanitizer_is_found_where_the_library_looks_for_it() {
    let name = "libclang_rt.asan_osx_dynamic.dylib";
    on_each_mac(|mac| {
        let objects = mac.objects("-O0");
        mac.link(name, &objects[2..3], &[format!("-Wl,-install_name,@rpath/{name}")]);
        let folders = [Path::new("/nowhere"), mac.folder.path()]
            .map(|it| format!("-Wl,-rpath,{}", it.display()));
        let library = mac.link("a.so", &[objects[0].clone(), mac.path(name)], &folders);
        assert_eq!(sanitizer_runtimes(&mac.compiler, &library).unwrap(), [mac.path(name)]);
    });
}

#[test]
#[ignore = "it needs LLVM"]
fn assembly_has_the_definitions_of_its_source() {
    let c = "int count; static char room[8]; const int sizes[2] = { 1, 2 }; __thread int own = 1;
        int Len(int n) { static int calls; return room[n] + calls++ + own; }";
    let cpp = "struct S { S(); } s; namespace n { int f(int x) { return [&] { return x; }(); } }";
    on_each_mac(|mac| {
        let definitions = |language, text| {
            let (expansion, listing) = mac.listed(language, text);
            let all = Definition::all_in(&expansion, &listing).into_iter();
            Vec::from_iter(all.map(|it| format!("{} {:?} {}", it.name, it.kind, it.symbols.len())))
        };
        assert_eq!(
            definitions(Language::C, c),
            [
                "Len Function 1",
                "count Variable 1",
                "own Variable 1",
                "room Variable 1",
                "sizes Table 1"
            ]
        );
        assert_eq!(definitions(Language::Cpp, cpp), ["n::f Function 2", "s Variable 1"]);
    });
}

#[test]
#[ignore = "it needs LLVM"]
fn assembly_differs_by_what_it_does_and_not_by_where_it_stands() {
    let switch = "switch (x) { case 0: return 5; case 1: x++; case 2: x *= 3; case 3: x--; case 4: return x; }";
    let before = "const char *e(int y) { return y * 0.7 > 1 ? \"b\" : \"c\"; }";
    on_each_mac(|mac| {
        for (body, was, is) in [
            ("return \"_a\"[x];", "_a", "a"),
            ("return x * 1.1;", "1.1", "2.1"),
            ("static const int t[] = { 1, 2 }; return t[x];", "2", "3"),
            ("static char t[4]; return t[x]++;", "4", "5"),
            ("static __thread int n = 1; return n++;", "1", "2"),
            (switch, "case 1: x++; case 2", "case 2: x++; case 1"),
            ("try { g(); } catch (int) { return 1; }", "(int)", "(long)"),
        ] {
            let old = format!("void g(); int f(long x) {{ {body} return 0; }}");
            let texts = [&old, &format!("{before}\n{old}"), &old.replace(was, is)];
            let [old, moved, edited] = texts.map(|text| mac.listed(Language::Cpp, text).1.symbols);
            let is_like = |new| old["_Z1fl"].is_like(new, &Renames::new());
            assert_eq!([&moved["_Z1fl"], &edited["_Z1fl"]].map(is_like), [true, false], "{body}");
        }
    });
}
