//! Runs services, alone or as one of several replicas.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{join, join_all, try_join_all};
use tokio_util::sync::CancellationToken;

use super::service::{Endpoints, Reservation, RunPlan, Service};
use super::sharding::Sharding;
use super::{Cluster, Controller, RunOptions};
use crate::controller::{ControllerRun, Watched};
use crate::election::{Campaign, Candidate, Member, Ping};
use crate::endpoints::Monitors;
use crate::runtime::Fence;
use crate::{Error, ErrorKind, Result};

/// How long a release waits for a host's listeners. With a drain, it fits a pod's grace period.
const LISTENERS: Duration = Duration::from_secs(3);

/// Services that are ready to run. No other run can have them until this is dropped.
pub(crate) struct Run {
    services: Vec<Box<dyn Reservation>>,
    /// Those of `services`.
    controllers: Vec<Controller>,
    /// What handlers read, though no controller knows of it.
    injected: Vec<Watched>,
    /// Whether a host tells its application of each change in the cluster's terms.
    is_hosted: bool,
    cluster: Cluster,
    part: Participation,
    drain: Duration,
    /// Held until it campaigns or works, so that a fake waits for that.
    starting: Option<Arc<String>>,
    /// Tells the command that a run is under way.
    _launched: Option<tokio::sync::watch::Receiver<()>>,
}

/// Which objects this replica works on.
enum Participation {
    All,
    AllWhileLeading(Arc<Candidate>),
    Shards(Box<Sharding>),
}

impl Run {
    /// Checks the services and options. The Lease is renewed only while `ping` answers.
    pub(crate) fn new(
        cluster: &Cluster,
        services: &[&dyn Service],
        mut options: RunOptions,
        ping: Option<Ping>,
    ) -> Result<Self> {
        let mut campaign = options.campaign(cluster.registry()?, ping.clone())?;
        if cluster.launch().is_some_and(|it| it.is_only_replica) {
            campaign = None;
            options.serve = None;
            options.drain_timeout = Duration::ZERO;
        }
        let lease = campaign.as_ref().map(Campaign::lease_key);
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
        let mut reserved: Vec<Box<dyn Reservation>> = Vec::new();
        let webhooks = options.webhooks.iter().map(|it| it as &dyn Service);
        let monitoring = options.monitoring.iter().map(|it| it as &dyn Service);
        for service in services.iter().copied().chain(webhooks).chain(monitoring) {
            let plan = RunPlan { cluster, lease: lease.as_deref(), others: &reserved };
            reserved.push(service.reserve(&plan)?);
        }
        let mut serve = options.serve;
        let mut _launched = None;
        if let Some(launch) = cluster.launch() {
            let has_controllers = reserved.iter().any(|it| it.controller().is_some());
            if launch.requires_lease && has_controllers && lease.is_none() {
                let cause = "cannot run controllers with no Lease under --require-lease";
                return Err(Error::invalid(cause).advice(
                    "give the run the `lease` that it had when `manifests` printed two replicas",
                ));
            }
            launch.note_run(&reserved, serve.as_deref(), lease.as_deref(), shards.is_some(), drain);
            serve = launch.serve.lock().take().or(serve);
            _launched = Some(launch.begin_run(cluster)?);
        }
        if let Some(address) = serve {
            let mut monitors = Monitors::default();
            reserved.iter().filter_map(|it| it.monitors()).for_each(|it| monitors.extend(it));
            let monitors = Arc::new(monitors);
            reserved.push(Box::new(Endpoints {
                cluster: cluster.clone(),
                address,
                ping,
                monitors,
            }));
        }
        let controllers = reserved.iter().filter_map(|it| it.controller().cloned()).collect();
        Ok(Self {
            services: reserved,
            controllers,
            injected: Vec::new(),
            is_hosted: false,
            cluster: cluster.clone(),
            part,
            drain,
            starting,
            _launched,
        })
    }

