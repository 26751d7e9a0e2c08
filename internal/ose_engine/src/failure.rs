use std::fmt::{self, Display, Formatter};

use ose_validate::words::Printable;
use ose_validate::{Difference, Finding, Report, Rule};

use crate::harm::Harm;
use crate::isolation::Leak;
use crate::site::{DamagedBytes, Site, Watchpoint};
use crate::symptom::Symptoms;

/// Everything that was wrong with a fixture, a call or a suite.
///
/// The alternate form, `{:#}`, has ANSI colours.
#[derive(Clone)]
pub struct Failure {
    pub(crate) problems: Vec<Problem>,
    /// One that comes on top of the problems. It is a fault of its own, whatever excuses those.
    pub(crate) leak: Option<Leak>,
    pub(crate) output: String,
    pub(crate) site: Option<Box<Site>>,
}

/// A sentence, and what backs it up.
#[derive(Clone, Debug)]
pub struct Problem {
    title: String,
    evidence: Evidence,
    help: Option<String>,
    pub(crate) harm: Option<Harm>,
    /// The index of the call that it is about.
    pub(crate) call: usize,
    pub(crate) watchpoint: Option<Watchpoint>,
    /// A register has run into the next. The title says so, and the evidence only follows from it.
    pub(crate) is_overflow: bool,
    /// The memory that the call has gone outside of, by the name that it has in the call's C.
    pub(crate) overrun: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Evidence {
    None,
    Findings(Report),
    Difference(Box<Difference>),
    /// Only the notation of a difference.
    Change(Box<Difference>),
    Failure(Failure),
}

impl Problem {
    /// With nothing to back it up.
    pub fn new(title: impl Into<String>) -> Self {
        Self::with(title, Evidence::None)
    }

    /// Bytes that are not as expected.
    pub fn differing(title: impl Into<String>, difference: Difference) -> Self {
        Self::with(title, Evidence::Difference(difference.into()))
    }

    /// An image that has these findings.
    pub fn finding(title: impl Into<String>, report: Report) -> Self {
        Self::with(title, Evidence::Findings(report))
    }

    /// A heading over all that is wrong with something.
    pub fn above(title: impl Into<String>, failure: Failure) -> Self {
        Self::with(title, Evidence::Failure(failure))
    }

    pub(crate) fn with(title: impl Into<String>, evidence: Evidence) -> Self {
        Self {
            title: title.into(),
            evidence,
            help: None,
            harm: None,
            call: 0,
            watchpoint: None,
            is_overflow: false,
            overrun: None,
        }
    }

    /// With what to do about it.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// With what to watch, to find the line that is to blame.
    #[must_use]
    pub fn watchpoint(self, watchpoint: Option<Watchpoint>) -> Self {
        Self { watchpoint, ..self }
    }

    /// With the harm that it shows.
    #[must_use]
    pub fn harm(self, harm: impl Into<Option<Harm>>) -> Self {
        Self { harm: harm.into(), ..self }
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::of(vec![problem])
    }
}

/// The problems of each in turn, and then the output of each.
impl<Each: Into<Self>> FromIterator<Each> for Failure {
    fn from_iter<I: IntoIterator<Item = Each>>(failures: I) -> Self {
        let mut all = Self::of(Vec::new());
        for Self { problems, leak, output, .. } in failures.into_iter().map(Into::into) {
            all.problems.extend(problems);
            all.leak = all.leak.or(leak);
            all.output += &output;
        }
        all
    }
}

impl Failure {
    pub(crate) fn of(problems: Vec<Problem>) -> Self {
        Self { problems, leak: None, output: String::new(), site: None }
    }

    /// The same, with another remedy for its last problem.
    #[must_use]
    pub fn with_help(mut self, help: &str) -> Self {
        if let Some(last) = self.problems.last_mut() {
            last.help = Some(help.into());
        }
        self
    }

    /// The worst that it shows a call to do, whatever was expected of that.
    pub fn damage(&self) -> Option<HarmDone> {
        worst(&self.problems)
    }

    /// The same, where falling short of an expectation counts too.
    pub fn symptoms(&self) -> Symptoms {
        let symptoms = self.damage().map_or(Harm::WrongResult.into(), |damage| damage.symptoms);
        symptoms.and_leak(self.also_leaks())
    }

    /// Whether it has leaked besides what else is wrong.
    pub fn also_leaks(&self) -> bool {
        self.leak.is_some()
    }

    pub fn harm(&self) -> Harm {
        self.symptoms().harm
    }

    /// The one that has done most harm, or else the first with a watchpoint.
    fn chief(&self) -> Option<&Problem> {
        self.problems.iter().min_by_key(|problem| {
            (problem.harm.unwrap_or(Harm::WrongResult), problem.watchpoint.is_none())
        })
    }

