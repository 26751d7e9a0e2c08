//! The verdict on one call.

use ose_validate::words::Count;

use super::{Expectation, Judge, abort_text};
use crate::ending::Ending;
use crate::failure::Problem;
use crate::isolation::{Call, Checkpoint, Run, Stepping, THREAD_ENDED};
use crate::place::Place;

/// One call before the judge.
pub(super) struct CallJudge<'a> {
    pub judge: Judge<'a>,
    pub run: &'a Run,
    pub call: &'a Call,
    pub may_change: &'a [Place],
    /// The run ended in this call or after it.
    pub is_last_begun: bool,
}

impl CallJudge<'_> {
    pub fn problems(&self, expectations: &[Expectation]) -> Vec<Problem> {
        let has = |wanted: fn(&Expectation) -> bool| expectations.iter().any(wanted);
        if let Some(checkpoint) = self.call.broken {
            let title = format!(
                "{} left the image invalid:",
                self.name(checkpoint, self.call.count(checkpoint) + 1)
            );
            return self
                .image_findings(title)
                .into_iter()
                .chain(self.changes_since_checkpoint())
                .collect();
        }
        let expects_abort = abort_text(expectations).is_some();
        // Only a test that names the C library's message can mean that kind of abort.
        let is_meant = self.run.alarm().is_none_or(|alarm| {
            let is_named = |text: &str| !text.is_empty() && alarm.contains(text);
            !alarm.contains(THREAD_ENDED) && abort_text(expectations).is_some_and(is_named)
        });
        let has_aborted =
            expects_abort && is_meant && self.run.ending == Ending::Aborted && !self.call.has_ended;
        let has_gone_wrong = self.run.ending != Ending::Returned(()) || !self.call.has_ended;
        if self.is_last_begun && has_gone_wrong && !has_aborted {
            let was_between_checkpoints = !self.call.has_ended
                && (self.call.stepping == Stepping::Running || self.call.last_good.is_some());
            let changes =
                if was_between_checkpoints { self.changes_since_checkpoint() } else { Vec::new() };
            return [self.judge.bad_ending(self.run, &self.who_ran_last(), expects_abort)]
                .into_iter()
                .chain(changes)
                .collect();
        }

        let mut problems = Vec::new();
        if self.call.stepping == Stepping::AtLimit
            && !has(|each| matches!(each, Expectation::Unfinished))
        {
            let steps = Count(self.call.steps, "step");
            problems
                .push(Problem::new(format!("the VM was still running at the limit of {steps}")));
        }
        problems.extend(
            expectations.iter().filter_map(|expectation| self.unmet(expectation, has_aborted)),
        );
        // An abort may leave the image half done.
        if !has_aborted || has(|each| matches!(each, Expectation::Unchanged)) {
            let findings = self.image_findings("the call left the image invalid:".into());
            let is_invalid = findings.is_some();
            problems.extend(findings);
            problems.extend(self.unmentioned_changes(expectations));
            // Findings alone say what is broken, and not what the call was doing.
            if is_invalid && problems.len() == 1 {
                problems.extend(self.changes_since(self.call.before.image(), "the start"));
            }
        }
        problems
    }

    fn who_ran_last(&self) -> String {
        match self.call {
            // In process, an overrun is noticed only at the very end.
            Call { has_ended: true, has_tear_down: true, .. } => "the tear-down".into(),
            Call { has_ended: false, stepping: Stepping::Running, steps, .. } => {
                self.name(Checkpoint::Step, steps + 1)
            }
            _ => "the call".into(),
        }
    }

    /// `step 3`, `return 3 of applyControl`.
    fn name(&self, checkpoint: Checkpoint, number: usize) -> String {
        match checkpoint {
            Checkpoint::Step => format!("step {number}"),
            Checkpoint::Return(index) => {
                format!(
                    "return {number} of {}",
                    self.judge.watched.get(index).map_or("a function", String::as_str)
                )
            }
        }
    }

    /// For a call that broke or crashed on its way: what had changed since all was last well.
    fn changes_since_checkpoint(&self) -> Vec<Problem> {
        match self.call.last_good.zip(self.run.last_good.as_ref()) {
            Some((checkpoint, image)) => {
                self.changes_since(image, &self.name(checkpoint, self.call.count(checkpoint)))
            }
            None => self.changes_since(self.call.before.image(), "the start"),
        }
    }

    fn unmet(&self, expectation: &Expectation, has_aborted: bool) -> Option<Problem> {
        match (expectation, self.judge.subject.layout()) {
            (Expectation::Bundle { place, bundle }, Some(layout)) => {
                self.wrong_bundle(layout, place, bundle)
            }
            (Expectation::Bundle { place, bundle }, None) => self.wrong_bare_bundle(place, bundle),
            (Expectation::Status { place, status }, Some(layout)) => {
                self.wrong_status(layout, place, *status)
            }
            (Expectation::Status { .. }, None) => Some(Problem::new("only a fixture has a status")),
            (Expectation::Result(_), _) if has_aborted => {
                Some(Problem::new("the call aborted, so it has no result"))
            }
            (Expectation::Result(problem), _) => problem.clone(),
            (Expectation::Abort { .. }, _) if !has_aborted => {
                Some(Problem::new("the call returned; expected an abort"))
            }
            (Expectation::Abort { text }, _) => self.missing_text(text),
            (Expectation::Unchanged, _) => None,
            (Expectation::Unfinished, _) => (self.call.stepping != Stepping::AtLimit).then(|| {
                let steps = Count(self.call.steps, "step");
                Problem::new(format!(
                    "the VM finished after {steps}; expected it to reach the limit"
                ))
            }),
        }
    }

    fn missing_text(&self, text: &str) -> Option<Problem> {
        let (earlier, own) = self.run.output.split_at(self.run.last_call_output);
        let note = if earlier.contains(text) { "; it was printed before the call" } else { "" };
        (!own.contains(text)).then(|| {
            Problem::new(format!("the call aborted, but its output does not have {text:?}{note}"))
        })
    }
}
