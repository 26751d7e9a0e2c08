//! The assembly that a source compiles to, symbol by symbol and piece by piece.
//!
//! Unlike an object file it has labels where that has offsets, so code that has only moved reads alike.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Write;

use super::Expansion;
use super::assembly::{Assembly, Chunk, Line, is_local, label_of, unquoted};
use super::mach_o::as_for_elf;
use crate::{Compiler, Error, Language};

/// With these, all code comes from the source, and each symbol has a section of its own.
const PLAIN: [&str; 8] = [
    "-g1",
    "-fno-sanitize=all",
    "-fno-inline",
    "-fno-verbose-asm",
    "-fno-stack-protector",
    "-ffunction-sections",
    "-fdata-sections",
    "-fPIC",
];

/// The new name of each symbol that has only been renamed.
pub type Renames = HashMap<String, String>;

#[derive(Debug, Default)]
pub struct Listing {
    pub symbols: BTreeMap<String, Symbol>,
    /// The instructions of each piece that has any, without where its variables lie on the stack.
    pub pieces: HashMap<usize, String>,
}

#[derive(Debug, Default)]
pub struct Symbol {
    pub is_code: bool,
    pub is_global: bool,
    /// It is data that starts as zeros.
    pub is_blank: bool,
    /// With all the nameless data that it leads to, such as strings.
    text: String,
    /// Those that it was compiled from, in the order of its code.
    pub pieces: Vec<usize>,
}

impl Listing {
    pub fn of(expansion: &Expansion, compiler: &Compiler) -> Result<Self, Error> {
        let mut text = String::new();
        for (index, piece) in expansion.pieces.iter().enumerate() {
            // Each piece is a line. As a system header's it draws no warning that is an error.
            let _ = writeln!(text, "# {} \"pieces\" 3\n{}", index + 1, piece.text);
        }
        let language =
            if expansion.language == Language::Cpp { "c++-cpp-output" } else { "cpp-output" };
        Self::of_text(&text, &compiler.with(["-x", language]))
    }

    /// That of any source. Its pieces are its lines.
    pub fn of_text(text: &str, compiler: &Compiler) -> Result<Self, Error> {
        let mut plain = compiler.with(PLAIN);
        plain.args.retain(|flag| !counts_lines(&flag.to_string_lossy()));
        Ok(Self::read(&plain.assemble(text)?))
    }

    fn read(assembly: &str) -> Self {
        let lines = as_for_elf(assembly.lines().map(|line| unquoted(line.trim())).collect());
        let Assembly { chunks, globals, .. } = Assembly::of(&lines);
        let nameless = NamelessData::of(&chunks);
        let mut listing = Self::default();
        for chunk in chunks.iter().filter(|chunk| chunk.name().is_some()) {
            let name = chunk.name().unwrap_or_default();
            let symbol = listing.symbols.entry(steady_name(name).into()).or_default();
            symbol.is_code = chunk.is_code;
            symbol.is_global = globals.contains(name);
            symbol.is_blank = chunk.lines.iter().all(|line| is_blank(line.text));
            symbol.text += &nameless.spell(&chunk.lines);
            for lines in chunk.lines.chunk_by(|one, next| one.piece == next.piece) {
                let Some(piece) = lines[0].piece.filter(|_| chunk.is_code) else { continue };
                symbol.pieces.push(piece);
                let instructions = lines.iter().filter(|line| label_of(line.text).is_none());
                let code = listing.pieces.entry(piece).or_default();
                for line in instructions {
                    *code +=
                        &nameless.spell(&[Line { text: &without_slots(line.text), piece: None }]);
                }
            }
        }
        listing
    }

    /// Whether `piece` has the code that `new_piece` has in `new`.
    pub fn piece_is_like(
        &self,
        piece: usize,
        new: &Self,
        new_piece: usize,
        renames: &Renames,
    ) -> bool {
        let [was, is] = [self.pieces.get(&piece), new.pieces.get(&new_piece)];
        reads_as(was.map_or("", |it| it), is.map_or("", |it| it), renames)
    }

    /// The symbol `name`, and each part that an optimiser has split from it, as in `f.cold`.
    pub fn parts_of(&self, name: &str) -> impl Iterator<Item = &Symbol> {
        self.symbols.range(name.to_owned()..format!("{name}/")).map(|(_, symbol)| symbol)
    }

