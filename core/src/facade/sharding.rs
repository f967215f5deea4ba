//! Runs controllers on this replica's shards.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{Cluster, Controller};
use crate::controller::{Relation, Shift, Territory};
use crate::election::{Member, RELEASE_WITHIN, Tenant};
use crate::runtime::Fence;
use crate::selector::{Portion, ShardBy};
use crate::sharing::Registry;
use crate::{Error, Result};

/// A cluster's one sharded run. While it lasts, watches with `shard_by` keep only its shards.
pub(super) struct Sharding {
    cluster: Cluster,
    member: Arc<Member>,
    kept: Arc<Kept>,
    drain: Duration,
}

/// What the watches with `shard_by` are to keep.
struct Kept {
    registry: Arc<Registry>,
    wanted: Mutex<Portion>,
    applying: Mutex<()>,
}

struct Term {
    kept: Arc<Kept>,
    count: u32,
    drain: Duration,
    territory: Arc<Territory>,
    shifts: Arc<[Arc<Shift>]>,
}

impl Kept {
    /// It may take long. Whichever call comes last applies the latest wish.
    fn apply(&self) {
        let _applying = self.applying.lock();
        let wanted = self.wanted.lock().clone();
        self.registry.set_portion(wanted);
    }

    fn set(&self, portion: Portion) {
        *self.wanted.lock() = portion;
        self.apply();
    }
}

impl Sharding {
    pub(super) fn new(cluster: &Cluster, member: Member, drain: Duration) -> Result<Self> {
        let (registry, mut held) = (cluster.registry()?.clone(), cluster.territory());
        if held.is_some() {
            return Err(Error::invalid("a cluster can have only one run with shards at a time")
                .advice("pass all controllers to that run"));
        }
        let nothing = Territory::new(member.count(), Fence::default());
        *held = Some((member.name().to_owned(), Arc::new(nothing)));
        drop(held);
        let kept =
            Arc::new(Kept { registry, wanted: Mutex::default(), applying: Mutex::default() });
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
            let workers = join_all(controllers.iter().map(|it| it.engine.await_free_worker()));
            if stop.run_until_cancelled(workers).await.is_some() {
                self.term(controllers, stop).await?;
                self.keep_nothing();
            }
        }
        Ok(())
    }

    async fn term(&self, controllers: &[Controller], stop: &CancellationToken) -> Result<()> {
        let fence = Fence::default();
        let territory = Arc::new(Territory::new(self.member.count(), fence.clone()));
        *self.cluster.territory() = Some((self.member.name().to_owned(), territory.clone()));
        let shift =
            |it: &Controller| Shift::new(it.engine.clone(), fence.clone(), Some(territory.clone()));
        let shifts: Arc<[_]> = controllers.iter().map(shift).collect();
        let (kept, count, drain) = (self.kept.clone(), self.member.count(), self.drain);
        let term = Term { kept, count, drain, shifts: shifts.clone(), territory };

        // It leaves as the drain begins, so as to take no shard that it would not work on.
        let hold = self.member.serve(term, &fence, stop);
        let work = async {
            let (outcome, all_ended) =
                Shift::work_all(&shifts, &fence, false, stop, self.drain).await;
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
        self.kept.set(Portion::new(self.member.count(), BTreeSet::new()));
    }
}

/// Split by their own uids, most children lie in another shard than their owner. So they do
/// if the owner follows an owner of its own.
fn warn_of_unseen_children(controller: &Controller) {
    let inputs = &controller.engine.setup.lock().inputs;
    for input in inputs.iter().filter(|it| matches!(it.relation, Some(Relation::Owned))) {
        let advice = match (inputs[0].watch.view.shard_by(), input.watch.view.shard_by()) {
            (Some(ShardBy::Owner), Some(_)) => {
                "leave that watch whole, or shard the primary one by \"uid\""
            }
            (_, Some(ShardBy::Uid)) => "shard that watch by \"owner\", not by \"uid\"",
            _ => continue,
        };
        let (name, what) = (controller.name(), input.watch.view.description());
        tracing::warn!(
            "controller {name:?} will miss changes of the {what} that it owns; {advice}"
        );
    }
}

impl Drop for Sharding {
    fn drop(&mut self) {
        self.kept.set(Portion::default());
        *self.cluster.territory() = None;
    }
}

impl Term {
    fn on_the_core(
        &self,
        work: impl Future<Output = ()> + Send + 'static,
    ) -> BoxFuture<'static, ()> {
        self.kept.registry.runtime.spawn(work).map(drop).boxed()
    }
}

impl Tenant for Term {
    fn cache(&self, shards: BTreeSet<u32>) -> BoxFuture<'_, ()> {
        let kept = self.kept.clone();
        *kept.wanted.lock() = Portion::new(self.count, shards);
        self.on_the_core(async move {
            kept.apply();
            kept.registry.await_portion().await;
        })
    }

    fn catch_up(&self) -> BoxFuture<'_, ()> {
        let shifts = self.shifts.clone();
        self.on_the_core(async move { _ = join_all(shifts.iter().map(|it| it.catch_up())).await })
    }

    fn open(&self, shards: Vec<u32>) -> BoxFuture<'_, ()> {
        shards.iter().for_each(|shard| self.territory.open(*shard));
        let busy = self.kept.registry.runtime.activity.track("shards are opening".to_owned());
        let shifts = self.shifts.clone();
        self.on_the_core(async move {
            join_all(shifts.iter().map(|it| it.take_up(&shards))).await;
            drop(busy);
        })
    }

    fn drain(&self, shard: u32) -> BoxFuture<'_, ()> {
        self.territory
            .drain(shard, self.drain, self.kept.registry.client.instruments.clone())
            .boxed()
    }
}
