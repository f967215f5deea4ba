//! The core's fake cluster.

use std::path::PathBuf;

use deckwatch::host::{duration, time_limit};
use deckwatch::testing::{self, Manifests, RecordedRequest};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::cluster::Cluster;
use crate::encode::{dumps, parse_options};
use crate::error::Outcome;
use crate::guard::{Guarded, catching};
use crate::operation::Operation;

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct FakeCluster(Guarded<testing::FakeCluster>);

#[pymethods]
impl FakeCluster {
    #[new]
    fn new() -> Outcome<Self> {
        Ok(Self(Guarded::new(catching(testing::FakeCluster::start)?)))
    }

    fn url(&self) -> Outcome<String> {
        self.0.read(|fake| fake.url().to_owned())
    }

    fn kubeconfig(&self) -> Outcome<PathBuf> {
        self.0.read(|fake| fake.kubeconfig().to_owned())
    }

    fn connect(&self, options: &Bound<'_, PyAny>) -> Outcome<Cluster> {
        let options = parse_options(options)?;
        Ok(Cluster(Guarded::new(self.0.with(|fake| fake.connect(options))?)))
    }

    fn load(&self, py: Python<'_>, sources: Vec<Bound<'_, PyAny>>) -> Outcome<()> {
        let source = |it: &Bound<'_, PyAny>| {
            it.extract::<PathBuf>().map(Ok).or_else(|_| dumps(it, "body").map(Err))
        };
        let sources = sources.iter().map(source).collect::<Outcome<Vec<_>>>()?;
        let fake = self.0.read(Clone::clone)?;
        let load = move || {
            let mut manifests = Manifests::default();
            for source in sources {
                match source {
                    Ok(path) => manifests.add_path(&path)?,
                    Err(body) => manifests.add_text("a body", body.as_bytes())?,
                }
            }
            fake.load(manifests)
        };
        catching(|| py.detach(load))
    }

    fn disconnect(&self) -> Outcome<()> {
        self.0.read(testing::FakeCluster::disconnect)
    }

    fn reconnect(&self, expire_history: bool) -> Outcome<()> {
        self.0.read(|fake| fake.reconnect(expire_history))
    }

    fn fail(&self, verb: &str, kind: &str, options: &Bound<'_, PyAny>) -> Outcome<()> {
        let fault = parse_options(options)?;
        self.0.with(|fake| fake.fail(verb, kind, fault))
    }

    fn requests<'py>(&self, py: Python<'py>, forget: bool) -> Outcome<Vec<Bound<'py, PyTuple>>> {
        let fields = |it: RecordedRequest| {
            Ok((it.verb, it.kind, it.namespace, it.name, it.subresource, it.status)
                .into_pyobject(py)?)
        };
        self.0
            .read(|fake| if forget { fake.take_requests() } else { fake.requests() })?
            .into_iter()
            .map(fields)
            .collect()
    }

    fn settle(&self, timeout: Option<f64>) -> Outcome<Operation> {
        let timeout = time_limit(timeout)?;
        self.0.start(async move |fake| fake.settle(timeout).await)
    }

    fn advance(&self, seconds: f64) -> Outcome<Operation> {
        let time = duration(seconds)?;
        self.0.start(async move |fake| fake.advance(time).await)
    }

    fn close(&self) -> Outcome<()> {
        self.0.close(testing::FakeCluster::close)
    }
}
