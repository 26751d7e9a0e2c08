//! What must hold of the readers for any bytes. Tests and fuzz targets both call these.

use ose_validate::{Dialect, Report};

use crate::capture::{CaptureFile, CaptureReader};
use crate::paste::{self, Refusal};

/// Any text is read or refused, and any bytes come back from each kind of paste.
pub fn paste(bytes: &[u8]) {
    let any = String::from_utf8_lossy(bytes);
    if let Err(Refusal { range, .. }) = paste::decode(&any, paste::Extent::AnyPackets) {
        assert!(any.get(range).is_some(), "a refusal has its place");
    }

    // More rows than these would show nothing new, and would slow a fuzzer down.
    let bytes = &bytes[..bytes.len().min(256)];
    let read = |text: &str| match paste::decode(text, paste::Extent::OneRun) {
        Ok(paste) => paste.packets.into_iter().flat_map(|packet| packet.bytes).collect::<Vec<_>>(),
        Err(refusal) => panic!("{refusal:?}\n{text}"),
    };
    let each = |bytes: &[u8], write: fn(&u8) -> String| bytes.iter().map(write).collect::<String>();
    assert_eq!(read(&each(bytes, |byte| format!("{byte:#x}, "))), bytes);

    // Only its start can tell decimal from hex.
    let packet = [b"/abc", bytes].concat();
    let shown =
        |byte: &u8| String::from(if byte.is_ascii_graphic() { char::from(*byte) } else { '.' });
    let dump = packet.chunks(16).enumerate().map(|(row, bytes)| {
        format!(
            "{:04x}   {:48}  {}\n",
            16 * row,
            each(bytes, |byte| format!("{byte:02x} ")),
            each(bytes, shown)
        )
    });
    for text in [
        hex::encode(&packet),
        format!("[12:00:01] got: {}", each(&packet, |byte| format!("{byte:02X} "))),
        each(&packet, |byte| format!("{}, ", byte.cast_signed())),
        each(&packet, |byte| format!("{byte:08b}\n")),
        format!("b'{}'", packet.escape_ascii()),
        dump.collect(),
    ] {
        assert_eq!(read(&text), packet, "{text}");
    }
}

/// Any bytes are read as a capture or refused, and yield no more than they hold.
pub fn capture(bytes: &[u8]) {
    for ports in [&[][..], &[9000]] {
        let mut report = Report::default();
        let packets = CaptureReader::new(CaptureFile::new(bytes), ports).map_while(Result::ok);
        let len: usize = packets
            .inspect(|packet| _ = report.check(packet, Dialect::Osc))
            .map(|packet| packet.bytes.len())
            .sum();
        assert!(len <= bytes.len(), "{len} bytes from {}\n{report}", bytes.len());
    }
}
