//! The upstream watches of one kind and the views that they serve, with no I/O.

mod explain;
mod flow;
mod portions;
mod seating;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

pub use self::explain::{ServedHandle, UpstreamWatch};
use super::planner::{Demand, Sharing};
use super::upstream::{Upstream, UpstreamId};
use crate::object::Packer;
use crate::selector::{Portion, Query};
use crate::store::View;

/// One part of a view, and the upstream watch behind it.
struct Seat {
    guest: Guest,
    demand: Demand,
    /// `None` while it waits for others that may share a new one.
    upstream: Option<UpstreamId>,
    /// Where the plan wants it, once that watch has caught up.
    successor: Option<UpstreamId>,
    /// The version that the view has seen, once it is filled. A handover must not go behind it.
    floor: Option<String>,
    /// A query that the server refused while this seat relied on it, and when that is forgotten.
    refused: Option<(Query, Instant)>,
}

enum Guest {
    Present {
        view: Arc<View>,
        part: usize,
    },
    /// The seat is kept for a while, in case a like handle comes back.
    Left {
        until: Instant,
    },
}

impl Seat {
    fn view(&self) -> Option<(&Arc<View>, usize)> {
        match &self.guest {
            Guest::Present { view, part } => Some((view, *part)),
            Guest::Left { .. } => None,
        }
    }

    fn relies_on(&self, id: UpstreamId) -> bool {
        self.upstream == Some(id) || self.successor == Some(id)
    }
}

#[derive(Default)]
pub(crate) struct Hub {
    sharing: Sharing,
    /// What its upstream watches should keep, if their demands are by shard.
    portion: Portion,
    upstreams: BTreeMap<UpstreamId, Upstream>,
    seats: Vec<Seat>,
    packer: Packer,
    opened: u64,
    /// When the seats that have no upstream watch get one.
    gather_at: Option<Instant>,
    /// When all seats are planned afresh, and the latest that this may be put off to.
    settle_at: Option<(Instant, Instant)>,
    /// Until when the last regrouping is still being paid for.
    regroup_at: Option<Instant>,
}

impl Hub {
    pub(crate) fn new(sharing: Sharing) -> Self {
        Self { sharing, ..Self::default() }
    }

    /// The upstream watches that should be running, oldest first.
    pub(crate) fn upstreams(&self) -> impl Iterator<Item = (UpstreamId, &Demand)> {
        self.upstreams.iter().map(|(id, upstream)| (*id, &upstream.demand))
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
        self.upstreams.values().map(|upstream| upstream.table.len()).sum()
    }
}
