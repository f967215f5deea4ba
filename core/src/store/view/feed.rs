//! Changing a view.
//!
//! The costly work of pruning and indexing comes first, as [`ViewChange`]s, so that readers wait only
//! while the steps are applied.

use foldhash::HashSet;

use super::{ALL, View, ViewState};
use crate::object::{ByKey, Object, Packer};
use crate::store::{Contact, Event, EventKind, Health, Projection};

/// One change to the objects that a view is given.
pub(crate) struct Delta {
    pub object: Object,
    pub deleted: bool,
}

/// Why a view is given whole new contents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    Listing,
    /// The kind is not installed, so there are no objects.
    MissingKind,
    /// Another upstream watch takes over, which subscribers need not know.
    Handover,
}

/// Whole new contents for one part of a view.
pub(crate) struct Listing<'a, Objects> {
    /// The namespace that the part covers, if it has one.
    pub namespace: Option<&'a str>,
    pub objects: Objects,
    /// The projection in which the upstream watch keeps them.
    pub projection: &'a Projection,
    pub cause: Cause,
    pub version: &'a str,
    /// It shows along with the contents, so that a reader who has seen one finds the other.
    pub health: &'a Health,
    pub contact: &'a Contact,
}

/// One change to a view, ready to apply.
pub(crate) enum ViewChange {
    Put { object: Object, index_values: Vec<Vec<String>> },
    Remove { last_state: Object },
}

impl View {
    /// `delta` as this view keeps it, given the projection in which the upstream watch does.
    pub(crate) fn step(
        &self,
        delta: &Delta,
        upstream: &Projection,
        packer: &mut Packer,
    ) -> ViewChange {
        let object = self.project(&delta.object, upstream, packer);
        if delta.deleted {
            return ViewChange::Remove { last_state: object };
        }
        ViewChange::Put { object, index_values: self.index_values(&delta.object) }
    }

    fn project(&self, object: &Object, upstream: &Projection, packer: &mut Packer) -> Object {
        if self.options.projection == *upstream {
            return object.clone();
        }
        packer.pack(self.options.projection.apply(object.clone()))
    }

    fn index_values(&self, object: &Object) -> Vec<Vec<String>> {
        if self.options.indexes.is_empty() {
            return Vec::new();
        }
        let json = object.json();
        let paths = self.options.indexes.iter().map(|(_, path)| path);
        paths
            .map(|path| {
                path.scalars_under(|name| object.field_onwards(&json, name))
                    .into_iter()
                    .map(String::from)
                    .collect()
            })
            .collect()
    }

    /// Applies each view's steps at once, so that no reader sees one ahead of another.
    pub(crate) fn advance_together(batches: Vec<(&Self, Vec<ViewChange>)>) {
        let mut locked: Vec<_> = batches.iter().map(|(view, _)| view.state.write()).collect();
        for (state, (view, steps)) in locked.iter_mut().zip(batches) {
            steps.iter().for_each(|step| state.note_version(step));
            let events = state.apply(steps);
            if state.synced && !events.is_empty() {
                state.sinks.values().for_each(|sink| sink.changes(&events));
            }
            view.advanced.notify_waiters();
        }
    }

    /// Makes one part hold exactly what is listed.
    pub(crate) fn replace<'a>(
        &self,
        listing: Listing<'_, impl Iterator<Item = &'a Object>>,
        packer: &mut Packer,
    ) {
        let Listing { namespace, objects, projection, cause, health, contact, version } = listing;
        let steps = self.differences(namespace, objects, projection, packer);
        let mut state = self.state.write();
        let mut events = state.apply(steps);
        let mut is_first = false;
        if let Some(part) = state.parts.get_mut(namespace.unwrap_or(ALL)) {
            is_first = !part.listed;
            part.listed |= cause != Cause::MissingKind || self.options.waits_for_kind;
            self.set_health((part, namespace), health, contact);
            part.version = version.to_owned();
        }
        if state.synced {
            events.sort_by(|a, b| a.key().cmp(&b.key()));
            events.iter_mut().for_each(|event| event.missed = true);
            // A new namespace adds to the contents, and resets none of them.
            if cause == Cause::Handover || is_first && self.is_divided() {
                state.sinks.values().for_each(|sink| sink.changes(&events));
            } else if cause == Cause::Listing || !events.is_empty() {
                state.sinks.values().for_each(|sink| sink.relisted(&events, &|| state.sorted()));
            }
        }
        state.sync_if_whole();
        self.status_changed.notify_waiters();
        self.advanced.notify_waiters();
    }

    fn differences<'a>(
        &self,
        namespace: Option<&str>,
        objects: impl Iterator<Item = &'a Object>,
        upstream: &Projection,
        packer: &mut Packer,
    ) -> Vec<ViewChange> {
        // A copy, so that a subscriber who joins meanwhile does not wait for the whole comparison.
        let held: Vec<_> = self.state.read().table.iter(namespace).cloned().collect();
        let mut held: HashSet<_> = held.into_iter().map(ByKey).collect();
        let mut steps = Vec::new();
        for full in objects {
            let object = self.project(full, upstream, packer);
            let unchanged = held.take(full.key()).is_some_and(|known| known.0.is(&object));
            if !unchanged {
                steps.push(ViewChange::Put { object, index_values: self.index_values(full) });
            }
        }
        steps.extend(held.into_iter().map(|gone| ViewChange::Remove { last_state: gone.0 }));
        steps
    }
}

impl ViewState {
    fn note_version(&mut self, step: &ViewChange) {
        let (ViewChange::Put { object, .. } | ViewChange::Remove { last_state: object }) = step;
        if let Some(part) = self.part_mut(object.namespace()) {
            object.resource_version().clone_into(&mut part.version);
        }
    }

    pub(super) fn apply(&mut self, steps: Vec<ViewChange>) -> Vec<Event> {
        let mut events = Vec::new();
        if self.closed.is_some() {
            return events;
        }
        let heard = self.synced && !self.sinks.is_empty();
        let mut tell = |kind, object: Object, previous| {
            events.extend(heard.then(|| Event::new(kind, Some(object), previous)));
        };
        for step in steps {
            match step {
                ViewChange::Put { object, index_values } => {
                    for (index, values) in self.indexes.iter_mut().zip(&index_values) {
                        index.insert(&object, values);
                    }
                    match self.table.insert(object.clone()) {
                        None => tell(EventKind::Added, object, None),
                        Some(old) if old.uid() != object.uid() => {
                            tell(EventKind::Deleted, old.clone(), Some(old));
                            tell(EventKind::Added, object, None);
                        }
                        Some(old) if old.says_the_same_as(&object) => {}
                        Some(old) => tell(EventKind::Modified, object, Some(old)),
                    }
                }
                ViewChange::Remove { last_state } => {
                    self.indexes.iter_mut().for_each(|index| index.remove(last_state.key()));
                    let Some(old) = self.table.remove(last_state.key()) else { continue };
                    let last_state =
                        if old.uid() == last_state.uid() { last_state } else { old.clone() };
                    tell(EventKind::Deleted, last_state, Some(old));
                }
            }
        }
        events
    }
}
