use ose_ctosc::{Arg, Bundle, Message, Packet};

use crate::token::{Match, first_mismatch, line};
use crate::{Token, TokenForm, tokens};

fn token(word: &str) -> Token {
    Token::parse(word).unwrap()
}

fn parsed(words: &str) -> Vec<Token> {
    words.split_whitespace().map(token).collect()
}

/// Each row has the expected token, and the one that was found.
#[track_caller]
fn assert_all(verdict: Match, rows: &[(&str, &str)]) {
    for (expected, found) in rows {
        assert!(token(expected).compare(&token(found)) == verdict, "{found} for {expected}");
    }
}

/// The words of `words` whose token has the property.
fn those(words: &str, has: fn(&Token) -> bool) -> String {
    line(&Vec::from_iter(parsed(words).into_iter().filter(has)))
}

#[test]
fn each_type_is_written_as_the_protocol_says() {
    for (arg, words) in [
        (Arg::from(-7), "i:-7"),
        (i64::MIN.into(), "h:-9223372036854775808"),
        ('A'.into(), "c:65"),
        (1.5_f32.into(), "f:1.5"),
        (0.1_f32.into(), "f:0.10000000149011612"),
        (f32::NAN.into(), "f:nan"),
        ((-0.0_f64).into(), "d:-0.0"),
        (f64::NEG_INFINITY.into(), "d:-inf"),
        ("xyz".into(), "s:78797a"),
        ("".into(), "s:"),
        (Arg::symbol("x"), "S:78"),
        (Arg::blob([0, 0xff]), "b:00ff"),
        (Arg::time(1, 0xab), "t:00000001000000ab"),
        (Arg::rgba(1, 2, 3, 4), "r:01020304"),
        (Arg::midi(1, 0x90, 60, 127), "m:01903c7f"),
        (true.into(), "T"),
        (false.into(), "F"),
        (Arg::nil(), "N"),
        (Arg::impulse(), "I"),
        (Arg::array([1.into(), Arg::array([2])]), "[ i:1 [ i:2 ] ]"),
    ] {
        let found = tokens(&Message::new("/a").arg(arg).into());
        assert_eq!(line(&found), format!("a:2f61 {words}"));
        assert_eq!(found[1..], parsed(words));
    }
}

#[test]
fn a_bundle_encloses_its_elements_and_raw_bytes_have_no_tokens() {
    let message = Message::new("/a").arg(1).arg("x");
    let bundle = Bundle::immediate().element(message).element(Bundle::at(2, 3));
    assert_eq!(
        line(&tokens(&bundle.into())),
        "{:0000000000000001 a:2f61 i:1 s:78 {:0000000200000003 } }"
    );
    assert_eq!(tokens(&Packet::raw([0; 4])), []);
}

#[test]
fn a_token_prints_as_it_was_read_with_its_hex_in_lower_case() {
    let words = "? t:? {:? i:? s:? n:1e3 f:1.50 b: T }";
    assert_eq!(line(&parsed(words)), words);
    assert_eq!(token("S:4A").to_string(), "S:4a");
}

#[test]
fn a_word_that_is_no_token_is_told_which_form_it_needs() {
    for (words, form) in [
        ("x x:1 i i1 s { TT T: ]] ?? ?:1 é", TokenForm::Known),
        ("i: i:x h:0x10 f:1,5 n:?? c:A", TokenForm::Number),
        ("a:/a s:7 S:zz b:0x00", TokenForm::Hex(None)),
        ("t: t:00000001 {:000000000000000001 {:000000000000000g", TokenForm::Hex(Some(16))),
        ("r:010203 m:0102030405 r:0102030g m:0000000000000001", TokenForm::Hex(Some(8))),
    ] {
        for word in words.split(' ') {
            assert_eq!(Token::parse(word), Err(form), "{word}");
        }
    }
}

#[test]
fn tokens_know_whether_they_are_core_a_value_or_not_a_number() {
    let all = "{:0000000000000001 a:2f i:1 f:nan s: b:00 S:78 d:inf r:01020304 T [ ] }";
    assert_eq!(those(all, Token::is_core), "{:0000000000000001 a:2f i:1 f:nan s: b:00 }");
    assert_eq!(those(all, Token::is_value), "i:1 f:nan s: b:00 S:78 d:inf r:01020304");
    assert_eq!(those(all, Token::is_nan), "f:nan");
}

#[test]
fn only_text_and_blobs_have_a_length() {
    for (word, len) in [("a:2f6162", 3), ("s:", 0), ("S:78", 1), ("b:0001020304", 5)] {
        assert_eq!(token(word).len(), Some(len), "{word}");
    }
    for word in ["i:12", "r:01020304", "t:0000000000000001", "T", "s:?"] {
        assert_eq!(token(word).len(), None, "{word}");
    }
}

