//! What the test did not mention must be as it was.
//!
//! The cache and the other scratch fields are never compared, since only bundles and status words are.

use ose_layout::Layout;
use ose_validate::Rule;
use ose_validate::image::{Context, ContextPart, Image};

use super::call::CallJudge;
use super::image::{bundle_title, status, status_title, status_watchpoint};
use super::{Expectation, Judge, diff};
use crate::failure::{Evidence, Problem};
use crate::harm::Harm;
use crate::place::Place;
use crate::{Area, DamagedBytes, Watchpoint};

const OUTER_TIME_TAG: std::ops::Range<usize> = 12..20;

impl CallJudge<'_> {
    pub(super) fn unmentioned_changes(&self, expectations: &[Expectation]) -> Vec<Problem> {
        let before = self.call.before.image();
        let after = self.call.after.image();
        let expects_a_bundle =
            expectations.iter().any(|each| matches!(each, Expectation::Bundle { .. }));
        let mut problems = match self.judge.subject.layout() {
            Some(layout) => {
                self.judge.changed_contexts(layout, [before, after], self.may_change, expectations)
            }
            None if expects_a_bundle => Vec::new(),
            None => {
                Vec::from_iter(self.changed_area(Area::Image, "the bundle", &Place::WorkingBundle))
            }
        };
        problems.extend(self.changed_area(Area::Packet, "the packet", &Place::Packet));
        problems
    }

    fn changed_area(&self, area: Area, title: &str, place: &Place) -> Option<Problem> {
        let before = self.call.before.get(area)?;
        let after = self.call.after.get(area)?;
        let evidence = Evidence::Difference(diff(before, after)?.over_time().into());
        (!self.may_change.contains(place)).then(|| {
            changed(title, place, evidence)
                .watchpoint(Watchpoint::of_difference(area, 0, before, after))
        })
    }
}

impl Judge<'_> {
    /// The bundles and status words that differ between two states, and that the test does not mention.
    pub(crate) fn changed_contexts(
        self,
        layout: &Layout,
        states: [&[u8]; 2],
        may_change: &[Place],
        expectations: &[Expectation],
    ) -> Vec<Problem> {
        let [before, after] = states.map(|state| Image::read(state, layout, None));
        let mut problems = Vec::from_iter(self.outer_time_change(states));

        // Each is the offset of a context, or the range of one with all that it holds.
        let mut bundles = Vec::new();
        let mut statuses = Vec::new();
        let mut interiors = Vec::new();
        for place in may_change.iter().filter(|place| **place != Place::Packet) {
            match place.find(&before, layout) {
                Ok(context) => {
                    bundles.extend((*place != Place::Status).then_some(context.span.start));
                    statuses.extend((*place != Place::WorkingBundle).then_some(context.span.start));
                }
                Err(why) => problems.push(Problem::new(why)),
            }
        }
        let context_at = |place: &Place| place.find(&before, layout).ok();
        for expectation in expectations {
            match expectation {
                Expectation::Bundle { place, .. } => {
                    bundles.extend(context_at(place).map(|context| context.span.start));
                    interiors.extend(context_at(place).and_then(|context| context.bundle.clone()));
                }
                Expectation::Status { place, .. } => {
                    statuses.extend(context_at(place).map(|context| context.span.start))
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
            let pair = ContextPair { layout, before: &before, old, after: &after, new };
            problems.extend((!bundles.contains(&start)).then(|| pair.bundle_change()).flatten());
            problems.extend((!statuses.contains(&start)).then(|| pair.status_change()).flatten());
        }
        problems
    }

    /// It is the one field that lies in no context, and that may be wrong with only a warning.
    fn outer_time_change(self, [before, after]: [&[u8]; 2]) -> Option<Problem> {
        let is_same = before.get(OUTER_TIME_TAG) == after.get(OUTER_TIME_TAG);
        let problem = || {
            Problem::new("the call wrote to the time tag of the image's outer bundle")
                .harm(Harm::TouchesMore)
                .watchpoint(Some(Watchpoint::Write(DamagedBytes::of(
                    Area::Image,
                    OUTER_TIME_TAG.start,
                    OUTER_TIME_TAG.len(),
                ))))
        };
        (!is_same && !self.subject.tolerance.allowed.contains(&Rule::ContextTimetag)).then(problem)
    }
}

/// One context, before and after.
struct ContextPair<'p> {
    layout: &'p Layout,
    before: &'p Image<'p>,
    old: &'p Context,
    after: &'p Image<'p>,
    new: &'p Context,
}

impl ContextPair<'_> {
    fn bundle_change(&self) -> Option<Problem> {
        let old = self.before.own_bundle(self.old)?;
        let mut new = self.after.own_bundle(self.new)?;
        if self.old.is(&ContextPart::Table) && old.len() == new.len() {
            let host_start = old.len().saturating_sub(4 * self.host_slots());
            new[host_start..].copy_from_slice(&old[host_start..]);
        }
        let title = bundle_title(self.old);
        let place = Place::of(self.old);
        if let Some(difference) = diff(&old, &new) {
            let watchpoint =
                self.new.bundle_start.map(|start| Watchpoint::of_bundle(start, &old, &new));
            return Some(
                changed(&title, &place, Evidence::Difference(difference.over_time().into()))
                    .watchpoint(watchpoint),
            );
        }
        let spot = |context: &Context| (context.address, context.span.clone());
        let is_same =
            self.before.children(self.old).map(spot).eq(self.after.children(self.new).map(spot));
        (!is_same)
            .then(|| changed(&format!("the set of contexts in {title}"), &place, Evidence::None))
    }

    fn host_slots(&self) -> usize {
        let table = &self.layout.declaration().vm.table;
        table.slots - table.leading.len() - self.layout.registers().count()
    }

    fn status_change(&self) -> Option<Problem> {
        let old = self.before.status_of(self.old)?;
        let new = self.after.status_of(self.new)?;
        let place =
            if self.old.is(&ContextPart::Working) { Place::Status } else { Place::of(self.old) };
        let title = format!(
            "{} changed from {} to {}, and the test does not mention it",
            status_title(self.old),
            status(old),
            status(new)
        );
        (old != new).then(|| {
            Problem::new(title)
                .help(remedy(&place))
                .harm(Harm::TouchesMore)
                .watchpoint(status_watchpoint(self.new))
        })
    }
}

fn changed(what: &str, place: &Place, evidence: Evidence) -> Problem {
    let colon = if matches!(evidence, Evidence::None) { "" } else { ":" };
    Problem::with(format!("{what} changed, and the test does not mention it{colon}"), evidence)
        .help(remedy(place))
        .harm(Harm::TouchesMore)
}

fn remedy(place: &Place) -> String {
    match place {
        Place::Packet => "if that is right, say `may change packet`".into(),
        _ => format!(
            "if that is right, expect its new value, or say that {:?} may change",
            place.name()
        ),
    }
}
