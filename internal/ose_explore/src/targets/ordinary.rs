//! Which inputs any caller may give: well formed, short, and with ample room.
//!
//! A call that fails on one of those may have a precondition. So for an input that has done harm,
//! its *twins* are tried: the ordinary inputs that are most like it.

use std::sync::Arc;

use ose_ctosc::generate::{Domain, distinct_bytes};
use ose_ctosc::names::Kind;
use ose_ctosc::tree::Item;
use ose_ctosc::{Arg, Bundle, Message, Packet, Value};
use ose_validate::{Dialect, validate};

use super::Target;
use super::draft::{Draft, Suits};
use crate::inputs::Input;

/// The longest string, blob or packet that is ordinary, and the most arguments of a message.
const LONGEST_VALUE: usize = 16;
const LONGEST_PACKET: usize = 128;
const MOST_ARGUMENTS: usize = 4;

const AMPLE_ROOM: i32 = 16_384;

/// Twins differ in the lengths of their strings and blobs, and in whether a number has a zero byte.
const LENGTHS: [usize; 4] = [0, 1, 3, 4];

/// The sorts of claims to be a bundle: an empty one, and one that starts with no message or with one.
const BUNDLES: [u8; 3] = [1, 2, 3];

/// What bytes say that they are, however broken they may be.
#[derive(Clone, Debug, PartialEq)]
enum Claim {
    /// With as many of its first type tags as are known.
    Message(Vec<u8>),
    /// With what its first element says.
    Bundle(Option<Box<Claim>>),
    Nothing,
}

/// Inputs that are alike in what a caller must know of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Family {
    /// They are well formed and short, whatever room they have.
    pub is_ordinary: bool,
    /// What their packet says that it is, or 0.
    pub sort: u8,
}

impl Family {
    /// Only a draft tells its inputs apart.
    pub fn of(target: &dyn Target, input: &Input) -> Self {
        target.draft().map(|draft| draft.family(input)).unwrap_or_default()
    }
}

impl Claim {
    fn of(bytes: &[u8], may_nest: bool) -> Self {
        match bytes.first() {
            Some(b'/') => Self::Message(tags_in(bytes)),
            _ if !bytes.starts_with(b"#bundle\0") => Self::Nothing,
            _ => {
                let first = bytes.get(20..).filter(|rest| may_nest && !rest.is_empty());
                Self::Bundle(first.map(|element| Self::of(element, false).into()))
            }
        }
    }

    /// A valid packet that says the same. `twin` chooses among them.
    fn packet(&self, twin: usize) -> Packet {
        let len = LENGTHS[twin % LENGTHS.len()];
        match self {
            Self::Message(tags) => {
                let address = [&b"/a"[..], &b"bcde"[..len]].concat();
                Message::new(address).args(tags.iter().filter_map(|&tag| argument(tag, len))).into()
            }
            Self::Bundle(first) => {
                Bundle::immediate().elements(first.iter().map(|it| it.packet(twin))).into()
            }
            Self::Nothing if twin.is_multiple_of(2) => Self::Message(Vec::new()).packet(twin),
            Self::Nothing => Self::Bundle(None).packet(twin),
        }
    }

    /// A number that is the same for the claims which one accessor is likely to suit.
    fn sort(&self) -> u8 {
        match self {
            Self::Nothing => 0,
            Self::Bundle(None) => BUNDLES[0],
            Self::Bundle(Some(first)) => {
                BUNDLES[1 + usize::from(matches!(**first, Self::Message(_)))]
            }
            Self::Message(tags) => tags.first().copied().unwrap_or(b','),
        }
    }
}

/// They are where a well-formed message has them, or there are none.
fn tags_in(message: &[u8]) -> Vec<u8> {
    let address_len = message.iter().position(|&byte| byte == 0).unwrap_or(message.len());
    let tags = message.get(address_len / 4 * 4 + 4..).and_then(|rest| rest.strip_prefix(b","));
    let known = tags.unwrap_or_default().iter().take_while(|&&tag| argument(tag, 0).is_some());
    known.take(MOST_ARGUMENTS).copied().collect()
}

fn argument(tag: u8, len: usize) -> Option<Arg> {
    let bits: i32 = [0, 1, -1, 0x4142_4344, 0x0100][len];
    let text = &b"abcd"[..len];
    Some(match tag {
        b'i' => bits.into(),
        b'f' => (bits as f32).into(),
        b'h' => i64::from(bits).into(),
        b'd' => f64::from(bits).into(),
        b's' => Arg::string(text),
        b'S' => Arg::symbol(text),
        b'b' => Arg::blob(distinct_bytes(len, 0)),
        b't' => Arg::time(1, bits.cast_unsigned()),
        b'c' => 'a'.into(),
        b'r' => Arg::rgba(1, 2, 3, 4),
        b'm' => Arg::midi(1, 2, 3, 4),
        b'T' | b'F' => (tag == b'T').into(),
        b'N' => Arg::nil(),
        b'I' => Arg::impulse(),
        _ => return None,
    })
}

