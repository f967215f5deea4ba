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
use crate::controller::Shift;
use crate::election::{Campaign, Candidate, Member, Ping};
use crate::runtime::{Fence, STUCK};
use crate::{Error, ErrorKind, Result, metrics};

const PING_EVERY: Duration = Duration::from_secs(2);

/// Controllers that are ready to run. No other run can have them until this is dropped.
pub struct Run {
    cluster: Cluster,
    controllers: Vec<Controller>,
    part: Part,
    webhooks: Vec<Claim>,
    serve: Option<String>,
    drain: Duration,
    ping: Option<Ping>,
    /// Held until it campaigns or works, so that a fake waits for that.
    starting: Option<Arc<String>>,
}

/// Which objects this replica works on.
enum Part {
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
        let (serve, shards, drain) = (options.serve, options.shards, options.drain_timeout);
        let part = match (campaign, shards) {
            (None, _) => Part::All,
            (Some(campaign), None) => Part::AllWhileLeading(Candidate::new(campaign)),
            (Some(campaign), Some(count)) => Part::Shards(Box::new(Sharding::new(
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
        let instruments = &self.cluster.registry()?.client.instruments;
        let webhooks = try_join_all(self.webhooks.iter().map(|it| it.listen(instruments))).await?;
        let listener =
            OptionFuture::from(self.serve.as_deref().map(metrics::listen)).await.transpose()?;
        let ended = CancellationToken::new();
        // None is a task of its own, so that the ports are free by the time this returns.
        let probes = listener.map(|it| metrics::serve(it, Arc::new(self.cluster.clone())));
        let (outcome, ..) = tokio::join!(
            self.sync_and_work(stop, starting).inspect(|_| ended.cancel()),
            ended.run_until_cancelled(OptionFuture::from(probes)),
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
                    let _alert = self.cluster.instruments().liveness.raise(reason);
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
            self.controllers.iter().flat_map(|it| it.engine.setup.lock().watches()).collect();
        let synced = try_join_all(watches.iter().map(|watch| watch.synced()));
        let synced = stop.run_until_cancelled(synced).await;
        drop(starting);
        let outcome = match (synced, &self.part) {
            (None, _) => Ok(()),
            (Some(Err(error)), _) => Err(error),
            (_, Part::All) => {
                let fence = Fence::unlimited();
                self.work(&self.shifts(&fence), &fence, &stop).await.0
            }
            (_, Part::AllWhileLeading(candidate)) => self.lead_in_turns(candidate, &stop).await,
            (_, Part::Shards(sharding)) => sharding.work(&self.controllers, &stop).await,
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
        let (mut outcome, mut all_ended, mut failures) = (Ok(()), true, 0);
        let timing = candidate.campaign.timing;
        while !stop.is_cancelled() {
            let workers = join_all(self.controllers.iter().map(|it| it.engine.await_free_worker()));
            let Some(_) = stop.run_until_cancelled(workers).await else { break };
            let term = candidate.stand();
            let Some(()) = stop.run_until_cancelled(term.fence.opened()).await else { break };
            candidate.refusal().map_or(Ok(()), Err)?;
            let (shifts, mut is_stuck) = (self.shifts(&term.fence), false);
            let give_up = async {
                tokio::time::sleep(timing.start_limit(failures)).await;
                is_stuck = shifts.iter().any(|it| it.is_catching_up());
                is_stuck.then(|| term.fence.shut());
                std::future::pending().await
            };
            (outcome, all_ended) = tokio::select! {
                ends = self.work(&shifts, &term.fence, stop) => ends,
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

    fn shifts(&self, fence: &Fence) -> Vec<Arc<Shift>> {
        self.controllers
            .iter()
            .map(|it| Shift::new(it.engine.clone(), fence.clone(), None))
            .collect()
    }

    /// One term. Also says whether every reconcile has ended.
    async fn work(
        &self,
        shifts: &[Arc<Shift>],
        fence: &Fence,
        stop: &CancellationToken,
    ) -> (Result<()>, bool) {
        let elected = !matches!(self.part, Part::All);
        let ends = Shift::work_all(shifts, fence, elected, stop, self.drain).await;
        fence.shut();
        ends
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        for controller in &self.controllers {
            controller.engine.end_run();
            controller.running.store(false, Ordering::SeqCst);
        }
    }
}
