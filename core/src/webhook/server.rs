//! Answers the API server's requests.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::net::SocketAddr;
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
use tokio::sync::Notify;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use super::finalizers::only_removes_own;
use super::{Admission, Converter, IsOwnFinalizer, Reviewer, Role, Verdict};
use crate::client::JSON;
use crate::metrics::Metrics;
use crate::{Error, Result, endpoints, runtime};

/// An update carries the object twice, and the server's escapes can make each 6 MiB.
const ADMISSION_MIB: usize = 16;
/// A conversion carries a whole listing.
const CONVERSION_MIB: usize = 128;
/// How long a peer may take over its handshake, and over a body.
const SLOW: Duration = Duration::from_secs(10);
/// Longer than the API server keeps an idle connection, so that it never writes to one that we close.
const IDLE: Duration = Duration::from_secs(120);
/// A GET of it succeeds, which shows a probe that the port serves with a certificate.
pub(crate) const SERVING_PATH: &str = "/serving";

pub(crate) type Routes = BTreeMap<String, Route>;
type HttpError = (StatusCode, String);

#[derive(Clone)]
pub(crate) struct Route {
    pub handler: Handler,
    /// As the program named it. For a conversion, the name of the CRD.
    pub kind: Option<String>,
}

#[derive(Clone)]
pub(crate) enum Handler {
    Admit(Role, Reviewer),
    Convert(Converter),
}

impl Route {
    pub(crate) fn converts(&self, crd: &str) -> bool {
        matches!(self.handler, Handler::Convert(_)) && self.kind.as_deref() == Some(crd)
    }
}

pub(crate) struct Server {
    listener: TcpListener,
    /// It is held until the port closes.
    pub address: Arc<SocketAddr>,
    shared: Arc<ServerSettings>,
}

pub(crate) struct ServerSettings {
    pub tls: TlsAcceptor,
    /// Told of each failed handshake.
    pub refused: Arc<Notify>,
    pub routes: Arc<Routes>,
    pub timeout: Duration,
    pub metrics: Arc<Metrics>,
    pub is_own_finalizer: IsOwnFinalizer,
}

impl Server {
    pub(crate) async fn listen(address: &str, settings: ServerSettings) -> Result<Self> {
        let listener = endpoints::listen(address).await?;
        let bound = listener.local_addr().map_err(|it| Error::unavailable(it.to_string()))?;
        Ok(Self { listener, address: Arc::new(bound), shared: Arc::new(settings) })
    }

    /// Answers until `stop`, and then finishes the requests that it has begun.
    pub(crate) async fn serve(self, stop: &CancellationToken) {
        let answer = |stream| self.shared.clone().converse(stream, stop.clone());
        let mut connections = runtime::accept_all(self.listener, stop, answer).await;
        drop(self.address);
        // A handler that uses all its time must still get its refusal sent.
        let grace = self.shared.timeout.saturating_add(Duration::from_secs(1));
        _ = timeout(grace, async { while connections.join_next().await.is_some() {} }).await;
        connections.shutdown().await;
    }
}

impl ServerSettings {
    async fn converse(self: Arc<Self>, stream: TcpStream, stop: CancellationToken) {
        let stream = match stop.run_until_cancelled(timeout(SLOW, self.tls.accept(stream))).await {
            Some(Ok(Ok(stream))) => stream,
            // A TCP probe just hangs up, but an API server that distrusts us says so.
            Some(Ok(Err(error))) if error.kind() == std::io::ErrorKind::InvalidData => {
                self.refused.notify_one();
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
        if request.method() == Method::GET && request.uri().path() == SERVING_PATH {
            return Response::new(Full::from("ok\n"));
        }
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
        let route = self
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
        let malformed = |error: Error| (StatusCode::BAD_REQUEST, error.to_string());
        let limit = self.timeout.min(callers_timeout(head).unwrap_or(Duration::MAX));
        let (role, reviewer) = match &route.handler {
            Handler::Admit(role, reviewer) => (role, reviewer),
            Handler::Convert(converter) => {
                let review = read(body, CONVERSION_MIB).await?;
                let left = limit.saturating_sub(began.elapsed());
                return converter.answer(path, &review, left).await.map_err(malformed);
            }
        };
        let request = Admission::parse(&read(body, ADMISSION_MIB).await?).map_err(malformed)?;
        // A mutator's change would make it another write to the validators.
        if only_removes_own(&request, &self.is_own_finalizer) {
            return Verdict::allow().response(&request, *role).map_err(malformed);
        }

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

async fn read(body: &mut Incoming, mib: usize) -> Result<String, HttpError> {
    let too_large =
        || (StatusCode::PAYLOAD_TOO_LARGE, format!("a review may be at most {mib} MiB"));
    let limit = mib << 20;
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let malformed = |cause: &str| (StatusCode::BAD_REQUEST, format!("the body {cause}"));
    match timeout(SLOW, Limited::new(body, limit).collect()).await {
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
