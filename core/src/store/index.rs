//! Objects by the values at a field path.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::sync::Arc;

use foldhash::HashMap;

use crate::object::{ByKey, Object};

/// An object's values are stored, since pruning may remove the field that they came from.
#[derive(Default)]
pub(super) struct Index {
    objects: HashMap<Arc<str>, BTreeSet<ByKey>>,
    values: HashMap<ByKey, Box<[Arc<str>]>>,
}

impl Index {
    /// Those whose keys start with `prefix`, in the order of their keys.
    pub(super) fn lookup(&self, value: &str, prefix: &str) -> impl Iterator<Item = &Object> {
        let onwards = (Bound::Included(prefix), Bound::Unbounded);
        let found =
            self.objects.get(value).into_iter().flat_map(move |it| it.range::<str, _>(onwards));
        found.map(|found| &found.0).take_while(move |it| it.key().starts_with(prefix))
    }

    pub(super) fn insert(&mut self, object: &Object, values: &[String]) {
        self.remove(object.key());
        let shared = values.iter().map(|value| {
            let known = self.objects.get_key_value(value.as_str()).map(|(known, _)| known.clone());
            let value = known.unwrap_or_else(|| value.as_str().into());
            self.objects.entry(value.clone()).or_default().insert(ByKey(object.clone()));
            value
        });
        let shared: Box<[_]> = shared.collect();
        if !shared.is_empty() {
            self.values.insert(ByKey(object.clone()), shared);
        }
    }

    pub(super) fn remove(&mut self, key: &str) {
        for value in self.values.remove(key).unwrap_or_default() {
            let Some(objects) = self.objects.get_mut(&value) else { continue };
            objects.remove(key);
            if objects.is_empty() {
                self.objects.remove(&value);
            }
        }
    }
}
