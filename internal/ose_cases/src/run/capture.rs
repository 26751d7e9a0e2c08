//! A fixture that the library itself writes.

use anyhow::{Result, bail};
use ose_engine::isolation::Settings;
use ose_engine::{Ending, Subject};

use crate::build::{Glue, Library, Profile};
use crate::syntax::{Case, CaseFile, Clause, Code};
use crate::worker::{Pool, PoolSettings, RowRun, Script};

/// Has `code` write an image over `len` zeros, in isolation.
///
/// # Errors
///
/// The C does not compile or load, or does not get to its end.
pub fn capture(
    library: &Library<'_>,
    profile: &Profile,
    name: &str,
    code: Code,
    len: usize,
) -> Result<Vec<u8>> {
    let names = format!(
        "char *const image = bundle_bytes - 4; const int32_t image_size = {len}; (void)image; (void)image_size"
    );
    let names = Code { text: names, ..code.clone() };
    let file = CaseFile::of(vec![Case::of(
        name.into(),
        Vec::new(),
        [Clause::SetUp(names), Clause::Call(code)],
    )]);
    let plan = file.plan(&file.cases[0], &profile.name, None);

    let subject = format!("the capture of {name}");
    let built = library.build(
        profile,
        &Glue::plain(&subject, "capture", &library.settings.headers, std::slice::from_ref(&plan)),
    )?;
    let pool = Pool::start(&built, PoolSettings::isolated(library, 1))?;
    let job = RowRun {
        function: 0,
        subject: Subject::bare(vec![0; len]),
        settings: Settings::default(),
        script: Script::of_one_call(name),
        is_confined: false,
    };
    match pool.run(&job).swap_remove(0) {
        run if run.ending == Ending::Returned(()) => Ok(run.last.image().into()),
        run => bail!(
            format!("cannot capture {name}: its C {}\n{}", run.ending, run.output)
                .trim_end()
                .to_owned()
        ),
    }
}
