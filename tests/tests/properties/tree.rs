//! Random packets, and three ways to their bytes that share nothing.

use ose_ctosc::{Arg, Bundle, Message, Packet};
use proptest::collection::vec;
use proptest::prelude::*;
use rosc::OscType;

#[derive(Clone, Debug)]
pub enum Tree {
    Message(String, Vec<Value>),
    Bundle(u32, u32, Vec<Tree>),
}

#[derive(Clone, Debug)]
pub enum Value {
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
    Text(String),
    Blob(Vec<u8>),
    Time(u32, u32),
    Char(char),
    Colour([u8; 4]),
    Midi([u8; 4]),
    Flag(bool),
    Nil,
    Impulse,
    Array(Vec<Value>),
}

fn value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any::<i32>().prop_map(Value::Int),
        any::<i64>().prop_map(Value::Long),
        any::<u32>().prop_map(Value::Float),
        any::<u64>().prop_map(Value::Double),
        "[\\x01-\\x7fé音]{0,20}".prop_map(Value::Text),
        vec(any::<u8>(), 0..70).prop_map(Value::Blob),
        any::<(u32, u32)>().prop_map(|(seconds, fraction)| Value::Time(seconds, fraction)),
        any::<char>().prop_map(Value::Char),
        any::<[u8; 4]>().prop_map(Value::Colour),
        any::<[u8; 4]>().prop_map(Value::Midi),
        any::<bool>().prop_map(Value::Flag),
        Just(Value::Nil),
        Just(Value::Impulse),
    ];
    leaf.prop_recursive(
        2,
        6,
        3,
        |inner| prop_oneof![3 => inner.clone(), 1 => vec(inner, 0..3).prop_map(Value::Array)],
    )
}

pub fn tree() -> impl Strategy<Value = Tree> {
    let message = ("/[a-zA-Z0-9/_*?]{0,20}", vec(value(), 0..6))
        .prop_map(|(address, args)| Tree::Message(address, args));
    message.prop_recursive(3, 12, 4, |inner| {
        (any::<(u32, u32)>(), vec(inner, 0..5))
            .prop_map(|((seconds, fraction), elements)| Tree::Bundle(seconds, fraction, elements))
    })
}

fn list<T>(items: &[T], notation: impl Fn(&T) -> String) -> String {
    items.iter().map(notation).collect::<Vec<_>>().join(", ")
}

impl Tree {
    pub fn notation(&self) -> String {
        match self {
            Self::Message(address, args) => format!("{address:?}({})", list(args, Value::notation)),
            Self::Bundle(seconds, fraction, elements) => {
                format!("bundle({seconds}, {fraction}) {{ {} }}", list(elements, Self::notation))
            }
        }
    }

    pub fn built(&self) -> Packet {
        match self {
            Self::Message(address, args) => {
                Message::new(address).args(args.iter().map(Value::built)).into()
            }
            Self::Bundle(seconds, fraction, elements) => {
                Bundle::at(*seconds, *fraction).elements(elements.iter().map(Self::built)).into()
            }
        }
    }

    pub fn rosc(&self) -> rosc::OscPacket {
        match self {
            Self::Message(address, args) => rosc::OscPacket::Message(rosc::OscMessage {
                addr: address.clone(),
                args: args.iter().map(Value::rosc).collect(),
            }),
            Self::Bundle(seconds, fraction, elements) => rosc::OscPacket::Bundle(rosc::OscBundle {
                timetag: (*seconds, *fraction).into(),
                content: elements.iter().map(Self::rosc).collect(),
            }),
        }
    }
}

impl Value {
    fn notation(&self) -> String {
        match self {
            Self::Int(int) => int.to_string(),
            Self::Long(int) => format!("{int}i64"),
            Self::Float(bits) if f32::from_bits(*bits).is_finite() => {
                format!("{:e}", f32::from_bits(*bits))
            }
            Self::Float(bits) => format!("f32_bits({bits})"),
            Self::Double(bits) if f64::from_bits(*bits).is_finite() => {
                format!("{:e}f64", f64::from_bits(*bits))
            }
            Self::Double(bits) => format!("f64_bits({bits})"),
            Self::Text(text) => format!("{text:?}"),
            Self::Blob(bytes) => format!("b\"{}\"", bytes.escape_ascii()),
            Self::Time(seconds, fraction) => format!("time({seconds}, {fraction})"),
            Self::Char(character) => format!("{character:?}"),
            Self::Colour(bytes) => format!("rgba({})", list(bytes, u8::to_string)),
            Self::Midi(bytes) => format!("midi({})", list(bytes, u8::to_string)),
            Self::Flag(flag) => flag.to_string(),
            Self::Nil => "nil".into(),
            Self::Impulse => "impulse".into(),
            Self::Array(items) => format!("[{}]", list(items, Self::notation)),
        }
    }

    fn built(&self) -> Arg {
        match self.clone() {
            Self::Int(int) => int.into(),
            Self::Long(int) => int.into(),
            Self::Float(bits) => f32::from_bits(bits).into(),
            Self::Double(bits) => f64::from_bits(bits).into(),
            Self::Text(text) => text.into(),
            Self::Blob(bytes) => bytes.into(),
            Self::Time(seconds, fraction) => Arg::time(seconds, fraction),
            Self::Char(character) => character.into(),
            Self::Colour([red, green, blue, alpha]) => Arg::rgba(red, green, blue, alpha),
            Self::Midi([port, status, data1, data2]) => Arg::midi(port, status, data1, data2),
            Self::Flag(flag) => flag.into(),
            Self::Nil => Arg::nil(),
            Self::Impulse => Arg::impulse(),
            Self::Array(items) => Arg::array(items.iter().map(Self::built)),
        }
    }

    fn rosc(&self) -> OscType {
        match self.clone() {
            Self::Int(int) => OscType::Int(int),
            Self::Long(int) => OscType::Long(int),
            Self::Float(bits) => OscType::Float(f32::from_bits(bits)),
            Self::Double(bits) => OscType::Double(f64::from_bits(bits)),
            Self::Text(text) => OscType::String(text),
            Self::Blob(bytes) => OscType::Blob(bytes),
            Self::Time(seconds, fraction) => OscType::Time((seconds, fraction).into()),
            Self::Char(character) => OscType::Char(character),
            Self::Colour([red, green, blue, alpha]) => {
                OscType::Color(rosc::OscColor { red, green, blue, alpha })
            }
            Self::Midi([port, status, data1, data2]) => {
                OscType::Midi(rosc::OscMidiMessage { port, status, data1, data2 })
            }
            Self::Flag(flag) => OscType::Bool(flag),
            Self::Nil => OscType::Nil,
            Self::Impulse => OscType::Inf,
            Self::Array(items) => {
                OscType::Array(rosc::OscArray { content: items.iter().map(Self::rosc).collect() })
            }
        }
    }
}
