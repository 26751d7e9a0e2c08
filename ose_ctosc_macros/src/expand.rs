//! Encoded bytes and their holes as a Rust expression. It names no crate but `core`, so `osc!` works under any name.

use ose_ctosc::limits::MAX_PACKET_LEN;
use ose_ctosc::names::Scalar;
use ose_ctosc::notation::{Hole, HoleKind};
use ose_ctosc::tree::HoleId;
use ose_ctosc::tree::encoder::{Encoder, Mark, Patch, Spliced};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use crate::expressions::with_visible_groups;

pub(crate) fn array(encoded: &Encoder, holes: &[Hole]) -> TokenStream {
    // One byte string is many times cheaper for rustc than a list of numbers.
    let known = Literal::byte_string(&encoded.bytes);
    if holes.is_empty() {
        return quote!((*#known));
    }

    let out = local("out");
    let shifts = (0..encoded.splices.len()).map(|index| shift_after(encoded, holes, index));
    let template =
        if encoded.splices.is_empty() { quote!(*#known) } else { spliced(encoded, holes, &known) };
    // Expressions are evaluated in the order in which they were written.
    let mut values: Vec<_> = encoded
        .patches
        .iter()
        .filter_map(|patch| match *patch {
            Patch::Value { at, hole: HoleId(index) } => Some((index, at)),
            Patch::Size { .. } => None,
        })
        .collect();
    values.sort_by_key(|&(index, _)| index);
    let values = values.into_iter().map(|(index, at)| value(&holes[index], at));
    quote!(({
        #(#shifts)*
        #[allow(unused_mut)]
        let mut #out = #template;
        #(#values)*
        #out
    }))
}

/// A variable that the user's expressions cannot see.
fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// The constant that holds the summed length of the first `splices` splices.
fn shift(splices: usize) -> TokenStream {
    if splices == 0 {
        return quote!(0usize);
    }
    let name = format_ident!("__OSC_SHIFT_{splices}");
    quote!(#name)
}

fn position(Mark { offset, splices }: Mark) -> TokenStream {
    let shift = shift(splices);
    if splices == 0 { quote!(#offset) } else { quote!((#offset + #shift)) }
}

/// Defines the shift that splice `index` adds to.
fn shift_after(encoded: &Encoder, holes: &[Hole], index: usize) -> TokenStream {
    let splice = &encoded.splices[index];
    let len = match splice.content {
        Spliced::Constant(HoleId(hole)) => {
            let (bytes, bind) = (local("bytes"), bind_bytes(&holes[hole]));
            quote!({ #bind #bytes.len() })
        }
        Spliced::Padding { from, least } => {
            let (from, end) = (position(from), position(splice.at));
            quote!((#end - #from + #least).next_multiple_of(4) - (#end - #from))
        }
    };
    let (before, after) = (shift(index), shift(index + 1));
    quote!(const #after: usize = #before + #len;)
}

/// Statements that bind `bytes` to a constant's bytes.
fn bind_bytes(Hole { kind, expression, span }: &Hole) -> TokenStream {
    let (value, bytes, expression) =
        (local("value"), local("bytes"), with_visible_groups(expression));
    match kind {
        HoleKind::Str => quote!(let #value: &str = #expression; let #bytes = #value.as_bytes();),
        // A method call accepts an array, a slice or a reference to either, and this one is `const`.
        _ => {
            let slice = quote_spanned!(*span=> split_at(0).1);
            quote!(let #value = #expression; let #bytes: &[u8] = #value.#slice;)
        }
    }
}

/// A constant expression for the bytes with every splice and size in place.
fn spliced(encoded: &Encoder, holes: &[Hole], known: &Literal) -> TokenStream {
    let (out, rest, bytes) = (local("out"), local("rest"), local("bytes"));
    let copy_to = |at: Mark| {
        let at = position(at);
        quote!(#out.split_at_mut(#at).1.split_at_mut(#bytes.len()).0.copy_from_slice(#bytes);)
    };
    let copy_known = |start: Mark, end: Mark| {
        let (len, copy) = (end.offset - start.offset, copy_to(start));
        quote!(let (#bytes, #rest) = #rest.split_at(#len); #copy)
    };

    let mut steps = TokenStream::new();
    let mut start = Mark { offset: 0, splices: 0 };
    for splice in &encoded.splices {
        steps.extend(copy_known(start, splice.at));
        if let Spliced::Constant(HoleId(hole)) = splice.content {
            steps.extend([bind_bytes(&holes[hole]), refuse_nul(&holes[hole]), copy_to(splice.at)]);
        }
        start = Mark { splices: splice.at.splices + 1, ..splice.at };
    }
    let copy_rest = copy_to(start);
    steps.extend(quote!(let #bytes = #rest; #copy_rest));
    for patch in &encoded.patches {
        if let Patch::Size { at, start, end } = *patch {
            let (start, end, copy) = (position(start), position(end), copy_to(at));
            steps.extend(quote!(let #bytes = &((#end - #start) as u32).to_be_bytes(); #copy));
        }
    }

    let len = position(encoded.mark());
    quote!({
        const __OSC_LEN: usize = {
            ::core::assert!(#len <= #MAX_PACKET_LEN, "the packet passes the limit of 256 MiB");
            #len
        };
        #[allow(long_running_const_eval)]
        const __OSC_BYTES: [u8; __OSC_LEN] = {
            let mut #out = [0u8; __OSC_LEN];
            let #rest: &[u8] = #known;
            #steps
            #out
        };
        __OSC_BYTES
    })
}

fn refuse_nul(hole: &Hole) -> TokenStream {
    if hole.kind == HoleKind::Bytes {
        return TokenStream::new();
    }
    let bytes = local("bytes");
    let refusal = quote_spanned!(hole.span=> ::core::panic!("a NUL would end this string; write a blob instead"));
    quote!(if ::core::ffi::CStr::from_bytes_until_nul(#bytes).is_ok() { #refusal })
}

/// The statement that writes an expression's bytes at `at`.
fn value(hole: &Hole, at: Mark) -> TokenStream {
    let HoleKind::Scalar(scalar) = hole.kind else {
        unreachable!("a constant is spliced, not patched")
    };
    let (out, value) = (local("out"), local("value"));
    let (type_name, bytes) = match scalar {
        Scalar::I32 => (quote!(i32), quote!(#value.to_be_bytes())),
        Scalar::I64 => (quote!(i64), quote!(#value.to_be_bytes())),
        Scalar::U8 => (quote!(u8), quote!([#value])),
        Scalar::U32 => (quote!(u32), quote!(#value.to_be_bytes())),
        Scalar::U64 => (quote!(u64), quote!(#value.to_be_bytes())),
        Scalar::F32 => (quote!(f32), quote!(#value.to_be_bytes())),
        Scalar::F64 => (quote!(f64), quote!(#value.to_be_bytes())),
        Scalar::Char => (quote!(char), quote!((#value as u32).to_be_bytes())),
        Scalar::Bool => (quote!(bool), quote!([if #value { b'T' } else { b'F' }])),
    };
    let places = (0..scalar.width()).map(|byte| position(Mark { offset: at.offset + byte, ..at }));
    let expression = with_visible_groups(&hole.expression);
    quote!(let #value: #type_name = #expression; [#(#out[#places]),*] = #bytes;)
}
