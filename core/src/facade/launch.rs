//! The hold that the `deckwatch` command, or a fake, has on the cluster that it gives to a program.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::service::Reservation;
use super::{Cluster, Controller, Webhooks};
use crate::Result;
use crate::controller::{Input, Need, Relation};

type Prepare = Box<dyn Fn(&Cluster) -> Result<()> + Send + Sync>;

#[derive(Default)]
pub(crate) struct Launch {
    /// Whether a run ends at once, with `usage` noted, and an election is never won.
    pub only_describes: bool,
    /// Whether a run needs no Lease, serves no endpoints, and stops with no drain.
    pub is_only_replica: bool,
    /// The address of the first run's endpoints, in place of its own.
    pub serve: Mutex<Option<String>>,
    /// Stocks a fake before each watch and run. Only a run fails with it.
    pub prepare: Option<Prepare>,
    /// Ends every run in good order.
    pub stop: CancellationToken,
    /// How long after `stop` a run with webhooks still answers.
    pub shutdown_delay: Duration,
    /// Whether a run of controllers with no Lease is refused.
    pub requires_lease: bool,
    /// Cancelled by the first run or election.
    pub begun: CancellationToken,
    /// Each run holds a receiver.
    pub runs: watch::Sender<()>,
    pub usage: Mutex<Usage>,
}

/// What a program asked of its cluster.
#[derive(Default)]
pub(crate) struct Usage {
    pub watches: Vec<WatchUse>,
    pub controllers: Vec<ControllerUse>,
    pub webhooks: Vec<Webhooks>,
    /// The key of each Lease, and whether it has shards.
    pub leases: Vec<(String, bool)>,
    /// Each run's `serve`.
    pub addresses: Vec<Option<String>>,
    /// Whether two replicas would reconcile the same objects.
    pub works_unelected: bool,
    pub longest_drain: Duration,
}

pub(crate) struct WatchUse {
    pub kind: String,
    /// Empty means all.
    pub namespaces: Vec<String>,
}

pub(crate) struct ControllerUse {
    /// `None` for a source other than Kubernetes.
    pub primary: Option<WatchUse>,
    pub owned: Vec<WatchUse>,
    pub finalizes: bool,
    pub needs: Vec<Need>,
}

impl Cluster {
    pub(crate) fn launched_by(&self, launch: Arc<Launch>) {
        _ = self.0.launch.set(launch);
    }

    pub(super) fn launch(&self) -> Option<&Arc<Launch>> {
        self.0.launch.get()
    }
}

impl Launch {
    pub(super) fn note_watch(&self, cluster: &Cluster, watch: WatchUse, follows_labels: bool) {
        // What is still missing may be defined by a later watch.
        _ = self.prepare.as_ref().map(|prepare| prepare(cluster));
        self.note(|usage| {
            let namespaces = WatchUse { kind: "namespaces".into(), namespaces: Vec::new() };
            usage.watches.extend(follows_labels.then_some(namespaces));
            usage.watches.push(watch);
        });
    }

    pub(super) fn note_election(&self, lease: String) {
        self.note(|usage| usage.leases.push((lease, false)));
        self.begun.cancel();
    }

    pub(super) fn note_run(
        &self,
        services: &[Box<dyn Reservation>],
        serve: Option<&str>,
        lease: Option<&str>,
        has_shards: bool,
        drain: Duration,
    ) {
        self.note(|usage| {
            for controller in services.iter().filter_map(|it| it.controller()) {
                usage.controllers.push(ControllerUse::of(controller));
                usage.works_unelected |= lease.is_none();
            }
            usage.webhooks.extend(services.iter().filter_map(|it| it.webhooks().cloned()));
            usage.leases.extend(lease.map(|key| (key.to_owned(), has_shards)));
            usage.addresses.push(serve.map(String::from));
            usage.longest_drain = usage.longest_drain.max(drain);
        });
    }

    pub(super) fn begin_run(&self, cluster: &Cluster) -> Result<watch::Receiver<()>> {
        self.prepare.iter().try_for_each(|prepare| prepare(cluster))?;
        let running = self.runs.subscribe();
        self.begun.cancel();
        Ok(running)
    }

    /// An operator that really runs may open watches without end, so nothing is kept of it.
    fn note(&self, add: impl FnOnce(&mut Usage)) {
        if self.only_describes {
            add(&mut self.usage.lock());
        }
    }
}

impl ControllerUse {
    fn of(controller: &Controller) -> Self {
        let setup = controller.state.setup.lock();
        let watch_of = |input: &Input| {
            let wanted = &input.watch.resolver.as_ref()?.wanted;
            Some(WatchUse { kind: wanted.kind_name.clone(), namespaces: wanted.namespaces.clone() })
        };
        let owned = setup.inputs.iter().filter(|it| matches!(it.relation, Some(Relation::Owned)));
        Self {
            primary: watch_of(&setup.inputs[0]),
            owned: owned.filter_map(watch_of).collect(),
            finalizes: !setup.finalizers.is_empty(),
            needs: setup.needs.clone(),
        }
    }
}
