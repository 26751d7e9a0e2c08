//! The text of one draft, as it is being written.

use std::collections::HashSet;
use std::fmt::Write;

use ose_cases::Code;
use ose_ctosc::generate::Domain;

use crate::targets::draft::Generated;

/// The case language has these, or C and C++ do.
const RESERVED: &str = "packet buffer bundle char class float int long new operator private public \
    short signed struct template this union unsigned void bool double enum index stream time";

#[derive(Default)]
pub(super) struct Sheet {
    pub values: Vec<Generated>,
    /// Those that stand between `any` and the C.
    pub clauses: Vec<String>,
    pub declarations: Vec<String>,
    /// Each with the number of conditions that it stands under.
    lines: Vec<(usize, String)>,
    depth: usize,
    names: HashSet<String>,
}

impl Sheet {
    /// None of its variables is to have one of these `names`.
    pub fn avoiding(names: impl Iterator<Item = String>) -> Self {
        let names = RESERVED.split_whitespace().map(String::from).chain(names).collect();
        Self { names, ..Self::default() }
    }

    /// One like `wanted` that is still free.
    pub fn name(&mut self, wanted: &str) -> String {
        let numbered = (2..).map(|number| format!("{wanted}{number}"));
        let mut candidates = [wanted.to_owned()].into_iter().chain(numbered);
        candidates.find(|name| self.names.insert(name.clone())).unwrap_or_default()
    }

    /// The name of a new value of `domain`.
    pub fn any(&mut self, wanted: &str, domain: Domain) -> String {
        let name = self.name(wanted);
        self.values.push(Generated { name: name.clone(), domain, is_room: false });
        name
    }

    pub fn any_room(&mut self, most: i32) -> String {
        let name = self.name("room");
        let domain = Domain::Ints(0, most);
        self.values.push(Generated { name: name.clone(), domain, is_room: true });
        name
    }

    pub fn has_clause(&self, start: &str) -> bool {
        self.clauses.iter().any(|clause| clause.starts_with(start))
    }

    pub fn statement(&mut self, text: impl AsRef<str>) {
        self.lines.push((self.depth, format!("{};", text.as_ref())));
    }

    /// All that follows stands under `head`, which is an `if` or a loop.
    pub fn enter(&mut self, head: impl AsRef<str>) {
        self.lines.push((self.depth, format!("{} {{", head.as_ref())));
        self.depth += 1;
    }

    pub fn is_at_top(&self) -> bool {
        self.depth == 0
    }

    /// The case called `name`. Its `ending` is what it expects.
    pub fn into_case(mut self, name: &str, ending: &str) -> (String, Vec<Generated>) {
        if self.values.is_empty() {
            self.any("_run", Domain::Ints(0, 0));
        }
        let values = self.values.iter().map(|it| format!("{}: {}", it.name, it.domain));
        let any = format!("any {}", Vec::from_iter(values).join(", "));
        let set_up = Some(self.declarations.join(" ")).filter(|it| !it.is_empty());
        let set_up = set_up.map(|code| format!("setup {}", Code::ours(code)));
        let call = format!("call {}", Code::ours(self.code()));
        let clauses =
            [any].into_iter().chain(self.clauses).chain(set_up).chain([call, ending.into()]);
        let mut text = format!("case {name:?} {{\n");
        clauses.for_each(|clause| _ = writeln!(text, "    {clause}"));
        (text + "}\n", self.values)
    }

    fn code(&self) -> String {
        let is_a_try = self.lines.first().is_some_and(|(_, first)| first == "try {");
        let close = |depth| (depth, if depth == 0 && is_a_try { "} catch (...) {}" } else { "}" });
        let lines = self.lines.iter().map(|(depth, line)| (*depth, &**line));
        let lines = lines.chain((0..self.depth).rev().map(close));
        let indented = lines.map(|(depth, line)| format!("{}{line}", "  ".repeat(depth)));
        let lines = Vec::from_iter(indented);
        let quote = if lines.iter().any(|line| line.contains('"')) { "r#\"" } else { "\"" };
        let margin = " ".repeat("    call ".len() + quote.len());
        lines.join(&format!("\n{margin}")).trim_end_matches(';').into()
    }
}
