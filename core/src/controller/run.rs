//! A controller at work for one term. It connects the scheduler to watches, handlers and a clock.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::future::{join_all, try_join_all};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::far_owners::FarOwners;
use super::owned_shards::OwnedShards;
use super::owned_watches::OwnedWatches;
use super::rewrites::Rewrites;
use super::scheduler::{Action, LAST_CALL};
use super::{ControllerState, EventReader, Setup, Watched};
use crate::object::Object;
use crate::runtime::{Busy, BusyWith, Fence, until};
use crate::selector::Selector;
use crate::store::{Event, EventKind, MailboxOptions, OnLag};
use crate::{ErrorKind, Result};

/// Merging could hide an object that came and went, so past its budget a reader starts again.
const EXACT: MailboxOptions =
    MailboxOptions { initial: true, resets: false, budget: 64 << 20, on_lag: OnLag::Error };

pub(crate) struct ControllerRun {
    pub(super) state: Arc<ControllerState>,
    pub(super) setup: Setup,
    pub(super) watches: Arc<[Watched]>,
    pub(super) owned: Arc<OwnedWatches>,
    pub(super) far_owners: Arc<FarOwners>,
    pub(super) fence: Fence,
    pub(super) rewrites: Arc<Rewrites>,
    /// `None` if this replica has every object.
    pub(super) owned_shards: Option<Arc<OwnedShards>>,
    pub(super) cancellation: CancellationToken,
    /// Cancelled as soon as the term begins to end, since a daemon has no end to wait for.
    pub(super) stopping: CancellationToken,
    caught_up: Notify,
    is_catching_up: AtomicBool,
}

impl ControllerRun {
    pub(crate) fn new(
        state: Arc<ControllerState>,
        fence: Fence,
        owned_shards: Option<Arc<OwnedShards>>,
    ) -> Arc<Self> {
        let setup = state.setup.lock().clone();
        let watches: Arc<[_]> = setup.inputs.iter().map(|input| input.watch.clone()).collect();
        state.schedule(|it, _, now| {
            it.handle_start(watches.iter().map(|it| it.view.clone()), now);
            if watches[0].resolver.is_some() {
                it.wait_for_namespaces(watches.iter().map(|it| it.view.clone()).collect());
            }
            it.set_timers(
                setup.timers.iter().map(|(period, _)| *period).collect(),
                fastrand::u64(..),
            );
        });
        state.queue.runtime.activity.clone().track(Self {
            owned: Arc::new(OwnedWatches::new(&setup.inputs)),
            far_owners: FarOwners::new(&state.queue.runtime),
            state,
            setup,
            watches,
            fence,
            rewrites: Arc::default(),
            owned_shards,
            cancellation: CancellationToken::new(),
            stopping: CancellationToken::new(),
            caught_up: Notify::new(),
            is_catching_up: false.into(),
        })
    }

    /// As [`Self::work`], for all the controllers of a term, of which there may be none.
    pub(crate) async fn work_all(
        runs: &[Arc<Self>],
        fence: &Fence,
        elected: bool,
        stop: &CancellationToken,
        drain: Duration,
    ) -> (Result<()>, bool) {
        let ends = join_all(runs.iter().map(|it| it.work(elected, stop, drain))).await;
        stop.run_until_cancelled(fence.closed()).await;
        let all_ended = ends.iter().all(|(_, ended)| *ended);
        (ends.into_iter().try_for_each(|(outcome, _)| outcome), all_ended)
    }

    /// Works until `stop`, which is followed by up to `drain` for running reconciles, or until the
    /// fence shuts, which cancels them at once. Also says whether all of them have ended.
    async fn work(
        self: &Arc<Self>,
        elected: bool,
        stop: &CancellationToken,
        drain: Duration,
    ) -> (Result<()>, bool) {
        let stopping = self.stopping.clone().drop_guard();
        let mut dispatch = pin!(self.dispatch());
        let outcome = tokio::select! {
            biased;
            () = self.fence.closed() => Ok(()),
            () = stop.cancelled() => Ok(()),
            Err(error) = self.follow_all(elected) => Err(error),
            running = &mut dispatch => return (Ok(()), running == 0),
        };
        if outcome.is_err() {
            stop.cancel();
        }
        drop(stopping);
        self.state.schedule(|it, _, now| it.handle_stop(drain, now));
        let cut_short = async {
            self.fence.closed().await;
            self.state.schedule(|it, _, now| it.handle_stop(Duration::ZERO, now));
            std::future::pending().await
        };
        let reconciles = async {
            tokio::select! {
                biased;
                running = cut_short => running,
                running = &mut dispatch => running,
            }
        };
        let (reconciles, daemons) = tokio::join!(reconciles, self.drain_daemons(drain));
        self.state.last_failures.clear();
        let name = &self.state.name;
        for (running, what) in [(reconciles, "reconciles"), (daemons, "daemons")] {
            if running > 0 {
                tracing::warn!("controller {name:?} stops with {running} {what} still running");
            }
        }
        (outcome, reconciles + daemons == 0)
    }

