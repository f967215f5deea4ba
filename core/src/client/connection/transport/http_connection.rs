//! One HTTP connection, which is handed out only once it is ready, and never past the server's
//! limit of streams.

use std::future::poll_fn;
use std::sync::{Arc, Weak};
use std::time::Duration;

use bytes::Bytes;
use futures::FutureExt;
use http_body_util::Full;
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::failure::BoxError;
use super::silence::{self, PING_AFTER};
use super::stream::Stream;

/// The pulse notices silence much sooner, and each request has its own deadline.
const PING_TIMEOUT: Duration = Duration::from_secs(24 * 3600);
const STREAM_WINDOW: u32 = 2 << 20;
/// Wider than a stream's, so that one unread response does not stall the others.
const CONNECTION_WINDOW: u32 = 4 * STREAM_WINDOW;

pub(super) type Payload = Full<Bytes>;
type Driver = http2::Connection<TokioIo<Stream>, Payload, TokioExecutor>;

pub(super) enum HttpConnection {
    Http1(http1::SendRequest<Payload>),
    Http2(Arc<Multiplexed>),
}

pub(super) async fn start_http1(stream: Stream) -> Result<http1::SendRequest<Payload>, BoxError> {
    let (mut sender, driver) = http1::handshake(TokioIo::new(stream)).await?;
    let task = tokio::spawn(driver.with_upgrades());
    if let Err(closed) = sender.ready().await {
        return Err(task.await?.err().unwrap_or(closed).into());
    }
    Ok(sender)
}

impl HttpConnection {
    pub async fn http2(stream: Stream) -> Result<Self, BoxError> {
        let (stream, silence) = silence::watch(stream);
        let (sender, driver) = http2::Builder::new(TokioExecutor::new())
            .timer(TokioTimer::new())
            .keep_alive_interval(PING_AFTER)
            .keep_alive_timeout(PING_TIMEOUT)
            .keep_alive_while_idle(true)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .initial_max_send_streams(0)
            .handshake(TokioIo::new(stream))
            .await?;
        let driver = Arc::new(Mutex::new(driver));
        let connection =
            Multiplexed { sender, driver: Arc::downgrade(&driver), slots: Arc::new(()), silence };
        let task = tokio::spawn(poll_fn(move |cx| driver.lock().poll_unpin(cx)));

        // A request past the server's limit would queue behind watches for minutes, so learn the
        // limit first. hyper has no way to await the SETTINGS frame that carries it.
        while connection.max_streams() == 0 {
            if connection.is_closed() {
                task.await??;
                return Err("the server closed the connection".into());
            }
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        Ok(Self::Http2(Arc::new(connection)))
    }
}

/// An HTTP/2 connection, and the count of its streams in use.
pub(super) struct Multiplexed {
    pub sender: http2::SendRequest<Payload>,
    /// Owned by its task. Only the driver knows the server's limit.
    driver: Weak<Mutex<Driver>>,
    /// Each slot holds one reference.
    slots: Arc<()>,
    pub silence: CancellationToken,
}

/// One stream of a connection, in use until dropped.
pub(super) struct Slot {
    _count: Arc<()>,
}

impl Multiplexed {
    /// Takes a stream if the server allows one more. Callers hold the pool's lock.
    pub fn reserve(&self) -> Option<Slot> {
        (self.streams() < self.max_streams()).then(|| Slot { _count: self.slots.clone() })
    }

    pub fn streams(&self) -> usize {
        Arc::strong_count(&self.slots) - 1
    }

    pub fn is_closed(&self) -> bool {
        self.sender.is_closed() || self.silence.is_cancelled()
    }

    fn max_streams(&self) -> usize {
        self.driver.upgrade().map_or(0, |driver| driver.lock().current_max_send_streams())
    }
}
