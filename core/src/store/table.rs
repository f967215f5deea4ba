//! Objects by key.

use foldhash::{HashMap, HashSet};

use crate::object::{ByKey, Object};

/// Objects by key, grouped so that reading one namespace costs only its own size.
#[derive(Default)]
pub(crate) struct Table {
    groups: HashMap<Box<str>, HashSet<ByKey>>,
    len: usize,
}

fn group_of(key: &str) -> &str {
    key.split_once('/').map_or("", |(namespace, _)| namespace)
}

impl Table {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Object> {
        self.groups.get(group_of(key))?.get(key).map(|found| &found.0)
    }

    /// Returns the object that it replaced.
    pub(crate) fn insert(&mut self, object: Object) -> Option<Object> {
        let group = match self.groups.get_mut(group_of(object.key())) {
            Some(group) => group,
            None => self.groups.entry(group_of(object.key()).into()).or_default(),
        };
        let replaced = group.replace(ByKey(object));
        self.len += usize::from(replaced.is_none());
        replaced.map(|replaced| replaced.0)
    }

    pub(crate) fn remove(&mut self, key: &str) -> Option<Object> {
        let group = self.groups.get_mut(group_of(key))?;
        let removed = group.take(key)?;
        if group.is_empty() {
            self.groups.remove(group_of(key));
        }
        self.len -= 1;
        Some(removed.0)
    }

    /// The objects in `namespace`, or all of them, in no order.
    pub(crate) fn iter(&self, namespace: Option<&str>) -> impl Iterator<Item = &Object> {
        let one = namespace.and_then(|namespace| self.groups.get(namespace));
        let all = namespace.is_none().then(|| self.groups.values()).into_iter().flatten();
        one.into_iter().chain(all).flatten().map(|found| &found.0)
    }
}

/// Puts objects in the order in which they are shown.
pub(super) fn sort_by_key(objects: &mut [Object]) {
    objects.sort_unstable_by(|a, b| a.key().cmp(b.key()));
}
