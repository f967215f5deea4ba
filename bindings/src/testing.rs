//! The core's fake cluster.

use std::sync::Arc;

use deckwatch::host::{Document, Options, duration, time_limit};
use deckwatch::testing::{FakeCluster, Manifests};

use crate::cluster::NativeCluster;
use crate::operation::{NativeOperation, start};
use crate::values::Result;

#[derive(uniffi::Object)]
pub struct NativeFake(FakeCluster);

#[uniffi::export]
fn start_fake() -> Result<NativeFake> {
    Ok(NativeFake(FakeCluster::start()?))
}

#[uniffi::export]
impl NativeFake {
    fn url(&self) -> String {
        self.0.url().to_owned()
    }

    fn kubeconfig(&self) -> String {
        self.0.kubeconfig().display().to_string()
    }

    fn connect(&self, options: String) -> Result<NativeCluster> {
        Ok(NativeCluster(self.0.connect(Options::from_json(&options)?)?))
    }

    fn load(&self, sources: String) -> Result<()> {
        Ok(self.0.load(Manifests::from_sources(&sources)?)?)
    }

    fn disconnect(&self) {
        self.0.disconnect();
    }

    fn reconnect(&self, expire_history: bool) {
        self.0.reconnect(expire_history);
    }

    fn fail(&self, verb: String, kind: String, options: String) -> Result<()> {
        Ok(self.0.fail(&verb, &kind, Options::from_json(&options)?)?)
    }

    fn requests(&self, forget: bool) -> String {
        if forget { self.0.take_requests() } else { self.0.requests() }.to_document()
    }

    fn settle(self: Arc<Self>, timeout: Option<f64>) -> NativeOperation {
        start(async move { self.0.settle(time_limit(timeout)?).await })
    }

    fn advance(self: Arc<Self>, seconds: f64) -> NativeOperation {
        start(async move { self.0.advance(duration(seconds)?).await })
    }

    fn shut(&self) {
        self.0.close();
    }
}
