//! Expectations of an image's contexts.

use ose_layout::Layout;
use ose_validate::image::{Context, ContextPart, Image};
use ose_validate::words::Count;

use super::call::CallJudge;
use super::{diff, watchpoints};
use crate::Watchpoint;
use crate::failure::{Evidence, Problem};
use crate::harm::Harm;
use crate::place::Place;

const MERELY_SWAPPED: &str =
    "it is merely byte-swapped: the status is big-endian, and one side has it in the host's order";

impl CallJudge<'_> {
    pub(super) fn image_findings(&self, title: String) -> Option<Problem> {
        let after = self.call.after.image();
        let report = self.judge.subject.faults(after)?;
        if !self.judge.explains {
            return Some(Problem::with(title, Evidence::Findings(report)).harm(Harm::InvalidImage));
        }
        let before = Image::read(self.call.before.image(), self.judge.subject.layout()?, None);
        let overflow = watchpoints::overflow(&before, after);
        let (title, watchpoint) = match overflow {
            Some(([full, next], watchpoint)) => (
                format!(
                    "{} it wrote past the end of {full}, into {next}:",
                    title.replace(':', ";")
                ),
                Some(watchpoint),
            ),
            None => {
                let is_valid = |image: &[u8]| self.judge.subject.faults(image).is_none();
                (title, watchpoints::of_findings(&report, &before, after, is_valid))
            }
        };
        let mut problem = Problem::with(title, Evidence::Findings(report))
            .harm(Harm::InvalidImage)
            .watchpoint(watchpoint);
        problem.is_overflow = overflow.is_some();
        Some(problem)
    }

    fn in_context(
        &self,
        layout: &Layout,
        place: &Place,
        judge: impl FnOnce(&Image<'_>, &Context) -> Option<Problem>,
    ) -> Option<Problem> {
        let image = Image::read(self.call.after.image(), layout, None);
        match place.find(&image, layout) {
            Ok(_) if *place == Place::Status => {
                Some(Problem::new("there is no register \"status\""))
            }
            Ok(context) => judge(&image, context),
            Err(why) => Some(Problem::new(why)),
        }
    }

    pub(super) fn wrong_bundle(
        &self,
        layout: &Layout,
        place: &Place,
        expected: &[u8],
    ) -> Option<Problem> {
        self.in_context(layout, place, |image, context| {
            let Some(actual) = image.bundle_of(context) else {
                return Some(Problem::new(format!("{} cannot be read", bundle_title(context))));
            };
            let difference = diff(expected, actual)?;
            let title = format!("{} is not as expected:", bundle_title(context));
            let watchpoint =
                context.bundle_start.map(|start| Watchpoint::of_bundle(start, expected, actual));
            Some(Problem::differing(title, difference).watchpoint(watchpoint))
        })
    }

    pub(super) fn wrong_status(
        &self,
        layout: &Layout,
        place: &Place,
        expected: i32,
    ) -> Option<Problem> {
        self.in_context(layout, place, |image, context| {
            let Some(found) = image.status_of(context) else {
                return Some(Problem::new(format!("a context of {} has no status", layout.name())));
            };
            let title = status_title(context);
            let words = [found, expected].map(status);
            let problem = Problem::new(format!("{title} is {}; expected {}", words[0], words[1]))
                .watchpoint(status_watchpoint(context));
            match found {
                _ if found == expected => None,
                _ if found.swap_bytes() == expected => Some(problem.help(MERELY_SWAPPED)),
                _ => Some(problem),
            }
        })
    }

    pub(super) fn changes_since(&self, before: &[u8], since: &str) -> Vec<Problem> {
        let (Some(layout), true) = (self.judge.subject.layout(), self.judge.explains) else {
            return Vec::new();
        };
        let before = Image::read(before, layout, None);
        let after = Image::read(self.call.after.image(), layout, None);

        let change = |title: &str, difference: ose_validate::Difference| {
            Problem::with(
                format!("{title} since {since} (< before, > after):"),
                Evidence::Change(difference.over_time().into()),
            )
        };
        let changed = |old: &Context| {
            let new = after.context_at(old.span.start)?;
            let Some(bundle) = after.own_bundle(new) else {
                return Some(Problem::new(format!(
                    "{} has been unreadable since {since}, when it had {} and {} free",
                    bundle_title(old),
                    Count(old.bundle.as_ref()?.len(), "byte"),
                    old.free()?.len()
                )));
            };
            // The wreck of a context would be all that this showed, and a finding has named it.
            if !after.report.is_ok() && after.children(new).count() < before.children(old).count() {
                return None;
            }
            Some(change(&bundle_title(old), diff(&before.own_bundle(old)?, &bundle)?))
        };
        let changes: Vec<_> = before.contexts.iter().filter_map(changed).collect();
        if !changes.is_empty() {
            return changes;
        }
        let unchanged = || Problem::new(format!("the image has not changed since {since}"));
        vec![
            before
                .diff(&after)
                .map_or_else(unchanged, |difference| change("the image", difference)),
        ]
    }
}

pub(super) fn bundle_title(context: &Context) -> String {
    match context.part {
        Some(ContextPart::Working) => "the working bundle".into(),
        _ => format!("the bundle of {context}"),
    }
}

pub(super) fn status_watchpoint(context: &Context) -> Option<Watchpoint> {
    context.status_offset().map(Watchpoint::of_word)
}

pub(super) fn status_title(context: &Context) -> String {
    match context.part {
        Some(ContextPart::Working) => "the status".into(),
        _ => format!("the status of {context}"),
    }
}

/// A small number with its bytes reversed is easier to read as that.
pub(super) fn status(word: i32) -> String {
    match word.swap_bytes() {
        swapped @ 1..=255 => format!("swapped({swapped})"),
        _ => word.to_string(),
    }
}
