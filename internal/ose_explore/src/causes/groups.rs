//! Findings that one mistake leads to, as one.

use std::collections::BTreeSet;

use ose_engine::{StackFrame, is_of_a_context};
use ose_validate::Rule;

use super::findings::CaseFinding;

#[derive(Debug)]
pub struct CauseGroup {
    /// The finding that shows it best. It is known only if all of them are.
    pub lead: CaseFinding,
    /// The targets that reach it, the lead's first.
    pub targets: Vec<String>,
    /// Those in which it is new, or all if it is known.
    pub profiles: Vec<String>,
    /// The ids of the other kinds and rules by which it shows.
    pub also: Vec<&'static str>,
}

/// The worst come first.
pub(crate) fn group_by_cause<'a>(
    findings: impl Iterator<Item = &'a CaseFinding>,
) -> Vec<CauseGroup> {
    let mut groups = Vec::<Vec<&CaseFinding>>::new();
    for finding in findings {
        let joined =
            groups.extract_if(.., |group| group.iter().any(|it| are_one_mistake(finding, it)));
        let group = joined.flatten().chain([finding]).collect();
        groups.push(group);
    }
    let mut groups = Vec::from_iter(groups.into_iter().map(CauseGroup::of));
    groups.sort_by_cached_key(|CauseGroup { lead, .. }| {
        (lead.cause.harm, lead.failure.rule(), lead.cause.function.clone())
    });
    groups
}

impl CauseGroup {
    fn of(mut all: Vec<&CaseFinding>) -> Self {
        all.sort_by_cached_key(
            |CaseFinding { target, is_known, cause, is_short_of_room, case, .. }| {
                let is_indirect = cause.function.as_ref() != Some(target);
                (*is_known, cause.harm, is_indirect, *is_short_of_room, case.to_string().len())
            },
        );
        let lead = all[0];
        let like_the_lead = all.iter().filter(|finding| finding.is_known == lead.is_known);
        Self {
            targets: distinct(all.iter().map(|finding| finding.target.clone())),
            profiles: distinct(like_the_lead.map(|finding| finding.profile.clone())),
            also: distinct(all.iter().map(|finding| finding.id())).split_off(1),
            lead: lead.clone(),
        }
    }
}

impl CaseFinding {
    /// That of its rule, or else of its harm.
    pub fn id(&self) -> &'static str {
        self.failure.rule().map_or(self.cause.harm.id(), Rule::id)
    }

    /// What a stray write in a bundle breaks depends on the bytes around it.
    fn garbles_a_bundle(&self) -> bool {
        self.failure.rule().is_some_and(|rule| rule != Rule::Padding && !is_of_a_context(rule))
    }

    fn runs_over(&self) -> bool {
        self.is_short_of_room || self.failure.is_overflow()
    }

    /// Bytes that are left behind are another mistake than those that are written.
    fn line_that_wrote(&self) -> Option<&StackFrame> {
        let frame = self.failure.site()?.frame();
        (frame.line.is_some() && self.failure.rule() != Some(Rule::ContextFreeDirty))
            .then_some(frame)
    }
}

/// One mistake can show in several ways.
fn are_one_mistake(one: &CaseFinding, other: &CaseFinding) -> bool {
    if one.cause.function != other.cause.function || one.runs_over() != other.runs_over() {
        return false;
    }
    one.runs_over()
        || one.id() == other.id()
        || one.garbles_a_bundle() && other.garbles_a_bundle()
        || one.line_that_wrote().is_some_and(|line| Some(line) == other.line_that_wrote())
}

/// In the order in which each comes first.
pub(crate) fn distinct<T: Clone + Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
}
