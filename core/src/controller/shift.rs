//! A controller at work, from the start of a term until its last reconcile has ended.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::{join_all, try_join_all};
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::claims::{self, CleanUp, label_of};
use super::context::Scope;
use super::territory::{Permit, Territory};
use super::{Context, Engine, Handler, Input, Next, Setup, Tap, Watched, consistency, finalizers};
use crate::informer::Backoff;
use crate::object::Object;
use crate::queue::{Outcome, Priority, Turn};
use crate::runtime::Fence;
use crate::selector::Selector;
use crate::store::{Event, MailboxOptions, OnLag};
use crate::{ErrorKind, Result};

/// How long a key waits for the caches before it goes to the back of the queue.
const CACHE_PATIENCE: Duration = Duration::from_secs(10);
/// How long a shutdown waits for handlers that it has cancelled.
const LAST_CALL: Duration = Duration::from_secs(2);
/// Merging could hide an object that came and went, so past its budget a tap starts again.
const EXACT: MailboxOptions =
    MailboxOptions { initial: true, resets: false, budget: 64 << 20, on_lag: OnLag::Error };

pub(crate) struct Shift {
    pub(super) engine: Arc<Engine>,
    pub(super) setup: Setup,
    pub(super) watches: Arc<[Watched]>,
    fence: Fence,
    /// `None` if this replica has every object.
    territory: Option<Arc<Territory>>,
    cancellation: CancellationToken,
}

impl Shift {
    pub(crate) fn new(
        engine: Arc<Engine>,
        fence: Fence,
        territory: Option<Arc<Territory>>,
    ) -> Arc<Self> {
        let setup = engine.setup.lock().clone();
        let watches = setup.inputs.iter().map(|input| input.watch.clone()).collect();
        Arc::new(Self {
            engine,
            setup,
            watches,
            fence,
            territory,
            cancellation: CancellationToken::new(),
        })
    }

    /// As [`Self::work`], for all the controllers of a term, of which there may be none.
    pub(crate) async fn work_all(
        shifts: &[Arc<Self>],
        fence: &Fence,
        elected: bool,
        stop: &CancellationToken,
        drain: Duration,
    ) -> (Result<()>, bool) {
        let ends = join_all(shifts.iter().map(|it| it.clone().work(elected, stop, drain))).await;
        stop.run_until_cancelled(fence.closed()).await;
        let all_ended = ends.iter().all(|(_, ended)| *ended);
        (ends.into_iter().try_for_each(|(outcome, _)| outcome), all_ended)
    }

    /// Queues the objects of shards that were just taken, as a new leader does its snapshot.
    pub(crate) async fn take_up(&self, shards: &[u32]) {
        let (Some(territory), view) = (&self.territory, &self.watches[0].view) else { return };
        let objects = view.list(None, &Selector::default()).unwrap_or_default();
        let taken = objects
            .into_iter()
            .filter(|it| shards.binary_search(&territory.shard(it, view.shard_by())).is_ok());
        // Only the index of a related watch can fail.
        _ = self.queue_for(&self.setup.inputs[0], taken.map(Event::existing).collect()).await;
        self.queue_all_strays();
    }

    async fn queue_for(&self, input: &Input, events: Vec<Event>) -> Result<()> {
        if input.relation.is_none() {
            self.note_departures(&events);
        }
        let keys = input.keys(events, &self.watches[0], !self.setup.finalizers.is_empty()).await?;
        self.engine.queue.add_all(keys.into_iter().map(|(key, priority)| (key, priority, None)));
        Ok(())
    }

    /// Works until `stop`, which is followed by up to `drain` for running reconciles, or until the
    /// fence shuts, which cancels them at once. Also says whether all of them have ended.
    async fn work(
        self: Arc<Self>,
        elected: bool,
        stop: &CancellationToken,
        drain: Duration,
    ) -> (Result<()>, bool) {
        let mut running = JoinSet::new();
        let outcome = tokio::select! {
            biased;
            () = self.fence.closed() => Ok(()),
            () = stop.cancelled() => Ok(()),
            Err(error) = self.follow_and_dispatch(elected, &mut running) => Err(error),
        };
        if outcome.is_err() {
            stop.cancel();
        }
        tokio::select! {
            () = self.fence.closed() => {}
            _ = tokio::time::timeout(drain, all_ended(&mut running)) => {}
        }
        self.cancellation.cancel();
        // The next term cannot begin beside a handler of this one, but a shutdown need not wait.
        tokio::select! {
            () = all_ended(&mut running) => {}
            () = async { stop.cancelled().await; tokio::time::sleep(LAST_CALL).await } => {
                tracing::warn!("controller {:?} stops with {} reconciles still running", self.engine.name, running.len());
            }
        }
        (outcome, running.is_empty())
    }

