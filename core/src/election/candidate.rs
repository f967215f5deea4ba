//! Connects an elector to a Lease and a clock.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::FutureExt;
use futures::future::{Fuse, FusedFuture};
use prometheus::Gauge;

use super::campaign::{Campaign, LastError, RELEASE_WITHIN};
use super::elector::{Elector, LeaseRequest, Record, Standing};
use super::shards::{mismatch, shards_named_in};
use crate::runtime::{Fence, Pace, Task};
use crate::{Error, ErrorKind, Result};

/// This replica's part in the elections for one Lease.
pub(crate) struct Candidate {
    pub campaign: Campaign,
    has_claimed: AtomicBool,
    refusal: OnceLock<Error>,
    gauge: Gauge,
}

/// A campaign, and the term that it wins. Dropping it stops both.
pub(crate) struct Term {
    /// Open while this replica leads.
    pub fence: Fence,
    candidate: Arc<Candidate>,
    _campaign: Task,
}

impl Drop for Term {
    fn drop(&mut self) {
        self.fence.shut();
        self.candidate.gauge.set(0.0);
    }
}

impl Candidate {
    pub(crate) fn new(campaign: Campaign) -> Arc<Self> {
        let lease = &campaign.lease;
        let gauge = lease.client.metrics.leader.with_label_values(&[&lease.name]);
        Arc::new(Self { campaign, has_claimed: false.into(), refusal: OnceLock::new(), gauge })
    }

    /// Why it cannot stand at all: the server refuses the Lease, or live replicas use it for shards.
    pub(crate) fn refusal(&self) -> Option<Error> {
        self.refusal.get().cloned()
    }

    pub(crate) fn stand(self: &Arc<Self>) -> Term {
        let fence = Fence::default();
        let runtime = &self.campaign.runtime;
        let undecided = runtime.activity.track(format!("{self} is being contested"));
        let campaign = runtime.spawn(self.clone().campaign(fence.clone(), Some(undecided)));
        Term { fence, candidate: self.clone(), _campaign: campaign }
    }

    async fn campaign(self: Arc<Self>, fence: Fence, mut undecided: Option<Arc<String>>) {
        let Campaign { lease, identity, timing, runtime, .. } = &self.campaign;
        let clock = &runtime.clock.elections;
        let seat = runtime.take_seat(lease.to_string());
        let mut promised = timing.duration;
        let mut elector = Elector::new(identity.clone(), *timing, fastrand::u64(..), clock.now());
        let mut attempt = 0;
        let mut answer = Fuse::terminated();
        let mut last_error = LastError::default();
        let mut answered = false;
        let mut sharded = None;
        let mut last_stamp = None;
        let mut last_holder = String::new();
        loop {
            match elector.standing() {
                Standing::Waiting => {}
                Standing::Leading { until } => {
                    if self.gauge.get() == 0.0 {
                        tracing::info!("{identity} leads {self}");
                    }
                    self.gauge.set(1.0);
                    self.campaign.has_begun.store(true, Ordering::Relaxed);
                    fence.open_until(clock.real(until));
                }
                Standing::Lost => break,
            }
            let request = elector.poll_request();
            undecided.take_if(|_| attempt > 0 && request.is_none() && answer.is_terminated());
            if let Some((id, ask)) = request {
                if !answer.is_terminated() {
                    last_error.note(lease, LastError::silence());
                }
                attempt = id;
                answer = self.answer(ask).boxed().fuse();
            } else if answered {
                // A read that leads straight to a claim does not show that claims work again.
                last_error.forget_after(Duration::ZERO);
            }
            answered = false;
            seat.report(Pace {
                deadline: elector.deadline(),
                is_asking: !answer.is_terminated(),
                leads: elector.standing() != Standing::Waiting,
                retry: timing.retry,
                span: promised + timing.retry * 2,
            });
            tokio::select! {
                // Time comes first, so that a replica that was frozen sends nothing stale.
                biased;
                () = clock.sleep_until(elector.deadline()) => elector.handle_timeout(clock.now()),
                reply = &mut answer, if !answer.is_terminated() => {
                    match &reply {
                        Ok(Some(it)) if shards_named_in(&it.holder).is_some() => {
                            if sharded.replace(it.stamp.clone()).is_some_and(|before| before != it.stamp) {
                                _ = self.refusal.set(mismatch(lease, "without shards", &it.holder));
                                return fence.shut();
                            }
                        }
                        Ok(record) => {
                            let stamp = record.as_ref().map(|it| it.stamp.clone());
                            let is_renewed = last_stamp.replace(stamp.clone()).is_some_and(|before| before != stamp);
                            self.campaign.has_begun.fetch_or(is_renewed, Ordering::Relaxed);
                            answered = true;
                            if let Some(it) = record.as_ref().filter(|it| it.holder != last_holder) {
                                last_holder.clone_from(&it.holder);
                                if !last_holder.is_empty() && last_holder != *identity {
                                    tracing::info!("{last_holder} holds {self}, so this replica stands by");
                                }
                            }
                        }
                        Err(error) if let Some(refusal) = self.campaign.refusal(error) => {
                            _ = self.refusal.set(refusal);
                            return fence.shut();
                        }
                        Err(error) if error.kind() == ErrorKind::Conflict => {}
                        Err(error) => last_error.note(lease, error.clone()),
                    }
                    match &reply {
                        Ok(Some(it)) => promised = it.duration.max(timing.duration),
                        Ok(None) => {}
                        Err(_) => clock.stir(),
                    }
                    elector.handle(attempt, reply, clock.now());
                }
            }
        }
        fence.shut();
        self.gauge.set(0.0);
        tracing::warn!("{identity} has lost {self}{last_error}");
    }

    async fn answer(&self, ask: LeaseRequest) -> Result<Option<Record>> {
        let Campaign { lease, identity, timing, .. } = &self.campaign;
        let LeaseRequest::Claim(over) = ask else { return lease.read().await };
        self.campaign.await_host().await;
        self.has_claimed.store(true, Ordering::Relaxed);
        lease.write(over, identity, timing.duration, &[]).await.map(Some)
    }

    /// Lets the next leader start at once. No term may be running.
    pub(crate) async fn release(self: &Arc<Self>) {
        let this = self.clone();
        _ = self.campaign.runtime.spawn(async move { this.give_up().await }).await;
    }

    async fn give_up(&self) {
        let Campaign { lease, identity, .. } = &self.campaign;
        let release = async {
            while let Some(ours) = lease.read().await?.filter(|it| it.holder == *identity) {
                match lease.write(Some(ours), "", Duration::from_secs(1), &[]).await {
                    // Our last renewal was still on its way.
                    Err(error) if error.kind() == ErrorKind::Conflict => {}
                    outcome => return outcome.map(drop),
                }
            }
            Ok(())
        };
        if self.has_claimed.swap(false, Ordering::Relaxed) {
            let outcome = tokio::time::timeout(RELEASE_WITHIN, release).await;
            if let Err(error) = outcome.unwrap_or_else(|_| Err(Error::no_answer(RELEASE_WITHIN))) {
                tracing::warn!("cannot release {self}, which will expire instead: {error}");
            }
        }
    }
}

impl std::fmt::Display for Candidate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.campaign.lease.fmt(f)
    }
}
