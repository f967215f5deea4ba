//! Runs controllers on this replica's shards.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{Cluster, Controller};
use crate::controller::{ControllerRun, OwnedShards, Relation};
use crate::election::{Member, RELEASE_WITHIN, ShardWorker};
use crate::runtime::Fence;
use crate::selector::{ShardBy, ShardFilter};
use crate::sharing::Registry;
use crate::{Error, Result};

/// A cluster's one sharded run. While it lasts, watches with `shard_by` keep only its shards.
pub(super) struct Sharding {
    cluster: Cluster,
    member: Arc<Member>,
    kept: Arc<KeptShards>,
    drain: Duration,
}

/// What the watches with `shard_by` are to keep.
struct KeptShards {
    registry: Arc<Registry>,
    wanted: Mutex<ShardFilter>,
    applying: Mutex<()>,
}

struct ShardTerm {
    kept: Arc<KeptShards>,
    count: u32,
    drain: Duration,
    owned_shards: Arc<OwnedShards>,
    runs: Arc<[Arc<ControllerRun>]>,
}

impl KeptShards {
    /// It may take long. Whichever call comes last applies the latest wish.
    fn apply(&self) {
        let _applying = self.applying.lock();
        let wanted = self.wanted.lock().clone();
        self.registry.set_shard_filter(wanted);
    }

    fn set(&self, shard_filter: ShardFilter) {
        *self.wanted.lock() = shard_filter;
        self.apply();
    }
}

impl Sharding {
    pub(super) fn new(cluster: &Cluster, member: Member, drain: Duration) -> Result<Self> {
        let registry = cluster.registry()?.clone();
        let mut held = cluster.owned_shards();
        if held.is_some() {
            return Err(Error::invalid("a cluster can have only one run with shards at a time")
                .advice("pass all controllers to that run"));
        }
        let nothing = OwnedShards::new(member.count(), Fence::default());
        *held = Some((member.name().to_owned(), Arc::new(nothing)));
        drop(held);
        let kept =
            Arc::new(KeptShards { registry, wanted: Mutex::default(), applying: Mutex::default() });
        let sharding = Self { cluster: cluster.clone(), member: Arc::new(member), kept, drain };
        sharding.keep_nothing();
        Ok(sharding)
    }

    /// Term after term, until `stop`.
    pub(super) async fn work(
        &self,
        controllers: &[Controller],
        stop: &CancellationToken,
    ) -> Result<()> {
        controllers.iter().for_each(warn_of_unseen_children);
        while !stop.is_cancelled() {
            let workers = join_all(controllers.iter().map(|it| it.state.await_free_worker()));
            if stop.run_until_cancelled(workers).await.is_some() {
                self.term(controllers, stop).await?;
                self.keep_nothing();
            }
        }
        Ok(())
    }

    async fn term(&self, controllers: &[Controller], stop: &CancellationToken) -> Result<()> {
        let fence = Fence::default();
        let owned_shards = Arc::new(OwnedShards::new(self.member.count(), fence.clone()));
        *self.cluster.owned_shards() = Some((self.member.name().to_owned(), owned_shards.clone()));
        let run = |it: &Controller| {
            ControllerRun::new(it.state.clone(), fence.clone(), Some(owned_shards.clone()))
        };
        let runs: Arc<[_]> = controllers.iter().map(run).collect();
        let kept = self.kept.clone();
        let count = self.member.count();
        let drain = self.drain;
        let term = ShardTerm { kept, count, drain, runs: runs.clone(), owned_shards };

        // It leaves as the drain begins, so as to take no shard that it would not work on.
        let hold = self.member.serve(term, &fence, stop);
        let work = async {
            let (outcome, all_ended) =
                ControllerRun::work_all(&runs, &fence, false, stop, self.drain).await;
            // The shard of a reconcile that will not end is left to expire.
            if all_ended && tokio::time::timeout(RELEASE_WITHIN, fence.closed()).await.is_err() {
                let name = self.member.name();
                tracing::warn!("cannot release all shards of {name:?}, which will expire instead");
            }
            fence.shut();
            outcome
        };
        let (held, worked) = tokio::join!(hold, work);
        held.and(worked)
    }

    fn keep_nothing(&self) {
        self.kept.set(ShardFilter::new(self.member.count(), BTreeSet::new()));
    }
}

/// Split by their own uids, most children lie in another shard than their owner. So they do
/// if the owner follows an owner of its own.
fn warn_of_unseen_children(controller: &Controller) {
    let inputs = &controller.state.setup.lock().inputs;
    for input in inputs.iter().filter(|it| matches!(it.relation, Some(Relation::Owned))) {
        let advice = match (inputs[0].watch.view.shard_by(), input.watch.view.shard_by()) {
            (Some(ShardBy::Owner), Some(_)) => {
                "leave that watch whole, or shard the primary one by \"uid\""
            }
            (_, Some(ShardBy::Uid)) => "shard that watch by \"owner\", not by \"uid\"",
            _ => continue,
        };
        let name = controller.name();
        let what = input.watch.view.description();
        tracing::warn!(
            "controller {name:?} will miss changes of the {what} that it owns; {advice}"
        );
    }
}

impl Drop for Sharding {
    fn drop(&mut self) {
        self.kept.set(ShardFilter::default());
        *self.cluster.owned_shards() = None;
    }
}

impl ShardTerm {
    fn on_the_core(
        &self,
        work: impl Future<Output = ()> + Send + 'static,
    ) -> BoxFuture<'static, ()> {
        self.kept.registry.runtime.spawn(work).map(drop).boxed()
    }
}

impl ShardWorker for ShardTerm {
    fn cache(&self, shards: BTreeSet<u32>) -> BoxFuture<'_, ()> {
        let kept = self.kept.clone();
        *kept.wanted.lock() = ShardFilter::new(self.count, shards);
        self.on_the_core(async move {
            kept.apply();
            kept.registry.await_shard_filter().await;
        })
    }

    fn catch_up(&self) -> BoxFuture<'_, ()> {
        let runs = self.runs.clone();
        self.on_the_core(async move { _ = join_all(runs.iter().map(|it| it.catch_up())).await })
    }

    fn open(&self, shards: Vec<u32>) -> BoxFuture<'_, ()> {
        shards.iter().for_each(|shard| self.owned_shards.open(*shard));
        let busy = self.kept.registry.runtime.activity.track("shards are opening".to_owned());
        let runs = self.runs.clone();
        self.on_the_core(async move {
            join_all(runs.iter().map(|it| it.take_up(&shards))).await;
            drop(busy);
        })
    }

    fn drain(&self, shard: u32) -> BoxFuture<'_, ()> {
        self.owned_shards
            .drain(shard, self.drain, self.kept.registry.client.metrics.clone())
            .boxed()
    }
}
