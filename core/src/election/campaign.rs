//! What a plain election and a group of shards have in common.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::BoxFuture;

use super::elector::Timing;
use super::lease::Lease;
use crate::client::Client;
use crate::{Error, Result};

/// A shutdown does not wait longer than this to release a Lease, which would expire anyway.
pub(crate) const RELEASE_WITHIN: Duration = Duration::from_secs(3);

/// Ends once the host's scheduler has had a turn, and never if it hangs.
pub(crate) type Ping = Arc<dyn Fn() -> BoxFuture<'static, ()> + Send + Sync>;

/// Who contests which Lease, and at what pace.
pub(crate) struct Campaign {
    pub(super) lease: Lease,
    pub(super) identity: String,
    pub(super) timing: Timing,
    ping: Option<Ping>,
}

impl Campaign {
    pub(crate) fn new(
        client: &Client,
        lease: &str,
        identity: Option<String>,
        timing: Timing,
        ping: Option<Ping>,
    ) -> Result<Self> {
        let identity = identity.unwrap_or_else(|| {
            let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "deckwatch".into());
            format!("{host}_{:016x}", RandomState::new().hash_one(std::process::id()))
        });
        Ok(Self { lease: Lease::new(client, lease)?, identity, timing, ping })
    }

    /// The Lease's `namespace/name`.
    pub(crate) fn lease_key(&self) -> String {
        format!("{}/{}", self.lease.namespace, self.lease.name)
    }

    /// A host that hangs does no work, so it must not keep the others waiting.
    pub(super) async fn await_host(&self) {
        if let Some(ping) = &self.ping {
            ping().await;
        }
    }
}

/// The last failure, so that one of a kind is logged once. It prints as the end of a sentence.
#[derive(Default)]
pub(super) struct Troubles(Option<(Error, Instant)>);

impl Troubles {
    pub(super) fn silence() -> Error {
        Error::timeout("no answer in time from the server, or from the program's event loop")
    }

    pub(super) fn note(&mut self, lease: &Lease, error: Error) {
        if self.0.as_ref().is_none_or(|(known, _)| known.kind() != error.kind()) {
            tracing::warn!("the election for {lease} is held up: {error}");
        }
        self.0 = Some((error, Instant::now()));
    }

    pub(super) fn forget_after(&mut self, time: Duration) {
        self.0.take_if(|(_, at)| at.elapsed() >= time);
    }
}

impl fmt::Display for Troubles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(error, _)| write!(f, ": {error}"))
    }
}
