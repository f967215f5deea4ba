//! Lets Python wait for a Rust future.
//!
//! Python polls the future on its own thread. The future's waker only writes a byte to a socket,
//! which an event loop or a blocked thread is reading.

use std::io::Write;
use std::net::TcpStream;

use deckwatch::host;
use futures::TryFutureExt;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::error::Outcome;
use crate::guard::Guarded;

struct Answer(Box<Convert>);

type Convert = dyn FnOnce(Python<'_>) -> PyResult<Py<PyAny>> + Send;

impl From<()> for Answer {
    fn from((): ()) -> Self {
        Self(Box::new(|py| Ok(py.None())))
    }
}

/// A call that has not finished yet.
#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Operation(Guarded<host::Operation<Answer>>);

impl Operation {
    pub(crate) fn new<T>(
        future: impl Future<Output = deckwatch::Result<T>> + Send + 'static,
    ) -> Self
    where
        T: for<'py> IntoPyObject<'py> + Send + 'static,
    {
        let answer = future.map_ok(|value| Answer(Box::new(|py| value.into_py_any(py))));
        Self(Guarded::new(host::Operation::new(answer)))
    }

    pub(crate) fn of_run(run: host::Run) -> Self {
        Self(Guarded::new(host::Operation::of_run(run)))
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
    fn poll(
        &self,
        py: Python<'_>,
        notifier: &Notifier,
        token: u64,
    ) -> Outcome<Option<(Py<PyAny>,)>> {
        let answer = self.0.with(|operation| operation.poll(&notifier.0, token))?;
        Ok(answer.map(|answer| answer.0(py)).transpose()?.map(|value| (value,)))
    }

    fn stop(&self) -> Outcome<()> {
        self.0.close(host::Operation::stop)
    }

    fn cancel(&self) -> Outcome<()> {
        self.0.close(host::Operation::cancel)
    }
}

/// The writing end of a socket pair, and the tokens of the operations that were woken.
#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Notifier(host::Notifier);

#[pymethods]
impl Notifier {
    #[new]
    fn new(descriptor: u32) -> Self {
        let socket = adopt(descriptor);
        // A full socket already has a byte to wake its reader, and a closed one has no reader.
        Self(host::Notifier::new(move || drop((&socket).write(&[0]))))
    }

    fn take(&self) -> Vec<u64> {
        self.0.take()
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
