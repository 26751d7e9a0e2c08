use super::super::survey::Survey;
use super::*;
use crate::walk::{Flaw, Span};

/// The message lies at 20, as a bundle's first element does.
fn survey(bytes: &[u8]) -> Survey<'_> {
    Survey::of(Span { bytes, offset: 20 }, Dialect::Osc)
}

fn suspects(message: &[u8]) -> Vec<String> {
    let survey = survey(message);
    survey.padded.iter().map(|&field| survey.name(field)).collect()
}

#[test]
fn the_fields_with_padding_are_named_from_the_latest_back() {
    assert_eq!(
        suspects(b"/a\0\0,sibS\0\0\0x\0\0\0\0\0\0\x01\0\0\0\x02yy\0\0z\0\0\0"),
        [
            r#"the string "z" in "/a""#,
            r#"the blob of 2 bytes in "/a""#,
            r#"the string "x" in "/a""#,
            r#"the type tag string ",sibS" of "/a""#,
            r#"the address "/a""#,
        ]
    );
}

#[test]
fn only_the_last_six_fields_are_suspects() {
    let survey = survey(b"/a\0\0,sssssss\0\0\0\0one\0two\0abc\0def\0ghi\0jkl\0end\0");
    let texts = Vec::from_iter(survey.padded.iter().map(|field| escaped(field.span.bytes)));
    assert_eq!(texts, ["end", "jkl", "ghi", "def", "abc", "two"]);
}

#[test]
fn the_survey_stops_at_the_first_error_and_passes_over_warnings() {
    let message = b"/a b\0\0\0\0,ssi\0\0\0\0x\0\0!y\0\0\0";
    let fault = survey(message).fault.map(|fault| (fault.problem, fault.span.offset));
    assert_eq!(fault, Some((Flaw::Padding { missing: 0 }, 20 + 18)));
    assert_eq!(suspects(message).len(), 3);
}

#[test]
fn an_argument_is_whole_only_with_all_its_bytes_and_clean_padding() {
    for (message, whole_tags, whole_len) in [
        (&b"/a\0\0,i"[..], 0, 4),
        (b"/a\0\0,i\0\0\0\0", 0, 8),
        (b"/a\0\0,iTi\0\0\0\0\0\0\0\x01\0", 2, 16),
        (b"/a\0\0,si\0x\0\0\0", 1, 12),
        (b"/a\0\0,si\0x\0\0", 0, 8),
        (b"/a\0\0,si\0x\0\0!\0\0\0\x01", 0, 8),
        (b"/a\0\0,bsi\0\0\0\0\0\0\0\x01x\0\0\0y\0\0\0", 2, 24),
        (b"/a\0\0,b\0\0\0\0\0\x08abcd", 0, 8),
    ] {
        let survey = survey(message);
        let whole = (survey.whole_tags, survey.whole_end - 20);
        assert_eq!(whole, (whole_tags, whole_len), "{}", escaped(message));
    }
}

#[test]
fn spans_are_found_by_their_offset_in_the_whole_packet() {
    let survey = survey(b"/abc\0\0\0\0,i\0!\0\0\0\x01");
    assert_eq!(survey.from(20 + 12).bytes, b"\0\0\0\x01");
    assert_eq!(survey.with_padding(survey.address).bytes, b"/abc\0\0\0\0");
    assert_eq!(survey.with_padding(survey.tags).bytes, b",i\0!");
}
