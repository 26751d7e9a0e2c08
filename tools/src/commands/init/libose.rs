//! The manifest and the first cases of a project with libose's headers.

use std::path::Path;

use anyhow::Result;
use ose_layout::Layout;

use super::Proposal;
use super::folders::{files_in, includes, key, relative};
use crate::project::{LayoutChoice, LayoutOptions};

const PROFILES: &str = r#"cases = ["cases/*.osetest"]
profiles.debug = { defines = ["OSE_CONF_DEBUG"], cflags = ["-O0", "-g"] }
profiles.release = { cflags = ["-O2"] }
"#;

const SWAP_EXAMPLE: &str = r#"// `call` is C, and `bundle` in it is the library's ose_bundle. Run `ose-verify test`.
case "swap exchanges the top two" {
    given bundle { "/a"(1), "/b"("two") }
    call "ose_swap(bundle)"
    expect bundle { "/b"("two"), "/a"(1) }
}

// ( below a -- below a a ), for generated stacks.
case "dup copies any top" {
    any below: elements, a: element
    given bundle { below, a }
    call "ose_dup(bundle)"
    expect bundle { below, a, a }
}
"#;

const PLAIN_EXAMPLE: &str = r#"// `call` is C, and `bundle` in it is the library's ose_bundle. Run `ose-verify test`.
case "C can change the bundle that it is given" {
    given bundle { "/a"(1) }
    call "bundle_bytes[31] += 1"
    expect bundle { "/a"(2) }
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
    example: &'static str,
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
        let has_swap = compiles(
            &headers,
            "void (*const ose_verify_uses[])(ose_bundle) = {ose_swap, ose_dup};\n",
        );
        Ok(Some(Self {
            pattern: pattern.trim_start_matches("./").into(),
            headers,
            example: if has_swap { SWAP_EXAMPLE } else { PLAIN_EXAMPLE },
        }))
    }

    fn section(&self) -> String {
        format!(
            "\n[library]\n{}{}{PROFILES}",
            key("sources", vec![self.pattern.clone()]),
            key("headers", self.headers.clone())
        )
    }
}
