//! Why a key is due.

use std::sync::Arc;

/// A key keeps this many, so that a flood of events costs no memory.
const MAX_CAUSES: usize = 16;

/// What led to a call of a handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CauseType {
    /// An object is new to a watch, or was there when the controller started.
    Added,
    /// An object changed.
    Modified,
    /// An object was deleted, or left its watch.
    Deleted,
    /// The controller takes up every key.
    Resync,
    /// The last call asked for another.
    Requeue,
    /// The last call failed.
    Retry,
    /// The program asked for it.
    Enqueued,
    /// A timer's period has passed.
    Timer,
    /// A daemon starts.
    Daemon,
}

impl CauseType {
    /// The name that every language uses, such as `modified`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Deleted => "deleted",
            Self::Resync => "resync",
            Self::Requeue => "requeue",
            Self::Retry => "retry",
            Self::Enqueued => "enqueued",
            Self::Timer => "timer",
            Self::Daemon => "daemon",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct QueuedCause {
    pub of_type: CauseType,
    /// The number of a watch, and the key of its object.
    pub object: Option<(usize, Arc<str>)>,
}

impl From<CauseType> for QueuedCause {
    fn from(of_type: CauseType) -> Self {
        Self { of_type, object: None }
    }
}

/// Each cause counts once.
pub(super) fn note(causes: &mut Vec<QueuedCause>, cause: QueuedCause) {
    if causes.len() < MAX_CAUSES && !causes.contains(&cause) {
        causes.reserve_exact(1);
        causes.push(cause);
    }
}
