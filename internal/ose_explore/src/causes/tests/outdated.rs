use ose_cases::{CaseFailure, CaseStatus};
use ose_engine::Harm;

use crate::causes::outdated::{KnownRun, Outdated, Update};
use crate::fakes::*;

/// How a known case has fared: as it says, or else with this harm or with none.
#[derive(Clone, Copy)]
enum Fared {
    AsKnown,
    Passed,
    With(Harm),
}

/// The sentences, and what saving a baseline would do.
fn outdated(
    reason: &str,
    is_of_a_function: bool,
    fared: [Fared; 2],
) -> Option<(Vec<String>, String)> {
    let file =
        case_file(&format!("case \"k\" {{ known failure \"{reason}\" as crash call \"f()\" }}"));
    let run = |(profile, fared)| KnownRun {
        profile,
        marker: file.plan(&file.cases[0], "debug", None).known_failure.unwrap().clone(),
        status: match fared {
            Fared::AsKnown => CaseStatus::Known(String::new(), Vec::new()),
            Fared::Passed => CaseStatus::Failed(CaseFailure::mended("it passes")),
            Fared::With(harm) => CaseStatus::Failed(failure(harm, 0).into()),
        },
    };
    let runs = Vec::from_iter(fared.into_iter().enumerate().map(run));
    let Outdated { sentences, update, .. } =
        Outdated::of(&file, &file.cases[0], is_of_a_function, &runs, &PROFILES)?;
    let update = match update {
        Update::Replace(case) => Vec::from_iter(
            case.to_string().lines().filter(|it| it.contains("known")).map(str::trim),
        )
        .join("; "),
        other => format!("{other:?}"),
    };
    Some((sentences, update))
}

fn update(is_of_a_function: bool, fared: [Fared; 2]) -> String {
    outdated("a fault in f", is_of_a_function, fared).unwrap().1
}

#[test]
fn a_case_that_fails_as_it_says_is_up_to_date() {
    assert_eq!(outdated("a fault in f", true, [Fared::AsKnown; 2]), None);
}

#[test]
fn a_mended_case_is_removed_unless_a_person_wrote_it() {
    assert_eq!(update(true, [Fared::Passed; 2]), "Remove");
    let (sentences, update) = outdated("why", true, [Fared::AsKnown, Fared::Passed]).unwrap();
    assert_eq!(
        (sentences, update),
        (vec!["a.osetest:1 (release) excuses nothing: it passes".into()], "Leave".into())
    );
}

#[test]
fn a_case_that_still_fails_somewhere_says_how() {
    assert_eq!(
        update(true, [Fared::Passed, Fared::AsKnown]),
        "in release known failure \"a fault in f\" as crash"
    );
    assert_eq!(
        update(true, [Fared::With(Harm::Hangs); 2]),
        "known failure \"a fault in f\" as hang"
    );
}

#[test]
fn an_abort_in_the_contract_mends_a_function_but_not_a_case() {
    let aborts = Fared::With(Harm::Aborts);
    assert_eq!(update(true, [aborts, Fared::AsKnown]), "Remove");
    assert!(update(false, [aborts, Fared::AsKnown]).contains("as abort"));
    assert!(update(true, [Fared::AsKnown, aborts]).contains("as abort"));
    let (sentences, _) = outdated("why", true, [aborts, Fared::AsKnown]).unwrap();
    assert!(sentences[0].ends_with("write `in debug expect abort`"));
}
