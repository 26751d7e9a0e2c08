//! A grade for a person: each group of failures, the worst first, and then a table by feature.

use std::fmt::{self, Display, Formatter};

use ose_validate::style::{GREEN, RED, Styled};
use ose_validate::words::Count;

use super::{FailureGroup, Job, Scorecard, TrialCounts};

/// How many more vectors of a group are named.
const NAMED: usize = 3;

/// The alternate form, `{:#}`, has ANSI colours.
impl Display for Scorecard {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let colour = f.alternate();
        for group in self.groups() {
            write!(f, "{} ", Styled(RED, "FAIL", colour))?;
            group.fmt(f)?;
            writeln!(f)?;
        }
        let jobs = self.jobs();
        let together = [&Job::USUAL[..], &[Job::Match], &[Job::Stream]];
        self.table(
            f,
            together.map(|all| all.iter().copied().filter(|job| jobs.contains(job)).collect()),
        )?;
        self.size_limits().iter().try_for_each(|limit| writeln!(f, "note: {limit}"))?;
        if !self.left_out.is_empty() {
            let names: Vec<_> = self.left_out.iter().map(|job| job.id()).collect();
            writeln!(f, "not graded: {}; `--all` grades every job", names.join(", "))?;
        }
        writeln!(f)?;
        for objection in self.objections() {
            writeln!(f, "{} {objection}", Styled(RED, "error:", colour))?;
        }
        let (style, word) = if self.is_ok() { (GREEN, "ok:") } else { (RED, "FAILED:") };
        let requests = Count(self.trials().len(), "request");
        writeln!(f, "{} {requests}; {}", Styled(style, word, colour), self.counts())
    }
}

impl Scorecard {
    /// Each of `sections` has a heading, and a column for each of its jobs.
    fn table(&self, f: &mut Formatter<'_>, sections: [Vec<Job>; 3]) -> fmt::Result {
        let (features, mut rows) = (self.by_feature(), Vec::<Vec<String>>::new());
        for jobs in sections.iter().filter(|jobs| !jobs.is_empty()) {
            rows.push(
                ["feature"]
                    .into_iter()
                    .chain(jobs.iter().map(|job| job.id()))
                    .map(String::from)
                    .collect(),
            );
            for (feature, counts) in features
                .iter()
                .filter(|(_, counts)| jobs.iter().any(|job| counts.contains_key(job)))
            {
                let cells = jobs
                    .iter()
                    .map(|job| counts.get(job).map(TrialCounts::to_string).unwrap_or_default());
                rows.push([feature.name().into()].into_iter().chain(cells).collect());
            }
        }
        let width = |column: usize| {
            rows.iter().filter_map(|row| Some(row.get(column)?.len() + 2)).max().unwrap_or(0)
        };
        rows.iter().try_for_each(|row| {
            let cells =
                row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column)));
            writeln!(f, "{}", cells.collect::<String>().trim_end())
        })
    }
}

/// Its title, and its smallest example in full.
impl Display for FailureGroup<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [smallest, others @ ..] = &self.trials[..] else { return Ok(()) };
        let request = &smallest.request;
        writeln!(f, "{} ({})", self.title(), Count(self.trials.len(), "vector"))?;
        write!(f, "  --> {}: {}\n{}", request.name, request.about, request.given())?;
        smallest.fmt(f)?;
        writeln!(f, "see: {}", request.basis)?;
        let names: Vec<_> = others.iter().take(NAMED).map(|trial| &*trial.request.name).collect();
        match others.len() {
            0 => Ok(()),
            1..=NAMED => writeln!(f, "also: {}", names.join(", ")),
            more => writeln!(f, "also: {} and {} more", names.join(", "), more - NAMED),
        }
    }
}

impl Display for TrialCounts {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { passed, declined, failed, known_failures, not_run, unchecked } = *self;
        let trials = [
            (failed, "failed"),
            (known_failures, "known"),
            (passed, "passed"),
            (declined, "declined"),
            (not_run, "not run"),
        ];
        let there = trials.into_iter().filter(|&(count, _)| count > 0);
        let mut parts: Vec<_> = there.map(|(count, word)| format!("{count} {word}")).collect();
        parts.extend((unchecked > 0).then(|| format!("{} unchecked", Count(unchecked, "value"))));
        f.write_str(&parts.join(", "))
    }
}
