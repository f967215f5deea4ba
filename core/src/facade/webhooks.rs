//! The handle on a server of webhooks.

use std::fmt;
use std::net::SocketAddr;
use std::sync::{Arc, Weak};

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use rustls::ServerConfig;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::service::{Reservation, RunPlan, Service, Serving};
use super::{Cluster, WebhookOptions};
use crate::client::check_namespace;
use crate::webhook::{
    Certificate, Converter, Handler, Keeper, Reviewer, Role, Route, Routes, Server, ServerSettings,
    tls_config,
};
use crate::{Error, Result};

/// Validating, mutating and conversion webhooks, served over TLS by every replica of a run.
///
/// - A handler that fails, or runs past its time, refuses the request.
/// - A certificate is replaced when its files change. With a `service` and no files, the replicas
///   share one through a Secret, and renew it.
///
/// It is set up first, and then given to [`RunOptions::webhooks`](crate::RunOptions::webhooks).
/// Clones are the same handle.
#[derive(Clone)]
pub struct Webhooks {
    pub(super) options: Arc<WebhookOptions>,
    pub(super) files: Option<Arc<Certificate>>,
    /// A run holds the inner one too.
    pub(super) routes: Arc<Mutex<Arc<Routes>>>,
}

/// A fake cluster, which has no Pods for a Service to lead to.
pub(crate) trait ServiceNetwork: Send + Sync {
    /// Leads calls for `namespace/name` to this address, for as long as it is held.
    fn add_endpoint(&self, service: String, address: Weak<SocketAddr>);
}

impl Webhooks {
    /// Reads the certificate. It listens only during a run.
    pub fn new(options: WebhookOptions) -> Result<Self> {
        options.check()?;
        let files = options.certificate()?.map(Arc::new);
        Ok(Self { options: Arc::new(options), files, routes: Arc::default() })
    }

    /// Allows or denies the requests that come to `path`.
    pub fn validate(&self, path: &str, reviewer: Reviewer) -> Result<&Self> {
        self.route(path, None, Handler::Admit(Role::Validate, reviewer))
    }

    /// As [`Self::validate`], and the object may be changed too.
    pub fn mutate(&self, path: &str, reviewer: Reviewer) -> Result<&Self> {
        self.route(path, None, Handler::Admit(Role::Mutate, reviewer))
    }

    /// As [`Self::validate`], with the kind that its configuration is written for.
    pub fn validate_kind(&self, path: &str, kind: &str, reviewer: Reviewer) -> Result<&Self> {
        self.route(path, Some(kind), Handler::Admit(Role::Validate, reviewer))
    }

    /// As [`Self::mutate`], with the kind that its configuration is written for.
    pub fn mutate_kind(&self, path: &str, kind: &str, reviewer: Reviewer) -> Result<&Self> {
        self.route(path, Some(kind), Handler::Admit(Role::Mutate, reviewer))
    }

    /// Converts between the versions of a custom kind. `kind` is the name of its CRD.
    pub fn convert(&self, path: &str, kind: &str, converter: Converter) -> Result<&Self> {
        self.route(path, Some(kind), Handler::Convert(converter))
    }

    pub(crate) fn route(&self, path: &str, kind: Option<&str>, handler: Handler) -> Result<&Self> {
        let crd = kind.filter(|_| matches!(handler, Handler::Convert(_)));
        let mut routes = self.routes.lock();
        let cause = if !path.starts_with('/')
            || !path.parse().is_ok_and(|it: http::Uri| it.path() == path)
        {
            "it is not a path like \"/validate\""
        } else if routes.contains_key(path) {
            "another has that path"
        } else if kind == Some("") {
            "its `kind` is empty"
        } else if crd.is_some_and(|it| !is_crd_name(it)) {
            "its `kind` is not the name of a CRD, like \"databases.example.com\""
        } else if crd.is_some_and(|crd| routes.values().any(|it| it.converts(crd))) {
            "another converts that kind"
        } else if crd.is_some() && self.options.client_ca.is_some() {
            // https://github.com/kubernetes/apiextensions-apiserver/blob/v0.34.0/pkg/apiserver/conversion/webhook_converter.go
            "the API server shows no certificate for a conversion, so serve it from Webhooks with no client CA"
        } else if let Some(routes) = Arc::get_mut(&mut routes) {
            routes.insert(path.to_owned(), Route { handler, kind: kind.map(String::from) });
            return Ok(self);
        } else {
            "the server is running"
        };
        Err(Error::invalid(format!("cannot add the webhook {path:?}: {cause}")))
    }
}

