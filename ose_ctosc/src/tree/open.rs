//! The parts of a tree that stand for something else: holes in `osc!`, and names in a case file.

#![cfg_attr(not(feature = "tokens"), allow(dead_code, reason = "only the parser makes these"))]

use super::{Arg, Bytes, Packet, Value};

/// An index into the parser's holes.
#[derive(Clone, Copy, Debug)]
pub struct HoleId(pub usize);

/// Anything that a name can stand for.
#[derive(Clone, Debug)]
pub enum Item {
    /// One argument.
    Argument(Arg),
    /// Any number of arguments, which are spliced into a message.
    Arguments(Vec<Arg>),
    /// A message or a bundle.
    Packet(Packet),
    /// Any number of elements, which are spliced into a bundle.
    Elements(Vec<Packet>),
}

/// A value that is known only once its names have values.
#[derive(Clone)]
pub(crate) enum Expression {
    Name(String),
    Concat(Vec<Arg>),
    Len(Item),
    Zeros(Arg),
    Arithmetic(Arg, Operator, Arg),
}

/// Ints wrap, and floats round as C's do.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Operator {
    Plus = b'+',
    Minus = b'-',
    Times = b'*',
}

/// What stands among the arguments and is not a plain value.
#[derive(Clone)]
pub(crate) enum Irregular {
    /// Bytes with no type tag.
    Raw(Bytes),
    /// A number, time tag or the like, parts of which Rust expressions supply.
    WithHoles {
        value: Value,
        slots: Vec<HoleSlot>,
    },
    /// `T` or `F`, as a Rust expression decides.
    Flag(HoleId),
    Computed(Expression),
    /// A modifier on a value that cannot take it, kept so that `encode` can say so.
    Misuse(&'static str),
}

/// Where a hole's bytes go in its value.
#[derive(Clone, Copy)]
pub(crate) struct HoleSlot {
    pub offset: usize,
    pub hole: HoleId,
}

/// The number in `size(…)`.
#[derive(Clone)]
pub(crate) enum Word {
    Literal(i32),
    Computed(Box<Expression>),
}
