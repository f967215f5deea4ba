//! Runs controllers, alone or as one of several replicas.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{OptionFuture, join_all, try_join_all};
use tokio_util::sync::CancellationToken;

use super::sharding::Sharding;
use super::webhooks::Claim;
use super::{Cluster, Controller, Function, RunOptions, Webhooks};
use crate::controller::ControllerRun;
use crate::election::{Campaign, Candidate, Member, Ping};
use crate::runtime::{Fence, STUCK};
use crate::{Error, ErrorKind, Result, endpoints};

const PING_EVERY: Duration = Duration::from_secs(2);

/// Controllers that are ready to run. No other run can have them until this is dropped.
pub struct Run {
    cluster: Cluster,
    controllers: Vec<Controller>,
    part: Participation,
    webhooks: Vec<Claim>,
    serve: Option<String>,
    drain: Duration,
    ping: Option<Ping>,
    /// Held until it campaigns or works, so that a fake waits for that.
    starting: Option<Arc<String>>,
}

/// Which objects this replica works on.
enum Participation {
    All,
    AllWhileLeading(Arc<Candidate>),
    Shards(Box<Sharding>),
}

impl Run {
    /// Checks the controllers and options. The Lease is renewed only while `alive` answers.
    pub fn new(
        cluster: &Cluster,
        controllers: &[Controller],
        options: RunOptions,
        alive: Option<Function>,
    ) -> Result<Self> {
        let ping = alive.map(Function::into_ping);
        let campaign = options.campaign(cluster.registry()?, ping.clone())?;
        let lease = campaign.as_ref().map(Campaign::lease_key);
        let serve = options.serve;
        let shards = options.shards;
        let drain = options.drain_timeout;
        let part = match (campaign, shards) {
            (None, _) => Participation::All,
            (Some(campaign), None) => Participation::AllWhileLeading(Candidate::new(campaign)),
            (Some(campaign), Some(count)) => Participation::Shards(Box::new(Sharding::new(
                cluster,
                Member::new(campaign, count)?,
                drain,
            )?)),
        };
        let starting =
            Some(cluster.runtime().activity.track("a run waits for its watches".to_owned()));
        let mut run = Self {
            cluster: cluster.clone(),
            controllers: Vec::new(),
            part,
            webhooks: options.webhooks.iter().map(Webhooks::claim).collect::<Result<_>>()?,
            serve,
            drain,
            ping,
            starting,
        };
        for controller in controllers {
            let setup = controller.state.setup.lock();
            let cause = if setup.reconcile.is_none() && setup.finalizers.is_empty() {
                "it has no reconcile function"
            } else if !Arc::ptr_eq(&controller.state.client, &cluster.registry()?.client) {
                "it belongs to another cluster"
            } else if run.controllers.iter().any(|other| other.name() == controller.name()) {
                "another has the same name"
            } else if controller.running.swap(true, Ordering::SeqCst) {
                "it is already running"
            } else {
                drop(setup);
                run.controllers.push(controller.clone());
                controller.open_claims(cluster, lease.as_deref())?;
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
        let runtime = self.cluster.runtime().clone();
        let closing = self.cluster.closing().clone();
        let stop = closing.child_token();
        let signal = stop.clone();
        let _shutdown = runtime.spawn(async move {
            shutdown.await;
            signal.cancel();
        });
        match runtime.run(self.run(stop)).await {
            Err(error) if error.kind() == ErrorKind::Closed && closing.is_cancelled() => Ok(()),
            outcome => outcome,
        }
    }

    async fn run(mut self, stop: CancellationToken) -> Result<()> {
        let starting = self.starting.take();
        let metrics = &self.cluster.registry()?.client.metrics;
        let webhooks = try_join_all(self.webhooks.iter().map(|it| it.listen(metrics))).await?;
        let listener =
            OptionFuture::from(self.serve.as_deref().map(endpoints::listen)).await.transpose()?;
        let ended = CancellationToken::new();
        // None is a task of its own, so that the ports are free by the time this returns.
        let probes =
            listener.map(|it| endpoints::serve(it, Arc::new(self.cluster.clone()), &ended));
        let (outcome, ..) = tokio::join!(
            self.sync_and_work(stop, starting).inspect(|_| ended.cancel()),
            OptionFuture::from(probes),
            ended.run_until_cancelled(self.watch_host()),
            join_all(webhooks.into_iter().map(|it| it.serve(&ended))),
        );
        outcome
    }

    /// Fails the liveness probe while the host's event loop hangs.
    async fn watch_host(&self) {
        let (Some(ping), runtime) = (&self.ping, self.cluster.runtime()) else { return };
        while self.serve.is_some() {
            let mut answer = ping();
            tokio::select! {
                biased;
                () = &mut answer => {}
                () = runtime.sleep_until(runtime.now() + STUCK) => {
                    let reason = format!("the program's event loop has not turned for {STUCK:?}");
                    let _alert = self.cluster.live_metrics().liveness.raise(reason);
                    answer.await;
                }
            }
            tokio::time::sleep(PING_EVERY).await;
        }
    }

    async fn sync_and_work(
        &self,
        stop: CancellationToken,
        starting: Option<Arc<String>>,
    ) -> Result<()> {
        // A replica that cannot sync must not take the Lease from one that can.
        let watches: Vec<_> =
            self.controllers.iter().flat_map(|it| it.state.setup.lock().watches()).collect();
        let synced = try_join_all(watches.iter().map(|watch| watch.synced()));
        let synced = stop.run_until_cancelled(synced).await;
        drop(starting);
        match (synced, &self.part) {
            (None, _) => Ok(()),
            (Some(Err(error)), _) => Err(error),
            (_, Participation::All) => {
                let fence = Fence::unlimited();
                self.work(&self.runs(&fence), &fence, &stop).await.0
            }
            (_, Participation::AllWhileLeading(candidate)) => {
                self.lead_in_turns(candidate, &stop).await
            }
            (_, Participation::Shards(sharding)) => sharding.work(&self.controllers, &stop).await,
        }
    }

    async fn lead_in_turns(
        &self,
        candidate: &Arc<Candidate>,
        stop: &CancellationToken,
    ) -> Result<()> {
        let mut outcome = Ok(());
        let mut all_ended = true;
        let mut failures = 0;
        let timing = candidate.campaign.timing;
        while !stop.is_cancelled() {
            let workers = join_all(self.controllers.iter().map(|it| it.state.await_free_worker()));
            let Some(_) = stop.run_until_cancelled(workers).await else { break };
            let term = candidate.stand();
            let Some(()) = stop.run_until_cancelled(term.fence.opened()).await else { break };
            candidate.refusal().map_or(Ok(()), Err)?;
            let runs = self.runs(&term.fence);
            let mut is_stuck = false;
            let give_up = async {
                tokio::time::sleep(timing.start_limit(failures)).await;
                is_stuck = runs.iter().any(|it| it.is_catching_up());
                is_stuck.then(|| term.fence.shut());
                std::future::pending().await
            };
            (outcome, all_ended) = tokio::select! {
                ends = self.work(&runs, &term.fence, stop) => ends,
                ends = give_up => ends,
            };
            drop(term);
            if is_stuck {
                let pause = timing.stand_aside(failures);
                tracing::warn!(
                    "the caches do not catch up, so this replica leaves {candidate} to others for {pause:?}"
                );
                // With a handler still running, the Lease is left to expire.
                if all_ended {
                    candidate.release().await;
                }
                stop.run_until_cancelled(tokio::time::sleep(pause)).await;
            }
            failures = if is_stuck { failures + 1 } else { 0 };
        }
        if all_ended {
            candidate.release().await;
        }
        outcome
    }

    fn runs(&self, fence: &Fence) -> Vec<Arc<ControllerRun>> {
        self.controllers
            .iter()
            .map(|it| ControllerRun::new(it.state.clone(), fence.clone(), None))
            .collect()
    }

    /// One term. Also says whether every reconcile has ended.
    async fn work(
        &self,
        runs: &[Arc<ControllerRun>],
        fence: &Fence,
        stop: &CancellationToken,
    ) -> (Result<()>, bool) {
        let elected = !matches!(self.part, Participation::All);
        let ends = ControllerRun::work_all(runs, fence, elected, stop, self.drain).await;
        fence.shut();
        ends
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        for controller in &self.controllers {
            controller.state.end_run();
            controller.running.store(false, Ordering::SeqCst);
        }
    }
}
