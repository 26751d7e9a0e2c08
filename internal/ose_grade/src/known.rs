//! A list of the failures that are expected: `decode blob-length-0 refused`, one a line.

use std::collections::{BTreeMap, BTreeSet};

use ose_ctosc::variants::Fault;

use crate::feature::{Delivery, Feature};
use crate::{Class, Failing, Job, ListError, Trial, TrialStatus, requests};

/// The failures that are expected.
#[derive(Debug, Default)]
pub struct KnownList(Vec<KnownEntry>);

/// What a line leaves out matches anything.
#[derive(Debug)]
struct KnownEntry {
    line: usize,
    job: Option<Job>,
    /// Only a line for dropped elements has none.
    name: Option<String>,
    failing: Option<Failing>,
    /// How many of the suite's requests it is about.
    requests: usize,
}

impl KnownList {
    pub fn parse(text: &str) -> Result<Self, ListError> {
        let mut jobs_by_name = BTreeMap::<_, Vec<_>>::new();
        requests(&Job::ALL).for_each(|request| {
            jobs_by_name.entry(request.name.clone()).or_default().push(request.job())
        });
        let mut entries = Vec::new();
        for (line, text) in (1..).zip(lines(text)) {
            let text = text.split('#').next().unwrap_or_default().to_lowercase();
            let mut words = text.split_whitespace().peekable();
            let job = Job::ALL.into_iter().find(|job| words.next_if_eq(&job.id()).is_some());
            let name = words.next_if(|&word| word != Failing::DropsElement.id());
            let failing =
                Failing::ALL.into_iter().find(|how| words.next_if_eq(&how.id()).is_some());
            let (job, jobs): (_, Vec<_>) = match (name, words.next()) {
                (None, _) if job.is_none() && failing.is_none() => continue,
                (None, None) if failing.is_some() && job.is_none_or(|job| job == Job::Decode) => {
                    (Some(Job::Decode), jobs_by_name.values().flatten().collect())
                }
                (Some(name), None) => (
                    job,
                    jobs_by_name
                        .get(name)
                        .ok_or_else(|| ListError { line, unknown_name: Some(name.into()) })?
                        .iter()
                        .collect(),
                ),
                _ => return Err(ListError { line, unknown_name: None }),
            };
            let requests =
                jobs.into_iter().filter(|&&each| job.is_none_or(|job| job == each)).count();
            entries.push(KnownEntry { line, job, name: name.map(String::from), failing, requests });
        }
        Ok(Self(entries))
    }

    pub(crate) fn add(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    /// Marks the failures that it lists. Returns a sentence for each line whose vector did not fail.
    pub(crate) fn excuse(&self, trials: &mut [Trial]) -> Vec<String> {
        let mut stale = Vec::new();
        for entry @ KnownEntry { line, name, .. } in &self.0 {
            if entry.is_mended(trials) {
                let what = name.as_ref().map_or("it no longer drops elements".into(), |name| {
                    format!("{name} no longer fails")
                });
                stale.push(format!("{what}; remove line {line} from the known failures"));
            }
            for trial in &mut *trials {
                trial.status = trial
                    .status
                    .failing()
                    .filter(|_| entry.excuses(trial))
                    .map_or(trial.status, TrialStatus::Known);
            }
        }
        stale
    }

    /// `list`, with a line for each failure of `trials` and none for what they show to be mended.
    /// Its comments and order stay, and so do the lines about what was not tried.
    pub fn revise(list: &str, trials: &[Trial]) -> Result<String, ListError> {
        let Self(entries) = Self::parse(list)?;
        let is_new = |trial: &&Trial| {
            trial.status.failing().is_some() && !entries.iter().any(|entry| entry.lists(trial))
        };
        let mut seen = BTreeSet::new();
        let mut new: Vec<_> =
            trials.iter().filter(is_new).filter(|trial| seen.insert(line_for(trial))).collect();
        let mut revised = String::new();
        let mut entries = entries.iter().peekable();
        for (number, line) in (1..).zip(lines(list)) {
            let entry = entries.next_if(|entry| entry.line == number);
            let Some(entry) = entry.filter(|entry| entry.is_disproved(trials)) else {
                revised.extend([line, "\n"]);
                continue;
            };
            // A vector that now fails in another way keeps its place and its comment.
            if let Some(index) =
                new.iter().position(|trial| entry.name.is_some() && entry.is_about(trial))
            {
                let comment = &line[line.split('#').next().unwrap_or_default().trim_end().len()..];
                revised.extend([&line_for(new.remove(index)), comment, "\n"]);
            }
        }
        revised.extend(new.into_iter().map(|trial| line_for(trial) + "\n"));
        Ok(revised)
    }
}

impl KnownEntry {
    fn is_about(&self, trial: &Trial) -> bool {
        self.name.as_ref().is_none_or(|name| *name == trial.request.name)
            && self.job.is_none_or(|job| job == trial.request.job())
    }

    /// Whether `trial` failed just as this line says.
    fn lists(&self, trial: &Trial) -> bool {
        self.is_about(trial)
            && trial
                .status
                .failing()
                .is_some_and(|found| self.failing.is_none_or(|listed| listed == found))
    }

    /// A stored list may call a dropped element an accepted packet, or a wrong value.
    fn excuses(&self, trial: &Trial) -> bool {
        let is_dropped =
            self.is_about(trial) && trial.status.failing() == Some(Failing::DropsElement);
        self.lists(trial)
            || (is_dropped && matches!(self.failing, Some(Failing::Accepted | Failing::WrongValue)))
    }

    /// Whether the library has changed, so that the line must go.
    fn is_mended(&self, trials: &[Trial]) -> bool {
        // A stored list may name what is no fault today, though the library is as it was.
        let is_tolerated = |Trial { request, status, has_discarded, .. }: &Trial| {
            let is_lenient = (request.class == Class::Open && request.vector().is_some())
                || request.feature == Feature::Slip(Delivery::OneEnd)
                || *has_discarded
                || (request.feature == Feature::Bundle && *status == TrialStatus::Declined);
            is_lenient && !matches!(self.failing, Some(Failing::Crash | Failing::Hang))
        };
        let counted_as_dropped =
            |it: &Trial| it.has_discarded && it.request.name.starts_with(&Fault::TagsNoNul.id());
        let mut meant = trials.iter().filter(|trial| self.is_about(trial)).peekable();
        match self.name {
            None => self.is_disproved(trials) && !trials.iter().any(counted_as_dropped),
            Some(_) => {
                meant.peek().is_some()
                    && meant.all(|trial| {
                        matches!(trial.status, TrialStatus::Passed | TrialStatus::Declined)
                            && !is_tolerated(trial)
                    })
            }
        }
    }

    /// Whether all that it could be about was tried, and nothing failed so.
    fn is_disproved(&self, trials: &[Trial]) -> bool {
        let tried: Vec<_> = trials
            .iter()
            .filter(|trial| self.is_about(trial) && trial.status != TrialStatus::NotRun)
            .collect();
        !tried.is_empty()
            && tried.len() == self.requests
            && !tried.iter().any(|trial| self.lists(trial))
    }
}

fn line_for(Trial { request, status, .. }: &Trial) -> String {
    match status.failing() {
        Some(failing @ Failing::DropsElement) => format!("{} {}", request.job(), failing.id()),
        failing => {
            format!("{} {} {}", request.job(), request.name, failing.map_or("", Failing::id))
        }
    }
}

/// With any line ends, since `Grade::known` gets the list as it was saved.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}')
        .lines()
        .flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}
