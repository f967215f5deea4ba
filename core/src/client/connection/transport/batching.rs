//! Reads a fast stream in large pieces.
//!
//! The API server sends a listing 4 KB at a time, and waking for each piece costs several times what
//! its contents do. So while data pours in, the kernel is told to wake us only for a lot of it.

use std::io::{self, IoSlice};
use std::os::fd::AsRawFd;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, Sleep, sleep};

/// A stream is fast if it brings so much within `WINDOW`, and we send nothing meanwhile.
const FAST_BYTES: usize = 48 << 10;
const WINDOW: Duration = Duration::from_millis(15);
/// The longest that received data then waits.
const LONGEST_WAIT: Duration = Duration::from_millis(8);
const BATCH_BYTES: libc::c_int = 512 << 10;

pub(super) struct Batching {
    socket: TcpStream,
    received: usize,
    since: Instant,
    /// Set while the kernel holds data back.
    deadline: Option<Pin<Box<Sleep>>>,
}

impl Batching {
    pub(super) fn new(socket: TcpStream) -> Self {
        Self { socket, received: 0, since: Instant::now(), deadline: None }
    }

    /// With nothing more to read for now.
    fn wait(&mut self, cx: &mut Context<'_>) {
        let now = Instant::now();
        let is_recent = now - self.since <= WINDOW;
        let is_fast = is_recent && self.received >= FAST_BYTES;
        if is_fast && self.deadline.replace(Box::pin(sleep(LONGEST_WAIT))).is_none() {
            self.wake_for(BATCH_BYTES);
        }
        if is_fast || !is_recent {
            self.received = 0;
            self.since = now;
        }
        if self.deadline.as_mut().is_some_and(|it| it.as_mut().poll(cx).is_ready()) {
            self.release();
        }
    }

    fn release(&mut self) {
        if self.deadline.take().is_some() {
            // This also reports whatever has arrived.
            self.wake_for(1);
        }
    }

    /// A request wants its reply at once.
    fn note_write(&mut self) {
        self.received = 0;
        self.release();
    }

    #[allow(unsafe_code)]
    fn wake_for(&self, bytes: libc::c_int) {
        let size = size_of_val(&bytes) as libc::socklen_t;
        let value = (&raw const bytes).cast();
        // SAFETY: the socket is open, and `value` points to `size` bytes. A failure changes nothing.
        unsafe {
            libc::setsockopt(
                self.socket.as_raw_fd(),
                libc::SOL_SOCKET,
                libc::SO_RCVLOWAT,
                value,
                size,
            )
        };
    }
}

impl AsyncRead for Batching {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        let read = Pin::new(&mut self.socket).poll_read(cx, buffer);
        self.received += buffer.filled().len() - before;
        if read.is_pending() {
            self.wait(cx);
        }
        read
    }
}

impl AsyncWrite for Batching {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.note_write();
        Pin::new(&mut self.socket).poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.note_write();
        Pin::new(&mut self.socket).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(cx)
    }
}
