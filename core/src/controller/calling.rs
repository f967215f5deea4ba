//! One call of a handler: its context, its time-out, and what is made known of how it ended.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::context::Scope;
use super::owned_shards::Permit;
use super::{Context, ControllerRun, ControllerState, Failure, Handler, HandlerKind, Next, claims};
use crate::object::Object;
use crate::queue::{Outcome, QueuedCause};
use crate::runtime::LONGEST;

pub(super) struct Call {
    pub handler: HandlerKind,
    pub key: Arc<str>,
    pub attempt: u32,
    pub causes: Vec<QueuedCause>,
    pub cancellation: CancellationToken,
}

impl ControllerRun {
    pub(super) fn context(&self, call: Call, primary: Object, permit: &Permit) -> Context {
        let Call { handler, key, attempt, causes, cancellation } = call;
        let scope = Scope {
            handler,
            id: fastrand::u64(..),
            causes,
            observed_generation: Mutex::new(primary.generation()),
            readiness: Mutex::default(),
            wakefulness: Default::default(),
            trace: Default::default(),
            state: self.state.clone(),
            key,
            attempt,
            latest: Mutex::new(primary.clone()),
            primary,
            kind: self.watches[0].kind(),
            watches: self.watches.clone(),
            has_lost_primary: false.into(),
            children: Mutex::default(),
            rewrites: self.rewrites.clone(),
            owned: self.owned.clone(),
            far_owners: self.far_owners.clone(),
            is_misfit: false.into(),
            wanted: Mutex::default(),
            fence: permit.fence.clone(),
            cancellation,
        };
        Context(match handler {
            // A fake learns of the others from the queue.
            HandlerKind::Daemon => self.state.queue.runtime.activity.track(scope),
            _ => Arc::new(scope),
        })
    }

    pub(super) fn cancel(&self, context: &Context) {
        context.cancellation().cancel();
        self.state.schedule(|it, _, now| it.handle_cancellation(context.key(), now));
    }

    pub(super) async fn call(&self, handler: &Handler, context: &Context) -> Outcome {
        if context.is_cancelled() {
            return Outcome::Failed;
        }
        let began = Instant::now();
        context.record_start();
        self.state.last_failures.begin_call(context, handler);
        let is_reconcile = context.handler() == HandlerKind::Reconcile;
        let labels = &[&self.state.name];
        let active = is_reconcile
            .then(|| self.state.client.metrics.active_workers.with_label_values(labels));
        active.iter().for_each(|it| it.inc());
        let ended = self.run_handler(handler, context).await;
        active.iter().for_each(|it| it.dec());
        context.0.is_misfit.store(matches!(ended, Err(Failure::Misfit)), Ordering::SeqCst);
        let outcome = match &ended {
            Ok(Next::Done) => Outcome::Done,
            Ok(Next::Requeue(after)) => Outcome::Again(LONGEST.min(*after)),
            // With its primary gone, there is nothing to try again.
            Err(_) if context.has_lost_primary() => Outcome::Done,
            Err(Failure::Misfit) if context.0.primary.is_terminating() => {
                tracing::error!(
                    "{context}: the object does not fit the model, so its finalizer stays"
                );
                Outcome::Failed
            }
            Err(failure) => failure.outcome(),
        };
        self.count(context, outcome, began);
        let is_interrupted = context.is_cancelled() && !matches!(ended, Err(Failure::TimedOut));
        if is_interrupted || context.has_lost_primary() {
            return outcome;
        }
        if let Err(failure) = &ended {
            self.state.last_failures.note_call(context, handler, failure);
        }
        // Boxed, as thousands of daemons may be waiting above.
        Box::pin(self.make_known(context, ended.err(), outcome)).await
    }

    async fn run_handler(&self, handler: &Handler, context: &Context) -> Result<Next, Failure> {
        let ControllerState { name, client, timeout, queue, .. } = &*self.state;
        let timeout = timeout.filter(|_| context.handler() != HandlerKind::Daemon);
        // Handlers copy their primary's labels, and select and hash by them.
        let shown = client.hidden_labels.hide(&context.0.primary, claims::PREFIX);
        let mut run = handler.0((shown.object.clone(), context.clone()));
        if let Some(ended) = queue.runtime.within(timeout, &mut run).await {
            return ended;
        }
        tracing::error!("{context} ran past its time-out of {:?}", timeout.unwrap_or_default());
        client.metrics.reconcile_timeouts.with_label_values(&[name]).inc();
        context.0.trace.has_timed_out.store(true, Ordering::SeqCst);
        self.cancel(context);
        _ = run.await;
        Err(Failure::TimedOut)
    }

    async fn make_known(
        &self,
        context: &Context,
        failure: Option<Failure>,
        outcome: Outcome,
    ) -> Outcome {
        let is_reconcile = context.handler() == HandlerKind::Reconcile;
        // A misfit is told once, by whichever handler comes first.
        let is_told = |it: &&Failure| {
            !matches!(it, Failure::Misfit) || is_reconcile || self.setup.reconcile.is_none()
        };
        if let Some(failure) = failure.as_ref().filter(is_told) {
            context.record_failure(failure);
            context.report(failure).await;
        }
        if is_reconcile { context.keep_ready(failure.as_ref(), outcome).await } else { outcome }
    }

    fn count(&self, context: &Context, outcome: Outcome, began: Instant) {
        let ControllerState { name, client, .. } = &*self.state;
        let metrics = &client.metrics;
        let result = match outcome {
            Outcome::Done => "success",
            Outcome::Again(_) => "requeue_after",
            _ => "error",
        };
        match context.handler() {
            HandlerKind::Reconcile => {
                metrics.reconciles.with_label_values(&[name.as_str(), result]).inc();
                metrics
                    .reconcile_errors
                    .with_label_values(&[name])
                    .inc_by(outcome.is_failure().into());
                metrics
                    .reconcile_time
                    .with_label_values(&[name])
                    .observe(began.elapsed().as_secs_f64());
            }
            _ if context.is_cancelled() && context.handler() == HandlerKind::Daemon => {}
            HandlerKind::Timer => {
                metrics.timer_runs.with_label_values(&[name.as_str(), result]).inc()
            }
            HandlerKind::Daemon => {
                metrics.daemon_runs.with_label_values(&[name.as_str(), result]).inc()
            }
        }
    }
}
