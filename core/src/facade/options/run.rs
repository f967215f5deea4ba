//! Options of running and of elections.

use std::time::Duration;

use serde::Deserialize;

use super::{Options, positive, seconds};
use crate::election::{Campaign, Ping, Timing};
use crate::facade::{Monitoring, Webhooks};
use crate::sharing::Registry;
use crate::{Error, Result};

const MAX_SHARDS: u32 = 4096;

/// How a Lease is contested. The defaults are client-go's.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ElectionOptions {
    /// This replica's name, which no other may have: by default the host's, and a random part.
    pub(super) identity: Option<String>,
    /// How long the others wait after our last renewal: 15 s by default.
    #[serde(deserialize_with = "seconds")]
    pub(super) lease_duration: Duration,
    /// How long we go on leading after our last renewal: 10 s by default.
    #[serde(deserialize_with = "seconds")]
    pub(super) renew_deadline: Duration,
    /// The time between renewals, and between a standby's looks: 2 s by default.
    #[serde(deserialize_with = "seconds")]
    pub(super) retry_period: Duration,
}

impl Default for ElectionOptions {
    fn default() -> Self {
        let [lease_duration, renew_deadline, retry_period] = [15, 10, 2].map(Duration::from_secs);
        Self { identity: None, lease_duration, renew_deadline, retry_period }
    }
}

impl Options for ElectionOptions {}

impl ElectionOptions {
    pub(crate) fn campaign(
        &self,
        registry: &Registry,
        lease: &str,
        ping: Option<Ping>,
    ) -> Result<Campaign> {
        let retry = positive("retry_period", self.retry_period)?;
        let duration = positive("lease_duration", self.lease_duration)?;
        if self.renew_deadline <= retry || duration <= self.renew_deadline {
            return Err(Error::invalid(
                "bad options: retry_period < renew_deadline < lease_duration must hold",
            ));
        }
        if self.identity.as_deref() == Some("") {
            return Err(Error::bad_option("identity", "it is empty"));
        }
        let timing = Timing { duration, renew_deadline: self.renew_deadline, retry };
        Campaign::new(
            (&registry.client, &registry.runtime),
            lease,
            self.identity.clone(),
            timing,
            ping,
        )
    }
}

/// How controllers run.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunOptions {
    /// Work only while holding this Lease: a name in the context's namespace, or `namespace/name`.
    pub(super) lease: Option<String>,
    /// How the Lease is contested.
    pub(super) election: ElectionOptions,
    #[serde(skip)]
    pub(crate) webhooks: Vec<Webhooks>,
    #[serde(skip)]
    pub(crate) monitoring: Vec<Monitoring>,
    /// The `host:port` for `/healthz`, `/readyz` and `/metrics`.
    pub(crate) serve: Option<String>,
    /// How long a shutdown waits for running reconciles before it cancels them: 20 s by default.
    #[serde(deserialize_with = "seconds")]
    pub(crate) drain_timeout: Duration,
    /// Spread the objects over all replicas in this many shards, instead of electing one.
    pub(crate) shards: Option<u32>,
}

impl Default for RunOptions {
    fn default() -> Self {
        // With the last call and the release, this fits a pod's default grace period of 30 s.
        Self {
            lease: None,
            shards: None,
            election: Default::default(),
            webhooks: Default::default(),
            monitoring: Default::default(),
            serve: None,
            drain_timeout: Duration::from_secs(20),
        }
    }
}

impl Options for RunOptions {}

impl RunOptions {
    /// Serves these too, whether or not this replica leads.
    #[must_use]
    pub fn webhooks(mut self, webhooks: Webhooks) -> Self {
        self.webhooks.push(webhooks);
        self
    }

    /// Adds these readiness checks and metrics to the endpoints of `serve`.
    #[must_use]
    pub fn monitoring(mut self, monitoring: Monitoring) -> Self {
        self.monitoring.push(monitoring);
        self
    }

    pub(crate) fn campaign(
        &self,
        registry: &Registry,
        ping: Option<Ping>,
    ) -> Result<Option<Campaign>> {
        if self.shards.is_some_and(|count| !(1..=MAX_SHARDS).contains(&count)) {
            return Err(Error::bad_option("shards", format!("it must be from 1 to {MAX_SHARDS}")));
        }
        if self.shards.is_some() && self.lease.is_none() {
            return Err(Error::bad_option("shards", "it needs a lease to coordinate through"));
        }
        self.lease.as_ref().map(|lease| self.election.campaign(registry, lease, ping)).transpose()
    }
}
