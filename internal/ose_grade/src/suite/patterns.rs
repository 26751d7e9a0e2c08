//! Address patterns. Each verdict is written beside its pattern, and no matcher is asked.

use crate::feature::Feature;
use crate::feature::Syntax::{self, *};
use crate::{Class, Request, Task};

/// A name, a pattern, the texts that it matches, and some that it does not.
struct Example(
    Syntax,
    &'static str,
    &'static str,
    &'static [&'static str],
    &'static [&'static str],
);

/// Each stands within one part of an address. A text's number is in its name, so add only at the end.
#[rustfmt::skip]
const PIECES: &[Example] = &[
    Example(Plain, "letters", "abc", &["abc"], &["abd", "ab", "abcd", "bc", "aabc", "ABC"]),
    Example(Punctuation, "dot", "a.c", &["a.c"], &["abc"]),
    Example(Punctuation, "plus", "a+", &["a+"], &["aa"]),
    Example(Punctuation, "parentheses", "(a)", &["(a)"], &["a"]),
    Example(Punctuation, "bar", "a|b", &["a|b"], &["a"]),
    Example(Punctuation, "anchors", "^a$", &["^a$"], &["a"]),
    Example(Punctuation, "backslash", "a\\d", &["a\\d"], &["a1", "ad"]),
    Example(Punctuation, "minus", "a-c", &["a-c"], &["b"]),
    Example(Punctuation, "bang", "!a", &["!a"], &["b"]),
    Example(Question, "question", "?", &["a", "1", "-"], &["", "ab", "/"]),
    Example(Question, "questions", "a??", &["abc"], &["ab", "abcd"]),
    Example(Star, "star", "*", &["", "a", "abc", ".a-1"], &["a/b"]),
    Example(Star, "star-last", "a*", &["a", "abc"], &["ba", "a/b"]),
    Example(Star, "star-first", "*c", &["c", "abc", "cc"], &["cb", "a/c"]),
    Example(Star, "star-within", "a*c", &["ac", "abc", "abcc", "acac"], &["ab", "abcd", "a/c"]),
    Example(Star, "star-retry", "*ab", &["aab", "abab"], &["aba"]),
    Example(Star, "stars", "*a*b", &["ab", "baab", "abab"], &["ba", "aba"]),
    Example(Star, "stars-adjacent", "a**", &["a", "abc"], &["a/b"]),
    Example(List, "list", "[abc]", &["a", "b", "c"], &["d", "A", "", "ab"]),
    Example(List, "list-twice", "[ab][cd]", &["ad", "bc"], &["ab", "a"]),
    Example(List, "list-last-minus", "[a-]", &["a", "-"], &["b"]),
    Example(List, "list-late-bang", "[a!]", &["a", "!"], &["b"]),
    Example(List, "list-caret", "[^a]", &["^", "a"], &["b"]),
    Example(List, "list-dot", "[.]", &["."], &["a"]),
    Example(Range, "range", "[b-d]", &["b", "c", "d"], &["a", "e", "-", "C"]),
    Example(Range, "ranges", "[0-9a-f]", &["0", "9", "a", "f"], &["g", ":", "-"]),
    Example(Range, "range-and-list", "[a-cq]", &["b", "q"], &["d"]),
    Example(Range, "range-of-one", "[b-b]", &["b"], &["a", "c"]),
    Example(Negation, "not", "[!a]", &["b", "!"], &["a", "", "bb", "/"]),
    Example(Negation, "not-list", "[!ab]", &["c"], &["a", "b"]),
    Example(Negation, "not-range", "[!b-d]", &["a", "e", "-"], &["b", "c", "d"]),
    Example(Alternatives, "either", "{foo,bar}", &["foo", "bar"], &["fo", "foobar", "baz", "f", ""]),
    Example(Alternatives, "either-of-one", "{ab}", &["ab"], &["a"]),
    Example(Alternatives, "either-of-three", "{a,bb,ccc}", &["bb", "ccc"], &["cc"]),
    Example(Alternatives, "either-short-first", "{a,ab}", &["a", "ab"], &["b"]),
    Example(Alternatives, "either-long-first", "{ab,a}b", &["ab", "abb"], &["a"]),
    Example(Alternatives, "either-twice", "{a,b}{c,d}", &["ad", "bc"], &["ab"]),
    Example(Alternatives, "either-punctuation", "{a.c,d-f}", &["a.c", "d-f"], &["abc", "e"]),
    Example(Mixed, "star-question", "*?", &["a", "abc"], &[""]),
    Example(Mixed, "star-range", "*[0-9]", &["1", "a12"], &["1a"]),
    Example(Mixed, "star-either", "*{ab,c}", &["aab", "abc"], &["aba"]),
    Example(Mixed, "either-star", "{a,bc}*", &["a", "bcd"], &["b"]),
    Example(Mixed, "every-kind", "?[a-c]{d,ef}*[!g]", &["1adh", "1cefggh"], &["1adg", "1ddh"]),
];

/// What stands before a piece and after it. No piece has these letters, so they change no verdict.
const SURROUNDINGS: [(&str, &str, &str); 3] =
    [("", "/", ""), (".within", "/y", "z"), (".inner-part", "/x/", "/w")];

#[rustfmt::skip]
const WHOLE: &[Example] = &[
    Example(Plain, "parts", "/a/b", &["/a/b"], &["/a", "/b", "/a/b/c", "/c/a/b", "/ab"]),
    Example(Star, "star-parts", "/*/*", &["/a/b"], &["/a", "/a/b/c"]),
    Example(AnyDepth, "any-depth", "//c", &["/c", "/a/c", "/a/b/c", "/c/c"], &["/a/b", "/c/a", "/ac"]),
    Example(AnyDepth, "any-depth-within", "/a//c", &["/a/c", "/a/b/c", "/a/b/b/c"], &["/b/c", "/a/b"]),
    Example(AnyDepth, "any-depth-then-star", "//b/c*", &["/a/b/b/cd"], &["/a/b/d"]),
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

impl Example {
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
