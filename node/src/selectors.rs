//! The algebra of selectors and queries.

use deckwatch::host::Document;
use deckwatch::host::selectors::{matches, query, selector};
use napi::Result;
use napi_derive::napi;

use crate::throwing;

#[napi(catch_unwind)]
pub fn parse_selector(selection: String) -> Result<String> {
    throwing(|| Ok(selector(&selection)?.to_string()))
}

#[napi(catch_unwind)]
pub fn selector_matches(selection: String, labels: String) -> Result<bool> {
    throwing(|| matches(&selector(&selection)?, &labels))
}

#[napi(catch_unwind)]
pub fn selector_contains(one: String, other: String) -> Result<bool> {
    throwing(|| Ok(selector(&one)?.contains(&selector(&other)?)))
}

#[napi(catch_unwind)]
pub fn selector_union(one: String, other: String) -> Result<String> {
    throwing(|| Ok(selector(&one)?.union(&selector(&other)?).to_string()))
}

#[napi(catch_unwind)]
pub fn parse_query(options: String) -> Result<String> {
    throwing(|| Ok(query(&options)?.to_document()))
}

#[napi(catch_unwind)]
pub fn query_contains(one: String, other: String) -> Result<bool> {
    throwing(|| Ok(query(&one)?.contains(&query(&other)?)))
}

#[napi(catch_unwind)]
pub fn query_union(one: String, other: String) -> Result<String> {
    throwing(|| Ok(query(&one)?.union(&query(&other)?)?.to_document()))
}
