//! The upstream watches of one kind and the views that they serve, with no I/O.
//!
//! Each part of a view is fed by at most one upstream watch at a time, whose query contains its own.

mod assignment;
mod explain;
mod flow;
mod registrations;
mod shard_filters;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use foldhash::HashMap;

pub use self::explain::{ServedHandle, UpstreamWatch};
use super::planner::{Sharing, WatchSpec};
use super::query_index::QueryIndex;
use super::upstream::{Upstream, UpstreamId};
use crate::object::Packer;
use crate::selector::{Query, ShardFilter};
use crate::store::View;

/// One part of a view, and the upstream watch behind it.
struct Registration {
    registered: RegistrationState,
    spec: WatchSpec,
    /// `None` while it waits for others that may share a new one.
    upstream: Option<UpstreamId>,
    /// Where the plan wants it, once that watch has caught up.
    successor: Option<UpstreamId>,
    /// The version that the view has seen, once it is filled. A handover must not go behind it.
    floor: Option<String>,
    /// A query that the server refused while this registration relied on it, and when that is forgotten.
    refused: Option<(Query, Instant)>,
}

enum RegistrationState {
    Present {
        view: Arc<View>,
    },
    /// The registration is kept for a while, in case a like handle comes back.
    Left {
        until: Instant,
    },
}

impl Registration {
    /// Its view, and the namespace of its part.
    fn view(&self) -> Option<(&Arc<View>, Option<&str>)> {
        match &self.registered {
            RegistrationState::Present { view } => {
                Some((view, self.spec.query.namespace.as_deref()))
            }
            RegistrationState::Left { .. } => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct SharedInformer {
    sharing: Sharing,
    /// What its upstream watches should keep, if their specs are by shard.
    shard_filter: ShardFilter,
    upstreams: BTreeMap<UpstreamId, Upstream>,
    by_query: QueryIndex<UpstreamId>,
    /// The upstream watches that were opened or closed since the runner last asked.
    changed: Vec<UpstreamId>,
    /// Those that have lost a registration since the last tidying.
    vacated: Vec<UpstreamId>,
    size: usize,
    /// Only `registrations.rs` changes a registration's place, and keeps the indexes below in step.
    registrations: BTreeMap<usize, Registration>,
    registered: usize,
    /// By the address of their view.
    by_view: HashMap<usize, Vec<usize>>,
    /// Those whose handles have left, by their query.
    lingering: HashMap<Query, BTreeSet<usize>>,
    /// By the query that was refused.
    refused: HashMap<Query, BTreeSet<usize>>,
    /// Those with no upstream watch.
    unserved: BTreeSet<usize>,
    /// When a registration stops lingering, or its refusal is forgotten.
    timers: BTreeSet<(Instant, usize)>,
    packer: Packer,
    opened: u64,
    /// When the registrations that have no upstream watch get one.
    gather_at: Option<Instant>,
    /// When all registrations are planned afresh, and the latest that this may be put off to.
    settle_at: Option<(Instant, Instant)>,
    /// Until when the last regrouping is still being paid for.
    regroup_at: Option<Instant>,
}

impl SharedInformer {
    pub(crate) fn new(sharing: Sharing) -> Self {
        Self { sharing, ..Self::default() }
    }

    /// The upstream watches that should be running, oldest first.
    #[cfg(test)]
    pub(crate) fn upstreams(&self) -> impl Iterator<Item = (UpstreamId, &WatchSpec)> {
        self.upstreams.iter().map(|(id, upstream)| (*id, &upstream.spec))
    }

    /// The upstream watches to start, with their specs, and those to stop.
    pub(crate) fn take_changed(
        &mut self,
    ) -> impl Iterator<Item = (UpstreamId, Option<&WatchSpec>)> {
        let changed = std::mem::take(&mut self.changed).into_iter();
        changed.map(|id| (id, self.upstreams.get(&id).map(|it| &it.spec)))
    }

    /// Whether every live upstream watch has heard of `version`.
    #[cfg(feature = "fake")]
    pub(crate) fn has_reached(&self, version: &str) -> bool {
        self.upstreams
            .values()
            .all(|it| !it.is_live() || !crate::object::is_older(&it.version, version))
    }

    /// How many objects are held.
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    fn recount(&mut self, id: UpstreamId) {
        if let Some(Upstream { table, counted, .. }) = self.upstreams.get_mut(&id) {
            self.size = self.size + table.len() - std::mem::replace(counted, table.len());
        }
    }

    fn open(&mut self, spec: WatchSpec) -> UpstreamId {
        self.opened += 1;
        let id = UpstreamId(self.opened);
        self.by_query.insert(id, &spec.query);
        let upstream =
            Upstream { spec, shard_filter: self.shard_filter.clone(), ..Upstream::default() };
        self.upstreams.insert(id, upstream);
        self.changed.push(id);
        id
    }

    /// Closes the upstream watches that no registration relies on.
    fn tidy(&mut self) {
        for id in std::mem::take(&mut self.vacated) {
            if self.upstreams.get(&id).is_some_and(|it| it.registrations.is_empty()) {
                self.size -= self.upstreams.remove(&id).map_or(0, |it| it.counted);
                self.by_query.remove(id);
                self.changed.push(id);
            }
        }
    }
}
