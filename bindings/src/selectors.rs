//! The algebra of selectors and queries.

use deckwatch::Selector;
use deckwatch::host::Document;
use deckwatch::host::selectors::{matches, query, selector};

use crate::values::Result;

#[uniffi::export]
fn parse_selector(selection: String) -> Result<String> {
    Ok(selector(&selection)?.to_string())
}

#[uniffi::export]
fn selector_matches(text: String, labels: String) -> Result<bool> {
    Ok(matches(&text.parse()?, &labels)?)
}

#[uniffi::export]
fn selector_contains(one: String, other: String) -> Result<bool> {
    Ok(one.parse::<Selector>()?.contains(&other.parse()?))
}

#[uniffi::export]
fn selector_union(one: String, other: String) -> Result<String> {
    Ok(one.parse::<Selector>()?.union(&other.parse()?).to_string())
}

#[uniffi::export]
fn parse_query(options: String) -> Result<String> {
    Ok(query(&options)?.to_document())
}

#[uniffi::export]
fn query_contains(one: String, other: String) -> Result<bool> {
    Ok(query(&one)?.contains(&query(&other)?))
}

#[uniffi::export]
fn query_union(one: String, other: String) -> Result<String> {
    Ok(query(&one)?.union(&query(&other)?)?.to_document())
}
