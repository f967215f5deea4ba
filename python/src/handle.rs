//! The core's handles, which have the methods that `_core.py` declares.

use std::io::Write;
use std::net::TcpStream;

use deckwatch::host::{self, Dialect, Value, fork_depth};
use deckwatch::{Error, ErrorKind};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use crate::error::Outcome;
use crate::value::{inbound, outbound};

/// On an inherited handle these do nothing, so that a child can leave a `with` block.
const ENDINGS: [&str; 7] = ["close", "cancel", "stop", "pause", "done", "requeue", "retry"];

/// Only the process that made it may use it. A forked child has none of the core's threads, and may
/// have inherited their locks held.
#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Handle {
    handle: Option<host::Handle>,
    /// `None` for one that needs no thread.
    fork_depth: Option<usize>,
}

impl Handle {
    pub(crate) fn new(handle: host::Handle) -> Self {
        Self { handle: Some(handle), fork_depth: Some(fork_depth()) }
    }

    pub(crate) fn library() -> Self {
        Self { handle: Some(host::Handle::library()), fork_depth: None }
    }

    pub(crate) fn own(&self) -> Result<&host::Handle, Error> {
        let inherited =
            "this handle was made before the process forked; connect again in the child";
        let own =
            self.handle.as_ref().filter(|_| self.fork_depth.is_none_or(|it| it == fork_depth()));
        own.ok_or_else(|| Error::new(ErrorKind::Closed, inherited))
    }

    pub(crate) fn call(&self, method: &str, arguments: Vec<Value>) -> Result<Value, Error> {
        match self.own() {
            Err(_) if ENDINGS.contains(&method) => Ok(Value::Null),
            handle => handle?.call(method, arguments, &Dialect::PLAIN),
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if self.own().is_err() {
            std::mem::forget(self.handle.take());
        }
    }
}

#[pymethods]
impl Handle {
    /// Not `__getattr__`, before which Python makes and drops an exception.
    fn __getattribute__(this: &Bound<'_, Self>, name: Bound<'_, PyString>) -> PyResult<Py<PyAny>> {
        let py = this.py();
        if name.to_str()?.starts_with('_') {
            return Ok(py
                .get_type::<PyAny>()
                .call_method1("__getattribute__", (this, name))?
                .unbind());
        }
        Method { handle: this.clone().unbind(), name: name.unbind() }.into_py_any(py)
    }
}

#[pyclass(frozen, module = "deckwatch._native")]
struct Method {
    handle: Py<Handle>,
    name: Py<PyString>,
}

#[pymethods]
impl Method {
    #[pyo3(signature = (*arguments))]
    fn __call__<'py>(&self, arguments: &Bound<'py, PyTuple>) -> Outcome<Bound<'py, PyAny>> {
        let py = arguments.py();
        let arguments = arguments.iter().map(|it| inbound(&it, 0)).collect::<Outcome<_>>()?;
        Ok(outbound(py, self.handle.get().call(self.name.to_str(py)?, arguments)?)?)
    }
}

/// Disowns every handle that exists.
#[pyfunction]
pub(crate) fn after_fork() {
    host::after_fork();
}

/// Owns the writing end of a socket pair, which an event loop or a blocked thread is reading.
#[pyfunction]
pub(crate) fn notifier(descriptor: u32) -> Handle {
    let socket = adopt(descriptor);
    // A full socket already has a byte to wake its reader, and a closed one has no reader.
    let handle = host::Handle::notifier(move || drop((&socket).write(&[0])));
    Handle { handle: Some(handle), fork_depth: None }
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
