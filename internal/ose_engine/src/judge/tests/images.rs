//! Small images of `libose-2022`, where their parts lie, and what a call may do to them.

use std::ops::Range;

use ose_ctosc::image::Refill;
use ose_ctosc::{Bundle, ImageBuilder, Message};
use ose_layout::Layout;

use super::Trial;
use crate::Subject;

/// From a context's size word to the `#` of its bundle.
pub const HEAD: usize = 36;
/// From that `#` back to the context's fields.
pub const SIZE: usize = 4;
pub const PARENT: usize = 12;
pub const STATUS: usize = 16;
pub const MEMORY_USAGE: usize = 20;

/// The longest bundle that a register holds: its header and three [`message`]s.
pub const ROOM: usize = 64;

/// The `#` of each bundle.
pub const SX: usize = 56;
pub const WORKING: usize = 128;
pub const TABLE: usize = FIRST + HEAD;
pub const INPUT: usize = TABLE + 176 + 4 + HEAD;
pub const STACK: usize = INPUT + ROOM + 4 + HEAD;
pub const ENV: usize = STACK + ROOM + 4 + HEAD;
/// That of `/_x`, where the working bundle is [`nest`].
pub const NESTED: usize = FIRST + HEAD;

/// The size words of the first two messages in the working bundle.
pub const FIRST: usize = WORKING + 16;
pub const SECOND: usize = FIRST + 16;
/// From a message's size word to its parts.
pub const ADDRESS: usize = 4;
pub const TAGS: usize = 8;
pub const INT: usize = 12;

/// A byte that is free while the working bundle has no more than four messages.
pub const FREE: usize = WORKING + 101;

pub fn layout() -> Layout {
    Layout::builtin("libose-2022").unwrap()
}

/// `"/a"(int)`, which takes 16 bytes of a bundle.
pub fn message(int: i32) -> Message {
    Message::new("/a").arg(int)
}

pub fn bundle(ints: &[i32]) -> Vec<u8> {
    Bundle::new().elements(ints.iter().copied().map(message)).encode().unwrap()
}

/// A bundle that holds an empty context `/_x`. That is a copy of `/sx`, which is first in its bundle too.
pub fn nest() -> Vec<u8> {
    const STATUS_CONTEXT: Range<usize> = SX - HEAD..WORKING - HEAD;
    let mut nested = context_image(&bundle(&[]))[STATUS_CONTEXT].to_vec();
    nested[ADDRESS..][..3].copy_from_slice(b"/_x");
    [bundle(&[]), nested].concat()
}

/// It has 256 bytes of free space when it is empty.
pub fn context_image(contents: &[u8]) -> Vec<u8> {
    ImageBuilder::context(&layout()).free_space(256).contents("context", contents).build().unwrap()
}

pub fn vm_image(stack: &[i32]) -> Vec<u8> {
    let builder = ImageBuilder::vm(&layout()).register_size(ROOM - 16);
    builder.contents("stack", bundle(stack)).build().unwrap()
}

pub fn context_of(contents: &[u8]) -> Trial {
    Trial::of(Subject::image(context_image(contents), &layout()))
}

pub fn context(ints: &[i32]) -> Trial {
    context_of(&bundle(ints))
}

pub fn vm(stack: &[i32]) -> Trial {
    Trial::of(Subject::image(vm_image(stack), &layout()))
}

pub fn bare(ints: &[i32]) -> Trial {
    let bundle = bundle(ints);
    Trial::of(Subject::bare([&(bundle.len() as i32).to_be_bytes(), &bundle[..]].concat()))
}

pub fn null() -> Trial {
    Trial::of(Subject::default())
}

pub fn sets(offset: usize, word: i32) -> impl Fn(&mut [u8]) {
    move |image| image[offset..offset + 4].copy_from_slice(&word.to_be_bytes())
}

pub fn pokes(offset: usize, byte: u8) -> impl Fn(&mut [u8]) {
    move |image| image[offset] = byte
}

/// Gives the context at `address` another bundle, and keeps the image valid.
pub fn puts(address: &str, bundle: Vec<u8>) -> impl Fn(&mut [u8]) {
    move |image| {
        Refill::find(image, &layout(), address.as_bytes()).unwrap().put(image, &bundle).unwrap();
    }
}

pub fn both(first: impl Fn(&mut [u8]), second: impl Fn(&mut [u8])) -> impl Fn(&mut [u8]) {
    move |image| {
        first(image);
        second(image);
    }
}
