//! The manifest and the first cases of a project with libose's headers.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use ose_c::{CompileCommands, Compiler, Compilers, Tokens};
use ose_layout::Layout;

use super::Proposal;
use super::constructors::Constructors;
use super::headers::that_go_together;
use super::sources::Sources;
use super::text::{includes, key};
use crate::project::folders::{files_in, relative};
use crate::project::{LayoutChoice, LayoutOptions};

const PROFILES: &str = r#"cases = ["cases/*.osetest"]
profiles.debug = { defines = ["OSE_CONF_DEBUG"], cflags = ["-O0", "-g"] }
profiles.release = { cflags = ["-O2"] }
"#;

const HEADING: &str =
    "// `call` is C, and `bundle` in it is the library's ose_bundle. Run `ose-verify test`.\n";

/// A case for each of these operations that the library has. `FUNCTION` stands for its name.
const EXAMPLES: [(&str, &str); 2] = [
    (
        "swap",
        r#"
case "swap exchanges the top two" {
    given bundle { "/a"(1), "/b"("two") }
    call "FUNCTION(bundle)"
    expect bundle { "/b"("two"), "/a"(1) }
}
"#,
    ),
    (
        "dup",
        r#"
// ( below a -- below a a ), for generated stacks.
case "dup copies any top" {
    any below: elements, a: element
    given bundle { below, a }
    call "FUNCTION(bundle)"
    expect bundle { below, a, a }
}
"#,
    ),
];

const UNNAMED_EXAMPLE: &str = r#"
case "my function drops the top" {
    skip "name a function, and say what it does"
    given bundle { "/a"(1), "/b"("two") }
    call "my_function(bundle)"
    expect bundle { "/a"(1) }
}
"#;

pub(super) fn propose(
    options: &LayoutOptions,
    root: &Path,
    layout: &Layout,
    choice: &LayoutChoice,
) -> Result<Proposal> {
    let library = options.headers.as_deref().map(|dir| Library::find(dir, root, layout, choice));
    let Some(library) = library.transpose()?.flatten() else {
        let manifest = manifest(options, root, &Constructors::default())?;
        return Ok(Proposal { manifest, example: None, notes: Vec::new() });
    };
    let manifest = manifest(options, root, &library.constructors)? + &library.section;
    Ok(Proposal { manifest, example: Some(library.example), notes: library.notes })
}

fn manifest(options: &LayoutOptions, root: &Path, constructors: &Constructors) -> Result<String> {
    let is_cargo_project = std::path::absolute(root)
        .is_ok_and(|root| root.ancestors().any(|folder| folder.join("Cargo.toml").is_file()));
    let fixture = |name, kind, constructor: &Option<String>| {
        let rust = is_cargo_project.then(|| format!("fixtures/{kind}.rs"));
        let outputs = [format!("fixtures/{kind}.bin")]
            .into_iter()
            .chain(rust)
            .chain([format!("fixtures/{name}_literal.h")]);
        format!(
            "\n[[fixture]]\n{}{}{}{}",
            key("name", name),
            key("kind", kind),
            key("outputs", outputs.collect::<Vec<_>>()),
            constructor.as_deref().map(|call| key("constructor", call)).unwrap_or_default()
        )
    };
    Ok(format!(
        "version = 1\n\n[headers]\n{}{}{}",
        headers_section(options, root)?,
        fixture("ose_test_bundle", "context", &constructors.context),
        fixture("ose_test_vm", "vm", &constructors.vm)
    ))
}

fn headers_section(args: &LayoutOptions, root: &Path) -> Result<String> {
    let mut section = String::new();
    if let Some(dir) = &args.headers {
        section += &key("dir", relative(dir, root)?);
    }
    if !args.includes.is_empty() {
        section += &key(
            "include",
            args.includes.iter().map(|dir| relative(dir, root)).collect::<Result<Vec<_>>>()?,
        );
    }
    if !args.defines.is_empty() {
        section += &key("defines", args.defines.clone());
    }
    if let Some(layout) = &args.layout {
        section += &key(
            "layout",
            if Layout::builtin(layout).is_ok() {
                layout.clone()
            } else {
                relative(Path::new(layout), root)?
            },
        );
    }
    Ok(section)
}

/// What was found of the library's code.
struct Library {
    section: String,
    constructors: Constructors,
    example: String,
    notes: Vec<String>,
}

impl Library {
    /// `None` if there are no sources near the headers in `dir`.
    fn find(
        dir: &Path,
        root: &Path,
        layout: &Layout,
        choice: &LayoutChoice,
    ) -> Result<Option<Self>> {
        let folders = [dir.to_owned(), dir.join("src"), dir.join("../src")];
        let Some(files) =
            folders.iter().map(|folder| files_in(folder, "c")).find(|it| !it.is_empty())
        else {
            return Ok(None);
        };
        let compilers = Compilers::new(CompileCommands::default(), choice.c_flags.clone(), None)?;
        let sources = Sources::choose(&files, &compilers);
        let compiler = choice.compiler()?;
        let headers = that_go_together(&compiler, header_names(dir, layout));

        let includes = includes(&headers.chosen);
        let declared = compiler.preprocess(&includes, "the headers").unwrap_or_default();
        let code = String::from_iter(
            sources
                .chosen
                .iter()
                .flat_map(fs::read)
                .map(|it| String::from_utf8_lossy(&it).into_owned()),
        );
        let in_code: BTreeSet<_> = Tokens::new(&code).names().collect();
        let names: BTreeSet<_> = Tokens::new(&declared).names().collect();
        let constructors = Constructors::find(&compiler, &includes, &(&names & &in_code), layout);

        let mut notes = [sources.notes(root)?, headers.notes].concat();
        for (kind, constructor) in [("context", &constructors.context), ("VM", &constructors.vm)] {
            notes.extend(constructor.is_none().then(|| {
                format!("found no function that makes a new {kind}; give its fixture a `constructor`, so that `test` checks that")
            }));
        }
        let section = format!(
            "\n[library]\n{}{}{PROFILES}",
            key("sources", sources.patterns(root)?),
            key("headers", headers.chosen)
        );
        Ok(Some(Self {
            section,
            constructors,
            example: example(&compiler, &includes, &names),
            notes,
        }))
    }
}

/// The layout's own come first.
fn header_names(dir: &Path, layout: &Layout) -> Vec<String> {
    let declaration = layout.declaration();
    let mut names = vec![declaration.context.header.clone(), declaration.vm.header.clone()];
    for path in files_in(dir, "h") {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// `includes` declare `names`.
fn example(compiler: &Compiler, includes: &str, names: &BTreeSet<&str>) -> String {
    let takes_a_bundle = |name: &&str| {
        let test = format!("__builtin_types_compatible_p(__typeof__({name}), void(ose_bundle))");
        compiler.compile(&format!("{includes}char ose_verify_fits[{test} ? 1 : -1];\n"), "").is_ok()
    };
    let case = |(operation, text): (&str, &str)| {
        let is_named_so =
            |name: &&str| name.split_once('_').is_some_and(|(_, rest)| rest == operation);
        let function = names.iter().copied().filter(is_named_so).find(takes_a_bundle)?;
        Some(text.replace("FUNCTION", function))
    };
    let cases: String = EXAMPLES.into_iter().filter_map(case).collect();
    HEADING.to_owned() + if cases.is_empty() { UNNAMED_EXAMPLE } else { &cases }
}
