//! What the test did not mention must be as it was.
//!
//! The cache and the other scratch fields are never compared, since only bundles and status words are.

use ose_layout::Layout;
use ose_validate::internal::{Context, Image, Part};

use super::image::{bundle_title, status, status_title};
use super::{Expectation, Trial, diff};
use crate::Rule;
use crate::failure::{Evidence, Problem};
use crate::subject::{WORKING_BUNDLE, find, name_of};

const WORKING_STATUS: &str = "status";
const OUTER_TIME_TAG: std::ops::Range<usize> = 12..20;

impl Trial {
    pub(super) fn unmentioned_changes(
        &self,
        layout: &Layout,
        expectations: &[Expectation],
    ) -> Vec<Problem> {
        let (before, after) = (
            Image::read(self.before(), layout, None),
            Image::read(&self.trace.after, layout, None),
        );
        let named = |name: &str| find(&before, layout, name).ok();
        let mut problems = Vec::from_iter(self.outer_time_change());

        // Each is the offset of a context, or the range of one with all that it holds.
        let (mut bundles, mut statuses, mut interiors) = (Vec::new(), Vec::new(), Vec::new());
        for name in &self.terms.free {
            match find(&before, layout, if name == WORKING_STATUS { WORKING_BUNDLE } else { name })
            {
                Ok(context) => {
                    bundles.extend((name != WORKING_STATUS).then_some(context.span.start));
                    statuses.extend((name != WORKING_BUNDLE).then_some(context.span.start));
                }
                Err(why) => problems.push(Problem::new(why)),
            }
        }
        for expectation in expectations {
            match expectation {
                Expectation::Bundle { name, .. } => {
                    bundles.extend(named(name).map(|context| context.span.start));
                    interiors.extend(named(name).and_then(|context| context.bundle.clone()));
                }
                Expectation::Status { name, .. } => {
                    statuses.extend(named(name).map(|context| context.span.start))
                }
                _ => {}
            }
        }

        for old in &before.contexts {
            let start = old.span.start;
            // One that has moved or gone is a change in the bundle around it.
            let Some(new) = after.context_at(start).filter(|new| new.address == old.address) else {
                continue;
            };
            if interiors.iter().any(|interior| interior.contains(&start)) {
                continue;
            }
            let pair = Pair { layout, before: &before, old, after: &after, new };
            problems.extend((!bundles.contains(&start)).then(|| pair.bundle_change()).flatten());
            problems.extend((!statuses.contains(&start)).then(|| pair.status_change()).flatten());
        }
        problems
    }

    /// It is the one field that lies in no context, and that may be wrong with only a warning.
    fn outer_time_change(&self) -> Option<Problem> {
        let is_same = self.before().get(OUTER_TIME_TAG) == self.trace.after.get(OUTER_TIME_TAG);
        (!is_same && !self.terms.allowed.contains(&Rule::ContextTimetag))
            .then(|| Problem::new("the call wrote to the time tag of the image's outer bundle"))
    }
}

/// One context, before and after.
struct Pair<'p> {
    layout: &'p Layout,
    before: &'p Image<'p>,
    old: &'p Context,
    after: &'p Image<'p>,
    new: &'p Context,
}

impl Pair<'_> {
    fn bundle_change(&self) -> Option<Problem> {
        let (old, mut new) = (self.before.own_bundle(self.old)?, self.after.own_bundle(self.new)?);
        if self.old.is(&Part::Table) && old.len() == new.len() {
            let host_start = old.len().saturating_sub(4 * self.host_slots());
            new[host_start..].copy_from_slice(&old[host_start..]);
        }
        let (title, name) = (bundle_title(self.old), name_of(self.old));
        if let Some(difference) = diff(&old, &new) {
            return Some(problem(
                &title,
                &name,
                Evidence::Difference(difference.over_time().into()),
            ));
        }
        let place = |context: &Context| (context.address, context.span.clone());
        let is_same =
            self.before.children(self.old).map(place).eq(self.after.children(self.new).map(place));
        (!is_same)
            .then(|| problem(&format!("the set of contexts in {title}"), &name, Evidence::None))
    }

    fn host_slots(&self) -> usize {
        let table = &self.layout.declaration().vm.table;
        table.slots - table.leading.len() - self.layout.registers().count()
    }

    fn status_change(&self) -> Option<Problem> {
        let (old, new) = (self.before.status_of(self.old)?, self.after.status_of(self.new)?);
        let name = name_of(self.old);
        let name = if name == WORKING_BUNDLE { WORKING_STATUS } else { &name };
        let title = format!(
            "{} changed from {} to {}, and the test does not mention it",
            status_title(self.old),
            status(old),
            status(new)
        );
        (old != new).then(|| Problem::new(title).help(remedy(name)))
    }
}

pub(super) fn problem(what: &str, name: &str, evidence: Evidence) -> Problem {
    let colon = if matches!(evidence, Evidence::None) { "" } else { ":" };
    Problem::with(format!("{what} changed, and the test does not mention it{colon}"), evidence)
        .help(remedy(name))
}

fn remedy(name: &str) -> String {
    format!("if that is right, expect its new value, or say that {name:?} may change")
}
