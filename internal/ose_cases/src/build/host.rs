//! What a case's function is handed, in C and in Rust. `worker/host.rs` fills it in.

use std::ffi::{c_char, c_int, c_void};

use ose_engine::assert_c_layout;

pub(super) const HOST: &str = "
__extension__ typedef long long ose_verify_int;
struct ose_verify_value { ose_verify_int integer; double real; char *bytes; };
struct ose_verify_host {
    void (*threw)(const void *, const char *, const char *, int);
    void *state;
    char *bundle, *packet, *buffer;
    int32_t packet_size, buffer_size;
    const char *case_name;
    const struct ose_verify_value *values;
    void (*begin_call)(void *);
    int (*next_step)(void *, int);
    void (*returned_int)(void *, ose_verify_int, double);
    void (*returned_float)(void *, double);
    void (*returned_pointer)(void *, const void *, ose_verify_int);
    void (*end_call)(void *);
    void (*condition)(void *, int);
    void (*report)(void *);
    void (*hold)(const void *, size_t);
    void (*hold_variables)(const void *, const void *, const void *, int);
};
";

#[repr(C)]
pub(crate) struct Host {
    /// It comes first, for the runtime to find.
    pub threw: unsafe extern "C" fn(&Host, *const c_char, *const c_char, c_int),
    /// A `HostState`, or null if nothing is to be recorded.
    pub state: *mut c_void,
    pub bundle: *mut u8,
    pub packet: *mut u8,
    pub buffer: *mut u8,
    pub packet_size: i32,
    pub buffer_size: i32,
    pub case_name: *const c_char,
    pub values: *const CValue,
    pub begin_call: extern "C" fn(*mut c_void),
    pub next_step: extern "C" fn(*mut c_void, c_int) -> c_int,
    pub returned_int: extern "C" fn(*mut c_void, i64, f64),
    pub returned_float: extern "C" fn(*mut c_void, f64),
    pub returned_pointer: unsafe extern "C" fn(*mut c_void, *const c_void, i64),
    pub end_call: extern "C" fn(*mut c_void),
    pub condition: extern "C" fn(*mut c_void, c_int),
    pub report: extern "C" fn(*mut c_void),
    pub hold: unsafe extern "C" fn(*const u8, usize),
    pub hold_variables: unsafe extern "C" fn(*const u8, *const u8, *const u8, c_int),
}

#[repr(C)]
pub(crate) struct CValue {
    pub integer: i64,
    pub real: f64,
    pub bytes: *mut u8,
}

pub(super) fn layout_assertions() -> String {
    let host = assert_c_layout! { "ose_verify_host", Host {
        threw, state, bundle, packet, buffer, packet_size, buffer_size, case_name, values,
        begin_call, next_step, returned_int, returned_float, returned_pointer, end_call, condition,
        report, hold, hold_variables
    } };
    host + &assert_c_layout!("ose_verify_value", CValue { integer, real, bytes })
}
