//! The Rust expressions in holes, as `syn` reads them.

use ose_ctosc::notation::{SyntaxError, check_depth};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Token};

/// The expressions that commas separate. A comma in `pick::<u8, u8>()` or `|a, b| a` is none.
pub(crate) fn split(tokens: TokenStream) -> Result<Vec<TokenStream>, SyntaxError> {
    check_depth(&tokens)?;
    let trees: Vec<_> = tokens.clone().into_iter().collect();
    // With no comma there is nothing to find out, and rustc has the better messages.
    if !trees.iter().any(|tree| is_punct(tree, ',')) {
        return Ok(Vec::from_iter((!trees.is_empty()).then_some(tokens)));
    }
    let expressions = |input: ParseStream<'_>| {
        let mut expressions = Vec::new();
        while !input.is_empty() {
            let mut cursor = input.cursor();
            input.parse::<Expr>()?;
            let mut expression = TokenStream::new();
            while let Some((tree, next)) = cursor.token_tree().filter(|_| cursor < input.cursor()) {
                expression.extend([tree]);
                cursor = next;
            }
            expressions.push(expression);
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(expressions)
    };
    expressions.parse2(tokens).map_err(|error| SyntaxError::new(error.span(), error.to_string()))
}

fn is_punct(tree: &TokenTree, wanted: char) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

/// rustc forgets the invisible group around a `macro_rules!` fragment once a procedural macro has
/// handled it, which would turn `$sum * 2` into `1 + 2 * 2`. This puts parentheses in its place.
pub(crate) fn with_visible_groups(expression: &TokenStream) -> TokenStream {
    let mut trees = expression.clone().into_iter().peekable();
    let visible = std::iter::from_fn(|| {
        let group = match trees.next()? {
            TokenTree::Group(group) => group,
            other => return Some(other),
        };
        // A type before `::` cannot stand in parentheses.
        let needs_parentheses = group.delimiter() == Delimiter::None
            && has_operator(group.stream())
            && !trees.peek().is_some_and(|next| is_punct(next, ':'));
        let delimiter = if needs_parentheses { Delimiter::Parenthesis } else { group.delimiter() };
        let mut visible = Group::new(delimiter, with_visible_groups(&group.stream()));
        visible.set_span(if needs_parentheses { Span::mixed_site() } else { group.span() });
        Some(visible.into())
    });
    visible.collect()
}

/// Whether `fragment` is an expression that the tokens around it could split.
fn has_operator(fragment: TokenStream) -> bool {
    syn::parse2(fragment).is_ok_and(|expression| {
        !matches!(
            expression,
            Expr::Path(_) | Expr::Block(_) | Expr::Macro(_) | Expr::Infer(_) | Expr::Lit(_)
        )
    })
}