    async fn follow_and_dispatch(
        self: &Arc<Self>,
        elected: bool,
        running: &mut JoinSet<()>,
    ) -> Result<Infallible> {
        let runtime = &self.engine.queue.runtime;
        let starting = runtime.activity.track(format!("{:?} is starting", self.engine.name));
        if elected {
            self.catch_up().await;
        }
        let taps: Vec<_> =
            self.watches.iter().map(|watch| Tap::open(&watch.view, EXACT, runtime)).collect();
        let dispatch = async {
            // So that the snapshots of all watches cause one reconcile per key.
            join_all(taps.iter().map(|tap| tap.idle())).await;
            drop(starting);
            self.dispatch(running).await
        };
        let follow = try_join_all(
            self.setup.inputs.iter().zip(&taps).map(|(input, tap)| self.follow(input, tap)),
        );
        let claimed: Vec<_> = self
            .setup
            .claims
            .watches
            .iter()
            .map(|it| Tap::open(&it.view, EXACT, runtime))
            .collect();
        let follow_claims = try_join_all(claimed.iter().map(|tap| self.follow_claims(tap)));
        let find_unclaimed = self.find_unclaimed().map(Ok);
        let (_, never, ..) =
            tokio::try_join!(find_unclaimed, dispatch, follow, follow_claims, self.resync())?;
        Ok(never)
    }

    /// The last leader's writes must show before ours begin.
    pub(crate) async fn catch_up(&self) {
        join_all(self.watches.iter().map(|watch| self.catch_up_with(watch))).await;
    }

    async fn catch_up_with(&self, watch: &Watched) {
        let mut backoff = Backoff::new(fastrand::u64(..));
        let (name, what) = (&self.engine.name, watch.view.description());
        for patience in (1..).map(|tries| CACHE_PATIENCE * tries) {
            match tokio::time::timeout(patience, consistency::catch_up(watch, None)).await {
                Ok(Err(error)) if error.kind() != ErrorKind::Closed => {
                    tracing::warn!("controller {name:?} cannot start yet: {error}");
                    tokio::time::sleep(backoff.after_failure()).await;
                }
                Ok(_) => return,
                Err(_) => {
                    tracing::warn!("controller {name:?} waits for the watch of {what} to catch up")
                }
            }
        }
    }

    async fn follow(&self, input: &Input, tap: &Tap) -> Result<Infallible> {
        loop {
            match tap.next().await {
                Ok(events) => self.queue_for(input, events).await?,
                Err(error) if error.kind() == ErrorKind::Lagged => {
                    tracing::warn!(
                        "controller {:?} fell behind its events, so it takes up every key",
                        self.engine.name
                    );
                    tap.mailbox.start_over();
                    self.add_everything()?;
                }
                Err(error) => return Err(input.watch.view.mistake().unwrap_or(error)),
            }
        }
    }

    async fn resync(&self) -> Result<()> {
        let runtime = &self.engine.queue.runtime;
        while let Some(period) = self.engine.resync {
            runtime.sleep_until(runtime.now() + period).await;
            self.add_everything()?;
        }
        Ok(())
    }

    fn add_everything(&self) -> Result<()> {
        let objects = self.watches[0].view.list(None, &Selector::default())?;
        self.engine.queue.add_all(objects.iter().map(|it| (it.key(), Priority::Routine, None)));
        Ok(())
    }

