//! The algebra of selectors and queries, on JSON text. A host needs to hold no handle for either.

use std::collections::HashMap;

use serde::Deserialize;

use crate::facade::{Options, Selection};
use crate::selector::{Query, Selector};
use crate::{Error, Result};

/// A label selector, from a JSON string or object. `null` selects everything.
pub fn selector(selection: &str) -> Result<Selector> {
    if selection == "null" {
        return Ok(Selector::default());
    }
    Selection::from_json(selection)?.labels()
}

/// Whether a selector matches a JSON object of labels. `null` is no labels.
pub fn matches(selector: &Selector, labels: &str) -> Result<bool> {
    let labels: Option<HashMap<String, String>> = serde_json::from_str(labels)
        .map_err(|_| Error::invalid("labels must be a mapping of text to text"))?;
    Ok(selector.matches_labels(|key| labels.as_ref()?.get(key)))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct QueryOptions {
    namespace: Option<String>,
    labels: Selection,
    fields: Selection,
}

impl Options for QueryOptions {}

/// A query, from a JSON object with any of `namespace`, `labels` and `fields`.
pub fn query(options: &str) -> Result<Query> {
    let QueryOptions { namespace, labels, fields } = QueryOptions::from_json(options)?;
    Ok(Query { namespace, labels: labels.labels()?, fields: fields.fields()? })
}
