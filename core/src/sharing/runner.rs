//! Runs the upstream watches that a hub asks for.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::hub::{Hub, UpstreamWatch};
use super::planner::{Demand, Sharing};
use super::upstream::UpstreamId;
use crate::informer::{self, Source};
use crate::runtime::{Runtime, Task, until};
use crate::selector::{Portion, Query};
use crate::store::View;

/// Pruning or indexing more objects than this is not done on the caller's thread.
const QUICK_OBJECTS: usize = 500;
/// Nor is merely filtering more than this.
const QUICK_PLAIN_OBJECTS: usize = 20_000;

type SourceFor = dyn Fn(&Demand) -> Arc<dyn Source> + Send + Sync;

/// A hub with its tasks. They stop when it is dropped.
pub(crate) struct Runner {
    runtime: Runtime,
    timeout: Duration,
    source_for: Box<SourceFor>,
    state: Mutex<State>,
    changed: Notify,
}

struct State {
    hub: Hub,
    drivers: BTreeMap<UpstreamId, Task>,
    timer: Option<(Instant, Task)>,
}

/// A view's place in a hub, which it leaves when this is dropped.
pub(crate) struct Membership {
    runner: Arc<Runner>,
    view: Arc<View>,
}

impl Drop for Membership {
    fn drop(&mut self) {
        self.runner.update(|hub| hub.leave(&self.view, Instant::now()));
    }
}

impl Runner {
    pub(crate) fn new(
        runtime: Runtime,
        timeout: Duration,
        sharing: Sharing,
        source_for: Box<SourceFor>,
    ) -> Self {
        let state = State { hub: Hub::new(sharing), drivers: BTreeMap::new(), timer: None };
        Self { runtime, timeout, source_for, state: Mutex::new(state), changed: Notify::new() }
    }

    #[cfg(feature = "fake")]
    pub(super) fn has_reached(&self, version: &str) -> bool {
        self.state.lock().hub.has_reached(version)
    }

    pub(super) fn explain(&self, kind: &str) -> Vec<UpstreamWatch> {
        self.state.lock().hub.explain(kind)
    }

    pub(crate) fn join(self: &Arc<Self>, view: &Arc<View>, queries: Vec<Query>) -> Membership {
        self.update(|hub| hub.join(view, queries, Instant::now()));
        Membership { runner: self.clone(), view: view.clone() }
    }

    pub(super) fn set_portion(self: &Arc<Self>, portion: Portion) {
        self.update(|hub| hub.set_portion(portion));
    }

    pub(super) async fn await_portion(&self) {
        until(&self.changed, || self.state.lock().hub.has_its_portion().then_some(())).await;
    }

    /// Whether `view` can join without holding up a host's event loop.
    pub(super) fn joins_quickly(&self, view: &View) -> bool {
        let limit = if view.is_plain() { QUICK_PLAIN_OBJECTS } else { QUICK_OBJECTS };
        let state = self.state.try_lock_for(Duration::from_millis(5));
        state.is_some_and(|state| state.hub.size() <= limit)
    }

    /// Changes the hub, then starts and stops tasks to match it.
    fn update(self: &Arc<Self>, change: impl FnOnce(&mut Hub)) {
        let State { hub, drivers, timer } = &mut *self.state.lock();
        change(hub);
        self.changed.notify_waiters();
        for (id, demand) in hub.take_changed() {
            match demand {
                Some(demand) => drivers.insert(id, self.start_driver(id, demand)),
                None => drivers.remove(&id),
            };
        }
        let deadline = hub.deadline();
        if deadline != timer.as_ref().map(|(deadline, _)| *deadline) {
            *timer = deadline.map(|deadline| (deadline, self.start_timer(deadline)));
        }
    }

    fn start_driver(self: &Arc<Self>, id: UpstreamId, demand: &Demand) -> Task {
        let (runner, timeout) = (Arc::downgrade(self), self.timeout);
        let (source, clock) = ((self.source_for)(demand), self.runtime.clock.clone());
        self.runtime.spawn(async move {
            let deliver = |changes, health| {
                Self::update_weak(&runner, |hub| {
                    hub.handle_changes(id, changes, health, Instant::now())
                });
            };
            informer::drive(&*source, timeout, &clock.hurry, deliver).await;
        })
    }

    fn start_timer(self: &Arc<Self>, deadline: Instant) -> Task {
        let runner = Arc::downgrade(self);
        self.runtime.spawn(async move {
            tokio::time::sleep_until(deadline.into()).await;
            Self::update_weak(&runner, |hub| hub.handle_timeout(Instant::now().max(deadline)));
        })
    }

    fn update_weak(runner: &Weak<Self>, change: impl FnOnce(&mut Hub)) {
        if let Some(runner) = runner.upgrade() {
            runner.update(change);
        }
    }
}
