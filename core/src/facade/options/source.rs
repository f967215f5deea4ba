//! Options for watches on sources other than Kubernetes.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use super::{Options, one_or_many, positive, seconds};
use crate::Result;
use crate::store::{Projection, ViewOptions};

/// What a watch on a source other than Kubernetes keeps.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SourceOptions {
    /// Indexes by name, each on a field path such as `spec.containers[*].image`.
    pub(super) indexes: BTreeMap<String, String>,
    /// Store only these field paths, and what identifies an object.
    #[serde(deserialize_with = "one_or_many")]
    pub(super) keep: Option<Vec<String>>,
    /// Store all but these field paths.
    #[serde(deserialize_with = "one_or_many")]
    pub(super) drop: Option<Vec<String>>,
    /// How long a poll's fetch, or any source that owes an answer, may stay silent: 30 s by default.
    #[serde(deserialize_with = "seconds")]
    pub(super) timeout: Duration,
}

impl Default for SourceOptions {
    fn default() -> Self {
        Self { indexes: BTreeMap::new(), keep: None, drop: None, timeout: Duration::from_secs(30) }
    }
}

impl Options for SourceOptions {}

impl SourceOptions {
    pub(crate) fn checked_timeout(&self) -> Result<Duration> {
        positive("timeout", self.timeout)
    }

    /// Makes `keep` spare the field that names a row.
    pub(crate) fn keeping_key(mut self, path: &str) -> Self {
        self.keep.iter_mut().for_each(|kept| kept.push(path.to_owned()));
        self
    }

    pub(crate) fn view(&self, description: String) -> Result<ViewOptions> {
        let projection = Projection::parse(
            self.keep.as_deref(),
            self.drop.as_deref().unwrap_or_default(),
            false,
        )?;
        let index = |(name, path): (&String, &String)| Ok((name.clone(), path.parse()?));
        let indexes = self.indexes.iter().map(index).collect::<Result<_>>()?;
        Ok(ViewOptions { description, projection, indexes, ..ViewOptions::default() })
    }
}
