//! Runs the upstream watches that a hub asks for.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::hub::{Demand, Hub, UpstreamId};
use crate::informer::{self, Source};
use crate::runtime::{Runtime, Task};
use crate::selector::Query;
use crate::store::View;

/// Pruning or indexing more objects than this is not done on the caller's thread.
const QUICK_OBJECTS: usize = 500;

type SourceFor = dyn Fn(&Demand) -> Arc<dyn Source> + Send + Sync;

/// A hub with its tasks. They stop when it is dropped.
pub(super) struct Runner {
    runtime: Runtime,
    timeout: Duration,
    source_for: Box<SourceFor>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    hub: Hub,
    drivers: BTreeMap<UpstreamId, Task>,
    timer: Option<(Instant, Task)>,
}

/// A view's place in a hub, which it leaves when this is dropped.
pub(super) struct Membership {
    runner: Arc<Runner>,
    view: Arc<View>,
}

impl Drop for Membership {
    fn drop(&mut self) {
        self.runner.update(|hub| hub.leave(&self.view, Instant::now()));
    }
}

impl Runner {
    pub(super) fn new(runtime: Runtime, timeout: Duration, source_for: Box<SourceFor>) -> Self {
        Self { runtime, timeout, source_for, state: Mutex::default() }
    }

    pub(super) fn join(self: &Arc<Self>, view: &Arc<View>, queries: Vec<Query>) -> Membership {
        self.update(|hub| hub.join(view, queries));
        Membership { runner: self.clone(), view: view.clone() }
    }

    /// Whether `view` can join without holding up a host's event loop.
    pub(super) fn joins_quickly(&self, view: &View) -> bool {
        let state = self.state.try_lock_for(Duration::from_millis(5));
        state.is_some_and(|state| view.is_plain() || state.hub.size() <= QUICK_OBJECTS)
    }

    /// Changes the hub, then starts and stops tasks to match it.
    fn update(self: &Arc<Self>, change: impl FnOnce(&mut Hub)) {
        let State { hub, drivers, timer } = &mut *self.state.lock();
        change(hub);
        drivers.retain(|running, _| hub.upstreams().any(|(id, _)| id == *running));
        for (id, demand) in hub.upstreams() {
            drivers.entry(id).or_insert_with(|| self.start_driver(id, demand));
        }
        if hub.deadline() != timer.as_ref().map(|(deadline, _)| *deadline) {
            *timer = hub.deadline().map(|deadline| (deadline, self.start_timer(deadline)));
        }
    }

    fn start_driver(self: &Arc<Self>, id: UpstreamId, demand: &Demand) -> Task {
        let (runner, timeout) = (Arc::downgrade(self), self.timeout);
        let source = (self.source_for)(demand);
        self.runtime.spawn(async move {
            let deliver = |changes, health| {
                Self::update_weak(&runner, |hub| hub.handle_changes(id, changes, health));
            };
            informer::drive(&*source, timeout, deliver).await;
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
