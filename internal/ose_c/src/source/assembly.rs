//! Cuts what GCC and Clang write for an assembler into chunks, each the code or data of one label.

use std::collections::{HashMap, HashSet};

/// These say nothing of what code does.
const IDLE: [&str; 13] = [
    ".file",
    ".ident",
    ".type",
    ".size",
    ".align",
    ".p2align",
    ".balign",
    ".local",
    ".addrsig",
    ".addrsig_sym",
    ".hidden",
    ".protected",
    "nop",
];

/// The lines from one label to the next that starts something else.
#[derive(Default)]
pub(super) struct Chunk<'t> {
    pub labels: Vec<&'t str>,
    pub is_code: bool,
    pub lines: Vec<Line<'t>>,
}

pub(super) struct Line<'t> {
    pub text: &'t str,
    pub piece: Option<usize>,
}

#[derive(Default)]
pub(super) struct Assembly<'t> {
    pub chunks: Vec<Chunk<'t>>,
    /// The chunk that each section is in the middle of.
    open: HashMap<&'t str, usize>,
    section: &'t str,
    piece: Option<usize>,
    pub globals: HashSet<&'t str>,
}

impl<'t> Chunk<'t> {
    /// A function's own static variables have none. They count as a part of its code.
    pub fn name(&self) -> Option<&'t str> {
        let is_of_a_function = |label: &str| {
            !self.is_code
                && (label.find('.') > Some(0)
                    || label.starts_with("_ZZ")
                    || label.starts_with("_ZGVZ"))
        };
        self.labels.first().copied().filter(|label| !is_local(label) && !is_of_a_function(label))
    }
}

impl<'t> Assembly<'t> {
    pub fn of(lines: &'t [String]) -> Self {
        let mut assembly = Self::default();
        lines.iter().for_each(|line| assembly.read(line));
        assembly
    }

    fn read(&mut self, line: &'t str) {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let operand = rest.split(',').next().unwrap_or_default().trim();
        match word {
            ".text" | ".data" | ".bss" => self.section = word,
            ".section" => self.section = rest.trim(),
            _ if self.section.starts_with(".debug") => {}
            ".globl" | ".weak" => _ = self.globals.insert(operand),
            ".loc" => {
                let number = rest.split_whitespace().nth(1).and_then(|it| it.parse::<usize>().ok());
                self.piece = number.and_then(|number| number.checked_sub(1)).or(self.piece);
            }
            // A variable with its size, or an alias with what it stands for.
            ".comm" | ".lcomm" | ".set" => {
                let lines = vec![Line { text: &rest[rest.find(',').unwrap_or(0)..], piece: None }];
                self.chunks.push(Chunk { labels: vec![operand], is_code: false, lines });
            }
            ".cfi_lsda" => self.add(line),
            _ if word.is_empty() || word.starts_with(".cfi_") || IDLE.contains(&word) => {}
            _ if word.starts_with(['#', ';']) || word.starts_with("//") => {}
            _ => self.add(line),
        }
    }

    fn add(&mut self, line: &'t str) {
        let is_code = self.section.starts_with(".text");
        let label = label_of(line);
        // The labels of a function, and those of its table of handlers, lead to each other.
        let is_within = |label: &str| {
            let starts_a_table = label.starts_with("GCC_except")
                || label.trim_end_matches(|it: char| it.is_ascii_digit()) == ".LLSDA";
            is_local(label) && (is_code || self.section.contains("except_tab") && !starts_a_table)
        };
        let open = self.open.get(self.section).copied().filter(|_| label.is_none_or(is_within));
        let index = open.unwrap_or_else(|| {
            // What has no label, such as a list of constructors, goes by its section.
            let section = self.section.split(',').next().unwrap_or_default();
            self.chunks.push(Chunk {
                labels: vec![label.unwrap_or(section)],
                is_code,
                lines: Vec::new(),
            });
            self.open.insert(self.section, self.chunks.len() - 1);
            self.piece = self.piece.filter(|_| !is_code);
            self.chunks.len() - 1
        });
        if open.is_some() || label.is_none() {
            self.chunks[index].labels.extend(label);
            self.chunks[index].lines.push(Line { text: line, piece: self.piece });
        }
    }
}

/// Clang quotes the name of a lambda, which has a dollar sign.
pub(super) fn unquoted(line: &str) -> String {
    if is_a_text(line) { line.into() } else { line.replace('"', "").replace("$_", "__") }
}

pub(super) fn is_a_text(line: &str) -> bool {
    line.starts_with(".asci") || line.starts_with(".string")
}

pub(super) fn label_of(line: &str) -> Option<&str> {
    line.strip_suffix(':').filter(|label| !label.contains(char::is_whitespace))
}

/// Whether the compiler has made the label up.
pub(super) fn is_local(label: &str) -> bool {
    label.starts_with(".L") || label.starts_with("GCC_except_table")
}