    /// Also waits for `injected` to sync, and for the host to hear of a loss before the release.
    #[cfg(feature = "host")]
    pub(crate) fn hosted<'a>(self, injected: impl Iterator<Item = &'a super::Watch>) -> Self {
        Self { injected: injected.map(super::Watch::watched).collect(), is_hosted: true, ..self }
    }

    /// Runs until `shutdown` ends or the cluster is closed, then drains and releases the Lease.
    pub(crate) async fn until(
        self,
        shutdown: impl Future<Output = ()> + Send + 'static,
    ) -> Result<()> {
        let runtime = self.cluster.runtime().clone();
        let closing = self.cluster.closing().clone();
        let stop = closing.child_token();
        let signal = stop.clone();
        let launch = self.cluster.launch();
        if launch.is_some_and(|it| it.only_describes) {
            return Ok(());
        }
        let interrupt = launch.map(|it| it.stop.clone()).unwrap_or_default();
        let _shutdown = runtime.spawn(async move {
            interrupt.run_until_cancelled(shutdown).await;
            signal.cancel();
        });
        match runtime.run(self.run(stop)).await {
            Err(error) if error.kind() == ErrorKind::Closed && closing.is_cancelled() => Ok(()),
            outcome => outcome,
        }
    }

    async fn run(mut self, stop: CancellationToken) -> Result<()> {
        self.cluster.0.run_error.lock().take();
        let starting = self.starting.take();
        let outcome = self.serve_and_work(stop, starting).await;
        outcome.inspect_err(|error| *self.cluster.0.run_error.lock() = Some(error.clone()))
    }

    async fn serve_and_work(
        &self,
        stop: CancellationToken,
        starting: Option<Arc<String>>,
    ) -> Result<()> {
        self.cluster.registry()?;
        let ended = CancellationToken::new();
        // None is a task of its own, so that the ports are free by the time this returns.
        let serving = try_join_all(self.services.iter().map(|it| it.start(&ended))).await?;
        let work = self.sync_and_work(stop.clone(), starting).inspect(|_| stop.cancel());
        let work = join(work, self.delay_shutdown(&stop)).inspect(|_| ended.cancel());
        let ((outcome, ()), _) = tokio::join!(work, join_all(serving));
        outcome
    }

    /// A Service sends requests to a pod for a moment after its SIGTERM. The drain does not wait.
    async fn delay_shutdown(&self, stop: &CancellationToken) {
        stop.cancelled().await;
        let has_webhooks = self.services.iter().any(|it| it.webhooks().is_some());
        let signalled = self.cluster.launch().filter(|it| it.stop.is_cancelled());
        if let Some(launch) = signalled.filter(|_| has_webhooks) {
            let delay = tokio::time::sleep(launch.shutdown_delay);
            self.cluster.closing().run_until_cancelled(delay).await;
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
        let synced = try_join_all(watches.iter().chain(&self.injected).map(|watch| watch.synced()));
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
            let terms = self.cluster.terms();
            terms.note(term.fence.is_open());
            // The host hears of a loss at once, and not when the handlers have wound down.
            let report_loss = async {
                term.fence.closed().await;
                terms.note(false);
                std::future::pending().await
            };
            (outcome, all_ended) = tokio::select! {
                ends = self.work(&runs, &term.fence, stop) => ends,
                ends = give_up => ends,
                ends = report_loss => ends,
            };
            terms.note(false);
            drop(term);
            if is_stuck {
                let pause = timing.stand_aside(failures);
                tracing::warn!(
                    "the caches do not catch up, so this replica leaves {candidate} to others for {pause:?}"
                );
                // With a handler still running, the Lease is left to expire.
                if all_ended {
                    self.release(candidate).await;
                }
                stop.run_until_cancelled(tokio::time::sleep(pause)).await;
            }
            failures = if is_stuck { failures + 1 } else { 0 };
        }
        if all_ended {
            self.release(candidate).await;
        }
        outcome
    }

    /// An application may do a leader's work until its listeners have heard of the loss.
    async fn release(&self, candidate: &Arc<Candidate>) {
        let heard = tokio::time::timeout(LISTENERS, self.cluster.terms().all_heard());
        if self.is_hosted && heard.await.is_err() {
            tracing::warn!("a listener still runs, so {candidate} is left to expire");
        } else {
            candidate.release().await;
        }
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
