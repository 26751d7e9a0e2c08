//! What a mistake in the notation is told: by rustc for the macro, and by the parser for text.

#[test]
fn in_the_macro() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

/// Each line of `mistakes.txt` that is not indented is notation, and its error follows.
#[test]
fn in_text() {
    let snapshot = snapbox::file!["mistakes.txt"];
    let mut actual = String::new();
    for notation in include_str!("mistakes.txt").lines().filter(|line| !line.starts_with(' ')) {
        let error = ose_ctosc::encode(&notation.replace('¶', "\n")).expect_err(notation);
        actual += &format!("{notation}\n    {error}\n");
    }
    snapbox::assert_data_eq!(actual, snapbox::IntoData::raw(snapshot));
}
