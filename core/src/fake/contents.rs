//! What a fake holds, for a test that looks without a request.

use std::sync::Arc;

use serde_json::Value;

use super::values::{items, text};
use super::{FakeServer, State};
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct StoredObject {
    /// As RBAC names it: `deployments.apps`.
    pub resource: String,
    pub key: String,
    pub body: Arc<Value>,
}

#[derive(Clone)]
pub(crate) struct Change {
    /// Its last state, if it is gone.
    pub object: StoredObject,
    pub before: Option<Arc<Value>>,
    pub is_removal: bool,
}

impl StoredObject {
    pub(crate) fn uid(&self) -> &str {
        text(&self.body["metadata"]["uid"])
    }

    pub(crate) fn name(&self) -> &str {
        text(&self.body["metadata"]["name"])
    }

    pub(crate) fn owners(&self) -> &[Value] {
        items(&self.body["metadata"]["ownerReferences"])
    }

    pub(crate) fn is_terminating(&self) -> bool {
        self.body["metadata"]["deletionTimestamp"].is_string()
    }
}

impl FakeServer {
    /// Another server with the same objects, whose versions go on after a gap.
    pub(crate) fn copy(&self, gap: u64) -> Arc<Self> {
        let mut store = self.state.lock().store.clone();
        store.revision += gap;
        store.expire_history();
        Arc::new(Self { state: State { store, ..State::default() }.into(), ..Self::default() })
    }

    pub(crate) fn revision(&self) -> u64 {
        self.state.lock().store.revision
    }

    pub(crate) fn objects(&self) -> Vec<StoredObject> {
        let state = self.state.lock();
        let stored = |((resource, key), body): (&(String, String), &Arc<Value>)| StoredObject {
            resource: resource.clone(),
            key: key.clone(),
            body: body.clone(),
        };
        state.store.all().map(stored).collect()
    }

    pub(crate) fn object(&self, resource: &str, key: &str) -> Option<StoredObject> {
        self.objects().into_iter().find(|it| it.resource == resource && it.key == key)
    }

    /// How RBAC names the kind of this name.
    pub(crate) fn resource_of(&self, kind: &str) -> Result<String> {
        let missing =
            || Error::invalid(format!("the fake has no kind {kind:?}; load its CRD first"));
        self.state.lock().store.kinds.named(kind).map(|it| it.resource()).ok_or_else(missing)
    }

    pub(crate) fn changes_after(&self, revision: u64) -> Vec<Change> {
        let state = self.state.lock();
        let entries = state.store.changes_after(revision).into_iter().flatten();
        let changes = entries.filter_map(|it| {
            let (resource, key) = it.key.clone();
            let object =
                StoredObject { resource, key, body: it.after.clone().or(it.before.clone())? };
            Some(Change { object, before: it.before.clone(), is_removal: it.after.is_none() })
        });
        changes.collect()
    }
}
