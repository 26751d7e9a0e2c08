//! The sample C library and its fixtures, as the tests see them.

#![allow(unsafe_code)]

use std::ffi::{c_char, c_int};
use std::sync::LazyLock;

use ose_fixtures::{Fixture, Layout};

include!("../sample/fixtures/context.rs");
include!("../sample/fixtures/vm.rs");

pub static LAYOUT: LazyLock<Layout> = LazyLock::new(|| {
    Layout::from_headers(concat!(env!("CARGO_MANIFEST_DIR"), "/sample/include")).unwrap()
});
pub static CONTEXT: LazyLock<Fixture> =
    LazyLock::new(|| Fixture::load(OSE_TEST_BUNDLE, &LAYOUT).unwrap());
pub static VM: LazyLock<Fixture> = LazyLock::new(|| Fixture::load(OSE_TEST_VM, &LAYOUT).unwrap());

/// `enum sample_fault`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub enum Fault {
    None,
    WrongResult,
    DirtyPadding,
    DirtyFreeSpace,
    WrongFreeLength,
    WritesNeighbour,
    OverrunsEnd,
    ReadsBeforeStart,
    WrongLiteralLength,
    RefusesGoodInput,
    LoopsForEver,
    Exits,
}

unsafe extern "C" {
    pub static mut sample_fault: Fault;
    pub fn sample_new_vm(image: *mut u8, size: i32, register_size: i32) -> *mut u8;
    pub fn sample_count(bundle: *mut u8) -> i32;
    pub fn sample_push_int(bundle: *mut u8, value: i32);
    pub fn sample_push_string(bundle: *mut u8, text: *const c_char);
    pub fn sample_drop(bundle: *mut u8);
    pub fn sample_dup(bundle: *mut u8);
    pub fn sample_swap(bundle: *mut u8);
    pub fn sample_find(bundle: *mut u8, address: *const c_char) -> i32;
    pub fn sample_add(vm: *mut u8);
    pub fn sample_lookup(vm: *mut u8, address: *const c_char);
    pub fn sample_step(vm: *mut u8) -> c_int;

    pub static mut release_fault: Fault;
    pub fn release_push_int(bundle: *mut u8, value: i32);
    pub fn release_swap(bundle: *mut u8);
    pub fn release_add(vm: *mut u8);
}
