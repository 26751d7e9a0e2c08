//! A case as text that parses to the same case.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use ose_engine::Place;

use super::{
    Binder, Bounds, Case, CaseFile, Clause, Code, Expect, Integer, KnownFailure, Name, OfResult,
    Return, Scoped, Start, StatusWord, Sweep,
};

impl Display for CaseFile {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let values: BTreeMap<_, _> = self.values.iter().collect();
        values.iter().try_for_each(|(name, (value, _))| writeln!(f, "let {name} = {value}"))?;
        self.prelude.iter().try_for_each(|code| writeln!(f, "prelude {code}"))?;
        self.shared.iter().try_for_each(|scoped| writeln!(f, "{scoped}"))?;
        self.cases.iter().try_for_each(|case| write!(f, "{case}"))
    }
}

impl Display for Scoped {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.profile.iter().try_for_each(|profile| write!(f, "in {profile} "))?;
        write!(f, "{}", self.clause)
    }
}

impl Display for Case {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "case {:?} {{", self.name)?;
        self.binders.iter().try_for_each(|binder| writeln!(f, "    {binder}"))?;
        let mut current = 0;
        for scoped in &self.clauses {
            let then = if scoped.call.is_some_and(|call| call > current) { "then " } else { "" };
            current = scoped.call.unwrap_or(current);
            writeln!(f, "    {then}{scoped}")?;
        }
        writeln!(f, "}}")
    }
}

impl Case {
    /// The same text on two lines: what it calls on what, and then the rest.
    pub fn in_short(&self) -> String {
        let text = self.to_string();
        let mut clauses: Vec<_> = text.split("\n    ").map(|clause| clause.trim()).collect();
        let tail = clauses
            .iter()
            .position(|clause| clause.starts_with("may change") || clause.starts_with("expect"));
        let rest = clauses.split_off(tail.unwrap_or(clauses.len()));
        // A string of C may have lines of its own.
        let has_long_code = self
            .clauses
            .iter()
            .filter_map(|scoped| scoped.clause.code())
            .any(|code| code.text.contains('\n'));
        if has_long_code {
            text
        } else if rest.is_empty() {
            clauses.join(" ").replace("\n}", " }") + "\n"
        } else {
            format!("{}\n    {}\n", clauses.join(" "), rest.join(" ").replace("\n}", " }"))
        }
    }
}

fn list<T>(items: &[T], text: impl Fn(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(", ")
}

/// One alone, or several in parentheses.
fn tuple<T>(items: &[T], text: impl Fn(&T) -> String) -> String {
    if items.len() == 1 { list(items, text) } else { format!("({})", list(items, text)) }
}

impl Display for Binder {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Let(name, value) => write!(f, "let {} = {value}", name.text),
            Self::For { names, sweep, .. } => {
                write!(f, "for {} in {sweep}", tuple(names, |name| name.text.clone()))
            }
            Self::Any(names, domains) => {
                let each: Vec<_> = names.iter().zip(domains).collect();
                write!(
                    f,
                    "any {}",
                    list(&each, |(Name { text, .. }, domain)| format!("{text}: {domain}"))
                )
            }
        }
    }
}

impl Display for Sweep {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Table(rows) => {
                write!(f, "[{}]", list(rows, |row| tuple(row, ToString::to_string)))
            }
            Self::Ints(bounds) => write!(f, "{bounds}"),
            Self::Strings(bounds) => write!(f, "strings({bounds})"),
            Self::Blobs(bounds) => write!(f, "blobs({bounds})"),
            Self::Variants(packet) => write!(f, "variants({packet})"),
        }
    }
}

impl Display for Bounds {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.start, if self.includes_end { "..=" } else { ".." }, self.end)
    }
}

/// What stands between `given` or `expect` and the bundle of a place.
struct PlaceOf<'a>(&'a Place);

impl Display for PlaceOf<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if *self.0 == Place::WorkingBundle { Ok(()) } else { write!(f, "{} = ", self.0) }
    }
}

