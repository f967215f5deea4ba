//! The services: controllers and webhooks.

use std::sync::Arc;
use std::time::Duration;

use super::{Calls, Library, Service, Watch};
use crate::controller::Relation;
use crate::facade::{self, WebhookOptions};
use crate::host::arguments::Command;
use crate::webhook::{Handler, Role};
use crate::{Error, Result};

pub(crate) struct Controller(pub(super) facade::Controller);

impl Controller {
    pub fn name(&self) -> &str {
        self.0.name()
    }

    pub fn service(&self) -> Service {
        Service(Box::new(self.0.clone()))
    }

    pub fn reconcile(&self, handler: Arc<Calls>) -> Result<()> {
        self.0.reconcile(handler.role()?).map(drop)
    }

    pub fn add_finalizer(&self, name: String, handler: Arc<Calls>) -> Result<()> {
        self.0.finalize(&name, handler.role()?).map(drop)
    }

    pub fn every(&self, period: Duration, handler: Arc<Calls>) -> Result<()> {
        self.0.every(period, handler.role()?).map(drop)
    }

    pub fn daemon(&self, handler: Arc<Calls>) -> Result<()> {
        self.0.daemon(handler.role()?).map(drop)
    }

    pub fn owns(&self, watch: Arc<Watch>, filter: Option<Arc<Calls>>) -> Result<()> {
        let filter = filter.map(Calls::role).transpose()?;
        self.0.watches(&watch.watch, Relation::Owned, filter).map(drop)
    }

    /// By an index or by a function, of which exactly one must be given.
    pub fn watches(
        &self,
        watch: Arc<Watch>,
        index: Option<String>,
        map: Option<Arc<Calls>>,
        filter: Option<Arc<Calls>>,
    ) -> Result<()> {
        let relation = match (index, map) {
            (Some(index), None) => Relation::Index(index),
            (None, Some(map)) => Relation::Mapped(map.role()?),
            _ => return Err(Error::invalid("watches needs either `index` or `map`")),
        };
        self.0.watches(&watch.watch, relation, filter.map(Calls::role).transpose()?).map(drop)
    }

    pub fn needs(&self, resource: String, verbs: Command, namespace: Option<String>) -> Result<()> {
        let verbs: Vec<_> = verbs.0.iter().map(String::as_str).collect();
        self.0.needs(&resource, &verbs, namespace.as_deref()).map(drop)
    }

    pub fn enqueue(&self, key: String, after: Duration) -> Result<()> {
        self.0.enqueue(&key, after)
    }
}

pub(crate) struct Webhooks(facade::Webhooks);

impl Library {
    pub fn new_webhooks(&self, options: WebhookOptions) -> Result<Webhooks> {
        facade::Webhooks::new(options).map(Webhooks)
    }
}

impl Webhooks {
    pub fn service(&self) -> Service {
        Service(Box::new(self.0.clone()))
    }

    pub fn route(
        &self,
        path: String,
        mutates: bool,
        kind: Option<String>,
        handler: Arc<Calls>,
    ) -> Result<()> {
        let role = if mutates { Role::Mutate } else { Role::Validate };
        self.0.route(&path, kind.as_deref(), Handler::Admit(role, handler.role()?)).map(drop)
    }

    /// `handler` gets a row with the `apiVersion` that is wanted, and the object.
    pub fn convert(&self, path: String, kind: String, handler: Arc<Calls>) -> Result<()> {
        self.0.convert(&path, &kind, handler.role()?).map(drop)
    }
}
