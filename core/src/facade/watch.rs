//! The handle on one cache.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::{SubscribeOptions, Subscription};
use crate::controller::Watched;
use crate::object::Object;
use crate::runtime::{Runtime, until};
use crate::selector::Selector;
use crate::sharing::KindResolver;
use crate::store::{Health, View};
use crate::{Error, ErrorKind, Result};

/// A cache of the objects that a query selects, kept current through any fault.
///
/// - After faults end, it holds exactly what the server holds. Until then [`Self::health`] says
///   that it is not current, and why.
/// - Readers see the old contents until a new listing is whole.
/// - Before its first sync, reads fail. They never answer "empty".
/// - Of several namespaces, one that is forbidden or not yet listed holds up no other. Reads of it
///   fail.
///
/// Clones are the same handle. It lives until it is closed, or until it and all its subscriptions
/// are dropped.
#[derive(Clone)]
pub struct Watch(pub(super) Arc<Shared>);

pub(super) struct Shared {
    view: Arc<View>,
    resolver: Option<Arc<KindResolver>>,
    /// What keeps the view fed, until it is dropped.
    supply: Mutex<Option<Box<dyn Send>>>,
    runtime: Runtime,
}

impl Watch {
    pub(super) fn new(
        view: Arc<View>,
        runtime: Runtime,
        resolver: Option<Arc<KindResolver>>,
        supply: impl Send + 'static,
    ) -> Self {
        let supply = Mutex::new(Some(Box::new(supply) as Box<dyn Send>));
        Self(Arc::new(Shared { view, resolver, supply, runtime }))
    }

    pub(crate) fn view(&self) -> &Arc<View> {
        &self.0.view
    }

    pub(super) fn watched(&self) -> Watched {
        Watched {
            view: self.view().clone(),
            resolver: self.0.resolver.clone(),
            _handle: self.0.clone(),
        }
    }

    pub(super) fn runtime(&self) -> &Runtime {
        &self.0.runtime
    }

    /// Waits for the first whole listing.
    ///
    /// It fails at once on a bad selector, an unknown kind or a refusal, and at `timeout` with the
    /// last cause. The watch goes on trying either way, so it can be called again.
    pub async fn synced(&self, timeout: Option<Duration>) -> Result<()> {
        let view = self.view();
        let outcome = until(&view.status_changed, || match view.sync_outcome() {
            Ok(false) => None,
            outcome => Some(outcome.map(drop)),
        });
        self.runtime().within(timeout, outcome).await.unwrap_or_else(|| {
            let what = view.description();
            let timeout = timeout.unwrap_or_default();
            let waited = format!("the watch of {what} did not sync within {timeout:?}");
            let cause = view.health_of_served().error;
            let cause = cause.unwrap_or_else(|| Error::timeout("its listing has not arrived yet"));
            Err(cause.with_kind(ErrorKind::Timeout).context(waited))
        })
    }

    /// Whether it has synced, and is not closed.
    pub fn has_synced(&self) -> bool {
        self.view().is_synced()
    }

    /// Whether it is current, and if not, why.
    pub fn health(&self) -> Health {
        self.view().health()
    }

    /// The object of this name, or of this `namespace/name` key.
    ///
    /// For a namespaced kind, no `namespace` means the watch's only one.
    pub fn get(&self, name: &str, namespace: Option<&str>) -> Result<Option<Object>> {
        let view = self.view();
        let only = self.0.resolver.as_ref().map(|resolver| resolver.wanted.namespaces.as_slice());
        let get = |key: &str| {
            view.check_allowed(key.split_once('/').map(|(namespace, _)| namespace))?;
            view.get(key)
        };
        match (namespace, only) {
            _ if !self.is_namespaced() => view.get(name),
            (Some(namespace), _) => get(&[namespace, "/", name].concat()),
            _ if name.contains('/') => get(name),
            (None, Some([namespace])) => get(&[namespace, "/", name].concat()),
            _ => view.len().and_then(|_| {
                let what = view.description();
                Err(Error::invalid(format!("the watch of {what} spans several namespaces"))
                    .advice(format!("say which one {name:?} is in")))
            }),
        }
    }

    /// The objects in `namespace`, or in all, that have these labels, sorted by key.
    pub fn list(&self, namespace: Option<&str>, labels: &Selector) -> Result<Vec<Object>> {
        let namespace = namespace.filter(|_| self.is_namespaced());
        self.view().check_allowed(namespace)?;
        self.view().list(namespace, labels)
    }

    /// The objects that have `value` in the named index, sorted by key.
    pub fn lookup(&self, index: &str, value: &str) -> Result<Vec<Object>> {
        self.view().check_allowed(None)?;
        self.view().lookup(index, value, "")
    }

    /// How many objects it holds.
    pub fn count(&self) -> Result<usize> {
        self.view().check_allowed(None)?;
        self.view().len()
    }

    /// Starts a subscription now, whether or not the watch has synced.
    pub fn subscribe(&self, options: SubscribeOptions) -> Result<Subscription> {
        Subscription::start(self.clone(), &options)
    }

    /// Frees the cache and ends its subscriptions. Closing twice is harmless.
    pub fn close(&self) {
        self.0.supply.lock().take();
        self.view().close(Error::closed(&format!("the watch of {}", self.view().description())));
    }

    /// Waits until it is closed, by whatever means. The wait does not keep it open.
    pub fn closed(&self) -> impl Future<Output = ()> + Send + use<> {
        let view = self.view().clone();
        async move { until(&view.status_changed, || view.is_closed().then_some(())).await }
    }

    fn is_namespaced(&self) -> bool {
        self.0
            .resolver
            .as_ref()
            .and_then(|resolver| resolver.kind())
            .is_some_and(|it| it.namespaced)
    }
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Watch({})", self.view().description())
    }
}

/// What is watched, in words: `pods in namespace "shop"`.
impl fmt::Display for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.view().description())
    }
}
