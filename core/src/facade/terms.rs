//! Tells a host when a cluster's run gains or loses its Lease.

use tokio::sync::watch;

#[derive(Default)]
pub(crate) struct Terms {
    /// Counts both, so that a slow reader misses no term. The count is odd while it leads.
    changes: watch::Sender<u64>,
    /// How many of them the host has dealt with.
    heard: watch::Sender<u64>,
}

impl Terms {
    pub(super) fn note(&self, is_leading: bool) {
        self.changes.send_modify(|count| *count += u64::from((*count % 2 == 1) != is_leading));
    }

    /// Waits until the host has dealt with each change so far.
    pub(super) async fn all_heard(&self) {
        let changes = *self.changes.borrow();
        _ = self.heard.subscribe().wait_for(|heard| *heard >= changes).await;
    }

    /// Notes that the host has dealt with `seen` changes, and waits until there are more.
    #[cfg(feature = "host")]
    pub(crate) async fn changed(&self, seen: u64) {
        self.heard.send_replace(seen);
        _ = self.changes.subscribe().wait_for(|count| *count > seen).await;
    }
}
