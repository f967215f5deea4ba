//! Watches.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::stream;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::reading::{ReadScope, check_options};
use super::request::ApiRequest;
use super::{Caller, ReplyBody};
use crate::fake::status::{ApiResult, Refusal};
use crate::fake::store::HistoryEntry;
use crate::fake::{FakeServer, State};

const BOOKMARK_EVERY: Duration = Duration::from_secs(60);
const LONGEST_WATCH: u64 = 3600;

impl ReadScope {
    pub(super) fn watch(
        self,
        server: &Arc<FakeServer>,
        caller: &Arc<Caller>,
        state: &State,
        request: &ApiRequest<'_>,
    ) -> ApiResult<ReplyBody> {
        if state.outages > 0 {
            return Err(Refusal::new(503, "the fake cluster is disconnected"));
        }
        let from = request.number("resourceVersion")?.unwrap_or_default();
        let streams = request.flag("sendInitialEvents");
        check_options(request)?;
        let lasts = request.number("timeoutSeconds")?.filter(|it| (1..LONGEST_WATCH).contains(it));
        let mut watch = WatchStream {
            server: server.clone(),
            caller: caller.clone(),
            sent: if streams || from == 0 { state.store.revision } else { from },
            cuts: state.cuts,
            bookmarks: request.flag("allowWatchBookmarks").then_some(state.bookmarks),
            bookmarked: None,
            ends: Instant::now() + Duration::from_secs(lasts.unwrap_or(LONGEST_WATCH)),
            over: false,
            lines: String::new(),
            reading: self,
        };
        if streams || from == 0 && request.parameter("sendInitialEvents").is_none() {
            for object in state.store.list(&watch.reading.kind.stored_as(), watch.sent)?.values() {
                if watch.reading.selects(object) {
                    watch.emit("ADDED", object);
                }
            }
        }
        if streams {
            watch.bookmark(Some(json!({ "k8s.io/initial-events-end": "true" })));
        }
        Ok(StreamBody::new(stream::try_unfold(watch, WatchStream::next)).boxed_unsync())
    }
}

struct WatchStream {
    server: Arc<FakeServer>,
    caller: Arc<Caller>,
    reading: ReadScope,
    /// The last revision that it has looked at.
    sent: u64,
    cuts: u64,
    /// The last call for a bookmark that it answered, if it may send any.
    bookmarks: Option<u64>,
    /// The revision of its last bookmark.
    bookmarked: Option<u64>,
    ends: Instant,
    over: bool,
    lines: String,
}

impl WatchStream {
    async fn next(mut self) -> io::Result<Option<(Frame<Bytes>, Self)>> {
        let server = self.server.clone();
        let wakes = self.ends.min(Instant::now() + BOOKMARK_EVERY);
        loop {
            let changed = server.changed.notified();
            if self.caller.is_held(&self.reading.kind.resource()) {
                changed.await;
                continue;
            }
            if self.lines.is_empty() && !self.over {
                self.follow(&server.state.lock(), Instant::now() >= wakes)?;
            }
            if !self.lines.is_empty() || self.over {
                break;
            }
            let until = if Instant::now() < wakes { wakes } else { self.ends };
            _ = tokio::time::timeout_at(until, changed).await;
        }
        if self.reading.kind.converts {
            self.convert().await?;
        }
        let lines = std::mem::take(&mut self.lines);
        Ok((!lines.is_empty()).then(|| (Frame::data(lines.into()), self)))
    }

    /// Gives the events that wait the version that was asked for, or else ends with an error.
    async fn convert(&mut self) -> io::Result<()> {
        let events = self.lines.lines().map(serde_json::from_str);
        let mut events: Vec<Value> = events.collect::<Result<_, _>>()?;
        let objects = events.iter_mut().map(|it| &mut it["object"]).collect();
        let kind = &self.reading.kind;
        let outcome =
            self.server.convert(kind, &kind.api_version(), objects, &mut Vec::new()).await;
        if let Err(refusal) = outcome {
            events = vec![json!({ "type": "ERROR", "object": refusal.to_status() })];
            self.over = true;
        }
        // A client may rely on the type coming first.
        let line =
            |it: &Value| format!("{{\"type\":{},\"object\":{}}}\n", it["type"], it["object"]);
        self.lines = events.iter().map(line).collect();
        Ok(())
    }

    fn follow(&mut self, state: &State, is_quiet: bool) -> io::Result<()> {
        if state.cuts != self.cuts {
            return Err(io::ErrorKind::ConnectionReset.into());
        }
        let resource = self.reading.kind.stored_as();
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
            let is_asked = self.bookmarks != Some(state.bookmarks);
            self.bookmarks = self.bookmarks.map(|_| state.bookmarks);
            if is_quiet || is_asked && self.bookmarked != Some(self.sent) {
                self.bookmarked = Some(self.sent);
                self.bookmark(None);
            }
        }
        let is_served = state.store.kinds.iter().any(|kind| Arc::ptr_eq(kind, &self.reading.kind));
        self.over = Instant::now() >= self.ends || !is_served;
        Ok(())
    }

    fn tell(&mut self, HistoryEntry { revision, before, after, .. }: &HistoryEntry) {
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