    async fn dispatch(self: &Arc<Self>, running: &mut JoinSet<()>) -> Result<Infallible> {
        let workers = Arc::new(Semaphore::new(self.engine.workers));
        // A key that waits for the caches holds no worker.
        let mut waiting = JoinSet::new();
        loop {
            let worker = workers.clone().acquire_owned().await;
            let turn = self.engine.queue.next().await?;
            while running.try_join_next().or_else(|| waiting.try_join_next()).is_some() {}
            let this = self.clone();
            if self.engine.ledger.settle(&turn.job.key, &self.watches) {
                running.spawn(async move {
                    this.take_turn(turn).await;
                    drop(worker);
                });
            } else {
                waiting.spawn(this.await_caches(turn));
            }
        }
    }

    async fn await_caches(self: Arc<Self>, mut turn: Turn) {
        let (name, key) = (&self.engine.name, &turn.job.key);
        let shown = self.engine.ledger.await_writes(key, &self.watches);
        match tokio::time::timeout(CACHE_PATIENCE, shown).await {
            Ok(Ok(())) => {}
            Ok(Err(error)) => {
                tracing::warn!(
                    "controller {name:?} cannot confirm its last writes for {key}: {error}"
                );
                turn.outcome = Outcome::Failed;
            }
            Err(_) => tracing::warn!(
                "controller {name:?} puts {key} off: the caches lack its last writes"
            ),
        }
    }

    async fn take_turn(&self, mut turn: Turn) {
        let view = &self.watches[0].view;
        let key = turn.job.key.clone();
        let selected = view.get(&key).ok().flatten();
        let is_selected = selected.is_some();
        let permitted = |primary: Object| match &self.territory {
            Some(it) => Some((it.permit(it.shard(&primary, view.shard_by()))?, primary)),
            None => Some((Permit::undivided(&self.fence), primary)),
        };
        let children = self.engine.children.lock().remove(&key).unwrap_or_default();
        let Some((permit, primary)) = selected.or_else(|| self.stray(&key)).and_then(permitted)
        else {
            self.setup.claims.forget(&key);
            turn.outcome = Outcome::Done;
            return;
        };
        // So that a panic here backs off too.
        turn.outcome = Outcome::Failed;
        let primary = match is_selected {
            true => primary,
            false => match self.watches[0].fetch(&key, false).await {
                Ok(Some(whole)) if whole.uid() == primary.uid() => view.shape().apply(whole),
                Ok(_) => {
                    self.setup.claims.unclaimed.lock().remove(&*key);
                    turn.outcome = Outcome::Done;
                    return;
                }
                Err(error) => {
                    return tracing::error!(
                        "controller {:?} cannot finalize {key}: {error}",
                        self.engine.name
                    );
                }
            },
        };
        let context = Context(Arc::new(Scope {
            engine: self.engine.clone(),
            key: key.clone(),
            attempt: turn.job.attempt,
            latest: Mutex::new(primary.clone()),
            primary,
            kind: self.watches[0].kind(),
            watches: self.watches.clone(),
            has_lost_primary: false.into(),
            children: Mutex::new(children),
            fence: permit.fence.clone(),
            cancellation: self.cancellation.child_token(),
        }));
        let mut step = std::pin::pin!(self.step(&context, is_selected));
        let outcome = tokio::select! {
            biased;
            outcome = &mut step => outcome,
            () = permit.eviction.cancelled() => {
                context.cancellation().cancel();
                step.await
            }
        };
        let children = std::mem::take(&mut *context.0.children.lock()).into_next();
        self.engine.children.lock().extend(children.map(|it| (key, it)));
        turn.outcome = match outcome {
            Ok(Outcome::Failed) | Err(_)
                if self.cancellation.is_cancelled() || !permit.fence.is_open() =>
            {
                Outcome::Unrun
            }
            Ok(outcome) => outcome,
            Err(error) => {
                tracing::error!("{context} cannot change its finalizers: {error}");
                Outcome::Failed
            }
        };
    }

