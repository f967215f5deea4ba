//! What a subscription delivers.

use std::time::Duration;

use serde::Deserialize;

use super::{Options, seconds};
use crate::Result;
use crate::store::{MailboxOptions, OnLag};

/// What a subscription delivers.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SubscribeOptions {
    /// Whether to start with the current contents, as added events. The default is to.
    pub(super) initial: bool,
    /// The time between resync events for every object.
    #[serde(deserialize_with = "seconds")]
    pub(super) resync: Option<Duration>,
    /// Deliver each listing whole, instead of its differences.
    pub(super) resets: bool,
    /// How many bytes of unread events are kept exactly: 64 MiB by default.
    pub(super) buffer_bytes: usize,
    /// What happens past that budget.
    pub(super) on_lag: OnLag,
}

impl Default for SubscribeOptions {
    fn default() -> Self {
        let on_lag = OnLag::default();
        Self { initial: true, resync: None, resets: false, buffer_bytes: 64 << 20, on_lag }
    }
}

impl Options for SubscribeOptions {}

impl SubscribeOptions {
    pub(crate) fn mailbox(&self) -> MailboxOptions {
        let Self { initial, resets, buffer_bytes: budget, on_lag, .. } = *self;
        MailboxOptions { initial, resets, budget, on_lag }
    }

    pub(crate) fn resync_period(&self) -> Result<Option<Duration>> {
        super::resync_period(self.resync)
    }
}
