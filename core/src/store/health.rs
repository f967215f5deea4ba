//! Whether a watch is current, and if not, why.

use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use crate::Error;

/// Where a watch stands, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum HealthState {
    /// Changes arrive as they happen.
    Live,
    /// The kind is not installed, and the watch was told to wait for it.
    Waiting,
    /// Only of a cluster: its watches are current, but a controller has kept a key waiting.
    Stalled,
    /// The first listing is on its way.
    #[default]
    Syncing,
    /// The watch is not current, and is trying to become so.
    Retrying,
    /// The watch has ended.
    Closed,
}

impl HealthState {
    /// The name that every language uses, such as `live`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Waiting => "waiting",
            Self::Stalled => "stalled",
            Self::Syncing => "syncing",
            Self::Retrying => "retrying",
            Self::Closed => "closed",
        }
    }
}

/// A watch's state at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Health {
    /// Where the watch stands.
    pub state: HealthState,
    /// Why it is not live, if something went wrong.
    pub error: Option<Error>,
    /// When the source last sent something other than an error.
    pub last_contact: Option<SystemTime>,
    /// For a cluster in a run with shards: those that this replica works on.
    pub shards: Option<Vec<u32>>,
}

impl Health {
    pub(crate) fn new(state: HealthState, error: Option<Error>) -> Self {
        Self { state, error, last_contact: None, shards: None }
    }

    /// Whether the contents can be taken for the source's.
    pub fn is_current(&self) -> bool {
        self.state <= HealthState::Stalled
    }

    /// A watch that was closed on purpose says nothing of its cluster.
    pub(crate) fn counts(&self) -> bool {
        self.state != HealthState::Closed || self.error.is_some()
    }

    /// The worst of `all`, with the oldest contact.
    pub(crate) fn worst(all: impl IntoIterator<Item = Self>) -> Option<Self> {
        all.into_iter().reduce(|a, b| {
            let last_contact = a.last_contact.into_iter().chain(b.last_contact).min();
            Self { last_contact, ..if b.state > a.state { b } else { a } }
        })
    }
}

/// When an upstream watch last heard from its source. It changes with every batch, so the views
/// share it instead of being told.
#[derive(Clone, Default)]
pub(crate) struct Contact(Arc<Mutex<Option<SystemTime>>>);

impl Contact {
    pub(crate) fn get(&self) -> Option<SystemTime> {
        *self.0.lock()
    }

    pub(crate) fn set(&self, time: Option<SystemTime>) {
        *self.0.lock() = time;
    }
}
