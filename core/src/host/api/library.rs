//! The calls that need no other handle.

use crate::host::documents::Document;
use crate::host::durations;
use crate::host::logs::LogQueue;
use crate::host::selectors::{matches, query, selector};
use crate::selector::Selector;
use crate::store::EventKind;
use crate::{Result, json};

/// The first handle, whose methods give all others.
pub(crate) struct Library;

impl Library {
    /// Waits until there is a log record to take.
    pub async fn logs_ready(&self) {
        LogQueue::current().ready().await;
    }

    /// The log records that are waiting, as JSON.
    pub fn take_logs(&self) -> String {
        LogQueue::current().take().to_document()
    }

    /// The canonical text of a label selector, from a JSON string or object.
    pub fn parse_selector(&self, selection: String) -> Result<String> {
        Ok(selector(&selection)?.to_string())
    }

    pub fn selector_matches(&self, text: String, labels: String) -> Result<bool> {
        matches(&text.parse()?, &labels)
    }

    pub fn selector_contains(&self, one: String, other: String) -> Result<bool> {
        Ok(one.parse::<Selector>()?.contains(&other.parse()?))
    }

    pub fn selector_union(&self, one: String, other: String) -> Result<String> {
        Ok(one.parse::<Selector>()?.union(&other.parse()?).to_string())
    }

    /// A query's canonical parts, from a JSON object with any of `namespace`, `labels` and `fields`.
    pub fn parse_query(&self, parts: String) -> Result<String> {
        Ok(query(&parts)?.to_document())
    }

    pub fn query_contains(&self, one: String, other: String) -> Result<bool> {
        Ok(query(&one)?.contains(&query(&other)?))
    }

    pub fn query_union(&self, one: String, other: String) -> Result<String> {
        Ok(query(&one)?.union(&query(&other)?)?.to_document())
    }

    /// The type of an event for a reader who sees an object only while it fits a model, if any.
    pub fn restricted(&self, kind: String, fitted: bool, fits: bool) -> Result<Option<&str>> {
        Ok(kind.parse::<EventKind>()?.restricted(fitted, fits).map(EventKind::as_str))
    }

    /// Refuses a typed patch with fields at their defaults. `chosen` is `full` without those.
    pub fn check_typed_patch(&self, full: String, chosen: String) -> Result<()> {
        json::validate(&full).and(json::validate(&chosen))?;
        json::unset_or_default(full.trim(), chosen.trim()).map_err(|it| it.context("cannot patch"))
    }

    pub fn format_duration(&self, nanoseconds: i64) -> String {
        durations::format_duration(nanoseconds)
    }

    pub fn parse_duration(&self, text: String) -> Result<i64> {
        durations::parse_duration(&text)
    }
}
