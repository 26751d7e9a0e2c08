//! Images that the library itself writes.

use anyhow::Result;
use ose_engine::isolation::Settings;
use ose_engine::{Ending, Subject};

use crate::build::{Glue, Library, Profile};
use crate::syntax::{Case, CaseFile, Clause, Code};
use crate::worker::{Pool, PoolSettings, RowRun, Script};

/// C that writes an image.
#[derive(Debug)]
pub struct Capture<'a> {
    pub name: &'a str,
    /// It gets `image` and `image_size`.
    pub code: Code,
    /// How many zeros it starts from.
    pub len: usize,
}

/// What a capture has left.
#[derive(Debug)]
pub struct Captured {
    /// However far it got.
    pub image: Vec<u8>,
    /// If it did not get to its end: how it ended, as the rest of a sentence, and what it printed.
    pub mishap: Option<String>,
}

/// Runs each of `captures` in isolation. `subject` names them all in an error.
pub fn capture(
    library: &Library<'_>,
    profile: &Profile,
    subject: &str,
    captures: &[Capture<'_>],
) -> Result<Vec<Captured>> {
    let file = CaseFile::of(captures.iter().map(Capture::case).collect());
    let plans = Vec::from_iter(file.cases.iter().map(|case| file.plan(case, &profile.name, None)));
    let glue = Glue::plain(subject, "capture", &library.settings.headers, &plans);
    let built = library.build(profile, &glue)?;
    let pool = Pool::start(&built, PoolSettings::isolated(library, plans.len()))?;
    let run = |(function, capture): (usize, &Capture<'_>)| {
        let job = RowRun {
            function,
            subject: Subject::bare(vec![0; capture.len]),
            settings: Settings::default(),
            script: Script::of_one_call(capture.name),
            is_confined: false,
        };
        let run = pool.run(&job).swap_remove(0);
        let mishap = (run.ending != Ending::Returned(()))
            .then(|| format!("{}\n{}", run.ending, run.output).trim_end().to_owned());
        Captured { image: run.last.image().into(), mishap }
    };
    Ok(captures.iter().enumerate().map(run).collect())
}

impl Capture<'_> {
    fn case(&self) -> Case {
        let text = format!(
            "char *const image = bundle_bytes - 4; const int32_t image_size = {}; (void)image; (void)image_size",
            self.len
        );
        let clauses =
            [Clause::SetUp(Code { text, ..self.code.clone() }), Clause::Call(self.code.clone())];
        Case::of(self.name.into(), Vec::new(), clauses)
    }
}