impl Display for Clause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start(Start::Fixture(name)) => write!(f, "given fixture {name}"),
            Self::Start(Start::File(path)) => write!(f, "given file {:?}", path.to_string_lossy()),
            Self::Start(Start::Bare(packet)) => write!(f, "given bare = {packet}"),
            Self::Start(Start::Null) => f.write_str("given null"),
            Self::Given(place, packet) => write!(f, "given {}{packet}", PlaceOf(place)),
            Self::GivenPacket(packet) => write!(f, "given packet {packet}"),
            Self::GivenBuffer(len) => write!(f, "given buffer {len}"),
            Self::Space(space) => write!(f, "space {space}"),
            Self::SetUp(code) => write!(f, "setup {code}"),
            Self::TearDown(code) => write!(f, "teardown {code}"),
            Self::Call(code) => write!(f, "call {code}"),
            Self::Step(None) => f.write_str("step"),
            Self::Step(Some(code)) => write!(f, "step {code}"),
            Self::StepLimit(limit) => write!(f, "limit {limit}"),
            Self::Watch(function) => write!(f, "watch {}", function.text),
            Self::Expect(expect) => f.write_str("expect ").and_then(|()| write_expect(f, expect)),
            Self::Allow(rule) => write!(f, "allow {rule}"),
            Self::MayChange(place) => write!(f, "may change {place}"),
            Self::Timeout(limit) => write!(f, "timeout {}", limit.as_secs_f64()),
            Self::Confined => f.write_str("confined"),
            Self::Skip(reason) => write!(f, "skip {reason:?}"),
            Self::KnownFailure(known) => known.fmt(f),
        }
    }
}

impl Display for KnownFailure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "known failure {:?}", self.reason)?;
        self.kind.iter().try_for_each(|kind| write!(f, " as {}", kind.id()))?;
        self.rule.iter().try_for_each(|rule| write!(f, " by {}", rule.id()))?;
        self.share.iter().try_for_each(|share| write!(f, " on {share}"))?;
        f.write_str(if self.also_leaks { " and leak" } else { "" })
    }
}

fn write_expect(f: &mut Formatter<'_>, expect: &Expect) -> fmt::Result {
    match expect {
        Expect::Bundle { place, bundle } => write!(f, "{}{bundle}", PlaceOf(place)),
        Expect::Status { place: Place::WorkingBundle, status } => write!(f, "status {status}"),
        Expect::Status { place, status } => write!(f, "{place} status {status}"),
        Expect::Result(OfResult::Returns(value)) => write!(f, "returns {value}"),
        Expect::Result(OfResult::Written(packet)) => write!(f, "written {packet}"),
        Expect::Result(OfResult::That(code)) => write!(f, "that {code}"),
        Expect::Result(OfResult::Throws(text)) if text.is_empty() => f.write_str("throws"),
        Expect::Result(OfResult::Throws(text)) => write!(f, "throws {text:?}"),
        Expect::Abort { text } if text.is_empty() => f.write_str("abort"),
        Expect::Abort { text } => write!(f, "abort {text:?}"),
        Expect::Unfinished => f.write_str("unfinished"),
        Expect::Unchanged => f.write_str("unchanged"),
    }
}

impl Display for StatusWord {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.is_swapped {
            write!(f, "swapped({})", self.value)
        } else {
            write!(f, "{}", self.value)
        }
    }
}

impl Display for Integer {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(int) => write!(f, "{int}"),
            Self::Value(arg) => write!(f, "{arg}"),
            Self::Constant(name) => f.write_str(&name.text),
        }
    }
}

impl Display for Return {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(int) => write!(f, "{int}"),
            Self::Float(arg) | Self::Text(arg) | Self::Bytes { blob: arg, length: None } => {
                write!(f, "{arg}")
            }
            Self::Bytes { blob, length: Some(length) } => write!(f, "{blob} length {length}"),
            Self::Null => f.write_str("null"),
            Self::ValidBundle => f.write_str("valid bundle"),
        }
    }
}

/// In the simplest kind of string that holds it.
impl Display for Code {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let text = &self.text;
        if text
            .contains(|character: char| character.is_control() && !matches!(character, '\n' | '\t'))
        {
            return write!(f, "{text:?}");
        }
        if !text.contains(['"', '\\']) {
            return write!(f, "\"{text}\"");
        }
        let after_quotes =
            text.split('"').skip(1).map(|rest| rest.len() - rest.trim_start_matches('#').len());
        let hashes = "#".repeat(1 + after_quotes.max().unwrap_or(0));
        write!(f, "r{hashes}\"{text}\"{hashes}")
    }
}
