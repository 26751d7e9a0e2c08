//! The patterns with which the author accepts changes: on the command line, and in trailers.

use anyhow::{Result, bail};
use glob::Pattern;

use super::history::TRAILER;

pub(super) struct Acceptance<'a> {
    options: &'a [String],
    trailers: Vec<String>,
}

/// A name in C++ need not be a valid pattern, and then stands for itself alone.
fn matches(pattern: &str, name: &str) -> bool {
    pattern == name || Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(name))
}

impl<'a> Acceptance<'a> {
    pub fn new(options: &'a [String], trailers: Vec<String>) -> Self {
        Self { options, trailers }
    }

    pub fn names(&self, name: &str) -> bool {
        self.options.iter().chain(&self.trailers).any(|pattern| matches(pattern, name))
    }

    /// The trailers that match none of `names`. A later commit may have undone what they were for,
    /// so only an option that matches none is an error.
    pub fn idle_trailers(&self, names: &[&str]) -> Result<Vec<String>> {
        let is_idle = |pattern: &&String| !names.iter().any(|name| matches(pattern, name));
        if let Some(pattern) = self.options.iter().find(is_idle) {
            bail!(
                "`--expect-change {pattern}` matches no change, and no function or case that is explored"
            );
        }
        Ok(self.trailers.iter().filter(is_idle).cloned().collect())
    }
}

/// The line that accepts `name` and nothing else.
pub(super) fn trailer_for(name: &str) -> String {
    let pattern = Pattern::escape(name).replace(char::is_control, "?");
    let pattern = if pattern.trim() == pattern { pattern } else { pattern.replace(' ', "[ ]") };
    format!("{TRAILER}: {pattern}")
}

#[test]
fn a_printed_trailer_matches_its_name_alone() {
    for name in ["a::operator[]", "operator*", " two\nlines "] {
        let trailer = trailer_for(name);
        let pattern = trailer.split_once(": ").unwrap().1.trim();
        assert!(matches(pattern, name) && !matches(pattern, "operator*="), "{trailer}");
    }
}
