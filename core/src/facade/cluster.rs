//! The handle on one cluster.

use std::fmt;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use tokio_util::sync::CancellationToken;

use super::webhooks::ServiceNetwork;
use super::{
    ConnectOptions, Controller, ControllerOptions, ElectionOptions, Leadership, Queue,
    QueueOptions, Resource, Run, RunOptions, Service, Watch, WatchOptions,
};
use crate::controller::scheduler::Scheduler;
use crate::controller::{
    ControllerState, Daemons, Identity, Input, LastFailures, Managers, OwnedShards, Setup,
};
use crate::endpoints::Probe;
use crate::metrics::Metrics;
use crate::queue::{QueueSettings, SharedQueue};
use crate::runtime::{Runtime, WeakList};
use crate::selector::Query;
use crate::sharing::{KindResolver, Registry, UpstreamWatch, WatchTarget};
use crate::store::{Health, HealthState, NamespaceSelector, Projection, View};
use crate::{Error, Result};

/// A connection to a cluster, with the caches that its watches share.
///
/// Clones are the same handle. It lives until it is closed, or until it and all its watches are
/// dropped. Inside a Tokio runtime it runs there; elsewhere it starts threads of its own. Either
/// way its futures can be awaited on any executor.
#[derive(Clone)]
pub struct Cluster(pub(super) Arc<Shared>);

pub(super) struct Shared {
    registry: Arc<Registry>,
    /// `None` once it is closed.
    watches: Mutex<Option<WeakList<super::watch::Shared>>>,
    /// Each kind that was watched with pruning, and how. A model may outlive its watch.
    prunings: Mutex<Vec<(String, Projection)>>,
    queues: Mutex<WeakList<SharedQueue>>,
    controllers: Mutex<WeakList<ControllerState>>,
    /// The name of the Lease and the shards, during a run with shards.
    owned_shards: Mutex<Option<(String, Arc<OwnedShards>)>>,
    pub(super) definitions: super::definitions::Definitions,
    closing: CancellationToken,
    terms: super::terms::Terms,
    /// Why the last run ended, if it failed.
    pub(super) run_error: Mutex<Option<Error>>,
    /// Set if the `deckwatch` command or a fake made it for a program.
    pub(super) launch: std::sync::OnceLock<Arc<super::Launch>>,
    /// The fake that it is connected to, which must not stop while it is in use.
    pub(super) fake: Option<Box<dyn ServiceNetwork>>,
}

impl Cluster {
    /// Reads the kubeconfig or the pod's service account. No request is made until one is needed.
    pub fn connect(options: ConnectOptions) -> Result<Self> {
        Self::connect_on(Runtime::current()?, options, None)
    }

    pub(crate) fn connect_on(
        runtime: Runtime,
        options: ConnectOptions,
        fake: Option<Box<dyn ServiceNetwork>>,
    ) -> Result<Self> {
        let settings = options.list_settings()?;
        let registry =
            Arc::new(Registry::new(options.client()?, runtime, settings, options.sharing));
        Ok(Self(Arc::new(Shared {
            registry,
            watches: Mutex::new(Some(WeakList::default())),
            prunings: Mutex::default(),
            queues: Mutex::default(),
            controllers: Mutex::default(),
            owned_shards: Mutex::default(),
            definitions: Default::default(),
            closing: CancellationToken::new(),
            terms: Default::default(),
            run_error: Mutex::default(),
            launch: Default::default(),
            fake,
        })))
    }

    pub(crate) fn terms(&self) -> &super::terms::Terms {
        &self.0.terms
    }

    /// The namespace of the kubeconfig's context or of the service account, else `default`.
    pub fn namespace(&self) -> &str {
        self.0.registry.client.connection.namespace()
    }

    /// Starts to watch a kind, named as kubectl takes it or as `apiVersion/Kind`.
    ///
    /// It returns at once. A bad selector or an unknown kind shows in [`Watch::synced`].
    pub fn watch(&self, kind: &str, options: WatchOptions) -> Result<Watch> {
        let watch = self.open_watch(kind, options, false)?;
        let pruning = (kind.to_owned(), watch.view().projection().clone());
        let mut prunings = self.0.prunings.lock();
        if !pruning.1.is_whole() && !prunings.contains(&pruning) {
            prunings.push(pruning);
        }
        Ok(watch)
    }

