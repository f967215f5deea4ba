//! What a watch selects and keeps.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Options, Selection, one_or_many, setters};
use crate::client::check_namespace;
use crate::selector::{Query, ShardBy};
use crate::store::{Projection, ViewOptions};
use crate::{Error, Result};

/// What a watch does when the server has no such kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IfMissing {
    /// Fail to sync, with [`ErrorKind::NotFound`](crate::ErrorKind::NotFound).
    #[default]
    Error,
    /// Count as synced and empty until the kind is installed.
    Wait,
}

/// Options for [`Cluster::watch`](crate::Cluster::watch). By default everything is kept.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WatchOptions {
    #[serde(deserialize_with = "one_or_many")]
    namespace: Option<Vec<String>>,
    labels: Selection,
    fields: Selection,
    indexes: BTreeMap<String, String>,
    #[serde(deserialize_with = "one_or_many")]
    keep: Option<Vec<String>>,
    #[serde(deserialize_with = "one_or_many")]
    drop: Option<Vec<String>>,
    metadata_only: bool,
    if_missing: IfMissing,
    shard_by: Option<ShardBy>,
}

impl Options for WatchOptions {}

impl WatchOptions {
    /// Watches this namespace, beside any named before. With none, all are watched.
    #[must_use]
    pub fn namespace(mut self, name: impl Into<String>) -> Self {
        self.namespace.get_or_insert_default().push(name.into());
        self
    }

    super::selector_setters!();
    super::cache_setters!();

    setters! {
        /// Asks the server for nothing but each object's metadata.
        metadata_only: bool;
        /// What to do when the server has no such kind.
        if_missing: IfMissing;
        /// During a run with shards, holds only this replica's part. By default it holds everything.
        shard_by: ShardBy;
    }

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
        })
    }
}
