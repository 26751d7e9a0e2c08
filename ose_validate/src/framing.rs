/// How a stream is cut into packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Framing {
    /// Each packet follows its size, as on TCP.
    Size,
    /// SLIP, as on a serial line.
    Slip,
}
