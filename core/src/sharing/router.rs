//! Finds the few handles that an object may concern, among many.

use foldhash::HashMap;

use crate::object::Object;
use crate::selector::Query;

type ByValue = HashMap<String, Vec<usize>>;

/// Seats, filed under the label or namespace that sets each apart from its upstream watch.
#[derive(Default)]
pub(super) struct Router {
    by_label: Vec<(String, ByValue)>,
    by_namespace: ByValue,
    unfiled: Vec<usize>,
}

impl Router {
    pub(super) fn add(&mut self, seat: usize, query: &Query, upstream: &Query) {
        if let Some((key, values)) = query.labels.narrowing(&upstream.labels) {
            let at =
                self.by_label.iter().position(|(known, _)| known == key).unwrap_or_else(|| {
                    self.by_label.push((key.to_owned(), ByValue::default()));
                    self.by_label.len() - 1
                });
            values
                .iter()
                .for_each(|it| self.by_label[at].1.entry(it.clone()).or_default().push(seat));
        } else if let (Some(namespace), None) = (&query.namespace, &upstream.namespace) {
            self.by_namespace.entry(namespace.clone()).or_default().push(seat);
        } else {
            self.unfiled.push(seat);
        }
    }

    /// Every seat whose query selects `object`, and perhaps others.
    pub(super) fn candidates(&self, object: &Object) -> impl Iterator<Item = usize> {
        let by_label =
            self.by_label.iter().filter_map(|(key, seats)| seats.get(&*object.label(key)?));
        let by_namespace = object.namespace().and_then(|name| self.by_namespace.get(name));
        by_label.chain(by_namespace).chain([&self.unfiled]).flatten().copied()
    }
}
