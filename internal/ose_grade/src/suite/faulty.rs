//! Every kind of fault, in each place where it can be: the variants of a few small packets.

use ose_ctosc::variants::{Fault, FaultyPart};
use ose_ctosc::{Arg, Bundle, Message, Packet, Variant};

use super::{SENTINEL, Vector, Vectors, alone, blob};

/// Where the faulty message or bundle lies.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Alone,
    /// A decoder that ignores the element's size finds bytes after it to read.
    FirstElement,
    LastElement,
    Nested,
}

impl Position {
    const ALL: [Self; 4] = [Self::Alone, Self::FirstElement, Self::LastElement, Self::Nested];

    fn id(self) -> &'static str {
        match self {
            Self::Alone => "",
            Self::FirstElement => ".first-element",
            Self::LastElement => ".last-element",
            Self::Nested => ".nested",
        }
    }

    /// A packet with `subject` here, and the elements that lead to it.
    fn around(self, subject: Packet) -> (Packet, &'static [usize]) {
        let (now, other) = (Bundle::immediate, Message::new("/b").arg(SENTINEL));
        match self {
            Self::Alone => (subject, &[]),
            Self::FirstElement => (now().element(subject).element(other).into(), &[0]),
            Self::LastElement => (now().element(other).element(subject).into(), &[1]),
            Self::Nested => (now().element(now().element(subject)).element(other).into(), &[0, 0]),
        }
    }
}

pub(super) fn add(suite: &mut Vectors) {
    let mut add =
        |name: &str, subject: Packet, places: &[Position], wanted: &dyn Fn(&Variant) -> bool| {
            for place in places {
                let (packet, elements) = place.around(subject.clone());
                let variants = packet.variants().expect("it has no modifier");
                let here =
                    variants.filter(|variant| variant.elements == elements && wanted(variant));
                let name = format!(".{name}{}", place.id());
                suite.0.extend(here.map(|variant| Vector::of_variant(&variant, &packet, &name)));
            }
        };

    add("message", alone(1).into(), &Position::ALL, &|variant| variant.argument.is_none());
    add("bundle", Bundle::immediate().element(alone(1)).into(), &Position::ALL, &|_| true);
    // Only a field that fills its last word can lose its NUL and stay aligned.
    add("message", Message::new("/abc").args([2.0_f32; 3]).into(), &Position::ALL, &|variant| {
        matches!(variant.fault, Fault::AddressNoNul | Fault::TagsNoNul)
    });

    let in_argument = |variant: &Variant| variant.argument == Some(0);
    for (name, arg) in [("string", "hello".into()), ("blob", blob(5))] {
        add(name, alone(arg.clone()).arg(SENTINEL).into(), &Position::ALL, &in_argument);
        add(name, alone(arg).into(), &Position::ALL, &|variant| {
            variant.fault == Fault::UnpaddedAtEnd
        });
    }
    for (name, arg) in
        [("string-4", "abcd".into()), ("string-3", "abc".into()), ("blob-4", blob(4))]
    {
        add(name, alone(arg).arg(SENTINEL).into(), &Position::ALL, &|variant| {
            matches!(variant.fault, Fault::NoNul | Fault::Overpadded)
        });
    }
    add("int", alone(1).into(), &Position::ALL, &in_argument);
    add("float", alone(1.0_f32).into(), &Position::ALL, &in_argument);
    for (name, arg) in [
        ("long", 1_i64.into()),
        ("double", 1.0_f64.into()),
        ("symbol", Arg::symbol("hello")),
        ("char", 'A'.into()),
        ("time", Arg::time(1, 2)),
        ("rgba", Arg::rgba(1, 2, 3, 4)),
        ("midi", Arg::midi(1, 2, 3, 4)),
    ] {
        add(name, alone(arg).into(), &[Position::Alone, Position::FirstElement], &in_argument);
    }
    add(
        "array",
        alone(Arg::array([1])).into(),
        &[Position::Alone, Position::FirstElement],
        &|variant| matches!(variant.fault, Fault::NeverClosed | Fault::NeverOpened),
    );

    let (hollow, _) = Position::FirstElement.around(Packet::raw([0; 4]));
    let about = "an element has the size 0 and no bytes, and another follows";
    suite.0.push(Vector::malformed("element-empty", about, FaultyPart::ElementSize, hollow));
}
