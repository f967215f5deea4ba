//! The core's errors as Python exceptions.

use deckwatch::host::error_document;
use deckwatch::{Error, ErrorKind};
use pyo3::prelude::*;

use crate::decode::decode;
use crate::upcall::upcall;

/// Either side's error, so that `?` takes both.
pub(crate) enum Failure {
    Core(Error),
    Python(PyErr),
}

pub(crate) type Outcome<T> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Core(error)
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Python(error) => error,
            Failure::Core(error) => {
                Python::attach(|py| exception(py, &error).map_or_else(|it| it, Self::from_value))
            }
        }
    }
}

/// An instance of the `deckwatch.Error` subclass for the error's kind.
fn exception<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let document = decode(py, &error_document(error))?;
    upcall(&py.import("deckwatch._error")?.getattr("from_core")?, (document,))
}

pub(crate) fn invalid(message: impl Into<String>) -> Failure {
    Error::new(ErrorKind::Invalid, message).into()
}