fn is_an_ordinary_packet(bytes: &[u8]) -> bool {
    let is_short = |text: &[u8]| match text {
        [b',', tags @ ..] if tags.iter().all(u8::is_ascii_alphabetic) => {
            tags.len() <= MOST_ARGUMENTS
        }
        _ => text.len() <= LONGEST_VALUE,
    };
    bytes.len() <= LONGEST_PACKET
        && bytes.split(|&byte| byte == 0).all(is_short)
        && validate(bytes, Dialect::Osc).is_ok()
}

/// What takes the place of `item`, unless it is ordinary.
fn twin_of(item: &Item, domain: Domain, twin: usize) -> Option<Item> {
    let len = LENGTHS[twin % LENGTHS.len()];
    match item {
        Item::Packet(packet) => {
            let bytes = packet.encode().ok().filter(|bytes| !is_an_ordinary_packet(bytes))?;
            Some(Item::Packet(Claim::of(&bytes, true).packet(twin)))
        }
        Item::Argument(arg) => match arg.value() {
            Value::Blob(blob) => {
                let bytes = blob.to_bytes().ok().filter(|bytes| bytes.len() > LONGEST_VALUE)?;
                Some(Item::Argument(Arg::blob(&bytes[..len])))
            }
            Value::String(text) => {
                let text = text.as_bytes();
                let is_open = domain == Domain::Pattern && !is_closed(text);
                let start = text.iter().take(2 + 3 * len).take_while(|byte| !b"[{".contains(byte));
                let mut start = Vec::from_iter(start.copied());
                start.extend(start.ends_with(b"/").then_some(b'a'));
                (is_open || text.len() > LONGEST_VALUE).then(|| Item::Argument(Arg::string(start)))
            }
            _ => None,
        },
        Item::Arguments(_) | Item::Elements(_) => None,
    }
}

fn is_closed(pattern: &[u8]) -> bool {
    pattern.iter().rfind(|byte| b"[]{}".contains(byte)).is_none_or(|last| b"]}".contains(last))
}

impl Draft {
    /// Each has ample room, and keeps every value of `input` that is ordinary.
    pub(crate) fn twins(&self, input: &Input) -> Vec<Input> {
        let twin = |twin: usize| {
            let mut input = input.clone();
            for (value, generated) in input.values.iter_mut().zip(&self.values) {
                let other = match generated.is_room {
                    true => Some(Item::Argument(AMPLE_ROOM.into())),
                    false if self.is_of_an_image(generated.domain) => None,
                    false => twin_of(value, generated.domain, twin),
                };
                other.into_iter().for_each(|other| *value = Arc::new(other));
            }
            input
        };
        (0..if self.family(input).is_ordinary { 1 } else { LENGTHS.len() }).map(twin).collect()
    }

    pub(crate) fn family(&self, input: &Input) -> Family {
        let mut family = Family { is_ordinary: true, sort: 0 };
        for (value, generated) in input.values.iter().zip(&self.values) {
            if self.is_of_an_image(generated.domain) {
                continue;
            }
            family.is_ordinary &= twin_of(value, generated.domain, 0).is_none();
            if let (Item::Packet(packet), Domain::Bytes) = (&**value, generated.domain) {
                family.sort = Claim::of(&packet.encode().unwrap_or_default(), true).sort();
            }
        }
        family
    }

    /// Whether it is an accessor, and the packet says that it has what that reads.
    pub(crate) fn is_made_for(&self, input: &Input) -> bool {
        let sort = self.family(input).sort;
        match self.terms.suits {
            Suits::All => false,
            Suits::Bundles => BUNDLES.contains(&sort),
            Suits::Tag(tag) => sort == tag,
        }
    }

    /// The contents of a context are always well formed, and the context is made to hold them.
    fn is_of_an_image(&self, domain: Domain) -> bool {
        self.terms.has_an_image && domain == Domain::Of(Kind::Bundle)
    }
}

#[test]
fn every_twin_is_ordinary_and_says_what_the_bytes_said() {
    let mut generator = ose_ctosc::generate::Generator::new(0, false);
    for domain in [Domain::Bytes, Domain::Pattern, Domain::Of(Kind::String), Domain::Of(Kind::Blob)]
    {
        let value = super::draft::Generated { name: "value".into(), domain, is_room: false };
        let draft = Draft { values: vec![value], ..Draft::default() };
        let mut unusual = 0;
        for input in (0..1000).map(|_| Input::of(generator.draw(&[domain]))) {
            let Family { is_ordinary, sort } = draft.family(&input);
            unusual += usize::from(!is_ordinary);
            for twin in draft.twins(&input) {
                let family = draft.family(&twin);
                assert!(family.is_ordinary, "{}", twin.values[0]);
                assert!(family.sort == sort || sort <= BUNDLES[1], "{}", input.values[0]);
            }
        }
        assert!((20..980).contains(&unusual), "{domain}: {unusual}");
    }
}

#[test]
fn type_tags_count_only_in_their_place_and_up_to_an_unknown_one() {
    assert_eq!(tags_in(b"/a\0\0,isxf\0"), b"is");
    assert_eq!(tags_in(b"/a\0,i\0\0\0"), b"");
    assert_eq!(tags_in(b"/abc,i"), b"");
}
