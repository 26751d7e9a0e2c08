//! A source as the compiler sees it, cut into pieces that each run as a whole or not at all.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::cutter::{Cut, Cutter, open_raw_string};
use crate::build::reads_another_file;
use crate::debug::SourceLine;
use crate::{Compiler, Error, Language, Tokens};

/// These macros differ wherever code has only moved, or is built at another time.
pub const PLACELESS: [&str; 8] = [
    "-w",
    "-D__LINE__=0",
    "-D__FILE__=\"./FILE\"",
    "-D__BASE_FILE__=\"./FILE\"",
    "-D__FILE_NAME__=\"FILE\"",
    "-D__DATE__=\"Jan  1 2000\"",
    "-D__TIME__=\"00:00:00\"",
    "-D__TIMESTAMP__=\"Sat Jan  1 00:00:00 2000\"",
];

/// With `-dD` and `-dI` the preprocessor repeats these, and so shows that it has got to them.
const ECHOED: [&str; 4] = ["#define", "#undef", "#include", "#import"];

/// A line that names one of these is taken for an assertion, whose failing branch need not run.
const ABORTS: [&str; 5] =
    ["abort", "__assert_fail", "__assert_rtn", "__builtin_abort", "__builtin_trap"];

const WHOLE_LINE: Range<u32> = 0..u32::MAX;

/// The text of a source and its headers, with no macros or comments.
#[derive(Debug, Default)]
pub struct Expansion {
    pub pieces: Vec<Piece>,
    /// All that were read but the system's, by their real paths.
    pub files: BTreeMap<PathBuf, ReadFile>,
    /// What follows each `#define` in those files.
    pub macros: Vec<String>,
    pub language: Language,
}

/// A statement, or the head of one, as far as it stands on one line.
#[derive(Clone, Debug)]
pub struct Piece {
    pub line: SourceLine,
    /// As debug information counts them, in code that is compiled from the expanded text.
    pub columns: Range<u32>,
    pub text: String,
    pub origin: Origin,
    /// It ends the head of an `if` or a loop, so the next piece may not run.
    pub closes_a_condition: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Source,
    Header,
    System,
}

#[derive(Debug, Default)]
pub struct ReadFile {
    /// Those that no `#if` has left out, and that gave any text.
    pub live_lines: BTreeSet<u32>,
}

/// Follows the preprocessor's output from file to file.
struct Reader<'a> {
    expansion: Expansion,
    project: &'a Path,
    /// The real path of each file that is open, the innermost last. The system's have none.
    open: Vec<Option<PathBuf>>,
    line: SourceLine,
    /// What ends the raw string that the last piece has left open.
    raw_end: Option<String>,
    cutter: Cutter,
}

impl Expansion {
    /// A header in the folder `project` is never the system's, however it was found.
    pub fn of(compiler: &Compiler, source: &Path, project: &Path) -> Result<Self, Error> {
        let expand = compiler.with(PLACELESS).with(["-E", "-dD", "-dI"]).with([source]);
        let text = expand.run(&source.display().to_string())?;
        let mut reader = Reader {
            expansion: Self { language: compiler.language, ..Self::default() },
            project,
            open: Vec::new(),
            line: SourceLine::new(source, 1),
            raw_end: None,
            cutter: Cutter::default(),
        };
        reader.enter(source, false);
        as_text(&text).lines().for_each(|line| reader.read(line));
        reader.expansion.widen_assertions();
        Ok(reader.expansion)
    }

    /// Each piece of an assertion stands for its whole line, which a system's macro may have cut up.
    fn widen_assertions(&mut self) {
        let aborts = |piece: &Piece| {
            piece.origin != Origin::System && piece.tokens().names().any(|it| ABORTS.contains(&it))
        };
        for line in self.pieces.chunk_by_mut(|one, next| one.line == next.line) {
            if line.iter().any(aborts) {
                line.iter_mut().for_each(|piece| piece.columns = WHOLE_LINE);
            }
        }
    }

    /// Whether it makes the compiler or the assembler read a file that is not among its own.
    pub fn reads_another_file(&self) -> bool {
        let own = self.pieces.iter().filter(|piece| piece.origin != Origin::System);
        reads_another_file(String::from_iter(own.map(|piece| &*piece.text)).as_bytes())
    }

    /// Whether the compiler is given just the same by `other`.
    pub fn reads_like(&self, other: &Self) -> bool {
        self.pieces.iter().map(|it| &it.text).eq(other.pieces.iter().map(|it| &it.text))
    }
}

