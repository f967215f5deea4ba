//! The handle on a server of admission webhooks.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::WebhookOptions;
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

    /// A second run must fail before its host serves the handlers, or its end would silence them.
    pub(super) fn claim(&self) -> Result<Claim> {
        let mut routes = self.routes.lock();
        if Arc::get_mut(&mut routes).is_none() {
            return Err(Error::invalid(format!("cannot run {self:?}: it is already running")));
        }
        Ok(Claim { routes: routes.clone(), webhooks: self.clone() })
    }
}

/// Webhooks that belong to one run until this is dropped.
pub(super) struct Claim {
    webhooks: Webhooks,
    routes: Arc<Routes>,
}

impl Claim {
    pub(super) async fn listen(&self, metrics: &Arc<Metrics>) -> Result<Server> {
        let Webhooks { address, timeout, certificate, .. } = &self.webhooks;
        let routes = self.routes.clone();
        let certificate = certificate.clone();
        Server::listen(address, certificate, routes, *timeout, metrics.clone()).await
    }
}

impl fmt::Debug for Webhooks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Webhooks({})", self.address)
    }
}
