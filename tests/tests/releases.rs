//! A program written against any release still compiles and passes.

extern crate renamed_macros as ose_ctosc_macros;

#[allow(unsafe_code, clippy::all, clippy::undocumented_unsafe_blocks, reason = "it is frozen")]
#[rustfmt::skip]
#[path = "../releases/1/program.rs"]
mod release_1;

#[allow(unsafe_code, clippy::all, clippy::undocumented_unsafe_blocks, reason = "it is frozen")]
mod release_2 {
    include!(concat!(env!("OUT_DIR"), "/release_2.rs"));
}

#[allow(clippy::all, reason = "it is frozen")]
#[rustfmt::skip]
#[path = "../releases/3/program.rs"]
mod release_3;

#[allow(clippy::all, reason = "it is frozen")]
#[rustfmt::skip]
#[path = "../releases/4/program.rs"]
mod release_4;
