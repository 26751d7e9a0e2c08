//! A list of the failures that are expected: `decode blob-length-0 refused`, one a line.

use std::collections::BTreeSet;

use super::{Failing, Job, ListError, Trial, TrialStatus, vectors};

/// The failures that are expected.
#[derive(Debug, Default)]
pub struct KnownList(Vec<Entry>);

/// What a line leaves out matches anything.
#[derive(Debug)]
struct Entry {
    line: usize,
    job: Option<Job>,
    name: String,
    failing: Option<Failing>,
}

impl KnownList {
    /// Reads a list.
    pub fn parse(text: &str) -> Result<Self, ListError> {
        let names: BTreeSet<_> = vectors().map(|vector| vector.name().to_owned()).collect();
        let mut entries = Vec::new();
        for (line, text) in (1..).zip(lines(text)) {
            let text = text.split('#').next().unwrap_or_default().to_lowercase();
            let mut words = text.split_whitespace().peekable();
            let job = Job::ALL.into_iter().find(|job| words.next_if_eq(&job.id()).is_some());
            let name = words.next();
            let failing =
                Failing::ALL.into_iter().find(|how| words.next_if_eq(&how.id()).is_some());
            match (name, words.next()) {
                (None, _) if job.is_none() => {}
                (Some(name), None) if names.contains(name) => {
                    entries.push(Entry { line, job, name: name.into(), failing });
                }
                (Some(name), None) => {
                    return Err(ListError { line, unknown_name: Some(name.into()) });
                }
                _ => return Err(ListError { line, unknown_name: None }),
            }
        }
        Ok(Self(entries))
    }

    pub(crate) fn add(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    /// Marks the failures that it lists. Returns a sentence for each line whose vector did not fail.
    pub(crate) fn excuse(&self, trials: &mut [Trial]) -> Vec<String> {
        let mut stale = Vec::new();
        for entry @ Entry { line, name, .. } in &self.0 {
            let mut meant: Vec<_> =
                trials.iter_mut().filter(|trial| entry.is_about(trial)).collect();
            let is_fine = |trial: &&mut Trial| {
                matches!(trial.status, TrialStatus::Passed | TrialStatus::Declined)
            };
            if !meant.is_empty() && meant.iter().all(is_fine) {
                stale.push(format!(
                    "{name} no longer fails; remove line {line} from the known failures"
                ));
            }
            for trial in &mut meant {
                trial.status = entry.failure_in(trial).map_or(trial.status, TrialStatus::Known);
            }
        }
        stale
    }

    /// `list`, with a line for each failure of `trials` and none for what they show to be mended.
    /// Its comments and order stay, and so do the lines about what was not tried.
    pub fn revise(list: &str, trials: &[Trial]) -> Result<String, ListError> {
        let Self(entries) = Self::parse(list)?;
        let is_new = |trial: &&Trial| entries.iter().all(|entry| entry.failure_in(trial).is_none());
        let mut new: Vec<_> =
            trials.iter().filter(|trial| trial.status.failing().is_some()).filter(is_new).collect();
        let (mut revised, mut entries) = (String::new(), entries.iter().peekable());
        for (number, line) in (1..).zip(lines(list)) {
            let entry = entries.next_if(|entry| entry.line == number);
            let Some(entry) = entry.filter(|entry| entry.is_disproved(trials)) else {
                revised.extend([line, "\n"]);
                continue;
            };
            // A vector that now fails in another way keeps its place and its comment.
            if let Some(index) = new.iter().position(|trial| entry.is_about(trial)) {
                let comment = &line[line.split('#').next().unwrap_or_default().trim_end().len()..];
                revised.extend([&line_for(new.remove(index)), comment, "\n"]);
            }
        }
        revised.extend(new.into_iter().map(|trial| line_for(trial) + "\n"));
        Ok(revised)
    }
}

impl Entry {
    fn is_about(&self, trial: &Trial) -> bool {
        trial.vector.name() == self.name && self.job.is_none_or(|job| job == trial.job)
    }

    /// How `trial` failed, if that is what this line expects.
    fn failure_in(&self, trial: &Trial) -> Option<Failing> {
        let is_listed = |&found: &Failing| self.failing.is_none_or(|listed| listed == found);
        trial.status.failing().filter(|found| self.is_about(trial) && is_listed(found))
    }

    /// Whether all that it could be about was tried, and nothing failed so.
    fn is_disproved(&self, trials: &[Trial]) -> bool {
        let was_tried =
            |trial: &&Trial| self.is_about(trial) && trial.status != TrialStatus::NotRun;
        let tried: Vec<_> = trials.iter().filter(was_tried).collect();
        let Some(first) = tried.first() else { return false };
        let is_meant =
            |job: &Job| job.takes(&first.vector) && self.job.is_none_or(|own| own == *job);
        tried.len() == Job::ALL.into_iter().filter(is_meant).count()
            && tried.iter().all(|trial| self.failure_in(trial).is_none())
    }
}

fn line_for(trial: &Trial) -> String {
    format!(
        "{} {} {}",
        trial.job,
        trial.vector.name(),
        trial.status.failing().map_or("", Failing::id)
    )
}

/// With any line ends, since `Grade::known` gets the list as it was saved.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}')
        .lines()
        .flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}
