//! Watches on what Python fetches or pushes.

use deckwatch::host::{self, Options};
use deckwatch::{Error, ErrorKind, SourceOptions};
use pyo3::exceptions::PyBaseException;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::calls::{Calls, Translated};
use crate::encode::encode;
use crate::error::{Failure, Outcome};
use crate::guard::{Guarded, catching};
use crate::watch::Watch;

/// A fetch is answered with its rows, or with what it raised.
fn fetched(answer: &Bound<'_, PyAny>) -> Outcome<deckwatch::Result<String>> {
    let failed = |error: PyErr| Error::new(ErrorKind::Unavailable, format!("fetch raised {error}"));
    if answer.is_instance_of::<PyBaseException>() {
        return Ok(Err(failed(PyErr::from_value(answer.clone()))));
    }
    Ok(encode(answer).map_err(|failure| match failure {
        Failure::Core(error) => error,
        Failure::Python(error) => Error::new(ErrorKind::Invalid, error.to_string()),
    }))
}

#[pyfunction]
pub(crate) fn poll(key: &str, every: f64, options: &Bound<'_, PyAny>) -> Outcome<(Watch, Calls)> {
    let options = SourceOptions::from_json(&encode(options)?)?;
    let every = host::duration(every).map_err(|error| error.context("bad option `every`"))?;
    let (watch, calls) = catching(|| host::poll(key, every, options))?;
    let calls = Translated { calls, question: |py, ()| Ok(PyTuple::empty(py)), answer: fetched };
    Ok((watch.into(), calls.into()))
}

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Feed(Guarded<deckwatch::Feed>);

#[pymethods]
impl Feed {
    #[new]
    fn new(key: &str) -> Outcome<Self> {
        Ok(Self(Guarded::new(deckwatch::Feed::new(key)?)))
    }

    fn reset(&self, rows: &Bound<'_, PyAny>) -> Outcome<()> {
        let text = encode(rows)?;
        self.0.with(|feed| feed.reset(&text))
    }

    fn put(&self, row: &Bound<'_, PyAny>) -> Outcome<()> {
        let text = encode(row)?;
        self.0.with(|feed| feed.put(&text))
    }

    fn remove(&self, key: &str) -> Outcome<()> {
        self.0.with(|feed| feed.remove(key))
    }

    fn fail(&self, cause: &str) -> Outcome<()> {
        self.0.with(|feed| feed.fail(cause))
    }

    fn watch(&self, options: &Bound<'_, PyAny>) -> Outcome<Watch> {
        let options = SourceOptions::from_json(&encode(options)?)?;
        self.0.with(|feed| feed.watch(options)).map(Watch::from)
    }

    fn close(&self) -> Outcome<()> {
        self.0.close(deckwatch::Feed::close)
    }
}
