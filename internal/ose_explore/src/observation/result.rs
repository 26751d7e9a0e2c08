//! Reads all that the caller can see from a run that has come back.

use ose_engine::isolation::Run;
use ose_engine::screening::{ResultPart, can_be_read};
use ose_engine::{Area, Ending, Subject};
use ose_validate::image::Image;

pub struct ResultReader<'a> {
    pub subject: &'a Subject,
    /// The addresses of the contexts that are left out.
    pub ignored: &'a [String],
    /// What the call with this index has returned, and left outside its areas.
    pub values: &'a dyn Fn(&Run, usize) -> Vec<ResultPart>,
    /// Unlike what a case lets change, what is a function's own cannot be out of date.
    pub knows_what_may_change: bool,
}

impl ResultReader<'_> {
    pub fn parts(&self, run: &Run) -> Vec<ResultPart> {
        let mut all = Vec::new();
        for (index, call) in run.calls.iter().enumerate() {
            let mut parts = (self.values)(run, index);
            parts.extend(call.after.areas().flat_map(|(area, bytes)| self.of_area(area, bytes)));
            if run.calls.len() > 1 {
                for part in &mut parts {
                    part.name += &format!(" after call {}", index + 1);
                }
            }
            all.extend(parts);
        }
        all.extend(self.at_the_end(run));
        if let Ending::Threw(exception) = &run.ending {
            all.push(ResultPart::text(ResultPart::EXCEPTION, exception));
        }
        all.extend(ResultPart::printed(&run.output));
        all
    }

    /// What a tear-down or a destructor has changed, or what a set-up has left that threw.
    fn at_the_end(&self, run: &Run) -> Vec<ResultPart> {
        let mut parts = (self.values)(run, run.calls.len());
        let Some(last) = run.calls.last() else { return parts };
        let changed = run.last.areas().filter(|&(area, bytes)| last.after.get(area) != Some(bytes));
        parts.extend(changed.flat_map(|(area, bytes)| self.of_area(area, bytes)));
        parts.iter_mut().for_each(|part| part.name += " at the end");
        parts
    }

    /// Whether each image that it has left can be read, valid or not.
    pub fn can_read(&self, run: &Run) -> bool {
        let is_readable = |layout| {
            run.calls.iter().all(|call| can_be_read(&Image::read(call.after.image(), layout, None)))
        };
        !run.calls.is_empty() && self.subject.layout().is_none_or(is_readable)
    }

    fn of_area(&self, area: Area, bytes: &[u8]) -> Vec<ResultPart> {
        match (area, self.subject.layout()) {
            (Area::Image, Some(layout)) => {
                ResultPart::of_image(&Image::read(bytes, layout, None), self.ignored)
            }
            (Area::Variable(index), _) => {
                vec![ResultPart::bytes(&self.subject.variable_names[index], bytes)]
            }
            _ => vec![ResultPart::bytes(area, bytes)],
        }
    }
}
