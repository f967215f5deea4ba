//! Connects an elector to a Lease and a clock.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::{BoxFuture, Fuse, FusedFuture};
use prometheus::Gauge;

use super::elector::{Ask, Elector, Record, Standing, Timing};
use super::lease::Lease;
use crate::client::Client;
use crate::runtime::{Fence, Runtime, Task};
use crate::{Error, ErrorKind, Result};

/// A shutdown does not wait longer than this to release a Lease, which would expire anyway.
const RELEASE_WITHIN: Duration = Duration::from_secs(3);

/// Ends once the host's scheduler has had a turn, and never if it hangs.
pub(crate) type Ping = Arc<dyn Fn() -> BoxFuture<'static, ()> + Send + Sync>;

/// This replica's part in the elections for one Lease.
pub(crate) struct Candidate {
    lease: Lease,
    identity: String,
    timing: Timing,
    ping: Option<Ping>,
    has_claimed: AtomicBool,
    gauge: Gauge,
}

/// A campaign, and the term that it wins. Dropping it stops both.
pub(crate) struct Term {
    /// Open while this replica leads.
    pub fence: Fence,
    candidate: Arc<Candidate>,
    _campaign: Task,
}

impl Drop for Term {
    fn drop(&mut self) {
        self.fence.shut();
        self.candidate.gauge.set(0.0);
    }
}

impl Candidate {
    pub(crate) fn new(
        client: &Client,
        lease: &str,
        identity: Option<String>,
        timing: Timing,
        ping: Option<Ping>,
    ) -> Result<Arc<Self>> {
        let lease = Lease::new(client, lease)?;
        let gauge = client.instruments.leader.with_label_values(&[&lease.name]);
        let identity = identity.unwrap_or_else(|| {
            let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "deckwatch".into());
            format!("{host}_{:016x}", RandomState::new().hash_one(std::process::id()))
        });
        Ok(Arc::new(Self { lease, identity, timing, ping, has_claimed: false.into(), gauge }))
    }

    pub(crate) fn stand(self: &Arc<Self>, runtime: &Runtime) -> Term {
        let fence = Fence::default();
        let undecided = runtime.activity.track(format!("{self} is being contested"));
        let campaign = runtime.spawn(self.clone().campaign(fence.clone(), Some(undecided)));
        Term { fence, candidate: self.clone(), _campaign: campaign }
    }

    async fn campaign(self: Arc<Self>, fence: Fence, mut undecided: Option<Arc<String>>) {
        let mut elector =
            Elector::new(self.identity.clone(), self.timing, fastrand::u64(..), Instant::now());
        let (mut attempt, mut answer) = (0, Fuse::terminated());
        let (mut trouble, mut answered): (Option<Error>, _) = (None, false);
        loop {
            match elector.standing() {
                Standing::Waiting => {}
                Standing::Leading { until } => {
                    if self.gauge.get() == 0.0 {
                        tracing::info!("{} leads {self}", self.identity);
                    }
                    self.gauge.set(1.0);
                    fence.open_until(until);
                }
                Standing::Lost => break,
            }
            let request = elector.poll_request();
            undecided.take_if(|_| attempt > 0 && request.is_none() && answer.is_terminated());
            if let Some((id, ask)) = request {
                if !answer.is_terminated() {
                    let silence =
                        "no answer in time from the server, or from the program's event loop";
                    self.note(&mut trouble, Error::timeout(silence));
                }
                (attempt, answer) = (id, self.answer(ask).boxed().fuse());
            } else if answered {
                // A read that leads straight to a claim does not show that claims work again.
                trouble = None;
            }
            answered = false;
            tokio::select! {
                // Time comes first, so that a replica that was frozen sends nothing stale.
                biased;
                () = tokio::time::sleep_until(elector.deadline().into()) => elector.handle_timeout(Instant::now()),
                reply = &mut answer, if !answer.is_terminated() => {
                    match &reply {
                        Ok(_) => answered = true,
                        Err(error) if error.kind() == ErrorKind::Conflict => {}
                        Err(error) => self.note(&mut trouble, error.clone()),
                    }
                    elector.handle(attempt, reply, Instant::now());
                }
            }
        }
        fence.shut();
        self.gauge.set(0.0);
        let cause = trouble.map(|error| format!(": {error}")).unwrap_or_default();
        tracing::warn!("{} has lost {self}{cause}", self.identity);
    }

    fn note(&self, trouble: &mut Option<Error>, error: Error) {
        if trouble.as_ref().is_none_or(|known| known.kind() != error.kind()) {
            tracing::warn!("the election for {self} is held up: {error}");
        }
        *trouble = Some(error);
    }

    async fn answer(&self, ask: Ask) -> Result<Option<Record>> {
        let Ask::Claim(over) = ask else { return self.lease.read().await };
        // A host that hangs does no work, so it must not keep the others waiting.
        if let Some(ping) = &self.ping {
            ping().await;
        }
        self.has_claimed.store(true, Ordering::Relaxed);
        self.lease.write(over, &self.identity, self.timing.duration).await.map(Some)
    }

    /// Lets the next leader start at once. No term may be running.
    pub(crate) async fn release(&self) {
        let release = async {
            while let Some(ours) = self.lease.read().await?.filter(|it| it.holder == self.identity)
            {
                match self.lease.write(Some(ours), "", Duration::from_secs(1)).await {
                    // Our last renewal was still on its way.
                    Err(error) if error.kind() == ErrorKind::Conflict => {}
                    outcome => return outcome.map(drop),
                }
            }
            Ok(())
        };
        if self.has_claimed.swap(false, Ordering::Relaxed) {
            let outcome = tokio::time::timeout(RELEASE_WITHIN, release).await;
            if let Err(error) = outcome.unwrap_or_else(|_| Err(Error::no_answer(RELEASE_WITHIN))) {
                tracing::warn!("cannot release {self}, which will expire instead: {error}");
            }
        }
    }
}

impl std::fmt::Display for Candidate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the Lease {}/{}", self.lease.namespace, self.lease.name)
    }
}
