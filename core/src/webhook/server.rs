//! Answers the API server's requests.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::header::{ALLOW, CONTENT_TYPE};
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use super::{Admission, Certificate, Reviewer, Role, Verdict};
use crate::client::JSON;
use crate::metrics::Metrics;
use crate::{Result, endpoints, runtime};

/// An update carries the object twice, and the server's escapes can make each 6 MiB.
const MAX_BYTES: usize = 16 << 20;
/// How long a peer may take over its handshake, and over a body.
const SLOW: Duration = Duration::from_secs(10);
/// Longer than the API server keeps an idle connection, so that it never writes to one that we close.
const IDLE: Duration = Duration::from_secs(120);

pub(crate) type Routes = BTreeMap<String, (Role, Reviewer)>;
type HttpError = (StatusCode, String);

pub(crate) struct Server {
    listener: TcpListener,
    shared: Arc<ServerInner>,
}

struct ServerInner {
    tls: TlsAcceptor,
    routes: Arc<Routes>,
    timeout: Duration,
    metrics: Arc<Metrics>,
}

impl Server {
    pub(crate) async fn listen(
        address: &str,
        certificate: Arc<Certificate>,
        routes: Arc<Routes>,
        timeout: Duration,
        metrics: Arc<Metrics>,
    ) -> Result<Self> {
        let tls = TlsAcceptor::from(Arc::new(certificate.into_config()?));
        let shared = Arc::new(ServerInner { tls, routes, timeout, metrics });
        Ok(Self { listener: endpoints::listen(address).await?, shared })
    }

    /// Answers until `stop`, and then finishes the requests that it has begun.
    pub(crate) async fn serve(self, stop: &CancellationToken) {
        let answer = |stream| self.shared.clone().converse(stream, stop.clone());
        let mut connections = runtime::accept_all(self.listener, stop, answer).await;
        // A handler that uses all its time must still get its refusal sent.
        let grace = self.shared.timeout.saturating_add(Duration::from_secs(1));
        _ = timeout(grace, async { while connections.join_next().await.is_some() {} }).await;
        connections.shutdown().await;
    }
}

impl ServerInner {
    async fn converse(self: Arc<Self>, stream: TcpStream, stop: CancellationToken) {
        let stream = match stop.run_until_cancelled(timeout(SLOW, self.tls.accept(stream))).await {
            Some(Ok(Ok(stream))) => stream,
            // A TCP probe just hangs up, but an API server that distrusts us says so.
            Some(Ok(Err(error))) if error.kind() == std::io::ErrorKind::InvalidData => {
                return tracing::warn!("a webhook's TLS handshake failed: {error}");
            }
            _ => return,
        };
        let service =
            service_fn(|request| async { Ok::<_, Infallible>(self.answer(request).await) });
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(IDLE);
        let mut connection =
            std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
        if stop.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            _ = connection.await;
        }
    }

    async fn answer(&self, request: Request<Incoming>) -> Response<Full<Bytes>> {
        let began = Instant::now();
        let (head, mut body) = request.into_parts();
        let outcome = self.review(&head, &mut body, began).await;
        if !body.is_end_stream() {
            // Hanging up on a peer that is still sending would destroy the answer on its way.
            tokio::spawn(timeout(
                SLOW,
                async move { while let Some(Ok(_)) = body.frame().await {} },
            ));
        }
        let (status, media, text) = match outcome {
            Ok(review) => (StatusCode::OK, JSON, review),
            Err((status, cause)) => (status, "text/plain; charset=utf-8", cause + "\n"),
        };
        if let Some((path, _)) = self.routes.get_key_value(head.uri.path()) {
            self.metrics.reviews.with_label_values(&[status.as_str(), path]).inc();
            self.metrics
                .review_time
                .with_label_values(&[path])
                .observe(began.elapsed().as_secs_f64());
        }
        let mut response = Response::new(Full::from(text));
        *response.status_mut() = status;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media));
        if status == StatusCode::METHOD_NOT_ALLOWED {
            response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
        }
        response
    }

    async fn review(
        &self,
        head: &http::request::Parts,
        body: &mut Incoming,
        began: Instant,
    ) -> Result<String, HttpError> {
        let path = head.uri.path();
        let (role, reviewer) = self
            .routes
            .get(path)
            .ok_or((StatusCode::NOT_FOUND, "no webhook has this path".into()))?;
        if head.method != Method::POST {
            return Err((StatusCode::METHOD_NOT_ALLOWED, "a review must be posted".into()));
        }
        let media =
            head.headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok()?.split(';').next());
        if !media.is_some_and(|it| it.trim().eq_ignore_ascii_case(JSON)) {
            return Err((StatusCode::UNSUPPORTED_MEDIA_TYPE, format!("a review must be {JSON}")));
        }
        let request = Admission::parse(&read(body).await?)
            .map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?;

        let limit = self.timeout.min(callers_timeout(head).unwrap_or(Duration::MAX));
        let left = limit.saturating_sub(began.elapsed());
        let verdict = timeout(left, reviewer.0(request.clone())).await.unwrap_or_else(|_| {
            tracing::error!("the webhook {path} ran past its time-out of {limit:?}");
            Some(Verdict::failure(&format!("took longer than {limit:?}")))
        });
        // What it raised stays in our log, since whoever asked may not be meant to see it.
        let verdict = verdict.unwrap_or_else(|| Verdict::failure("failed; see the operator's log"));
        let response = verdict.response(&request, *role).or_else(|error| {
            tracing::error!("the webhook {path} {error}");
            Verdict::failure(&error.to_string()).response(&request, *role)
        });
        response.map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))
    }
}

async fn read(body: &mut Incoming) -> Result<String, HttpError> {
    let too_large = || (StatusCode::PAYLOAD_TOO_LARGE, "a review may be at most 16 MiB".to_owned());
    if body.size_hint().lower() > MAX_BYTES as u64 {
        return Err(too_large());
    }
    let malformed = |cause: &str| (StatusCode::BAD_REQUEST, format!("the body {cause}"));
    match timeout(SLOW, Limited::new(body, MAX_BYTES).collect()).await {
        Ok(Ok(whole)) => {
            String::from_utf8(whole.to_bytes().into()).map_err(|_| malformed("is not UTF-8"))
        }
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(_)) => Err(malformed("ended half way")),
        Err(_) => Err((StatusCode::REQUEST_TIMEOUT, "the body came too slowly".into())),
    }
}

/// A little less than the API server waits. Past that, `failurePolicy: Ignore` would admit.
/// <https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/admission/plugin/webhook/validating/dispatcher.go>
fn callers_timeout(head: &http::request::Parts) -> Option<Duration> {
    let seconds = head
        .uri
        .query()?
        .split('&')
        .find_map(|it| it.strip_prefix("timeout=")?.strip_suffix('s'))?;
    Some(Duration::from_millis(900) * seconds.parse::<NonZeroU32>().ok()?.get())
}
