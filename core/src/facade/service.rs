//! What a run is made of.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, ready};
use tokio_util::sync::CancellationToken;

use super::{Cluster, Controller};
use crate::election::Ping;
use crate::endpoints::Monitors;
use crate::runtime::STUCK;
use crate::{Result, endpoints};

const PING_EVERY: Duration = Duration::from_secs(2);

/// Anything that a run can take.
pub(crate) trait Service: Send + Sync {
    /// Takes it for one run, until the reservation is dropped. It fails if it cannot run there.
    fn reserve(&self, run: &RunPlan<'_>) -> Result<Box<dyn Reservation>>;
}

/// What a service may know of the run that it joins.
pub(crate) struct RunPlan<'a> {
    pub cluster: &'a Cluster,
    /// The key of its Lease.
    pub lease: Option<&'a str>,
    /// The services before this one.
    pub others: &'a [Box<dyn Reservation>],
}

/// Work that goes on until the run has ended.
pub(crate) type Serving<'a> = BoxFuture<'a, ()>;

/// A service that belongs to one run.
pub(crate) trait Reservation: Send + Sync {
    /// What every replica does, whether or not it leads. A failure to start ends the run before any
    /// service has done anything.
    fn start<'a>(&'a self, _ended: &'a CancellationToken) -> BoxFuture<'a, Result<Serving<'a>>> {
        ready(Ok(ready(()).boxed())).boxed()
    }

    /// What works only on the objects that this replica leads for.
    fn controller(&self) -> Option<&Controller> {
        None
    }

    /// What the API server calls.
    fn webhooks(&self) -> Option<&super::Webhooks> {
        None
    }

    /// What it adds to the run's endpoints.
    fn monitors(&self) -> Option<&Monitors> {
        None
    }
}

/// `/healthz`, `/readyz` and `/metrics`.
pub(super) struct Endpoints {
    pub cluster: Cluster,
    pub address: String,
    pub ping: Option<Ping>,
    pub monitors: Arc<Monitors>,
}

impl Reservation for Endpoints {
    fn start<'a>(&'a self, ended: &'a CancellationToken) -> BoxFuture<'a, Result<Serving<'a>>> {
        async move {
            let listener = endpoints::listen(&self.address).await?;
            let serving = async move {
                let probe = Arc::new(self.cluster.clone());
                let probes = endpoints::serve(listener, probe, self.monitors.clone(), ended);
                tokio::join!(probes, ended.run_until_cancelled(self.watch_host()));
            };
            Ok(serving.boxed())
        }
        .boxed()
    }
}

impl Endpoints {
    /// Fails the liveness probe while the host's event loop hangs.
    async fn watch_host(&self) {
        let Some(ping) = &self.ping else { return };
        let runtime = self.cluster.runtime();
        loop {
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
}
