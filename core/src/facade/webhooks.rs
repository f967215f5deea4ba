//! The handle on a server of admission webhooks.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::WebhookOptions;
use super::service::{Reservation, RunPlan, Service, Serving};
use crate::metrics::Metrics;
use crate::webhook::{Certificate, Reviewer, Role, Routes, Server};
use crate::{Error, Result};

/// Validating and mutating webhooks, served over TLS by every replica of a run.
///
/// - A handler that fails, or runs past its time, refuses the request.
/// - A certificate is replaced when its files change.
///
/// It is set up first, and then given to [`RunOptions::webhooks`](crate::RunOptions::webhooks).
/// Clones are the same handle.
#[derive(Clone)]
pub struct Webhooks {
    address: String,
    timeout: Duration,
    certificate: Arc<Certificate>,
    /// A run holds the inner one too.
    routes: Arc<Mutex<Arc<Routes>>>,
}

impl Webhooks {
    /// Reads the certificate. It listens only during a run.
    pub fn new(options: WebhookOptions) -> Result<Self> {
        let timeout = options.checked_timeout()?;
        let certificate = Arc::new(options.certificate()?);
        Ok(Self { address: options.address, timeout, certificate, routes: Arc::default() })
    }

    /// Allows or denies the requests that come to `path`.
    pub fn validate(&self, path: &str, reviewer: Reviewer) -> Result<&Self> {
        self.route(path, Role::Validate, reviewer)
    }

    /// As [`Self::validate`], and the object may be changed too.
    pub fn mutate(&self, path: &str, reviewer: Reviewer) -> Result<&Self> {
        self.route(path, Role::Mutate, reviewer)
    }

    fn route(&self, path: &str, role: Role, reviewer: Reviewer) -> Result<&Self> {
        let mut routes = self.routes.lock();
        let cause = if !path.starts_with('/')
            || !path.parse().is_ok_and(|it: http::Uri| it.path() == path)
        {
            "it is not a path like \"/validate\""
        } else if routes.contains_key(path) {
            "another has that path"
        } else if let Some(routes) = Arc::get_mut(&mut routes) {
            routes.insert(path.to_owned(), (role, reviewer));
            return Ok(self);
        } else {
            "the server is running"
        };
        Err(Error::invalid(format!("cannot add the webhook {path:?}: {cause}")))
    }
}

impl Service for Webhooks {
    /// A second run must fail before its host serves the handlers, or its end would silence them.
    fn reserve(&self, run: &RunPlan<'_>) -> Result<Box<dyn Reservation>> {
        let mut routes = self.routes.lock();
        if Arc::get_mut(&mut routes).is_none() {
            return Err(Error::invalid(format!("cannot run {self:?}: it is already running")));
        }
        let metrics = run.cluster.live_metrics().clone();
        Ok(Box::new(ReservedWebhooks { routes: routes.clone(), webhooks: self.clone(), metrics }))
    }
}

struct ReservedWebhooks {
    webhooks: Webhooks,
    routes: Arc<Routes>,
    metrics: Arc<Metrics>,
}

impl Reservation for ReservedWebhooks {
    fn start<'a>(&'a self, ended: &'a CancellationToken) -> BoxFuture<'a, Result<Serving<'a>>> {
        let Webhooks { address, timeout, certificate, .. } = &self.webhooks;
        let routes = self.routes.clone();
        Server::listen(address, certificate.clone(), routes, *timeout, self.metrics.clone())
            .map_ok(|server| server.serve(ended).boxed())
            .boxed()
    }
}

impl fmt::Debug for Webhooks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Webhooks({})", self.address)
    }
}
