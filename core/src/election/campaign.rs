//! What a plain election and a group of shards have in common.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use parking_lot::Mutex;

use super::elector::Timing;
use super::lease::Lease;
use crate::client::Client;
use crate::runtime::{Runtime, STUCK};
use crate::{Error, ErrorKind, Result};

/// A shutdown does not wait longer than this to release a Lease, which would expire anyway.
pub(crate) const RELEASE_WITHIN: Duration = Duration::from_secs(3);

/// Ends once the host's scheduler has had a turn, and never if it hangs.
pub(crate) type Ping = Arc<dyn Fn() -> BoxFuture<'static, ()> + Send + Sync>;

/// Who contests which Lease, and at what pace.
pub(crate) struct Campaign {
    pub(super) lease: Lease,
    pub(super) identity: String,
    pub timing: Timing,
    /// A thread of its own, so that no renewal waits behind other work.
    pub(super) runtime: Runtime,
    core: Runtime,
    /// Since when the core's thread has owed a sign of life.
    core_asked: Arc<Mutex<Option<Instant>>>,
    ping: Option<Ping>,
    /// Whether it has led, or seen another replica at work.
    pub(super) has_begun: AtomicBool,
}

impl Campaign {
    pub(crate) fn new(
        (client, core): (&Client, &Runtime),
        lease: &str,
        identity: Option<String>,
        timing: Timing,
        ping: Option<Ping>,
    ) -> Result<Self> {
        let identity = identity.unwrap_or_else(|| {
            let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "deckwatch".into());
            format!("{host}_{:016x}", RandomState::new().hash_one(std::process::id()))
        });
        Ok(Self {
            lease: Lease::new(client, core.clock.clone(), lease)?,
            identity,
            timing,
            runtime: core.apart("deckwatch-lease")?,
            core: core.clone(),
            core_asked: Arc::default(),
            ping,
            has_begun: false.into(),
        })
    }

    /// The Lease's `namespace/name`.
    pub(crate) fn lease_key(&self) -> String {
        format!("{}/{}", self.lease.namespace, self.lease.name)
    }

    /// A host or a core that hangs does no work, so it must not keep the others waiting.
    pub(super) async fn await_host(&self) {
        let since = *self.core_asked.lock().get_or_insert_with(|| {
            let asked = self.core_asked.clone();
            self.core.detach(async move { *asked.lock() = None });
            Instant::now()
        });
        if since.elapsed() >= STUCK {
            std::future::pending::<()>().await;
        }
        if let Some(ping) = &self.ping {
            ping().await;
        }
    }

    /// The error that ends a run, if the server refuses the Lease from the start.
    pub(super) fn refusal(&self, error: &Error) -> Option<Error> {
        let is_fatal = is_lasting(error) && !self.has_begun.load(Ordering::Relaxed);
        is_fatal.then(|| error.clone().context(format!("cannot use {}", self.lease)))
    }
}

/// A missing right, a bad name or a missing namespace.
fn is_lasting(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Forbidden | ErrorKind::Invalid | ErrorKind::NotFound)
}

/// The last failure, so that one of a kind is logged once. It prints as the end of a sentence.
///
/// One that lasts also fails the readiness probe.
#[derive(Default)]
pub(super) struct LastError(Option<(Error, Instant, Option<Arc<String>>)>);

impl LastError {
    pub(super) fn silence() -> Error {
        Error::timeout("no answer in time from the server, or from the program's event loop")
    }

    pub(super) fn note(&mut self, lease: &Lease, error: Error) {
        let text = format!("the election for {lease} is held up: {error}");
        if self.0.as_ref().is_none_or(|(known, ..)| known.kind() != error.kind()) {
            tracing::warn!("{text}");
        }
        let alert = is_lasting(&error).then(|| lease.client.metrics.readiness.raise(text));
        self.0 = Some((error, Instant::now(), alert));
    }

    pub(super) fn forget_after(&mut self, time: Duration) {
        self.0.take_if(|(_, at, _)| at.elapsed() >= time);
    }
}

impl fmt::Display for LastError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(error, ..)| write!(f, ": {error}"))
    }
}
