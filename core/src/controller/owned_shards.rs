//! The shards that this replica works on, and the reconciles that are running in each.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::metrics::Metrics;
use crate::object::Object;
use crate::runtime::{Fence, STUCK};
use crate::selector::ShardBy;

const FIRST_WARNING: Duration = Duration::from_secs(2);

/// The right to reconcile one object. Its shard is not given up until this is dropped.
#[derive(Clone)]
pub(super) struct Permit {
    pub fence: Fence,
    /// Cancelled when its shard begins to drain.
    pub closing: CancellationToken,
    /// Cancelled when its shard has waited long enough.
    pub eviction: CancellationToken,
    _running: Option<Arc<tokio_util::sync::DropGuard>>,
}

impl Permit {
    /// For a replica that has everything for as long as `fence` is open.
    pub(super) fn undivided(fence: &Fence) -> Self {
        Self::new(fence.clone(), None)
    }

    fn new(fence: Fence, _running: Option<Arc<tokio_util::sync::DropGuard>>) -> Self {
        Self {
            fence,
            closing: CancellationToken::new(),
            eviction: CancellationToken::new(),
            _running,
        }
    }
}

pub(crate) struct OwnedShards {
    count: u32,
    term: Fence,
    /// Each open shard's permit, and what is cancelled once the last copy of that is dropped.
    open: Mutex<BTreeMap<u32, (Permit, CancellationToken)>>,
}

impl OwnedShards {
    pub(crate) fn new(count: u32, term: Fence) -> Self {
        Self { count, term, open: Mutex::default() }
    }

    /// The shards in which reconciles may begin.
    pub(crate) fn shards(&self) -> Vec<u32> {
        self.open.lock().keys().copied().filter(|_| self.term.is_open()).collect()
    }

    pub(crate) fn open(&self, shard: u32) {
        let idle = CancellationToken::new();
        let permit = Permit::new(self.term.inner(), Some(Arc::new(idle.clone().drop_guard())));
        self.open.lock().insert(shard, (permit, idle));
    }

    /// Begins no more reconciles in `shard`. The future ends with the last of the running ones,
    /// which are cancelled after `drain`.
    pub(crate) fn drain(
        &self,
        shard: u32,
        drain: Duration,
        metrics: Arc<Metrics>,
    ) -> impl Future<Output = ()> + use<> {
        let closed = self.open.lock().remove(&shard).inspect(|(permit, _)| permit.closing.cancel());
        let closed = closed.map(|(permit, idle)| (permit.fence, permit.eviction, idle));
        async move {
            let Some((fence, eviction, idle)) = closed else { return };
            _ = tokio::time::timeout(drain, idle.cancelled()).await;
            // A context may outlive its handler.
            fence.shut();
            eviction.cancel();
            let cause = format!(
                "no replica can work on shard {shard} until a cancelled reconcile in it ends"
            );
            if tokio::time::timeout(FIRST_WARNING, idle.cancelled()).await.is_err() {
                tracing::warn!("{cause}");
            }
            if tokio::time::timeout(STUCK, idle.cancelled()).await.is_err() {
                let _alert = metrics.liveness.raise(cause);
                idle.cancelled().await;
            }
        }
    }

    pub(super) fn shard(&self, object: &Object, by: Option<ShardBy>) -> u32 {
        by.unwrap_or_default().shard(object, self.count)
    }

    pub(super) fn permit(&self, shard: u32) -> Option<Permit> {
        self.open.lock().get(&shard).map(|(permit, _)| permit.clone())
    }
}
