//! Serves `/healthz`, `/readyz` and `/metrics`.

mod exposition;
mod monitors;
mod process;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Request, Response, StatusCode};
use http_body_util::Full;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub(crate) use self::monitors::{Monitor, MonitorFunction, Monitors};
use crate::runtime::accept_all;
use crate::{Error, Result};

const IDLE: Duration = Duration::from_secs(10);
const TEXT: HeaderValue = HeaderValue::from_static("text/plain; version=0.0.4; charset=utf-8");

/// What the endpoints tell.
pub(crate) trait Probe: Send + Sync + 'static {
    /// One line for each reason to restart the process.
    fn failures(&self) -> Vec<String>;
    /// One line for each reason not to be ready.
    fn not_ready_reasons(&self) -> Vec<String>;
    fn render_metrics(&self) -> String;
}

/// Listens on `host:port`, or on every interface for `:port`.
pub(crate) async fn listen(address: &str) -> Result<TcpListener> {
    let bound = match address.strip_prefix(':') {
        // Linux gives an IPv6 socket the IPv4 connections too.
        Some(port) => match TcpListener::bind(format!("[::]:{port}")).await {
            Err(error) if error.kind() != std::io::ErrorKind::AddrInUse => {
                TcpListener::bind(format!("0.0.0.0:{port}")).await
            }
            bound => bound,
        },
        None => TcpListener::bind(address).await,
    };
    bound.map_err(|error| Error::invalid(format!("cannot listen on {address:?}: {error}")))
}

pub(crate) async fn serve(
    listener: TcpListener,
    probe: Arc<dyn Probe>,
    monitors: Arc<Monitors>,
    stop: &CancellationToken,
) {
    accept_all(listener, stop, |stream| {
        let probe = probe.clone();
        let monitors = monitors.clone();
        let service = service_fn(move |request: Request<_>| {
            let probe = probe.clone();
            let monitors = monitors.clone();
            async move { Ok::<_, Infallible>(answer(request.uri().path(), &*probe, &monitors).await) }
        });
        let mut server = http1::Builder::new();
        server.timer(TokioTimer::new()).header_read_timeout(IDLE);
        server.serve_connection(TokioIo::new(stream), service)
    })
    .await;
}

async fn answer(path: &str, probe: &dyn Probe, monitors: &Monitors) -> Response<Full<Bytes>> {
    let verdict = |reasons: Vec<String>| match reasons.is_empty() {
        true => (StatusCode::OK, "ok\n".to_owned()),
        false => (StatusCode::SERVICE_UNAVAILABLE, reasons.join("\n") + "\n"),
    };
    let (status, text) = match path {
        "/healthz" => verdict(probe.failures()),
        "/readyz" => {
            let of_checks = monitors.not_ready_reasons().await;
            verdict([probe.not_ready_reasons(), of_checks].concat())
        }
        "/metrics" => {
            let ours = probe.render_metrics() + process::render().as_str();
            (StatusCode::OK, monitors.render_metrics(ours).await)
        }
        _ => (StatusCode::NOT_FOUND, "try /healthz, /readyz or /metrics\n".to_owned()),
    };
    let mut response = Response::new(Full::from(text));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, TEXT);
    response
}