/// A plural, and a group with a dot.
fn is_crd_name(name: &str) -> bool {
    name.split('.').count() > 2 && name.split('.').all(|it| check_namespace(it).is_ok())
}

impl Service for Webhooks {
    /// A second run must fail before its host serves the handlers, or its end would silence them.
    fn reserve(&self, run: &RunPlan<'_>) -> Result<Box<dyn Reservation>> {
        let mut routes = self.routes.lock();
        if Arc::get_mut(&mut routes).is_none() {
            return Err(Error::invalid(format!("cannot run {self:?}: it is already running")));
        }
        let cluster = run.cluster.clone();
        Ok(Box::new(ReservedWebhooks { routes: routes.clone(), webhooks: self.clone(), cluster }))
    }
}

struct ReservedWebhooks {
    webhooks: Webhooks,
    routes: Arc<Routes>,
    cluster: Cluster,
}

impl Reservation for ReservedWebhooks {
    fn webhooks(&self) -> Option<&Webhooks> {
        Some(&self.webhooks)
    }

    fn start<'a>(&'a self, ended: &'a CancellationToken) -> BoxFuture<'a, Result<Serving<'a>>> {
        async move {
            let Webhooks { options, files, .. } = &self.webhooks;
            let client_ca = options.client_ca.as_deref();
            if let Some(files) = files {
                let server = self.listen(tls_config(files.clone(), client_ca)?, Arc::default());
                return Ok(server.await?.serve(ended).boxed());
            }
            let service = options.service_in(self.cluster.namespace())?;
            let service = service.expect("the options have files or a service");
            let client = &self.cluster.registry()?.client;
            let mut keeper = Keeper::new(client, service, options.cert_lifetime, &self.routes);
            let shared = keeper.certificate();
            let tls = tls_config(shared.clone(), client_ca)?;
            let server = self.listen(tls, shared.refused.clone()).await?;
            keeper.start().await?;
            if self.cluster.0.fake.is_some() {
                // A test writes as soon as the run has started, so each `caBundle` is set first.
                keeper.look().await;
            }
            let serving = async move {
                tokio::join!(server.serve(ended), ended.run_until_cancelled(keeper.keep()));
            };
            Ok(serving.boxed())
        }
        .boxed()
    }
}

impl ReservedWebhooks {
    async fn listen(&self, tls: ServerConfig, refused: Arc<Notify>) -> Result<Server> {
        let cluster = self.cluster.clone();
        let is_own_finalizer = move |name: &str| {
            let controllers = cluster.controllers();
            controllers
                .iter()
                .any(|it| it.setup.lock().finalizers.iter().any(|(own, _)| own == name))
        };
        let options = &self.webhooks.options;
        let settings = ServerSettings {
            tls: Arc::new(tls).into(),
            refused,
            routes: self.routes.clone(),
            timeout: options.timeout,
            metrics: self.cluster.live_metrics().clone(),
            is_own_finalizer: Arc::new(is_own_finalizer),
        };
        // `check` has many runs at once, and only the fake calls them.
        let is_checked = self.cluster.launch().is_some_and(|it| it.is_only_replica);
        let service = options.service_in(self.cluster.namespace())?;
        let address =
            if is_checked && service.is_some() { "127.0.0.1:0" } else { &options.address };
        let server = Server::listen(address, settings).await?;
        if let Some((fake, service)) = self.cluster.0.fake.as_ref().zip(service) {
            fake.add_endpoint(service.to_string(), Arc::downgrade(&server.address));
        }
        Ok(server)
    }
}

impl fmt::Debug for Webhooks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Webhooks({})", self.options.address)
    }
}
