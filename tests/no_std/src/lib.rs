//! `osc!`, validation and printing build without std: with it, there would be two panic handlers.

#![no_std]

use ose_ctosc_macros::osc;
use ose_validate::{Dialect, show, validate};

const ADDRESS: &str = "/note";

pub const fn note(pitch: i32) -> [u8; 36] {
    osc! { bundle { str(ADDRESS)(i32(pitch)) } }
}

pub fn if_valid(packet: &[u8]) -> Option<impl core::fmt::Display> {
    validate(packet, Dialect::Osc).is_ok().then(|| show(packet))
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