    /// The projections of the pruned watches that the program has had on a kind.
    pub(super) fn prunings(&self, is_kind: impl Fn(&str) -> bool) -> Vec<Projection> {
        let prunings = self.0.prunings.lock();
        prunings
            .iter()
            .filter(|(kind, _)| is_kind(kind))
            .map(|(_, projection)| projection.clone())
            .collect()
    }

    pub(super) fn open_watch(
        &self,
        kind: &str,
        options: WatchOptions,
        retains_namespaces: bool,
    ) -> Result<Watch> {
        let namespaces = options.namespaces()?;
        let selectors = options.namespace_selector().and(options.selectors());
        let labels = options.namespace_selector().unwrap_or_default();
        let namespace = (!namespaces.is_empty()).then(|| namespaces.join(", "));
        let mut description =
            Query { namespace, ..selectors.clone().unwrap_or_default() }.describe(kind);
        match &labels {
            Some(labels) if labels.is_everything() => description += " in each namespace",
            Some(labels) => description += &format!(" in namespaces with labels {labels}"),
            None => {}
        }
        let mut view = options.view(description)?;
        if let Some(launch) = self.launch() {
            let watch = super::WatchUse { kind: kind.into(), namespaces: namespaces.clone() };
            launch.note_watch(self, watch, labels.is_some());
        }
        let mut watches = self.0.watches.lock();
        let watches = watches.as_mut().ok_or_else(|| Error::closed("the cluster"))?;
        let followed = labels.as_ref().map(|_| self.0.registry.namespaces()).transpose()?;
        view.namespace_selector = labels.zip(followed.as_ref()).map(|(labels, all)| {
            NamespaceSelector { all: all.view.clone(), labels, names: namespaces.clone() }
        });
        let view = Arc::new(View::new(view));
        let located = match selectors {
            Ok(selectors) => {
                let kind_name = kind.to_owned();
                let wanted = WatchTarget { kind_name, namespaces, selectors, retains_namespaces };
                Some(KindResolver::start(&self.0.registry, &view, wanted))
            }
            Err(error) => {
                view.close(error.context(format!("cannot watch {kind}")));
                None
            }
        };
        let (resolver, task) = located.unzip();
        let supply = (task, followed, self.clone());
        let watch = Watch::new(view, self.runtime().clone(), resolver, supply);
        watches.push(&watch.0);
        Ok(watch)
    }

    /// Reads and writes a kind on the server. No request is made yet.
    pub fn resource(&self, kind: &str, namespace: Option<&str>) -> Resource {
        Resource {
            cluster: self.clone(),
            kind: kind.into(),
            namespace: namespace.map(String::from),
        }
    }

    /// A new work queue. Its name labels its metrics.
    pub fn queue(&self, name: &str, options: QueueOptions) -> Result<Queue> {
        self.shared_queue(name, options.settings()?).map(Queue::new)
    }

    /// A new controller for the objects of `primary`.
    pub fn controller(&self, primary: &Watch, options: ControllerOptions) -> Result<Controller> {
        let watch = primary.watched();
        let (workers, settings) = options.checked()?;
        if options.ready.is_some() && watch.resolver.is_none() {
            return Err(Error::bad_option("ready", "only a Kubernetes kind has conditions"));
        }
        let client = self.registry()?.client.clone();
        let default = watch.kind_name().to_owned();
        let chosen = options.name.clone().or(client.name.clone());
        let running = Arc::default();
        let identity = Identity::new(options.name.is_some(), Arc::clone(&running));
        let name = options.name.unwrap_or_else(|| default.clone());
        let managers = Managers {
            is_chosen: chosen.is_some(),
            name: chosen.unwrap_or_else(|| default.clone()),
            default,
            replaced: options.replaces,
        };
        let inputs =
            vec![Input { watch, relation: None, trigger: options.trigger, when: options.when }];
        let queue = self.shared_queue(&name, settings)?;
        self.live_metrics().declare_controller(&name, workers);
        let state = Arc::new(ControllerState {
            client,
            managers,
            identity,
            queue,
            name,
            timeout: options.timeout,
            resync: options.resync,
            ready: options.ready,
            daemons: self.runtime().activity.track(Daemons::default()),
            event_refusals: Mutex::default(),
            last_failures: LastFailures::new(self.runtime().activity.audience),
            has_warned_of_result: false.into(),
            setup: Mutex::new(Setup { inputs, ..Setup::default() }),
            correlator: Mutex::default(),
            children: Mutex::default(),
            scheduler: Mutex::new(Scheduler::new(workers, fastrand::u64(..))),
            turns: Mutex::default(),
        });
        let mut controllers = self.0.controllers.lock();
        controllers.all().iter().for_each(|other| Identity::introduce(&state, other));
        controllers.push(&state);
        Ok(Controller { state, running })
    }