    /// Waits for the daemons, which have been cancelled, and returns how many still run.
    async fn drain_daemons(&self, drain: Duration) -> usize {
        let patience = async {
            _ = tokio::time::timeout(drain, self.fence.closed()).await;
            tokio::time::sleep(LAST_CALL).await;
        };
        tokio::select! {
            () = self.state.daemons.all_ended() => 0,
            () = patience => self.state.daemons.count(),
        }
    }

    /// Does what the scheduler says until the term is over, and returns how many handlers still run.
    async fn dispatch(self: &Arc<Self>) -> usize {
        let ControllerState { name, queue, .. } = &*self.state;
        let mut lookups = FuturesUnordered::new();
        loop {
            let changed = queue.changed.notified();
            let next =
                self.state.consult(|it, queue, now| it.poll(queue, now).ok_or(it.deadline(queue)));
            match next {
                Ok(Action::Reconcile(job)) => self.start_turn(job),
                Ok(Action::RunTimer(tick)) => self.start_timer(tick),
                Ok(Action::LookUp(lookup)) => lookups.push(self.look_up(lookup)),
                Ok(Action::CaughtUp) => self.caught_up.notify_waiters(),
                Ok(Action::Cancel) => self.cancellation.cancel(),
                Ok(Action::Warn(warning)) => tracing::warn!("controller {name:?} {warning}"),
                Ok(Action::End { running }) => return running,
                Err(deadline) => {
                    let wait = async {
                        tokio::select! {
                            biased;
                            Some(()) = lookups.next() => {}
                            () = changed => {}
                            () = queue.runtime.sleep_until_some(deadline) => {}
                        }
                    };
                    queue.attention.during(wait).await;
                }
            }
            tokio::task::consume_budget().await;
        }
    }

    async fn follow_all(&self, elected: bool) -> Result<Infallible> {
        let runtime = &self.state.queue.runtime;
        let starting = runtime.activity.track(format!("{:?} is starting", self.state.name));
        let open = |watches: &[Watched]| -> Vec<_> {
            watches.iter().map(|watch| EventReader::open(&watch.view, EXACT, runtime)).collect()
        };
        let readers = open(&self.watches);
        let claimed = open(&self.setup.claims.watches);
        let start = async {
            if elected {
                self.catch_up().await;
            }
            // So that the snapshots of all watches cause one reconcile per key.
            join_all(readers.iter().map(|reader| reader.idle())).await;
            self.state.schedule(|it, _, now| it.handle_open(now));
            tokio::join!(self.find_departed(starting.clone()), self.find_unclaimed(starting));
            std::future::pending::<Result<Infallible>>().await
        };
        let (never, ..) = tokio::try_join!(
            start,
            try_join_all(
                readers.iter().enumerate().map(|(watch, reader)| self.follow(watch, reader))
            ),
            try_join_all(claimed.iter().map(|reader| self.follow_claims(reader))),
            join_all((0..self.watches.len()).map(|watch| self.follow_status(watch))).map(Ok),
            self.resync(),
            self.collect_far_children().map(Ok),
        )?;
        Ok(never)
    }

    /// The last leader's writes must show before ours begin.
    pub(crate) async fn catch_up(&self) {
        let parts = self
            .watches
            .iter()
            .enumerate()
            .flat_map(|(at, watch)| watch.parts().into_iter().map(move |part| (at, part)));
        let parts: Vec<_> = parts.collect();
        let ticket = self.state.schedule(|it, _, now| it.catch_up(&parts, now));
        self.is_catching_up.store(true, Ordering::SeqCst);
        let has_caught_up = || self.state.consult(|it, _, _| it.has_caught_up(&ticket));
        until(&self.caught_up, || has_caught_up().then_some(())).await;
        self.is_catching_up.store(false, Ordering::SeqCst);
    }

