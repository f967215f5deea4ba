//! Runs the upstream watches that a shared informer asks for.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::Notify;
use tracing::Instrument;

use super::planner::{Sharing, WatchSpec};
use super::shared_informer::{SharedInformer, UpstreamWatch};
use super::upstream::UpstreamId;
use crate::informer::{self, Source};
use crate::runtime::{Runtime, Task, holding_wakeups, until};
use crate::selector::{Query, ShardFilter};
use crate::store::View;

/// Pruning or indexing more objects than this is not done on the caller's thread.
const QUICK_OBJECTS: usize = 500;
/// Nor is merely filtering more than this.
const QUICK_PLAIN_OBJECTS: usize = 20_000;

type SourceFor = dyn Fn(&WatchSpec) -> Arc<dyn Source> + Send + Sync;

/// A shared informer with its tasks. They stop when it is dropped.
pub(crate) struct Runner {
    runtime: Runtime,
    timeout: Duration,
    source_for: Box<SourceFor>,
    state: Mutex<RunnerState>,
    changed: Notify,
}

struct RunnerState {
    informer: SharedInformer,
    drivers: BTreeMap<UpstreamId, Task>,
    timer: Option<(Instant, Task)>,
}

/// A view's place in a shared informer, which it leaves when this is dropped.
pub(crate) struct RegistrationGuard {
    runner: Arc<Runner>,
    view: Arc<View>,
}

impl Drop for RegistrationGuard {
    fn drop(&mut self) {
        self.runner.update(|informer| informer.leave(&self.view, Instant::now()));
    }
}

impl Runner {
    pub(crate) fn new(
        runtime: Runtime,
        timeout: Duration,
        sharing: Sharing,
        source_for: Box<SourceFor>,
    ) -> Self {
        let state = RunnerState {
            informer: SharedInformer::new(sharing),
            drivers: BTreeMap::new(),
            timer: None,
        };
        Self { runtime, timeout, source_for, state: Mutex::new(state), changed: Notify::new() }
    }

    #[cfg(feature = "fake")]
    pub(super) fn has_reached(&self, version: &str) -> bool {
        self.state.lock().informer.has_reached(version)
    }

    pub(super) fn explain(&self, kind: &str) -> Vec<UpstreamWatch> {
        self.state.lock().informer.explain(kind)
    }

    pub(crate) fn join(
        self: &Arc<Self>,
        view: &Arc<View>,
        queries: Vec<Query>,
    ) -> RegistrationGuard {
        self.update(|informer| informer.join(view, queries, Instant::now()));
        RegistrationGuard { runner: self.clone(), view: view.clone() }
    }

    /// Changes the parts of a view that has joined.
    pub(super) fn divide(self: &Arc<Self>, view: &Arc<View>, queries: Vec<Query>) {
        self.update(|informer| informer.divide(view, queries, Instant::now()));
    }

    pub(super) fn set_shard_filter(self: &Arc<Self>, shard_filter: ShardFilter) {
        self.update(|informer| informer.set_shard_filter(shard_filter));
    }

    pub(super) async fn await_shard_filter(&self) {
        until(&self.changed, || self.state.lock().informer.has_its_shard_filter().then_some(()))
            .await;
    }

    /// Whether `view` can join without holding up a host's event loop.
    pub(super) fn joins_quickly(&self, view: &View) -> bool {
        let limit = if view.is_plain() { QUICK_PLAIN_OBJECTS } else { QUICK_OBJECTS };
        let state = self.state.try_lock_for(Duration::from_millis(5));
        state.is_some_and(|state| state.informer.size() <= limit)
    }

    /// Changes the shared informer, then starts and stops tasks to match it.
    fn update(self: &Arc<Self>, change: impl FnOnce(&mut SharedInformer)) {
        let RunnerState { informer, drivers, timer } = &mut *self.state.lock();
        change(informer);
        self.changed.notify_waiters();
        for (id, spec) in informer.take_changed() {
            match spec {
                Some(spec) => drivers.insert(id, self.start_driver(id, spec)),
                None => drivers.remove(&id),
            };
        }
        let deadline = informer.deadline();
        if deadline != timer.as_ref().map(|(deadline, _)| *deadline) {
            *timer = deadline.map(|deadline| (deadline, self.start_timer(deadline)));
        }
    }

    fn start_driver(self: &Arc<Self>, id: UpstreamId, spec: &WatchSpec) -> Task {
        let runner = Arc::downgrade(self);
        let timeout = self.timeout;
        let source = (self.source_for)(spec);
        let clock = self.runtime.clock.clone();
        self.runtime.spawn(async move {
            let deliver = |changes, health| {
                Self::update_weak(&runner, |informer| {
                    informer.handle_changes(id, changes, health, Instant::now())
                });
            };
            let span = tracing::info_span!("watch", of = source.describe());
            informer::drive(&*source, timeout, &clock.retry_now, deliver).instrument(span).await;
        })
    }

    fn start_timer(self: &Arc<Self>, deadline: Instant) -> Task {
        let runner = Arc::downgrade(self);
        self.runtime.spawn(async move {
            tokio::time::sleep_until(deadline.into()).await;
            Self::update_weak(&runner, |informer| {
                informer.handle_timeout(Instant::now().max(deadline))
            });
        })
    }

    fn update_weak(runner: &Weak<Self>, change: impl FnOnce(&mut SharedInformer)) {
        if let Some(runner) = runner.upgrade() {
            holding_wakeups(|| runner.update(change));
        }
    }
}
