//! Finds the few handles that an object may concern, among many.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::object::Object;
use crate::selector::Query;

type ByValue = HashMap<String, BTreeSet<usize>>;

/// Registrations, filed under the label or namespace that sets each apart from its upstream watch.
#[derive(Default)]
pub(super) struct Router {
    by_label: HashMap<String, ByValue>,
    by_namespace: ByValue,
    unfiled: BTreeSet<usize>,
}

impl Router {
    pub(super) fn add(&mut self, registration: usize, query: &Query, upstream: &Query) {
        self.change(query, upstream, |registrations| registrations.insert(registration));
    }

    pub(super) fn remove(&mut self, registration: usize, query: &Query, upstream: &Query) {
        self.change(query, upstream, |registrations| registrations.remove(&registration));
    }

    fn change(
        &mut self,
        query: &Query,
        upstream: &Query,
        change: impl Fn(&mut BTreeSet<usize>) -> bool,
    ) {
        let change_under = |by_value: &mut ByValue, value: &String| {
            let registrations = by_value.entry(value.clone()).or_default();
            change(registrations);
            if registrations.is_empty() {
                by_value.remove(value);
            }
        };
        if let Some((key, values)) = query.labels.narrowing(&upstream.labels) {
            let by_value = self.by_label.entry(key.to_owned()).or_default();
            values.iter().for_each(|value| change_under(by_value, value));
            if by_value.is_empty() {
                self.by_label.remove(key);
            }
        } else if let (Some(namespace), None) = (&query.namespace, &upstream.namespace) {
            change_under(&mut self.by_namespace, namespace);
        } else {
            change(&mut self.unfiled);
        }
    }

    /// Every registration whose query selects `object`, and perhaps others.
    pub(super) fn candidates(&self, object: &Object) -> impl Iterator<Item = usize> {
        let labels = (!self.by_label.is_empty()).then(|| object.labels()).into_iter().flatten();
        let by_label = labels.filter_map(|(key, value)| self.by_label.get(&*key)?.get(&*value));
        let by_namespace = object.namespace().and_then(|name| self.by_namespace.get(name));
        by_label.chain(by_namespace).chain([&self.unfiled]).flatten().copied()
    }
}
