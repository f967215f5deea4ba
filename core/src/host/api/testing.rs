//! The fake cluster.

use std::path::Path;
use std::time::Duration;

use super::{Cluster, Library};
use crate::facade::ConnectOptions;
use crate::host::arguments::Timeout;
use crate::host::documents::Document;
use crate::runtime::Runtime;
use crate::testing::{self, Fault, Manifests};
use crate::{Error, Result, json};

pub(crate) struct FakeCluster(testing::FakeCluster);

impl Library {
    pub fn start_fake(&self) -> Result<FakeCluster> {
        testing::FakeCluster::start().map(FakeCluster)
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
        let mut manifests = Manifests::default();
        for source in json::elements(&sources) {
            match json::string(source) {
                Some(path) => manifests.add_path(Path::new(&*path))?,
                None => manifests.add_text("a body", source.as_bytes())?,
            }
        }
        self.0.load(manifests)
    }

    /// As `load`, on a thread of its own.
    pub async fn load_apart(&self, sources: String) -> Result<()> {
        let this = Self(self.0.clone());
        let load = async move {
            let loaded = tokio::task::spawn_blocking(move || this.load(sources)).await;
            loaded.map_err(|_| Error::closed("the runtime"))?
        };
        Runtime::current()?.run(load).await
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

    pub async fn settle(&self, timeout: Option<Timeout>) -> Result<()> {
        self.0.settle(timeout.map(|it| it.0)).await
    }

    pub async fn advance(&self, time: Duration) -> Result<()> {
        self.0.advance(time).await
    }

    pub fn close(&self) {
        self.0.close();
    }
}
