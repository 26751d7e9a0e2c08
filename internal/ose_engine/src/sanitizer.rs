//! What a sanitizer prints.

/// Whether `line` is `a.c:3:9: runtime error: …`, or `ERROR: AddressSanitizer: …` and its kin. Go's panics have the
/// first words too, but with no place before them.
pub fn is_sanitizer_report(line: &str) -> bool {
    let is_a_place = |text: &str| {
        text.ends_with(|last: char| last.is_ascii_digit() || last == '>' || last == ')')
    };
    let names_one =
        |rest: &str| rest.split([':', ' ']).next().is_some_and(|name| name.ends_with("Sanitizer"));
    line.split_once(": runtime error: ").is_some_and(|(before, _)| is_a_place(before))
        || ["ERROR: ", "WARNING: ", "SUMMARY: "]
            .iter()
            .any(|word| line.split_once(word).is_some_and(|(_, rest)| names_one(rest)))
}
