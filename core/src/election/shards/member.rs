//! Connects a sharder to its Leases, a clock, and whatever works on the shards.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio_util::sync::CancellationToken;

use super::group_lease::shards_named_in;
use super::leases::{Leases, listed};
use super::messages::{ShardAction, ShardReply, ShardRequest};
use super::sharder::Sharder;
use crate::election::campaign::{Campaign, LastError};
use crate::election::elector::Standing;
use crate::runtime::{Fence, Pace};
use crate::{Error, ErrorKind, Result};

/// What works on a member's shards. See [`ShardAction`].
///
/// It is called on the thread that renews the Lease, and does its work elsewhere.
pub(crate) trait ShardWorker: Send + Sync + 'static {
    fn cache(&self, shards: BTreeSet<u32>) -> BoxFuture<'_, ()>;
    fn catch_up(&self) -> BoxFuture<'_, ()>;
    fn open(&self, shards: Vec<u32>) -> BoxFuture<'_, ()>;
    fn drain(&self, shard: u32) -> BoxFuture<'_, ()>;
}

/// This replica's part in one group of shards.
pub(crate) struct Member {
    leases: Leases,
    campaign: Campaign,
    /// How many terms in a row it has given up.
    failures: AtomicU32,
}

enum Done {
    Sent(u64, Result<ShardReply>),
    Cached(u64),
    CaughtUp(u64),
    Opened,
    Drained(u32),
}

impl Member {
    pub(crate) fn new(campaign: Campaign, count: u32) -> Result<Self> {
        let Campaign { lease, identity, timing, .. } = &campaign;
        let leases = Leases::new(lease.clone(), count, identity.clone(), timing.duration)?;
        Ok(Self { leases, campaign, failures: 0.into() })
    }

    pub(crate) fn name(&self) -> &str {
        &self.leases.group_lease.name
    }

    pub(crate) fn count(&self) -> u32 {
        self.leases.count
    }

    /// One term, for which `fence` is open. It ends when that shuts, or once it has left.
    ///
    /// It fails if live replicas use the Lease in another way.
    pub(crate) async fn serve(
        self: &Arc<Self>,
        worker: impl ShardWorker,
        fence: &Fence,
        leave: &CancellationToken,
    ) -> Result<()> {
        let this = self.clone();
        let fence = fence.clone();
        let leave = leave.clone();
        self.campaign.runtime.run(async move { this.term(&worker, &fence, &leave).await }).await
    }

