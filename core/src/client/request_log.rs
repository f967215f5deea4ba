//! The spans of the HTTP requests that a handler's calls make: for `tracing`, and for a host that
//! has asked for them. No body or header is kept.

use std::sync::Arc;
use std::time::SystemTime;

use http::{Method, Request, StatusCode, Uri};
use parking_lot::Mutex;
use tracing::Span;
use tracing::field::Empty;

/// A handler may loop for as long as it likes.
const MAX_REQUESTS: usize = 1000;

tokio::task_local! {
    /// Set during a handler's call alone, so that watches and Leases make no spans.
    static CURRENT: Option<Arc<RequestLog>>;
}

#[derive(Default)]
pub(crate) struct RequestLog(Mutex<SentRequests>);

#[derive(Clone, Default)]
pub(crate) struct SentRequests {
    pub kept: Vec<SentRequest>,
    pub dropped: usize,
}

#[derive(Clone)]
pub(crate) struct SentRequest {
    pub method: Method,
    pub uri: Uri,
    pub start: SystemTime,
    /// When the head of its reply came, or it was given up.
    pub end: Option<SystemTime>,
    pub status: Option<StatusCode>,
}

impl RequestLog {
    /// Gives the requests of `work` spans, and keeps them in `log` if there is one.
    pub(crate) fn during<F: Future>(
        log: Option<Arc<Self>>,
        work: F,
    ) -> impl Future<Output = F::Output> {
        CURRENT.scope(log, tracing::Instrument::in_current_span(work))
    }

    pub(crate) fn sent(&self) -> SentRequests {
        self.0.lock().clone()
    }

    fn add<B>(&self, request: &Request<B>) -> Option<usize> {
        let mut sent = self.0.lock();
        if sent.kept.len() == MAX_REQUESTS {
            sent.dropped += 1;
            return None;
        }
        sent.kept.push(SentRequest {
            method: request.method().clone(),
            uri: request.uri().clone(),
            start: SystemTime::now(),
            end: None,
            status: None,
        });
        Some(sent.kept.len() - 1)
    }
}

/// A request under way. It ends when this is dropped, so also if it times out or is cancelled.
pub(super) struct RequestSpan {
    span: Span,
    entry: Option<(usize, Arc<RequestLog>)>,
    status: Option<StatusCode>,
}

impl RequestSpan {
    pub(super) fn start<B>(request: &Request<B>) -> Option<Self> {
        let log = CURRENT.try_with(Clone::clone).ok()?;
        let span = tracing::info_span!(
            "request",
            http.request.method = request.method().as_str(),
            url.path = request.uri().path(),
            http.response.status_code = Empty,
            "error.type" = Empty,
            otel.status_code = Empty,
            otel.kind = "client",
        );
        let entry = log.and_then(|log| Some((log.add(request)?, log)));
        Some(Self { span, entry, status: None })
    }

    pub(super) fn end(mut self, status: Option<StatusCode>) {
        self.status = status;
    }
}

impl Drop for RequestSpan {
    fn drop(&mut self) {
        self.span.record("http.response.status_code", self.status.map(|it| it.as_u16()));
        if let Some(error_type) = request_error_type(self.status.as_ref()) {
            self.span.record("error.type", error_type).record("otel.status_code", "error");
        }
        if let Some((at, log)) = &self.entry {
            let request = &mut log.0.lock().kept[*at];
            request.end = Some(SystemTime::now());
            request.status = self.status;
        }
    }
}

/// 404 and 409 are answers that a healthy reconcile asks for. If one matters, the handler fails.
pub(crate) fn request_error_type(status: Option<&StatusCode>) -> Option<&str> {
    let Some(status) = status else { return Some("no_response") };
    let is_expected = matches!(status.as_u16(), ..400 | 404 | 409);
    (!is_expected).then(|| status.as_str())
}

impl SentRequest {
    /// Its path without names, such as `/api/v1/namespaces/{namespace}/pods/{name}/status`.
    pub(crate) fn template(&self) -> String {
        let mut segments: Vec<_> = self.uri.path().split('/').collect();
        let mut plural = if segments.get(1) == Some(&"api") { 3 } else { 4 };
        // A Namespace has subresources of its own.
        if let Some(["namespaces", namespace, inside, ..]) = segments.get_mut(plural..)
            && !matches!(*inside, "status" | "finalize")
        {
            *namespace = "{namespace}";
            plural += 2;
        }
        if let Some(name) = segments.get_mut(plural + 1) {
            *name = "{name}";
        }
        segments.join("/")
    }
}
