//! `layout`: the resolved layout, beside the header's macros.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Result;
use ose_c::{Basis, Identifier, Value};
use ose_layout::Layout;
use ose_layout::claims::Claim;
use ose_layout::declaration::{Role, Tag};
use serde::Serialize;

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
struct FieldRow {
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

#[derive(Serialize)]
struct LayoutJson<'a> {
    name: &'a str,
    type_tags: String,
    bundle_offset: usize,
    fields: Vec<FieldRow>,
    registers: Vec<RegisterJson<'a>>,
    macros: BTreeMap<Identifier, Value>,
    unchecked: Vec<Identifier>,
}

#[derive(Serialize)]
struct RegisterJson<'a> {
    name: &'a Identifier,
    address: &'a str,
    size: Option<usize>,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let layout = LayoutChoice::required(&args.layout)?.layout()?;
    if args.source {
        report::data(|out| out.write_all(layout.source().as_bytes()))?;
    } else if args.json {
        Findings::default().print_json(true, &BTreeMap::from([("layout", to_json(&layout))]))?;
    } else {
        report::data(|out| print(out, &layout))?;
    }
    Ok(Verdict::Pass)
}

fn rows(layout: &Layout) -> Vec<FieldRow> {
    let row = |(index, field): (usize, &ose_layout::declaration::Field)| {
        let from_bundle = (field.role != Role::FreeSpace).then(|| layout.field_offset(index));
        FieldRow {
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

fn to_json(layout: &Layout) -> LayoutJson<'_> {
    let registers = layout.declaration().registers().map(|register| RegisterJson {
        name: &register.name,
        address: register.address.as_str(),
        size: register.size,
    });
    let unchecked = layout.claims().into_iter().filter(|claim| claim.basis == Basis::Unknown);
    LayoutJson {
        name: layout.name(),
        type_tags: layout.type_tags(),
        bundle_offset: layout.bundle_offset(),
        fields: rows(layout),
        registers: registers.collect(),
        macros: layout.claims().into_iter().map(|claim| (claim.name, claim.value)).collect(),
        unchecked: unchecked.map(|claim| claim.name).collect(),
    }
}

fn print(out: &mut dyn Write, layout: &Layout) -> io::Result<()> {
    fn cell(value: Option<impl ToString>) -> String {
        value.map_or("-".into(), |value| value.to_string())
    }
    writeln!(
        out,
        "{}: a context has the type tags {} and its bundle at {}\n",
        layout.name(),
        layout.type_tags(),
        layout.bundle_offset()
    )?;
    let row = |FieldRow { name, tag, offset, from_bundle, size, offset_macro }| {
        let [offset, from_bundle, size] = [cell(offset), cell(from_bundle), cell(size)];
        format!(
            "{name}\t{}\t{offset:>6}\t{from_bundle:>11}\t{size:>5}\t{}\n",
            cell(tag),
            cell(offset_macro)
        )
    };
    let rows: String = rows(layout).into_iter().map(row).collect();
    write!(
        out,
        "{}",
        report::table(&format!("field\ttag\toffset\tfrom bundle\tbytes\tmacro\n{rows}"))
    )?;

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
    let row = |claim: &Claim| {
        format!("{}\t{:>9}\t{}\n", claim.name, claim.value.to_string(), claim.meaning)
    };
    write!(out, "{title}\n{}", report::table(&claims.iter().map(row).collect::<String>()))
}
