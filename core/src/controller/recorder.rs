//! Writes Kubernetes Events.

use serde::Serialize;
use serde_json::json;

use super::Context;
use super::correlator::{Correlated, EventRecord};
use crate::client::{Kind, Request, RequestOptions, Verb};
use crate::{Error, ErrorKind, Result};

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

impl Context {
    /// The time to write into an Event or a condition.
    pub(super) fn timestamp(&self) -> jiff::Timestamp {
        self.0.state.queue.runtime.clock.timestamp()
    }

    pub(super) async fn record(&self, mut note: EventRecord) -> Result<()> {
        let scope = &self.0;
        let kind = self.primary_kind()?;
        let primary = &scope.primary;
        let source = &scope.state.name;
        let cut = |text: &mut String| text.truncate(text.floor_char_boundary(MAX_MESSAGE));
        cut(&mut note.message);
        let at = scope.state.queue.runtime.now();
        let correlated = scope.state.correlator.lock().correlate(primary, &note, at);
        let Some(Correlated { name, count, mut message }) = correlated else { return Ok(()) };
        cut(&mut message);
        let now = format!("{:.0}", self.timestamp());
        let send = async |verb, body: serde_json::Value| {
            let options = RequestOptions {
                field_manager: Some(scope.state.managers.name.clone()),
                ..RequestOptions::default()
            };
            let events = Kind::namespaced("", "Event", "events");
            let home = primary.namespace().unwrap_or("default");
            Request::new((verb, events), Some(&name), body.to_string(), options, home)?
                .reply(&scope.state.client)
                .await
        };
        if count > 1 {
            match send(
                Verb::Patch,
                json!({ "count": count, "lastTimestamp": now, "message": message }),
            )
            .await
            {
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
            "type": note.level, "reason": note.reason, "message": message,
            "source": { "component": source }, "reportingComponent": source,
            "count": count, "firstTimestamp": now, "lastTimestamp": now,
        });
        send(Verb::Create, event).await.map(drop)
    }
}
