//! Numbered channels on one WebSocket: the first byte of each message says whose it is.
//! <https://github.com/kubernetes/apimachinery/blob/v0.34.0/pkg/util/httpstream/wsstream/conn.go>

use std::time::Duration;

use bytes::Bytes;
use futures::stream::{SplitSink, SplitStream};
use futures::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::{self, Message};

use crate::{Error, Result};

/// The most data in one message of ours.
pub(super) const CHUNK: usize = 32 << 10;
/// Load balancers commonly cut a connection that has been idle for a minute.
const PING_AFTER: Duration = Duration::from_secs(20);

type Socket = WebSocketStream<TokioIo<Upgraded>>;

pub(super) struct Sender(SplitSink<Socket, Message>);
pub(super) struct Receiver(SplitStream<Socket>);

/// The connection closes when both halves are dropped.
pub(super) fn split(connection: kube::client::Connection) -> (Sender, Receiver) {
    let (sink, stream) = connection.into_stream().split();
    (Sender(sink), Receiver(stream))
}

impl Sender {
    /// Waits until the connection has taken it.
    pub(super) async fn send(&mut self, channel: u8, data: &[u8]) -> Result<()> {
        self.0.send(Message::binary([&[channel], data].concat())).await.map_err(broken)
    }

    /// Keeps the connection from looking idle until `next` has its outcome.
    pub(super) async fn ping_until<T>(&mut self, next: impl Future<Output = T>) -> Result<T> {
        let mut next = std::pin::pin!(next);
        loop {
            match tokio::time::timeout(PING_AFTER, &mut next).await {
                Ok(outcome) => return Ok(outcome),
                Err(_) => self.0.send(Message::Ping(Bytes::new())).await.map_err(broken)?,
            }
        }
    }

    /// Asks the other end to close, after all that was sent.
    pub(super) async fn close(&mut self) -> Result<()> {
        self.0.close().await.map_err(broken)
    }
}

impl Receiver {
    /// The next channel to have data, and that data. `None` once the other end has closed.
    pub(super) async fn next(&mut self) -> Result<Option<(u8, Bytes)>> {
        loop {
            match self.0.next().await {
                Some(Ok(Message::Binary(data))) if data.len() > 1 => {
                    return Ok(Some((data[0], data.slice(1..))));
                }
                None | Some(Ok(Message::Close(_))) => return Ok(None),
                Some(Ok(_)) => {}
                Some(Err(cause)) => return Err(broken(cause)),
            }
        }
    }
}

fn broken(cause: tungstenite::Error) -> Error {
    Error::unavailable(format!("the connection broke off: {cause}"))
}
