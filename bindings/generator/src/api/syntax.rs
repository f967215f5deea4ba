//! Reads attributes and types of Rust source.

use anyhow::{Context, Result, bail};
use syn::{Attribute, Expr, GenericArgument, Lit, Meta, PathArguments};

/// As one paragraph.
pub fn doc_of(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|it| match &it.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => text_of(&pair.value),
        _ => None,
    });
    lines.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The value of `#[attribute(name = "value")]`, which is empty for `#[attribute(name)]`.
pub fn setting(attributes: &[Attribute], attribute: &str, name: &str) -> Option<String> {
    let list = syn::punctuated::Punctuated::<Meta, syn::Token![,]>::parse_terminated;
    let named = attributes.iter().filter(|it| it.path().is_ident(attribute));
    let mut settings = named.filter_map(|it| it.parse_args_with(list).ok()).flatten();
    match settings.find(|it| it.path().is_ident(name))? {
        Meta::NameValue(pair) => text_of(&pair.value),
        _ => Some(String::new()),
    }
}

fn text_of(value: &Expr) -> Option<String> {
    match value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

/// A type's name and arguments, with no module and no space.
pub fn spell(of: &syn::Type) -> Result<String> {
    let path = match of {
        syn::Type::Path(path) => path,
        syn::Type::Reference(it) => return spell(&it.elem),
        syn::Type::Tuple(it) if it.elems.is_empty() => return Ok("()".into()),
        _ => bail!("a type must be a name"),
    };
    let last = path.path.segments.last().context("a type has no name")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return Ok(last.ident.to_string());
    };
    let inner = arguments.args.iter().filter_map(|it| match it {
        GenericArgument::Type(inner) => Some(spell(inner)),
        _ => None,
    });
    Ok(format!("{}<{}>", last.ident, inner.collect::<Result<Vec<_>>>()?.join(",")))
}
