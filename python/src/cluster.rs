//! The core's cluster handle.

use deckwatch::host::Options;
use deckwatch::{ConnectOptions, WatchOptions};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::encode::encode;
use crate::error::Outcome;
use crate::guard::{Guarded, catching};
use crate::watch::{Watch, health_fields};

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Cluster(Guarded<deckwatch::Cluster>);

#[pymethods]
impl Cluster {
    #[new]
    fn new(options: &Bound<'_, PyAny>) -> Outcome<Self> {
        let options = ConnectOptions::from_json(&encode(options)?)?;
        Ok(Self(Guarded::new(catching(|| deckwatch::Cluster::connect(options))?)))
    }

    fn namespace(&self) -> Outcome<String> {
        self.0.read(|cluster| cluster.namespace().to_owned())
    }

    fn health<'py>(&self, py: Python<'py>) -> Outcome<Bound<'py, PyTuple>> {
        health_fields(py, &self.0.read(deckwatch::Cluster::health)?)
    }

    fn watch(&self, kind: &str, options: &Bound<'_, PyAny>) -> Outcome<Watch> {
        let options = WatchOptions::from_json(&encode(options)?)?;
        self.0.with(|cluster| cluster.watch(kind, options)).map(Watch::from)
    }

    fn close(&self) -> Outcome<()> {
        self.0.close(deckwatch::Cluster::close)
    }
}