    /// Runs controllers until `shutdown` ends or the cluster is closed. Then it lets the running
    /// reconciles end, and releases the Lease.
    ///
    /// With a Lease, it stands by with warm caches whenever another replica leads. It fails if a
    /// watch or the Lease is refused from the start, or a watch is closed.
    pub async fn run(
        &self,
        controllers: &[Controller],
        options: RunOptions,
        shutdown: impl Future<Output = ()> + Send + 'static,
    ) -> Result<()> {
        let services: Vec<_> = controllers.iter().map(|it| it as &dyn Service).collect();
        Run::new(self, &services, options, None)?.until(shutdown).await
    }

    /// Starts to campaign for a Lease: a name in the context's namespace, or `namespace/name`.
    pub fn leader(&self, lease: &str, options: ElectionOptions) -> Result<Leadership> {
        Leadership::new(self, lease, options, None)
    }

    /// This cluster's series of `/metrics`, in Prometheus' text format.
    pub fn metrics(&self) -> String {
        self.render_metrics()
    }

    /// The health of whichever open watch is worst off, with the oldest contact of any.
    ///
    /// With no watch it is live. A watch that could never start, such as one with a bad selector,
    /// counts until it is closed or dropped. If all are current, it is stalled while a controller
    /// has kept a key waiting for over a minute.
    pub fn health(&self) -> Health {
        let Some(watches) = self.watches() else { return Health::new(HealthState::Closed, None) };
        let of_watches = watches.iter().map(Watch::health).filter(Health::counts);
        let worst = Health::worst(of_watches.chain(self.stall()));
        let shards = self.owned_shards().as_ref().map(|(_, it)| it.shards());
        Health { shards, ..worst.unwrap_or(Health::new(HealthState::Live, None)) }
    }

    /// Each watch that is open on the server, the handles that it serves, and why.
    pub fn explain(&self) -> Vec<UpstreamWatch> {
        self.0.registry.explain()
    }

    /// The watches that are still held, unless the cluster is closed.
    pub(super) fn watches(&self) -> Option<Vec<Watch>> {
        let all = self.0.watches.lock().as_ref()?.all();
        Some(all.into_iter().map(Watch).collect())
    }

    pub(crate) fn controllers(&self) -> Vec<Arc<ControllerState>> {
        self.0.controllers.lock().all()
    }

    /// Closes every watch, subscription and queue, and ends every run. Closing twice is harmless.
    pub fn close(&self) {
        self.0.closing.cancel();
        self.0.registry.client.connection.close();
        self.queues().all().iter().for_each(|queue| queue.close());
        let watches = self.0.watches.lock().take();
        watches.iter().flat_map(WeakList::all).for_each(|it| Watch(it).close());
        self.0.registry.clear();
    }

    fn shared_queue(&self, name: &str, settings: QueueSettings) -> Result<Arc<SharedQueue>> {
        let mut queues = self.queues();
        let queue =
            SharedQueue::new(name, settings, self.registry()?.runtime.clone(), self.live_metrics());
        queues.push(&queue);
        Ok(queue)
    }

    pub(super) fn queues(&self) -> MutexGuard<'_, WeakList<SharedQueue>> {
        self.0.queues.lock()
    }

    pub(super) fn owned_shards(&self) -> MutexGuard<'_, Option<(String, Arc<OwnedShards>)>> {
        self.0.owned_shards.lock()
    }

    pub(super) fn closing(&self) -> &CancellationToken {
        &self.0.closing
    }

    pub(super) fn live_metrics(&self) -> &Arc<Metrics> {
        &self.0.registry.client.metrics
    }

    /// It fails once the cluster is closed.
    pub(super) fn registry(&self) -> Result<&Arc<Registry>> {
        if self.0.closing.is_cancelled() {
            Err(Error::closed("the cluster"))
        } else {
            Ok(&self.0.registry)
        }
    }

    pub(crate) fn runtime(&self) -> &Runtime {
        &self.0.registry.runtime
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cluster({})", self.0.registry.client.connection.server())
    }
}
