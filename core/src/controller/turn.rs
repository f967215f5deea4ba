//! One key's turn with a worker.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use tracing::Instrument;

use super::claims::{self, label_of};
use super::context::Scope;
use super::lifecycle::{self, Conclusion, Step};
use super::owned_shards::Permit;
use super::{Context, ControllerRun, ControllerState, Handler, Next, finalizers};
use crate::Result;
use crate::object::Object;
use crate::queue::{Job, Outcome};

/// Gives the key back when it is dropped, so also after a panic or at the end of a run.
struct RunningKey {
    state: Arc<ControllerState>,
    key: Arc<str>,
    began: Instant,
    outcome: Outcome,
}

impl Drop for RunningKey {
    fn drop(&mut self) {
        let Self { state, key, began, outcome } = self;
        state.queue.count_end(*began, *outcome);
        state.schedule(|it, queue, now| it.handle_outcome(queue, key, *outcome, now));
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
            attempt = job.attempt
        );
        let mut turn =
            RunningKey { state, key: job.key, began: Instant::now(), outcome: Outcome::Unrun };
        let mut turns = self.state.turns.lock();
        while turns.try_join_next().is_some() {}
        let work = async move {
            let turn = &mut turn;
            // So that a panic backs off too.
            turn.outcome = Outcome::Failed;
            turn.outcome = this.take_turn(&turn.key, job.attempt).await;
        };
        turns.spawn(work.instrument(span));
    }

    /// Drops what is remembered of a key that has no object here.
    pub(super) fn forget(&self, key: &str) {
        self.state.children.lock().remove(key);
        self.setup.claims.forget(key);
    }

    async fn take_turn(&self, key: &Arc<str>, attempt: u32) -> Outcome {
        let view = &self.watches[0].view;
        let selected = view.get(key).ok().flatten();
        let is_selected = selected.is_some();
        let permitted = |primary: Object| match &self.owned_shards {
            Some(it) => Some((it.permit(it.shard(&primary, view.shard_by()))?, primary)),
            None => Some((Permit::undivided(&self.fence), primary)),
        };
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
                Err(error) => {
                    let name = &self.state.name;
                    tracing::error!("controller {name:?} cannot finalize {key}: {error}");
                    return Outcome::Failed;
                }
            };
        }
        let context = Context(Arc::new(Scope {
            state: self.state.clone(),
            key: key.clone(),
            attempt,
            latest: Mutex::new(primary.clone()),
            primary,
            kind: self.watches[0].kind(),
            watches: self.watches.clone(),
            has_lost_primary: false.into(),
            children: Mutex::new(self.state.children.lock().remove(key).unwrap_or_default()),
            fence: permit.fence.clone(),
            cancellation: self.cancellation.child_token(),
        }));
        let mut step = std::pin::pin!(self.step(&context, is_selected));
        let outcome = tokio::select! {
            biased;
            outcome = &mut step => outcome,
            () = permit.eviction.cancelled() => {
                self.cancel(&context);
                step.await
            }
        };
        let children = std::mem::take(&mut *context.0.children.lock()).into_next();
        self.state.children.lock().extend(children.map(|it| (key.clone(), it)));
        let is_interrupted = self.cancellation.is_cancelled() || !permit.fence.is_open();
        if outcome == Outcome::Failed && is_interrupted { Outcome::Unrun } else { outcome }
    }

    fn cancel(&self, context: &Context) {
        context.cancellation().cancel();
        self.state.schedule(|it, _, now| it.handle_cancellation(context.key(), now));
    }

    async fn step(&self, context: &Context, is_selected: bool) -> Outcome {
        let primary = &context.0.primary;
        let claims = &self.setup.claims;
        if let Err(error) = self.claim_stray(context, is_selected).await {
            let sequel = lifecycle::after_storing((&[], &[]), &Err(error), context.attempt());
            return conclude(context, sequel).unwrap_or(Outcome::Failed);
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
                conclude(context, lifecycle::after_storing(stored, &reply, context.attempt()))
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
        conclude(context, sequel).unwrap_or(Outcome::Done)
    }

    async fn call(&self, handler: &Handler, context: &Context) -> Outcome {
        if context.is_cancelled() {
            return Outcome::Failed;
        }
        let (ControllerState { name, client, timeout, queue, .. }, began) =
            (&*self.state, Instant::now());
        let metrics = &client.metrics;
        let labels = &[name];
        let active = metrics.active_workers.with_label_values(labels);
        active.inc();
        // Handlers copy their primary's labels, and select and hash by them.
        let shown = client.hidden_labels.hide(&context.0.primary, claims::PREFIX);
        let mut run = handler.0((shown.object.clone(), context.clone()));
        let next = match queue.runtime.within(*timeout, &mut run).await {
            Some(next) => next,
            None => {
                let timeout = timeout.unwrap_or_default();
                tracing::error!("{context} ran past its time-out of {timeout:?}");
                metrics.reconcile_timeouts.with_label_values(labels).inc();
                self.cancel(context);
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
        metrics.reconciles.with_label_values(&[name.as_str(), result]).inc();
        metrics.reconcile_errors.with_label_values(labels).inc_by(u64::from(next.is_none()));
        metrics.reconcile_time.with_label_values(labels).observe(began.elapsed().as_secs_f64());
        outcome
    }
}

fn conclude(context: &Context, Conclusion { outcome, warning }: Conclusion) -> Option<Outcome> {
    if let Some(warning) = warning.filter(|_| !context.is_cancelled()) {
        tracing::warn!("{context} {warning}");
    }
    outcome
}
