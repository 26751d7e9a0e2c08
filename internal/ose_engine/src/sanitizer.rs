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

/// Where in `output` AddressSanitizer begins to speak.
#[cfg(unix)]
pub(crate) fn start_of_report(output: &str) -> Option<usize> {
    output.rfind(&"=".repeat(65))
}

/// What AddressSanitizer has found, by the report in `output`: `heap-use-after-free, in a read`.
pub(crate) fn finding_in(output: &str) -> Option<String> {
    let (_, report) = output.split_once("ERROR: AddressSanitizer: ")?;
    let words = report.lines().next()?.split([' ', ':']);
    let is_of_the_name = |word: &&str| word.starts_with(char::is_alphabetic) && *word != "on";
    let name = Vec::from_iter(words.take_while(is_of_the_name)).join(" ");
    Some(match report.lines().nth(1).and_then(|line| line.split_once(" of size ")) {
        Some((access, _)) => format!("{name}, in a {}", access.to_lowercase()),
        None => name,
    })
}

#[test]
fn a_finding_is_named_without_its_addresses() {
    let finding = |report: &str| finding_in(&format!("==7==ERROR: AddressSanitizer: {report}"));
    assert_eq!(
        finding("heap-buffer-overflow on address 0x60\nREAD of size 4 at 0x60").unwrap(),
        "heap-buffer-overflow, in a read"
    );
    assert_eq!(
        finding("attempting double-free on 0x60 in thread T0:").unwrap(),
        "attempting double-free"
    );
    assert_eq!(finding("negative-size-param: (size=-4)").unwrap(), "negative-size-param");
    assert_eq!(finding_in("a.c:1:2: runtime error: overflow"), None);
}
