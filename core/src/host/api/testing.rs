//! The fake cluster.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::{Calls, Cluster, Library};
use crate::facade::{ConnectOptions, FakeOptions, RunningOptions};
use crate::host::arguments::Timeout;
use crate::host::documents::Document;
use crate::host::function::Function;
use crate::runtime::Runtime;
use crate::testing::{self, Fault, Manifests};
use crate::{Result, json};

pub(crate) struct FakeCluster(pub(super) testing::FakeCluster);

/// An operator on a fake.
pub(crate) struct Running(testing::Running);

impl Library {
    pub fn start_fake(&self, options: FakeOptions) -> Result<FakeCluster> {
        testing::FakeCluster::start_with(options).map(FakeCluster)
    }
}

impl FakeCluster {
    pub fn url(&self) -> &str {
        self.0.url()
    }

    pub fn kubeconfig(&self) -> String {
        self.0.kubeconfig().display().to_string()
    }

    pub fn connect(&self, options: ConnectOptions) -> Result<Cluster> {
        self.0.connect(options).map(Cluster)
    }

    /// `sources` is a JSON array, in which a string is the path of a file or folder, and the rest
    /// are bodies.
    pub fn load(&self, sources: String) -> Result<()> {
        self.0.load(read_manifests(&sources)?)
    }

    /// As `load`, on a thread of its own. In a check, only this one is a step of the scenario.
    pub async fn load_apart(&self, sources: String) -> Result<()> {
        let manifests = Runtime::current()?.run_blocking(move || read_manifests(&sources)).await?;
        self.0.load_async(manifests).await
    }

    /// A JSON array.
    pub fn objects(&self, kind: String) -> Result<String> {
        Ok(serde_json::Value::from(self.0.objects(&kind)?).to_string())
    }

    /// `operate` is called once, and takes its cluster from the result.
    pub fn running(&self, operate: Arc<Calls>, options: RunningOptions) -> Result<Running> {
        self.0.launch(&operate.role::<Function>()?.into_callback(drop), options).map(Running)
    }

    pub fn failures(&self) -> String {
        self.0.failures().to_document()
    }

    pub fn disconnect(&self) {
        self.0.disconnect();
    }

    pub fn reconnect(&self, expire_history: bool) {
        self.0.reconnect(expire_history);
    }

    pub fn fail(&self, verb: String, kind: String, fault: Fault) -> Result<()> {
        self.0.fail(&verb, &kind, fault)
    }

    pub fn requests(&self, forget: bool) -> String {
        if forget { self.0.take_requests() } else { self.0.requests() }.to_document()
    }

    pub async fn settle(&self, timeout: Option<Timeout>, allow_failures: bool) -> Result<()> {
        self.0.settle_unless(timeout.map(|it| it.0), allow_failures).await
    }

    pub async fn advance(&self, time: Duration) -> Result<()> {
        self.0.advance(time).await
    }

    pub fn close(&self) {
        self.0.close();
    }
}

impl Running {
    pub fn operator_cluster(&self) -> Cluster {
        Cluster(self.0.cluster().clone())
    }

    pub async fn started(&self) -> Result<()> {
        self.0.started().await
    }

    /// Drains it. It fails if the operator had died, unless that was reported.
    pub async fn stop(&self) -> Result<()> {
        self.0.stop().await
    }
}

pub(super) fn read_manifests(sources: &str) -> Result<Manifests> {
    let mut manifests = Manifests::default();
    for source in json::elements(sources) {
        match json::string(source) {
            Some(path) => manifests.add_path(Path::new(&*path))?,
            None => manifests.add_text("a body", source.as_bytes())?,
        }
    }
    Ok(manifests)
}
