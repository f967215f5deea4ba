//! Runs controllers on this replica's shards.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use tokio_util::sync::CancellationToken;

use super::{Cluster, Controller};
use crate::controller::{Relation, Shift, Territory};
use crate::election::{Member, RELEASE_WITHIN, Tenant};
use crate::runtime::Fence;
use crate::selector::{Portion, ShardBy};
use crate::{Error, Result};

/// A cluster's one sharded run. While it lasts, watches with `shard_by` keep only its shards.
pub(super) struct Sharding {
    cluster: Cluster,
    member: Member,
    drain: Duration,
}

struct Term<'a> {
    sharding: &'a Sharding,
    territory: Arc<Territory>,
    shifts: Vec<Arc<Shift>>,
}

impl Sharding {
    pub(super) fn new(cluster: &Cluster, member: Member, drain: Duration) -> Result<Self> {
        let mut held = cluster.territory();
        if held.is_some() {
            return Err(Error::invalid("a cluster can have only one run with shards at a time")
                .advice("pass all controllers to that run"));
        }
        let nothing = Territory::new(member.count(), Fence::default());
        *held = Some((member.name().to_owned(), Arc::new(nothing)));
        drop(held);
        let sharding = Self { cluster: cluster.clone(), member, drain };
        sharding.keep(BTreeSet::new());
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
            self.term(controllers, stop).await?;
            self.keep(BTreeSet::new());
        }
        Ok(())
    }

    async fn term(&self, controllers: &[Controller], stop: &CancellationToken) -> Result<()> {
        let fence = Fence::default();
        let territory = Arc::new(Territory::new(self.member.count(), fence.clone()));
        *self.cluster.territory() = Some((self.member.name().to_owned(), territory.clone()));
        let shift =
            |it: &Controller| Shift::new(it.engine.clone(), fence.clone(), Some(territory.clone()));
        let term =
            Term { sharding: self, shifts: controllers.iter().map(shift).collect(), territory };

        // It leaves as the drain begins, so as to take no shard that it would not work on.
        let hold = self.member.serve(&term, &fence, stop, self.cluster.runtime());
        let work = async {
            let (outcome, all_ended) =
                Shift::work_all(&term.shifts, &fence, false, stop, self.drain).await;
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

    fn keep(&self, shards: BTreeSet<u32>) {
        if let Ok(registry) = self.cluster.registry() {
            registry.set_portion(Portion::new(self.member.count(), shards));
        }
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
        self.cluster.registry().into_iter().for_each(|it| it.set_portion(Portion::default()));
        *self.cluster.territory() = None;
    }
}

impl Tenant for Term<'_> {
    fn cache(&self, shards: BTreeSet<u32>) -> BoxFuture<'_, ()> {
        self.sharding.keep(shards);
        let registry = self.sharding.cluster.registry().into_iter();
        join_all(registry.map(|it| it.await_portion())).map(drop).boxed()
    }

    fn catch_up(&self) -> BoxFuture<'_, ()> {
        join_all(self.shifts.iter().map(|it| it.catch_up())).map(drop).boxed()
    }

    fn open(&self, shards: Vec<u32>) -> BoxFuture<'_, ()> {
        shards.iter().for_each(|shard| self.territory.open(*shard));
        let busy = self.sharding.cluster.runtime().activity.track("shards are opening".to_owned());
        async move {
            join_all(self.shifts.iter().map(|it| it.take_up(&shards))).await;
            drop(busy);
        }
        .boxed()
    }

    fn drain(&self, shard: u32) -> BoxFuture<'_, ()> {
        self.territory.drain(shard, self.sharding.drain).boxed()
    }
}
