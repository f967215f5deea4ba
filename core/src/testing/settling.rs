//! Waits for a fake's clusters to come to rest, and moves their time.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::FakeClusterInner;
use crate::facade::{Cluster, WeakCluster};
use crate::runtime::LONGEST;
use crate::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(1);
/// Work passes from one part to the next, so one look could fall in between.
const CALM_LOOKS: u32 = 2;
/// How often watches that are backing off are told to try again.
const RETRY_EVERY: Duration = Duration::from_millis(25);
/// A loop is busy in another place at each look, so the error tells of all in this last stretch.
const REPORTED: Duration = Duration::from_millis(500);
const MAX_REPORTED: usize = 20;

impl FakeClusterInner {
    pub(super) fn clusters(&self) -> Vec<Cluster> {
        self.clusters.lock().iter().filter_map(WeakCluster::upgrade).collect()
    }

    pub(super) async fn settle(&self, timeout: Option<Duration>) -> Result<()> {
        let began = Instant::now();
        let timeout = timeout.unwrap_or(PATIENCE);
        let mut calm = 0;
        let mut version = self.server.announce_version();
        let mut retried = None::<Instant>;
        let mut lately = BTreeSet::new();
        while calm < CALM_LOOKS {
            tokio::time::sleep(PAUSE).await;
            let mut busy = self.lagging(version.as_deref());
            if !busy.is_empty() && retried.is_none_or(|at| at.elapsed() >= RETRY_EVERY) {
                self.runtime.clock.retry_now.notify_waiters();
                retried = Some(Instant::now());
            }
            busy.extend(self.runtime.activity.pending());
            let is_due = self.runtime.clock.next_alarm().is_some_and(|at| at <= self.runtime.now());
            busy.extend(is_due.then(|| "a timer is due".into()));
            let before = std::mem::replace(&mut version, self.server.announce_version());
            busy.extend((before != version).then(|| "objects keep changing".into()));
            calm = if busy.is_empty() { calm + 1 } else { 0 };
            if began.elapsed() + REPORTED >= timeout {
                lately.extend(busy);
            }
            if calm == 0 && began.elapsed() >= timeout {
                let told: Vec<_> = lately.into_iter().take(MAX_REPORTED).collect();
                return Err(Error::timeout(format!(
                    "nothing came to rest within {timeout:?}: {}",
                    told.join("; ")
                )));
            }
        }
        Ok(())
    }

    /// The watches that have yet to reach `version`. During an outage none is expected to.
    fn lagging(&self, version: Option<&str>) -> Vec<String> {
        let Some(version) = version else { return Vec::new() };
        let clusters = self.clusters().into_iter();
        clusters
            .flat_map(|cluster| cluster.lagging(version, |kind| self.server.has_kind(kind)))
            .collect()
    }

    pub(super) async fn advance(self: Arc<Self>, mut left: Duration) -> Result<()> {
        let clock = &self.runtime.clock;
        left = left.min(LONGEST);
        self.settle(None).await?;
        while !left.is_zero() {
            let next = clock.next_alarm().map(|at| at.saturating_duration_since(clock.now()));
            let step = next.map_or(left, |next| left.min(next.max(PAUSE)));
            clock.skip(step);
            left -= step;
            self.settle(None).await?;
        }
        Ok(())
    }
}
