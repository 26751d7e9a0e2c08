//! [`osc!`] and [`include_osc!`]: OSC packets as byte arrays, built at compile time.

#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]

mod expand;
mod expressions;
mod include;

use std::sync::RwLock;

use ose_ctosc::notation::{Cursor, Parser, SyntaxError};
use proc_macro2::Span;
use quote::quote_spanned;

/// `include_osc!` changes proc-macro2's lexer for all threads, and an editor expands on several.
static LEXER: RwLock<()> = RwLock::new(());

/// An OSC packet as a `[u8; N]`, usable in `const` and `no_std`.
///
/// ```
/// # use ose_ctosc_macros::osc;
/// const PACKET: &[u8] = &osc! {
///     bundle(immediate) {
///         "/synth/freq"(440.0),
///         "/synth/name"("lead", b"\x01\x02", true),
///     }
/// };
/// assert_eq!(osc! { "/a"(1) }, *b"/a\0\0,i\0\0\0\0\0\x01");
/// ```
///
/// | written | tag | written | tag |
/// |---|---|---|---|
/// | `1`, `1i64` | `i`, `h` | `true`, `false`, `nil`, `impulse` | `T`, `F`, `N`, `I` |
/// | `1.5`, `1.5f64` | `f`, `d` | `'c'`, `symbol("x")` | `c`, `S` |
/// | `"text"` | `s` | `time(seconds, fraction)`, `time(immediate)` | `t` |
/// | `b"\x01"`, `blob(bundle {…})` | `b` | `rgba(1, 2, 3, 4)`, `midi(0, 0x90, 60, 127)` | `r`, `m` |
/// | `1u8`, `1u32`, `1u64` | `C`, `k`, `H` | `[1, 2]` | `[`, `]` |
///
/// Rust values fill typed holes. `i32(…)`, `f32(…)` and the other fixed-width types take any
/// expression; `str(…)`, `bytes(…)` and `packet(…)` take a constant.
///
/// ```
/// # use ose_ctosc_macros::osc;
/// const ADDRESS: &str = "/voice";
/// let note = 60;
/// assert_eq!(osc! { str(ADDRESS)(i32(note + 7)) }, osc! { "/voice"(67) });
/// ```
///
/// Every length is computed. To write a malformed packet, break exactly one thing:
///
/// ```
/// # use ose_ctosc_macros::osc;
/// let wrong_size = osc! { bundle { size(8) "/a"(1) } };
/// let dirty_padding = osc! { "/a"("x" pad(b"\0\0!")) };
/// let missing_argument = osc! { "/a" tags(",ii") (1) };
/// ```
#[proc_macro]
pub fn osc(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let _lexer = LEXER.read();
    let mut parser = Parser::for_macro(expressions::split);
    match parser.stream(Cursor::new(input.into(), Span::call_site())) {
        Ok(encoded) => expand::array(&encoded, &parser.into_holes()).into(),
        Err(SyntaxError { span, message }) => {
            quote_spanned!(span=> ::core::compile_error!(#message)).into()
        }
    }
}

/// [`osc!`] on the notation in a file, which the command `ose-verify` reads too.
///
/// A relative path starts at the crate's manifest. An edit to the file recompiles the crate, and a
/// mistake in it is a compile error that names its line.
///
/// ```compile_fail
/// const PACKET: &[u8] = &ose_ctosc_macros::include_osc!("Cargo.toml"); // Cargo.toml:1:1: …
/// ```
#[proc_macro]
pub fn include_osc(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let _lexer = LEXER.write();
    let refusal = |error: syn::Error| {
        let message = error.to_string();
        quote_spanned!(error.span()=> ::core::compile_error!(#message))
    };
    include::expand(input).unwrap_or_else(refusal).into()
}
