//! A fixture that the library itself writes.

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use ose_fixtures::{Ending, Transform};

use super::{Library, Unit, default_threads};
use crate::case::{Code, Plan};
use crate::project::{Declared, Project};

/// Has the library, in its first profile, write an image of `len` bytes, in isolation.
pub(crate) fn capture(
    project: &Project,
    declared: &Declared,
    name: &str,
    code: Code,
    len: usize,
) -> Result<Vec<u8>> {
    let library =
        Library::new(project, declared).with_context(|| format!("cannot capture {name}"))?;
    let build = library.builds().swap_remove(0);
    let names = format!(
        "char *const image = bundle_bytes - 4; const int32_t image_size = {len}; (void)image; (void)image_size"
    );
    let names = Code { text: names, ..code.clone() };
    let mut plan = Plan::of_call(name, &code);
    plan.set_up.push(&names);

    let plans = std::slice::from_ref(&plan);
    let unit = Unit {
        name: &format!("the capture of {name}"),
        layout: &build.layout(declared)?,
        files: &[],
        plans,
    };
    let loaded = library.load(&build, &unit, default_threads(), &ProgressBar::hidden())?;
    let outcome = Transform::bare(vec![0; len]).staged(|stage| loaded.call(0, &plan, stage));
    match outcome.ending() {
        Ending::Returned(_) => Ok(outcome.image().to_vec()),
        other => bail!(
            format!("cannot capture {name}: its C {other}\n{}", outcome.output())
                .trim_end()
                .to_owned()
        ),
    }
}
