//! Cases run against a closure in place of a built library, so these tests need no compiler.

mod generated;
mod givens;
mod results;
mod table;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use ose_ctosc::ImageBuilder;
use ose_engine::isolation::{self, Process, Run, Settings, Stage};
use ose_engine::{Ending, Site, StackFrame, Watchpoint};

use super::*;
use crate::worker::{Observed, Returned, RowRun, ScriptValue};
use crate::{CaseFile, Source, Vocabulary};

/// What a fake call does.
enum Did {
    Report(Observed),
    /// The run ends within the call.
    End(Ending<()>),
    /// The case's C has a `return` in it.
    LeaveEarly,
}

fn returns(returned: Returned) -> Did {
    Did::Report(Observed { returned, ..Observed::default() })
}

fn int(value: impl Into<i128>) -> Did {
    returns(Returned::Int(value.into()))
}

fn hang() -> Did {
    Did::End(Ending::TimedOut(std::time::Duration::from_secs(10)))
}

fn crash() -> Did {
    Did::End(Ending::Signalled(nix::libc::SIGSEGV))
}

/// The first of the C's variables.
fn n(row: &RowRun) -> i64 {
    value(row, 0)
}

fn value(row: &RowRun, index: usize) -> i64 {
    let ScriptValue::Integer(int) = row.script.values[index] else { panic!("it is no integer") };
    int
}

struct Fake<F> {
    call: F,
    rows: RefCell<Vec<RowRun>>,
    finds_leaks: bool,
}

impl<F: Fn(&RowRun, &mut Stage<'_>) -> Did> Backend for Fake<F> {
    fn run(&self, row: &RowRun) -> Vec<Run> {
        self.rows.borrow_mut().push(row.clone());
        let ending = RefCell::new(None);
        let body = |stage: &mut Stage<'_>| {
            for call in &row.script.calls {
                stage.begin_call();
                match (self.call)(row, stage) {
                    Did::Report(observed) => {
                        stage.end_call(call.has_tear_down);
                        stage.report(&postcard::to_allocvec(&observed).unwrap());
                    }
                    Did::End(how) => return *ending.borrow_mut() = Some(how),
                    Did::LeaveEarly => return stage.end_call(false),
                }
            }
            stage.report(&[]);
        };
        let settings = Settings { in_process: true, ..row.settings };
        let mut runs = isolation::run(&row.subject, &settings, Process::default(), &body);
        if let Some(ending) = ending.take() {
            runs[0].ending = ending;
        }
        runs
    }

    fn finds_leaks(&self) -> bool {
        self.finds_leaks
    }

    fn locate(&self, _: &RowRun, _: Watchpoint) -> Option<Site> {
        let frame = StackFrame { file: None, line: None, column: 0, function: "culprit".into() };
        Some(Site {
            stack: vec![frame],
            helpers: Vec::new(),
            source: None,
            uncertainty: None,
            others: Vec::new(),
        })
    }
}

/// A project with one case, one profile and the fixture `context`.
struct Project {
    settings: RunSettings,
    purpose: Purpose,
    layout: Layout,
    finds_leaks: bool,
}

/// A case's verdict, and each row that was run for it.
struct Tested {
    verdict: CaseVerdict,
    rows: Vec<RowRun>,
}

impl Project {
    fn new() -> Self {
        let layout = Layout::builtin("libose-2023").unwrap();
        let bytes = ImageBuilder::context(&layout).free_space(64).build().unwrap();
        let settings = RunSettings {
            step: None,
            fixtures: BTreeMap::from([(
                "context".into(),
                FixtureImage { bytes, allowed: vec![Rule::Padding] },
            )]),
            read_image: |path| anyhow::bail!("there is no {}", path.display()),
            tolerance: Tolerance::default(),
            in_process: false,
            seed: 0,
            draws: Some(40),
            notes_entries: false,
        };
        Self { settings, purpose: Purpose::Testing, layout, finds_leaks: true }
    }

    fn test(&self, body: &str, call: impl Fn(&RowRun, &mut Stage<'_>) -> Did) -> Tested {
        let vocabulary = Vocabulary {
            profiles: vec!["debug".into()],
            registers: Some(self.layout.registers().map(String::from).collect()),
            fixtures: vec!["context".into()],
        };
        let source =
            Source { path: "cases/a.osetest".into(), text: format!("case \"a\" {{ {body} }}") };
        let file =
            CaseFile::parse(source, &vocabulary).unwrap_or_else(|why| panic!("{body}: {why}"));
        let plan = file.plan(&file.cases[0], "debug", None);
        let context = RunContext {
            profile: "debug",
            layout: Some(&self.layout),
            settings: &self.settings,
            purpose: self.purpose,
            constants: HashMap::from([("SEVEN".into(), 7), ("HUGE".into(), 1 << 40)]),
        };
        let fake = Fake { call, rows: RefCell::default(), finds_leaks: self.finds_leaks };
        let verdict = CaseRun::new(&context, &plan, 0).all_rows(&fake);
        Tested { verdict, rows: fake.rows.take() }
    }
}

fn test(body: &str, call: impl Fn(&RowRun, &mut Stage<'_>) -> Did) -> Tested {
    Project::new().test(body, call)
}

impl Tested {
    /// `passed`, `known`, or the first problem.
    fn summary(&self) -> String {
        match &self.verdict.status {
            CaseStatus::Passed => "passed".into(),
            CaseStatus::Known(..) => "known".into(),
            CaseStatus::Skipped(_) => "skipped".into(),
            CaseStatus::Failed(failure) => failure.summary(),
        }
    }

    fn failure(&self) -> &CaseFailure {
        let CaseStatus::Failed(failure) = &self.verdict.status else {
            panic!("it {}", self.summary())
        };
        failure
    }

    #[track_caller]
    fn assert_says(&self, text: &str) {
        let report = self.failure().to_string();
        assert!(report.contains(text), "{report}");
    }

    /// How many rows passed, failed and were set aside.
    fn counts(&self) -> [usize; 3] {
        let RowCounts { passed, failed, set_aside } = self.verdict.rows.unwrap();
        [passed, failed, set_aside]
    }
}