/// Each byte that is no UTF-8 stays apart from every other, as a character of its own.
fn as_text(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    text
}

impl Piece {
    pub fn tokens(&self) -> Tokens<'_> {
        Tokens::new(&self.text)
    }

    /// Its text, however that is spaced.
    pub fn spelling(&self) -> String {
        if self.text.contains("R\"") {
            return self.text.clone();
        }
        self.tokens().map(|token| token.to_string() + " ").collect()
    }

    /// Whether the next piece starts a statement of its own.
    pub fn ends_a_statement(&self) -> bool {
        self.text.ends_with([';', '{', '}'])
    }

    pub fn is_of_an_assertion(&self) -> bool {
        self.columns == WHOLE_LINE
    }
}

impl Reader<'_> {
    fn read(&mut self, line: &str) {
        if let (Some(end), Some(last)) = (&self.raw_end, self.expansion.pieces.last_mut()) {
            last.text.extend(["\n", line]);
            if let Some((_, rest)) = line.split_once(end.as_str()) {
                self.raw_end = open_raw_string(rest);
            }
        } else if let Some(marker) = Marker::parse(line) {
            return self.follow(marker);
        } else if !line.trim().is_empty() {
            self.note_as_live();
            if let (Some(Some(_)), Some(definition)) =
                (self.open.last(), line.strip_prefix("#define "))
            {
                self.expansion.macros.push(definition.into());
            } else if !ECHOED.iter().any(|directive| line.starts_with(directive)) {
                self.add_pieces(line);
            }
        }
        self.line.number += 1;
    }

    fn follow(&mut self, Marker { line, flags }: Marker<'_>) {
        if flags.contains('1') {
            self.enter(&line.file, flags.contains('3'));
        } else if flags.contains('2') && self.open.len() > 1 {
            self.open.pop();
        }
        self.line = line;
    }

    fn enter(&mut self, file: &Path, is_the_systems: bool) {
        let path = file.canonicalize().ok();
        let own = path.filter(|path| !is_the_systems || path.starts_with(self.project));
        if let Some(path) = &own {
            self.expansion.files.entry(path.clone()).or_default();
        }
        self.open.push(own);
    }

    fn note_as_live(&mut self) {
        if let Some(Some(path)) = self.open.last()
            && let Some(file) = self.expansion.files.get_mut(path)
        {
            file.live_lines.insert(self.line.number);
        }
    }

    fn add_pieces(&mut self, line: &str) {
        let origin = match self.open[..] {
            [_] => Origin::Source,
            [.., Some(_)] => Origin::Header,
            _ => Origin::System,
        };
        self.raw_end = open_raw_string(line);
        let is_whole = origin == Origin::System || line.trim_start().starts_with('#');
        let cuts = if is_whole { Vec::new() } else { self.cutter.cuts_in(line) };
        let last = Cut { end: line.len(), closes_a_condition: false };
        let mut start = 0;
        for Cut { end, closes_a_condition } in cuts.into_iter().chain([last]) {
            let text = line[start..end].trim_start();
            let columns = start as u32 + 1..end as u32 + 1;
            if !text.trim_end().is_empty() {
                let text = if self.raw_end.is_some() { text } else { text.trim_end() }.into();
                self.expansion.pieces.push(Piece {
                    line: self.line.clone(),
                    columns,
                    text,
                    origin,
                    closes_a_condition,
                });
            }
            start = end;
        }
    }
}

/// `# 12 "file.c" 1 3`. The flag 1 enters a file, 2 returns to one, and 3 says that it is the system's.
struct Marker<'t> {
    line: SourceLine,
    flags: &'t str,
}

impl<'t> Marker<'t> {
    fn parse(line: &'t str) -> Option<Self> {
        let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
        let (file, flags) = rest.rsplit_once('"')?;
        Some(Self { line: SourceLine::new(unescaped(file), number.parse().ok()?), flags })
    }
}

/// Clang writes each byte above ASCII in octal.
fn unescaped(mut text: &str) -> String {
    let mut bytes = Vec::new();
    while let Some((plain, rest)) = text.split_once('\\') {
        let octal = rest.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        bytes.extend(plain.bytes().chain(octal.or(rest.bytes().next())));
        text = rest.get(if octal.is_some() { 3 } else { 1 }..).unwrap_or_default();
    }
    String::from_utf8_lossy(&[&bytes, text.as_bytes()].concat()).into_owned()
}
