//! Options for watches on sources other than Kubernetes.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use super::{Options, one_or_many, positive, seconds, setters};
use crate::Result;
use crate::store::{Projection, ViewOptions};

/// Options for a watch on a [`Source`](crate::Source), a poll or a [`Feed`](crate::Feed).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SourceOptions {
    indexes: BTreeMap<String, String>,
    #[serde(deserialize_with = "one_or_many")]
    keep: Option<Vec<String>>,
    #[serde(deserialize_with = "one_or_many")]
    drop: Option<Vec<String>>,
    #[serde(deserialize_with = "seconds")]
    timeout: Duration,
}

impl Default for SourceOptions {
    fn default() -> Self {
        Self { indexes: BTreeMap::new(), keep: None, drop: None, timeout: Duration::from_secs(30) }
    }
}

impl Options for SourceOptions {}

impl SourceOptions {
    super::cache_setters!();

    setters! {
        /// How long the source may stay silent when it owes an answer: 30 s by default.
        timeout: Duration;
    }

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
