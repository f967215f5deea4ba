//! The core's fake cluster.

use deckwatch::host::{Document, Options, duration, time_limit};
use deckwatch::testing::{self, Manifests};
use napi::Result;
use napi_derive::napi;

use crate::cluster::Cluster;
use crate::operation::Operation;
use crate::throwing;

#[napi]
pub struct FakeCluster(testing::FakeCluster);

#[napi(catch_unwind)]
pub fn start_fake() -> Result<FakeCluster> {
    throwing(|| testing::FakeCluster::start().map(FakeCluster))
}

#[napi]
impl FakeCluster {
    #[napi(catch_unwind)]
    pub fn url(&self) -> &str {
        self.0.url()
    }

    #[napi(catch_unwind)]
    pub fn kubeconfig(&self) -> String {
        self.0.kubeconfig().display().to_string()
    }

    #[napi(catch_unwind)]
    pub fn connect(&self, options: String) -> Result<Cluster> {
        throwing(|| self.0.connect(Options::from_camel_case(&options)?).map(Cluster))
    }

    #[napi(catch_unwind)]
    pub fn load(&self, sources: String) -> Result<()> {
        throwing(|| self.0.load(Manifests::from_sources(&sources)?))
    }

    #[napi(catch_unwind)]
    pub fn disconnect(&self) {
        self.0.disconnect();
    }

    #[napi(catch_unwind)]
    pub fn reconnect(&self, expire_history: bool) {
        self.0.reconnect(expire_history);
    }

    #[napi(catch_unwind)]
    pub fn fail(&self, verb: String, kind: String, options: String) -> Result<()> {
        throwing(|| self.0.fail(&verb, &kind, Options::from_camel_case(&options)?))
    }

    #[napi(catch_unwind)]
    pub fn requests(&self, forget: bool) -> String {
        if forget { self.0.take_requests() } else { self.0.requests() }.to_document()
    }

    #[napi(catch_unwind)]
    pub fn settle(&self, timeout: Option<f64>) -> Operation {
        let fake = self.0.clone();
        Operation::new(async move { fake.settle(time_limit(timeout)?).await })
    }

    #[napi(catch_unwind)]
    pub fn advance(&self, seconds: f64) -> Operation {
        let fake = self.0.clone();
        Operation::new(async move { fake.advance(duration(seconds)?).await })
    }

    #[napi(catch_unwind)]
    pub fn close(&self) {
        self.0.close();
    }
}
