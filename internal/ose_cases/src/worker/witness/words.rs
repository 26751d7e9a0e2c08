//! Numbers and texts, in words that are the same for the same value.

use ose_c::debug::Shape;

/// What the sanitizer leaves in a new block, and GCC and Clang in a new variable.
const NEVER_SET: [u8; 3] = [0xbe, 0xfe, 0xaa];

pub(super) fn unsigned(bytes: &[u8]) -> u128 {
    bytes.iter().take(16).rev().fold(0, |all, &byte| all << 8 | u128::from(byte))
}

/// `None` if `shape` is no number's.
pub(super) fn number(shape: &Shape, bytes: &[u8]) -> Option<String> {
    let bits = unsigned(bytes);
    let spare = 128 - 8 * bytes.len().clamp(1, 16);
    Some(match *shape {
        Shape::Byte { is_signed: true } | Shape::Integer { is_signed: true } => {
            ((bits << spare).cast_signed() >> spare).to_string()
        }
        Shape::Byte { .. } | Shape::Integer { .. } => bits.to_string(),
        Shape::Float if bytes.len() == 4 => real(f32::from_bits(bits as u32).into(), bits),
        Shape::Float if bytes.len() == 8 => real(f64::from_bits(bits as u64), bits),
        // An x86's long double ends in padding.
        Shape::Float if cfg!(target_arch = "x86_64") => format!("{:#x}", bits << 48 >> 48),
        Shape::Float => format!("{bits:#x}"),
        _ => return None,
    })
}

/// A float that has become a double keeps its words. A decoder must keep a NaN's bits too.
fn real(value: f64, bits: u128) -> String {
    match value as f32 {
        _ if value.is_nan() => format!("NaN ({bits:#x})"),
        short if f64::from(short) == value => format!("{short:?}f"),
        _ => format!("{value:?}"),
    }
}

pub(super) fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.escape_ascii())
}

/// Without the end that nothing has written to.
pub(super) fn set_part(bytes: &[u8]) -> &[u8] {
    let fill = bytes.last().filter(|last| NEVER_SET.contains(last));
    &bytes[..bytes.iter().rposition(|byte| Some(byte) != fill).map_or(0, |last| last + 1)]
}

/// How much room is left over does not count. Whether padding was cleared does.
pub(super) fn text_with_slack(bytes: &[u8]) -> String {
    let set = set_part(bytes);
    let len = set.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let end = match set.len() - len {
        0 => " with no NUL",
        1 => "",
        _ => " and zeros",
    };
    quoted(&set[..len]) + end
}

#[test]
fn room_that_is_left_over_does_not_count_but_padding_does() {
    let [exact, spare, cleared, longer, open] =
        [&b"ab\0"[..], b"ab\0\xbe\xbe", b"ab\0\0", b"ab\0\0\0\0", b"ab\xbe"].map(text_with_slack);
    assert!(exact == spare && cleared == longer && exact != cleared && exact != open);
    assert_eq!(text_with_slack(b"/a\0\0,i\0"), r#""/a\x00\x00,i""#);
}

#[test]
fn a_number_keeps_its_words_when_its_type_widens() {
    let signed = Shape::Integer { is_signed: true };
    assert_eq!(number(&signed, &(-2_i16).to_ne_bytes()), number(&signed, &(-2_i64).to_ne_bytes()));
    assert_eq!(number(&Shape::Integer { is_signed: false }, &[0xfe]).unwrap(), "254");
    let as_double = |value: f64| number(&Shape::Float, &value.to_ne_bytes());
    assert_eq!(number(&Shape::Float, &0.5_f32.to_ne_bytes()), as_double(0.5));
    assert_ne!(number(&Shape::Float, &0.1_f32.to_ne_bytes()), as_double(0.1));
}
