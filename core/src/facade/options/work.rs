//! Options of queues and controllers.

use std::time::Duration;

use serde::Deserialize;

use super::{Options, SubscribeOptions, check_manager, positive, seconds, setters, text_setters};
use crate::controller::{Filter, Trigger};
use crate::queue::QueueSettings;
use crate::{Error, Result};

const FIRST_BACKOFF: Duration = Duration::from_millis(5);
const MAX_BACKOFF: Duration = Duration::from_secs(1000);
const MAX_WORKERS: usize = 100_000;

/// Options for [`Cluster::queue`](crate::Cluster::queue).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct QueueOptions {
    #[serde(deserialize_with = "seconds")]
    backoff: Duration,
    #[serde(deserialize_with = "seconds")]
    max_backoff: Duration,
    buffer_bytes: usize,
}

impl Default for QueueOptions {
    fn default() -> Self {
        Self { backoff: FIRST_BACKOFF, max_backoff: MAX_BACKOFF, buffer_bytes: 64 << 20 }
    }
}

impl Options for QueueOptions {}

impl QueueOptions {
    setters! {
        /// The wait after a key's first failure, which then doubles: 5 ms by default.
        backoff: Duration;
        /// The longest that it grows to: 1,000 s by default.
        max_backoff: Duration;
        /// How many bytes of events are kept exactly, before they merge per key: 64 MiB by default.
        buffer_bytes: usize;
    }

    pub(crate) fn settings(&self) -> Result<QueueSettings> {
        Ok(QueueSettings {
            first_backoff: positive("backoff", self.backoff)?,
            max_backoff: positive("max_backoff", self.max_backoff)?,
            buffer_bytes: self.buffer_bytes,
        })
    }
}

/// Options for [`Queue::feed`](crate::Queue::feed).
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FeedOptions {
    initial: Option<bool>,
    #[serde(deserialize_with = "seconds")]
    resync: Option<Duration>,
}

impl Options for FeedOptions {}

impl FeedOptions {
    setters! {
        /// Whether to start with the current contents. The default is to.
        initial: bool;
        /// Adds every key this often.
        resync: Duration;
    }

    pub(crate) fn subscription(&self) -> SubscribeOptions {
        let options =
            self.initial.into_iter().fold(SubscribeOptions::default(), SubscribeOptions::initial);
        self.resync.into_iter().fold(options, SubscribeOptions::resync)
    }
}

/// Options for [`Cluster::controller`](crate::Cluster::controller).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ControllerOptions {
    pub(crate) name: Option<String>,
    pub(crate) replaces: Vec<String>,
    workers: usize,
    pub(crate) trigger: Trigger,
    #[serde(skip)]
    pub(crate) when: Option<Filter>,
    #[serde(deserialize_with = "seconds")]
    pub(crate) timeout: Option<Duration>,
    #[serde(deserialize_with = "seconds")]
    pub(crate) resync: Option<Duration>,
    #[serde(deserialize_with = "seconds")]
    backoff: Duration,
    #[serde(deserialize_with = "seconds")]
    max_backoff: Duration,
}

impl Default for ControllerOptions {
    fn default() -> Self {
        Self {
            name: None,
            replaces: Vec::new(),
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
    text_setters! {
        /// Its name in logs and metrics, and its field manager: by default the kind, as it was given.
        name;
    }

    /// A former field manager, beside any named before, whose fields an apply takes over.
    #[must_use]
    pub fn replaces(mut self, manager: impl Into<String>) -> Self {
        self.replaces.push(manager.into());
        self
    }

    setters! {
        /// How many keys are reconciled at once: 4 by default.
        workers: usize;
        /// Which modifications of a primary object cause a reconcile.
        trigger: Trigger;
        /// Which events of the primary watch cause a reconcile.
        when: Filter;
        /// Cancels a handler that runs longer, and counts that as a failure.
        timeout: Duration;
        /// Reconciles every object this often.
        resync: Duration;
        /// The wait after a key's first failure, which then doubles: 5 ms by default.
        backoff: Duration;
        /// The longest that it grows to: 1,000 s by default.
        max_backoff: Duration;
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
        Ok((
            self.workers,
            QueueOptions::default()
                .backoff(self.backoff)
                .max_backoff(self.max_backoff)
                .settings()?,
        ))
    }
}
