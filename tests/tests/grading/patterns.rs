//! The verdict of each pattern, held against a plain matcher.

use std::collections::BTreeSet;
use std::time::Duration;

use ose_fixtures::{Grade, grade_matcher};

use super::titles;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    NoAnyDepth,
    StarCrossesSlash,
    OpenRanges,
    FirstAlternative,
    DotIsWild,
    Hang,
}

fn is_listed(list: &[u8], byte: u8, fault: Fault) -> bool {
    match list {
        [] => false,
        [low, b'-', high, rest @ ..] => {
            ((*low..=*high).contains(&byte) && !(fault == Fault::OpenRanges && byte == *high))
                || is_listed(rest, byte, fault)
        }
        [first, rest @ ..] => *first == byte || is_listed(rest, byte, fault),
    }
}

/// It keeps every offset that the pattern so far can have reached.
fn matches(mut pattern: &str, address: &str, fault: Fault) -> Option<bool> {
    let (bytes, mut reached) = (address.as_bytes(), BTreeSet::from([0]));
    while let Some(&first) = pattern.as_bytes().first() {
        let len = match first {
            b'[' => pattern.find(']')? + 1,
            b'{' => pattern.find('}')? + 1,
            _ if pattern.starts_with("//") && fault != Fault::NoAnyDepth => 2,
            _ => 1,
        };
        let (piece, rest) = pattern.split_at(len);
        let takes = |text: &[u8]| match (piece.as_bytes(), text) {
            (b"//", _) => text.starts_with(b"/") && text.ends_with(b"/"),
            (b"*", _) => !text.contains(&b'/') || fault == Fault::StarCrossesSlash,
            (b"?", [byte]) => *byte != b'/',
            (b".", [_]) if fault == Fault::DotIsWild => true,
            ([b'[', b'!', list @ .., b']'], [byte]) => {
                *byte != b'/' && !is_listed(list, *byte, Fault::None)
            }
            ([b'[', list @ .., b']'], [byte]) => is_listed(list, *byte, fault),
            ([b'{', list @ .., b'}'], _) => {
                list.split(|&byte| byte == b',').any(|each| each == text)
            }
            (literal, _) => literal == text,
        };
        let most = if first == b'{' && fault == Fault::FirstAlternative { 1 } else { usize::MAX };
        reached = reached
            .iter()
            .flat_map(|&start| {
                (start..=bytes.len()).filter(move |&end| takes(&bytes[start..end])).take(most)
            })
            .collect();
        pattern = rest;
    }
    Some(reached.contains(&bytes.len()))
}

fn grade(fault: Fault) -> Grade {
    grade_matcher(move |pattern, address| {
        if fault == Fault::Hang && pattern.starts_with("/*a*a") && address.ends_with('c') {
            std::thread::sleep(Duration::MAX);
        }
        matches(pattern, address, fault).ok_or("a bracket is not closed")
    })
}

#[test]
fn a_plain_matcher_agrees_with_every_verdict() {
    let right = grade(Fault::None).strict();
    assert!(right.is_ok() && !right.to_string().contains("declined"), "{right}");
    let older = grade(Fault::NoAnyDepth);
    assert!(older.is_ok() && older.to_string().contains("8 declined"), "{older}");
}

#[test]
fn each_fault_is_named() {
    for (fault, title) in [
        (Fault::StarCrossesSlash, "the matcher misreads patterns with *"),
        (Fault::OpenRanges, "the matcher misreads patterns with [a-c]"),
        (Fault::FirstAlternative, "the matcher misreads patterns with {a,b}"),
        (Fault::DotIsWild, "the matcher misreads punctuation in patterns"),
        (Fault::Hang, "the matcher hangs on patterns with many ways to try"),
    ] {
        assert_eq!(titles(&grade(fault)), [title]);
    }
}
