//! What one handle sees: its own contents, indexes and subscribers.
//!
//! Its contents, indexes and subscribers change under one lock, so they always agree.

mod feed;
mod parts;
mod read;

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use tokio::sync::Notify;

pub(crate) use self::feed::{Cause, Delta, Listing, ViewChange};
use self::parts::{ALL, Part};
pub(crate) use self::parts::{Coverage, NamespaceSelector};
use super::index::Index;
use super::table::sort_by_key;
use super::{Event, Projection, Table};
use crate::Error;
use crate::json::FieldPath;
use crate::object::{Object, compare_versions};
use crate::selector::ShardBy;

/// Hears a view's history. It is called with the view locked, so it must not wait or read views.
pub(crate) trait Sink: Send + Sync {
    fn wants_snapshot(&self) -> bool;
    /// The contents when the sink joined, or when the view first synced.
    fn snapshot(&self, objects: &[Object]);
    fn changes(&self, events: &[Event]);
    fn relisted(&self, differences: &[Event], _contents: &dyn Fn() -> Vec<Object>) {
        self.changes(differences);
    }
    fn close(&self);
}

#[derive(Default)]
pub(crate) struct ViewOptions {
    /// What is watched, for messages.
    pub description: String,
    pub projection: Projection,
    pub indexes: Vec<(String, FieldPath)>,
    /// Whether a kind that is not installed counts as empty.
    pub waits_for_kind: bool,
    pub shard_by: Option<ShardBy>,
    /// Whether each namespace stands for itself, so that one may be forbidden and the others work.
    pub is_divided: bool,
    pub namespace_selector: Option<NamespaceSelector>,
}

/// The contents of one handle. Objects are shared with the upstream watch where they are equal.
///
/// A view has one part per namespace that it names or follows, each fed by its own upstream watch.
pub(crate) struct View {
    options: ViewOptions,
    state: RwLock<ViewState>,
    /// Signalled when it syncs or closes, and when its health changes.
    pub status_changed: Notify,
    /// Signalled when its contents change.
    pub advanced: Notify,
}

#[derive(Default)]
struct ViewState {
    table: Table,
    indexes: Vec<Index>,
    /// By address.
    sinks: BTreeMap<usize, Arc<dyn Sink>>,
    /// By namespace.
    parts: BTreeMap<String, Part>,
    /// Whether every part has had a listing, but for some that are forbidden. It never goes back.
    synced: bool,
    /// Why it ended.
    closed: Option<Error>,
}

impl ViewState {
    fn sorted(&self) -> Vec<Object> {
        let mut objects: Vec<_> = self.table.iter(None).cloned().collect();
        sort_by_key(&mut objects);
        objects
    }
}

impl View {
    pub(crate) fn new(options: ViewOptions) -> Self {
        let indexes = options.indexes.iter().map(|_| Index::default()).collect();
        let parts = [(ALL.to_owned(), Part::default())].into();
        let state = ViewState { indexes, parts, ..ViewState::default() };
        Self {
            options,
            state: RwLock::new(state),
            status_changed: Notify::new(),
            advanced: Notify::new(),
        }
    }

    pub(crate) fn description(&self) -> &str {
        &self.options.description
    }

    pub(crate) fn projection(&self) -> &Projection {
        &self.options.projection
    }

    pub(crate) fn shard_by(&self) -> Option<ShardBy> {
        self.options.shard_by
    }

    /// Whether it neither prunes nor indexes, so that filling it unpacks nothing.
    pub(crate) fn is_plain(&self) -> bool {
        self.options.projection.is_whole() && self.options.indexes.is_empty()
    }

    /// The least that an upstream watch must keep for this view.
    pub(crate) fn needed_projection(&self) -> Projection {
        let paths = self.options.indexes.iter().map(|(_, path)| path);
        paths.fold(self.options.projection.clone(), Projection::with)
    }

    pub(crate) fn is_synced(&self) -> bool {
        self.state.read().synced
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.state.read().closed.is_some()
    }

    /// How long it has not been live.
    pub(crate) fn behind_for(&self) -> Duration {
        let since = self.state.read().parts.values().filter_map(|part| part.behind_since).min();
        let of_namespaces = self.namespace_selector().map(|it| it.all.behind_for());
        since.map(|since| since.elapsed()).max(of_namespaces).unwrap_or_default()
    }

    /// Whether it has seen all that it selects in `namespace` up to `version`, if that can be told.
    pub(crate) fn has_reached(&self, namespace: Option<&str>, version: &str) -> Option<bool> {
        let state = self.state.read();
        let part = state.part(namespace)?;
        compare_versions(&part.version, version).map(Ordering::is_ge)
    }

    /// Adds a sink, with no gap and no repeat between its snapshot and its first change.
    pub(crate) fn attach(&self, sink: Arc<dyn Sink>) {
        let mut state = self.state.write();
        if state.closed.is_some() {
            return sink.close();
        }
        if state.synced && sink.wants_snapshot() {
            sink.snapshot(&state.sorted());
        }
        state.sinks.insert(Arc::as_ptr(&sink).addr(), sink);
    }

    pub(crate) fn detach(&self, sink: &dyn Sink) {
        self.state.write().sinks.remove(&std::ptr::from_ref(sink).addr());
    }

    /// Calls `read` with the contents, between two changes, if the view has synced.
    pub(crate) fn with_contents(&self, read: impl FnOnce(&[Object])) {
        let state = self.state.read();
        if state.synced {
            read(&state.sorted());
        }
    }

    /// Frees the contents and ends every sink. From now on reads fail with `cause`.
    pub(crate) fn close(&self, cause: Error) {
        let closed = ViewState { closed: Some(cause), ..ViewState::default() };
        let before = std::mem::replace(&mut *self.state.write(), closed);
        before.sinks.values().for_each(|sink| sink.close());
        self.status_changed.notify_waiters();
    }
}
