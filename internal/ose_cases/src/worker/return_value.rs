//! A call's value of any type, in words that are the same wherever its memory lies.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;

use ose_engine::isolation::in_callback;

/// What `__builtin_classify_type` gives, and our own for `const char *` and for a C++ container's bytes.
const TEXT: c_int = -1;
const BYTES: c_int = -2;
const INTEGERS: Range<c_int> = 1..5;
const POINTER: c_int = 5;
const REAL: c_int = 8;

#[derive(Default)]
pub(super) struct ReturnValue {
    /// Each stretch of the call's memory, with the address that the call was given for it.
    pub areas: Vec<(Range<usize>, usize)>,
    pub value: Option<String>,
}

impl ReturnValue {
    fn place(&self, address: usize) -> Option<String> {
        let (_, origin) =
            self.areas.iter().find(|(area, _)| (area.start..=area.end).contains(&address))?;
        Some(format!("a pointer to offset {}", address.wrapping_sub(*origin).cast_signed()))
    }
}

/// # Safety
///
/// `return_value` is null or a `ReturnValue`, and `value` has `len` bytes, of a type in `class`. If the library
/// returns a string that is none, the read crashes the isolated case.
pub(super) unsafe extern "C" fn keep(
    return_value: *mut c_void,
    value: *const u8,
    len: usize,
    class: c_int,
) {
    // SAFETY: by this function's contract.
    in_callback(|| unsafe {
        if len > 0
            && let Some(return_value) = return_value.cast::<ReturnValue>().as_mut()
        {
            return_value.value =
                Some(in_words(return_value, std::slice::from_raw_parts(value, len), class));
        }
    })
}

/// # Safety
///
/// `bytes` are a value of a type in `class`.
unsafe fn in_words(return_value: &ReturnValue, bytes: &[u8], class: c_int) -> String {
    let len = bytes.len();
    let address = bytes.try_into().map_or(0, usize::from_ne_bytes);
    match (class, bytes) {
        (BYTES, _) => format!("b\"{}\"", bytes.escape_ascii()),
        (TEXT | POINTER, _) if address == 0 => "null".into(),
        (TEXT | POINTER, _) => return_value.place(address).unwrap_or_else(|| match class {
            // SAFETY: by this function's contract.
            TEXT => format!("{:?}", unsafe {
                CStr::from_ptr(bytes.as_ptr().cast::<*const c_char>().read_unaligned())
            }),
            _ => "a pointer".into(),
        }),
        (REAL, &[a, b, c, d]) => f32::from_ne_bytes([a, b, c, d]).to_string(),
        (REAL, _) if len == 8 => f64::from_bits(address as u64).to_string(),
        (_, &[a]) if INTEGERS.contains(&class) => a.cast_signed().to_string(),
        (_, &[a, b]) if INTEGERS.contains(&class) => i16::from_ne_bytes([a, b]).to_string(),
        (_, &[a, b, c, d]) if INTEGERS.contains(&class) => {
            i32::from_ne_bytes([a, b, c, d]).to_string()
        }
        _ if INTEGERS.contains(&class) && len == size_of::<usize>() => {
            address.cast_signed().to_string()
        }
        // A struct may hold pointers too.
        _ => {
            let word = |word: &[u8]| {
                word.try_into()
                    .ok()
                    .and_then(|word| return_value.place(usize::from_ne_bytes(word)))
                    .unwrap_or_else(|| format!("{word:02x?}"))
            };
            Vec::from_iter(bytes.chunks(size_of::<usize>()).map(word)).join(", ")
        }
    }
}
