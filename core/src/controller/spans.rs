//! What a call of a handler looks like in a trace. A host only replays these to its own tracer.
//!
//! Requests are named as OpenTelemetry's conventions say:
//! <https://opentelemetry.io/docs/specs/semconv/http/http-spans/#http-client-span>

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Cause, Context, Failure, HandlerKind};
use crate::client::{RequestLog, SentRequest, request_error_type};

#[derive(Default)]
pub(super) struct Trace {
    /// Set once a host has asked.
    pub requests: OnceLock<Arc<RequestLog>>,
    pub has_timed_out: AtomicBool,
}

#[derive(Serialize)]
pub(crate) struct SpanRecord {
    name: String,
    /// Each is text, a whole number, or a list of texts.
    attributes: Map<String, Value>,
    /// The description of an error status.
    error: Option<String>,
    /// In microseconds since 1970. A handler's own span is timed by the host.
    start: Option<u64>,
    end: Option<u64>,
    children: Vec<SpanRecord>,
}

/// How a host's handler failed.
pub(crate) struct Raised {
    pub type_name: String,
    /// Only that of a `Retry` or a `Permanent`, since any other may quote a Secret.
    pub public_message: Option<String>,
}

impl SpanRecord {
    fn new(name: String, attributes: Value) -> Self {
        let mut attributes = if let Value::Object(all) = attributes { all } else { Map::new() };
        attributes.retain(|_, value| !value.is_null());
        Self { name, attributes, error: None, start: None, end: None, children: Vec::new() }
    }

    fn of_request(request: &SentRequest, server: &str) -> Self {
        let SentRequest { method, uri, status, .. } = request;
        let template = request.template();
        let address = server.parse::<http::Uri>().unwrap_or_default();
        let default_port = if address.scheme_str() == Some("http") { 80 } else { 443 };
        let error_type = request_error_type(status.as_ref());
        let attributes = json!({
            "http.request.method": method.as_str(),
            "http.response.status_code": status.map(|it| it.as_u16()),
            "url.full": format!("{}{uri}", server.trim_end_matches('/')),
            "url.template": template,
            "server.address": address.host().map(|it| it.trim_matches(['[', ']'])),
            "server.port": address.port_u16().unwrap_or(default_port),
            "error.type": error_type,
        });
        Self {
            error: error_type.map(String::from),
            start: Some(microseconds(request.start)),
            end: Some(microseconds(request.end.unwrap_or_else(SystemTime::now))),
            ..Self::new(format!("{method} {template}"), attributes)
        }
    }
}

fn microseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64
}

impl Context {
    /// The span as it starts. A daemon has none, as it would never end.
    pub(crate) fn span(&self) -> Option<SpanRecord> {
        if self.handler() == HandlerKind::Daemon {
            return None;
        }
        let attributes = json!({
            "deckwatch.controller": self.controller(),
            "deckwatch.kind": self.0.kind.as_ref().map(ToString::to_string),
            "deckwatch.key": self.key(),
            "deckwatch.attempt": self.attempt(),
            "deckwatch.reconcile_id": self.id(),
            "deckwatch.causes": self.causes_in_words(),
        });
        Some(SpanRecord::new(self.span_name(), attributes))
    }

    /// Keeps the requests from now on, for [`Self::ended_span`].
    pub(crate) fn record_requests(&self) {
        self.0.trace.requests.get_or_init(Arc::default);
    }

    /// What the span has gained by its end.
    pub(crate) fn ended_span(&self, raised: Option<Raised>) -> SpanRecord {
        let raised = match self.0.trace.has_timed_out.load(Ordering::SeqCst) {
            true => Some(Raised {
                type_name: "timeout".into(),
                public_message: Some(Failure::TimedOut.public_text(self).1),
            }),
            false => raised,
        };
        let sent = self.0.trace.requests.get().map(|log| log.sent()).unwrap_or_default();
        let attributes = json!({
            "error.type": raised.as_ref().map(|it| &it.type_name),
            "deckwatch.dropped_requests": Some(sent.dropped).filter(|count| *count > 0),
        });
        let server = self.0.state.client.connection.server();
        let unexplained = || Failure::Raised(String::new()).public_text(self).1;
        let description = |it: Raised| it.public_message.unwrap_or_else(unexplained);
        SpanRecord {
            error: raised.map(description),
            children: sent.kept.iter().map(|it| SpanRecord::of_request(it, server)).collect(),
            ..SpanRecord::new(self.span_name(), attributes)
        }
    }

    /// Adds to the `tracing` span of the turn what is known only once it has a context.
    pub(super) fn record_start(&self) {
        let span = tracing::Span::current();
        if !span.is_disabled() {
            span.record("reconcile_id", self.id());
            span.record("causes", self.causes_in_words().join(", "));
        }
    }

    pub(super) fn record_failure(&self, failure: &Failure) {
        let span = tracing::Span::current();
        if !span.is_disabled() {
            span.record("error.type", failure.public_text(self).0);
            span.record("otel.status_code", "error");
        }
    }

    fn span_name(&self) -> String {
        format!("{} {}", self.handler(), self.controller())
    }

    /// Such as `modified deployments.apps shop/web`.
    fn causes_in_words(&self) -> Vec<String> {
        let words = |Cause { of_type, kind, key }| {
            let words = [Some(of_type.as_str().to_owned()), kind, key];
            words.into_iter().flatten().collect::<Vec<_>>().join(" ")
        };
        self.causes().into_iter().map(words).collect()
    }
}
