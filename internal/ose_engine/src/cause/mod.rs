//! What makes two failures the same bug.

use std::collections::BTreeSet;

use ose_validate::Rule;

use crate::{Failure, Harm, Site};

/// Failures of one build have equal causes if one mistake leads to them in one way.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cause {
    pub harm: Harm,
    /// The one to blame, if there is a site.
    pub function: Option<String>,
    /// Two statements of a function can each break the same rule.
    statement: Option<Position>,
    /// Which rule one stray write breaks depends on the bytes around it, so a rule counts only where
    /// no statement is known.
    rule: Option<Rule>,
    /// The parts that are damaged, as [`Symptoms::spread`](crate::Symptoms::spread) has them.
    spread: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Position {
    line: u32,
    column: u32,
}

impl Cause {
    /// That of its first site.
    pub fn of(failure: &Failure) -> Self {
        Self::at(failure, failure.site())
    }

    /// One for each of its sites, or just one if it has none.
    pub fn all_of(failure: &Failure) -> BTreeSet<Self> {
        let others = failure.site().into_iter().flat_map(|site| &site.others);
        others.map(|site| Self::at(failure, Some(site))).chain([Self::of(failure)]).collect()
    }

    fn at(failure: &Failure, site: Option<&Site>) -> Self {
        let symptoms = failure.symptoms();
        let frame = site.map(Site::frame);
        let statement = match symptoms.harm {
            // These may be caught anywhere in their loop.
            Harm::Hangs | Harm::OutOfMemory => None,
            _ => frame.and_then(|frame| Some(Position { line: frame.line?, column: frame.column })),
        };
        Self {
            harm: symptoms.harm,
            function: frame.map(|frame| frame.function.clone()),
            statement,
            rule: if statement.is_some() { None } else { failure.rule() },
            spread: symptoms.spread(),
        }
    }

    /// With no site, the function or case that was called stands in for the one to blame.
    #[must_use]
    pub fn or_in(self, target: &str) -> Self {
        Self { function: self.function.or_else(|| Some(target.into())), ..self }
    }

    /// Whether some of `known` are at the same place, and between them damage all that this does.
    pub fn is_covered_by<'k>(&self, known: impl IntoIterator<Item = &'k Self>) -> bool {
        let at_same_place = known.into_iter().filter(|other| {
            (other.harm, &other.function, other.statement, other.rule)
                == (self.harm, &self.function, self.statement, self.rule)
        });
        let spread = at_same_place.map(|other| other.spread).reduce(|all, more| all | more);
        spread.is_some_and(|known| self.spread & !known == 0)
    }
}

#[cfg(test)]
mod tests;
