//! The core's cluster handle.

use std::sync::Arc;

use deckwatch::host::{self, Document, Options, Run};
use deckwatch::{ControllerOptions, RunOptions};
use napi::Result;
use napi_derive::napi;

use crate::calls::Calls;
use crate::controller::Controller;
use crate::leadership::Leadership;
use crate::operation::Operation;
use crate::queue::Queue;
use crate::resource::Resource;
use crate::throwing;
use crate::watch::Watch;
use crate::webhooks::Webhooks;

#[napi]
pub struct Cluster(pub(crate) deckwatch::Cluster);

#[napi(catch_unwind)]
pub fn connect(options: String) -> Result<Cluster> {
    throwing(|| deckwatch::Cluster::connect(Options::from_camel_case(&options)?).map(Cluster))
}

#[napi]
impl Cluster {
    #[napi(catch_unwind)]
    pub fn namespace(&self) -> &str {
        self.0.namespace()
    }

    #[napi(catch_unwind)]
    pub fn health(&self) -> String {
        self.0.health().to_document()
    }

    #[napi(catch_unwind)]
    pub fn explain(&self) -> String {
        self.0.explain().to_document()
    }

    #[napi(catch_unwind)]
    pub fn metrics(&self) -> String {
        self.0.metrics()
    }

    #[napi(catch_unwind)]
    pub fn watch(&self, kind: String, options: String) -> Result<Watch> {
        throwing(|| self.0.watch(&kind, Options::from_camel_case(&options)?).map(Watch::from))
    }

    #[napi(catch_unwind)]
    pub fn resource(&self, kind: String, namespace: Option<String>) -> Resource {
        Resource(self.0.resource(&kind, namespace.as_deref()))
    }

    #[napi(catch_unwind)]
    pub fn queue(&self, name: String, options: String) -> Result<Queue> {
        throwing(|| self.0.queue(&name, Options::from_camel_case(&options)?).map(Queue))
    }

    #[napi(catch_unwind)]
    pub fn controller(
        &self,
        primary: &Watch,
        when: Option<&Calls>,
        options: String,
    ) -> Result<Controller> {
        throwing(|| {
            let when = Calls::role(when)?;
            let options = Options::from_camel_case(&options)?;
            let options = when.into_iter().fold(options, ControllerOptions::when);
            self.0.controller(&primary.0.watch, options).map(Controller)
        })
    }

    #[napi(catch_unwind)]
    pub fn run(
        &self,
        controllers: Vec<&Controller>,
        webhooks: Vec<&Webhooks>,
        alive: &Calls,
        options: String,
    ) -> Result<Operation> {
        throwing(|| {
            let controllers: Vec<_> = controllers.iter().map(|it| it.0.clone()).collect();
            let options = Options::from_camel_case(&options)?;
            let alive = alive.0.function()?;
            let options =
                webhooks.iter().map(|it| it.0.clone()).fold(options, RunOptions::webhooks);
            let run = Run::new(&self.0, &controllers, options, Some(alive))?;
            Ok(Operation(host::Operation::of_run(run)))
        })
    }

    #[napi(catch_unwind)]
    pub fn leader(&self, lease: String, alive: &Calls, options: String) -> Result<Leadership> {
        throwing(|| {
            let options = Options::from_camel_case(&options)?;
            let alive = alive.0.function()?;
            let leadership = deckwatch::Leadership::new(&self.0, &lease, options, Some(alive))?;
            Ok(Leadership(Arc::new(leadership)))
        })
    }

    #[napi(catch_unwind)]
    pub fn close(&self) {
        self.0.close();
    }
}
