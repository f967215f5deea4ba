//! One key's turn with a worker, for a reconcile or for a timer.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tracing::Instrument;
use tracing::field::Empty;

use super::calling::Call;
use super::claims::label_of;
use super::lifecycle::{self, Conclusion, Step};
use super::owned_shards::Permit;
use super::scheduler::Tick;
use super::{Context, ControllerRun, ControllerState, Failure, HandlerKind, daemons, finalizers};
use crate::Result;
use crate::object::Object;
use crate::queue::{CauseType, Job, Outcome, QueuedCause};
use crate::runtime::until;

const DAEMON_WRITES_POLL: Duration = Duration::from_millis(50);

/// Gives the key back when it is dropped, so also after a panic or at the end of a run.
struct RunningKey {
    state: Arc<ControllerState>,
    key: Arc<str>,
    began: Instant,
    outcome: Outcome,
    /// The work that was not begun keeps them.
    causes: Vec<QueuedCause>,
}

/// As [`RunningKey`], for a timer.
struct RunningTimer {
    state: Arc<ControllerState>,
    tick: Tick,
    outcome: Outcome,
}

impl Drop for RunningTimer {
    fn drop(&mut self) {
        let Self { state, tick, outcome } = self;
        state.schedule(|it, queue, now| it.handle_tick(queue, tick, *outcome, now));
    }
}

impl Drop for RunningKey {
    fn drop(&mut self) {
        let Self { state, key, began, outcome, causes } = self;
        state.queue.count_end(*began, *outcome);
        state.schedule(|it, queue, now| {
            let is_unrun = *outcome == Outcome::Unrun;
            causes.drain(..).filter(|_| is_unrun).for_each(|cause| queue.note(key, cause));
            it.handle_outcome(queue, key, *outcome, now);
        });
    }
}

impl ControllerRun {
    pub(super) fn start_turn(self: &Arc<Self>, job: Job) {
        let this = self.clone();
        let state = self.state.clone();
        state.queue.count_start(&job);
        let span = tracing::info_span!(
            "reconcile",
            controller = state.name,
            key = &*job.key,
            attempt = job.attempt,
            reconcile_id = Empty,
            causes = Empty,
            "error.type" = Empty,
            otel.status_code = Empty,
        );
        let Job { key, attempt, causes, .. } = job;
        let mut turn =
            RunningKey { state, key, began: Instant::now(), outcome: Outcome::Unrun, causes };
        let work = async move {
            let turn = &mut turn;
            // So that a panic backs off too.
            turn.outcome = Outcome::Failed;
            let call =
                this.new_call(HandlerKind::Reconcile, &turn.key, attempt, turn.causes.clone());
            turn.outcome = this.take_turn(call).await;
        };
        self.spawn(work.instrument(span));
    }

    pub(super) fn start_timer(self: &Arc<Self>, tick: Tick) {
        let this = self.clone();
        let span = tracing::info_span!(
            "timer",
            controller = self.state.name,
            key = &*tick.key,
            reconcile_id = Empty,
            "error.type" = Empty,
            otel.status_code = Empty,
        );
        let mut timer = RunningTimer { state: self.state.clone(), tick, outcome: Outcome::Failed };
        let work = async move {
            let timer = &mut timer;
            timer.outcome = this.run_timer(&timer.tick).await;
        };
        self.spawn(work.instrument(span));
    }

