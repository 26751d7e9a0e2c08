use proc_macro2::{TokenStream, TokenTree};

use super::{Parsed, SyntaxError};
use crate::limits::MAX_RUST_DEPTH;

/// Refuses Rust whose brackets nest too deeply for `syn`, which recurses. This does not.
///
/// # Errors
///
/// The first bracket past the limit.
pub fn check_depth(tokens: &TokenStream) -> Parsed<()> {
    let mut open = vec![tokens.clone().into_iter()];
    while let Some(innermost) = open.last_mut() {
        match innermost.next() {
            Some(TokenTree::Group(group)) if open.len() > MAX_RUST_DEPTH => {
                let message =
                    format!("this Rust nests deeper than the limit of {MAX_RUST_DEPTH} levels");
                return Err(SyntaxError::new(group.span_open(), message));
            }
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    Ok(())
}
