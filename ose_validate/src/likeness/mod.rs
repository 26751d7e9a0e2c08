//! Whether bytes are meant as OSC, and how they are framed. This is the one place that guesses.

mod envelope;

pub use self::envelope::Envelope;
use crate::Dialect;
use crate::walk::Flaws;

/// How much bytes must look like OSC. The more else they could be, the more should be asked. Each
/// level includes all that a later one does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// Anything will do, since the bytes are known to be meant as OSC.
    Assumed,
    /// They start as a message or a bundle does, as far as they go.
    Start,
    /// They start with a slash and a name, whatever follows that.
    Name,
    /// They have an address, up to a NUL or their end.
    Address,
    /// They have type tags after a name, or a bundle's marker. Other traffic hardly ever does.
    Plain,
    /// They are a packet with no error, with libose's tags allowed.
    Valid,
}

impl Likeness {
    /// Whether `bytes`, which have no framing, look so much like OSC.
    pub fn holds_of(self, bytes: &[u8]) -> bool {
        self == Self::Assumed
            || (self <= Self::Start && starts(bytes))
            || (self <= Self::Name && has_name(bytes))
            || (self <= Self::Address && has_address(bytes))
            || (self <= Self::Plain && is_plain(bytes))
            || (starts(bytes) && !Flaws::of(bytes, Dialect::Ose).has_error)
    }
}

fn starts(bytes: &[u8]) -> bool {
    match bytes {
        [b'/'] | [b'/', 0 | b' '..=b'~' | 0xc2..=0xf4, ..] | [0, 0, 0, _, b',', ..] => true,
        [b'#', ..] => bytes.iter().zip(b"#bun").all(|(byte, marker)| byte == marker),
        _ => false,
    }
}

/// A short name must end in a NUL with more after it, as no DNS query's number does.
fn has_name(bytes: &[u8]) -> bool {
    match split_name(bytes) {
        (name @ [b'/', _, _, _, ..], _) => name.is_ascii(),
        ([b'/', _, ..], [0, rest @ ..]) => !matches!(rest, [_, 0, 1, ..]),
        (name, _) => name.starts_with(b"#bun"),
    }
}

fn has_address(bytes: &[u8]) -> bool {
    matches!(split_name(bytes), (name @ [b'/', _, _, _, ..], [] | [0, ..]) if name.is_ascii())
}

fn is_plain(bytes: &[u8]) -> bool {
    let (name, rest) = split_name(bytes);
    let zeros = rest.iter().take(8).take_while(|&&byte| byte == 0).count();
    let has_tags = matches!(rest.get(zeros..), Some([b',', 0 | b'A'..=b'z', ..]));
    let is_message = match name {
        [b'/', ..] => zeros > 0 && has_tags,
        [] => matches!(bytes, [0, 0, 0, 1..=255, b',', b'a'..=b'z', ..]),
        _ => name.len() > 2 && zeros == 4 - name.len() % 4 && has_tags,
    };
    is_message || bytes.starts_with(b"#bundl")
}

/// The text at the start of `bytes`, and the rest.
fn split_name(bytes: &[u8]) -> (&[u8], &[u8]) {
    let len = bytes.iter().take(1024).take_while(|&&byte| byte >= b' ').count();
    let text = bytes.get(..len).and_then(|start| start.utf8_chunks().next());
    bytes.split_at(text.map_or(0, |text| text.valid().len()))
}

/// Whether `bytes` start with the magic number of a pcap or pcapng file, in either byte order.
pub fn starts_like_a_capture(bytes: &[u8]) -> bool {
    [0xa1b2_c3d4_u32, 0xa1b2_3c4d, 0x0a0d_0d0a].iter().any(|magic| {
        bytes.starts_with(&magic.to_le_bytes()) || bytes.starts_with(&magic.to_be_bytes())
    })
}

#[test]
fn each_level_asks_more_than_the_last() {
    use Likeness::*;

    for (bytes, most) in [
        (&b"GET / HTTP"[..], Assumed),
        (b"/a\x01\0\0", Start),
        (b"/fader 0.5\n", Name),
        (b"/a\0\x01", Name),
        (b"/fader\0", Address),
        (b"/a\0,i\0\0", Plain),
        (b"fader\0\0\0,f\0\0", Plain),
        (b"/a\0\0", Valid),
    ] {
        for level in [Assumed, Start, Name, Address, Plain, Valid] {
            assert_eq!(level.holds_of(bytes), level <= most, "{bytes:?} {level:?}");
        }
    }
}
