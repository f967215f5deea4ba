//! The handle on one election, for work that is no controller.

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Cluster, ElectionOptions};
use crate::election::{Candidate, Ping, Term};
use crate::runtime::Fence;
use crate::{Error, ErrorKind, Result};

/// One campaign for a Lease, and the term that it wins. Dropping it lets the Lease expire.
pub struct Leadership {
    cluster: Cluster,
    candidate: Arc<Candidate>,
    fence: Fence,
    term: Mutex<Option<Term>>,
}

impl Leadership {
    /// Starts to campaign. The Lease is renewed only while `ping` answers.
    pub(crate) fn new(
        cluster: &Cluster,
        lease: &str,
        options: ElectionOptions,
        ping: Option<Ping>,
    ) -> Result<Self> {
        let registry = cluster.registry()?;
        let campaign = options.campaign(registry, lease, ping)?;
        cluster.launch().inspect(|it| it.note_election(campaign.lease_key()));
        let candidate = Candidate::new(campaign);
        let term = candidate.stand();
        Ok(Self {
            cluster: cluster.clone(),
            candidate,
            fence: term.fence.clone(),
            term: Mutex::new(Some(term)),
        })
    }

    /// Waits until this replica leads.
    pub async fn won(&self) -> Result<()> {
        if self.cluster.launch().is_some_and(|it| it.only_describes) {
            self.cluster.closing().cancelled().await;
            return Err(Error::closed("the cluster"));
        }
        let opened = self.cluster.closing().run_until_cancelled(self.fence.opened()).await;
        opened.ok_or_else(|| Error::closed("the cluster"))?;
        if self.is_leading() { Ok(()) } else { Err(self.loss()) }
    }

    /// Whether it leads at this instant, by this replica's clock.
    pub fn is_leading(&self) -> bool {
        self.fence.is_open()
    }

    /// Waits until the term is over, or the cluster is closed. The work must then stop.
    pub async fn lost(&self) -> Error {
        let fence = self.fence.clone();
        let closed = self.cluster.runtime().spawn(async move { fence.closed().await });
        self.cluster.closing().run_until_cancelled(closed).await;
        // Else the campaign would outlive a closed cluster.
        drop(self.term.lock().take());
        self.loss()
    }

    /// Ends the term, and lets the next leader start at once.
    pub async fn release(&self) {
        drop(self.term.lock().take());
        self.candidate.release().await;
    }

    fn loss(&self) -> Error {
        let message = format!("this replica no longer holds {}", self.candidate);
        self.candidate.refusal().unwrap_or_else(|| Error::new(ErrorKind::NotLeader, message))
    }
}

impl fmt::Debug for Leadership {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Leadership({})", self.candidate)
    }
}
