//! Waits for a fake's clusters to come to rest, and moves their time.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::FakeClusterInner;
use super::rounds::Rounds;
use crate::facade::{Cluster, WeakCluster};
use crate::runtime::{Activity, BusyWith, LONGEST};
use crate::{Error, Result};

pub(super) const PATIENCE: Duration = Duration::from_secs(10);
pub(super) const PAUSE: Duration = Duration::from_millis(1);
/// Work passes from one part to the next, so one look could fall in between.
pub(super) const CALM_LOOKS: u32 = 2;
/// How often watches that are backing off are told to try again.
const RETRY_EVERY: Duration = Duration::from_millis(25);
/// A loop is busy in another place at each look, so the error tells of all in this last stretch.
const REPORTED: Duration = Duration::from_millis(500);
const MAX_REPORTED: usize = 20;

/// The retries that a queue counts as work under way.
const NEAR: Duration = Duration::from_millis(100);

/// What a wait is for.
pub(super) struct Focus<'a> {
    pub clusters: &'a (dyn Fn() -> Vec<Cluster> + Sync),
    /// What is at work beside those clusters.
    pub activity: &'a Activity,
    /// The kind whose watches are held back, and so is not waited for.
    pub held: Option<String>,
    /// How much time it may skip, in place of waiting for retries that are near.
    pub haste: Duration,
}

impl FakeClusterInner {
    pub(super) fn clusters(&self) -> Vec<Cluster> {
        self.clusters.lock().iter().filter_map(WeakCluster::upgrade).collect()
    }

    pub(super) async fn settle(&self, timeout: Option<Duration>) -> Result<()> {
        let focus = Focus {
            clusters: &|| self.clusters(),
            activity: &self.runtime.activity,
            held: None,
            haste: Duration::ZERO,
        };
        self.settle_on(focus, timeout.unwrap_or(PATIENCE)).await
    }

    pub(super) async fn settle_on(&self, mut focus: Focus<'_>, timeout: Duration) -> Result<()> {
        let began = Instant::now();
        let mut calm = 0;
        let mut version = self.server.announce_version();
        let mut retried = None::<Instant>;
        let mut lately = BTreeSet::new();
        while calm < CALM_LOOKS {
            tokio::time::sleep(PAUSE).await;
            let clusters = (focus.clusters)();
            let mut busy = self.lagging(&clusters, version.as_deref(), focus.held.as_deref());
            if !busy.is_empty() && retried.is_none_or(|at| at.elapsed() >= RETRY_EVERY) {
                self.runtime.clock.retry_now.notify_waiters();
                retried = Some(Instant::now());
            }
            let counts = |it| focus.held.is_none() || it != BusyWith::Caches;
            let activities = clusters.iter().map(|it| &*it.runtime().activity);
            let activities = activities.filter(|it| !std::ptr::eq(*it, focus.activity));
            busy.extend(activities.chain([focus.activity]).flat_map(|it| it.pending(counts)));
            let alarm = self
                .runtime
                .clock
                .next_alarm()
                .map(|at| at.saturating_duration_since(self.runtime.now()));
            busy.extend((alarm == Some(Duration::ZERO)).then(|| "a timer is due".into()));
            if let Some(wait) = alarm.filter(|it| !busy.is_empty() && *it <= NEAR.min(focus.haste))
            {
                self.runtime.clock.skip(wait);
                focus.haste -= wait;
            }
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
    fn lagging(
        &self,
        clusters: &[Cluster],
        version: Option<&str>,
        held: Option<&str>,
    ) -> Vec<String> {
        let Some(version) = version else { return Vec::new() };
        let is_installed = |kind: &str| self.server.has_kind(kind);
        let is_held =
            |kind: &str| held.is_some() && self.server.resource_of(kind).ok().as_deref() == held;
        clusters.iter().flat_map(|it| it.lagging(version, is_installed, is_held)).collect()
    }

    pub(super) async fn advance(self: Arc<Self>, time: Duration) -> Result<()> {
        self.advance_with(time, || self.settle(None)).await
    }

    pub(super) async fn advance_with<E, Settled>(
        &self,
        mut left: Duration,
        settle: impl Fn() -> Settled,
    ) -> Result<(), E>
    where
        Settled: Future<Output = Result<(), E>>,
    {
        let clock = &self.runtime.clock;
        let _driver = clock.elections.drive();
        let mut rounds = Rounds::new(&clock.elections);
        left = left.min(LONGEST);
        settle().await?;
        while !left.is_zero() {
            let next = clock.next_alarm().map(|at| at.saturating_duration_since(clock.now()));
            let wanted = next.map_or(left, |next| left.min(next.max(PAUSE)));
            let (step, for_elections) = rounds.step(wanted, left);
            // First, so that whatever falls due writes the new time.
            self.server.move_time_of_day(step);
            clock.move_time_of_day(step);
            clock.elections.skip(for_elections);
            clock.skip(step);
            left -= step;
            settle().await?;
        }
        Ok(())
    }
}
