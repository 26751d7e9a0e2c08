//! The report for a person: each new cause, a table of functions, and what is left in doubt.

use std::fmt::{self, Display, Formatter};

use ose_explore::{
    CaseFinding, Exploration, PublicCount, Takes, TargetReport, TargetStatus, Thoroughness,
};

use super::causes::CauseText;
use super::results::{EXCUSE, ExploreResults};
use crate::commands::running::refusals_in_words;
use crate::report::{Count, Printable, YELLOW, last_line, table};

/// For how many functions that were hardly explored the text has a case.
const STEERING_CASES: usize = 3;

/// With more functions than this, only those that leave a doubt have a row.
const SHORT_TABLE: usize = 20;

pub(super) const UNGUIDED: &str =
    "the C compiler cannot instrument the library, so the inputs were drawn blindly";

const NEEDS_A_CASE: &str = "a function that needs a case is not checked; `ose-verify explore --drafts NAME` prints one to edit";

const UNGUARDED_HEAP: &str =
    "the library uses the heap, and no profile has AddressSanitizer to check that";

pub(super) fn table_of<'a>(targets: impl Iterator<Item = &'a TargetReport>) -> String {
    let rows: String = targets.map(row).collect();
    if rows.is_empty() {
        rows
    } else {
        table(&format!("function\ttakes\t   inputs\t accepted\tcovered\tresult\n{rows}")) + "\n"
    }
}

fn row(target @ TargetReport { name, takes, stats, covered, .. }: &TargetReport) -> String {
    let takes = match takes {
        _ if target.is_drafted => "drafted",
        _ if target.need().is_some() => "",
        Takes::Context => "context",
        Takes::Vm => "VM",
        Takes::Values => "values",
    };
    let covered = covered.map_or(String::new(), |share| format!("{}%", (100.0 * share).floor()));
    let counts = format!("{:>9}\t{:>9}", stats.inputs, stats.accepted);
    format!("{}\t{takes}\t{counts}\t{covered:>7}\t{}\n", name.escape_debug(), in_words(target))
}

pub(super) fn in_words(target: &TargetReport) -> String {
    let known = |is_known| if is_known { " (known)" } else { "" };
    let harm = |CaseFinding { cause, is_known, .. }: &CaseFinding| match target.takes {
        Takes::Values => format!("{:#}{}", cause.harm, known(*is_known)),
        Takes::Context | Takes::Vm => format!("{}{}", cause.harm, known(*is_known)),
    };
    let mut words: Vec<_> = target.findings.iter().map(harm).collect();
    words.dedup();
    words.extend(match (&target.thoroughness, target.status()) {
        (_, TargetStatus::Clean) => Some("clean".into()),
        (_, TargetStatus::PartlyExplored) => Some("partly explored".into()),
        (_, TargetStatus::KeepsState) => {
            Some("fails after other calls, and not alone: does it keep state?".into())
        }
        (Thoroughness::HardlyExplored(_), _) => Some("hardly explored".into()),
        (Thoroughness::NeedsACase(need), _) => {
            Some(format!("needs a case: {}", Printable(&need.why)))
        }
        (Thoroughness::NotCalled(why), _) => {
            Some(format!("could not be called: {}", Printable(&why.to_string())))
        }
        (Thoroughness::Explored | Thoroughness::KeepsState, _) => None,
    });
    words.join("; ") + known(target.has_known_doubt())
}

/// It took most of its inputs, so it is the budget that was too small.
fn needs_more_inputs(target: &TargetReport) -> bool {
    target.status() == TargetStatus::HardlyExplored
        && 2 * target.stats.tested >= target.stats.inputs
}

impl Display for ExploreResults {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let exploration @ Exploration { targets, .. } = &self.exploration;
        exploration.new_causes().try_for_each(|cause| writeln!(f, "{:#}", CauseText(cause)))?;
        let is_listed = |target: &&TargetReport| {
            self.has_full_table
                || targets.len() <= SHORT_TABLE
                || target.has_new_doubt()
                || matches!(
                    target.status(),
                    TargetStatus::PartlyExplored | TargetStatus::NeedsACase
                )
        };
        f.write_str(&table_of(targets.iter().filter(is_listed)))?;
        write_doubts(f, exploration)?;

