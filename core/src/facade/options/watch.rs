//! What a watch selects and keeps.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Options, Selection, one_or_many};
use crate::client::check_namespace;
use crate::selector::{Query, Selector, ShardBy};
use crate::store::{Projection, ViewOptions};
use crate::{Error, Result};

/// What a watch does when the server has no such kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IfMissing {
    /// Fail to sync, with a `not_found` error.
    #[default]
    Error,
    /// Count as synced and empty until the kind is installed.
    Wait,
}

/// What a watch selects and keeps. By default, everything.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WatchOptions {
    /// The namespaces to watch. By default, all.
    #[serde(deserialize_with = "one_or_many")]
    pub(super) namespace: Option<Vec<String>>,
    /// A label selector, as kubectl takes it.
    pub(super) labels: Selection,
    /// A field selector, as kubectl takes it.
    pub(super) fields: Selection,
    /// Indexes by name, each on a field path such as `spec.containers[*].image`.
    pub(super) indexes: BTreeMap<String, String>,
    /// Store only these field paths, and what identifies an object.
    #[serde(deserialize_with = "one_or_many")]
    pub(super) keep: Option<Vec<String>>,
    /// Store all but these field paths.
    #[serde(deserialize_with = "one_or_many")]
    pub(super) drop: Option<Vec<String>>,
    /// Ask the server for nothing but each object's metadata.
    pub(super) metadata_only: bool,
    /// What to do when the server has no such kind.
    pub(super) if_missing: IfMissing,
    /// In a run with shards, hold only this replica's part. By default it holds everything.
    pub(super) shard_by: Option<ShardBy>,
    /// A label selector on namespaces. The watch follows those that match, as they come and go.
    pub(super) namespace_labels: Option<Selection>,
}

impl Options for WatchOptions {}

impl WatchOptions {
    /// The namespaces named, each once; none means all.
    pub(crate) fn namespaces(&self) -> Result<Vec<String>> {
        if self.namespace.as_ref().is_some_and(Vec::is_empty) {
            let error = Error::bad_option("namespace", "the list is empty");
            return Err(error.advice("leave it out to watch all namespaces"));
        }
        let mut names = self.namespace.clone().unwrap_or_default();
        names.iter().try_for_each(|name| check_namespace(name))?;
        names.sort();
        names.dedup();
        Ok(names)
    }

    pub(crate) fn selectors(&self) -> Result<Query> {
        Ok(Query { namespace: None, labels: self.labels.labels()?, fields: self.fields.fields()? })
    }

    pub(crate) fn namespace_selector(&self) -> Result<Option<Selector>> {
        let labels = self.namespace_labels.as_ref().map(Selection::labels).transpose();
        labels.map_err(|error| Error::bad_option("namespace_labels", error.to_string()))
    }

    pub(crate) fn view(&self, description: String) -> Result<ViewOptions> {
        let dropped = self.drop.as_deref().unwrap_or_default();
        let projection = Projection::parse(self.keep.as_deref(), dropped, self.metadata_only)?;
        let index = |(name, text): (&String, &String)| {
            let path = text.parse()?;
            if self.metadata_only && !Projection::is_metadata(&path) {
                return Err(Error::invalid(format!("metadata_only cannot index {text:?}"))
                    .advice("use keep, which indexes objects before it prunes them"));
            }
            Ok((name.clone(), path))
        };
        let indexes = self.indexes.iter().map(index).collect::<Result<_>>()?;
        let waits_for_kind = self.if_missing == IfMissing::Wait;
        Ok(ViewOptions {
            description,
            projection,
            indexes,
            waits_for_kind,
            shard_by: self.shard_by,
            is_divided: self.namespaces()?.len() > 1 || self.namespace_labels.is_some(),
            namespace_selector: None,
        })
    }
}
