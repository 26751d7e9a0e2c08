//! A part of a result, as it was and as it is, without what the two have in common.

use ose_engine::screening::PartContent;
use ose_explore::PartDifference;
use ose_validate::show;

pub(super) const ABSENT: &str = "none";

/// Two texts up to this length are shown whole.
const SHORT: usize = 60;
/// How much is kept on each side of what differs in a longer one, and the most that is shown.
const CONTEXT: usize = 16;
const LONGEST: usize = 240;

#[derive(PartialEq)]
pub(super) struct ShownPart {
    pub name: String,
    pub was: String,
    pub now: String,
}

impl ShownPart {
    pub fn of(PartDifference { name, was, now }: &PartDifference) -> Self {
        let start = match (was, now) {
            (Some(PartContent::Bytes(was)), Some(PartContent::Bytes(now)))
                if !is_a_bundle(was) || !is_a_bundle(now) =>
            {
                common_len(was.iter(), now.iter()) / CONTEXT * CONTEXT
            }
            _ => 0,
        };
        let [was, now] =
            [was, now].map(|it| it.as_ref().map_or(ABSENT.into(), |it| in_words(it, start)));
        let name = if start > 0 { format!("{name} from byte {start}") } else { name.clone() };
        Self { name, was: differing_stretch(&was, &now), now: differing_stretch(&now, &was) }
    }

    pub fn is_short(&self) -> bool {
        self.was.len() + self.now.len() <= SHORT
    }
}

fn is_a_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(b"#bundle\0")
}

fn common_len<T: PartialEq>(one: impl Iterator<Item = T>, other: impl Iterator<Item = T>) -> usize {
    one.zip(other).take_while(|(one, other)| one == other).count()
}

/// On one line. Bytes are shown from `start`.
fn in_words(content: &PartContent, start: usize) -> String {
    match content {
        PartContent::Bytes(bytes) if start == 0 && is_a_bundle(bytes) => {
            let notation = show(bytes).to_string();
            Vec::from_iter(notation.lines().map(str::trim)).join(" ").replace(", }", " }")
        }
        PartContent::Bytes(bytes) => {
            // Most of a buffer is often as it was given.
            let bytes = &bytes[start..];
            let same = bytes.iter().rev().take_while(|&byte| Some(byte) == bytes.last()).count();
            let (shown, rest) = bytes.split_at(bytes.len() - if same > 8 { same } else { 0 });
            let rest = rest.first().map(|byte| format!(" and {} times {byte:02x}", rest.len()));
            format!("b\"{}\"{}", shown.escape_ascii(), rest.unwrap_or_default())
        }
        PartContent::Text(text) => text.clone(),
        PartContent::Unread => "too long to read".into(),
    }
}

fn differing_stretch(own: &str, other: &str) -> String {
    if own.len().max(other.len()) <= SHORT {
        return own.into();
    }
    let [own, other] = [own, other].map(|text| Vec::from_iter(text.chars()));
    let before = common_len(own.iter(), other.iter());
    let after = common_len(own[before..].iter().rev(), other[before..].iter().rev());
    let start = before.saturating_sub(CONTEXT);
    let end = (own.len() - after.saturating_sub(CONTEXT)).min(start + LONGEST);
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", dots(start > 0), String::from_iter(&own[start..end]), dots(end < own.len()))
}

#[test]
fn only_what_differs_is_shown_of_a_long_part() {
    let shown = |was, now| {
        ShownPart::of(&PartDifference { name: "a".into(), was: Some(was), now: Some(now) })
    };
    let [was, now] = ["1", "22"].map(|it| PartContent::Text(format!("{0}{it}{0}", ".".repeat(50))));
    let ShownPart { was, now, .. } = shown(was, now);
    assert_eq!([was, now], ["1", "22"].map(|it| format!("…{0}{it}{0}…", ".".repeat(CONTEXT))));
    let [was, now] = [b'x', b'y'].map(|last| PartContent::Bytes([&[0; 33][..], &[last]].concat()));
    let ShownPart { name, now, .. } = shown(was, now);
    assert_eq!([name, now], ["a from byte 32", "b\"\\x00y\""]);
}