    pub fn piece_names(&self, piece: usize, symbol: &str) -> bool {
        self.pieces.get(&piece).is_some_and(|code| words(code).any(|word| word == symbol))
    }
}

impl Symbol {
    pub fn is_like(&self, new: &Self, renames: &Renames) -> bool {
        reads_as(&self.text, &new.text, renames)
    }

    /// How many instructions and directives it has.
    pub fn line_count(&self) -> usize {
        self.text.lines().count()
    }

    /// Among them are all the symbols that it uses.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        words(&self.text)
    }
}

fn reads_as(old: &str, new: &str, renames: &Renames) -> bool {
    let renamed = |word| renames.get(word).map_or(word, String::as_str);
    old == new || words(old).map(renamed).eq(words(new))
}

/// Names, numbers and quoted texts, and each character between them.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    let is_of_a_name = |it: char| it.is_alphanumeric() || it == '_' || it == '.';
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let len = match first {
            '"' => text.find('\n'),
            _ if is_of_a_name(first) => text.find(|it| !is_of_a_name(it)),
            _ => Some(first.len_utf8()),
        };
        let word;
        (word, text) = text.split_at(len.unwrap_or(text.len()));
        Some(word)
    })
}

/// Such a flag writes the numbers of lines into the code.
fn counts_lines(flag: &str) -> bool {
    ["--coverage", "-coverage", "-fprofile-", "-ftest-coverage", "-fcoverage-", "-fsanitize-cov"]
        .iter()
        .any(|start| flag.starts_with(start))
}

fn is_blank(line: &str) -> bool {
    [".zero", ".space", ","].iter().any(|start| line.starts_with(start))
        || matches!(line.split_whitespace().nth(1), Some("0"))
}

/// GCC names the function that constructs a source's variables after any one of its others.
fn steady_name(name: &str) -> &str {
    if name.starts_with("_GLOBAL__sub_I") { "_GLOBAL__sub_I" } else { name }
}

/// One more variable moves all the others, and changes nothing that a line does.
fn without_slots(line: &str) -> String {
    let is_a_slot = |operand: &str| {
        ["(%rbp", "(%rsp"].iter().any(|base| operand.contains(base)) || operand.ends_with(']')
    };
    let is_on_the_stack = line.contains("[sp") || line.contains("[x29") || !line.contains('[');
    let kept = line.split([' ', '\t']).filter(|operand| !(is_on_the_stack && is_a_slot(operand)));
    Vec::from_iter(kept).join(" ")
}

/// The chunks that have no name, and the labels that anything leads to.
struct NamelessData<'c, 't> {
    by_label: HashMap<&'t str, &'c Chunk<'t>>,
    used: BTreeSet<&'t str>,
}

impl<'c, 't> NamelessData<'c, 't> {
    fn of(chunks: &'c [Chunk<'t>]) -> Self {
        let nameless = chunks.iter().filter(|chunk| chunk.name().is_none());
        let lines = chunks.iter().flat_map(|chunk| &chunk.lines).map(|line| line.text);
        Self {
            by_label: nameless
                .flat_map(|it| it.labels.iter().map(move |&label| (label, it)))
                .collect(),
            used: lines.filter(|line| label_of(line).is_none()).flat_map(words).collect(),
        }
    }

    /// `lines`, and after them the data that they lead to. Labels are numbered as they turn up.
    fn spell(&self, lines: &[Line<'_>]) -> String {
        let mut text = String::new();
        let mut numbers = HashMap::new();
        let mut spelt = HashSet::new();
        let mut waiting = vec![lines];
        while let Some(lines) = waiting.pop() {
            let is_idle = |line: &str| label_of(line).is_some_and(|it| !self.used.contains(it));
            for line in lines.iter().filter(|line| !is_idle(line.text)) {
                for word in words(line.text) {
                    let data = self.by_label.get(word);
                    if data.is_none() && !is_local(word) {
                        text += steady_name(word);
                        continue;
                    }
                    let next = numbers.len();
                    let _ = write!(text, "@{}", numbers.entry(word).or_insert(next));
                    waiting.extend(
                        data.filter(|it| spelt.insert(it.labels[0])).map(|it| &it.lines[..]),
                    );
                }
                text.push('\n');
            }
        }
        text
    }
}
