//! The fake's HTTP side.
//!
//! A body is read only up to the real server's limit, and a refusal is sent as a `Status`.

mod access;
mod callers;
mod discovery;
mod faults;
mod reading;
mod request;
mod routes;
mod scale;
mod staged;
mod watching;

use std::convert::Infallible;
use std::sync::Arc;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, WARNING};
use http::{HeaderValue, Response, StatusCode};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub(crate) use self::callers::{Caller, Interceptor, Performed, Write};
pub(super) use self::faults::Armed;
pub use self::faults::Fault;
pub use self::request::RecordedRequest;
use super::FakeServer;
use super::status::Refusal;
use crate::runtime::accept_all;

/// The real server's limit.
/// <https://github.com/kubernetes/apiserver/blob/v0.34.0/pkg/server/config.go>
const MAX_BODY: usize = 3 << 20;
/// Clients refuse a reply whose headers are too many or too long.
const MAX_WARNINGS: usize = 16;
const MAX_WARNING_LENGTH: usize = 256;

type ReplyBody = UnsyncBoxBody<Bytes, std::io::Error>;

/// Answers until it is dropped.
pub(crate) async fn serve(listener: TcpListener, server: Arc<FakeServer>, caller: Arc<Caller>) {
    accept_all(listener, &CancellationToken::new(), |stream| {
        let server = server.clone();
        let caller = caller.clone();
        let service = service_fn(move |request| answer(server.clone(), caller.clone(), request));
        http1::Builder::new().serve_connection(TokioIo::new(stream), service)
    })
    .await;
}

async fn answer(
    server: Arc<FakeServer>,
    caller: Arc<Caller>,
    request: http::Request<Incoming>,
) -> Result<Response<ReplyBody>, Infallible> {
    let (head, body) = request.into_parts();
    let mut warnings = Vec::new();
    let outcome = match Limited::new(body, MAX_BODY).collect().await {
        Ok(body) => callers::answer(&server, &caller, &head, &body.to_bytes(), &mut warnings).await,
        Err(_) => Err(Refusal::new(413, format!("Request entity too large: limit is {MAX_BODY}"))),
    };
    let (code, body) =
        outcome.unwrap_or_else(|refusal| (refusal.code, whole(&refusal.to_status())));
    let mut response = Response::new(body);
    *response.status_mut() =
        StatusCode::from_u16(code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let is_aggregated = code == 200 && discovery::is_aggregated(&head);
    let media_type = if is_aggregated { discovery::AGGREGATED } else { "application/json" };
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    for warning in warnings.iter().take(MAX_WARNINGS).filter_map(|it| warning_header(it)) {
        response.headers_mut().append(WARNING, warning);
    }
    Ok(response)
}

/// Code 299 and a quoted string: the only form that kubectl shows.
/// <https://github.com/kubernetes/client-go/blob/v0.34.0/rest/warnings.go>
fn warning_header(message: &str) -> Option<HeaderValue> {
    let plain = message.chars().take(MAX_WARNING_LENGTH);
    let plain: String = plain.map(|it| if matches!(it, ' '..='~') { it } else { '?' }).collect();
    HeaderValue::try_from(format!("299 - {}", Value::from(plain))).ok()
}

fn whole(value: &Value) -> ReplyBody {
    Full::from(format!("{value}\n")).map_err(|never| match never {}).boxed_unsync()
}
