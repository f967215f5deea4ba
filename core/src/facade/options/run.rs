//! Options of running and of elections.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::{Options, positive, seconds, setters, text_setters};
use crate::client::Client;
use crate::election::{Candidate, Ping, Timing};
use crate::{Error, Result};

/// How a Lease is contested. The defaults are client-go's.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ElectionOptions {
    identity: Option<String>,
    #[serde(deserialize_with = "seconds")]
    lease_duration: Duration,
    #[serde(deserialize_with = "seconds")]
    renew_deadline: Duration,
    #[serde(deserialize_with = "seconds")]
    retry_period: Duration,
}

impl Default for ElectionOptions {
    fn default() -> Self {
        let [lease_duration, renew_deadline, retry_period] = [15, 10, 2].map(Duration::from_secs);
        Self { identity: None, lease_duration, renew_deadline, retry_period }
    }
}

impl Options for ElectionOptions {}

impl ElectionOptions {
    text_setters! {
        /// This replica's name, which no other may have: by default the host's, and a random part.
        identity;
    }

    setters! {
        /// How long the others wait after our last renewal: 15 s by default.
        lease_duration: Duration;
        /// How long we go on leading after our last renewal: 10 s by default.
        renew_deadline: Duration;
        /// The time between renewals, and between a standby's looks: 2 s by default.
        retry_period: Duration;
    }

    pub(crate) fn candidate(
        &self,
        client: &Client,
        lease: &str,
        ping: Option<Ping>,
    ) -> Result<Arc<Candidate>> {
        let retry = positive("retry_period", self.retry_period)?;
        let duration = positive("lease_duration", self.lease_duration)?;
        if self.renew_deadline <= retry || duration <= self.renew_deadline {
            return Err(Error::invalid(
                "bad options: retry_period < renew_deadline < lease_duration must hold",
            ));
        }
        if self.identity.as_deref() == Some("") {
            return Err(Error::invalid("bad option `identity`: it is empty"));
        }
        let timing = Timing { duration, renew_deadline: self.renew_deadline, retry };
        Candidate::new(client, lease, self.identity.clone(), timing, ping)
    }
}

/// Options for [`Cluster::run`](crate::Cluster::run).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunOptions {
    lease: Option<String>,
    election: ElectionOptions,
    pub(crate) serve: Option<String>,
    #[serde(deserialize_with = "seconds")]
    pub(crate) drain_timeout: Duration,
}

impl Default for RunOptions {
    fn default() -> Self {
        let (lease, election, serve) = Default::default();
        // With the last call and the release, this fits a pod's default grace period of 30 s.
        Self { lease, election, serve, drain_timeout: Duration::from_secs(20) }
    }
}

impl Options for RunOptions {}

impl RunOptions {
    text_setters! {
        /// Works only while holding this Lease: a name in the context's namespace, or `namespace/name`.
        lease;
        /// The `host:port` for `/healthz`, `/readyz` and `/metrics`.
        serve;
    }

    setters! {
        /// How the Lease is contested.
        election: ElectionOptions;
        /// How long a shutdown waits for running reconciles before it cancels them: 20 s by default.
        drain_timeout: Duration;
    }

    pub(crate) fn candidate(
        &self,
        client: &Client,
        ping: Option<Ping>,
    ) -> Result<Option<Arc<Candidate>>> {
        self.lease.as_ref().map(|lease| self.election.candidate(client, lease, ping)).transpose()
    }
}
