//! Which drafts a revision can build and load.

use anyhow::Result;
use ose_cases::build::Glue;
use ose_cases::{Case, CaseFile, Code, Library, Profile};

/// The compiler knows each draft's C by this name and its index.
const LABEL: &str = "ose-verify-draft-";

/// For each of the `wanted` among `cases` that does not compile, its index and the first error.
pub(crate) fn misfits(
    library: &Library<'_>,
    profile: &Profile,
    cases: &[Case],
    mut wanted: Vec<usize>,
) -> Result<Vec<(usize, String)>> {
    let with_label = |(index, case): (usize, &Case)| {
        case.with_code(|code| Code { file: format!("{LABEL}{index}").into(), ..code.clone() })
    };
    let labelled = CaseFile::of(cases.iter().enumerate().map(with_label).collect());
    let plans =
        Vec::from_iter(labelled.cases.iter().map(|case| labelled.plan(case, &profile.name, None)));
    let mut misfits = Vec::new();
    // One error may hide the next, and a compiler gives up after some.
    while !wanted.is_empty() {
        let glue = Glue {
            plans: wanted.iter().map(|&index| Some(&plans[index])).collect(),
            has_images: profile.layout.is_some(),
            ..Glue::plain("the drafts", "drafts", &library.settings.headers, &[])
        };
        let mut blamed = blamed_in(&library.errors_in(profile, &glue)?);
        if blamed.is_empty() {
            break;
        }
        blamed.retain(|(index, _)| wanted.extract_if(.., |it| it == index).count() > 0);
        misfits.extend(blamed);
    }
    Ok(misfits)
}

/// An error in a header or a template counts against the draft that the compiler names beside it.
fn blamed_in(said: &str) -> Vec<(usize, String)> {
    let mut blamed = Vec::new();
    let mut last_error = "";
    for line in said.lines() {
        let error = line.split_once("error: ").map(|(_, error)| error);
        last_error = error.unwrap_or(last_error);
        let index = line.strip_prefix(LABEL).and_then(|rest| rest.split(':').next()?.parse().ok());
        if error.is_some() || line.contains("required from") || line.contains("in instantiation") {
            blamed.extend(index.map(|index| (index, last_error.into())));
        }
    }
    blamed
}

#[test]
fn only_an_error_counts_against_a_draft() {
    let said = "ose-verify-draft-1:3:5: warning: unused\nose-verify-draft-2:1:1: error: no f\n\
                a.h:1:1: error: bad T\nose-verify-draft-30:9:1: note: in instantiation of f<int>\n";
    assert_eq!(blamed_in(said), [(2, "no f".into()), (30, "bad T".into())]);
}
