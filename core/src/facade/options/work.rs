//! Options of queues and controllers.

use std::time::Duration;

use serde::Deserialize;

use super::{Options, SubscribeOptions, check_manager, positive, seconds};
use crate::controller::{Filter, Trigger, check_type};
use crate::queue::QueueSettings;
use crate::{Error, Result};

const FIRST_BACKOFF: Duration = Duration::from_millis(5);
const MAX_BACKOFF: Duration = Duration::from_secs(1000);
const MAX_WORKERS: usize = 100_000;

/// How a queue retries, and what it keeps.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct QueueOptions {
    /// The wait after a key's first failure, which then doubles: 5 ms by default.
    #[serde(deserialize_with = "seconds")]
    pub(super) backoff: Duration,
    /// The longest that it grows to: 1,000 s by default.
    #[serde(deserialize_with = "seconds")]
    pub(super) max_backoff: Duration,
    /// How many bytes of events are kept exactly, before they merge per key: 64 MiB by default.
    pub(super) buffer_bytes: usize,
}

impl Default for QueueOptions {
    fn default() -> Self {
        Self { backoff: FIRST_BACKOFF, max_backoff: MAX_BACKOFF, buffer_bytes: 64 << 20 }
    }
}

impl Options for QueueOptions {}

impl QueueOptions {
    pub(crate) fn settings(&self) -> Result<QueueSettings> {
        Ok(QueueSettings {
            first_backoff: positive("backoff", self.backoff)?,
            max_backoff: positive("max_backoff", self.max_backoff)?,
            buffer_bytes: self.buffer_bytes,
        })
    }
}

/// Which events feed a queue.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FeedOptions {
    /// Whether to start with the current contents. The default is to.
    pub(super) initial: Option<bool>,
    /// Add every key this often.
    #[serde(deserialize_with = "seconds")]
    pub(super) resync: Option<Duration>,
}

impl Options for FeedOptions {}

impl FeedOptions {
    pub(crate) fn subscription(&self) -> SubscribeOptions {
        let options =
            self.initial.into_iter().fold(SubscribeOptions::default(), SubscribeOptions::initial);
        self.resync.into_iter().fold(options, SubscribeOptions::resync)
    }
}

/// How a controller works.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ControllerOptions {
    /// Its name in logs and metrics, and its field manager: by default the kind, as it was given.
    pub(crate) name: Option<String>,
    /// How many keys are reconciled at once: 4 by default.
    pub(super) workers: usize,
    /// Which modifications of a primary object cause a reconcile.
    pub(crate) trigger: Trigger,
    #[serde(skip)]
    pub(crate) when: Option<Filter>,
    /// After this long a reconcile or a timer is cancelled, which counts as a failure.
    #[serde(deserialize_with = "seconds")]
    pub(crate) timeout: Option<Duration>,
    /// The time between reconciles of every object.
    #[serde(deserialize_with = "seconds")]
    pub(crate) resync: Option<Duration>,
    /// The wait after a key's first failure, which then doubles: 5 ms by default.
    #[serde(deserialize_with = "seconds")]
    pub(super) backoff: Duration,
    /// The longest that it grows to: 1,000 s by default.
    #[serde(deserialize_with = "seconds")]
    pub(super) max_backoff: Duration,
    /// Former field managers, such as `kopf`, whose fields an apply takes over.
    pub(crate) replaces: Vec<String>,
    /// The type of a condition to keep: false after a failure or while an applied child is not
    /// ready, and else true.
    pub(crate) ready: Option<String>,
}

impl Default for ControllerOptions {
    fn default() -> Self {
        Self {
            name: None,
            replaces: Vec::new(),
            ready: None,
            workers: 4,
            trigger: Default::default(),
            when: None,
            timeout: None,
            resync: None,
            backoff: FIRST_BACKOFF,
            max_backoff: MAX_BACKOFF,
        }
    }
}

impl Options for ControllerOptions {}

impl ControllerOptions {
    /// Which events of the primary watch cause a reconcile.
    #[must_use]
    pub fn when(mut self, when: Filter) -> Self {
        self.when = Some(when);
        self
    }

    /// The workers and the queue's settings, if all the options are in range.
    pub(crate) fn checked(&self) -> Result<(usize, QueueSettings)> {
        if !(1..=MAX_WORKERS).contains(&self.workers) {
            return Err(Error::bad_option(
                "workers",
                format!("it must be from 1 to {MAX_WORKERS}"),
            ));
        }
        self.name.iter().try_for_each(|name| check_manager("name", name))?;
        self.replaces.iter().try_for_each(|name| check_manager("replaces", name))?;
        self.timeout.map(|it| positive("timeout", it)).transpose()?;
        super::resync_period(self.resync)?;
        let ready = self.ready.as_deref().map_or(Ok(()), check_type);
        ready.map_err(|error| Error::bad_option("ready", error.to_string()))?;
        Ok((
            self.workers,
            QueueOptions::default()
                .backoff(self.backoff)
                .max_backoff(self.max_backoff)
                .settings()?,
        ))
    }
}
