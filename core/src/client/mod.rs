//! Talking to the API server.

mod connection;
mod discovery;
mod exchange;
mod framing;
mod hidden_labels;
mod kind;
mod limiter;
mod redaction;
mod request;
mod rest_mapper;
mod routing;
mod status;
mod warnings;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, USER_AGENT};
use http::{HeaderValue, Response, Version};
use http_body_util::BodyExt;

pub(crate) use self::connection::GivenConfig;
use self::connection::SendError;
pub(crate) use self::connection::{
    Body, Connection, crypto_provider, parse_certificate, read_file,
};
use self::discovery::Discovery;
pub(crate) use self::exchange::Retries;
pub(crate) use self::framing::{Frame, Framer};
use self::hidden_labels::HiddenLabels;
pub(crate) use self::kind::{Kind, check_namespace};
pub(crate) use self::limiter::{Bucket, Limiter};
pub(crate) use self::request::{DEFAULT_MANAGER, Request};
pub use self::request::{FieldValidation, PatchType, Propagation, RequestOptions, Verb};
pub(crate) use self::rest_mapper::Presence;
pub(crate) use self::status::error_in_stream;
use self::warnings::Warnings;
use crate::metrics::Metrics;
use crate::object::MAX_OBJECT_BYTES;
use crate::{Error, Result};

pub(crate) const JSON: &str = "application/json";

/// A connection, with what has been learnt of the server behind it.
pub(crate) struct Client {
    pub connection: Connection,
    pub request_timeout: Duration,
    /// Paces every request but those of watches and discovery, which have their own backoff.
    pub limiter: Limiter,
    pub metrics: Arc<Metrics>,
    /// The program's own name, which is the default field manager.
    pub name: Option<String>,
    pub hidden_labels: HiddenLabels,
    agent: Option<HeaderValue>,
    warnings: Arc<Warnings>,
    discovery: Discovery,
    http2: AtomicBool,
}

impl Client {
    pub(crate) fn new(connection: Connection, request_timeout: Duration, limiter: Limiter) -> Self {
        Self {
            connection,
            request_timeout,
            limiter,
            metrics: Arc::default(),
            name: None,
            hidden_labels: HiddenLabels::default(),
            agent: None,
            warnings: Arc::default(),
            discovery: Discovery::default(),
            http2: AtomicBool::default(),
        }
    }

    /// The same client under the program's own name.
    pub(crate) fn named(self, name: Option<String>) -> Self {
        let agent = name.as_ref().and_then(|name| {
            let is_token = |it: char| it.is_ascii_alphanumeric() || "._".contains(it);
            let token = name.replace(|it| !is_token(it), "-");
            HeaderValue::try_from(format!("{token} {}", connection::AGENT)).ok()
        });
        Self { name, agent, ..self }
    }

    /// A client on a connection of its own, with no rate limit.
    pub(crate) fn separate(&self) -> Self {
        let unlimited = Limiter::new(Duration::ZERO, 0);
        let separate = Self::new(self.connection.separate(), self.request_timeout, unlimited);
        Self {
            metrics: self.metrics.clone(),
            agent: self.agent.clone(),
            warnings: self.warnings.clone(),
            ..separate
        }
    }

    /// Whether the last reply came over HTTP/2, whose pings notice a silent connection.
    pub(crate) fn speaks_http2(&self) -> bool {
        self.http2.load(Ordering::Relaxed)
    }

    /// Starts a GET and returns its body, if the server agrees. The caller sets the deadline.
    pub(crate) async fn open(&self, path: &str, accept: &str) -> Result<Body> {
        let request = http::Request::get(path).header(ACCEPT, accept).body(Bytes::new());
        let request = request.map_err(|error| Error::invalid(format!("bad request: {error}")))?;
        self.accepted(self.send(request).await.map_err(|failure| failure.error)?).await
    }

    /// Sends another client's request once, within the rate limit. Any HTTP status is `Ok`.
    pub(crate) async fn forward(&self, request: http::Request<Bytes>) -> Result<Response<Body>> {
        self.limiter.admit().await;
        let limit = self.request_timeout;
        let outcome = tokio::time::timeout(limit, self.send(request)).await;
        outcome.map_err(|_| Error::no_answer(limit))?.map_err(|failure| failure.error)
    }

    async fn send(&self, mut request: http::Request<Bytes>) -> Result<Response<Body>, SendError> {
        let method = request.method().clone();
        let uri = request.uri().clone();
        request.headers_mut().extend(self.agent.clone().map(|agent| (USER_AGENT, agent)));
        let outcome = self.connection.send(request).await;
        if let Ok(response) = &outcome {
            self.warnings.log(response.headers(), uri.path());
        }
        let status = outcome.as_ref().ok().map(Response::status);
        let code = status.as_ref().map_or("<error>", |status| status.as_str());
        tracing::trace!("{method} {uri}: {code}");
        let host = self.connection.server().split('/').nth(2).unwrap_or_default();
        self.metrics.requests.with_label_values(&[code, host, method.as_str()]).inc();
        outcome
    }

    async fn accepted(&self, response: Response<Body>) -> Result<Body> {
        self.http2.store(response.version() == Version::HTTP_2, Ordering::Relaxed);
        let (head, body) = response.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        Err(status::error_in_reply(&head, &read(body).await.unwrap_or_default()))
    }

    /// The whole reply to a GET.
    pub(crate) async fn fetch(&self, path: &str, accept: &str, limit: Duration) -> Result<String> {
        let reply = async { read(self.open(path, accept).await?).await };
        tokio::time::timeout(limit, reply).await.unwrap_or_else(|_| Err(Error::no_answer(limit)))
    }
}

/// The next piece of a body, or `None` at its end.
pub(crate) async fn next_chunk(body: &mut Body) -> Result<Option<Bytes>> {
    while let Some(frame) = body.frame().await {
        if let Ok(chunk) = frame?.into_data() {
            return Ok(Some(chunk));
        }
    }
    Ok(None)
}

async fn read(mut body: Body) -> Result<String> {
    let mut bytes = Vec::new();
    while let Some(chunk) = next_chunk(&mut body).await? {
        if bytes.len() + chunk.len() > MAX_OBJECT_BYTES {
            return Err(framing::too_large());
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
