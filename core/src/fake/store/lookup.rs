//! Reads objects as they are stored, with no copy.

use std::sync::Arc;

use serde_json::Value;

use super::{Key, Store};

/// `namespace` is empty for a cluster-scoped kind.
pub(super) fn key_of(resource: &str, namespace: &str, name: &str) -> Key {
    let slash = if namespace.is_empty() { "" } else { "/" };
    (resource.into(), format!("{namespace}{slash}{name}"))
}

impl Store {
    pub(in crate::fake) fn find(
        &self,
        resource: &str,
        namespace: &str,
        name: &str,
    ) -> Option<&Arc<Value>> {
        self.objects.get(&key_of(resource, namespace, name))
    }

    /// By name. With no namespace, all of them.
    pub(in crate::fake) fn within(
        &self,
        resource: &str,
        namespace: &str,
    ) -> impl Iterator<Item = (&Key, &Arc<Value>)> + use<'_> {
        let first = key_of(resource, namespace, "");
        let from = self.objects.range(first.clone()..);
        from.take_while(move |(key, _)| key.0 == first.0 && key.1.starts_with(&first.1))
    }
}
