//! Lets Python wait for a Rust future.
//!
//! Python polls the future on its own thread. The future's waker only writes a byte to a socket,
//! which an event loop or a blocked thread is reading.

use std::io::Write;
use std::net::TcpStream;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use parking_lot::Mutex;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::error::{Outcome, invalid};
use crate::guard::Guarded;

type Answer = Box<dyn FnOnce(Python<'_>) -> PyResult<Py<PyAny>> + Send>;

/// A call that has not finished yet.
#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Operation(Guarded<Mutex<Option<BoxFuture<'static, deckwatch::Result<Answer>>>>>);

impl Operation {
    pub(crate) fn new<T>(
        future: impl Future<Output = deckwatch::Result<T>> + Send + 'static,
    ) -> Self
    where
        T: for<'py> IntoPyObject<'py> + Send + 'static,
    {
        let answer = future.map_ok(|value| -> Answer { Box::new(|py| value.into_py_any(py)) });
        Self(Guarded::new(Mutex::new(Some(answer.boxed()))))
    }
}

impl<H: Clone> Guarded<H> {
    /// An operation on a clone of the handle.
    pub(crate) fn start<T, Call>(&self, call: impl FnOnce(H) -> Call) -> Outcome<Operation>
    where
        Call: Future<Output = deckwatch::Result<T>> + Send + 'static,
        T: for<'py> IntoPyObject<'py> + Send + 'static,
    {
        self.read(|handle| Operation::new(call(handle.clone())))
    }
}

#[pymethods]
impl Operation {
    fn poll(&self, py: Python<'_>, bell: &Bell, token: u64) -> Outcome<Option<(Py<PyAny>,)>> {
        let waker = Waker::from(Arc::new(Ring { bell: bell.0.clone(), token }));
        let answer = self.0.with(|slot| -> Outcome<_> {
            let mut future = slot.lock().take().ok_or_else(|| invalid("the call is over"))?;
            match future.poll_unpin(&mut Context::from_waker(&waker)) {
                Poll::Ready(answer) => return Ok(Some(answer?)),
                Poll::Pending => *slot.lock() = Some(future),
            }
            Ok(None)
        })?;
        Ok(answer.map(|answer| answer(py)).transpose()?.map(|value| (value,)))
    }

    fn cancel(&self) -> Outcome<()> {
        self.0.close(|slot| *slot.lock() = None)
    }
}

/// The writing end of a socket pair, and the tokens of the operations that were woken.
#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Bell(Arc<BellState>);

struct BellState {
    socket: TcpStream,
    rung: Mutex<Vec<u64>>,
}

#[pymethods]
impl Bell {
    #[new]
    fn new(descriptor: u32) -> Self {
        Self(Arc::new(BellState { socket: adopt(descriptor), rung: Mutex::default() }))
    }

    fn take(&self) -> Vec<u64> {
        std::mem::take(&mut self.0.rung.lock())
    }
}

#[allow(unsafe_code)]
fn adopt(descriptor: u32) -> TcpStream {
    // SAFETY: the package passes what `socket.detach()` returned: an open socket with no owner.
    unsafe {
        #[cfg(unix)]
        return std::os::fd::FromRawFd::from_raw_fd(descriptor.cast_signed());
        #[cfg(windows)]
        return std::os::windows::io::FromRawSocket::from_raw_socket(descriptor.into());
    }
}

struct Ring {
    bell: Arc<BellState>,
    token: u64,
}

impl Wake for Ring {
    fn wake(self: Arc<Self>) {
        let first = {
            let mut rung = self.bell.rung.lock();
            rung.push(self.token);
            rung.len() == 1
        };
        if first {
            // A full socket already has a byte to wake its reader, and a closed one has no reader.
            let _ = (&self.bell.socket).write(&[0]);
        }
    }
}

/// A time-out in seconds. One that has already passed allows one look.
pub(crate) fn time_limit(seconds: Option<f64>) -> deckwatch::Result<Option<Duration>> {
    seconds.map(|seconds| deckwatch::host::duration(seconds.clamp(0.0, f64::MAX))).transpose()
}
