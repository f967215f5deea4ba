//! One hub for each kind that a cluster watches.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::hub::UpstreamWatch;
use super::planner::{Demand, Sharing};
use super::runner::Runner;
use crate::client::{Client, Kind};
use crate::informer::{KubernetesSource, ListSettings, Source};
use crate::runtime::Runtime;
use crate::selector::{Portion, Query};
use crate::store::View;

/// A kind, and whether the hub is for its watches with `shard_by`, which share no request.
type HubKey = (Arc<Kind>, bool);

pub(crate) struct Registry {
    pub client: Arc<Client>,
    pub runtime: Runtime,
    settings: ListSettings,
    sharing: Sharing,
    runners: Mutex<HashMap<HubKey, Arc<Runner>>>,
    /// It is locked before `runners`.
    portion: Mutex<Portion>,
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
            portion: Mutex::default(),
        }
    }

    pub(crate) fn source(&self, kind: &Arc<Kind>, query: Query) -> KubernetesSource {
        let (client, kind, settings) = (self.client.clone(), kind.clone(), self.settings);
        KubernetesSource { client, kind, query, metadata_only: false, settings }
    }

    pub(super) fn runner(&self, kind: &Arc<Kind>, view: &View) -> Arc<Runner> {
        let (portion, divided) = (self.portion.lock(), view.shard_by().is_some());
        let mut runners = self.runners.lock();
        let runner = runners.entry((kind.clone(), divided)).or_insert_with(|| {
            let whole = self.source(kind, Query::default());
            let source_for = move |demand: &Demand| -> Arc<dyn Source> {
                let (query, metadata_only) =
                    (demand.query.clone(), demand.shape.needs_only_metadata());
                Arc::new(KubernetesSource { query, metadata_only, ..whole.clone() })
            };
            let timeout = self.client.request_timeout;
            let sharing = if divided { Sharing::Off } else { self.sharing };
            let runner =
                Arc::new(Runner::new(self.runtime.clone(), timeout, sharing, Box::new(source_for)));
            runner.set_portion(if divided { portion.clone() } else { Portion::default() });
            runner
        });
        runner.clone()
    }

    /// What the watches with `shard_by` keep, or are about to.
    pub(crate) fn portion(&self) -> Portion {
        self.portion.lock().clone()
    }

    pub(crate) fn set_portion(&self, next: Portion) {
        let mut portion = self.portion.lock();
        self.divided().iter().for_each(|runner| runner.set_portion(next.clone()));
        *portion = next;
    }

    /// Waits until they have all of it.
    pub(crate) async fn await_portion(&self) {
        for runner in self.divided() {
            runner.await_portion().await;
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
