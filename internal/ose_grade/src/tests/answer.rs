use super::*;
use crate::token::line;
use crate::{ProtocolError, TokenForm};

#[track_caller]
fn assert_parses(request: &Request, line: &str, expected: Answer) {
    let found = Answer::parse(line, request).unwrap();
    assert_eq!(format!("{found:?}"), format!("{expected:?}"), "{line}");
}

fn error(request: &Request, line: &str) -> Option<ProtocolError> {
    Answer::parse(line, request).err()
}

#[test]
fn any_request_may_be_refused_with_or_without_a_reason() {
    for request in [request(Job::Decode, CORE), request(Job::Decode, OPEN), frame(Framing::Size)] {
        assert_parses(&request, "reject", Answer::Rejected("".into()));
        assert_parses(&request, " reject \t too long\r\n", Answer::Rejected("too long".into()));
        assert_parses(&request, "unsupported\tno blobs", Answer::Unsupported("no blobs".into()));
        assert_parses(&request, "panic at 7", Answer::Crashed("it panicked: at 7".into()));
    }
}

#[test]
fn a_line_that_starts_with_another_word_is_no_answer() {
    for name in [CORE, MALFORMED, OPEN] {
        for line in ["", "OK", "okay", "rejected", "debug: ok"] {
            assert_eq!(
                error(&request(Job::Decode, name), line),
                Some(ProtocolError::Word),
                "{line}"
            );
        }
    }
}

#[test]
fn a_decoder_answers_with_tokens_even_for_a_malformed_packet() {
    for name in [CORE, MALFORMED, OPEN] {
        let answer = Answer::parse("ok  a:2F61\ti:1 ", &request(Job::Decode, name));
        assert!(matches!(answer, Ok(Answer::Read(tokens)) if line(&tokens) == "a:2f61 i:1"));
    }
    assert_parses(&request(Job::Decode, CORE), "ok", Answer::Read(Vec::new()));
}

#[test]
fn a_bad_token_is_numbered_from_one() {
    for name in [CORE, OPTIONAL, HARMLESS] {
        let error = |line| error(&request(Job::Decode, name), line);
        assert_eq!(error("ok /a"), Some(ProtocolError::Token(1, TokenForm::Known)));
        assert_eq!(error("ok a:2f61 T i:x"), Some(ProtocolError::Token(3, TokenForm::Number)));
    }
}

#[test]
fn what_a_library_makes_of_nonsense_need_not_be_tokens() {
    for name in [MALFORMED, OPEN] {
        assert_parses(&request(Job::Decode, name), "ok xa 1", Answer::Accepted("xa 1".into()));
    }
}

#[test]
fn an_encoder_and_a_framer_answer_with_one_run_of_hex() {
    for request in [request(Job::Encode, CORE), frame(Framing::Slip)] {
        assert_parses(&request, "ok 2F61", Answer::Wrote(b"/a".into()));
        assert_parses(&request, "ok", Answer::Wrote(Vec::new()));
        for line in ["ok 2f6", "ok 2f 61", "ok 0x2f"] {
            assert_eq!(error(&request, line), Some(ProtocolError::Hex), "{line}");
        }
    }
}

#[test]
fn a_matcher_answers_with_one_or_zero() {
    let request = matching(Class::Core, "/a", "/a", true);
    assert_parses(&request, "ok 1", Answer::Matched(true));
    assert_parses(&request, "ok 0", Answer::Matched(false));
    for line in ["ok", "ok 2", "ok true", "ok 1 1"] {
        assert_eq!(error(&request, line), Some(ProtocolError::Verdict), "{line}");
    }
}

#[test]
fn a_stream_s_reader_answers_with_a_word_for_each_packet() {
    let request = unframe(Framing::Size);
    assert_parses(&request, "ok 0102 03", Answer::Delivered(vec![vec![1, 2], vec![3]]));
    assert_parses(&request, "ok", Answer::Delivered(Vec::new()));
    assert_eq!(error(&request, "ok 01 0"), Some(ProtocolError::Hex));
}