#[test]
fn the_same_value_under_another_tag_is_wrong() {
    assert_all(Match::Whole, &[("s:78", "s:78"), ("b:ab", "b:AB"), ("T", "T"), ("}", "}")]);
    assert_all(
        Match::Wrong,
        &[("i:1", "h:1"), ("f:1.0", "d:1.0"), ("s:78", "S:78"), ("T", "F"), ("]", "}")],
    );
}

#[test]
fn bytes_must_be_the_same_to_the_last_zero() {
    assert_all(
        Match::Wrong,
        &[("s:78", "s:79"), ("s:78", "s:7800"), ("b:00", "b:"), ("b:01", "b:0001")],
    );
}

#[test]
fn an_integer_may_have_a_point_but_must_be_exact() {
    let above_53_bits = "h:9007199254740993";
    assert_all(
        Match::Whole,
        &[
            ("i:-7", "i:-7.0"),
            ("i:1000", "i:1e3"),
            ("i:16777217", "i:16777217.0"),
            (above_53_bits, above_53_bits),
        ],
    );
    assert_all(
        Match::Wrong,
        &[
            ("i:1", "i:2"),
            ("i:1", "i:1.5"),
            ("i:0", "i:nan"),
            ("i:-1", "i:4294967295"),
            (above_53_bits, "h:9007199254740992"),
            (above_53_bits, "h:9007199254740992.0"),
            ("h:9223372036854775807", "h:inf"),
            ("h:9223372036854775807", "h:9223372036854775808.0"),
        ],
    );
}

#[test]
fn a_real_may_be_any_decimal_that_rounds_to_it_in_its_own_width() {
    let tenth = "f:0.10000000149011612";
    assert_all(
        Match::Whole,
        &[
            (tenth, "f:0.1"),
            (tenth, "f:1e-1"),
            ("d:2.0", "d:2"),
            ("d:0.1", "d:0.10000000000000001"),
        ],
    );
    assert_all(
        Match::Wrong,
        &[(tenth, "f:0.10000001"), ("d:0.1", "d:0.10000000149011612"), ("d:0.5", "d:0.25")],
    );
}

#[test]
fn the_sign_counts_for_zero_and_infinity_and_not_for_nan() {
    assert_all(Match::Whole, &[("f:-0.0", "f:-0"), ("d:inf", "d:inf"), ("d:nan", "d:-nan")]);
    assert_all(
        Match::Wrong,
        &[
            ("f:0.0", "f:-0.0"),
            ("d:-0.0", "d:0"),
            ("f:inf", "f:-inf"),
            ("f:nan", "f:1"),
            ("d:1.0", "d:nan"),
        ],
    );
}

#[test]
fn a_number_with_no_type_confirms_just_the_value() {
    assert_all(
        Match::Number,
        &[
            ("i:1", "n:1"),
            ("h:1", "n:1.0"),
            ("c:65", "n:65"),
            ("f:0.10000000149011612", "n:0.1"),
            ("d:0.1", "n:0.1"),
            ("t:0000000100000000", "n:4294967296"),
            ("r:ffffffff", "n:4294967295"),
            ("m:00000110", "n:272"),
        ],
    );
    assert_all(
        Match::Wrong,
        &[("i:1", "n:2"), ("r:00000010", "n:10"), ("s:01", "n:1"), ("b:01", "n:1"), ("T", "n:1")],
    );
}

#[test]
fn a_question_mark_stands_for_any_value_and_never_for_a_bracket() {
    let bundle = "{:0000000000000001";
    assert_all(Match::Unknown, &[("i:1", "?"), ("T", "?"), ("i:1", "i:?"), (bundle, "{:?")]);
    assert_all(Match::Wrong, &[(bundle, "?"), ("}", "?"), ("[", "?"), ("]", "?"), ("i:1", "t:?")]);
}

#[test]
fn the_first_mismatch_is_a_token_that_is_wrong_missing_or_extra() {
    for (found, index) in [
        ("a:2f61 i:1 i:2", None),
        ("a:2f61 ? n:2", None),
        ("a:2f62 i:1 i:3", Some(0)),
        ("a:2f61 i:1 i:3", Some(2)),
        ("a:2f61 i:2", Some(1)),
        ("a:2f61 i:1", Some(2)),
        ("a:2f61 i:1 i:2 i:3", Some(3)),
        ("", Some(0)),
    ] {
        assert_eq!(first_mismatch(&parsed("a:2f61 i:1 i:2"), &parsed(found)), index, "{found}");
    }
}
