//! Events merged per key, for a consumer that has fallen behind.

use foldhash::HashMap;

use super::{Event, EventKind};

/// The net effect of any number of changes, in at most two events per key.
#[derive(Default)]
pub(crate) struct Backlog {
    keys: HashMap<Box<str>, Merged>,
    changes: u64,
}

/// The deletion of the object that the consumer knows stays apart from whatever took its name.
#[derive(Default)]
struct Merged {
    deletion: Option<Event>,
    current: Option<Event>,
    order: u64,
}

impl Backlog {
    pub(crate) fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub(crate) fn push(&mut self, event: Event) {
        let Some(object) = event.object.clone() else { return };
        let merged = self.keys.entry(object.key().into()).or_default();
        self.changes += 1;
        merged.order = self.changes;
        match (merged.current.take(), event.kind) {
            (Some(first), EventKind::Deleted) if first.kind == EventKind::Added => {}
            (Some(first), EventKind::Deleted) => {
                merged.deletion =
                    Some(Event { previous: first.previous.or(first.object), ..event });
            }
            (None, EventKind::Deleted) => merged.deletion = Some(event),
            (Some(first), _) if first.kind != EventKind::Resync => {
                let missed = first.missed || event.missed;
                merged.current = Some(Event { object: event.object, missed, ..first });
            }
            _ => merged.current = Some(event),
        }
        if merged.deletion.is_none() && merged.current.is_none() {
            self.keys.remove(object.key());
        }
    }

    /// Empties it, in the order of each key's last change.
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = Event> + use<> {
        let mut keys: Vec<_> = std::mem::take(&mut self.keys).into_values().collect();
        keys.sort_unstable_by_key(|merged| merged.order);
        keys.into_iter().flat_map(|merged| [merged.deletion, merged.current]).flatten()
    }
}
