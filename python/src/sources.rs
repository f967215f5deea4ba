//! Watches on what Python fetches or pushes.

use deckwatch::host;
use pyo3::prelude::*;

use crate::calls::Calls;
use crate::encode::{encode, parse_options, scalar_text};
use crate::error::Outcome;
use crate::guard::{Guarded, catching};
use crate::watch::Watch;

#[pyfunction]
pub(crate) fn poll(
    fetch: &Calls,
    key: &str,
    every: f64,
    options: &Bound<'_, PyAny>,
) -> Outcome<Watch> {
    let fetch = fetch.function()?;
    let options = parse_options(options)?;
    let every = host::duration(every).map_err(|error| error.context("bad option `every`"))?;
    catching(|| host::poll(fetch, key, every, options)).map(Watch::from)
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

    fn remove(&self, key: &Bound<'_, PyAny>) -> Outcome<()> {
        let key = scalar_text(key)?;
        self.0.with(|feed| feed.remove(&key))
    }

    fn fail(&self, cause: &str) -> Outcome<()> {
        self.0.with(|feed| feed.fail(cause))
    }

    fn watch(&self, options: &Bound<'_, PyAny>) -> Outcome<Watch> {
        let options = parse_options(options)?;
        self.0.with(|feed| feed.watch(options)).map(Watch::from)
    }

    fn close(&self) -> Outcome<()> {
        self.0.close(deckwatch::Feed::close)
    }
}
