//! A file as it is written, for all that the preprocessor leaves out of it.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::Token::{self, Punct, Word};
use crate::Tokens;

/// Its lines that have more than comments. A directive is one line, however it is continued.
#[derive(Debug, Default)]
pub struct WrittenFile<'t> {
    pub lines: Vec<WrittenLine<'t>>,
    branches: Vec<Branch>,
}

#[derive(Debug)]
pub struct WrittenLine<'t> {
    pub number: u32,
    pub tokens: Vec<Token<'t>>,
    /// The name and the parameters of a macro that it defines have nothing between them.
    has_parameters: bool,
    /// The innermost that it is in, or that it opens.
    branch: Option<usize>,
}

/// The lines from an `#if` or an `#else` to the directive that ends them.
#[derive(Debug)]
struct Branch {
    numbers: Range<u32>,
    /// It is in an `#if 0`, which no build compiles.
    is_dead: bool,
    outer: Option<usize>,
}

impl<'t> WrittenFile<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut file =
            Self { lines: lines_of(text.trim_start_matches('\u{feff}')), ..Self::default() };
        let mut open: Option<usize> = None;
        for line in &mut file.lines {
            let directive = line.directive().unwrap_or_default();
            let opens = directive.starts_with("if") || directive.starts_with("el");
            if let Some(index) = open
                && (directive == "endif" || directive.starts_with("el"))
            {
                file.branches[index].numbers.end = line.number;
                open = file.branches[index].outer;
            }
            if opens {
                let is_dead = line.tokens[2..] == [Word("0")]
                    || open.is_some_and(|outer| file.branches[outer].is_dead);
                file.branches.push(Branch { numbers: line.number..u32::MAX, is_dead, outer: open });
                open = Some(file.branches.len() - 1);
            }
            line.branch = open;
        }
        // After a `#line`, the preprocessor's numbers are not those of the file.
        if file.lines.iter().any(|line| line.directive() == Some("line")) {
            file.lines.iter_mut().for_each(|line| line.branch = None);
        }
        file
    }

    /// Whether some other build may compile `line`, though those that gave `live_lines` do not.
    pub fn is_left_out(&self, line: &WrittenLine<'_>, live_lines: &BTreeSet<u32>) -> bool {
        let Some(Branch { numbers, is_dead, .. }) = line.branch.map(|it| &self.branches[it]) else {
            return false;
        };
        !is_dead && live_lines.range(numbers.clone()).next().is_none()
    }
}

impl<'t> WrittenLine<'t> {
    pub fn directive(&self) -> Option<&'t str> {
        if let [Punct('#'), Word(name), ..] = self.tokens[..] { Some(name) } else { None }
    }

    /// The macro that it defines.
    pub fn defines(&self) -> Option<&'t str> {
        if self.directive() == Some("define") { self.tokens.get(2)?.name() } else { None }
    }

    /// The file that it includes, as it names that.
    pub fn includes(&self) -> Option<String> {
        let name = self.tokens.iter().skip(2).map(ToString::to_string).collect::<String>();
        (self.directive() == Some("include")).then(|| name.trim_matches(['"', '<', '>']).into())
    }

    /// Whether it defines a macro that is called as a function is.
    pub fn defines_a_call(&self) -> bool {
        self.has_parameters
    }

    pub fn spelling(&self) -> String {
        self.tokens.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
    }
}

fn lines_of(text: &str) -> Vec<WrittenLine<'_>> {
    let mut lines = Vec::<WrittenLine<'_>>::new();
    let mut tokens = Tokens::new(text);
    let mut number = 1;
    let mut end = 0;
    loop {
        let start = text.len() - tokens.rest().len();
        let Some(token) = tokens.next() else { return lines };
        let gap = &text[end..start];
        number += gap.matches('\n').count() as u32;
        let is_broken = gap
            .split_inclusive('\n')
            .any(|it| it.ends_with('\n') && !it.trim_end().ends_with('\\'));
        match lines.last_mut() {
            Some(line) if !is_broken => {
                line.has_parameters |= line.tokens.len() == 3
                    && line.defines().is_some()
                    && gap.is_empty()
                    && token == Punct('(');
                line.tokens.push(token);
            }
            _ => lines.push(WrittenLine {
                number,
                tokens: vec![token],
                has_parameters: false,
                branch: None,
            }),
        }
        end = start + token.to_string().len();
        number += text[start..end].matches('\n').count() as u32;
    }
}
