//! Lists and watches.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as TOKEN, Engine};
use bytes::Bytes;
use futures::stream;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::Body;
use super::request::Request;
use crate::fake::kinds::{Kind, text};
use crate::fake::status::{Answer, Refusal};
use crate::fake::store::{Change, Store, as_version};
use crate::fake::{Server, State};
use crate::selector::{FieldSelector, Selector};

const BOOKMARK_EVERY: Duration = Duration::from_secs(60);
const LONGEST_WATCH: u64 = 3600;

/// Which objects a request selects, and how they are shown.
pub(super) struct Reading {
    kind: Arc<Kind>,
    namespace: String,
    labels: Selector,
    fields: FieldSelector,
    metadata_only: bool,
}

impl Reading {
    pub(super) fn of(request: &Request<'_>) -> Answer<Self> {
        let (kind, namespace) = (request.target.kind.clone(), request.target.namespace.clone());
        let given = |name| request.parameter(name).unwrap_or_default();
        let bad = |error: crate::Error| Refusal::new(400, error.to_string());
        let fields: FieldSelector = given("fieldSelector").parse().map_err(bad)?;
        let is_known = |it: &&str| {
            ["metadata.name", "metadata.namespace"].contains(it)
                || kind.selectable.iter().any(|known| known == it)
        };
        if let Some(field) = fields.fields().find(|field| !is_known(field)) {
            return Err(Refusal::new(400, format!("field label not supported: {field}")));
        }
        let labels = given("labelSelector").parse().map_err(bad)?;
        Ok(Self { kind, namespace, labels, fields, metadata_only: request.wants_metadata()? })
    }

    fn selects(&self, object: &Value) -> bool {
        let value_of = |field: &str| match field.split('.').fold(object, |value, key| &value[key]) {
            Value::Null if field == "spec.unschedulable" => "false".into(),
            value @ (Value::Bool(_) | Value::Number(_)) => value.to_string(),
            value => text(value).to_owned(),
        };
        (self.namespace.is_empty() || object["metadata"]["namespace"] == self.namespace)
            && self.labels.matches_labels(|key| object["metadata"]["labels"][key].as_str())
            && self.fields.matches_fields(value_of)
    }

    pub(super) fn present(&self, object: &Value) -> Value {
        if self.metadata_only {
            return json!({ "kind": "PartialObjectMetadata", "apiVersion": "meta.k8s.io/v1", "metadata": object["metadata"] });
        }
        as_version(object, &self.kind)
    }

    pub(super) fn list(&self, store: &Store, request: &Request<'_>) -> Answer<Value> {
        check_options(request)?;
        let asked = request.number("resourceVersion")?.unwrap_or_default();
        let is_exact = match request.parameter("resourceVersionMatch") {
            None => asked > 0 && request.number("limit")? > Some(0),
            Some(rule) => rule == "Exact",
        };
        let (revision, after) = match request.parameter("continue") {
            Some(_) if asked > 0 => {
                return Err(Refusal::new(
                    400,
                    "specifying resource version is not allowed when using continue",
                ));
            }
            Some(token) => {
                read_token(token).ok_or_else(|| Refusal::new(400, "invalid continue token"))?
            }
            None if asked > store.revision => {
                return Err(Refusal::new(
                    504,
                    format!(
                        "Timeout: Too large resource version: {asked}, current: {}",
                        store.revision
                    ),
                ));
            }
            None if is_exact => (asked, String::new()),
            None => (store.revision, String::new()),
        };
        let all = store.list(&self.kind.resource(), revision)?;
        let mut page: Vec<_> =
            all.iter().filter(|(key, it)| **key > after && self.selects(it)).collect();
        let mut metadata = json!({ "resourceVersion": revision.to_string() });
        let limit = request.number("limit")?.filter(|limit| (1..page.len() as u64).contains(limit));
        if let Some(limit) = limit.map(|limit| limit as usize) {
            metadata["continue"] = TOKEN.encode(format!("{revision} {}", page[limit - 1].0)).into();
            if self.labels.is_everything() && self.fields.is_everything() {
                metadata["remainingItemCount"] = (page.len() - limit).into();
            }
            page.truncate(limit);
        }
        let item = |(_, object): (_, &Arc<Value>)| {
            let mut item = self.present(object);
            if let Some(members) =
                item.as_object_mut().filter(|_| self.kind.schema.is_none() && !self.metadata_only)
            {
                members.retain(|key, _| key != "kind" && key != "apiVersion");
            }
            item
        };
        let mut list = self.present(&json!({ "kind": self.kind.name, "metadata": metadata }));
        list["kind"] = format!("{}List", text(&list["kind"])).into();
        list["items"] = page.into_iter().map(item).collect();
        Ok(list)
    }

    pub(super) fn watch(
        self,
        server: &Arc<Server>,
        state: &State,
        request: &Request<'_>,
    ) -> Answer<Body> {
        if state.outages > 0 {
            return Err(Refusal::new(503, "the fake cluster is disconnected"));
        }
        let (from, streams) = (
            request.number("resourceVersion")?.unwrap_or_default(),
            request.flag("sendInitialEvents"),
        );
        check_options(request)?;
        let lasts = request.number("timeoutSeconds")?.filter(|it| (1..LONGEST_WATCH).contains(it));
        let mut watch = Watch {
            server: server.clone(),
            sent: if streams || from == 0 { state.store.revision } else { from },
            cuts: state.cuts,
            bookmarks: request.flag("allowWatchBookmarks").then_some(state.bookmarks),
            ends: Instant::now() + Duration::from_secs(lasts.unwrap_or(LONGEST_WATCH)),
            over: false,
            lines: String::new(),
            reading: self,
        };
        if streams || from == 0 && request.parameter("sendInitialEvents").is_none() {
            for object in state.store.list(&watch.reading.kind.resource(), watch.sent)?.values() {
                if watch.reading.selects(object) {
                    watch.emit("ADDED", object);
                }
            }
        }
        if streams {
            watch.bookmark(Some(json!({ "k8s.io/initial-events-end": "true" })));
        }
        Ok(StreamBody::new(stream::try_unfold(watch, Watch::next)).boxed_unsync())
    }
}

