//! A variant's packet, before it is put together.
//!
//! A packet has about as many variants as bytes, and each is about as long as the packet. So they
//! share what they leave unchanged, and counting them takes only linear time.

use std::sync::Arc;

use crate::{Arg, Bundle, Message, Packet};

#[derive(Clone, Debug)]
pub(super) enum Recipe {
    Whole(Packet),
    /// The same, after the size that it really has.
    Sized(Box<Self>),
    /// `bundle`, with another element at `index`.
    Element {
        bundle: Arc<Bundle>,
        index: usize,
        new: Box<Self>,
    },
    /// `message`, with another value at `index` or none.
    Value {
        message: Arc<FlatMessage>,
        index: usize,
        new: Option<Arg>,
        keeps_later_values: bool,
    },
}

/// A message with its arrays flattened. Their brackets are in the tags.
#[derive(Debug)]
pub(super) struct FlatMessage {
    pub address: Vec<u8>,
    /// With the comma.
    pub tags: Vec<u8>,
    pub values: Vec<Arg>,
}

impl Recipe {
    pub fn make(&self) -> Packet {
        match self {
            Self::Whole(packet) => packet.clone(),
            Self::Sized(inner) => inner.make().sized(),
            Self::Element { bundle, index, new } => {
                let mut bundle = Bundle::clone(bundle);
                bundle.elements[*index] = new.make();
                bundle.into()
            }
            Self::Value { message, index, new, keeps_later_values } => {
                let later = if *keeps_later_values { &message.values[index + 1..] } else { &[] };
                let values = message.values[..*index].iter().chain(new).chain(later);
                Message::new(&message.address).tags(&message.tags).args(values.cloned()).into()
            }
        }
    }
}
