//! The core's cluster handle.

use deckwatch::host::Options;
use deckwatch::{ConnectOptions, UpstreamWatch, WatchOptions};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::encode::encode;
use crate::error::Outcome;
use crate::guard::{Guarded, catching};
use crate::selector::Query;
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

    fn explain<'py>(&self, py: Python<'py>) -> Outcome<Vec<Bound<'py, PyTuple>>> {
        let fields = |it: UpstreamWatch| {
            let handles: Vec<_> =
                it.handles.into_iter().map(|it| (it.description, it.reason)).collect();
            Ok((it.kind, Query(it.query), it.state.as_str(), it.objects, handles)
                .into_pyobject(py)?)
        };
        self.0.read(deckwatch::Cluster::explain)?.into_iter().map(fields).collect()
    }

    fn watch(&self, kind: &str, options: &Bound<'_, PyAny>) -> Outcome<Watch> {
        let options = WatchOptions::from_json(&encode(options)?)?;
        self.0.with(|cluster| cluster.watch(kind, options)).map(Watch::from)
    }

    fn close(&self) -> Outcome<()> {
        self.0.close(deckwatch::Cluster::close)
    }
}