/// Refuses options that contradict each other.
fn check_options(request: &Request<'_>) -> Answer<()> {
    let [version, rule, initial, token] =
        ["resourceVersion", "resourceVersionMatch", "sendInitialEvents", "continue"]
            .map(|name| request.parameter(name));
    let problem = match (request.verb, rule, initial) {
        (_, None, None) => return Ok(()),
        (_, Some(_), _) if token.is_some() => "resourceVersionMatch is forbidden with continue",
        ("watch", Some("NotOlderThan"), Some(_)) => return Ok(()),
        ("watch", _, Some(_)) => {
            "sendInitialEvents requires setting resourceVersionMatch to NotOlderThan"
        }
        ("watch", ..) => "resourceVersionMatch is forbidden for watch without sendInitialEvents",
        (.., Some(_)) => "sendInitialEvents is forbidden for list",
        _ if version.is_none() => "resourceVersionMatch is forbidden without resourceVersion",
        (_, Some("Exact"), _) if version == Some("0") => "Exact is forbidden for resourceVersion 0",
        (_, Some("Exact" | "NotOlderThan"), _) => return Ok(()),
        _ => "resourceVersionMatch must be Exact or NotOlderThan",
    };
    Err(Refusal::new(422, problem))
}

fn read_token(token: &str) -> Option<(u64, String)> {
    let text = String::from_utf8(TOKEN.decode(token).ok()?).ok()?;
    let (revision, key) = text.split_once(' ')?;
    Some((revision.parse().ok()?, key.to_owned()))
}

struct Watch {
    server: Arc<Server>,
    reading: Reading,
    /// The last revision that it has looked at.
    sent: u64,
    cuts: u64,
    /// The last call for a bookmark that it answered, if it may send any.
    bookmarks: Option<u64>,
    ends: Instant,
    over: bool,
    lines: String,
}

impl Watch {
    async fn next(mut self) -> io::Result<Option<(Frame<Bytes>, Self)>> {
        let server = self.server.clone();
        let wakes = self.ends.min(Instant::now() + BOOKMARK_EVERY);
        while self.lines.is_empty() && !self.over {
            let changed = server.changed.notified();
            self.follow(&server.state.lock(), Instant::now() >= wakes)?;
            if self.lines.is_empty() && !self.over {
                let until = if Instant::now() < wakes { wakes } else { self.ends };
                _ = tokio::time::timeout_at(until, changed).await;
            }
        }
        let lines = std::mem::take(&mut self.lines);
        Ok((!lines.is_empty()).then(|| (Frame::data(lines.into()), self)))
    }

    fn follow(&mut self, state: &State, is_quiet: bool) -> io::Result<()> {
        if state.cuts != self.cuts {
            return Err(io::ErrorKind::ConnectionReset.into());
        }
        let resource = self.reading.kind.resource();
        match state.store.changes_after(self.sent) {
            Ok(changes) => changes.filter(|it| it.key.0 == resource).for_each(|it| self.tell(it)),
            Err(refusal) => {
                self.lines +=
                    &format!("{}\n", json!({ "type": "ERROR", "object": refusal.to_status() }));
                self.over = true;
                return Ok(());
            }
        }
        if self.sent <= state.store.revision {
            self.sent = state.store.revision;
            if is_quiet || self.bookmarks != Some(state.bookmarks) {
                self.bookmarks = self.bookmarks.map(|_| state.bookmarks);
                self.bookmark(None);
            }
        }
        let is_served = state.store.kinds.iter().any(|kind| Arc::ptr_eq(kind, &self.reading.kind));
        self.over = Instant::now() >= self.ends || !is_served;
        Ok(())
    }

    fn tell(&mut self, Change { revision, before, after, .. }: &Change) {
        match [before, after].map(|state| state.as_deref().filter(|it| self.reading.selects(it))) {
            [None, Some(after)] => self.emit("ADDED", after),
            [Some(_), Some(after)] => self.emit("MODIFIED", after),
            [Some(before), None] => {
                let mut last = before.clone();
                last["metadata"]["resourceVersion"] = revision.to_string().into();
                self.emit("DELETED", &last);
            }
            [None, None] => {}
        }
    }

    fn bookmark(&mut self, annotations: Option<Value>) {
        let mut object = json!({ "kind": self.reading.kind.name, "metadata": { "resourceVersion": self.sent.to_string() } });
        annotations.into_iter().for_each(|it| object["metadata"]["annotations"] = it);
        if self.bookmarks.is_some() {
            self.emit("BOOKMARK", &object);
        }
    }

    fn emit(&mut self, kind: &str, object: &Value) {
        self.lines +=
            &format!("{{\"type\":\"{kind}\",\"object\":{}}}\n", self.reading.present(object));
    }
}
