//! The objects, and their recent history.
//!
//! Each change takes the next revision. A revision older than the history is refused as expired.

mod admission;
mod built_in;
mod deletion;
mod eviction;
mod lookup;
mod proposal;
mod saving;
mod validation;
mod workloads;
mod writes;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use foldhash::HashSet;
use serde_json::{Value, json};

pub(super) use self::deletion::DeleteOptions;
pub(super) use self::proposal::{Proposal, conform};
pub(super) use self::writes::{MADE_BY_REPLACE, WriteOptions, WriteVerb, apply_json_patch};
use super::kinds::{DEFINITIONS, Kinds, ServedKind};
use super::status::{ApiResult, Refusal};
pub(super) use super::time::timestamp;
use super::values::{items, text};
use super::versions;

/// How many changes a watch or a paged list can lie behind.
const HISTORY: usize = 10_000;

/// Resource, then `namespace/name` or `name`: the order of a list.
pub(super) type Key = (String, String);

#[derive(Clone)]
pub(super) struct HistoryEntry {
    pub revision: u64,
    pub key: Key,
    pub before: Option<Arc<Value>>,
    pub after: Option<Arc<Value>>,
}

#[derive(Clone, Default)]
pub(super) struct Store {
    pub kinds: Kinds,
    pub revision: u64,
    /// Whether stand-ins do the work of the workloads' controllers and of kubelets.
    pub runs_workloads: bool,
    /// How far its timestamps lie ahead of real time.
    pub ahead: std::time::Duration,
    /// The oldest revision that can still be read.
    horizon: u64,
    objects: BTreeMap<Key, Arc<Value>>,
    uids: HashSet<String>,
    history: VecDeque<HistoryEntry>,
    /// Whether the garbage collector may have work.
    untidy: bool,
    /// What the stand-ins have yet to look at.
    due: BTreeSet<Key>,
}

/// One object, or the place for one.
#[derive(Clone)]
pub(super) struct ObjectRef {
    pub kind: Arc<ServedKind>,
    /// Empty for a cluster-scoped kind.
    pub namespace: String,
    pub name: String,
}

impl ObjectRef {
    fn key(&self) -> Key {
        lookup::key_of(&self.kind.stored_as(), &self.namespace, &self.name)
    }
}

impl Store {
    pub(super) fn seed(&mut self) {
        for name in ["default", "kube-node-lease", "kube-public", "kube-system"] {
            let namespace =
                json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": name } });
            self.load(namespace).expect("a namespace with a plain name is valid");
        }
    }

    pub(super) fn get(&self, target: &ObjectRef) -> ApiResult<Value> {
        let stored = self.objects.get(&target.key());
        stored
            .map(|it| as_version(it, &target.kind))
            .ok_or_else(|| Refusal::not_found(&target.kind, &target.name))
    }

    /// A resource's objects as they were at `revision`, by key.
    pub(super) fn list(
        &self,
        resource: &str,
        revision: u64,
    ) -> ApiResult<BTreeMap<String, Arc<Value>>> {
        let mut objects: BTreeMap<_, _> =
            self.all_of(resource).map(|(key, it)| (key.1.clone(), it.clone())).collect();
        for HistoryEntry { key, before, .. } in
            self.changes_after(revision)?.rev().filter(|it| it.key.0 == resource)
        {
            match before {
                Some(before) => objects.insert(key.1.clone(), before.clone()),
                None => objects.remove(&key.1),
            };
        }
        Ok(objects)
    }

    pub(super) fn changes_after(
        &self,
        revision: u64,
    ) -> ApiResult<impl DoubleEndedIterator<Item = &HistoryEntry>> {
        if revision < self.horizon {
            return Err(Refusal::new(
                410,
                format!("too old resource version: {revision} ({})", self.horizon),
            ));
        }
        Ok(self.history.range(self.history.partition_point(|it| it.revision <= revision)..))
    }

    /// Makes every version that has been handed out too old.
    pub(super) fn expire_history(&mut self) {
        self.revision += 1;
        self.horizon = self.revision;
        self.history.clear();
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (&Key, &Arc<Value>)> {
        self.objects.iter()
    }

    fn all_of(&self, resource: &str) -> impl Iterator<Item = (&Key, &Arc<Value>)> {
        self.objects
            .range((resource.to_owned(), String::new())..)
            .take_while(move |(key, _)| key.0 == resource)
    }

    /// Stores or removes one object under the next revision.
    fn commit(&mut self, key: Key, mut after: Option<Value>) -> Option<Arc<Value>> {
        self.revision += 1;
        if let Some(object) = &mut after {
            object["metadata"]["resourceVersion"] = self.revision.to_string().into();
        }
        let after = after.map(Arc::new);
        let before = match &after {
            Some(object) => self.objects.insert(key.clone(), object.clone()),
            None => self.objects.remove(&key),
        };
        before.iter().for_each(|it| _ = self.uids.remove(uid(it)));
        self.uids.extend(after.iter().map(|it| uid(it).to_owned()));
        if key.0 == DEFINITIONS {
            self.kinds.define(&key.1, after.as_deref());
        }
        let owners_changed =
            before.as_deref().is_some_and(|it| Some(owners(it)) != after.as_deref().map(owners));
        self.untidy |= owners_changed
            || after.as_deref().is_none_or(|it| is_terminating(it) || self.lacks_an_owner(it));
        if self.runs_workloads {
            before.iter().chain(&after).for_each(|it| self.note_work(&key, it));
        }
        self.history.push_back(HistoryEntry {
            revision: self.revision,
            key,
            before,
            after: after.clone(),
        });
        if self.history.len() > HISTORY {
            self.horizon = self.history.pop_front().map_or(self.horizon, |oldest| oldest.revision);
        }
        after
    }
}

/// A stored object, as `kind` serves it, but for what a conversion webhook has yet to do.
pub(super) fn as_version(object: &Value, kind: &ServedKind) -> Value {
    let mut object = versions::served(object.clone(), kind);
    if !kind.converts || object["apiVersion"].is_null() {
        object["apiVersion"] = kind.api_version().into();
    }
    kind.stored_schema.iter().for_each(|it| super::schema::fill_defaults(&mut object, it));
    object
}

fn uid(object: &Value) -> &str {
    text(&object["metadata"]["uid"])
}

fn owners(object: &Value) -> &[Value] {
    items(&object["metadata"]["ownerReferences"])
}

fn finalizers(object: &Value) -> &[Value] {
    items(&object["metadata"]["finalizers"])
}

fn is_terminating(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}
