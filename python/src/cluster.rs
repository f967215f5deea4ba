//! The core's cluster handle.

use std::sync::Arc;

use deckwatch::host::Run;
use deckwatch::{ControllerOptions, RunOptions, UpstreamWatch};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::calls::Calls;
use crate::controller::Controller;
use crate::encode::parse_options;
use crate::error::Outcome;
use crate::guard::{Guarded, catching};
use crate::leadership::Leadership;
use crate::operation::Operation;
use crate::queue::Queue;
use crate::resource::Resource;
use crate::selector::Query;
use crate::watch::{Watch, health_fields};
use crate::webhooks::Webhooks;

#[pyclass(frozen, module = "deckwatch._native")]
pub(crate) struct Cluster(pub Guarded<deckwatch::Cluster>);

#[pymethods]
impl Cluster {
    #[new]
    fn new(options: &Bound<'_, PyAny>) -> Outcome<Self> {
        let options = parse_options(options)?;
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
        let options = parse_options(options)?;
        self.0.with(|cluster| cluster.watch(kind, options)).map(Watch::from)
    }

    fn resource(&self, kind: &str, namespace: Option<&str>) -> Outcome<Resource> {
        self.0.read(|cluster| Resource(Guarded::new(cluster.resource(kind, namespace))))
    }

    fn queue(&self, name: &str, options: &Bound<'_, PyAny>) -> Outcome<Queue> {
        let options = parse_options(options)?;
        Ok(Queue(Guarded::new(self.0.with(|cluster| cluster.queue(name, options))?)))
    }

    fn controller(
        &self,
        primary: &Watch,
        when: Option<&Calls>,
        options: &Bound<'_, PyAny>,
    ) -> Outcome<Controller> {
        let when = when.map(Calls::function).transpose()?;
        let options = when.into_iter().fold(parse_options(options)?, ControllerOptions::when);
        let primary = primary.0.read(Clone::clone)?;
        Ok(Controller(Guarded::new(self.0.with(|cluster| cluster.controller(&primary, options))?)))
    }

    fn run(
        &self,
        controllers: Vec<PyRef<'_, Controller>>,
        webhooks: Vec<PyRef<'_, Webhooks>>,
        alive: &Calls,
        options: &Bound<'_, PyAny>,
    ) -> Outcome<Operation> {
        let controllers: Vec<_> =
            controllers.iter().map(|it| it.0.read(Clone::clone)).collect::<Outcome<_>>()?;
        let (alive, mut options): (_, RunOptions) = (alive.function()?, parse_options(options)?);
        for each in webhooks {
            options = options.webhooks(each.0.read(Clone::clone)?);
        }
        let run = self.0.with(|cluster| Run::new(cluster, &controllers, options, Some(alive)))?;
        Ok(Operation::of_run(run))
    }

    fn leader(
        &self,
        lease: &str,
        alive: &Calls,
        options: &Bound<'_, PyAny>,
    ) -> Outcome<Leadership> {
        let alive = alive.function()?;
        let options = parse_options(options)?;
        let leadership = self
            .0
            .with(|cluster| deckwatch::Leadership::new(cluster, lease, options, Some(alive)))?;
        Ok(Leadership(Guarded::new(Arc::new(leadership))))
    }

    fn metrics(&self) -> Outcome<String> {
        self.0.read(deckwatch::Cluster::metrics)
    }

    fn close(&self) -> Outcome<()> {
        self.0.close(deckwatch::Cluster::close)
    }
}
