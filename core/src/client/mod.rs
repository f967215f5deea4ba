//! Talking to the API server. No write is repeated that may have been applied, and no error or log
//! holds a credential or an object.
//!
//! From the top, a request passes the retry rules (`exchange`), the rate limit, kube's client, our
//! tower service (`service`), and then credentials and transport (`connection`).

mod connection;
mod deadline;
mod discovery;
mod exchange;
mod framing;
mod hidden_labels;
mod kind;
mod lenient;
mod limiter;
pub(crate) mod missing_right;
mod pods;
mod redaction;
mod reply;
mod request;
mod request_log;
mod rest_mapper;
mod routing;
mod service;
mod status;
#[cfg(test)]
mod tests;
mod warnings;
mod websocket;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http::header::ACCEPT;
use http::{HeaderValue, Response, Version};
pub(crate) use kube::client::Body;
use tower::ServiceExt;

pub(crate) use self::connection::{Connection, GivenConfig, parse_certificate, read_file};
use self::connection::{ResponseBody, SendError};
use self::deadline::answer_within;
use self::discovery::Discovery;
pub(crate) use self::exchange::Retries;
pub(crate) use self::framing::{Frame, Framer};
use self::hidden_labels::HiddenLabels;
pub(crate) use self::kind::{Kind, check_namespace};
pub(crate) use self::limiter::{Bucket, Limiter};
pub use self::pods::ExecResult;
pub(crate) use self::pods::Pod;
pub(crate) use self::reply::next_chunk;
pub(crate) use self::request::{DEFAULT_MANAGER, Request};
pub use self::request::{FieldValidation, PatchType, Propagation, RequestOptions, Verb};
use self::request_log::RequestSpan;
pub(crate) use self::request_log::{RequestLog, SentRequest, request_error_type};
pub(crate) use self::rest_mapper::Presence;
use self::service::ApiService;
pub(crate) use self::status::error_in_stream;
use self::warnings::Warnings;
use crate::metrics::Metrics;
use crate::{Error, Result};

pub(crate) const JSON: &str = "application/json";

/// What kube's request builders return.
pub(crate) type Built = Result<http::Request<Vec<u8>>, kube::core::request::Error>;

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
    pub(crate) async fn open(&self, request: Built, accept: &'static str) -> Result<Body> {
        let mut request = request.map_err(bad_request)?;
        request.headers_mut().insert(ACCEPT, HeaderValue::from_static(accept));
        let response = self.send(request.map(Body::from)).await;
        self.accepted(response.map_err(|failure| failure.error)?).await
    }

    /// The whole reply to a GET.
    pub(crate) async fn fetch(
        &self,
        request: Built,
        accept: &'static str,
        limit: Duration,
    ) -> Result<String> {
        answer_within(limit, async { reply::read(self.open(request, accept).await?).await }).await
    }

    /// Sends the request of a program's kube client once, within the rate limit. Any HTTP status is
    /// `Ok`.
    pub(crate) async fn forward(
        &self,
        request: http::Request<Body>,
    ) -> Result<Response<ResponseBody>> {
        self.limiter.admit().await;
        let response = self.service().map_err(|failure| failure.error).oneshot(request);
        answer_within(self.request_timeout, response).await
    }

    /// kube's `request` methods will not do: they log bodies, and read them with no limit.
    async fn send(&self, request: http::Request<Body>) -> Result<Response<Body>, SendError> {
        let span = RequestSpan::start(&request);
        let outcome = service::kube_client(self.service()).send(request).await;
        if let Some(span) = span {
            span.end(outcome.as_ref().ok().map(Response::status));
        }
        outcome.map_err(service::from_kube)
    }

    fn service(&self) -> ApiService {
        ApiService {
            connection: self.connection.clone(),
            agent: self.agent.clone(),
            warnings: self.warnings.clone(),
            metrics: self.metrics.clone(),
        }
    }

    async fn accepted(&self, response: Response<Body>) -> Result<Body> {
        self.http2.store(response.version() == Version::HTTP_2, Ordering::Relaxed);
        if response.status().is_success() {
            return Ok(response.into_body());
        }
        Err(reply::refusal(response).await)
    }
}

fn bad_request(error: kube::core::request::Error) -> Error {
    let cause = std::error::Error::source(&error).unwrap_or(&error);
    Error::invalid(format!("bad request: {cause}"))
}
