//! Chooses a connection for each request, and tries another only if the server did not process it.
//!
//! hyper-util's pool will not do: before ALPN has answered it dials once per request, and it never
//! opens a second HTTP/2 connection when the first has no stream left.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use http::{Method, Request, Response};
use http_body_util::Full;
use hyper::client::conn::{TrySendError, http1};
use parking_lot::Mutex;
use rustls::sign::CertifiedKey;
use tokio::time::Instant;

use super::body::ResponseBody;
use super::http_connection::{HttpConnection, Multiplexed, Payload, Slot};
use super::{Route, failure};
use crate::client::connection::SendError;
use crate::{Error, Result};

/// HTTP/1.1 has no pings, so a connection that has rested this long is not trusted.
const MAX_REST: Duration = Duration::from_secs(30);
const MAX_RESTING: usize = 16;
/// How many connections a request may find closed or closing before it gives up.
const MAX_CLOSED: usize = 8;

/// Connections that present one client certificate.
pub(super) struct Pool {
    route: Arc<Route>,
    certificate: Option<Arc<CertifiedKey>>,
    state: Mutex<PoolState>,
}

/// Yields the new connection if it is one to share.
type Dial = Shared<BoxFuture<'static, Result<Option<Arc<Multiplexed>>>>>;

/// How a request fared on one connection.
type Attempt = Result<Response<ResponseBody>, TrySendError<Request<Payload>>>;

#[derive(Default)]
struct PoolState {
    http2: Vec<Arc<Multiplexed>>,
    /// With the time of last use. One that is still reading a body is not ready.
    http1: Vec<(http1::SendRequest<Payload>, Instant)>,
    /// Whether the last connection made can carry only one request at a time.
    exclusive: bool,
    dial: Option<Dial>,
}

enum Checkout {
    Http1(http1::SendRequest<Payload>),
    Http2(Arc<Multiplexed>, Slot),
}

impl Pool {
    pub fn new(route: Arc<Route>, certificate: Option<Arc<CertifiedKey>>) -> Arc<Self> {
        Arc::new(Self { route, certificate, state: Mutex::default() })
    }

    pub async fn send(
        self: &Arc<Self>,
        request: Request<Bytes>,
    ) -> Result<Response<ResponseBody>, SendError> {
        for _ in 0..MAX_CLOSED {
            let request = request.clone().map(Full::new);
            let attempt = match self.checkout().await.map_err(SendError::unsent)? {
                Checkout::Http1(sender) => self.send_http1(sender, request).await?,
                Checkout::Http2(connection, slot) => {
                    self.send_http2(&connection, slot, request).await?
                }
            };
            match attempt {
                Ok(response) => return Ok(response),
                Err(failure) if was_not_processed(&failure) => {}
                Err(failure) => {
                    let error = failure::describe(self.no_response(), failure.error());
                    return Err(SendError::sent(error));
                }
            }
        }
        Err(SendError::unsent(self.closed_at_once()))
    }

    async fn send_http1(
        &self,
        mut sender: http1::SendRequest<Payload>,
        mut request: Request<Payload>,
    ) -> Result<Attempt, SendError> {
        self.route.address_http1(&mut request).map_err(SendError::unsent)?;
        let result = sender.try_send_request(request).await;
        if result.is_ok() {
            self.state.lock().add(HttpConnection::Http1(sender));
        }
        Ok(result.map(|response| response.map(|incoming| ResponseBody::new(incoming, &self.route))))
    }

