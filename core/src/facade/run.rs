//! Runs controllers, alone or as one of several replicas.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures::future::{join_all, try_join_all};
use tokio_util::sync::CancellationToken;

use super::{Cluster, Controller, Function, RunOptions};
use crate::controller::Shift;
use crate::election::Candidate;
use crate::runtime::Fence;
use crate::{Error, ErrorKind, Result, metrics};

/// Controllers that are ready to run. No other run can have them until this is dropped.
pub struct Run {
    cluster: Cluster,
    controllers: Vec<Controller>,
    candidate: Option<Arc<Candidate>>,
    serve: Option<String>,
    drain: Duration,
    /// Held until it campaigns or works, so that a fake waits for that.
    starting: Option<Arc<String>>,
}

impl Run {
    /// Checks the controllers and options. The Lease is renewed only while `alive` answers.
    pub fn new(
        cluster: &Cluster,
        controllers: &[Controller],
        options: RunOptions,
        alive: Option<Function>,
    ) -> Result<Self> {
        let candidate =
            options.candidate(&cluster.registry()?.client, alive.map(Function::into_ping))?;
        let (serve, drain) = (options.serve.clone(), options.drain_timeout);
        let starting =
            Some(cluster.runtime().activity.track("a run waits for its watches".to_owned()));
        let mut run = Self {
            cluster: cluster.clone(),
            controllers: Vec::new(),
            candidate,
            serve,
            drain,
            starting,
        };
        for controller in controllers {
            let setup = controller.engine.setup.lock();
            let cause = if setup.reconcile.is_none() && setup.finalizers.is_empty() {
                "it has no reconcile function"
            } else if !Arc::ptr_eq(&controller.engine.client, &cluster.registry()?.client) {
                "it belongs to another cluster"
            } else if run.controllers.iter().any(|other| other.name() == controller.name()) {
                "another has the same name"
            } else if controller.running.swap(true, Ordering::SeqCst) {
                "it is already running"
            } else {
                run.controllers.push(controller.clone());
                continue;
            };
            return Err(Error::invalid(format!(
                "cannot run controller {:?}: {cause}",
                controller.name()
            )));
        }
        Ok(run)
    }

    /// Runs until `shutdown` ends or the cluster is closed, then drains and releases the Lease.
    pub async fn until(self, shutdown: impl Future<Output = ()> + Send + 'static) -> Result<()> {
        let (runtime, stop) =
            (self.cluster.runtime().clone(), self.cluster.closing().child_token());
        let signal = stop.clone();
        let _shutdown = runtime.spawn(async move {
            shutdown.await;
            signal.cancel();
        });
        runtime.run(self.run(stop)).await
    }

    async fn run(mut self, stop: CancellationToken) -> Result<()> {
        let starting = self.starting.take();
        let Some(address) = &self.serve else { return self.sync_and_work(stop, starting).await };
        let listener = metrics::listen(address).await?;
        // Not a task of its own, so that the port is free by the time this returns.
        tokio::select! {
            outcome = self.sync_and_work(stop, starting) => outcome,
            never = metrics::serve(listener, Arc::new(self.cluster.clone())) => match never {},
        }
    }

    async fn sync_and_work(
        &self,
        stop: CancellationToken,
        starting: Option<Arc<String>>,
    ) -> Result<()> {
        // A replica that cannot sync must not take the Lease from one that can.
        let inputs: Vec<_> =
            self.controllers.iter().flat_map(|it| it.engine.setup.lock().inputs.clone()).collect();
        let synced = try_join_all(inputs.iter().map(|input| input.watch.synced()));
        let synced = stop.run_until_cancelled(synced).await;
        drop(starting);
        let outcome = match (synced, &self.candidate) {
            (None, _) => Ok(()),
            (Some(Err(error)), _) => Err(error),
            (_, None) => self.work(&Fence::unlimited(), &stop).await.0,
            (_, Some(candidate)) => self.lead_in_turns(candidate, &stop).await,
        };
        let with_the_cluster =
            |it: &Error| it.kind() == ErrorKind::Closed && self.cluster.closing().is_cancelled();
        outcome.or_else(|error| if with_the_cluster(&error) { Ok(()) } else { Err(error) })
    }

    async fn lead_in_turns(
        &self,
        candidate: &Arc<Candidate>,
        stop: &CancellationToken,
    ) -> Result<()> {
        let (mut outcome, mut all_ended) = (Ok(()), true);
        while !stop.is_cancelled() {
            let term = candidate.stand(self.cluster.runtime());
            if stop.run_until_cancelled(term.fence.opened()).await.is_some() {
                (outcome, all_ended) = self.work(&term.fence, stop).await;
            }
        }
        if all_ended {
            candidate.release().await;
        }
        outcome
    }

    /// One term. Also says whether every reconcile has ended.
    async fn work(&self, fence: &Fence, stop: &CancellationToken) -> (Result<()>, bool) {
        let shifts = self.controllers.iter().map(|it| Shift::new(it.engine.clone(), fence.clone()));
        let ends =
            join_all(shifts.map(|it| it.work(self.candidate.is_some(), stop, self.drain))).await;
        fence.shut();
        let all_ended = ends.iter().all(|(_, ended)| *ended);
        (ends.into_iter().try_for_each(|(outcome, _)| outcome), all_ended)
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.controllers.iter().for_each(|it| it.running.store(false, Ordering::SeqCst));
    }
}
