//! Tells a host when a cluster's run gains or loses its Lease.

use tokio::sync::watch;

/// Counts both, so that a slow reader misses no term. The count is odd while it leads.
#[derive(Default)]
pub(crate) struct Terms(watch::Sender<u64>);

impl Terms {
    pub(super) fn note(&self, is_leading: bool) {
        self.0.send_modify(|count| *count += u64::from((*count % 2 == 1) != is_leading));
    }

    /// Waits until there have been more than `seen` changes.
    #[cfg(feature = "host")]
    pub(crate) async fn changed(&self, seen: u64) {
        _ = self.0.subscribe().wait_for(|count| *count > seen).await;
    }
}
