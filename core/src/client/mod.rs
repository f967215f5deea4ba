//! Talking to the API server.

mod catalog;
mod connection;
mod discovery;
mod framing;
mod kind;
mod status;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use http::header::ACCEPT;
use http::{Request, Response, Version};
use http_body_util::BodyExt;

pub(crate) use self::catalog::Presence;
pub(crate) use self::connection::{Body, Connection};
use self::discovery::Discovery;
pub(crate) use self::framing::{Frame, Framer};
pub(crate) use self::kind::{Kind, check_namespace};
pub(crate) use self::status::error_in_stream;
use crate::object::MAX_OBJECT_BYTES;
use crate::{Error, Result};

pub(crate) const JSON: &str = "application/json";

/// A connection, with what has been learnt of the server behind it.
pub(crate) struct Client {
    pub connection: Connection,
    pub request_timeout: Duration,
    discovery: Discovery,
    http2: AtomicBool,
}

impl Client {
    pub(crate) fn new(connection: Connection, request_timeout: Duration) -> Self {
        Self { connection, request_timeout, discovery: Discovery::default(), http2: false.into() }
    }

    /// Whether the last reply came over HTTP/2, whose pings notice a silent connection.
    pub(crate) fn speaks_http2(&self) -> bool {
        self.http2.load(Ordering::Relaxed)
    }

    /// Starts a GET and returns its body, if the server agrees. The caller sets the deadline.
    pub(crate) async fn open(&self, path: &str, accept: &str) -> Result<Body> {
        let request = Request::get(path).header(ACCEPT, accept).body(Bytes::new());
        let request = request.map_err(|error| Error::invalid(format!("bad request: {error}")))?;
        let response = self.connection.send(request).await.map_err(|failure| failure.error)?;
        tracing::trace!("GET {path}: {}", response.status());
        self.accepted(response).await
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
    async fn fetch(&self, path: &str, accept: &str, limit: Duration) -> Result<String> {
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