        let counts = [
            (TargetStatus::Failed, "failed"),
            (TargetStatus::KnownFailure, "known to fail"),
            (TargetStatus::Clean, "clean"),
            (TargetStatus::PartlyExplored, "partly explored"),
            (TargetStatus::HardlyExplored, "hardly explored"),
            (TargetStatus::KeepsState, "may keep state"),
            (TargetStatus::NeedsACase, "in need of a case"),
            (TargetStatus::NotCalled, "not called"),
        ];
        let count = |status| targets.iter().filter(|target| target.status() == status).count();
        let totals = format!(
            "{}, {}, {}",
            Count(targets.len(), "function"),
            Count(targets.iter().map(|target| target.stats.inputs).sum(), "input"),
            Count(exploration.new_causes().count(), "new cause")
        );
        let line = last_line(
            self.verdict(),
            totals,
            &counts.map(|(status, words)| (count(status), words)),
        );
        let PublicCount { all, ran } = exploration.public;
        let public = format!("; {ran} of {} ran", Count(all, "public function"));
        let public = if all > 0 && exploration.is_guided { &public } else { "" };
        writeln!(
            f,
            "{line}{public}{}",
            if exploration.is_interrupted { "; interrupted" } else { "" }
        )
    }
}

fn write_doubts(f: &mut Formatter<'_>, exploration: &Exploration) -> fmt::Result {
    let note = format!("{YELLOW}note:{YELLOW:#}");
    // A draft runs only confined, and its own row says if that was in its way.
    let undrafted = exploration.targets.iter().filter(|target| !target.is_drafted);
    let refusals = refusals_in_words(undrafted.map(|it| it.stats.side_effects.refused));
    let limits = [
        (!exploration.is_guided).then_some(UNGUIDED),
        exploration.has_unguarded_heap.then_some(UNGUARDED_HEAP),
        refusals.as_deref(),
    ];
    let outdated = exploration.outdated.iter().flat_map(|case| &case.sentences);
    for sentence in outdated.map(String::as_str).chain(limits.into_iter().flatten()) {
        writeln!(f, "{note} {}\n", Printable(sentence))?;
    }
    let doubtful =
        Vec::from_iter(exploration.targets.iter().filter(|target| target.has_new_doubt()));
    let mut to_steer = doubtful.iter().filter_map(|target| match &target.thoroughness {
        Thoroughness::HardlyExplored(Some(case)) if !needs_more_inputs(target) => {
            Some((target, case))
        }
        _ => None,
    });
    for (TargetReport { name, stats, .. }, case) in to_steer.by_ref().take(STEERING_CASES) {
        let share = format!("{} of {}", stats.tested, Count(stats.inputs, "input"));
        writeln!(
            f,
            "{note} {name} returned from {share}. Say what it takes, in a case such as:\n{case}"
        )?;
    }
    if let more @ 1.. = to_steer.count() {
        writeln!(
            f,
            "{note} so did {more} more; `ose-verify explore NAME` prints the case for one"
        )?;
    }
    if let count @ 1.. = doubtful.iter().filter(|target| needs_more_inputs(target)).count() {
        let functions = Count(count, "function");
        writeln!(
            f,
            "{note} {functions} had too few inputs to be called clean; raise `--time` or `--count`\n"
        )?;
    }
    if exploration.targets.iter().any(|target| target.status() == TargetStatus::NeedsACase) {
        writeln!(f, "{YELLOW}help:{YELLOW:#} {NEEDS_A_CASE}\n")?;
    }
    if !doubtful.is_empty() {
        writeln!(f, "{YELLOW}help:{YELLOW:#} {EXCUSE}\n")?;
    }
    Ok(())
}