    async fn term(
        &self,
        worker: &impl ShardWorker,
        fence: &Fence,
        leave: &CancellationToken,
    ) -> Result<()> {
        let Campaign { lease, identity, timing, runtime, .. } = &self.campaign;
        let clock = &runtime.clock.elections;
        let seat = runtime.take_seat(lease.to_string());
        let metrics = &lease.client.metrics;
        metrics.shard_count.with_label_values(&[&lease.name]).set(self.count().into());
        let replicas = metrics.shard_replicas.with_label_values(&[&lease.name]);
        let id = &format!("{:016x}", RandomState::new().hash_one(identity));
        let failures = self.failures.load(Ordering::Relaxed);
        let mut sharder =
            Sharder::new(id.clone(), self.count(), *timing, clock.now()).after_failures(failures);
        let mut work = FuturesUnordered::<BoxFuture<'_, Done>>::new();
        let mut last_error = LastError::default();
        let mut moving = None;
        let mut left = false;
        // Until it has acted on a listing of the members, being short of nothing means nothing.
        let mut knows_its_share = false;
        loop {
            match sharder.standing() {
                Standing::Waiting => {}
                Standing::Leading { until } => {
                    self.campaign.has_begun.store(true, Ordering::Relaxed);
                    fence.open_until(clock.real(until));
                }
                Standing::Lost => break,
            }
            while let Some(step) = sharder.poll_step() {
                work.push(match step {
                    ShardAction::Send(it, ask) => {
                        self.send(ask, id).map(move |reply| Done::Sent(it, reply)).boxed()
                    }
                    ShardAction::Cache(it, shards) => {
                        worker.cache(shards).map(move |()| Done::Cached(it)).boxed()
                    }
                    ShardAction::CatchUp(it) => {
                        worker.catch_up().map(move |()| Done::CaughtUp(it)).boxed()
                    }
                    ShardAction::Drain(shard) => {
                        worker.drain(shard).map(move |()| Done::Drained(shard)).boxed()
                    }
                    ShardAction::Open(shards) if shards.is_empty() => continue,
                    ShardAction::Open(shards) => {
                        tracing::info!(
                            "{identity} takes the shards {} of {lease}",
                            listed(&shards)
                        );
                        knows_its_share = true;
                        worker.open(shards).map(|()| Done::Opened).boxed()
                    }
                });
            }
            replicas.set(sharder.live_members() as f64);
            let track = || runtime.unsettled(format!("the shards of {lease} are moving"));
            let is_settled = knows_its_share && sharder.is_settled(clock.now());
            moving = (!is_settled).then(|| moving.unwrap_or_else(track));
            moving.iter().for_each(|_| clock.stir());
            seat.report(Pace {
                deadline: sharder.deadline(),
                is_asking: !work.is_empty(),
                leads: sharder.standing() != Standing::Waiting,
                retry: timing.retry,
                span: sharder.longest_duration() + timing.retry * 2,
            });
            tokio::select! {
                // Time comes first, so that a replica that was frozen sends nothing stale.
                biased;
                () = fence.closed() => break,
                () = clock.sleep_until(sharder.deadline()) => sharder.handle_timeout(clock.now()),
                () = leave.cancelled(), if !left => {
                    left = true;
                    sharder.handle_leave(clock.now());
                }
                Some(done) = work.next() => match done {
                    Done::Sent(request, reply) => {
                        match &reply {
                            Err(error) if let Some(refusal) = self.campaign.refusal(error) => {
                                fence.shut();
                                leave.cancel();
                                return Err(refusal);
                            }
                            Err(error) if error.kind() != ErrorKind::Conflict => last_error.note(lease, error.clone()),
                            _ => last_error.forget_after(timing.duration),
                        }
                        let is_listing = matches!(reply, Ok(ShardReply::Members(_)));
                        let now = clock.now();
                        sharder.handle(request, reply, now);
                        knows_its_share |= is_listing && sharder.is_settled(now);
                    }
                    Done::Cached(request) => sharder.handle_cached(request, clock.now()),
                    Done::CaughtUp(request) => sharder.handle_caught_up(request, clock.now()),
                    Done::Opened => {}
                    Done::Drained(shard) => sharder.handle_drained(shard, clock.now()),
                },
            }
        }
        fence.shut();
        replicas.set(0.0);
        if let Some(rival) = sharder.rival() {
            return Err(mismatch(lease, &format!("with shards={}", self.count()), rival));
        }
        let has_given_up = sharder.has_given_up() && !leave.is_cancelled();
        self.failures.store(if has_given_up { failures + 1 } else { 0 }, Ordering::Relaxed);
        if has_given_up {
            tracing::warn!(
                "{identity} leaves its shards of {lease} to the others for {:?}, as its watches or its renewals are too slow{last_error}",
                sharder.pause()
            );
        } else if !leave.is_cancelled() {
            tracing::warn!("{identity} has lost its shards of {lease}{last_error}");
        }
        drop((work, moving, seat));
        leave.run_until_cancelled(tokio::time::sleep(sharder.pause())).await;
        Ok(())
    }

    async fn send(&self, ask: ShardRequest, id: &str) -> Result<ShardReply> {
        let answer = async {
            if matches!(ask, ShardRequest::Renew(..)) {
                self.campaign.await_host().await;
            }
            self.leases.answer(ask, id).await
        };
        let limit = self.campaign.timing.request_timeout();
        tokio::time::timeout(limit, answer).await.unwrap_or_else(|_| Err(LastError::silence()))
    }
}

/// Why this replica cannot run in its way beside the live `holder` of the Lease.
pub(in crate::election) fn mismatch(
    lease: &impl std::fmt::Display,
    ours: &str,
    holder: &str,
) -> Error {
    let theirs = match shards_named_in(holder) {
        Some(count) => format!("live replicas use it with shards={count}"),
        None => format!("{holder} leads it by plain election"),
    };
    Error::invalid(format!("cannot use {lease} {ours}: {theirs}"))
        .advice("stop all of them before changing `shards`")
}
