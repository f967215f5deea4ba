//! The handle on one cluster.

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

use super::watch::WeakWatch;
use super::{ConnectOptions, Watch, WatchOptions};
use crate::runtime::Runtime;
use crate::selector::Query;
use crate::sharing::{Locator, Registry, UpstreamWatch, Wanted};
use crate::store::{Health, HealthState, View};
use crate::{Error, Result};

/// A connection to a cluster, with the caches that its watches share.
///
/// Clones are the same handle. It lives until it is closed, or until it and all its watches are
/// dropped. Inside a Tokio runtime it runs there; elsewhere it starts threads of its own. Either
/// way its futures can be awaited on any executor.
#[derive(Clone)]
pub struct Cluster(Arc<Shared>);

struct Shared {
    registry: Arc<Registry>,
    /// `None` once it is closed.
    watches: Mutex<Option<Vec<WeakWatch>>>,
}

impl Cluster {
    /// Reads the kubeconfig or the pod's service account. No request is made until one is needed.
    pub fn connect(options: ConnectOptions) -> Result<Self> {
        let settings = options.list_settings()?;
        let registry = Arc::new(Registry::new(
            options.client()?,
            Runtime::current()?,
            settings,
            options.sharing,
        ));
        Ok(Self(Arc::new(Shared { registry, watches: Mutex::new(Some(Vec::new())) })))
    }

    /// The namespace of the kubeconfig's context or of the service account, else `default`.
    pub fn namespace(&self) -> &str {
        self.0.registry.client.connection.namespace()
    }

    /// Starts to watch a kind, named as kubectl takes it or as `apiVersion/Kind`.
    ///
    /// It returns at once. A bad selector or an unknown kind shows in [`Watch::synced`].
    pub fn watch(&self, kind: &str, options: WatchOptions) -> Result<Watch> {
        let (namespaces, selectors) = (options.namespaces()?, options.selectors());
        let namespace = (!namespaces.is_empty()).then(|| namespaces.join(", "));
        let description =
            Query { namespace, ..selectors.clone().unwrap_or_default() }.describe(kind);
        let view = Arc::new(View::new(options.view(description)?));
        let mut watches = self.0.watches.lock();
        let watches = watches.as_mut().ok_or_else(|| Error::closed("the cluster"))?;
        let located = match selectors {
            Ok(selectors) => {
                let wanted = Wanted { kind_name: kind.to_owned(), namespaces, selectors };
                Some(Locator::start(&self.0.registry, &view, wanted))
            }
            Err(error) => {
                view.close(error.context(format!("cannot watch {kind}")));
                None
            }
        };
        let (locator, task) = located.unzip();
        let watch = Watch::new(view, self.runtime().clone(), locator, (task, self.clone()));
        watches.retain(WeakWatch::is_held);
        watches.push(watch.downgrade());
        Ok(watch)
    }

    /// The health of whichever open watch is worst off, with the oldest contact of any.
    ///
    /// With no watch it is live. A watch that could never start, such as one with a bad selector,
    /// counts until it is closed or dropped.
    pub fn health(&self) -> Health {
        let Some(watches) = self.watches() else { return Health::new(HealthState::Closed, None) };
        let counts =
            |health: &Health| health.state != HealthState::Closed || health.error.is_some();
        let worst = Health::worst(watches.iter().map(Watch::health).filter(counts));
        worst.unwrap_or(Health::new(HealthState::Live, None))
    }

    /// Each watch that is open on the server, the handles that it serves, and why.
    pub fn explain(&self) -> Vec<UpstreamWatch> {
        self.0.registry.explain()
    }

    /// The watches that are still held, unless the cluster is closed.
    fn watches(&self) -> Option<Vec<Watch>> {
        Some(self.0.watches.lock().as_ref()?.iter().filter_map(WeakWatch::upgrade).collect())
    }

    /// Closes every watch and subscription made from it. Closing twice is harmless.
    pub fn close(&self) {
        let watches = self.0.watches.lock().take();
        watches.iter().flatten().filter_map(WeakWatch::upgrade).for_each(|watch| watch.close());
        self.0.registry.clear();
    }

    pub(super) fn runtime(&self) -> &Runtime {
        &self.0.registry.runtime
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cluster({})", self.0.registry.client.connection.server())
    }
}