    async fn step(&self, context: &Context, is_selected: bool) -> Result<Outcome> {
        let Setup { reconcile, finalizers: ours, claims, .. } = &self.setup;
        let primary = &context.0.primary;
        let present: Vec<_> = self.finalizers_on(primary).collect();
        let unclaimed =
            claims.unclaimed.lock().get(primary.key()).map(|(_, is_certain)| *is_certain);
        if let Some(is_certain) = unclaimed {
            let labels =
                present.iter().map(|name| label_of(name)).filter(|it| primary.label(it).is_none());
            let labels: Vec<_> = labels.map(|it| (it, claims.value(is_certain))).collect();
            if !is_selected
                && !labels.is_empty()
                && !finalizers::add(context, Vec::new(), labels).await?
            {
                return Ok(Outcome::Failed);
            }
            claims.unclaimed.lock().remove(primary.key());
        }
        if primary.is_terminating() {
            return self.finalize(context, is_selected).await;
        } else if !is_selected {
            return Ok(Outcome::Done);
        }
        let names = || ours.iter().map(|(name, _)| name.as_str());
        let missing: Vec<_> =
            names().filter(|it| !present.contains(it)).map(String::from).collect();
        let due: Vec<_> = names().filter(|name| claims.is_due(primary, name)).collect();
        if !missing.is_empty() || !due.is_empty() {
            let labels = due.iter().map(|name| (label_of(name), claims.value(true))).collect();
            if finalizers::add(context, missing, labels).await? {
                due.iter().for_each(|name| claims.written(primary, name));
            }
            return Ok(Outcome::Unrun);
        }
        Ok(match reconcile {
            Some(handler) => self.call(handler, context).await,
            None => Outcome::Done,
        })
    }

    /// One finalizer at a time, so that each handler sees what the one before wrote.
    async fn finalize(&self, context: &Context, is_selected: bool) -> Result<Outcome> {
        let primary = &context.0.primary;
        let present: Vec<_> = self.finalizers_on(primary).collect();
        let now = self.engine.queue.runtime.now();
        for (name, handler) in
            self.setup.finalizers.iter().filter(|(name, _)| present.contains(&&**name))
        {
            match self.setup.claims.clean_up(primary, name, is_selected, now) {
                CleanUp::Never => continue,
                CleanUp::After(grace) => return Ok(Outcome::Again(grace)),
                CleanUp::Now => {}
            }
            return match self.call(handler, context).await {
                Outcome::Done => {
                    self.setup.claims.set_released(primary, present.len() == 1);
                    let removal = finalizers::remove(context, name).await;
                    removal.inspect_err(|_| self.setup.claims.set_released(primary, false))?;
                    Ok(Outcome::Again(Duration::ZERO))
                }
                unfinished => Ok(unfinished),
            };
        }
        Ok(Outcome::Done)
    }

    async fn call(&self, handler: &Handler, context: &Context) -> Outcome {
        if context.is_cancelled() {
            return Outcome::Failed;
        }
        let (Engine { name, client, timeout, queue, .. }, began) = (&*self.engine, Instant::now());
        let (instruments, labels) = (&client.instruments, &[name]);
        let active = instruments.active_workers.with_label_values(labels);
        active.inc();
        // Handlers copy their primary's labels, and select and hash by them.
        let shown = client.hidden_labels.hide(&context.0.primary, claims::PREFIX);
        let mut run = handler.0((shown.object.clone(), context.clone()));
        let next = match queue.runtime.within(*timeout, &mut run).await {
            Some(next) => next,
            None => {
                tracing::error!(
                    "{context} ran past its time-out of {:?}",
                    timeout.unwrap_or_default()
                );
                instruments.reconcile_timeouts.with_label_values(labels).inc();
                context.cancellation().cancel();
                run.await.and(None)
            }
        };
        // With its primary gone, there is nothing to try again.
        let next = next.or(context.has_lost_primary().then_some(Next::Done));
        let (outcome, result) = match next {
            Some(Next::Done) => (Outcome::Done, "success"),
            Some(Next::Requeue(after)) => {
                (Outcome::Again(after.min(crate::runtime::LONGEST)), "requeue_after")
            }
            None => (Outcome::Failed, "error"),
        };
        active.dec();
        instruments.reconciles.with_label_values(&[name.as_str(), result]).inc();
        instruments.reconcile_errors.with_label_values(labels).inc_by(u64::from(next.is_none()));
        instruments.reconcile_time.with_label_values(labels).observe(began.elapsed().as_secs_f64());
        outcome
    }
}

async fn all_ended(running: &mut JoinSet<()>) {
    while running.join_next().await.is_some() {}
}
