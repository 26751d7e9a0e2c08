//! Address patterns. Each verdict is written beside its pattern, and no matcher is asked.

use crate::feature::Feature;
use crate::feature::Syntax::{self, *};
use crate::{Class, Request, Task};

/// A name, a pattern, the texts that it matches, and some that it does not.
struct Row(Syntax, &'static str, &'static str, &'static [&'static str], &'static [&'static str]);

/// Each stands within one part of an address. A text's number is in its name, so add only at the end.
#[rustfmt::skip]
const PIECES: &[Row] = &[
    Row(Plain, "letters", "abc", &["abc"], &["abd", "ab", "abcd", "bc", "aabc", "ABC"]),
    Row(Punctuation, "dot", "a.c", &["a.c"], &["abc"]),
    Row(Punctuation, "plus", "a+", &["a+"], &["aa"]),
    Row(Punctuation, "parentheses", "(a)", &["(a)"], &["a"]),
    Row(Punctuation, "bar", "a|b", &["a|b"], &["a"]),
    Row(Punctuation, "anchors", "^a$", &["^a$"], &["a"]),
    Row(Punctuation, "backslash", "a\\d", &["a\\d"], &["a1", "ad"]),
    Row(Punctuation, "minus", "a-c", &["a-c"], &["b"]),
    Row(Punctuation, "bang", "!a", &["!a"], &["b"]),
    Row(Question, "question", "?", &["a", "1", "-"], &["", "ab", "/"]),
    Row(Question, "questions", "a??", &["abc"], &["ab", "abcd"]),
    Row(Star, "star", "*", &["", "a", "abc", ".a-1"], &["a/b"]),
    Row(Star, "star-last", "a*", &["a", "abc"], &["ba", "a/b"]),
    Row(Star, "star-first", "*c", &["c", "abc", "cc"], &["cb", "a/c"]),
    Row(Star, "star-within", "a*c", &["ac", "abc", "abcc", "acac"], &["ab", "abcd", "a/c"]),
    Row(Star, "star-retry", "*ab", &["aab", "abab"], &["aba"]),
    Row(Star, "stars", "*a*b", &["ab", "baab", "abab"], &["ba", "aba"]),
    Row(Star, "stars-adjacent", "a**", &["a", "abc"], &["a/b"]),
    Row(List, "list", "[abc]", &["a", "b", "c"], &["d", "A", "", "ab"]),
    Row(List, "list-twice", "[ab][cd]", &["ad", "bc"], &["ab", "a"]),
    Row(List, "list-last-minus", "[a-]", &["a", "-"], &["b"]),
    Row(List, "list-late-bang", "[a!]", &["a", "!"], &["b"]),
    Row(List, "list-caret", "[^a]", &["^", "a"], &["b"]),
    Row(List, "list-dot", "[.]", &["."], &["a"]),
    Row(Range, "range", "[b-d]", &["b", "c", "d"], &["a", "e", "-", "C"]),
    Row(Range, "ranges", "[0-9a-f]", &["0", "9", "a", "f"], &["g", ":", "-"]),
    Row(Range, "range-and-list", "[a-cq]", &["b", "q"], &["d"]),
    Row(Range, "range-of-one", "[b-b]", &["b"], &["a", "c"]),
    Row(Negation, "not", "[!a]", &["b", "!"], &["a", "", "bb", "/"]),
    Row(Negation, "not-list", "[!ab]", &["c"], &["a", "b"]),
    Row(Negation, "not-range", "[!b-d]", &["a", "e", "-"], &["b", "c", "d"]),
    Row(Alternatives, "either", "{foo,bar}", &["foo", "bar"], &["fo", "foobar", "baz", "f", ""]),
    Row(Alternatives, "either-of-one", "{ab}", &["ab"], &["a"]),
    Row(Alternatives, "either-of-three", "{a,bb,ccc}", &["bb", "ccc"], &["cc"]),
    Row(Alternatives, "either-short-first", "{a,ab}", &["a", "ab"], &["b"]),
    Row(Alternatives, "either-long-first", "{ab,a}b", &["ab", "abb"], &["a"]),
    Row(Alternatives, "either-twice", "{a,b}{c,d}", &["ad", "bc"], &["ab"]),
    Row(Alternatives, "either-punctuation", "{a.c,d-f}", &["a.c", "d-f"], &["abc", "e"]),
    Row(Mixed, "star-question", "*?", &["a", "abc"], &[""]),
    Row(Mixed, "star-range", "*[0-9]", &["1", "a12"], &["1a"]),
    Row(Mixed, "star-either", "*{ab,c}", &["aab", "abc"], &["aba"]),
    Row(Mixed, "either-star", "{a,bc}*", &["a", "bcd"], &["b"]),
    Row(Mixed, "every-kind", "?[a-c]{d,ef}*[!g]", &["1adh", "1cefggh"], &["1adg", "1ddh"]),
];

