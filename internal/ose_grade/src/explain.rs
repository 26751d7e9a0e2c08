//! One trial in words: what was asked, and what was wrong with the answer.

use std::fmt::{self, Display, Formatter};

use ose_validate::words::Printable;

use crate::feature::Feature;
use crate::judge::expected_tokens;
use crate::limits::MAX_SHOWN_WORDS_LEN;
use crate::request::{framed, hex_words};
use crate::token::{Token, first_mismatch, line};
use crate::{Answer, Class, Failing, Job, Request, Task, Trial};

/// A library's words, cut to a length and made safe to print.
pub(crate) fn shown(text: &str) -> String {
    let start: String = text.trim_end().chars().take(MAX_SHOWN_WORDS_LEN).collect();
    let more = if start.len() < text.trim_end().len() { "..." } else { "" };
    format!("{}{more}", Printable(&start))
}

impl Request {
    /// What the library is given, as a person would write it.
    pub fn notation(&self) -> String {
        match &self.task {
            Task::Decode(vector) | Task::Encode(vector) => vector.packet().to_string(),
            Task::Match { pattern, address, .. } => format!("{pattern} against {address}"),
            Task::Frame { .. } | Task::Unframe { .. } => self.to_string(),
        }
    }

    /// The same on labelled lines of a limited length.
    pub fn given(&self) -> String {
        let Some(vector) = self.vector() else {
            return format!(
                "{:10}{}\n",
                if self.job() == Job::Match { "pattern" } else { "request" },
                shown(&self.notation())
            );
        };
        let words = hex_words(&Vec::from_iter(vector.bytes().chunks(4).map(Vec::from)));
        format!(
            "notation  {}\nhex       {}\n",
            shown(&self.notation()),
            if words.is_empty() { "(no bytes)".into() } else { shown(&words) }
        )
    }
}

fn side_by_side(f: &mut Formatter<'_>, expected: &str, found: &str) -> fmt::Result {
    let [expected, found] =
        [expected, found].map(|text| if text.is_empty() { "nothing".into() } else { shown(text) });
    writeln!(f, "expected  {expected}\nfound     {found}")
}

fn misread(f: &mut Formatter<'_>, expected: &[Token], found: &[Token]) -> fmt::Result {
    // Of a long packet, what leads up to the difference is enough.
    let skipped = first_mismatch(expected, found).unwrap_or(0).saturating_sub(6);
    let from_there = |tokens: &[Token]| {
        format!("{}{}", if skipped > 0 { "... " } else { "" }, line(&tokens[skipped..]))
    };
    side_by_side(f, &from_there(expected), &from_there(found))
}

impl Display for Trial {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut answered =
            |word, rest: &str| writeln!(f, "it answered: {}", shown(&format!("{word} {rest}")));
        let verdict = |matches: &bool| if *matches { "a match" } else { "no match" };
        match (&self.answer, &self.request.task) {
            (Answer::NotAsked | Answer::NotReached, _) => writeln!(f, "it was not asked"),
            (Answer::Crashed(how) | Answer::Hung(how), _) => writeln!(f, "{}", shown(how)),
            (Answer::Rejected(why), _) => answered("reject", why),
            (Answer::Unsupported(why), _) => answered("unsupported", why),
            (Answer::Accepted(words), _) => answered("ok", words),
            (Answer::Wrote(bytes), Task::Encode(vector)) => {
                ose_validate::diff(vector.bytes(), bytes)
                    .map_or(Ok(()), |difference| difference.fmt(f))
            }
            (Answer::Wrote(bytes), Task::Frame { framing, packet }) => {
                side_by_side(f, &hex::encode(framed(*framing, packet)), &hex::encode(bytes))
            }
            (Answer::Read(found), Task::Decode(vector))
                if self.status.failing() == Some(Failing::WrongValue) =>
            {
                misread(f, &expected_tokens(vector), found)
            }
            (Answer::Read(found), _) => answered("ok", &line(found)),
            (Answer::Matched(found), Task::Match { matches, .. }) => {
                side_by_side(f, verdict(matches), verdict(found))
            }
            (Answer::Delivered(found), Task::Unframe { packets, .. }) => {
                side_by_side(f, &hex_words(packets), &hex_words(found))
            }
            (other, _) => {
                writeln!(f, "it answered another job's request: {}", shown(&format!("{other:?}")))
            }
        }?;
        self.help().map_or(Ok(()), |help| writeln!(f, "help: {help}"))
    }
}

impl Trial {
    fn help(&self) -> Option<&'static str> {
        Some(match (self.status.failing()?, self.request.class, self.request.feature) {
            (Failing::Refused, Class::Optional, _) => {
                "it takes other values of this type, so it must take this one"
            }
            (Failing::DropsElement, ..) => {
                "refuse the whole packet, since a bundle's messages take effect together"
            }
            (Failing::WrongBytes, _, Feature::Utf8) => {
                "write text as UTF-8 and pad it by its bytes, not its characters; or decline it"
            }
            (Failing::Crash | Failing::WrongValue | Failing::WrongBytes, _, Feature::Large) => {
                "a library may refuse a large packet, but must not cut it short or overrun a buffer"
            }
            (Failing::WrongBytes, _, Feature::Slip(_)) => {
                "OSC 1.1 asks for an END at both ends of a frame, and none between them"
            }
            (Failing::Refused, _, Feature::Slip(_) | Feature::Size(_)) => {
                "if the library can only write this framing, or only read it, answer `unsupported`"
            }
            _ => return None,
        })
    }
}
