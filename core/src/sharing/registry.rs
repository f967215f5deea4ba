//! One shared informer for each kind that a cluster watches.

use std::sync::{Arc, Weak};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::namespaces::Namespaces;
use super::planner::{Sharing, WatchSpec};
use super::runner::Runner;
use super::shared_informer::UpstreamWatch;
use crate::Result;
use crate::client::{Client, Kind};
use crate::informer::{KubernetesSource, ListSettings, Source};
use crate::runtime::Runtime;
use crate::selector::{Query, ShardFilter};
use crate::store::View;

/// A kind, and whether the shared informer is for its watches with `shard_by`, which share no request.
type InformerKey = (Arc<Kind>, bool);

pub(crate) struct Registry {
    pub client: Arc<Client>,
    pub runtime: Runtime,
    settings: ListSettings,
    sharing: Sharing,
    runners: Mutex<HashMap<InformerKey, Arc<Runner>>>,
    /// It is locked before `runners`.
    shard_filter: Mutex<ShardFilter>,
    namespaces: Mutex<Weak<Namespaces>>,
}

impl Registry {
    pub(crate) fn new(
        client: Client,
        runtime: Runtime,
        settings: ListSettings,
        sharing: Sharing,
    ) -> Self {
        Self {
            client: Arc::new(client),
            runtime,
            settings,
            sharing,
            runners: Mutex::default(),
            shard_filter: Mutex::default(),
            namespaces: Mutex::default(),
        }
    }

    pub(crate) fn source(&self, kind: &Arc<Kind>, query: Query) -> KubernetesSource {
        let client = self.client.clone();
        let kind = kind.clone();
        let settings = self.settings;
        KubernetesSource { client, kind, query, metadata_only: false, settings }
    }

    /// The one watch on namespaces that serves all watches with `namespace_labels`.
    pub(crate) fn namespaces(self: &Arc<Self>) -> Result<Arc<Namespaces>> {
        let mut known = self.namespaces.lock();
        let namespaces = match known.upgrade() {
            Some(namespaces) => namespaces,
            None => Arc::new(Namespaces::start(self)?),
        };
        *known = Arc::downgrade(&namespaces);
        Ok(namespaces)
    }

    pub(super) fn runner(&self, kind: &Arc<Kind>, view: &View) -> Arc<Runner> {
        let shard_filter = self.shard_filter.lock();
        let divided = view.shard_by().is_some();
        let mut runners = self.runners.lock();
        let runner = runners.entry((kind.clone(), divided)).or_insert_with(|| {
            let whole = self.source(kind, Query::default());
            let source_for = move |spec: &WatchSpec| -> Arc<dyn Source> {
                let query = spec.query.clone();
                let metadata_only = spec.projection.needs_only_metadata();
                Arc::new(KubernetesSource { query, metadata_only, ..whole.clone() })
            };
            let timeout = self.client.request_timeout;
            let sharing = if divided { Sharing::Off } else { self.sharing };
            let runner =
                Arc::new(Runner::new(self.runtime.clone(), timeout, sharing, Box::new(source_for)));
            runner.set_shard_filter(if divided {
                shard_filter.clone()
            } else {
                ShardFilter::default()
            });
            runner
        });
        runner.clone()
    }

    /// What the watches with `shard_by` keep, or are about to.
    pub(crate) fn shard_filter(&self) -> ShardFilter {
        self.shard_filter.lock().clone()
    }

    pub(crate) fn set_shard_filter(&self, next: ShardFilter) {
        let mut shard_filter = self.shard_filter.lock();
        self.divided().iter().for_each(|runner| runner.set_shard_filter(next.clone()));
        *shard_filter = next;
    }

    /// Waits until they have all of it.
    pub(crate) async fn await_shard_filter(&self) {
        for runner in self.divided() {
            runner.await_shard_filter().await;
        }
    }

    fn divided(&self) -> Vec<Arc<Runner>> {
        self.runners
            .lock()
            .iter()
            .filter(|((_, divided), _)| *divided)
            .map(|it| it.1.clone())
            .collect()
    }

    /// The kinds that have a live watch which has not heard of `version` yet.
    #[cfg(feature = "fake")]
    pub(crate) fn behind(&self, version: &str) -> Vec<String> {
        let runners = self.runners.lock().clone();
        runners
            .iter()
            .filter(|(_, it)| !it.has_reached(version))
            .map(|it| it.0.0.to_string())
            .collect()
    }

    /// Every upstream watch, by kind and then by age.
    pub(crate) fn explain(&self) -> Vec<UpstreamWatch> {
        let runners = self.runners.lock().clone();
        let mut all: Vec<_> =
            runners.iter().flat_map(|((kind, _), it)| it.explain(&kind.to_string())).collect();
        all.sort_by(|a, b| a.kind.cmp(&b.kind));
        all
    }

    /// Ends the upstream watches that only linger.
    pub(crate) fn clear(&self) {
        let runners = std::mem::take(&mut *self.runners.lock());
        // Freeing a large cache takes a while, which the caller need not wait for.
        self.runtime.detach(async move { drop(runners) });
    }
}
