//! The `rosc` crate as the library under test: `cargo run --example test_rosc`.

use ose_fixtures::{assert_osc_eq, osc};
use rosc::{OscMessage, OscPacket, decoder, encoder};

fn main() -> Result<(), rosc::OscError> {
    let args = vec![440.0_f32.into(), "sine".into(), vec![1_u8, 2, 3].into()];
    let packet = OscPacket::Message(OscMessage { addr: "/synth/1".into(), args });
    let expected = osc! { "/synth/1"(440.0, "sine", b"\x01\x02\x03") };

    assert_osc_eq!(encoder::encode(&packet)?, expected);
    assert_eq!(decoder::decode_udp(&expected)?.1, packet);
    Ok(())
}

#[test]
fn rosc_agrees() {
    main().unwrap();
}
