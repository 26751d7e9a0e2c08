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
use std::vec::IntoIter;

use proptest::arbitrary::Arbitrary;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::generate::{Descent, Generator, smaller};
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
        let drawn = (generator.items(&[self.kind]).remove(0), self.kind);
        let simpler: Simpler = |&(ref item, kind)| {
            Vec::from_iter(smaller(item, kind).into_iter().map(|item| (item, kind))).into_iter()
        };
        Ok(Shrinking { unwrap: self.unwrap, descent: Descent::new(drawn, simpler), on_trial: None })
    }
}

type Simpler = fn(&(Item, Kind)) -> IntoIter<(Item, Kind)>;

/// A generated value on its way to the simplest that fails.
#[derive(Clone, Debug)]
pub struct Shrinking<T> {
    unwrap: fn(&Item) -> Option<T>,
    descent: Descent<(Item, Kind), Simpler, IntoIter<(Item, Kind)>>,
    on_trial: Option<(Item, Kind)>,
}

impl<T: Debug> ValueTree for Shrinking<T> {
    type Value = T;

    fn current(&self) -> T {
        let (item, _) = self.on_trial.as_ref().unwrap_or(self.descent.simplest());
        (self.unwrap)(item).expect("a generated value keeps its kind")
    }

    fn simplify(&mut self) -> bool {
        if let Some(failing) = self.on_trial.take() {
            self.descent.step_to(failing);
        }
        self.on_trial = self.descent.next();
        self.on_trial.is_some()
    }

    fn complicate(&mut self) -> bool {
        std::mem::replace(&mut self.on_trial, self.descent.next()).is_some()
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
