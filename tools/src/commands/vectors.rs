//! `vectors`: the suite, or the variants of one packet, as a list, as JSON or as files.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ose_fixtures::{Variant, read_packet};
use ose_grade::{Job, Request, Vector, requests, vectors};
use ose_input::{Form, Options, files};
use ose_validate::{Dialect, validate};
use serde::Serialize;

use crate::input;
use crate::limits::{MAX_INPUT_LEN, MAX_VARIANTS_LEN};
use crate::report::{self, Count, GREEN, Verdict};
use crate::writer::{Content, NewFile, Writer};

/// Every index starts so. More columns may follow.
const INDEX_HEADING: &str = "name\tclass\tencode\thex\ttokens\tabout";

#[derive(clap::Args)]
pub(super) struct Args {
    /// A valid packet, in any form that `validate` takes, whose variants are wanted [default: the suite]
    #[arg(value_name = "PACKET_FILE")]
    pub file: Option<PathBuf>,
    /// The packet's form [default: by its extension]
    #[arg(long, value_name = "FORM", ignore_case = true, requires = "file")]
    pub from: Option<Form>,
    /// Print one JSON object, with each vector's bytes and meaning
    #[arg(long)]
    pub json: bool,
    /// Write NAME.bin for each vector, and index.tsv
    #[arg(short, long, value_name = "DIR", conflicts_with = "json")]
    pub output: Option<PathBuf>,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let all = match &args.file {
        Some(path) => variants(&only_packet(path, args.from)?)
            .with_context(|| format!("cannot make variants of {}", files::label(path)))?,
        None => vectors().collect(),
    };
    // These are no packets, so they have no files.
    let others: Vec<_> =
        requests(&[Job::Match, Job::Stream]).filter(|_| args.file.is_none()).collect();
    match &args.output {
        Some(folder) => write_files(folder, &all)?,
        None if args.json => print_json(&all, &others)?,
        None => print_list(&all, &others)?,
    }
    Ok(Verdict::Pass)
}

fn only_packet(path: &Path, form: Option<Form>) -> Result<Vec<u8>> {
    let mut packets = ose_input::open(path, &Options { form, ..input::USUAL })?.into_packets();
    match (packets.next().transpose()?, packets.next().transpose()?) {
        (Some(only), None) if only.damage.is_some() => {
            bail!("{} has only part of its packet", files::label(path))
        }
        (Some(only), None) => Ok(only.bytes.into_owned()),
        _ => bail!("{} must hold just one packet", files::label(path)),
    }
}

fn variants(bytes: &[u8]) -> Result<Vec<Vector>> {
    if let Some(error) = validate(bytes, Dialect::Osc).first_error() {
        bail!("it has a fault already: {}", error.message);
    }
    let too_many = || format!("together they pass the limit of {} MiB", MAX_VARIANTS_LEN >> 20);
    // Even the simplest packet has more variants than this.
    ensure!(bytes.len() <= MAX_VARIANTS_LEN / 16, too_many());
    let packet = read_packet(bytes)?;
    let count = packet.variants()?.take(MAX_VARIANTS_LEN / bytes.len() + 1).count();
    ensure!(count * bytes.len() <= MAX_VARIANTS_LEN, too_many());
    Ok(packet
        .variants()?
        .map(|variant| Vector::of_variant(&variant, &packet, &place(&variant)))
        .collect())
}

fn place(variant: &Variant) -> String {
    let elements = variant.elements.iter().map(|index| format!(".element-{index}"));
    elements.chain(variant.argument.map(|index| format!(".argument-{index}"))).collect()
}

fn print_list(all: &[Vector], others: &[Request]) -> Result<()> {
    let packets = all.iter().map(|vector| (vector.name(), vector.class(), vector.about()));
    let rows = packets
        .chain(others.iter().map(|request| (&*request.name, request.class, &*request.about)));
    let text: String =
        rows.map(|(name, class, about)| format!("{name}\t{}\t{about}\n", class.id())).collect();
    report::data(|out| out.write_all(report::table(&text).as_bytes()))
}

#[derive(Serialize)]
struct VectorJson<'a> {
    name: &'a str,
    class: &'static str,
    about: &'a str,
    hex: String,
    notation: String,
    tokens: Option<String>,
    encode: bool,
    basis: &'static str,
}

#[derive(Serialize)]
struct RequestJson<'a> {
    name: &'a str,
    class: &'static str,
    about: &'a str,
    basis: &'static str,
    job: &'static str,
    request: String,
    answer: Option<String>,
}

fn print_json(all: &[Vector], others: &[Request]) -> Result<()> {
    let requests =
        others.iter().map(|request @ Request { name, about, class, basis, .. }| RequestJson {
            name,
            class: class.id(),
            about,
            basis,
            job: request.job().id(),
            request: request.to_string(),
            answer: request.right_answer(),
        });
    let rest = std::collections::BTreeMap::from([("requests", Vec::from_iter(requests))]);
    let mut list = report::json::StreamedList::new("vectors");
    report::data(|out| {
        for vector in all {
            let item = VectorJson {
                name: vector.name(),
                class: vector.class().id(),
                about: vector.about(),
                hex: hex::encode(vector.bytes()),
                notation: vector.packet().to_string(),
                tokens: vector.tokens(),
                encode: vector.is_for_encoders(),
                basis: vector.basis(),
            };
            list.push(out, &item)?;
        }
        list.finish(out, &rest)
    })
}

/// The files that an earlier run wrote, and that still hold what it wrote.
fn earlier_vectors(index_path: &Path) -> Result<BTreeSet<PathBuf>> {
    if !index_path.exists() {
        return Ok(BTreeSet::new());
    }
    let index = files::read_text(index_path, MAX_INPUT_LEN)?;
    let rows = index.strip_prefix(INDEX_HEADING).with_context(|| {
        format!("refusing to overwrite {}: it is not an index of vectors", index_path.display())
    })?;
    let file_of = |row: &str| {
        let [name, _, _, hex, ..] = row.split('\t').collect::<Vec<_>>()[..] else { return None };
        let path = index_path.with_file_name(Path::new(&format!("{name}.bin")).file_name()?);
        (files::read(&path, MAX_INPUT_LEN).ok()? == hex::decode(hex).ok()?).then_some(path)
    };
    Ok(rows.lines().filter_map(file_of).collect())
}

fn write_files(folder: &Path, all: &[Vector]) -> Result<()> {
    let index_path = folder.join("index.tsv");
    let (mut earlier, mut index) =
        (earlier_vectors(&index_path)?, format!("{INDEX_HEADING}\tbasis\n"));
    let paths: Vec<_> =
        all.iter().map(|vector| folder.join(format!("{}.bin", vector.name()))).collect();
    let mut new = Vec::new();
    for (vector, path) in all.iter().zip(&paths) {
        let content = if earlier.remove(path) { Content::Claimed } else { Content::Bytes };
        new.push(NewFile { path, bytes: vector.bytes(), content });
        let (class, tokens) = (vector.class().id(), vector.tokens().unwrap_or_default());
        writeln!(
            index,
            "{}\t{class}\t{}\t{}\t{tokens}\t{}\t{}",
            vector.name(),
            vector.is_for_encoders(),
            hex::encode(vector.bytes()),
            vector.about(),
            vector.basis()
        )?;
    }
    new.push(NewFile { path: &index_path, bytes: index.as_bytes(), content: Content::Claimed });
    Writer::default().write_all(&new, &Vec::from_iter(earlier))?;
    report::status(
        GREEN,
        "wrote",
        format_args!("{} and {}", Count(all.len(), "vector"), index_path.display()),
    );
    Ok(())
}
