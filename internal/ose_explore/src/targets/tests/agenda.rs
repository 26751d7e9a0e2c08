use crate::fakes::*;
use crate::targets::dictionary::dictionary;

const CASES: &str = r#"
    given bundle { "/shared"() }
    case "plain" { given bundle { "/a"("word") } call "f(bundle)" }
    case "generated" { any n: int call "f(n)" }
    case "known" { known failure "why" given bundle { "/saved"() } call "f(bundle)" }
"#;

#[test]
fn each_function_is_a_case_after_those_of_the_user() {
    let agenda = agenda_of(CASES);
    assert!(agenda.names().eq(["plain", "generated", "known", "f", "g"]));
    assert_eq!(agenda.users_cases().count(), 3);
    assert!(agenda.targets().eq([3, 4, 1]));
    let in_profile = |profile| Vec::from_iter((0..5).filter(|&index| agenda.has(profile, index)));
    assert_eq!([in_profile(0), in_profile(1)], [vec![1, 3, 4], vec![1, 3]]);
}

#[test]
fn the_dictionary_favours_addresses_and_leaves_out_the_baseline() {
    let mut agenda = agenda_of(CASES);
    agenda.words = vec!["named".into(), "a\0b".into()];
    let words = dictionary(["found".into()].into(), &agenda, None);
    let turns = |word: &str| words.iter().filter(|each| *each == word).count();
    assert_eq!(
        ["/a", "/shared", "word", "found", "named", "/saved", "a\0b"].map(turns),
        [4, 4, 1, 1, 2, 0, 0]
    );
}
