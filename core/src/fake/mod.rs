//! An API server in memory, on loopback HTTP, for any client.
//!
//! - What it does not implement, it refuses with a message that says so.
//! - It shares no protocol code with the client, so a mistake in one does not hide in the other.
//! - Manifests are loaded whole or not at all.

mod contents;
mod fields;
mod go_types;
mod http;
mod kinds;
mod labels;
mod manifests;
mod rbac;
mod schema;
mod status;
mod store;
mod time;
pub(crate) mod values;
mod versions;
mod webhooks;

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

pub(crate) use self::contents::{Change, StoredObject};
pub(crate) use self::http::{Caller, Interceptor, Performed, Write, serve};
pub use self::http::{Fault, RecordedRequest};
pub(crate) use self::kinds::DEFINITIONS;
pub use self::manifests::Manifests;
use self::store::Store;
use crate::{Error, Result};

/// What all connections share.
#[derive(Default)]
pub(crate) struct FakeServer {
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    store: Store,
    faults: Vec<http::Armed>,
    requests: VecDeque<RecordedRequest>,
    endpoints: webhooks::Endpoints,
    /// How many outages of watches are under way.
    outages: usize,
    /// Each rise ends the open watches.
    cuts: u64,
    /// Each rise makes the open watches send a bookmark.
    bookmarks: u64,
}

impl FakeServer {
    pub(crate) fn new(runs_workloads: bool) -> Arc<Self> {
        let server = Self::default();
        server.state.lock().store.runs_workloads = runs_workloads;
        server.state.lock().store.seed();
        Arc::new(server)
    }

    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let result = time::ahead_by(state.store.ahead, || change(&mut state));
        drop(state);
        self.changed.notify_waiters();
        result
    }

    /// Stores all the objects, or none.
    pub(crate) fn load(&self, manifests: Manifests) -> Result<()> {
        self.update(|state| {
            manifests.loaded_into(state.store.clone()).map(|store| state.store = store)
        })
    }

    pub(crate) fn cut_watches(&self) {
        self.update(|state| (state.outages, state.cuts) = (state.outages + 1, state.cuts + 1));
    }

    pub(crate) fn restore_watches(&self, expire_history: bool) {
        self.update(|state| {
            state.outages = state.outages.saturating_sub(1);
            if expire_history {
                state.store.expire_history();
            }
        });
    }

    pub(crate) fn fail(&self, verb: &str, kind: &str, fault: Fault) -> Result<()> {
        let state = &mut *self.state.lock();
        let missing =
            || Error::invalid(format!("the fake has no kind {kind:?}; load its CRD first"));
        let kind = state.store.kinds.named(kind).ok_or_else(missing)?;
        state.faults.push(http::Armed::new(verb, &kind, fault)?);
        Ok(())
    }

    pub(crate) fn requests(&self, clear: bool) -> Vec<RecordedRequest> {
        let requests = &mut self.state.lock().requests;
        if clear { requests.drain(..).collect() } else { requests.iter().cloned().collect() }
    }

    /// The group and plural of the kind of this name, and whether it is namespaced.
    pub(crate) fn resource_named(&self, name: &str) -> Option<(String, String, bool)> {
        let kind = self.state.lock().store.kinds.named(name)?;
        Some((kind.group.clone(), kind.plural.clone(), kind.namespaced))
    }

    pub(crate) fn has_kind(&self, name: &str) -> bool {
        self.state.lock().store.kinds.named(name).is_some()
    }

    /// Has every watch tell the latest version, which it returns; `None` during an outage.
    pub(crate) fn announce_version(&self) -> Option<String> {
        self.update(|state| {
            state.bookmarks += 1;
            (state.outages == 0).then(|| state.store.revision.to_string())
        })
    }
}