    pub(crate) fn is_catching_up(&self) -> bool {
        self.is_catching_up.load(Ordering::SeqCst)
    }

    /// Queues the objects of shards that were just taken, as a new leader does its snapshot.
    pub(crate) async fn take_up(&self, shards: &[u32]) {
        let (Some(owned_shards), view) = (&self.owned_shards, &self.watches[0].view) else {
            return;
        };
        let objects = view.list(None, &Selector::default()).unwrap_or_default();
        let taken = objects
            .into_iter()
            .filter(|it| shards.binary_search(&owned_shards.shard(it, view.shard_by())).is_ok());
        // Only the index of a related watch can fail.
        _ = self.queue_for(0, taken.map(Event::existing).collect()).await;
        self.queue_all_strays();
        self.far_owners.look_at_all();
    }

    async fn follow(&self, watch: usize, reader: &EventReader) -> Result<Infallible> {
        loop {
            match reader.next().await {
                Ok(events) => self.queue_for(watch, events).await?,
                Err(error) if error.kind() == ErrorKind::Lagged => {
                    tracing::warn!(
                        "controller {:?} fell behind its events, so it takes up every key",
                        self.state.name
                    );
                    reader.mailbox.start_over();
                    self.state.schedule(|it, _, now| it.handle_status(watch, now));
                    self.state.daemons.cancel_unless(|key| self.is_selected(key));
                    self.state.add_everything()?;
                }
                Err(error) => {
                    return Err(self.watches[watch].view.permanent_error().unwrap_or(error));
                }
            }
        }
    }

    async fn queue_for(&self, watch: usize, events: Vec<Event>) -> Result<()> {
        let input = &self.setup.inputs[watch];
        let finalizes = !self.setup.finalizers.is_empty();
        let deletions = events.iter().filter(|it| it.kind() == EventKind::Deleted);
        deletions.filter_map(Event::object).for_each(|it| self.rewrites.forget(it.uid()));
        if watch == 0 {
            self.note_departures(&events);
            self.retain_namespaces_of(&events);
            let is_over = |it: &&Event| {
                it.kind() == EventKind::Deleted || it.object().is_some_and(Object::is_terminating)
            };
            for gone in events.iter().filter(is_over).filter_map(Event::object) {
                self.state.daemons.cancel(gone.key(), Some(gone.uid()));
            }
        }
        let mut keys = input.keys(&events, &self.watches[0], finalizes).await?;
        let mut gone = Vec::new();
        for (event, keys) in events.iter().zip(&mut keys) {
            if watch > 0 || event.kind() == EventKind::Deleted {
                let absent =
                    keys.extract_if(.., |key| !self.is_selected(key) && self.stray(key).is_none());
                gone.extend(absent.filter(|_| watch == 0));
            }
        }
        gone.iter().for_each(|key| self.forget(key));
        self.state.schedule(|scheduler, queue, now| {
            for (event, keys) in events.into_iter().zip(&keys) {
                scheduler.handle_event(queue, (watch, event), keys, now);
            }
            gone.iter().for_each(|key| scheduler.handle_deletion(queue, key, now));
        });
        Ok(())
    }

    async fn follow_status(&self, watch: usize) {
        let check = || self.state.schedule(|it, _, now| it.handle_status(watch, now));
        until(&self.watches[watch].view.status_changed, || {
            check();
            None
        })
        .await
    }

    async fn resync(&self) -> Result<()> {
        let runtime = &self.state.queue.runtime;
        while let Some(period) = self.state.resync {
            runtime.sleep_until(runtime.now() + period).await;
            self.state.add_everything()?;
        }
        Ok(())
    }
}

impl Busy for ControllerRun {
    fn pending(&self) -> Vec<String> {
        let key = self.state.consult(|it, queue, _| {
            it.imminent(queue).or(it.imminent_in_namespace()).map(String::from)
        });
        key.iter()
            .map(|key| format!("{:?} waits to see its writes for {key}", self.state.name))
            .collect()
    }

    fn sort(&self) -> BusyWith {
        BusyWith::Caches
    }
}
