//! A controller's `owns` watches, and their objects by owner.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::{Input, Relation, Watched, owners};
use crate::object::{Object, OwnerMark};
use crate::store::{Event, EventKind, Sink, View};

pub(super) struct OwnedWatches {
    pub watches: Vec<Watched>,
    /// One for each watch. A controller that never prunes does not pay for them.
    indexes: OnceLock<Vec<Attached<OwnerIndex>>>,
}

impl OwnedWatches {
    pub(super) fn new(inputs: &[Input]) -> Self {
        let owned = inputs.iter().filter(|it| matches!(it.relation, Some(Relation::Owned)));
        Self { watches: owned.map(|it| it.watch.clone()).collect(), indexes: OnceLock::new() }
    }

    pub(super) fn indexed(&self) -> impl Iterator<Item = (&Watched, &OwnerIndex)> {
        let attach = |watch: &Watched| Attached::new(&watch.view, OwnerIndex::default());
        let indexes = self.indexes.get_or_init(|| self.watches.iter().map(attach).collect());
        self.watches.iter().zip(indexes.iter().map(|it| &*it.sink))
    }
}

/// A sink that hears a view until this is dropped. Unlike a subscription, it is never behind it.
pub(super) struct Attached<S: Sink + 'static> {
    view: Arc<View>,
    sink: Arc<S>,
}

impl<S: Sink> Attached<S> {
    pub(super) fn new(view: &Arc<View>, sink: S) -> Self {
        let sink = Arc::new(sink);
        view.attach(sink.clone());
        Self { view: view.clone(), sink }
    }
}

impl<S: Sink> Drop for Attached<S> {
    fn drop(&mut self) {
        self.view.detach(&*self.sink);
    }
}

/// The children in one watch, by the uid of their owner.
#[derive(Default)]
pub(super) struct OwnerIndex(Mutex<HashMap<String, BTreeMap<String, Option<String>>>>);

impl OwnerIndex {
    /// Each key, with the version at which the server showed that it is not ours to prune.
    pub(super) fn children_of(&self, uid: &str) -> BTreeMap<String, Option<String>> {
        self.0.lock().get(uid).cloned().unwrap_or_default()
    }

    pub(super) fn note_spared(&self, uid: &str, child: &Object) {
        if let Some(version) = self.0.lock().get_mut(uid).and_then(|it| it.get_mut(child.key())) {
            *version = Some(child.resource_version().to_owned());
        }
    }

    fn insert(&self, child: &Object) {
        if let Some(uid) = owner_of(child) {
            self.0.lock().entry(uid).or_default().insert(child.key().to_owned(), None);
        }
    }

    fn remove(&self, child: &Object) {
        let Some(uid) = owner_of(child) else { return };
        let mut all = self.0.lock();
        let Some(children) = all.get_mut(&uid) else { return };
        children.remove(child.key());
        if children.is_empty() {
            all.remove(&uid);
        }
    }
}

fn owner_of(child: &Object) -> Option<String> {
    OwnerMark::of(child).map(|it| it.uid).or_else(|| owners::main_owner(child))
}

impl Sink for OwnerIndex {
    fn wants_snapshot(&self) -> bool {
        true
    }

    fn snapshot(&self, objects: &[Object]) {
        objects.iter().for_each(|it| self.insert(it));
    }

    fn changes(&self, events: &[Event]) {
        for event in events {
            event.previous().inspect(|it| self.remove(it));
            event
                .object()
                .filter(|_| event.kind() != EventKind::Deleted)
                .inspect(|it| self.insert(it));
        }
    }

    fn close(&self) {}
}
