//! SLIP, which frames packets on a serial line.

/// `packet` in a SLIP frame (RFC 1055), with an end on both sides as OSC 1.1 has it.
pub fn slip_frame(packet: &[u8]) -> Vec<u8> {
    let escaped = packet.chunks(1).flat_map(|byte| match byte {
        [0xc0] => &[0xdb, 0xdc],
        [0xdb] => &[0xdb, 0xdd],
        other => other,
    });
    [0xc0].iter().chain(escaped).chain(&[0xc0]).copied().collect()
}
