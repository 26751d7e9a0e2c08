//! Strategies for [`proptest`](mod@proptest), from the generator and the shrinker that case files use.
//!
//! The values are well-formed OSC with the tags `i`, `f`, `s` and `b`. They favour what breaks OSC
//! code: every length modulo 4, empty strings, blobs and bundles, tags that fill their word,
//! nesting, and the limits of each number. `any::<Message>()` works too, and so for [`Arg`],
//! [`Bundle`] and [`Packet`].
//!
//! ```
//! use ose_ctosc::strategy::message;
//!
//! proptest::proptest!(|(message in message())| {
//!     assert_eq!(message.encode().unwrap().len() % 4, 0);
//! });
//! ```

use std::fmt::Debug;

use proptest::arbitrary::Arbitrary;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::generate::{Generator, smaller};
use crate::names::Kind;
use crate::tree::Item;
use crate::{Arg, Bundle, Message, Packet, Value};

/// The strategy that each function here returns.
#[derive(Clone, Debug)]
#[must_use = "a strategy does nothing until a test uses it"]
pub struct Generated<T> {
    kind: Kind,
    is_for_libose: bool,
    unwrap: fn(&Item) -> Option<T>,
}

impl<T> Generated<T> {
    /// Values as libose has them: many addresses are empty, and every time tag is zero.
    pub fn for_libose(self) -> Self {
        Self { is_for_libose: true, ..self }
    }
}

macro_rules! strategies {
    ($($(#[$doc:meta])* $name:ident: $kind:ident -> $type:ty, $pattern:pat => $value:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name() -> Generated<$type> {
            let unwrap = |item: &Item| if let $pattern = item { $value } else { None };
            Generated { kind: Kind::$kind, is_for_libose: false, unwrap }
        }
    )*};
}

strategies! {
    /// An int.
    int: INT -> i32, Item::Argument(Arg { value: Value::Int(int), .. }) => Some(*int);
    /// A float. It may be infinite or NaN.
    float: FLOAT -> f32, Item::Argument(Arg { value: Value::Float(float), .. }) => Some(*float);
    /// Printable ASCII.
    string: String -> String, Item::Argument(arg) => text(arg);
    /// An address, with no pattern in it.
    address: Address -> String, Item::Argument(arg) => text(arg);
    /// The contents of a blob.
    blob: Blob -> Vec<u8>, Item::Argument(Arg { value: Value::Blob(blob), .. }) => blob.to_bytes().ok();
    /// An int, a float, a string or a blob.
    argument: Argument -> Arg, Item::Argument(arg) => Some(arg.clone());
    /// The arguments of a message.
    arguments: Arguments -> Vec<Arg>, Item::Arguments(args) => Some(args.clone());
    /// A message.
    message: Message -> Message, Item::Packet(packet) => packet.as_message().cloned();
    /// A bundle.
    bundle: Bundle -> Bundle, Item::Packet(packet) => packet.as_bundle().cloned();
    /// A message or a bundle.
    element: Element -> Packet, Item::Packet(packet) => Some(packet.clone());
    /// The elements of a bundle.
    elements: Elements -> Vec<Packet>, Item::Elements(elements) => Some(elements.clone());
}

fn text(arg: &Arg) -> Option<String> {
    let Value::String(text) = &arg.value else { return None };
    String::from_utf8(text.as_bytes().into()).ok()
}

impl<T: Debug> Strategy for Generated<T> {
    type Tree = Shrinking<T>;
    type Value = T;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let seed = proptest::num::u64::ANY.new_tree(runner)?.current();
        let mut generator = Generator::new(seed, self.is_for_libose);
        let current = generator.items(&[self.kind]).remove(0);
        Ok(Shrinking {
            kind: self.kind,
            unwrap: self.unwrap,
            current,
            failing: None,
            untried: Vec::new(),
            is_done: false,
        })
    }
}

/// A generated value on its way to the simplest that fails.
#[derive(Clone, Debug)]
pub struct Shrinking<T> {
    kind: Kind,
    unwrap: fn(&Item) -> Option<T>,
    current: Item,
    /// The last value that failed, while `current` is a simpler one on trial.
    failing: Option<Item>,
    /// The other values that are simpler than `failing`, the simplest last.
    untried: Vec<Item>,
    is_done: bool,
}

impl<T: Debug> ValueTree for Shrinking<T> {
    type Value = T;

    fn current(&self) -> T {
        (self.unwrap)(&self.current).expect("a generated value keeps its kind")
    }

    fn simplify(&mut self) -> bool {
        if self.is_done {
            return false;
        }
        let mut untried = smaller(&self.current, self.kind);
        untried.reverse();
        let Some(simplest) = untried.pop() else { return false };
        (self.failing, self.untried) =
            (Some(std::mem::replace(&mut self.current, simplest)), untried);
        true
    }

    fn complicate(&mut self) -> bool {
        self.is_done = self.untried.is_empty();
        let next = self.untried.pop().or_else(|| self.failing.take());
        next.map(|next| self.current = next).is_some()
    }
}

macro_rules! arbitrary {
    ($($type:ty: $strategy:ident),*) => {$(
        impl Arbitrary for $type {
            type Parameters = ();
            type Strategy = Generated<Self>;

            fn arbitrary_with((): ()) -> Self::Strategy {
                $strategy()
            }
        }
    )*};
}

arbitrary!(Arg: argument, Message: message, Bundle: bundle, Packet: element);
