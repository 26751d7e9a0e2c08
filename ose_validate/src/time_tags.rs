use alloc::vec::Vec;

use crate::Dialect;
use crate::walk::{Field, FieldKind, Span, Visitor, Walker};

/// A copy of `packet` in which every bundle has the time tag 0, as `bundle { … }` has in notation.
///
/// It is for code that stamps its bundles with the current time. Every other byte stays as it is,
/// those of a time among a message's arguments too.
///
/// ```
/// let stamped = b"#bundle\0\xec\x1d\x2c\x80\x40\0\0\0";
/// assert_eq!(ose_validate::without_time_tags(stamped), b"#bundle\0\0\0\0\0\0\0\0\0");
/// ```
pub fn without_time_tags(packet: &(impl AsRef<[u8]> + ?Sized)) -> Vec<u8> {
    struct Clearing(Vec<u8>);

    impl Visitor<'_> for Clearing {
        fn field(&mut self, Field { span, kind }: Field<'_>) {
            if kind == FieldKind::TimeTag {
                self.0
                    .iter_mut()
                    .skip(span.offset)
                    .take(span.bytes.len())
                    .for_each(|byte| *byte = 0);
            }
        }
    }

    let mut walker = Walker::new(Clearing(packet.as_ref().into()), Dialect::Ose);
    walker.whole(Span::new(packet.as_ref()));
    walker.visitor.0
}
