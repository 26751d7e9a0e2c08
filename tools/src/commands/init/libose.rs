//! The manifest and the first cases of a project with libose's headers.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use ose_c::Tokens;
use ose_layout::Layout;

use super::Proposal;
use super::folders::{files_in, includes, key, relative};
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
    let library = options
        .headers
        .as_deref()
        .map(|dir| Sources::find(dir, root, layout, choice))
        .transpose()?
        .flatten();
    let section = library.as_ref().map(Sources::section).unwrap_or_default();
    let manifest = format!(
        "version = 1\n\n[headers]\n{}{}{section}",
        headers_section(options, root)?,
        fixtures(root)
    );
    Ok(Proposal { manifest, example: library.map(|library| library.example) })
}

fn fixtures(root: &Path) -> String {
    let is_cargo_project = std::path::absolute(root)
        .is_ok_and(|root| root.ancestors().any(|folder| folder.join("Cargo.toml").is_file()));
    let fixture = |(name, kind)| {
        let rust = is_cargo_project.then(|| format!("fixtures/{kind}.rs"));
        let outputs = [format!("fixtures/{kind}.bin")]
            .into_iter()
            .chain(rust)
            .chain([format!("fixtures/{name}_literal.h")]);
        format!(
            "\n[[fixture]]\n{}{}{}",
            key("name", name),
            key("kind", kind),
            key("outputs", outputs.collect::<Vec<_>>())
        )
    };
    [("ose_test_bundle", "context"), ("ose_test_vm", "vm")].map(fixture).concat()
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

struct Sources {
    pattern: String,
    headers: Vec<String>,
    example: String,
}

impl Sources {
    fn find(
        dir: &Path,
        root: &Path,
        layout: &Layout,
        choice: &LayoutChoice,
    ) -> Result<Option<Self>> {
        let folders = [dir.to_owned(), dir.join("src"), dir.join("../src")];
        let Some(folder) = folders.iter().find(|folder| !files_in(folder, "c").is_empty()) else {
            return Ok(None);
        };
        let pattern = format!("{}/*.c", glob::Pattern::escape(&relative(folder, root)?));

        // Cases can call all that the library declares, if its headers go together.
        let declaration = layout.declaration();
        let mut headers = vec![declaration.context.header.clone(), declaration.vm.header.clone()];
        let others = files_in(dir, "h")
            .into_iter()
            .filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
        let all: Vec<_> = headers
            .iter()
            .cloned()
            .chain(others.filter(|name| !headers.contains(name) && !name.contains(['"', '\n'])))
            .collect();
        let compiler = choice.compiler()?;
        let compiles = |headers: &[String], rest: &str| {
            compiler.compile(&(includes(headers) + rest), "the headers").is_ok()
        };
        if compiles(&all, "") {
            headers = all;
        }
        let declared = compiler.preprocess(&includes(&headers), "the headers").unwrap_or_default();
        let names: BTreeSet<_> = Tokens::new(&declared).names().collect();
        let case = |(operation, text): (&str, &str)| {
            let takes_a_bundle = |name: &&str| {
                let test =
                    format!("__builtin_types_compatible_p(__typeof__({name}), void(ose_bundle))");
                compiles(&headers, &format!("char ose_verify_fits[{test} ? 1 : -1];\n"))
            };
            let is_named_so =
                |name: &&str| name.split_once('_').is_some_and(|(_, rest)| rest == operation);
            let function = names.iter().copied().filter(is_named_so).find(takes_a_bundle)?;
            Some(text.replace("FUNCTION", function))
        };
        let cases: String = EXAMPLES.into_iter().filter_map(case).collect();
        let example = HEADING.to_owned() + if cases.is_empty() { UNNAMED_EXAMPLE } else { &cases };
        Ok(Some(Self { pattern: pattern.trim_start_matches("./").into(), headers, example }))
    }

    fn section(&self) -> String {
        format!(
            "\n[library]\n{}{}{PROFILES}",
            key("sources", vec![self.pattern.clone()]),
            key("headers", self.headers.clone())
        )
    }
}
