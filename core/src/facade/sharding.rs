//! Runs controllers on this replica's shards.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use tokio_util::sync::CancellationToken;

use super::{Cluster, Controller};
use crate::controller::{Shift, Territory};
use crate::election::{Member, RELEASE_WITHIN, Tenant};
use crate::runtime::Fence;
use crate::selector::Portion;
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
        while !stop.is_cancelled() {
            self.term(controllers, stop).await?;
            self.keep(BTreeSet::new());
        }
        Ok(())
    }

    async fn term(&self, controllers: &[Controller], stop: &CancellationToken) -> Result<()> {
        let (fence, leave) = (Fence::default(), CancellationToken::new());
        let territory = Arc::new(Territory::new(self.member.count(), fence.clone()));
        *self.cluster.territory() = Some((self.member.name().to_owned(), territory.clone()));
        let shift =
            |it: &Controller| Shift::new(it.engine.clone(), fence.clone(), Some(territory.clone()));
        let term =
            Term { sharding: self, shifts: controllers.iter().map(shift).collect(), territory };

        let given_up = CancellationToken::new();
        let hold = self.member.serve(&term, &fence, &leave, self.cluster.runtime());
        let work = async {
            let (outcome, all_ended) =
                Shift::work_all(&term.shifts, &fence, false, stop, self.drain).await;
            // Beside a reconcile that will not end, the Leases are left to expire.
            if all_ended && stop.is_cancelled() {
                leave.cancel();
                _ = tokio::time::timeout(RELEASE_WITHIN, fence.closed()).await;
            }
            given_up.cancel();
            outcome
        };
        let (held, worked) = tokio::join!(given_up.run_until_cancelled(hold), work);
        fence.shut();
        held.unwrap_or(Ok(())).and(worked)
    }

    fn keep(&self, shards: BTreeSet<u32>) {
        if let Ok(registry) = self.cluster.registry() {
            registry.set_portion(Portion::new(self.member.count(), shards));
        }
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

    fn open(&self, shards: &[u32]) {
        shards.iter().for_each(|shard| self.territory.open(*shard));
        self.shifts.iter().for_each(|it| it.take_up(shards));
    }

    fn drain(&self, shard: u32) -> BoxFuture<'_, ()> {
        self.territory.drain(shard, self.sharding.drain).boxed()
    }
}
