//! Notation in a file.

use std::path::Path;
use std::{env, fs};

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::LitStr;

pub(crate) fn expand(input: proc_macro::TokenStream) -> Result<TokenStream, syn::Error> {
    let name: LitStr = syn::parse2(input.into())?;
    let (span, name) = (name.span(), name.value());
    let path = Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(&name);
    let unreadable =
        |error| syn::Error::new(span, format!("cannot read {}: {error}", path.display()));
    let text = fs::read_to_string(&path).map_err(unreadable)?;
    let path = std::path::absolute(&path).map_err(unreadable)?.display().to_string();

    // The compiler's own lexer would not say on which line a token is.
    proc_macro2::fallback::force();
    let encoded = ose_ctosc::encode(&text);
    proc_macro2::fallback::unforce();

    let bytes = Literal::byte_string(&encoded.map_err(|error| {
        let place =
            error.line().zip(error.column()).map(|(line, column)| format!(":{line}:{column}"));
        syn::Error::new(span, format!("{name}{}: {}", place.unwrap_or_default(), error.message()))
    })?);
    // Only `include_bytes!` tells Cargo to compile again when the file changes.
    Ok(quote!(({ const _: &[u8] = ::core::include_bytes!(#path); *#bytes })))
}
