//! Expectations of an image's contexts.

use ose_layout::Layout;
use ose_validate::internal::{Context, Count, Image, Part};

use super::{Trial, diff};
use crate::engine::Stepping;
use crate::failure::{Evidence, Problem};
use crate::subject::find;

impl Trial {
    pub(super) fn image_findings(&self, title: String) -> Option<Problem> {
        let report = self.subject.faults(&self.trace.after, &self.terms)?;
        Some(Problem::with(title, Evidence::Findings(report)))
    }

    fn in_context(
        &self,
        layout: &Layout,
        name: &str,
        judge: impl FnOnce(&Image<'_>, &Context) -> Option<Problem>,
    ) -> Option<Problem> {
        let image = Image::read(&self.trace.after, layout, None);
        match find(&image, layout, name) {
            Ok(context) => judge(&image, context),
            Err(why) => Some(Problem::new(why)),
        }
    }

    pub(super) fn wrong_bundle(
        &self,
        layout: &Layout,
        name: &str,
        expected: &[u8],
    ) -> Option<Problem> {
        self.in_context(layout, name, |image, context| {
            let Some(actual) = image.bundle_of(context) else {
                return Some(Problem::new(format!("{} cannot be read", bundle_title(context))));
            };
            let difference = diff(expected, actual)?;
            Some(Problem::with(
                format!("{} is not as expected:", bundle_title(context)),
                Evidence::Difference(difference.into()),
            ))
        })
    }

    pub(super) fn wrong_status(
        &self,
        layout: &Layout,
        name: &str,
        expected: i32,
    ) -> Option<Problem> {
        self.in_context(layout, name, |image, context| {
            let Some(found) = image.status_of(context) else {
                return Some(Problem::new(format!("a context of {} has no status", layout.name())));
            };
            let problem = Problem::new(format!("{} is {}; expected {}", status_title(context), status(found), status(expected)));
            match found {
                _ if found == expected => None,
                _ if found.swap_bytes() == expected => {
                    Some(problem.help("it is merely byte-swapped: the status is big-endian, and one side has it in the host's order"))
                }
                _ => Some(problem),
            }
        })
    }

    /// For a VM that broke or crashed in mid-run: each context that the step had changed.
    pub(super) fn changes_in_last_step(&self) -> Vec<Problem> {
        match (self.trace.stepping, self.trace.good_steps) {
            (Stepping::Running | Stepping::Broken, 0) => {
                self.changes_since(self.before(), "the start")
            }
            (Stepping::Running | Stepping::Broken, step) => self.changes_since(
                self.trace.last_good.as_deref().unwrap_or_default(),
                &format!("step {step}"),
            ),
            _ => Vec::new(),
        }
    }

    pub(super) fn changes_since(&self, before: &[u8], since: &str) -> Vec<Problem> {
        let Some(layout) = &self.subject.layout else { return Vec::new() };
        let (before, after) =
            (Image::read(before, layout, None), Image::read(&self.trace.after, layout, None));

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
        Some(Part::Working) => "the working bundle".into(),
        _ => format!("the bundle of {context}"),
    }
}

pub(super) fn status_title(context: &Context) -> String {
    match context.part {
        Some(Part::Working) => "the status".into(),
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