/// What stands before a piece and after it. No piece has these letters, so they change no verdict.
const SURROUNDINGS: [(&str, &str, &str); 3] =
    [("", "/", ""), (".within", "/y", "z"), (".inner-part", "/x/", "/w")];

#[rustfmt::skip]
const WHOLE: &[Row] = &[
    Row(Plain, "parts", "/a/b", &["/a/b"], &["/a", "/b", "/a/b/c", "/c/a/b", "/ab"]),
    Row(Star, "star-parts", "/*/*", &["/a/b"], &["/a", "/a/b/c"]),
    Row(AnyDepth, "any-depth", "//c", &["/c", "/a/c", "/a/b/c", "/c/c"], &["/a/b", "/c/a", "/ac"]),
    Row(AnyDepth, "any-depth-within", "/a//c", &["/a/c", "/a/b/c", "/a/b/b/c"], &["/b/c", "/a/b"]),
    Row(AnyDepth, "any-depth-then-star", "//b/c*", &["/a/b/b/cd"], &["/a/b/d"]),
];

/// A name, a pattern and an address.
#[rustfmt::skip]
const UNSETTLED: &[(&str, &str, &str)] = &[
    ("reversed-range", "/[c-a]", "/b"), ("chained-range", "/[a-c-e]", "/d"), ("leading-minus", "/[-a]", "/-"),
    ("empty-list", "/a[]", "/a"), ("empty-negation", "/[!]", "/a"), ("empty-braces", "/a{}", "/a"),
    ("empty-alternative", "/a{,b}", "/a"), ("wildcard-in-braces", "/{a*,b?}", "/ab"), ("list-in-braces", "/{[ab],c}", "/a"),
    ("nested-braces", "/{a,{b,c}}", "/c"), ("slash-in-braces", "/{a/b,c}", "/a/b"), ("unclosed-list", "/[ab", "/a"),
    ("unclosed-range", "/[a-", "/a"), ("unclosed-negation", "/[!", "/a"), ("unclosed-braces", "/{a,b", "/b"),
    ("unopened-list", "/a]", "/a"), ("unopened-braces", "/a}", "/a"), ("trailing-slash", "/a/", "/a"),
    ("three-slashes", "///a", "/b/a"), ("question-not-ascii", "/?", "/é"),
];

pub(super) fn requests() -> Vec<Request> {
    let pieces = PIECES
        .iter()
        .flat_map(|row| SURROUNDINGS.iter().flat_map(move |around| row.requests(around)));
    let mut all: Vec<_> =
        pieces.chain(WHOLE.iter().flat_map(|row| row.requests(&("", "", "")))).collect();
    // A matcher that tries each way in turn takes years over these.
    for (name, pattern, len) in
        [("alternatives", "{a,a}".repeat(32), 32), ("stars", "*a".repeat(14), 60)]
    {
        let (pattern, address) = (format!("/{pattern}b"), format!("/{}", "a".repeat(len)));
        all.push(request(
            Backtracking,
            &format!("many-{name}.yes"),
            &pattern,
            &format!("{address}b"),
            true,
        ));
        all.push(request(
            Backtracking,
            &format!("many-{name}.no"),
            &pattern,
            &format!("{address}c"),
            false,
        ));
    }
    all.extend(
        UNSETTLED
            .iter()
            .map(|(name, pattern, address)| request(Unsettled, name, pattern, address, false)),
    );
    all
}

impl Row {
    fn requests(&self, (place, before, after): &(&str, &str, &str)) -> Vec<Request> {
        let (Self(syntax, name, piece, matched, unmatched), mut all) = (self, Vec::new());
        for (word, texts) in [("yes", matched), ("no", unmatched)] {
            for (number, text) in (1..).zip(*texts) {
                let address = format!("{before}{text}{after}");
                // An address has no empty part.
                if !address.contains("//") && !address.ends_with('/') {
                    all.push(request(
                        *syntax,
                        &format!("{name}.{word}-{number}{place}"),
                        &format!("{before}{piece}{after}"),
                        &address,
                        word == "yes",
                    ));
                }
            }
        }
        all
    }
}

fn request(syntax: Syntax, name: &str, pattern: &str, address: &str, matches: bool) -> Request {
    let (class, verb) = match syntax {
        Unsettled => (Class::Open, "may or may not match"),
        _ => (
            if syntax == AnyDepth { Class::Optional } else { Class::Core },
            if matches { "matches" } else { "does not match" },
        ),
    };
    let task = Task::Match { pattern: pattern.into(), address: address.into(), matches };
    Request::new(
        Feature::Pattern(syntax),
        class,
        format!("pattern-{name}"),
        format!("{pattern} {verb} {address}"),
        task,
    )
}
