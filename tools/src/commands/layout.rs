//! `layout`: the resolved layout, beside the header's macros.

use std::io::{self, Write};

use anyhow::Result;
use ose_c::{Basis, Value};
use ose_layout::Layout;
use ose_layout::claims::Claim;
use ose_layout::declaration::{Role, Tag};
use serde::Serialize;
use serde_json::json;

use crate::project::{LayoutChoice, LayoutOptions};
use crate::report::{self, Findings, Verdict};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print the layout's file, to start one of your own from
    #[arg(long, conflicts_with = "json")]
    pub source: bool,
    /// Print one JSON object to standard output, in place of text
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub layout: LayoutOptions,
}

#[derive(Serialize)]
struct Row {
    name: String,
    tag: Option<char>,
    /// From the context's size word. The free space has none, since it moves.
    offset: Option<i64>,
    from_bundle: Option<i64>,
    /// With a blob's length word.
    size: Option<usize>,
    #[serde(rename = "macro")]
    offset_macro: Option<String>,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let layout = LayoutChoice::required(&args.layout)?.layout()?;
    if args.source {
        report::data(|out| out.write_all(layout.source().as_bytes()))?;
    } else if args.json {
        Findings::default().attach("layout", to_json(&layout)).print_json(true)?;
    } else {
        report::data(|out| print(out, &layout))?;
    }
    Ok(Verdict::Pass)
}

fn rows(layout: &Layout) -> Vec<Row> {
    let row = |(index, field): (usize, &ose_layout::declaration::Field)| {
        let from_bundle = (field.role != Role::FreeSpace).then(|| layout.field_offset(index));
        Row {
            name: field.name.clone(),
            tag: field.tag.map(Tag::letter),
            offset: from_bundle.map(|offset| layout.bundle_offset() as i64 + offset),
            from_bundle,
            size: (!matches!(field.role, Role::Bundle | Role::FreeSpace)).then_some(4 + field.size),
            offset_macro: field.offset_macro.as_ref().map(ToString::to_string),
        }
    };
    layout.fields().iter().enumerate().map(row).collect()
}

fn to_json(layout: &Layout) -> serde_json::Value {
    let registers = layout.declaration().registers();
    let registers = registers.map(|register| json!({ "name": register.name, "address": register.address.as_str(), "size": register.size }));
    let macros = layout.claims().into_iter().map(|claim| {
        let value = match claim.value {
            Value::Int(int) => json!(int),
            Value::Text(text) => json!(text),
            Value::Undefined => json!(null),
        };
        (claim.name.to_string(), value)
    });
    let unchecked = layout.claims().into_iter().filter(|claim| claim.basis == Basis::Unknown);
    json!({
        "name": layout.name(),
        "type_tags": layout.type_tags(),
        "bundle_offset": layout.bundle_offset(),
        "fields": rows(layout),
        "registers": registers.collect::<Vec<_>>(),
        "macros": macros.collect::<serde_json::Map<_, _>>(),
        "unchecked": unchecked.map(|claim| claim.name).collect::<Vec<_>>(),
    })
}

fn print(out: &mut dyn Write, layout: &Layout) -> io::Result<()> {
    fn cell(value: Option<impl ToString>) -> String {
        value.map_or("-".into(), |value| value.to_string())
    }
    let rows = rows(layout);
    let width = rows.iter().map(|row| row.name.len()).max().unwrap_or(0);
    writeln!(
        out,
        "{}: a context has the type tags {} and its bundle at {}\n",
        layout.name(),
        layout.type_tags(),
        layout.bundle_offset()
    )?;
    writeln!(out, "{:width$}  tag  offset  from bundle  bytes  macro", "field")?;
    for Row { name, tag, offset, from_bundle, size, offset_macro } in rows {
        let [tag, offset, from_bundle, size, offset_macro] =
            [cell(tag), cell(offset), cell(from_bundle), cell(size), cell(offset_macro)];
        writeln!(
            out,
            "{name:width$}  {tag:3}  {offset:>6}  {from_bundle:>11}  {size:>5}  {offset_macro}"
        )?;
    }

    let registers: Vec<_> = layout
        .declaration()
        .registers()
        .map(|register| format!("{} {}", register.name, register.address))
        .collect();
    writeln!(out, "\nregisters: {}\n", registers.join(", "))?;

    let (unknown, known): (Vec<_>, Vec<_>) =
        layout.claims().into_iter().partition(|claim| claim.basis == Basis::Unknown);
    let title = if layout.is_from_headers() {
        "the headers agree on:"
    } else {
        "headers would have to agree on:"
    };
    print_claims(out, title, &known)?;
    if !unknown.is_empty() {
        print_claims(
            out,
            "\nnot checked, since the headers give these no value; the layout or a flag above has:",
            &unknown,
        )?;
    }
    Ok(())
}

fn print_claims(out: &mut dyn Write, title: &str, claims: &[Claim]) -> io::Result<()> {
    let width = claims.iter().map(|claim| claim.name.as_str().len()).max().unwrap_or(0);
    writeln!(out, "{title}")?;
    claims.iter().try_for_each(|claim| {
        writeln!(out, "{:width$}  {:>9}  {}", claim.name, claim.value.to_string(), claim.meaning)
    })
}
