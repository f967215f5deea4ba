//! Notices a connection that has gone silent.
//!
//! hyper sends the pings. It would also close the connection when one goes unanswered, and so fail
//! the writes that a paused server is about to answer.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::stream::Stream;

/// Together these notice a silent connection within 10 s.
pub(super) const PING_AFTER: Duration = Duration::from_secs(4);
const USUAL_PONG: Duration = Duration::from_millis(500);
const LATEST_PONG: Duration = Duration::from_millis(4500);

/// `stream`, and a token that is cancelled if that goes silent.
pub(super) fn watch(stream: Stream) -> (Stream, CancellationToken) {
    let silence = CancellationToken::new();
    let closed = CancellationToken::new();
    let last_read = Arc::new(Mutex::new(Instant::now()));
    tokio::spawn(
        closed.clone().run_until_cancelled_owned(detect(last_read.clone(), silence.clone())),
    );
    (Box::new(Monitored { stream, last_read, _closed: closed.drop_guard() }), silence)
}

async fn detect(last_read: Arc<Mutex<Instant>>, silence: CancellationToken) {
    loop {
        let last = *last_read.lock();
        sleep_until(last + PING_AFTER + USUAL_PONG).await;
        // Counted from now, so that a process that was frozen gives the peer its time.
        if *last_read.lock() == last {
            sleep(LATEST_PONG).await;
        }
        if *last_read.lock() == last {
            return silence.cancel();
        }
    }
}

struct Monitored {
    stream: Stream,
    last_read: Arc<Mutex<Instant>>,
    _closed: DropGuard,
}

impl AsyncRead for Monitored {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let result = ready!(Pin::new(&mut self.stream).poll_read(cx, buffer));
        *self.last_read.lock() = Instant::now();
        Poll::Ready(result)
    }
}

impl AsyncWrite for Monitored {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
