//! Whether bytes are meant as OSC. It must hold of a malformed packet, and not of other traffic.

/// A name that ends in zeros and is followed by type tags, or a bundle's marker.
pub(crate) fn is_plainly_osc(bytes: &[u8]) -> bool {
    let (name, rest) = split_name(bytes);
    let after_zeros = &rest[rest.iter().take(8).take_while(|&&byte| byte == 0).count()..];
    let has_tags = |tags: &[u8]| matches!(tags, [b',', 0 | b'A'..=b'z', ..]);
    let is_message = match name {
        [b'/', ..] => after_zeros.len() < rest.len() && has_tags(after_zeros),
        [] => matches!(bytes, [0, 0, 0, 1..=255, b',', b'a'..=b'z', ..]),
        _ => {
            name.len() > 2
                && bytes.len() - after_zeros.len() == (name.len() | 3) + 1
                && has_tags(after_zeros)
        }
    };
    is_message || bytes.starts_with(b"#bundl")
}

/// The same, but a datagram says where it starts, so an address alone will do, or a frame.
pub(super) fn is_osc_datagram(bytes: &[u8]) -> bool {
    let (name, rest) = split_name(bytes);
    let is_address = name.starts_with(b"/")
        && (name.len() >= 4
            || (rest.len() < 4 && bytes.len() == 4 && rest.iter().all(|&byte| byte == 0)));
    let is_framed = matches!(bytes, [0xc0, packet @ ..] | [0, 0, _, _, packet @ ..] | [_, _, 0, 0, packet @ ..] if is_plainly_osc(packet));
    (is_address && matches!(rest, [] | [0, ..]) && name.is_ascii())
        || is_framed
        || is_plainly_osc(bytes)
}

/// The text at the start of `bytes`, and the rest.
fn split_name(bytes: &[u8]) -> (&[u8], &[u8]) {
    let start = &bytes[..bytes.iter().take(1024).take_while(|&&byte| byte >= b' ').count()];
    bytes.split_at(str::from_utf8(start).map_or_else(|error| error.valid_up_to(), str::len))
}
