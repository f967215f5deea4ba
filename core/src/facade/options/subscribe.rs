//! What a subscription delivers.

use std::time::Duration;

use serde::Deserialize;

use super::{Options, seconds, setters};
use crate::Result;
use crate::store::{MailboxOptions, OnLag};

/// Options for [`Watch::subscribe`](crate::Watch::subscribe).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SubscribeOptions {
    initial: bool,
    #[serde(deserialize_with = "seconds")]
    resync: Option<Duration>,
    resets: bool,
    buffer_bytes: usize,
    on_lag: OnLag,
}

impl Default for SubscribeOptions {
    fn default() -> Self {
        let on_lag = OnLag::default();
        Self { initial: true, resync: None, resets: false, buffer_bytes: 64 << 20, on_lag }
    }
}

impl Options for SubscribeOptions {}

impl SubscribeOptions {
    setters! {
        /// Whether to start with the current contents. The default is to.
        initial: bool;
        /// Repeats every object this often.
        resync: Duration;
        /// Delivers each listing whole, instead of its differences.
        resets: bool;
        /// How many bytes of unread events are kept exactly: 64 MiB by default.
        buffer_bytes: usize;
        /// What happens past that budget.
        on_lag: OnLag;
    }

    pub(crate) fn mailbox(&self) -> MailboxOptions {
        let Self { initial, resets, buffer_bytes: budget, on_lag, .. } = *self;
        MailboxOptions { initial, resets, budget, on_lag }
    }

    pub(crate) fn resync_period(&self) -> Result<Option<Duration>> {
        super::resync_period(self.resync)
    }
}
