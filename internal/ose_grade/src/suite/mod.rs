//! The suite. Users store the names of its vectors, so a name keeps its packet for good.

mod faulty;
mod large;
mod patterns;
mod streams;
mod structure;
mod values;

use ose_ctosc::{Arg, Message, Packet};

use crate::feature::Feature;
use crate::{Class, Job, Request, Vector};

/// Follows the argument under test, and is misread if that one was given too few bytes or too many.
const SENTINEL: i32 = 0x0102_0304;

/// Every request for `jobs`, in the same order on every run.
pub fn requests(jobs: &[Job]) -> impl Iterator<Item = Request> {
    let all =
        vectors().flat_map(Request::all_for).chain(patterns::requests()).chain(streams::requests());
    all.filter(|request| jobs.contains(&request.job()))
}

/// Every packet of the suite, in the same order on every run.
///
/// ```
/// use ose_grade::{Class, vectors};
///
/// # fn my_decoder(bytes: &[u8]) -> Result<(), ()> { Err(()) }
/// for vector in vectors().filter(|vector| vector.class() == Class::Malformed) {
///     assert!(my_decoder(vector.bytes()).is_err(), "{}: {}", vector.name(), vector.about());
/// }
/// ```
pub fn vectors() -> impl Iterator<Item = Vector> {
    let mut suite = Vectors(Vec::new());
    values::add(&mut suite);
    structure::add(&mut suite);
    large::add(&mut suite);
    faulty::add(&mut suite);
    suite.0.into_iter()
}

struct Vectors(Vec<Vector>);

impl Vectors {
    fn add(&mut self, feature: Feature, name: &str, about: &str, packet: impl Into<Packet>) {
        self.0.push(Vector::well_formed(name, about, feature, packet.into()));
    }

    fn named(&mut self, name: &str) -> &mut Vector {
        self.0.iter_mut().find(|vector| vector.name() == name).expect("it has been added")
    }

    /// For those that rest on another place in the specification than their feature.
    fn reclass(&mut self, names: &[&str], class: Class, basis: &'static str) {
        names.iter().for_each(|name| self.named(name).reclass(class, basis));
    }

    /// A message with `arg`, which `what` describes, and the sentinel.
    fn add_argument(&mut self, feature: Feature, name: &str, what: &str, arg: impl Into<Arg>) {
        self.add(feature, name, &format!("{what}, then an int"), alone(arg).arg(SENTINEL));
    }
}

fn alone(arg: impl Into<Arg>) -> Message {
    Message::new("/a").arg(arg)
}

/// No two letters are alike, up to 26.
fn letters(len: usize) -> String {
    ('a'..='z').cycle().take(len).collect()
}

/// No byte is zero, so none can pass for padding.
fn blob(len: usize) -> Arg {
    Arg::blob((1..=255).cycle().take(len).collect::<Vec<u8>>())
}
