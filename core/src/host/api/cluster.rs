//! A cluster, what it runs, and its elections.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::{Calls, Controller, Library, Queue, Resource, Watch};
use crate::Result;
use crate::endpoints::Probe;
use crate::facade::{
    self, ConnectOptions, ControllerOptions, ElectionOptions, QueueOptions, Run, RunOptions,
    WatchOptions,
};
use crate::host::documents::Document;
use crate::host::liveness::Liveness;
use crate::host::operation::Pending;

pub(crate) struct Cluster(pub(super) facade::Cluster);

impl Library {
    pub fn connect(&self, options: ConnectOptions) -> Result<Cluster> {
        crate::host::command::check_may_connect()?;
        facade::Cluster::connect(options).map(Cluster)
    }
}

impl Cluster {
    /// The namespace of the context or the service account.
    pub fn home(&self) -> &str {
        self.0.namespace()
    }

    pub fn health(&self) -> String {
        self.0.health().to_document()
    }

    /// Why `/healthz` would fail, for a host that serves its own probes.
    pub fn not_live_reasons(&self) -> Vec<String> {
        Probe::failures(&self.0)
    }

    /// Why `/readyz` would fail, but for the program's own checks.
    pub fn not_ready_reasons(&self) -> Vec<String> {
        Probe::not_ready_reasons(&self.0)
    }

    pub fn explain(&self) -> String {
        self.0.explain().to_document()
    }

    pub fn metrics(&self) -> String {
        self.0.metrics()
    }

    pub fn watch(&self, kind: String, options: WatchOptions) -> Result<Watch> {
        self.0.watch(&kind, options).map(Watch::new)
    }

    pub fn resource(&self, kind: String, namespace: Option<String>) -> Resource {
        Resource(self.0.resource(&kind, namespace.as_deref()))
    }

    pub fn queue(&self, name: String, options: QueueOptions) -> Result<Queue> {
        Ok(Queue { queue: self.0.queue(&name, options)?, _cluster: self.0.clone() })
    }

    pub fn controller(
        &self,
        primary: Arc<Watch>,
        filter: Option<Arc<Calls>>,
        options: ControllerOptions,
    ) -> Result<Controller> {
        let filter = filter.map(Calls::role).transpose()?;
        let options = filter.into_iter().fold(options, ControllerOptions::when);
        self.0.controller(&primary.watch, options).map(Controller)
    }

    /// The Lease is renewed only while the host polls the operation. Its `stop` starts the drain.
    pub fn run(&self, services: Vec<Arc<Service>>, options: RunOptions) -> Result<Pending<()>> {
        self.start_run(&services, options, |run| run)
    }

    /// As `run`, for a host that follows `lease_changed`. The run waits for `injected` to sync too.
    pub fn run_hosted(
        &self,
        services: Vec<Arc<Service>>,
        injected: Vec<Arc<Watch>>,
        options: RunOptions,
    ) -> Result<Pending<()>> {
        self.start_run(&services, options, |run| run.hosted(injected.iter().map(|it| &it.watch)))
    }

    fn start_run(
        &self,
        services: &[Arc<Service>],
        options: RunOptions,
        adapt: impl FnOnce(Run) -> Run,
    ) -> Result<Pending<()>> {
        let services: Vec<_> = services.iter().map(|it| &*it.0).collect();
        let liveness = Arc::<Liveness>::default();
        let run = adapt(Run::new(&self.0, &services, options, Some(liveness.ping()))?);
        let stop = CancellationToken::new();
        let running = run.until(stop.clone().cancelled_owned());
        Ok(Pending::new(async move { liveness.during(running).await }).stopped_by(stop))
    }

    /// Waits until its runs have gained or lost their Lease more than `seen` times. The two alternate.
    /// The call also says that the host has dealt with that many, which a release waits for.
    pub async fn lease_changed(&self, seen: u64) {
        self.0.terms().changed(seen).await;
    }

    /// Starts to campaign.
    pub fn leader(&self, lease: String, options: ElectionOptions) -> Result<Leadership> {
        let liveness = Arc::<Liveness>::default();
        let term = facade::Leadership::new(&self.0, &lease, options, Some(liveness.ping()))?;
        Ok(Leadership { term, liveness })
    }

    pub fn close(&self) {
        self.0.close();
    }
}

/// Anything that a cluster can run.
pub(crate) struct Service(pub(super) Box<dyn facade::Service>);

/// One term. The Lease is renewed only while the host polls `won` or `lost`.
pub(crate) struct Leadership {
    term: facade::Leadership,
    liveness: Arc<Liveness>,
}

impl Leadership {
    pub async fn won(&self) -> Result<()> {
        self.liveness.during(self.term.won()).await
    }

    pub fn is_leading(&self) -> bool {
        self.term.is_leading()
    }

    /// Ends with the error that says so, once the term is over.
    pub async fn lost(&self) -> Result<()> {
        Err(self.liveness.during(self.term.lost()).await)
    }

    pub async fn release(&self) {
        self.liveness.during(self.term.release()).await;
    }
}