    async fn send_http2(
        &self,
        connection: &Arc<Multiplexed>,
        slot: Slot,
        request: Request<Payload>,
    ) -> Result<Attempt, SendError> {
        // A write cannot be sent again, so it waits for as long as its caller does.
        let silence = (request.method() == Method::GET).then(|| connection.silence.clone());
        let response = connection.sender.clone().try_send_request(request);
        let result = silence.clone().unwrap_or_default().run_until_cancelled_owned(response).await;
        let result = result
            .ok_or_else(|| SendError::sent(failure::silence().context(self.no_response())))?;
        if result.as_ref().is_err_and(was_not_processed) {
            self.state.lock().http2.retain(|other| !Arc::ptr_eq(other, connection));
        }
        let wrap = |incoming| ResponseBody {
            slot: Some(slot),
            silence: silence.map(|it| Box::pin(it.cancelled_owned())),
            ..ResponseBody::new(incoming, &self.route)
        };
        Ok(result.map(|response| response.map(wrap)))
    }

    async fn checkout(self: &Arc<Self>) -> Result<Checkout> {
        loop {
            let shared = {
                let mut state = self.state.lock();
                if let Some(checkout) = state.take() {
                    return Ok(checkout);
                }
                (!state.exclusive).then(|| state.dial.get_or_insert_with(|| self.dial()).clone())
            };
            let made = match shared {
                Some(dial) => dial.await?,
                None => match self.route.connect(self.certificate.clone()).await? {
                    HttpConnection::Http1(sender) => return Ok(Checkout::Http1(sender)),
                    connection => self.state.lock().add(connection),
                },
            };
            if made.is_some_and(|connection| connection.is_closed()) {
                return Err(self.closed_at_once());
            }
        }
    }

    /// Connects in a task, so that the attempt does not depend on the request that began it.
    fn dial(self: &Arc<Self>) -> Dial {
        let pool = self.clone();
        let task = tokio::spawn(async move {
            let connection = pool.route.connect(pool.certificate.clone()).await;
            let mut state = pool.state.lock();
            state.dial = None;
            Ok(state.add(connection?))
        });
        let pool = Arc::downgrade(self);
        let outcome = task.map(move |joined| {
            joined.unwrap_or_else(|_| {
                if let Some(pool) = pool.upgrade() {
                    pool.state.lock().dial = None;
                }
                Err(Error::unavailable("the attempt to connect was cut short"))
            })
        });
        outcome.boxed().shared()
    }

    fn no_response(&self) -> String {
        format!("no response from {}", self.route)
    }

    fn closed_at_once(&self) -> Error {
        Error::unavailable(format!("cannot connect to {}: it closed the connection", self.route))
    }
}

/// hyper hands back a request of which it wrote nothing.
fn was_not_processed(failure: &TrySendError<Request<Payload>>) -> bool {
    failure.message().is_some() || failure::is_unprocessed(failure.error())
}

impl PoolState {
    fn add(&mut self, connection: HttpConnection) -> Option<Arc<Multiplexed>> {
        self.exclusive = matches!(connection, HttpConnection::Http1(_));
        match connection {
            HttpConnection::Http1(sender) => {
                self.http1.push((sender, Instant::now()));
                None
            }
            HttpConnection::Http2(connection) => {
                self.http2.push(connection.clone());
                Some(connection)
            }
        }
    }

    fn take(&mut self) -> Option<Checkout> {
        self.take_http2().or_else(|| self.take_http1())
    }

    /// Fills the oldest connection first, so that the extra ones empty and can be let go.
    fn take_http2(&mut self) -> Option<Checkout> {
        let mut checkout = None;
        self.http2.retain(|connection| match checkout {
            _ if connection.is_closed() => false,
            Some(_) => connection.streams() > 0,
            None => {
                checkout =
                    connection.reserve().map(|slot| Checkout::Http2(connection.clone(), slot));
                connection.streams() > 0
            }
        });
        checkout
    }

    fn take_http1(&mut self) -> Option<Checkout> {
        // Letting go of a busy connection does not disturb its response.
        self.http1.retain(|(sender, used)| !sender.is_closed() && used.elapsed() < MAX_REST);
        self.http1.drain(..self.http1.len().saturating_sub(MAX_RESTING));
        let newest = self.http1.iter().rposition(|(sender, _)| sender.is_ready())?;
        Some(Checkout::Http1(self.http1.remove(newest).0))
    }
}
