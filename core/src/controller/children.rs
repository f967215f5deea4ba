//! The children that a primary's reconciles applied, so that the next apply needs no look first.

use foldhash::HashMap;

use crate::client::Request;
use crate::json;
use crate::object::Object;

#[derive(Default)]
pub(crate) struct Children {
    /// From the last reconcile that applied any: those that no watch holds.
    before: HashMap<String, Object>,
    /// From this one, each with whether a watch holds it.
    applied: HashMap<String, (Object, bool)>,
}

impl Children {
    pub(super) fn get(&self, request: &Request) -> Option<Object> {
        let key = key_of(request);
        self.applied.get(&key).map(|(child, _)| child).or(self.before.get(&key)).cloned()
    }

    pub(super) fn note(&mut self, request: &Request, child: &Object, is_watched: bool) {
        let mut outline = child.outline();
        if request.kind.is_secret() {
            let path = ["metadata", "managedFields"];
            let body =
                json::with_member(&outline.json(), &path, json::member_at(&child.json(), &path));
            outline = outline.with_body(body);
        }
        self.applied.insert(key_of(request), (outline, is_watched));
    }

    /// What the next reconcile should know, if anything.
    pub(super) fn into_next(self) -> Option<Self> {
        let before: HashMap<_, _> = if self.applied.is_empty() {
            self.before
        } else {
            let unwatched = self.applied.into_iter().filter(|(_, (_, is_watched))| !is_watched);
            unwatched.map(|(key, (child, _))| (key, child)).collect()
        };
        (!before.is_empty()).then(|| Self { before, applied: HashMap::default() })
    }
}

fn key_of(request: &Request) -> String {
    format!("{}/{}", request.kind, request.key().unwrap_or_default())
}
