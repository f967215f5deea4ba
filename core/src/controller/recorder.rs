//! Kubernetes Events, with repeats folded into one.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;

use super::Context;
use crate::client::{Kind, Request, RequestOptions, Verb};
use crate::{Error, ErrorKind, Result};

const REMEMBERED: usize = 4096;
/// The API's own limit on a note.
const MAX_MESSAGE: usize = 1024;

/// The `type` of a Kubernetes Event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub enum EventLevel {
    /// All is well.
    #[default]
    Normal,
    /// Something needs attention.
    Warning,
}

impl std::str::FromStr for EventLevel {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "Normal" => Ok(Self::Normal),
            "Warning" => Ok(Self::Warning),
            _ => Err(Error::invalid(format!("an Event's type is Normal or Warning, not {text:?}"))),
        }
    }
}

/// Type, reason and message.
type Note = (EventLevel, String, String);
/// A note on the object of one uid.
type Subject = Arc<(String, Note)>;
/// The name and count of each Event.
type Counts = HashMap<Subject, (String, u32)>;

/// The recent Events, and their order of age.
#[derive(Default)]
pub(crate) struct Recorder(Mutex<(Counts, VecDeque<Subject>)>);

impl Recorder {
    pub(super) async fn record(&self, context: &Context, mut note: Note) -> Result<()> {
        let (scope, kind) = (&context.0, context.primary_kind()?);
        let (primary, source) = (&scope.primary, &scope.engine.name);
        note.2.truncate(note.2.floor_char_boundary(MAX_MESSAGE));
        let (name, count) =
            self.count(primary.name(), Arc::new((primary.uid().to_owned(), note.clone())));
        let now = format!("{:.0}", jiff::Timestamp::now());
        let send = async |verb, body: serde_json::Value| {
            let options = RequestOptions {
                field_manager: Some(scope.engine.managers.name.clone()),
                ..RequestOptions::default()
            };
            let (events, home) =
                (Kind::namespaced("", "Event", "events"), primary.namespace().unwrap_or("default"));
            Request::new((verb, events), Some(&name), body.to_string(), options, home)?
                .reply(&scope.engine.client)
                .await
        };
        if count > 1 {
            match send(Verb::Patch, json!({ "count": count, "lastTimestamp": now })).await {
                // Events expire after an hour.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                outcome => return outcome.map(drop),
            }
        }
        let event = json!({
            "metadata": { "name": name },
            "involvedObject": {
                "apiVersion": kind.api_version(), "kind": kind.name, "namespace": primary.namespace(),
                "name": primary.name(), "uid": primary.uid(), "resourceVersion": primary.resource_version(),
            },
            "type": note.0, "reason": note.1, "message": note.2,
            "source": { "component": source }, "reportingComponent": source,
            "count": count, "firstTimestamp": now, "lastTimestamp": now,
        });
        send(Verb::Create, event).await.map(drop)
    }

    fn count(&self, object_name: &str, subject: Subject) -> (String, u32) {
        let (known, by_age) = &mut *self.0.lock();
        if by_age.len() >= REMEMBERED && !known.contains_key(&subject) {
            by_age.pop_front().map(|oldest| known.remove(&oldest));
        }
        let entry = known.entry(subject).or_insert_with_key(|subject| {
            by_age.push_back(subject.clone());
            let stem = &object_name[..object_name.floor_char_boundary(200)];
            (format!("{}.{:016x}", stem.trim_end_matches(['-', '.']), fastrand::u64(..)), 0)
        });
        entry.1 += 1;
        entry.clone()
    }
}