    /// What to watch in another run, to find its site.
    pub fn watchpoint(&self) -> Option<Watchpoint> {
        let chief = self.chief()?;
        let mut watchpoint = chief.watchpoint?;
        if let Watchpoint::Write(DamagedBytes { call, .. }) | Watchpoint::Dirt { call, .. } =
            &mut watchpoint
        {
            *call = chief.call;
        }
        Some(watchpoint)
    }

    /// The same, with where it was done.
    #[must_use]
    pub fn at(self, site: Option<Site>) -> Self {
        Self { site: site.map(Box::new), ..self }
    }

    /// The same failure once for each of its sites, or just once if it has none.
    pub fn at_each_site(&self) -> Vec<Self> {
        let Some(site) = self.site() else { return vec![self.clone()] };
        let first = Site { others: Vec::new(), ..site.clone() };
        let sites = [first].into_iter().chain(site.others.iter().cloned());
        sites.map(|site| self.clone().at(Some(site))).collect()
    }

    /// Where it was done, if that has been found.
    pub fn site(&self) -> Option<&Site> {
        self.site.as_deref()
    }

    /// The first rule that its image breaks, if that is the worst of it.
    pub fn rule(&self) -> Option<Rule> {
        Some(self.chief()?.first_finding()?.rule)
    }

    /// The worst problem and any leak, in a line that leaves out what its cause says.
    pub fn detail(&self) -> String {
        let Some(chief) = self.chief() else { return String::new() };
        let detail = match chief.first_finding() {
            Some(first) if !chief.is_overflow => first.message.clone(),
            _ => chief.summary(),
        };
        match self.leak {
            Some(leak) => format!("{detail}; it also leaked {leak}"),
            None => detail,
        }
    }

    /// Whether it wrote past the end of a register, into the next.
    pub fn is_overflow(&self) -> bool {
        self.chief().is_some_and(|chief| chief.is_overflow)
    }

    /// The name in C of the packet, the buffer or the variable that the call has gone outside of.
    pub fn overrun(&self) -> Option<&str> {
        self.chief()?.overrun.as_deref()
    }

    pub fn output(&self) -> &str {
        &self.output
    }
}

/// The harm that one call of a run did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HarmDone {
    /// Its index among the run's calls.
    pub call: usize,
    pub symptoms: Symptoms,
    /// The first that an invalid image breaks.
    pub rule: Option<Rule>,
}

pub(crate) fn worst(problems: &[Problem]) -> Option<HarmDone> {
    let damage = |problem: &Problem| {
        let symptoms = match (problem.harm?, &problem.evidence) {
            (Harm::InvalidImage, Evidence::Findings(report)) => Symptoms::of_image(report),
            (harm, _) => harm.into(),
        };
        Some(HarmDone {
            call: problem.call,
            symptoms,
            rule: problem.first_finding().map(|first| first.rule),
        })
    };
    problems.iter().filter_map(damage).min_by_key(|damage| damage.symptoms.harm)
}

impl Failure {
    /// The first problem, in a line.
    pub fn summary(&self) -> String {
        self.problems.first().map(Problem::summary).unwrap_or_default()
    }
}

impl Problem {
    fn first_finding(&self) -> Option<&Finding> {
        let Evidence::Findings(report) = &self.evidence else { return None };
        report.first_error().or(report.findings().first())
    }

    fn summary(&self) -> String {
        let Self { title, evidence, .. } = self;
        let detail = match evidence {
            _ if self.is_overflow => return Printable(title.trim_end_matches(':')).to_string(),
            Evidence::Findings(report) => {
                report.findings().first().map(|first| format!(" {}", first.message))
            }
            Evidence::Difference(difference) => Some(format!(" {}", difference.summary())),
            _ => None,
        };
        format!("{}{}", Printable(title), detail.unwrap_or_default())
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, Problem { title, evidence, help, .. }) in self.problems.iter().enumerate() {
            let (bold, plain) = if f.alternate() { ("\x1b[1m", "\x1b[0m") } else { ("", "") };
            writeln!(f, "{}{bold}{}{plain}", if index == 0 { "" } else { "\n" }, Printable(title))?;
            match evidence {
                Evidence::None => {}
                Evidence::Findings(report) => report.fmt(f)?,
                Evidence::Difference(difference) => difference.fmt(f)?,
                Evidence::Change(difference) => difference.write_notation(f)?,
                Evidence::Failure(failure) => failure.fmt(f)?,
            }
            if let Some(help) = help {
                writeln!(f, "help: {help}")?;
            }
        }
        if let Some(site) = &self.site {
            write!(f, "\nthe line to blame:\n{site}")?;
        }
        if let Some(leak) = self.leak {
            writeln!(f, "\nit also leaked {leak}")?;
        }
        if !self.output.is_empty() {
            writeln!(f, "\nits output:")?;
        }
        self.output.lines().try_for_each(|line| writeln!(f, "  | {}", Printable(line)))
    }
}

// `unwrap` and `?` in a test print `Debug`, and the reader there wants the message.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_string())
    }
}

impl std::error::Error for Failure {}
