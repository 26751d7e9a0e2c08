//! The report for a person: each new finding in full, a row a function, and what is left in doubt.

use std::fmt::{self, Display, Formatter};

use ose_cases::Thoroughness;

use super::results::{EXCUSE, ExploreResults, FindingResult, FunctionResult, FunctionStatus};
use crate::project::FixtureKind;
use crate::report::{Count, Printable, RED, YELLOW, last_line, table};

/// For how many functions that were hardly explored the text has a case.
const STEERING_CASES: usize = 3;

impl FunctionResult {
    pub fn in_words(&self) -> String {
        let harm = |finding: &FindingResult| {
            format!("{}{}", finding.kind, if finding.known { " (known)" } else { "" })
        };
        let mut words: Vec<_> = self.findings.iter().map(harm).collect();
        words.dedup();
        words.extend(match &self.thoroughness {
            Thoroughness::Explored => words.is_empty().then(|| "clean".into()),
            Thoroughness::HardlyExplored(_) => Some("hardly explored".into()),
            Thoroughness::KeepsState => self
                .is_doubtful()
                .then(|| "fails after other calls, and not alone: does it keep state?".into()),
            Thoroughness::NotCalled(why) => {
                Some(format!("could not be called: {}", Printable(&why.to_string())))
            }
        });
        words.join("; ")
    }

    fn row(&self) -> String {
        let Self { name, inputs, accepted, .. } = self;
        let takes = if self.takes == FixtureKind::Vm { "VM" } else { "context" };
        format!("{name}\t{takes}\t{inputs:>9}\t{accepted:>9}\t{}\n", self.in_words())
    }

    fn needs_more_inputs(&self) -> bool {
        self.status == FunctionStatus::HardlyExplored && 2 * self.tested >= self.inputs
    }
}

impl Display for ExploreResults {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let new = self.new_findings();
        for (_, finding) in &new {
            writeln!(
                f,
                "{RED}FAIL{RED:#} {}\n{}{:#}",
                finding.title(),
                finding.case.0,
                finding.message.0
            )?;
        }
        let rows: String = self.functions.iter().map(FunctionResult::row).collect();
        f.write_str(&table(&format!("function\ttakes\t   inputs\t accepted\tresult\n{rows}")))?;
        self.doubts(f)?;

        let counts = [
            (FunctionStatus::Failed, "failed"),
            (FunctionStatus::KnownFailure, "known to fail"),
            (FunctionStatus::Clean, "clean"),
            (FunctionStatus::HardlyExplored, "hardly explored"),
            (FunctionStatus::KeepsState, "may keep state"),
            (FunctionStatus::NotCalled, "not called"),
        ];
        let count =
            |status| self.functions.iter().filter(|function| function.status == status).count();
        let inputs = Count(self.functions.iter().map(|function| function.inputs).sum(), "input");
        let totals = format!(
            "{}, {inputs}, {}",
            Count(self.functions.len(), "function"),
            Count(new.len(), "finding")
        );
        let line = last_line(
            self.verdict(),
            totals,
            &counts.map(|(status, words)| (count(status), words)),
        );
        writeln!(f, "\n{line}{}", if self.interrupted { "; interrupted" } else { "" })
    }
}

impl ExploreResults {
    fn doubts(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let note = format!("\n{YELLOW}note:{YELLOW:#}");
        let mut to_steer = self.doubtful().filter_map(|function| match &function.thoroughness {
            Thoroughness::HardlyExplored(case) if !function.needs_more_inputs() => {
                Some((function, case))
            }
            _ => None,
        });
        for (FunctionResult { name, tested, inputs, .. }, case) in
            to_steer.by_ref().take(STEERING_CASES)
        {
            let inputs = Count(*inputs, "input");
            write!(
                f,
                "{note} {name} returned from {tested} of {inputs}. Say what it takes, in a case such as:\n{case}"
            )?;
        }
        if let more @ 1.. = to_steer.count() {
            writeln!(
                f,
                "{note} so did {more} more; `ose-verify explore NAME` prints the case for one"
            )?;
        }
        if let count @ 1.. = self.doubtful().filter(|function| function.needs_more_inputs()).count()
        {
            let functions = Count(count, "function");
            writeln!(
                f,
                "{note} {functions} had too few inputs to be called clean; raise `--time` or `--count`"
            )?;
        }
        if self.doubtful().next().is_some() {
            writeln!(f, "\n{YELLOW}help:{YELLOW:#} {EXCUSE}")?;
        }
        Ok(())
    }
}
