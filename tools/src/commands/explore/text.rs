//! The report for a person: each new cause, a table of functions, and what is left in doubt.

use std::fmt::{self, Display, Formatter};

use ose_explore::{Takes, Thoroughness};

use super::results::{EXCUSE, ExploreResults, FindingResult, FunctionResult, FunctionStatus};
use crate::commands::running::refusals_in_words;
use crate::report::{Count, Printable, YELLOW, last_line, table};

/// For how many functions that were hardly explored the text has a case.
const STEERING_CASES: usize = 3;

/// With more functions than this, only those that leave a doubt have a row.
const SHORT_TABLE: usize = 20;

pub(super) const UNGUIDED: &str =
    "the C compiler cannot instrument the library, so the inputs were drawn blindly";

const UNGUARDED_HEAP: &str =
    "the library uses the heap, and no profile has AddressSanitizer to check that";

pub(super) fn table_of<'a>(functions: impl Iterator<Item = &'a FunctionResult>) -> String {
    let rows: String = functions.map(FunctionResult::row).collect();
    if rows.is_empty() {
        rows
    } else {
        table(&format!("function\ttakes\t   inputs\t accepted\tcovered\tresult\n{rows}")) + "\n"
    }
}

impl FunctionResult {
    pub fn in_words(&self) -> String {
        let harm = |finding: &FindingResult| {
            let known = if finding.known { " (known)" } else { "" };
            if self.takes == Takes::Values {
                format!("{:#}{known}", finding.kind)
            } else {
                format!("{}{known}", finding.kind)
            }
        };
        let mut words: Vec<_> = self.findings.iter().map(harm).collect();
        words.dedup();
        words.extend(match &self.thoroughness {
            Thoroughness::Explored if self.status == FunctionStatus::PartlyExplored => {
                Some("partly explored".into())
            }
            Thoroughness::Explored => words.is_empty().then(|| "clean".into()),
            Thoroughness::HardlyExplored(_) => Some("hardly explored".into()),
            Thoroughness::KeepsState => self
                .is_doubtful()
                .then(|| "fails after other calls, and not alone: does it keep state?".into()),
            Thoroughness::NotCalled(why) => {
                Some(format!("could not be called: {}", Printable(&why.to_string())))
            }
        });
        words.join("; ") + if self.has_known_doubt() { " (known)" } else { "" }
    }

    fn row(&self) -> String {
        let Self { name, inputs, accepted, .. } = self;
        let takes = match self.takes {
            Takes::Context => "context",
            Takes::Vm => "VM",
            Takes::Values => "values",
        };
        let covered =
            self.covered.map_or(String::new(), |share| format!("{}%", (100.0 * share).floor()));
        format!(
            "{}\t{takes}\t{inputs:>9}\t{accepted:>9}\t{covered:>7}\t{}\n",
            name.escape_debug(),
            self.in_words()
        )
    }

    fn needs_more_inputs(&self) -> bool {
        self.status == FunctionStatus::HardlyExplored && 2 * self.tested >= self.inputs
    }
}

impl Display for ExploreResults {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.new_causes().try_for_each(|cause| writeln!(f, "{cause:#}"))?;
        let is_listed = |function: &&FunctionResult| {
            self.has_full_table
                || self.functions.len() <= SHORT_TABLE
                || (function.is_doubtful() && !function.has_known_doubt())
                || function.status == FunctionStatus::PartlyExplored
        };
        f.write_str(&table_of(self.functions.iter().filter(is_listed)))?;
        self.doubts(f)?;

        let counts = [
            (FunctionStatus::Failed, "failed"),
            (FunctionStatus::KnownFailure, "known to fail"),
            (FunctionStatus::Clean, "clean"),
            (FunctionStatus::PartlyExplored, "partly explored"),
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
            Count(self.new_causes().count(), "new cause")
        );
        let line = last_line(
            self.verdict(),
            totals,
            &counts.map(|(status, words)| (count(status), words)),
        );
        writeln!(f, "{line}{}", if self.interrupted { "; interrupted" } else { "" })
    }
}

impl ExploreResults {
    fn doubts(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let note = format!("{YELLOW}note:{YELLOW:#}");
        let refusals = refusals_in_words(self.functions.iter().map(|function| function.refused));
        let limits = [
            (!self.guided).then_some(UNGUIDED),
            self.unguarded_heap.then_some(UNGUARDED_HEAP),
            refusals.as_deref(),
        ];
        let outdated = self.outdated.iter().flat_map(|case| &case.sentences);
        for sentence in outdated.map(String::as_str).chain(limits.into_iter().flatten()) {
            writeln!(f, "{note} {}\n", Printable(sentence))?;
        }
        let mut to_steer = self.doubtful().filter_map(|function| match &function.thoroughness {
            Thoroughness::HardlyExplored(Some(case)) if !function.needs_more_inputs() => {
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
                "{note} {name} returned from {tested} of {inputs}. Say what it takes, in a case such as:\n{case}\n"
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
                "{note} {functions} had too few inputs to be called clean; raise `--time` or `--count`\n"
            )?;
        }
        if self.doubtful().next().is_some() {
            writeln!(f, "{YELLOW}help:{YELLOW:#} {EXCUSE}\n")?;
        }
        Ok(())
    }
}
