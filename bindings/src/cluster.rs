//! The core's cluster handle.

use std::sync::Arc;

use deckwatch::host::{Document, Operation, Options, Run};
use deckwatch::{Cluster, ControllerOptions, Leadership, RunOptions};

use crate::calls::{NativeCalls, role};
use crate::controller::NativeController;
use crate::leadership::NativeLeadership;
use crate::operation::NativeOperation;
use crate::queue::NativeQueue;
use crate::resource::NativeResource;
use crate::values::Result;
use crate::watch::NativeWatch;
use crate::webhooks::NativeWebhooks;

#[derive(uniffi::Object)]
pub struct NativeCluster(pub Cluster);

#[uniffi::export]
fn open_cluster(options: String) -> Result<NativeCluster> {
    Ok(NativeCluster(Cluster::connect(Options::from_json(&options)?)?))
}

#[uniffi::export]
impl NativeCluster {
    fn home(&self) -> String {
        self.0.namespace().to_owned()
    }

    fn health(&self) -> String {
        self.0.health().to_document()
    }

    fn explain(&self) -> String {
        self.0.explain().to_document()
    }

    fn metrics(&self) -> String {
        self.0.metrics()
    }

    fn watch(&self, kind: String, options: String) -> Result<NativeWatch> {
        Ok(self.0.watch(&kind, Options::from_json(&options)?)?.into())
    }

    fn resource(&self, kind: String, namespace: Option<String>) -> NativeResource {
        NativeResource(self.0.resource(&kind, namespace.as_deref()))
    }

    fn queue(&self, name: String, options: String) -> Result<NativeQueue> {
        Ok(NativeQueue(self.0.queue(&name, Options::from_json(&options)?)?))
    }

    fn controller(
        &self,
        primary: Arc<NativeWatch>,
        filter: Option<Arc<NativeCalls>>,
        options: String,
    ) -> Result<NativeController> {
        let options = Options::from_json(&options)?;
        let options = role(filter)?.into_iter().fold(options, ControllerOptions::when);
        Ok(NativeController(self.0.controller(&primary.0.watch, options)?))
    }

    fn run(
        &self,
        controllers: Vec<Arc<NativeController>>,
        webhooks: Vec<Arc<NativeWebhooks>>,
        alive: Arc<NativeCalls>,
        options: String,
    ) -> Result<NativeOperation> {
        let controllers: Vec<_> = controllers.iter().map(|it| it.0.clone()).collect();
        let webhooks = webhooks.iter().map(|it| it.0.clone());
        let options = webhooks.fold(Options::from_json(&options)?, RunOptions::webhooks);
        let run = Run::new(&self.0, &controllers, options, role(Some(alive))?)?;
        Ok(NativeOperation(Operation::of_run(run)))
    }

    fn leader(
        &self,
        lease: String,
        alive: Arc<NativeCalls>,
        options: String,
    ) -> Result<NativeLeadership> {
        let options = Options::from_json(&options)?;
        let alive = role(Some(alive))?;
        Ok(NativeLeadership(Leadership::new(&self.0, &lease, options, alive)?))
    }

    fn shut(&self) {
        self.0.close();
    }
}