    pub(super) fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        let mut turns = self.state.turns.lock();
        while turns.try_join_next().is_some() {}
        turns.spawn(work);
    }

    fn new_call(
        &self,
        handler: HandlerKind,
        key: &Arc<str>,
        attempt: u32,
        causes: Vec<QueuedCause>,
    ) -> Call {
        let cancellation = self.cancellation.child_token();
        Call { handler, key: key.clone(), attempt, causes, cancellation }
    }

    /// The right to work on an object, unless another replica has its shard.
    pub(super) fn permit_for(&self, primary: &Object) -> Option<Permit> {
        match &self.owned_shards {
            Some(it) => it.permit(it.shard(primary, self.watches[0].view.shard_by())),
            None => Some(Permit::undivided(&self.fence)),
        }
    }

    /// Ends if the namespace of a selected `primary` stops matching. The caches then drop it, and a
    /// handler would take its children and inputs for missing.
    async fn until_namespace_leaves(&self, primary: &Object) {
        if let Some((selector, name)) =
            self.watches[0].view.namespace_selector().zip(primary.namespace())
            && selector.matches(name) == Some(true)
        {
            let has_left = || (selector.matches(name) != Some(true)).then_some(());
            return until(&selector.all.advanced, has_left).await;
        }
        std::future::pending().await
    }

    /// Runs `work`, whose handler is cancelled if its shard has waited long enough, or its namespace
    /// is no longer followed.
    async fn unless_evicted(
        &self,
        context: &Context,
        permit: &Permit,
        work: impl Future<Output = Outcome>,
    ) -> Outcome {
        let mut work = std::pin::pin!(work);
        let outcome = tokio::select! {
            biased;
            outcome = &mut work => outcome,
            () = self.until_namespace_leaves(&context.0.primary) => {
                self.cancel(context);
                work.await
            }
            () = permit.eviction.cancelled() => {
                self.cancel(context);
                work.await
            }
        };
        let is_interrupted = self.cancellation.is_cancelled() || !permit.fence.is_open();
        if outcome == Outcome::Failed && is_interrupted { Outcome::Unrun } else { outcome }
    }

    async fn run_timer(&self, tick: &Tick) -> Outcome {
        let primary = self.watches[0].view.get(&tick.key).ok().flatten();
        let primary = primary.filter(|it| !it.is_terminating());
        let Some((permit, primary)) =
            primary.as_ref().and_then(|it| self.permit_for(it)).zip(primary)
        else {
            return Outcome::Unrun;
        };
        let causes = vec![CauseType::Timer.into()];
        let call = self.new_call(HandlerKind::Timer, &tick.key, tick.attempt, causes);
        let context = self.context(call, primary, &permit);
        self.unless_evicted(
            &context,
            &permit,
            self.call(&self.setup.timers[tick.timer].1, &context),
        )
        .await
    }

    /// Drops what is remembered of a key that has no object here.
    pub(super) fn forget(&self, key: &str) {
        self.state.children.lock().remove(key);
        self.setup.claims.forget(key);
        self.state.last_failures.forget(key);
        self.state.daemons.cancel(key, None);
    }

    async fn take_turn(self: &Arc<Self>, call: Call) -> Outcome {
        let key = &call.key.clone();
        self.state.last_failures.begin_turn(key);
        let view = &self.watches[0].view;
        let selected = view.get(key).ok().flatten();
        let is_selected = selected.is_some();
        let permitted = |primary| Some((self.permit_for(&primary)?, primary));
        let Some((permit, mut primary)) = selected.or_else(|| self.stray(key)).and_then(permitted)
        else {
            self.forget(key);
            return Outcome::Done;
        };
        if !is_selected {
            primary = match self.watches[0].fetch(key, false).await {
                Ok(Some(whole)) if whole.uid() == primary.uid() => view.projection().apply(whole),
                Ok(_) => {
                    self.setup.claims.unclaimed.lock().remove(&**key);
                    return Outcome::Done;
                }
                Err(error) if self.is_out_of_reach(key, &error) => {
                    self.setup.claims.unclaimed.lock().remove(&**key);
                    return Outcome::Done;
                }
                Err(error) => {
                    let name = &self.state.name;
                    tracing::error!("controller {name:?} cannot finalize {key}: {error}");
                    return Outcome::Failed;
                }
            };
        }
        if primary.is_terminating() && self.state.daemons.must_wait_for(key) {
            return Outcome::Done;
        }
        // A clean-up must see what its daemon wrote last.
        if primary.is_terminating() && self.state.scheduler.lock().awaits(&daemons::writer(key)) {
            return Outcome::Again(DAEMON_WRITES_POLL);
        }
        let context = self.context(call, primary, &permit);
        *context.0.children.lock() = self.state.children.lock().remove(key).unwrap_or_default();
        let outcome =
            self.unless_evicted(&context, &permit, self.step(&context, is_selected)).await;
        context.0.wanted.lock().has_ended = true;
        let children = std::mem::take(&mut *context.0.children.lock()).into_next();
        self.state.children.lock().extend(children.map(|it| (key.clone(), it)));

        let primary = &context.0.primary;
        let is_protected = self.finalizers_on(primary).count() == self.setup.finalizers.len();
        if is_selected && is_protected && !primary.is_terminating() {
            if !self.setup.timers.is_empty() {
                self.state.schedule(|it, _, now| it.start_timers(key, now));
            }
            self.start_daemons(key, primary, &permit);
            // A slow turn of the old primary is not its successor's.
            let is_current =
                view.get(key).ok().flatten().is_some_and(|it| it.uid() == primary.uid());
            if is_current && matches!(outcome, Outcome::Done | Outcome::Again(_)) {
                self.far_owners.note_turn(key);
            }
        }
        outcome
    }

    async fn step(&self, context: &Context, is_selected: bool) -> Outcome {
        let primary = &context.0.primary;
        let claims = &self.setup.claims;
        if let Err(error) = self.claim_stray(context, is_selected).await {
            let sequel = lifecycle::after_storing((&[], &[]), &Err(error), context.attempt());
            return conclude(context, sequel).await.unwrap_or(Outcome::Failed);
        }
        let ours = self.setup.finalizers.iter().map(|(name, _)| name.as_str());
        let now = self.state.queue.runtime.now();
        let ended = match lifecycle::next_step((primary, is_selected), ours, claims, now) {
            Step::End(outcome) => Some(outcome),
            Step::Reconcile => None,
            Step::CleanUp(name) => Some(self.clean_up(context, name).await),
            Step::Store { finalizers, claims: due } => {
                let labels = due.iter().map(|name| (label_of(name), claims.value(true))).collect();
                let reply = finalizers::add(context, &finalizers, labels).await;
                due.iter().filter(|_| reply.is_ok()).for_each(|name| claims.written(primary, name));
                let stored = (&finalizers[..], &due[..]);
                conclude(context, lifecycle::after_storing(stored, &reply, context.attempt())).await
            }
        };
        match (ended, &self.setup.reconcile) {
            (None, Some(handler)) => self.call(handler, context).await,
            _ => ended.unwrap_or(Outcome::Done),
        }
    }

    /// Labels an object that is outside the selector with no claim, so that its deletion is heard.
    async fn claim_stray(&self, context: &Context, is_selected: bool) -> Result<()> {
        let primary = &context.0.primary;
        let claims = &self.setup.claims;
        let Some(is_certain) = claims.unclaimed.lock().get(primary.key()).map(|it| it.1) else {
            return Ok(());
        };
        let labels =
            self.finalizers_on(primary).map(label_of).filter(|it| primary.label(it).is_none());
        let labels: Vec<_> = labels.map(|it| (it, claims.value(is_certain))).collect();
        if !is_selected && !labels.is_empty() {
            finalizers::add(context, &[], labels).await?;
        }
        claims.unclaimed.lock().remove(primary.key());
        Ok(())
    }

    async fn clean_up(&self, context: &Context, name: &str) -> Outcome {
        let primary = &context.0.primary;
        let claims = &self.setup.claims;
        for (_, handler) in self.setup.finalizers.iter().filter(|(known, _)| known == name) {
            match self.call(handler, context).await {
                Outcome::Done => {}
                unfinished => return unfinished,
            }
        }
        claims.set_released(primary, self.finalizers_on(primary).count() == 1);
        let sequel = lifecycle::after_removing(name, &finalizers::remove(context, name).await);
        if sequel.warning.is_some() {
            claims.set_released(primary, false);
        }
        conclude(context, sequel).await.unwrap_or(Outcome::Done)
    }
}

async fn conclude(
    context: &Context,
    Conclusion { outcome, warning }: Conclusion,
) -> Option<Outcome> {
    if let Some(warning) = warning.filter(|_| !context.is_cancelled()) {
        tracing::warn!("{context} {warning}");
        if let Some(failed) = outcome {
            let failure = Failure::Finalizers;
            context.0.state.last_failures.note_turn(context, &warning);
            context.report(&failure).await;
            return Some(context.keep_ready(Some(&failure), failed).await);
        }
    }
    outcome
}
