//! The contents of one upstream watch.

use std::collections::BTreeSet;

use super::planner::WatchSpec;
use super::router::Router;
use crate::informer::CacheChange;
use crate::object::Object;
use crate::selector::ShardFilter;
use crate::store::{Contact, Health, HealthState, Table};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct UpstreamId(pub(super) u64);

/// One watch on the source, and its copy of what that selects.
#[derive(Default)]
pub(super) struct Upstream {
    pub spec: WatchSpec,
    pub shard_filter: ShardFilter,
    /// Whether it has left out any object for lying outside its shard filter.
    pub is_partial: bool,
    pub table: Table,
    /// The source's version that the table reflects.
    pub version: String,
    /// The listing on its way in.
    pub staged: Table,
    pub health: Health,
    pub contact: Contact,
    /// The registrations that it serves, or is to.
    pub registrations: BTreeSet<usize>,
    /// Those of them that it has yet to fill.
    pub waiting: BTreeSet<usize>,
    /// The others.
    pub router: Router,
    /// How many of its objects the shared informer has counted.
    pub counted: usize,
}

impl Upstream {
    pub(super) fn is_live(&self) -> bool {
        self.health.state == HealthState::Live
    }

    /// `change` as a watch on its shard filter alone would have heard it, if at all.
    pub(super) fn sift(&mut self, change: CacheChange) -> Option<CacheChange> {
        let is_outside = |object| !self.shard_filter.admits(object, self.spec.shard_by);
        let left_out = match &change {
            CacheChange::Stage(object) if is_outside(object) => None,
            CacheChange::Put(object) | CacheChange::Delete(object) if is_outside(object) => {
                let version = object.resource_version();
                let held = self
                    .table
                    .get(object.key())
                    .map(|it| CacheChange::Delete(it.at_version(version)));
                Some(held.unwrap_or_else(|| CacheChange::Advance(version.to_owned())))
            }
            _ => {
                self.is_partial &= !matches!(change, CacheChange::Missing);
                return Some(change);
            }
        };
        self.is_partial = true;
        left_out
    }

    /// Comes as near to `shard_filter` as it can with no new listing. Says whether its contents changed.
    pub(super) fn move_towards(&mut self, shard_filter: &ShardFilter) -> bool {
        let shrinks = !shard_filter.covers(&self.shard_filter);
        self.shard_filter = if self.is_partial {
            self.shard_filter.and(shard_filter)
        } else {
            shard_filter.clone()
        };
        let before = self.table.len();
        for table in [&mut self.table, &mut self.staged].into_iter().filter(|_| shrinks) {
            let outside =
                table.iter(None).filter(|it| !self.shard_filter.admits(it, self.spec.shard_by));
            for object in outside.cloned().collect::<Vec<_>>() {
                self.is_partial |= table.remove(object.key()).is_some();
            }
        }
        self.table.len() != before
    }

    /// Its own copy of `object`. The text must be equal, as uid and version settle nothing: an
    /// object that leaves a selector is sent with its old body and its new version.
    pub(super) fn equal_to(&self, object: &Object) -> Option<&Object> {
        let held = [&self.table, &self.staged].into_iter().filter_map(|it| it.get(object.key()));
        held.into_iter().find(|held| *held == object)
    }
}
