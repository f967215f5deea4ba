//! Which keys go first.

use crate::store::{Event, EventKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    Change,
    /// The initial list, or a resync.
    Routine,
}

impl Priority {
    pub(crate) fn of(event: &Event) -> Self {
        if event.is_initial() || event.kind() == EventKind::Resync {
            Self::Routine
        } else {
            Self::Change
        }
    }
}
