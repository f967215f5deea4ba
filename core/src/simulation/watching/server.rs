//! A model of the API server: objects, their history, and what a query sees of both.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::json;

use crate::informer::Update;
use crate::object::Object;
use crate::selector::Query;
use crate::simulation::{one_in, pick};

pub(super) const NAMESPACES: [&str; 2] = ["a", "b"];
const NAMES: [&str; 4] = ["w", "x", "y", "z"];
pub(super) const KEYS: usize = NAMESPACES.len() * NAMES.len();

pub(super) type Contents = BTreeMap<String, Object>;

pub(super) struct Server {
    /// The contents at each revision.
    revisions: Vec<Contents>,
    /// Every state that it was ever in, in order. A restore adds to this too.
    pub timeline: Vec<Contents>,
    /// The oldest revision that can still be read.
    pub horizon: usize,
    pub restores: usize,
}

impl Server {
    pub(super) fn new() -> Self {
        let empty = vec![Contents::new()];
        Self { revisions: empty.clone(), timeline: empty, horizon: 0, restores: 0 }
    }

    pub(super) fn revision(&self) -> usize {
        self.revisions.len() - 1
    }

    pub(super) fn write(&mut self, random: &mut Rng) {
        let namespace = pick(random, &NAMESPACES);
        let name = pick(random, &NAMES);
        let key = format!("{namespace}/{name}");
        let mut contents = self.revisions[self.revision()].clone();
        let old = contents.remove(&key);
        if old.is_none() || !one_in(random, 3) {
            let stamp = self.timeline.len();
            let mut labels = json!({ "team": pick(random, &["1", "2", "3"]) });
            if !one_in(random, 4) {
                labels["app"] = pick(random, &["web", "db"]).into();
            }
            let metadata = json!({
                "namespace": namespace, "name": name, "labels": labels,
                "uid": old.map_or(format!("{stamp}-uid"), |old| old.uid().to_owned()),
                "resourceVersion": self.revisions.len().to_string(),
                "ownerReferences": [{ "uid": format!("{}-owner", stamp % 5) }],
            });
            // Some are large enough to be compressed.
            let padding = "-".repeat(if one_in(random, 8) { 600 } else { 0 });
            let body = json!({ "metadata": metadata, "stamp": stamp, "padding": padding });
            contents.insert(key, Object::from_server(body.to_string()).unwrap());
        }
        self.timeline.push(contents.clone());
        self.revisions.push(contents);
    }

    pub(super) fn compact(&mut self) {
        self.horizon = self.revision();
    }

    /// Goes back to a backup. The revisions after it will be handed out again.
    pub(super) fn restore(&mut self, random: &mut Rng) {
        self.revisions.truncate(random.usize(..self.revisions.len()) + 1);
        self.horizon = self.horizon.min(self.revision());
        self.timeline.push(self.revisions[self.revision()].clone());
        self.restores += 1;
    }

    pub(super) fn list(&self, query: &Query, revision: usize) -> Vec<Object> {
        select(&self.revisions[revision], query).cloned().collect()
    }

    /// What a watch of `query` is told of the write that made `revision`.
    pub(super) fn change(&self, query: &Query, revision: usize) -> Option<Update> {
        let before = &self.revisions[revision - 1];
        let after = &self.revisions[revision];
        let written = |object: &&Object| !before.get(object.key()).is_some_and(|it| it.is(object));
        if let Some(object) = select(after, query).find(written) {
            return Some(Update::Put(object.clone()));
        }
        let gone = |old: &&Object| !after.get(old.key()).is_some_and(|it| selects(query, it));
        let mut body: serde_json::Value = select(before, query).find(gone)?.decode().unwrap();
        body["metadata"]["resourceVersion"] = revision.to_string().into();
        Some(Update::Delete(Object::from_server(body.to_string()).unwrap()))
    }
}

fn selects(query: &Query, object: &Object) -> bool {
    query.namespace.as_deref().is_none_or(|name| object.namespace() == Some(name))
        && query.labels.matches(object)
}

pub(super) fn select<'a>(all: &'a Contents, query: &Query) -> impl Iterator<Item = &'a Object> {
    all.values().filter(|object| selects(query, object))
}
