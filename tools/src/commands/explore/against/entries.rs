//! The account of the changes, for a person.

use std::fmt::{self, Display, Formatter};

use ose_explore::{SettledEntry, State};

use super::difference::places;
use crate::report::{CYAN, Printable, RED, table};

/// Entries that fail the run for one reason, which no difference shows. The alternate form has colours.
pub(super) struct EntriesText<'a>(pub Vec<&'a SettledEntry>);

/// How many places one report names.
const NAMED: usize = 12;

impl<'a> EntriesText<'a> {
    /// What is gone, and then what is unchecked.
    pub fn all_of(account: &'a [SettledEntry]) -> Vec<Self> {
        let mut lacking =
            Vec::from_iter(account.iter().filter(|it| it.why.is_some() && !it.is_derived));
        lacking.sort_by_key(|entry| (entry.state, &entry.why));
        lacking.chunk_by(|one, next| one.why == next.why).map(|alike| Self(alike.into())).collect()
    }

    pub fn title(&self) -> String {
        let (first, more) = (self.0[0], self.0.len() - 1);
        let what = if first.state == State::Unchecked { "unchecked" } else { "gone" };
        match more {
            0 => format!("{} is {what}", first.name),
            _ => format!("{} and {more} more are {what}", first.name),
        }
    }

    pub fn why(&self) -> &str {
        self.0[0].why.as_deref().unwrap_or_default()
    }
}

impl Display for EntriesText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [red, arrow] =
            [RED, CYAN].map(|it| if f.alternate() { it } else { anstyle::Style::new() });
        let id = if self.0[0].state == State::Unchecked { "unchecked" } else { "removed" };
        writeln!(f, "{red}error[{id}]{red:#}: {}", Printable(&self.title()))?;
        let all = Vec::from_iter(self.0.iter().flat_map(|entry| places_of(entry)));
        all.iter()
            .take(NAMED)
            .try_for_each(|place| writeln!(f, "  {arrow}-->{arrow:#} {place}"))?;
        if all.len() > NAMED {
            writeln!(f, "  = and {} more, which `--json` lists", all.len() - NAMED)?;
        }
        writeln!(f, "  = {}", Printable(self.why()))
    }
}

/// A row for each change, whether it passes or not.
pub(super) fn table_of_changes(account: &[SettledEntry]) -> String {
    let row = |SettledEntry { name, file, line, state, .. }: &SettledEntry| {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let file = file.as_deref().unwrap_or_default().escape_debug();
        format!("{}\t{file}{line}\t{}\n", name.escape_debug(), <&str>::from(*state))
    };
    match String::from_iter(account.iter().map(row)) {
        rows if rows.is_empty() => rows,
        rows => table(&format!("change\twhere\tstate\n{rows}")) + "\n",
    }
}

fn places_of(SettledEntry { name, file, line, lines, .. }: &SettledEntry) -> Vec<String> {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    let place = match file {
        _ if !lines.is_empty() => return places(lines).collect(),
        Some(file) if file.ends_with(name) || name.ends_with(file) => format!("{file}{line}"),
        Some(file) => format!("{file}{line} in {name}"),
        None => name.clone(),
    };
    vec![Printable(&place).to_string()]
}
