//! Options of the requests that read and write objects.

use serde::Deserialize;

use super::{Options, Selection};
use crate::Result;
use crate::client::{RequestOptions, check_namespace};
use crate::selector::Query;

impl Options for RequestOptions {}

/// Which objects to list on the server.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ListOptions {
    /// The namespace, in place of the resource's.
    pub(super) namespace: Option<String>,
    /// A label selector, as kubectl takes it.
    pub(super) labels: Selection,
    /// A field selector, as kubectl takes it.
    pub(super) fields: Selection,
}

impl Options for ListOptions {}

impl ListOptions {
    pub(crate) fn query(&self, home: Option<&str>) -> Result<Query> {
        let namespace = self.namespace.as_deref().or(home);
        namespace.map_or(Ok(()), check_namespace)?;
        Ok(Query {
            namespace: namespace.map(String::from),
            labels: self.labels.labels()?,
            fields: self.fields.fields()?,
        })
    }
}
